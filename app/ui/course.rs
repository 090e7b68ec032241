//! The built-in lessons as a course, with what has been completed.

use cfgscope_annotations::Tone;
use cfgscope_diagram::Ink;
use eframe::egui::{Align, FontId, Layout, RichText, Ui};

use super::Panels;
use super::widgets::{self, ListRow, ROW_HEIGHT};
use crate::formats::lesson::COURSE;
use crate::state::{Message, OpenRequest};

impl Panels<'_> {
    /// For the start page.
    pub(super) fn course_card(&mut self, ui: &mut Ui) {
        self.list(ui, "Course", |this, ui| {
            ui.add_space(6.0);
            ui.horizontal(|ui| this.course_progress(ui));
            for place in 0..this.state.lessons.len() {
                let part = COURSE[place].part;
                if place == 0 || COURSE[place - 1].part != part {
                    ui.add_space(5.0);
                    ui.horizontal(|ui| {
                        ui.add_space(6.0);
                        ui.label(RichText::new(part).size(13.0));
                    });
                }
                this.course_row(ui, place);
            }
        });
    }

    fn course_progress(&mut self, ui: &mut Ui) {
        let (state, count) = (self.state, self.state.lessons.len());
        let open = Vec::from_iter((0..count).filter(|&place| !state.has_completed(place)));
        ui.add_space(6.0);
        if let Some(&place) = open.first() {
            let title = match open.len() == count {
                true => "Start the course".to_owned(),
                false => format!("Go on with lesson {}", place + 1),
            };
            if widgets::primary_button(ui, self.theme, &title).clicked() {
                self.open_lesson(place);
            }
        }
        ui.weak(format!("{} of {count} completed", count - open.len()));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if open.len() < count {
                ui.menu_button("Clear progress", |ui| {
                    if ui.button("Mark every lesson as not completed").clicked() {
                        self.change_settings(|settings| settings.completed_lessons.clear());
                    }
                });
            }
        });
    }

    fn course_row(&mut self, ui: &mut Ui, place: usize) {
        let (lesson, is_completed) = (&self.state.lessons[place], self.state.has_completed(place));
        let title = format!("{}. {}", place + 1, lesson.title);
        let name = if is_completed { format!("{title}, completed") } else { title.clone() };
        let mut row = ListRow::new(ui, self.theme, &name, ROW_HEIGHT + 2.0, false);
        if is_completed {
            row.badge("completed", Ink::Tone(Tone::Added));
        }
        row.text(&title, FontId::proportional(14.5), Ink::Label);
        row.text(&lesson.summary, FontId::proportional(12.5), Ink::Muted);
        if row.response.on_hover_text(&lesson.summary).clicked() {
            self.open_lesson(place);
        }
    }

    fn open_lesson(&mut self, place: usize) {
        self.send(Message::Open(OpenRequest::Lesson(self.state.lessons[place].clone())));
    }
}
