//! Keeps a copy of unsaved work outside the module, which does not outlive a panic or a lack of memory.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use wasm_bindgen::prelude::*;

use crate::state::{Message, State};

#[wasm_bindgen(raw_module = "./rescue.js")]
extern "C" {
    fn note_panic(message: &str);
    /// With no text, the copy is dropped.
    fn keep_copy(name: &str, text: Option<String>);
    fn ask_before_leaving(must_ask: bool);
}

pub(super) fn report_panics() {
    std::panic::set_hook(Box::new(|panic| note_panic(&panic.to_string())));
}

/// For each copy, a hash of what it was made from.
#[derive(Default)]
pub(super) struct Rescue(FxHashMap<&'static str, u64>);

impl Rescue {
    /// Jobs start only after the frame, so a copy is safe before any work is done on it.
    pub(super) fn follow(&mut self, state: &State) {
        ask_before_leaving(state.must_ask_before(&Message::Quit));
        let writer = state.writer.as_ref().filter(|it| it.is_unsaved());
        self.keep("lesson.ron", writer.map(|it| (it.revision, &it.lesson.title)), || {
            writer?.lesson.clone().into_text().ok()
        });

        // A preview has set aside the session whose copies are kept.
        if state.is_previewing() {
            return;
        }
        let session = state.session.as_ref();
        let editor = session.and_then(|it| it.editing.editor.as_ref()).filter(|it| it.is_unsaved());
        self.keep("edited.ll", editor.map(|it| (it.identity, &it.text)), || {
            editor.map(|it| it.module_with(&it.text))
        });

        let noted = session.filter(|it| it.has_unsaved_notes());
        let notes = noted.map(|it| {
            let texts = Vec::from_iter(it.view.appearance.notes.iter().map(|note| &note.text));
            (Arc::as_ptr(&it.document), texts)
        });
        self.keep("notes.view.ron", notes, || noted?.saved_view().to_text().ok());
    }

    fn keep(&mut self, name: &'static str, key: impl Hash, text: impl FnOnce() -> Option<String>) {
        let hash = FxBuildHasher.hash_one(key);
        if self.0.insert(name, hash) != Some(hash) {
            keep_copy(name, text());
        }
    }
}
