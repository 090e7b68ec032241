//! The bar above a picture of changes.

use eframe::egui::{Frame, Label, Margin, RichText, Ui};

use super::Panels;
use super::keys::Command;
use crate::state::{Session, ShownChange};

impl Panels<'_> {
    pub(super) fn change_bar(&mut self, ui: &mut Ui, session: &Session) {
        let change = session.drawn.as_ref().and_then(|drawn| drawn.change.as_ref());
        let Some(ShownChange { index, count, summary }) = change else { return };
        let buttons =
            [("Previous change", Command::PreviousChange), ("Next change", Command::NextChange)];
        Frame::new().inner_margin(Margin::symmetric(10, 4)).show(ui, |ui| {
            ui.horizontal(|ui| {
                for (title, command) in buttons {
                    if ui.button(title).on_hover_text(command.shortcut(ui.ctx())).clicked() {
                        self.command(ui.ctx(), command);
                    }
                }
                if *count > 0 {
                    ui.label(format!("{} of {count}", index + 1));
                }
                ui.add(Label::new(RichText::new(summary).weak()).truncate());
            });
        });
    }
}
