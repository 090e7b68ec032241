//! Asking for a file: by the system's dialog, or by a path field, which works everywhere.

use std::path::{Path, PathBuf};
use std::time::Duration;

use eframe::egui::Ui;

use super::{Dialog, main_field};
use crate::host::{FileDialog, Host};
use crate::state::{EditMessage, Message, OpenRequest, WriterMessage};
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
    SaveLesson,
    ExportLesson,
    /// The source for a lesson's page.
    Program,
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
            Self::SaveLesson => WriterMessage::Save(path).into(),
            Self::ExportLesson => Message::ExportLesson(path),
            Self::Program => WriterMessage::ReadProgram(path).into(),
        }
    }

    fn saves(self) -> bool {
        !matches!(self, Self::Open | Self::Compare | Self::Program)
    }

    /// What the file's name must end in.
    fn extension(self) -> Option<&'static str> {
        match self {
            Self::SaveView | Self::SaveLesson => Some("ron"),
            Self::ExportLesson => Some("html"),
            _ => None,
        }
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

    /// Saves the edits or the lesson, with no dialog if there is a file to go to, or else the view.
    pub(in crate::ui) fn save(&mut self) {
        if let Some(writer) = self.state.writer.as_ref().filter(|_| !self.state.has_unsaved_edits())
        {
            return match writer.own_file(self.state.host()) {
                Some(path) => self.send(WriterMessage::Save(path)),
                None => self.ask_for_path(FilePurpose::SaveLesson),
            };
        }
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
            (FilePurpose::Open | FilePurpose::Compare | FilePurpose::Program, _) => String::new(),
            (FilePurpose::SaveLesson | FilePurpose::ExportLesson, _) => self.lesson_path(purpose),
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

    /// The draft's own file, or one in the current folder that is named after the lesson.
    fn lesson_path(&self, purpose: FilePurpose) -> String {
        let played = self.state.player.as_ref().filter(|_| purpose == FilePurpose::ExportLesson);
        let writer = self.state.writer.as_ref().filter(|_| played.is_none());
        let lesson = played.map(|it| &*it.lesson).or(writer.map(|it| &it.lesson));
        let title = lesson.map(|lesson| lesson.title.to_lowercase()).unwrap_or_default();
        let words =
            title.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty());
        let stem = Some(Vec::from_iter(words.take(8)).join("-")).filter(|it| !it.is_empty());
        let path = writer.and_then(|writer| writer.home.clone());
        let path = path.unwrap_or_else(|| {
            self.state.host().absolute(Path::new(stem.as_deref().unwrap_or("lesson")))
        });
        path.with_extension(purpose.extension().unwrap_or_default()).display().to_string()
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
            FilePurpose::SaveLesson => ("Save the lesson, with all of its IR and programs", "Save"),
            FilePurpose::ExportLesson => ("Export the lesson as one HTML file", "Save"),
            FilePurpose::Program => ("Show a program beside this page", "Add program"),
        };
        ui.heading(title);
        let is_entered = path_row(ui, self.state.host(), &mut draft.path, draft.purpose.saves());
        let mut path = widgets::typed_path(&draft.path);
        let is_missing =
            |wanted: &&str| !path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        if let Some(extension) = draft.purpose.extension().filter(is_missing) {
            path.add_extension(extension);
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
