//! Writing a page's question.

use cfgscope_annotations::Tone;
use cfgscope_diagram::Ink;
use eframe::egui::{Button, Ui};

use super::text_area;
use crate::formats::lesson::{Choice, Page, Question};
use crate::state::{Writer, WriterMessage};
use crate::ui::{Panels, prose, style, widgets};
use crate::view::Target;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Answering {
    Click,
    Choices,
}

impl Panels<'_> {
    pub(super) fn page_question(&mut self, ui: &mut Ui, writer: &Writer, page: &mut Page) {
        let kind_of = |it: &Question| {
            if it.choices.is_empty() { Answering::Click } else { Answering::Choices }
        };
        let old = page.question.as_ref().map(kind_of);
        let mut kind = old;
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut kind, None, "No question");
            ui.selectable_value(&mut kind, Some(Answering::Click), "Ask for a click");
            ui.selectable_value(&mut kind, Some(Answering::Choices), "Offer choices");
        });
        if kind != old {
            page.question = self.switch_question(page.question.take(), kind);
            let lacks_click = page.question.as_ref().is_some_and(|it| it.lack().is_some());
            self.send(WriterMessage::SetPicking {
                is_picking: kind == Some(Answering::Click) && lacks_click,
            });
        }
        let Some(question) = &mut page.question else { return };
        text_area(ui, &mut question.ask, "The question", 1);
        match kind {
            Some(Answering::Choices) => choices(ui, &mut question.choices),
            _ => self.clicked_answers(ui, writer, question),
        }
        text_area(ui, &mut question.explanation, "Explanation, shown after the answer", 2);
        // An answer that comes from the trace needs its step.
        if let Some((prepared, step)) = writer.picture().filter(|_| question.answer.is_none()) {
            let mut plays_on = question.about.is_some();
            let is_possible = plays_on || step < prepared.last_step();
            if is_possible && ui.checkbox(&mut plays_on, "Play on after the answer").changed() {
                question.about = plays_on.then(|| prepared.anchor_of(step + 1));
            }
        }
        if let Some(lack) = question.lack() {
            ui.colored_label(
                style::ink(self.theme, Ink::Tone(Tone::Warning)),
                format!("It still needs {lack}."),
            );
        }
    }

    /// Nothing that was typed is lost by trying another kind.
    fn switch_question(
        &mut self,
        old: Option<Question>,
        kind: Option<Answering>,
    ) -> Option<Question> {
        let kept = &mut self.drafts.writer.question;
        *kept = match old {
            Some(old) if old.choices.is_empty() => {
                Question { choices: kept.choices.clone(), ..old }
            }
            Some(old) => Question { click: kept.click.clone(), ..old },
            None => kept.clone(),
        };
        let mut question = kept.clone();
        match kind? {
            Answering::Click => question.choices.clear(),
            Answering::Choices => {
                (question.answer, question.click) = (None, Vec::new());
                question.choices.resize(question.choices.len().max(2), Choice::default());
            }
        }
        Some(question)
    }

    fn clicked_answers(&mut self, ui: &mut Ui, writer: &Writer, question: &mut Question) {
        if question.answer.is_some() {
            ui.weak("The answer comes from the trace. One that you pick replaces it.");
        }
        question.click.retain_mut(|target| {
            let words = writer.picture().map(|(prepared, step)| prepared.words_for(step, target));
            let words = format!("Answer: {}", words.as_deref().unwrap_or(target.name()));
            prose::show(ui, self.theme, &words, 14.0, Ink::Plain);
            let buttons = |ui: &mut Ui| {
                let wider =
                    writer.picture().and_then(|(prepared, step)| prepared.around(step, target));
                if let Some(wider) = wider {
                    let is_block = matches!(wider, Target::Block(_));
                    if ui
                        .small_button(if is_block { "Its whole block" } else { "The whole PHI" })
                        .clicked()
                    {
                        *target = wider;
                    }
                }
                !ui.small_button("Remove answer").clicked()
            };
            ui.horizontal(buttons).inner
        });
        if self.state.is_picking_answer() {
            let text = "Now click the answer in the picture: a block's title, an edge, a line or a PHI's entry.";
            prose::show(ui, self.theme, text, 14.0, Ink::Tone(Tone::Focus));
            return;
        }
        let title =
            if question.click.is_empty() { "Pick the answer" } else { "Pick another right answer" };
        if ui.button(title).clicked() {
            self.send(WriterMessage::SetPicking { is_picking: true });
            if !self.state.shows_chosen_page() {
                self.send(WriterMessage::Choose(writer.page));
            }
        }
    }
}

fn choices(ui: &mut Ui, choices: &mut Vec<Choice>) {
    let (can_remove, mut number) = (choices.len() > 2, 0);
    choices.retain_mut(|choice| {
        number += 1;
        ui.add_space(3.0);
        titled_field(ui, &format!("{number}."), &mut choice.text, &format!("Choice {number}"));
        if !choice.right {
            let hint = format!("Why choice {number} is wrong (optional)");
            titled_field(ui, "Why not", &mut choice.why, &hint);
        }
        let buttons = |ui: &mut Ui| {
            ui.checkbox(&mut choice.right, format!("Choice {number} is right"));
            !ui.add_enabled(can_remove, Button::new("Remove choice").small()).clicked()
        };
        ui.horizontal(buttons).inner
    });
    if ui.button("Add a choice").clicked() {
        choices.push(Choice::default());
    }
}

/// The hint goes once there is text, so the title has to tell such fields apart.
fn titled_field(ui: &mut Ui, title: &str, text: &mut String, hint: &str) {
    ui.horizontal(|ui| {
        ui.weak(title);
        widgets::field(ui, text, hint, f32::INFINITY);
    });
}
