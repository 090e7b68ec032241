//! Editing the IR, with the picture following along.

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cfgscope_ir::{Name, Span};
use rustc_hash::FxBuildHasher;

use super::opened::Opened;
use super::opening::Purpose;
use super::saving::{file_with_edits, is_same_ir};
use super::watched::Watched;
use super::writing::Writing;
use super::{EditMessage, Error, LessonPlayer, Message, Session, State};
use crate::document::{Document, Kind, LoadedModule};

/// The most text that stays quick to type in. Of a larger module, only the function is edited.
const MAX_EDITED_BYTES: usize = 256 << 10;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Uneditable {
    #[error("Only a single module can be edited, not a log or a pair.")]
    NoModule,
    #[error("This function is over {} KB. Edit the file instead: it reloads when you save it.", MAX_EDITED_BYTES >> 10)]
    TooLarge,
}

/// Whether the user is editing, and what.
#[derive(Default)]
pub(crate) struct Editing {
    pub is_on: bool,
    /// It outlasts the editing while it has unsaved edits.
    pub editor: Option<Editor>,
}

pub(crate) struct Editor {
    /// The module as it was when editing began, and the part of it that `text` replaces.
    base: Arc<LoadedModule>,
    range: Range<usize>,
    pub text: String,
    saved: String,
    /// Differs between editors that are open on different texts.
    pub identity: u64,
    /// A save that was asked for while another was under way.
    next_save: Option<(PathBuf, IfChanged)>,
}

/// What a save does with the session's own file, if that has changed on disk.
#[derive(Clone, Copy, PartialEq, Eq)]
enum IfChanged {
    Refuse,
    Overwrite,
}

impl Editor {
    /// The part of the module to edit.
    pub(crate) fn range_for(
        document: &Document,
        function: Option<&Name>,
    ) -> Result<Range<usize>, Uneditable> {
        if document.kind() != Kind::Module || document.has_only_machine_ir() {
            return Err(Uneditable::NoModule);
        }
        let module = &document.source().module;
        let of_function =
            function.and_then(|name| module.global(name)).map(|global| global.span.range());
        let fits = |range: &Range<usize>| range.len() <= MAX_EDITED_BYTES;
        Some(0..module.source().len())
            .filter(fits)
            .or(of_function.filter(fits))
            .ok_or(Uneditable::TooLarge)
    }

    pub(super) fn open(document: &Document, function: Option<&Name>) -> Option<Self> {
        let (range, base) = (Self::range_for(document, function).ok()?, document.source().clone());
        let text = base.module.source()[range.clone()].to_owned();
        let identity = FxBuildHasher.hash_one((&base.name, &text));
        Some(Self { base, range, saved: text.clone(), text, identity, next_save: None })
    }

    /// From 0. Edits above it make this a little off.
    pub(crate) fn line_of(&self, span: Span) -> usize {
        let length = span.range().start.saturating_sub(self.range.start);
        self.text.bytes().take(length).filter(|&byte| byte == b'\n').count()
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.text != self.saved
    }

    pub(crate) fn module_with(&self, text: &str) -> String {
        let source = self.base.module.source();
        [&source[..self.range.start], text, &source[self.range.end..]].concat()
    }
}

impl Session {
    pub(crate) fn has_unsaved_edits(&self) -> bool {
        self.editing.editor.as_ref().is_some_and(Editor::is_unsaved)
    }

    pub(crate) fn has_unsaved_notes(&self) -> bool {
        self.kept_marks.has_unsaved_notes
    }

    /// Makes the editor hold the current text, unless it has edits to keep.
    pub(super) fn refresh_editor(&mut self) {
        if !self.has_unsaved_edits() {
            let old = self.editing.editor.take();
            self.editing.editor = self
                .editing
                .is_on
                .then(|| Editor::open(&self.document, self.view.function.as_ref()))
                .flatten();
            // The reload that follows a save must not take away the keyboard or the undo history.
            if let Some((new, old)) = self.editing.editor.as_mut().zip(old)
                && is_same_ir(&new.text, &old.text)
            {
                new.identity = old.identity;
            }
        }
    }
}

impl State {
    pub(crate) fn has_unsaved_edits(&self) -> bool {
        self.session.as_ref().is_some_and(Session::has_unsaved_edits)
    }

    fn editor(&mut self) -> Option<&mut Editor> {
        self.session.as_mut()?.editing.editor.as_mut()
    }

    pub(super) fn update_edits(&mut self, message: EditMessage) {
        match message {
            EditMessage::SetText(text) => self.edit(text),
            EditMessage::Save(path) => self.save_edits(path, IfChanged::Refuse),
            EditMessage::SaveAs(path) => self.save_edits(path, IfChanged::Overwrite),
            EditMessage::Keep => self.held = None,
            EditMessage::Discard => self.discard_edits(),
            EditMessage::DiscardNotes => self.release_notes(),
        }
    }

    fn edit(&mut self, text: String) {
        let Some(editor) = self.editor() else { return };
        editor.text = text;
        let (name, text) = (editor.base.name.clone(), editor.module_with(&editor.text));
        // A lesson waits while its IR is changed, and goes on once that is as it was.
        let is_as_taught =
            |player: &&LessonPlayer| player.document().source().module.source() == text;
        if let Some(player) = self.player.as_ref().filter(is_as_taught) {
            return self.turn_to(player.page);
        }
        self.start_opening(Purpose::Edit, |_, _| Ok(Opened::new(Document::from_text(name, text)?)));
    }

    fn save_edits(&mut self, path: PathBuf, if_changed: IfChanged) {
        let Some(Session { editing: Editing { editor: Some(editor), .. }, files, .. }) =
            &mut self.session
        else {
            return;
        };
        if self.writing.is_running() && matches!(self.writing.key(), Some(Writing::Edits { .. })) {
            editor.next_save = Some((path, if_changed));
            return;
        }
        let (saved, edited) = (editor.module_with(&editor.saved), editor.module_with(&editor.text));
        let (own, host) = (files.edited_file(), self.workers.host.clone());
        let is_in_place = own.as_ref().is_some_and(|own| host.is_same(&path, own));
        let what = Writing::Edits { text: editor.text.clone(), path: path.clone(), is_in_place };
        match own {
            Some(own) if is_in_place => self.write(what, path, move |_| {
                let expected = (if_changed == IfChanged::Refuse).then_some(saved.as_str());
                file_with_edits(&*host, &own, expected, &edited)
                    .map_err(|obstacle| Error::Edits { path: own, obstacle })
            }),
            // A copy under the same kind of name has the file's form too. Any other is plain IR.
            own => {
                let model = own.filter(|own| own.extension() == path.extension());
                self.write(what, path, move |_| {
                    let copy =
                        model.and_then(|own| file_with_edits(&*host, &own, None, &edited).ok());
                    Ok(copy.unwrap_or_else(|| edited.into_bytes()))
                });
            }
        }
    }

    pub(super) fn edits_were_saved(&mut self, text: String, path: &Path, is_in_place: bool) {
        let Some(Session { editing, files, .. }) = &mut self.session else { return };
        let Some(editor) = &mut editing.editor else { return self.release_held() };
        editor.saved = text;
        let next_save = editor.next_save.take().filter(|_| editor.is_unsaved());
        if is_in_place {
            files.note_own_save();
        } else if self.workers.host.is_file(path) {
            // From now on the session belongs to the new file.
            let old = std::mem::replace(files, Watched::new(vec![path.into()], &self.workers));
            files.inputs.extend(old.inputs);
            files.note_own_save();
            self.reload();
        }
        match next_save {
            Some((path, if_changed)) => self.save_edits(path, if_changed),
            None => self.release_held(),
        }
    }

    pub(super) fn edits_were_not_saved(&mut self, is_in_place: bool) {
        self.editor().into_iter().for_each(|editor| editor.next_save = None);
        self.needs_name_for_edits = is_in_place;
    }

    fn discard_edits(&mut self) {
        if let Some(saved) = self.editor().map(|editor| editor.saved.clone()) {
            self.edit(saved);
        }
        self.release_held();
    }

    /// Once the notes are saved, or given up.
    pub(super) fn release_notes(&mut self) {
        self.session.iter_mut().for_each(|session| session.kept_marks.has_unsaved_notes = false);
        self.release_held();
    }

    /// Whether the message would lose edits, notes or the draft of a lesson.
    pub(crate) fn must_ask_before(&self, message: &Message) -> bool {
        // A preview gives way to what it set aside, but not with edits of its own.
        let ends_preview = matches!(message, Message::Writer(_)) && self.is_previewing();
        if self.would_lose_draft(message) || (ends_preview && self.has_unsaved_edits()) {
            return true;
        }
        let has_notes = self.session.as_ref().is_some_and(Session::has_unsaved_notes);
        let drops_notes = has_notes && !matches!(message, Message::Reload);
        message.drops_edits() && (self.has_unsaved_edits() || drops_notes)
    }

    pub(super) fn release_held(&mut self) {
        if let Some(message) = self.held.take() {
            self.update(message);
        }
    }
}
