//! A lesson's question, and what is said to an answer.

use cfgscope_annotations::Tone;
use cfgscope_diagram::{Ink, Item};
use eframe::egui::{RichText, Ui};

use super::{Panels, prose};
use crate::formats::lesson::Question;
use crate::state::{Grade, LessonPlayer, Session};

impl Panels<'_> {
    pub(super) fn question(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        player: &LessonPlayer,
        question: &Question,
    ) {
        let (size, reply) = (self.lesson_text_size(ui), &player.played().reply);
        let say = |this: &Self, ui: &mut Ui, text: &str| {
            prose::markdown(ui, this.theme, text, size, Ink::Plain)
        };
        let verdict = |this: &mut Self, ui: &mut Ui, tone, title: &str| {
            this.card(ui, tone, title, |this, ui| {
                say(this, ui, reply);
                say(this, ui, &question.explanation);
                let is_brief = this.state.is_presenting && !question.explanation.is_empty();
                let has_step = question.about.is_some() && !is_brief;
                if let Some(drawn) =
                    session.drawn.as_ref().filter(|it| has_step && it.request.step > 0)
                {
                    this.step_words(ui, drawn, size);
                }
            })
        };
        match player.grades[player.page] {
            Some(Grade::Right) => verdict(self, ui, Tone::Added, "Right."),
            Some(Grade::Passed) if question.choices.is_empty() => {
                verdict(self, ui, Tone::Info, "The answer is now marked.")
            }
            Some(Grade::Passed) => {
                let right = question.choices.iter().find(|choice| choice.right);
                let text = right.map(|it| crate::view::prose::plain_text(&it.text));
                verdict(self, ui, Tone::Info, &format!("The answer: {}", text.unwrap_or_default()))
            }
            grade => {
                self.card(ui, Tone::Focus, "", |this, ui| say(this, ui, &question.ask));
                if grade.is_some() {
                    self.card(ui, Tone::Warning, "Not that one. Try again.", |this, ui| {
                        say(this, ui, reply)
                    });
                } else if !reply.is_empty() {
                    self.card(ui, Tone::Info, "", |this, ui| say(this, ui, reply));
                }
                self.possible_answers(ui, player, size);
            }
        }
    }

    fn possible_answers(&mut self, ui: &mut Ui, player: &LessonPlayer, size: f32) {
        let page = player.played();
        let look = |item: Item| {
            let label = page.possible_answers.iter().find(|it| it.0 == item).map(|it| it.1.clone());
            (label.unwrap_or_default(), page.wrong_answers.contains(&item).then_some(Tone::Warning))
        };
        if !player.awaits_click() {
            for &item in player.choices.items() {
                let (text, tone) = look(item);
                let title = RichText::new(text).size(size - 1.0);
                self.choice_button(ui, &player.choices, item, title, tone);
            }
        } else if !self.state.is_presenting {
            // An audience looks at the graph, and the words need the room.
            self.choice_list(ui, &player.choices, look);
        }
        let hint = match player.choices.pointed().filter(|_| player.awaits_click()) {
            Some(item) => format!("Enter chooses {}", look(item).0),
            None => "Click, or choose with ↑ ↓ and Enter.".into(),
        };
        prose::show(ui, self.theme, &hint, size - 2.5, Ink::Muted);
    }
}
