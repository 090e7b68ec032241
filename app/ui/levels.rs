//! The controls for the level of detail and for the parts of an outline.

use cfgscope_diagram::Item;
use cfgscope_scene::{Detail, Level};
use eframe::egui::Ui;

use super::Panels;
use crate::state::{DrawnStep, Navigate, Session};

fn title(level: Level) -> &'static str {
    match level {
        Level::Outline => "Outline",
        Level::Summary => "Summaries",
        Level::Compact => "Compact code",
        Level::Code => "Full code",
    }
}

/// What a double click does to something of an outline.
pub(super) fn hint(drawn: &DrawnStep, node: Item) -> Option<&'static str> {
    let is_open = drawn.detail.open.contains(&Detail::part_of(node)?);
    Some(if is_open { "Double-click to close." } else { "Double-click to open." })
}

impl Panels<'_> {
    /// For the footer, from right to left.
    pub(super) fn level_buttons(&mut self, ui: &mut Ui, session: &Session, drawn: &DrawnStep) {
        if drawn.listing.is_none() || (drawn.is_small && drawn.detail.level == Level::Code) {
            return;
        }
        let menu = ui.menu_button(title(drawn.detail.level), |ui| {
            for level in Level::ALL {
                if ui.selectable_label(level == drawn.detail.level, title(level)).clicked() {
                    self.send(Navigate::SetLevel(level));
                }
            }
        });
        menu.response.on_hover_text("How much is drawn. Zooming changes it too.");
        if drawn.detail.level == Level::Outline
            && !session.view.appearance.parts.is_empty()
            && ui.button("Reset outline").clicked()
        {
            self.change_appearance(session, |appearance| appearance.parts.clear());
        }
    }

    /// For the menu of a selection: opens the part that hides it, or closes the one around that.
    pub(super) fn part_buttons(&mut self, ui: &mut Ui, drawn: &DrawnStep) {
        let closed = drawn.selected_part.map(|part| ("Open", part));
        let open = drawn.part_around.map(|part| ("Close the part around this", part));
        for (title, part) in closed.into_iter().chain(open) {
            if ui.button(title).clicked() {
                self.send(Navigate::Activate(Detail::item_of(part)));
            }
        }
    }
}
