//! Modal dialogs. Each holds a draft, and sends a message only when it is confirmed.

mod export;
mod path;
mod preview;
mod report;
mod tools;

use eframe::egui::{
    Align, Context, Frame, Grid, Id, Key, Layout, Modal, Modifiers, ScrollArea, TextEdit, Ui,
};

pub(super) use self::path::FilePurpose;
use super::{Panels, widgets};
use crate::host::ToolSettings;
use crate::state::{EditMessage, Message, ReportMessage, WriterMessage};
use crate::view::Note;

pub(super) enum Dialog {
    Path(path::Draft),
    Export(Box<export::Draft>),
    Tools(ToolSettings),
    Pipeline(String),
    Note(Note),
    Report(Box<report::Draft>),
    Keys,
}

impl Panels<'_> {
    pub(super) fn dialog(&mut self, context: &Context) {
        let mut dialog = self.drafts.dialog.take();
        if dialog.is_none() && self.state.held.is_none() {
            return;
        }
        let id = Id::unique(("dialog", dialog.as_ref().map(std::mem::discriminant)));
        let frame = Frame::window(&context.global_style()).inner_margin(18);
        let response = Modal::new(id).frame(frame).show(context, |ui| {
            ui.set_width(520.0);
            ui.spacing_mut().item_spacing.y = 8.0;
            match &mut dialog {
                Some(Dialog::Path(draft)) => self.path_dialog(ui, draft),
                Some(Dialog::Export(draft)) => self.export_dialog(ui, draft),
                Some(Dialog::Tools(tools)) => self.tools_dialog(ui, tools),
                Some(Dialog::Pipeline(pipeline)) => self.pipeline_dialog(ui, pipeline),
                Some(Dialog::Note(note)) => self.note_dialog(ui, note),
                Some(Dialog::Report(draft)) => self.report_dialog(ui, draft),
                Some(Dialog::Keys) => keys_dialog(self, ui),
                None => self.unsaved_dialog(ui),
            }
        });
        // A stray click must not lose what was typed.
        let is_stray =
            matches!(dialog, Some(Dialog::Note(_))) && response.backdrop_response.clicked();
        if is_stray || !response.should_close() {
            self.drafts.dialog = self.drafts.dialog.take().or(dialog);
        } else if matches!(dialog, Some(Dialog::Report(_))) {
            self.send(Message::Report(ReportMessage::Stop));
        } else if dialog.is_none() {
            self.send(EditMessage::Keep);
        }
    }

    /// The last row of a dialog. Gives whether it was confirmed, by the button or otherwise.
    fn confirm(
        &mut self,
        ui: &mut Ui,
        title: &str,
        is_entered: bool,
        others: impl FnOnce(&mut Self, &mut Ui),
    ) -> bool {
        ui.add_space(4.0);
        let buttons = |ui: &mut Ui| {
            let is_confirmed =
                widgets::primary_button(ui, self.theme, title).clicked() || is_entered;
            if ui.button("Cancel").clicked() || is_confirmed {
                ui.close();
            }
            others(self, ui);
            is_confirmed
        };
        ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), buttons).inner)
            .inner
    }

    fn pipeline_dialog(&mut self, ui: &mut Ui, pipeline: &mut String) {
        ui.heading("Run an opt pipeline");
        ui.label("Your opt runs it on this module, and each pass that changes a function becomes a step.");
        let is_entered = main_field(ui, pipeline, "Passes, as after -passes=", f32::INFINITY);
        if self.confirm(ui, "Run pipeline", is_entered, |_, _| {}) {
            self.send(Message::RunPipeline(
                pipeline.trim().trim_start_matches("-passes=").to_owned(),
            ));
        }
    }

    fn note_dialog(&mut self, ui: &mut Ui, note: &mut Note) {
        let title = ui.heading("Note");
        ui.label("It is drawn as a callout, also in exports, and is kept in a saved view. An empty note is removed.");
        let field = ui
            .add(TextEdit::multiline(&mut note.text).desired_width(f32::INFINITY))
            .labelled_by(title.id);
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        if let (true, Some(session)) =
            (self.confirm(ui, "Keep note", false, |_, _| {}), &self.state.session)
        {
            self.change_appearance(session, |appearance| appearance.set_note(note.clone()));
        }
    }

    fn unsaved_dialog(&mut self, ui: &mut Ui) {
        let state = self.state;
        let loses_draft = state.held.as_ref().is_some_and(|held| state.would_lose_draft(held));
        // A preview's edits come first, since the draft cannot be left while it has any.
        let is_about_draft = loses_draft && !(state.is_previewing() && state.has_unsaved_edits());
        let (what, save, purpose, discard, stay): (_, _, _, Message, _) = if is_about_draft {
            (
                "pages",
                "Save the lesson…",
                FilePurpose::SaveLesson,
                WriterMessage::Discard.into(),
                "Keep writing",
            )
        } else if state.has_unsaved_edits() {
            (
                "edits",
                "Save edits…",
                FilePurpose::SaveEdits,
                EditMessage::Discard.into(),
                "Keep editing",
            )
        } else {
            ("notes", "Save view…", FilePurpose::SaveView, EditMessage::DiscardNotes.into(), "Stay")
        };
        ui.heading(format!("Your {what} are not saved"));
        ui.label("Going on would lose them.");
        ui.horizontal(|ui| {
            if widgets::primary_button(ui, self.theme, save).clicked() {
                self.ask_for_path(purpose);
            }
            if ui.button(format!("Discard {what}")).clicked() {
                self.send(discard);
            }
            if ui.button(stay).clicked() {
                ui.close();
            }
        });
    }
}

/// The field that has the keyboard unless the user moves on. Gives whether Enter was pressed in it.
fn main_field(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> bool {
    let field = widgets::field(ui, text, hint, width);
    let is_entered = widgets::was_entered(&field);
    if !is_entered && ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    is_entered
}

fn keys_dialog(panels: &Panels<'_>, ui: &mut Ui) {
    ui.set_width(700.0);
    ui.heading("Keys");
    let context = ui.ctx().clone();
    let keys = panels.keys().map(|(modifiers, key, _, meaning)| (*modifiers, *key, *meaning));
    let keys = keys
        .chain([(Modifiers::COMMAND, Key::V, "Open pasted IR")])
        .filter(|(.., meaning)| !meaning.is_empty());
    let rows: Vec<(String, &str)> = keys
        .map(|(modifiers, key, meaning)| (super::keys::spell(&context, modifiers, key), meaning))
        .collect();
    let (left, right) = rows.split_at(rows.len().div_ceil(2));
    // The rest is for the heading, the words below and the button.
    let height = context.content_rect().height() - 200.0;
    ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, |ui| {
        Grid::new("keys").spacing([18.0, 0.0]).show(ui, |ui| {
            for (index, first) in left.iter().enumerate() {
                for (key, meaning) in std::iter::once(first).chain(right.get(index)) {
                    ui.monospace(key);
                    ui.label(*meaning);
                }
                ui.end_row();
            }
        })
    });
    ui.weak("Drag to pan, and turn the wheel or pinch to zoom. Double-click an edge to follow it, a fold to open it, or a symbol to see its graph. Right-click a block to fold, focus or add a note.");
    if ui.button("Close").clicked() {
        ui.close();
    }
}
