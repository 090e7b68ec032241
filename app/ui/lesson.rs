//! A lesson's page: its words, its question, and the way on.

use cfgscope_annotations::Tone;
use cfgscope_diagram::Ink;
use eframe::egui::{Align, Button, Frame, Layout, RichText, Ui};

use super::paint::color;
use super::{Panels, prose, style, widgets};
use crate::formats::lesson::Question;
use crate::state::{DrawnStep, Grade, LessonMessage, LessonPlayer, Message, OpenRequest};
use crate::view::prose::plain_text;

impl Panels<'_> {
    pub(super) fn lesson(&mut self, ui: &mut Ui, player: &LessonPlayer, drawn: &DrawnStep) {
        ui.take_available_width();
        let pages = player.lesson.pages.len();
        widgets::heading(ui, &format!("Lesson · page {} of {pages}", player.page + 1));
        if !self.state.is_presenting {
            ui.heading(&player.lesson.title);
        }
        self.page_buttons(ui, player);
        ui.add_space(3.0);
        prose::markdown(ui, self.theme, &player.current().text, 15.0, Ink::Plain);
        ui.add_space(3.0);
        match &player.current().question {
            Some(question) => self.question(ui, question, player.grades[player.page], drawn),
            None if drawn.request.step > 0 => self.step_words(ui, drawn),
            None => {}
        }
        if let Some(program) = player.program() {
            prose::code_block(ui, self.theme, program.as_str(), 15.0);
        }
    }

    fn step_words(&mut self, ui: &mut Ui, drawn: &DrawnStep) {
        let diagram = drawn.picture().diagram();
        widgets::heading(ui, &diagram.caption);
        prose::show(ui, self.theme, &diagram.narration, 13.5, Ink::Muted);
    }

    fn question(
        &mut self,
        ui: &mut Ui,
        question: &Question,
        grade: Option<Grade>,
        drawn: &DrawnStep,
    ) {
        let (tone, title) = match grade {
            None => (Tone::Focus, "Your prediction"),
            Some(Grade::Right) => (Tone::Added, "Right."),
            Some(Grade::Wrong) => (Tone::Warning, "Not that one. The answer is now marked."),
            Some(Grade::Passed) => (Tone::Info, "The answer is now marked."),
        };
        Frame::new()
            .fill(color(self.theme.tint(Ink::Tone(tone))))
            .corner_radius(7)
            .inner_margin(10)
            .show(ui, |ui| {
                ui.take_available_width();
                ui.label(
                    RichText::new(title).size(15.0).color(style::ink(self.theme, Ink::Tone(tone))),
                );
                if grade.is_none() {
                    prose::markdown(ui, self.theme, &question.ask, 15.0, Ink::Plain);
                    for (index, choice) in question.choices.iter().enumerate() {
                        if ui.button(plain_text(&choice.text)).clicked() {
                            self.send(LessonMessage::Choose(index));
                        }
                    }
                } else {
                    prose::markdown(ui, self.theme, &question.explanation, 14.5, Ink::Plain);
                    self.step_words(ui, drawn);
                }
            });
    }

    fn page_buttons(&mut self, ui: &mut Ui, player: &LessonPlayer) {
        let lessons = &self.state.lessons;
        let next_lesson = lessons.iter().skip_while(|lesson| **lesson != player.lesson).nth(1);
        let (title, forward) = match next_lesson {
            _ if player.open_question().is_some() => {
                ("Show me", LessonMessage::Answer(Vec::new()).into())
            }
            _ if player.page + 1 < player.lesson.pages.len() => {
                ("Continue", LessonMessage::TurnTo(player.page + 1).into())
            }
            Some(lesson) => ("Next lesson", Message::Open(OpenRequest::Lesson(lesson.clone()))),
            None => ("Finish", LessonMessage::End.into()),
        };
        ui.horizontal(|ui| {
            if ui.add_enabled(player.page > 0, Button::new("Previous")).clicked() {
                self.send(LessonMessage::TurnTo(player.page - 1));
            }
            let button = if player.open_question().is_some() {
                ui.button(title)
            } else {
                widgets::primary_button(ui, self.theme, title)
            };
            if button.clicked() {
                self.send(forward);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Leave lesson").on_hover_text("Explore this IR on your own").clicked()
                {
                    self.send(LessonMessage::End);
                }
            });
        });
    }
}
