//! The search box over the canvas.

use cfgscope_diagram::Ink;
use eframe::egui::{Area, FontId, Id, Rect, ScrollArea, Ui, vec2};

use super::widgets::{self, ListRow, ROW_HEIGHT};
use super::{Panels, style};
use crate::state::{Navigate, Session, SessionMessage};

const WIDTH: f32 = 380.0;

#[derive(Default)]
pub(super) struct Draft {
    pub(super) is_open: bool,
    wants_focus: bool,
    /// The match that the list has last been scrolled to.
    scrolled_to: Option<usize>,
}

impl Draft {
    pub(super) fn open(&mut self) {
        (self.is_open, self.wants_focus) = (true, true);
    }
}

impl Panels<'_> {
    pub(super) fn search(&mut self, ui: &mut Ui, session: &Session, canvas: Rect) {
        if self.drafts.search.is_open {
            Area::new(Id::unique("search")).fixed_pos(canvas.min + vec2(10.0, 10.0)).show(
                ui.ctx(),
                |ui| {
                    style::card(self.theme).show(ui, |ui| {
                        ui.set_width(WIDTH.min(canvas.width() - 40.0));
                        ui.horizontal(|ui| self.search_field(ui, session));
                        self.matches(ui, session);
                    });
                },
            );
        }
    }

    fn search_field(&mut self, ui: &mut Ui, session: &Session) {
        let mut text = session.search.text.clone();
        let field = widgets::field(
            ui,
            &mut text,
            "Search blocks, values and text",
            ui.available_width() - 72.0,
        );
        let is_entered = widgets::was_entered(&field);
        if (std::mem::take(&mut self.drafts.search.wants_focus) || is_entered)
            && !ui.is_sizing_pass()
        {
            field.request_focus();
        }
        self.drafts.search.wants_focus |= ui.is_sizing_pass();
        if field.changed() {
            self.send(SessionMessage::Search(text));
        }
        if is_entered {
            let stride = if ui.input(|input| input.modifiers.shift) { -1 } else { 1 };
            self.send(Navigate::StepMatch(stride));
        }
        if ui.button("Close").clicked() {
            self.close_search();
        }
    }

    pub(super) fn close_search(&mut self) {
        self.drafts.search = Draft::default();
        self.send(SessionMessage::Search(String::new()));
    }

    fn matches(&mut self, ui: &mut Ui, session: &Session) {
        let matches = &session.search.matches;
        if session.search.text.trim().is_empty() {
            return;
        }
        let current = session.search.current.filter(|current| *current < matches.len());
        ui.weak(match (matches.len(), current) {
            (0, _) => "No match".to_owned(),
            (1, _) => "1 match. Enter goes to it.".to_owned(),
            (count, Some(at)) => format!("Match {} of {count}. Enter goes to the next.", at + 1),
            (count, None) => format!("{count} matches. Enter goes to the next."),
        });
        let height = matches.len().min(8) as f32 * ROW_HEIGHT;
        let mut area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        let has_moved = std::mem::replace(&mut self.drafts.search.scrolled_to, current) != current;
        if let Some(at) = current.filter(|_| has_moved) {
            let first = at.saturating_sub(4).min(matches.len().saturating_sub(8));
            area = area.vertical_scroll_offset(first as f32 * ROW_HEIGHT);
        }
        area.show(ui, |ui| {
            widgets::visible_rows(ui, matches.len(), ROW_HEIGHT, |ui, index| {
                let found = &matches[index];
                let mut row =
                    ListRow::new(ui, self.theme, &found.text, ROW_HEIGHT, current == Some(index));
                row.text(&found.text, FontId::monospace(style::CODE_SIZE), Ink::Plain);
                if row.response.clicked() {
                    self.drafts.search.scrolled_to = Some(index);
                    self.send(Navigate::GoToMatch(index));
                }
            });
        });
    }
}
