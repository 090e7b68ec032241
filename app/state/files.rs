//! Opening, reloading and writing files, all off the window's thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cfgscope_passes::{Overlay, Pass, Progress, Tone, symbols};
use kurbo::Point;

use super::watched::Watched;
use super::{Pose, Session, State, Tour};
use crate::document::{self, Document, Input, Kind, Request};
use crate::formats::lesson::Lesson;
use crate::formats::view::{Camera, SavedView};
use crate::formats::{self, Stored};
use crate::host::{Tools, file};
use crate::samples;
use crate::view::{self, Desk, Form, Format, Mode, Notice, View};

#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// One file of any kind, or two to compare. `-` is standard input.
    Files(Vec<PathBuf>),
    Paste(String),
    /// A position in [`samples::ALL`].
    Sample(usize),
    Lesson(Arc<Lesson>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// A new session.
    Open,
    /// A new version of what is open, from its file.
    Reload,
    /// A new version of what is open, from the editor.
    Edit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Writing {
    /// The editor's text as it was when the writing began.
    Edits(String),
    View,
    Picture,
}

pub(super) struct Opened {
    document: Arc<Document>,
    view: View,
    desk: Desk,
    pose: Option<Pose>,
    tour: Option<Tour>,
    files: Watched,
}

impl Opened {
    /// With the view that suits the document best.
    pub(super) fn new(document: Document) -> Self {
        let is_device = |source: &Arc<document::Source>| symbols::is_device(&source.module);
        let is_host_and_device = document
            .before()
            .is_some_and(|before| is_device(before) != is_device(document.source()));
        let mode = match document.kind() {
            _ if is_host_and_device || document.functions().is_empty() => {
                Mode::Symbols { calls_only: false, chosen: None }
            }
            Kind::Pair | Kind::Log => Mode::Trace(Request::Changes),
            Kind::Module => Mode::of_pass(Pass::Funclets),
        };
        Self::in_mode(document, mode)
    }

    fn in_mode(document: Document, mode: Mode) -> Self {
        let mut view = View { step: mode.opening_step(document.kind()), mode, ..View::default() };
        view.look.overlays.insert(Overlay::Findings);
        Self::with_view(Arc::new(document), view)
    }

    fn with_view(document: Arc<Document>, view: View) -> Self {
        let (desk, files) = Default::default();
        Self { document, view, desk, pose: None, tour: None, files }
    }

    fn from_source(source: Source, tools: &Tools, progress: &Progress) -> Result<Self, String> {
        let read =
            |input| Document::open(input, tools, progress).map_err(|error| error.to_string());
        let read_file = |path: &PathBuf| read(Input::from_argument(path.clone()));
        match source {
            Source::Paste(text) => {
                read(Input::Text { name: "pasted text".into(), text }).map(Self::new)
            }
            Source::Lesson(lesson) => Self::from_lesson(lesson, tools, progress),
            Source::Sample(index) => {
                let sample = &samples::ALL[index];
                let mut document = read(sample.input())?;
                if let Some((name, text)) = sample.before {
                    document = Document::pair(
                        &read(Input::Text { name: format!("{name}.ll"), text: text.into() })?,
                        &document,
                    );
                }
                let mut opened = Self::in_mode(document, sample.topic.mode());
                opened.view.look.overlays.extend(sample.topic.overlay());
                Ok(opened)
            }
            Source::Files(paths) => match &paths[..] {
                [path] if formats::is_stored(path) => match formats::open(path)? {
                    Stored::Lesson(lesson) => Self::from_lesson(Arc::new(lesson), tools, progress),
                    Stored::View(saved) => {
                        let pose = saved
                            .camera
                            .map(|Camera { x, y, zoom }| Pose { center: Point::new(x, y), zoom });
                        let (document, view, desk) = saved.restore()?;
                        Ok(Self { desk, pose, ..Self::with_view(document, view) })
                    }
                },
                [path] => read_file(path).map(Self::new),
                [before, after] => {
                    Ok(Self::new(Document::pair(&read_file(before)?, &read_file(after)?)))
                }
                _ => {
                    Err(format!("Open one file, or two to compare them. That was {}.", paths.len()))
                }
            },
        }
    }

    fn from_lesson(
        lesson: Arc<Lesson>,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, String> {
        let tour = Tour::plan(lesson, tools, progress)?;
        let document = tour.document().clone();
        Ok(Self { tour: Some(tour), ..Self::with_view(document, View::default()) })
    }
}

impl State {
    pub(super) fn open(&mut self, source: Source) {
        let files = if let Source::Files(paths) = &source { paths.clone() } else { Vec::new() };
        self.open_files(files, |tools, progress| Opened::from_source(source, tools, progress));
    }

    pub(super) fn compare_with(&mut self, path: PathBuf) {
        let Some(before) = self.session.as_ref().map(|session| session.document.clone()) else {
            return;
        };
        let files = before.path().map(|before| vec![before.to_owned(), path.clone()]);
        self.open_files(files.unwrap_or_default(), move |tools, progress| {
            let after = Document::open(Input::File(path), tools, progress)
                .map_err(|error| error.to_string())?;
            Ok(Opened::new(Document::pair(&before, &after)))
        });
    }

    pub(super) fn run_pipeline(&mut self, pipeline: String) {
        let Some(session) = &self.session else { return };
        let (document, function) = (session.document.clone(), session.view.function.clone());
        self.start_opening(Purpose::Open, move |tools, progress| {
            let mut opened = Opened::new(
                document
                    .run_pipeline(&pipeline, tools, progress)
                    .map_err(|error| error.to_string())?,
            );
            opened.view.function = function;
            Ok(opened)
        });
    }

    /// Reads the files again. If that breaks a function that was whole, the last good picture stays.
    pub(super) fn reload(&mut self) {
        let Some(session) = self.session.as_ref().filter(|session| !session.files.paths.is_empty())
        else {
            return;
        };
        let (source, old, function) = (
            Source::Files(session.files.paths.clone()),
            session.document.clone(),
            session.view.function.clone(),
        );
        self.start_opening(Purpose::Reload, move |tools, progress| {
            let first_error = |document: &Document| first_parse_error(document, function.as_ref());
            let opened = Opened::from_source(source, tools, progress).and_then(|opened| {
                first_error(&opened.document)
                    .filter(|_| first_error(&old).is_none())
                    .map_or(Ok(opened), Err)
            });
            opened.map_err(|error| format!("{error}\nThis is the last good version of the file."))
        });
    }

    fn open_files(
        &mut self,
        mut paths: Vec<PathBuf>,
        open: impl FnOnce(&Tools, &Progress) -> Result<Opened, String> + Send + 'static,
    ) {
        paths.retain(|path| path != Path::new("-"));
        let files = Watched::new(paths, &self.waker);
        self.start_opening(Purpose::Open, |tools, progress| {
            Ok(Opened { files, ..open(tools, progress)? })
        });
    }

    pub(super) fn start_opening(
        &mut self,
        purpose: Purpose,
        open: impl FnOnce(&Tools, &Progress) -> Result<Opened, String> + Send + 'static,
    ) {
        let tools = self.settings.tools.clone();
        self.opening.start(purpose, &self.waker, move |progress| open(&tools, progress));
    }

    pub(super) fn collect_files(&mut self) {
        // A reload waits while it would drop edits, or stop something else from opening.
        let is_leaving = self.opening.is_running() && self.opening.key() == Some(&Purpose::Open);
        let is_changed =
            |session: &Session| !session.has_unsaved_edits() && session.files.take_change();
        if !is_leaving && self.session.as_ref().is_some_and(is_changed) {
            self.reload();
        }
        match (self.opening.poll(), self.opening.key().copied()) {
            (Some(Ok(opened)), Some(purpose)) => self.show_opened(opened, purpose),
            (Some(Err(error)), _) => self.fail(error),
            _ => {}
        }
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

    fn show_opened(&mut self, opened: Opened, purpose: Purpose) {
        self.notice = None;
        match (purpose, &mut self.session) {
            (Purpose::Open, _) => {
                let Opened { document, view, desk, pose, tour, mut files } = opened;
                files.paths.iter().for_each(|path| self.settings.remember(path));
                self.save_settings();
                // A saved view is a snapshot, which the user may well save over.
                if tour.is_none() && files.paths.iter().any(|path| formats::is_stored(path)) {
                    files = Watched::default();
                }
                self.session = Some(Session::new(document, view, desk, pose, files));
                self.tour = tour;
                self.turn_to(0);
            }
            (Purpose::Reload, _) if opened.tour.is_some() => {
                let old = std::mem::replace(&mut self.tour, opened.tour);
                self.turn_to(old.map_or(0, |tour| tour.page));
            }
            (Purpose::Reload, Some(session)) if !session.has_unsaved_edits() => {
                session.reloaded(opened.document)
            }
            (Purpose::Edit, Some(session)) => session.document = opened.document,
            _ => {}
        }
    }

    pub(super) fn export(&mut self, path: PathBuf, form: Form) {
        let Some(session) = &self.session else { return };
        let stage = session.stage_later(&self.settings.tools);
        let (view, selection, theme) =
            (session.view.clone(), session.selected_subject(), self.theme);
        let format =
            Format::of(&path).ok_or("The file's name must end in .svg, .png, .html or .dot.");
        self.write(Writing::Picture, path, move |progress| {
            let format = format?;
            view::export(&*stage(progress)?, &view, selection, theme, form, format)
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
}

/// The first thing that the parser could not read, at the top level or in this function.
fn first_parse_error(document: &Document, function: Option<&cfgscope_ir::Name>) -> Option<String> {
    let source = Some(document).filter(|document| document.kind() != Kind::Log)?.source();
    let body = function.and_then(|name| source.body(name));
    let problem =
        source.module.problems().iter().chain(body.iter().flat_map(|body| body.errors())).next()?;
    let place = source.locate(problem.span);
    Some(format!("{}:{}:{}: {}", source.name, place.line, place.column, problem.message))
}

#[cfg(test)]
mod tests {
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
