//! Editing the IR, with the picture following along.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use cfgscope_ir::{Name, Span};

use super::opened::Opened;
use super::opening::Purpose;
use super::writing::Writing;
use super::{Message, Session, State};
use crate::document::{Document, Kind, Source};

/// The most text that stays quick to type in. Of a larger module, only the function is edited.
const MAX_EDITED_BYTES: usize = 256 << 10;

pub(crate) struct Editor {
    /// The module as it was when editing began, and the part of it that `text` replaces.
    base: Arc<Source>,
    range: Range<usize>,
    pub text: String,
    saved: String,
}

impl Editor {
    /// The error says why this cannot be edited.
    pub(crate) fn range_for(
        document: &Document,
        function: Option<&Name>,
    ) -> Result<Range<usize>, String> {
        if document.kind() != Kind::Module {
            return Err("Only a single module can be edited, not a log or a pair.".into());
        }
        let module = &document.source().module;
        let of_function =
            function.and_then(|name| module.global(name)).map(|global| global.span.range());
        let fits = |range: &Range<usize>| range.len() <= MAX_EDITED_BYTES;
        Some(0..module.source().len()).filter(fits).or(of_function.filter(fits)).ok_or_else(|| {
            format!(
                "This function is over {} KB. Edit the file instead: it reloads when you save it.",
                MAX_EDITED_BYTES >> 10
            )
        })
    }

    pub(super) fn open(document: &Document, function: Option<&Name>) -> Option<Self> {
        let (range, base) = (Self::range_for(document, function).ok()?, document.source().clone());
        let text = base.module.source()[range.clone()].to_owned();
        Some(Self { base, range, saved: text.clone(), text })
    }

    /// Differs between editors that are open on different texts.
    pub(crate) fn identity(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.base).addr(), self.range.start)
    }

    /// From 0. Edits above it make this a little off.
    pub(crate) fn line_of(&self, span: Span) -> usize {
        let length = span.range().start.saturating_sub(self.range.start);
        self.text.bytes().take(length).filter(|&byte| byte == b'\n').count()
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.text != self.saved
    }

    fn module_text(&self) -> String {
        let source = self.base.module.source();
        [&source[..self.range.start], &self.text, &source[self.range.end..]].concat()
    }
}

impl Session {
    pub(crate) fn has_unsaved_edits(&self) -> bool {
        self.editor.as_ref().is_some_and(Editor::is_unsaved)
    }

    /// Makes the editor hold the current text, unless it has edits to keep.
    pub(super) fn refresh_editor(&mut self) {
        if !self.has_unsaved_edits() {
            self.editor = self
                .is_editing
                .then(|| Editor::open(&self.document, self.view.function.as_ref()))
                .flatten();
        }
    }
}

impl State {
    pub(crate) fn has_unsaved_edits(&self) -> bool {
        self.session.as_ref().is_some_and(Session::has_unsaved_edits)
    }

    fn editor(&mut self) -> Option<&mut Editor> {
        self.session.as_mut()?.editor.as_mut()
    }

    pub(super) fn edit(&mut self, text: String) {
        let Some(editor) = self.editor() else { return };
        editor.text = text;
        let (name, text) = (editor.base.name.clone(), editor.module_text());
        self.tour = None;
        self.start_opening(Purpose::Edit, |_, _| {
            Document::from_text(name, text).map(Opened::new).map_err(|error| error.to_string())
        });
    }

    pub(super) fn save_edits(&mut self, path: PathBuf) {
        if let Some((edited, whole)) =
            self.editor().map(|editor| (editor.text.clone(), editor.module_text()))
        {
            self.write(Writing::Edits(edited), path, |_| Ok(whole.into_bytes()));
        }
    }

    pub(super) fn edits_were_saved(&mut self, text: String) {
        self.editor().into_iter().for_each(|editor| editor.saved.clone_from(&text));
        self.release_held();
    }

    pub(super) fn discard_edits(&mut self) {
        if let Some(saved) = self.editor().map(|editor| editor.saved.clone()) {
            self.edit(saved);
        }
        self.release_held();
    }

    /// Once the notes are saved, or given up.
    pub(super) fn release_notes(&mut self) {
        self.session.iter_mut().for_each(|session| session.has_unsaved_notes = false);
        self.release_held();
    }

    /// Whether the message would lose edits or notes.
    pub(crate) fn must_ask_before(&self, message: &Message) -> bool {
        let has_notes = self.session.as_ref().is_some_and(|session| session.has_unsaved_notes);
        let drops_notes = has_notes && !matches!(message, Message::Reload);
        message.drops_edits() && (self.has_unsaved_edits() || drops_notes)
    }

    fn release_held(&mut self) {
        if let Some(message) = self.held.take() {
            self.update(message);
        }
    }
}
