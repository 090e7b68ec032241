//! Writing pictures, views and edits, off the window's thread.

use std::path::{Path, PathBuf};

use cfgscope_annotations::Tone;
use cfgscope_trace::Progress;

use super::{Error, Pose, Session, State};
use crate::formats;
use crate::formats::view::{Camera, SavedView};
use crate::host::file;
use crate::view::{self, ExportOptions, Form, Format, Notice};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Writing {
    Edits {
        /// The editor's text as it was when the writing began.
        text: String,
        path: PathBuf,
        /// Whether the path leads to the file that the text was read from.
        is_in_place: bool,
    },
    View,
    /// The draft, as it was when the writing began.
    Lesson {
        revision: u64,
    },
    Picture,
}

impl Session {
    /// Of a view that starts no tool.
    pub(crate) fn saved_view(&self) -> SavedView {
        SavedView::new(&self.document, &self.view, self.extras(), self.saved_camera())
    }

    fn saved_camera(&self) -> Option<Camera> {
        let camera = &self.navigation.cameras[0];
        let Pose { center, zoom } = camera.destination();
        (!camera.is_fitted()).then_some(Camera { x: center.x, y: center.y, zoom })
    }
}

impl State {
    pub(super) fn export(&mut self, path: PathBuf, options: ExportOptions) {
        let is_page = options.form == Form::Step && Format::of(&path) == Some(Format::Html);
        if is_page && self.player.is_some() {
            return self.export_lesson(path, options.colors, options.fit);
        }
        let Some(session) = &self.session else { return };
        let prepared = session.prepare_later(self.tools());
        let (view, selection) = (session.view.clone(), session.selected_subject());
        let format = Format::of(&path).ok_or(Error::PictureName);
        self.write(Writing::Picture, path, move |progress| {
            let format = format?;
            Ok(view::export(&*prepared(progress)?, &view, selection, &options, format)?.bytes)
        });
    }

    pub(super) fn save_view(&mut self, path: PathBuf) {
        let Some(session) = &self.session else { return };
        let (prepared, document) = (session.prepare_later(self.tools()), session.document.clone());
        let (camera, view, extras) =
            (session.saved_camera(), session.view.clone(), session.extras());
        self.write(Writing::View, path, move |progress| {
            // Opening the view must not start a tool, so it holds the tool's output.
            let document = if view.mode.starts_a_tool() {
                prepared(progress)?.as_llvm_check()
            } else {
                document
            };
            Ok(SavedView::new(&document, &view, extras, camera).to_text()?.into_bytes())
        });
    }

    pub(super) fn write(
        &mut self,
        what: Writing,
        path: PathBuf,
        contents: impl FnOnce(&Progress) -> Result<Vec<u8>, Error> + Send + 'static,
    ) {
        let (permit, inputs) = (self.write_permit.clone(), self.inputs_safe_from(&what, &path));
        let host = self.workers.host.clone();
        self.writing.start(what, &self.workers, move |_| {
            let bytes = contents(&permit)?;
            if permit.is_cancelled() {
                return Err(Error::WriteCancelled(path));
            }
            match file::write(&*host, &path, &bytes, &inputs) {
                Ok(()) => Ok(path),
                Err(cause) => Err(Error::Write { path, cause }),
            }
        });
    }

    /// Only a new version of an input may replace it: its edited IR, or the view or lesson that was opened from it.
    fn inputs_safe_from(&self, what: &Writing, path: &Path) -> Vec<PathBuf> {
        let Some(Session { files, .. }) = &self.session else { return Vec::new() };
        let is_succeeded = |input: &PathBuf| match what {
            Writing::Edits { is_in_place, .. } => *is_in_place,
            // A lesson is watched, and a saved view is not.
            Writing::View => {
                formats::is_stored(input)
                    && !files.paths().iter().any(|it| self.host().is_same(path, it))
            }
            Writing::Lesson { .. } => {
                let home = self.writer.as_ref().and_then(|writer| writer.home.as_ref());
                home.is_some_and(|home| self.host().is_same(home, input))
            }
            Writing::Picture => false,
        };
        files.inputs.iter().filter(|input| !is_succeeded(input)).cloned().collect()
    }

    pub(super) fn collect_written(&mut self) {
        match self.writing.poll() {
            Some(Ok(path)) => {
                let text = format!("Saved {}", path.display());
                self.notice = Some(Notice { tone: Tone::Added, text });
                match self.writing.key().cloned() {
                    Some(Writing::Edits { text, path, is_in_place }) => {
                        self.edits_were_saved(text, &path, is_in_place)
                    }
                    Some(Writing::View) => self.release_notes(),
                    Some(Writing::Lesson { revision }) => self.lesson_was_saved(revision, &path),
                    Some(Writing::Picture) | None => {}
                }
            }
            Some(Err(error)) => {
                self.fail(&error);
                if let Some(&Writing::Edits { is_in_place, .. }) = self.writing.key() {
                    self.edits_were_not_saved(is_in_place);
                }
            }
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::mpsc::channel;

    use super::*;
    use crate::host::Native;
    use crate::state::{Message, Workers};

    #[test]
    fn a_cancelled_write_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let ((go, wait), (alive, ended)) = (channel(), channel::<()>());
        let mut state = State::new(
            None,
            Workers { host: Arc::new(Native), waker: Arc::new(move || _ = alive.send(())) },
        );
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
