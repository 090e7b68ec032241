//! Whatever the user can open, read into a document and the view to show it in.

use std::path::PathBuf;
use std::sync::Arc;

use cfgscope_passes::{Overlay, Pass};
use cfgscope_symbols as symbols;
use cfgscope_trace::Progress;
use kurbo::Point;

use super::marks::Carried;
use super::watched::Watched;
use super::{Error, LessonPlayer, Pose};
use crate::document::{self, Document, Input, Kind};
use crate::formats::lesson::Lesson;
use crate::formats::view::{Camera, SavedView};
use crate::formats::{self, Stored, link};
use crate::host::Tools;
use crate::samples;
use crate::view::tabs::{ChangesTab, MachineTab, SymbolsTab};
use crate::view::{Mode, View, WindowExtras};

#[derive(Clone, Debug)]
pub(crate) enum OpenRequest {
    /// One file of any kind, or two to compare. `-` is standard input.
    Files(Vec<PathBuf>),
    /// IR in any form, or a link to a view.
    Paste(String),
    /// A position in [`samples::ALL`].
    Sample(usize),
    Lesson(Arc<Lesson>),
}

pub(super) struct Opened {
    pub document: Arc<Document>,
    pub view: View,
    pub extras: WindowExtras,
    pub pose: Option<Pose>,
    pub player: Option<LessonPlayer>,
    pub files: Watched,
    /// For a new version of what is open: the session's marks, as this version names them.
    pub marks: Option<Carried>,
}

impl Opened {
    /// With the view that suits the document best.
    pub(super) fn new(document: Document) -> Self {
        let is_device = |source: &Arc<document::LoadedModule>| symbols::is_device(&source.module);
        let is_host_and_device = document
            .companion()
            .is_some_and(|other| is_device(other) != is_device(document.source()));
        let mode = match document.kind() {
            _ if document.is_about_machine_ir() => MachineTab.into(),
            _ if is_host_and_device || document.functions().is_empty() => {
                Mode::Symbols(SymbolsTab { calls_only: false, chosen: None })
            }
            Kind::Pair | Kind::Log => Mode::Changes(ChangesTab),
            Kind::Module => {
                let module = &document.source().module;
                Mode::of_pass(Pass::suited_to(module, module.definitions()))
            }
        };
        Self::in_mode(document, mode)
    }

    pub(super) fn in_mode(document: Document, mode: Mode) -> Self {
        let mut view = View { step: mode.opening_step(document.kind()), mode, ..View::default() };
        view.appearance.overlays.insert(Overlay::Findings);
        Self::with_view(Arc::new(document), view)
    }

    fn with_view(document: Arc<Document>, view: View) -> Self {
        let (extras, files) = Default::default();
        Self { document, view, extras, pose: None, player: None, files, marks: None }
    }

    pub(super) fn from_request(
        request: OpenRequest,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let read = |input| Document::open(input, tools, progress).map_err(Error::from);
        let read_file = |path: &PathBuf| read(Input::from_argument(path.clone()));
        match request {
            OpenRequest::Paste(text) => match link::packed_view(&text) {
                Some(packed) => Self::from_view(link::unpack(packed)?),
                None => read(Input::Text { name: "pasted text".into(), text }).map(Self::new),
            },
            OpenRequest::Lesson(lesson) => Self::from_lesson(lesson, tools, progress),
            OpenRequest::Sample(index) => {
                let sample = &samples::ALL[index];
                let mut document = read(sample.input())?;
                if let Some((name, text)) = sample.before {
                    document = Document::pair(
                        &read(Input::Text { name: format!("{name}.ll"), text: text.into() })?,
                        &document,
                    );
                }
                let mut opened = Self::in_mode(document, sample.topic.mode());
                opened.view.appearance.overlays.extend(sample.topic.overlay());
                Ok(opened)
            }
            OpenRequest::Files(paths) => match &paths[..] {
                [path] if formats::is_stored(path) => match formats::open(&*tools.host, path)? {
                    Stored::Lesson(lesson) => Self::from_lesson(lesson.into(), tools, progress),
                    Stored::View(saved) => Self::from_view(*saved),
                },
                [path] => read_file(path).map(Self::new),
                [before, after] => {
                    Ok(Self::new(Document::pair(&read_file(before)?, &read_file(after)?)))
                }
                _ => Err(Error::FileCount(paths.len())),
            },
        }
    }

    fn from_view(saved: SavedView) -> Result<Self, Error> {
        let pose =
            saved.camera.map(|Camera { x, y, zoom }| Pose { center: Point::new(x, y), zoom });
        let (document, view, extras) = saved.restore()?;
        Ok(Self { extras, pose, ..Self::with_view(document, view) })
    }

    fn from_lesson(lesson: Arc<Lesson>, tools: &Tools, progress: &Progress) -> Result<Self, Error> {
        let player = LessonPlayer::new(lesson, tools, progress)?;
        let document = player.document().clone();
        Ok(Self { player: Some(player), ..Self::with_view(document, View::default()) })
    }
}
