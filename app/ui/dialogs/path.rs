//! Asking for a file: by the system's dialog, or by a path field, which works everywhere.

use std::path::{Path, PathBuf};
use std::time::Duration;

use eframe::egui::Ui;

use super::{Dialog, main_field};
use crate::formats;
use crate::host::{FileDialog, Host};
use crate::state::{EditMessage, Message, OpenRequest};
use crate::ui::{Panels, widgets};

/// With no desktop portal, the system's dialog gives up at once, just as if it had been cancelled.
const QUICKEST_CANCEL: Duration = Duration::from_millis(400);

/// What a file is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FilePurpose {
    Open,
    Compare,
    SaveView,
    SaveEdits,
    /// The edits cannot, or should not, go back into their own file.
    SaveEditsAs,
}

pub(crate) struct Draft {
    purpose: FilePurpose,
    path: String,
}

impl FilePurpose {
    pub(in crate::ui) fn message(self, path: PathBuf) -> Message {
        match self {
            Self::Open => Message::Open(OpenRequest::Files(vec![path])),
            Self::Compare => Message::CompareWith(path),
            Self::SaveView => Message::SaveView(path),
            Self::SaveEdits => EditMessage::Save(path).into(),
            Self::SaveEditsAs => EditMessage::SaveAs(path).into(),
        }
    }

    fn saves(self) -> bool {
        matches!(self, Self::SaveView | Self::SaveEdits | Self::SaveEditsAs)
    }
}

impl Panels<'_> {
    /// Tries the system's dialog, and falls back on the path field.
    pub(in crate::ui) fn browse(&mut self, purpose: FilePurpose) {
        let host = self.state.host();
        if let Some(page) = host.page() {
            return self.pick_file(page, purpose);
        }
        let start = host.now();
        match host.choose_file(FileDialog::Open) {
            Some(path) => self.send(purpose.message(path)),
            None if host.now() - start < QUICKEST_CANCEL => self.ask_for_path(purpose),
            None => {}
        }
    }

    /// Saves the edits, with no dialog if they have a file to go to, or else the view.
    pub(in crate::ui) fn save(&mut self) {
        match self.home_of_edits() {
            _ if !self.state.has_unsaved_edits() => self.ask_for_path(FilePurpose::SaveView),
            Some(path) => self.send(EditMessage::Save(path)),
            None => self.ask_for_path(FilePurpose::SaveEditsAs),
        }
    }

    pub(in crate::ui) fn ask_for_path(&mut self, purpose: FilePurpose) {
        if let Some(page) = self.state.host().page().filter(|_| !purpose.saves()) {
            return self.pick_file(page, purpose);
        }
        let path = match (purpose, self.home_of_edits()) {
            (FilePurpose::Open | FilePurpose::Compare, _) => String::new(),
            (FilePurpose::SaveView, _) => self.suggested_path("view.ron"),
            (FilePurpose::SaveEdits, Some(path)) => path.display().to_string(),
            (FilePurpose::SaveEdits, None) => return self.ask_for_path(FilePurpose::SaveEditsAs),
            (FilePurpose::SaveEditsAs, _) => {
                let numbered = (2..100).map(|number| format!("edited-{number}.ll"));
                let endings = std::iter::once("edited.ll".to_owned()).chain(numbered);
                let mut paths = endings.map(|ending| self.suggested_path(&ending));
                paths.find(|path| !self.state.host().exists(Path::new(path))).unwrap_or_default()
            }
        };
        self.drafts.dialog = Some(Dialog::Path(Draft { purpose, path }));
    }

    fn home_of_edits(&self) -> Option<PathBuf> {
        self.state.session.as_ref()?.files.home_of_edits()
    }

    /// In the current folder, named after the document.
    pub(super) fn suggested_path(&self, extension: &str) -> String {
        let name = self
            .state
            .session
            .as_ref()
            .map(|session| widgets::file_name(session.document.name()))
            .unwrap_or_default();
        let stem = name
            .split(['.', ' '])
            .find(|part| !part.is_empty())
            .unwrap_or("graph")
            .trim_matches(['<', '>']);
        self.state.host().absolute(Path::new(&format!("{stem}.{extension}"))).display().to_string()
    }

    pub(super) fn path_dialog(&mut self, ui: &mut Ui, draft: &mut Draft) {
        let (title, button) = match draft.purpose {
            FilePurpose::Open => ("Open a file", "Open file"),
            FilePurpose::Compare => ("Compare with a later file", "Compare files"),
            FilePurpose::SaveView => ("Save this view, with its IR and your notes", "Save"),
            FilePurpose::SaveEdits => ("Save the edited IR", "Save"),
            FilePurpose::SaveEditsAs => ("Save the edited IR under a new name", "Save"),
        };
        ui.heading(title);
        let is_entered = path_row(ui, self.state.host(), &mut draft.path, draft.purpose.saves());
        let mut path = widgets::typed_path(&draft.path);
        if draft.purpose == FilePurpose::SaveView && !formats::is_stored(&path) {
            path.add_extension("ron");
        }
        if let (FilePurpose::SaveView, Some(session)) = (draft.purpose, &self.state.session) {
            self.source_checkbox(ui, session);
        }
        if draft.purpose.saves() {
            warn_if_replaced(ui, self.state.host(), &path);
        }
        if self.confirm(ui, button, is_entered, |_, _| {}) && !draft.path.trim().is_empty() {
            self.send(draft.purpose.message(path));
        }
    }
}

/// A path field with a button for the system's dialog. Gives whether Enter was pressed.
pub(super) fn path_row(ui: &mut Ui, host: &dyn Host, text: &mut String, saves: bool) -> bool {
    if host.page().is_some() {
        return main_field(ui, text, "Name of the download", f32::INFINITY);
    }
    let path = widgets::typed_path(text);
    let row = ui.horizontal(|ui| {
        let is_entered = main_field(ui, text, "File path", ui.available_width() - 92.0);
        if ui.button("Browse…").clicked() {
            let dialog =
                if saves { FileDialog::SaveAs(&path) } else { FileDialog::OpenBeside(&path) };
            if let Some(chosen) = host.choose_file(dialog) {
                *text = chosen.display().to_string();
            }
        }
        is_entered
    });
    row.inner
}

/// The path is the one that would be written, with any extension that is added to what was typed.
pub(super) fn warn_if_replaced(ui: &mut Ui, host: &dyn Host, path: &Path) {
    if host.is_file(path) {
        ui.colored_label(ui.visuals().warn_fg_color, "This file exists, and will be replaced.");
    }
}
