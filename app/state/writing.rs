//! Writing pictures, views and edits, off the window's thread.

use std::path::PathBuf;

use cfgscope_passes::{Progress, Tone};

use super::{Pose, State};
use crate::document::Request;
use crate::formats::view::{Camera, SavedView};
use crate::host::file;
use crate::view::{self, Form, Format, Mode, Notice};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Writing {
    /// The editor's text as it was when the writing began.
    Edits(String),
    View,
    Picture,
}

impl State {
    pub(super) fn export(&mut self, path: PathBuf, form: Form) {
        let Some(session) = &self.session else { return };
        let stage = session.stage_later(&self.settings.tools);
        let (view, selection, theme) =
            (session.view.clone(), session.selected_subject(), self.theme);
        let format =
            Format::of(&path).ok_or("The file's name must end in .svg, .png, .html or .dot.");
        self.write(Writing::Picture, path, move |progress| {
            let format = format?;
            Ok(view::export(&*stage(progress)?, &view, selection, theme, form, format)?.bytes)
        });
    }

    pub(super) fn save_view(&mut self, path: PathBuf) {
        let Some(session) = &self.session else { return };
        let (stage, document) =
            (session.stage_later(&self.settings.tools), session.document.clone());
        let (camera, view, desk) = (&session.cameras[0], session.view.clone(), session.desk());
        let Pose { center, zoom } = camera.destination();
        let camera = (!camera.is_fitted()).then_some(Camera { x: center.x, y: center.y, zoom });
        self.write(Writing::View, path, move |progress| {
            // Opening the view must not start a tool, so it holds the tool's output.
            let document = match view.mode {
                Mode::Trace(Request::AgainstLlvm(..)) => stage(progress)?.as_verdict()?,
                _ => document,
            };
            SavedView::new(&document, &view, desk, camera).to_text().map(String::into_bytes)
        });
    }

    pub(super) fn write(
        &mut self,
        what: Writing,
        path: PathBuf,
        contents: impl FnOnce(&Progress) -> Result<Vec<u8>, String> + Send + 'static,
    ) {
        let permit = self.write_permit.clone();
        self.writing.start(what, &self.waker, move |_| {
            let (bytes, name) = (contents(&permit)?, path.display());
            if permit.is_cancelled() {
                return Err(format!("{name} was not saved."));
            }
            match file::write(&path, &bytes) {
                Ok(()) => Ok(format!("Saved {name}")),
                Err(error) => Err(format!("{name} was not saved: {}", file::describe(&error))),
            }
        });
    }

    pub(super) fn collect_written(&mut self) {
        match self.writing.poll() {
            Some(Ok(text)) => {
                self.notice = Some(Notice { tone: Tone::Added, text });
                match self.writing.key().cloned() {
                    Some(Writing::Edits(text)) => self.edits_were_saved(text),
                    Some(Writing::View) => self.release_notes(),
                    _ => {}
                }
            }
            Some(Err(error)) => self.fail(error),
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::mpsc::channel;

    use super::*;
    use crate::state::Message;

    #[test]
    fn a_cancelled_write_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let ((go, wait), (alive, ended)) = (channel(), channel::<()>());
        let mut state = State::new(None, Arc::new(move || _ = alive.send(())));
        state.write(Writing::Picture, folder.path().join("out.svg"), move |_| {
            Ok(wait.recv().unwrap())
        });
        state.update(Message::Cancel);
        assert!(state.activity().is_none());
        go.send(vec![0]).unwrap();
        // The channel closes once the job's thread has dropped the last waker.
        drop(state);
        ended.iter().count();
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
