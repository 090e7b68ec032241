//! Opening and reloading, off the window's thread.

use std::path::PathBuf;

use cfgscope_annotations::Tone;
use cfgscope_trace::Progress;

use super::opened::{OpenRequest, Opened};
use super::watched::Watched;
use super::{Error, Session, State};
use crate::document::{Document, Input, Kind};
use crate::formats;
use crate::host::Tools;
use crate::view::tabs::MachineTab;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// A new session.
    Open,
    /// A new version of what is open, from its file.
    Reload,
    /// A new version of what is open, from the editor.
    Edit,
}

impl State {
    pub(super) fn open(&mut self, request: OpenRequest) {
        let files =
            if let OpenRequest::Files(paths) = &request { paths.clone() } else { Vec::new() };
        self.open_files(Watched::new(files, &self.workers), |tools, progress| {
            Opened::from_request(request, tools, progress)
        });
    }

    pub(super) fn compare_with(&mut self, path: PathBuf) {
        let Some(session) = &self.session else { return };
        let before = session.document.clone();
        let both = before.path().map(|before| vec![before.to_owned(), path.clone()]);
        let mut files = Watched::new(both.unwrap_or_default(), &self.workers);
        files.inputs.extend(session.files.inputs.iter().chain([&path]).cloned());
        self.open_files(files, move |tools, progress| {
            let after = Document::open(Input::File(path), tools, progress)?;
            Ok(Opened::new(Document::pair(&before, &after)))
        });
    }

    pub(super) fn compare_source_with_target(&mut self) {
        let Some(session) = &self.session else { return };
        if let Some(pair) = session.document.source_and_target() {
            self.open_files(session.files.unwatched(), |_, _| Ok(Opened::new(pair)));
        }
    }

    pub(super) fn run_pipeline(&mut self, pipeline: String) {
        let Some(session) = &self.session else { return };
        let (document, function) = (session.document.clone(), session.view.function.clone());
        self.open_files(session.files.unwatched(), move |tools, progress| {
            let mut opened = Opened::new(document.run_pipeline(&pipeline, tools, progress)?);
            opened.view.function = function;
            Ok(opened)
        });
    }

    pub(super) fn run_llc(&mut self) {
        let Some(session) = &self.session else { return };
        let (document, function) = (session.document.clone(), session.view.function.clone());
        self.open_files(session.files.unwatched(), move |tools, progress| {
            let mut opened =
                Opened::in_mode(document.run_llc(tools, progress)?.log, MachineTab.into());
            opened.view.function = function;
            Ok(opened)
        });
    }

    /// Reads the files again. If that breaks a function that was whole, the last good picture stays.
    pub(super) fn reload(&mut self) {
        let Some(session) =
            self.session.as_ref().filter(|session| !session.files.paths().is_empty())
        else {
            return;
        };
        let (request, old, function) = (
            OpenRequest::Files(session.files.paths()),
            session.document.clone(),
            session.view.function.clone(),
        );
        self.start_opening(Purpose::Reload, move |tools, progress| {
            let first_error = |document: &Document| first_parse_error(document, function.as_ref());
            let opened = Opened::from_request(request, tools, progress).and_then(|opened| {
                first_error(&opened.document)
                    .filter(|_| first_error(&old).is_none())
                    .map_or(Ok(opened), Err)
            });
            opened.map_err(|error| Error::Reload(Box::new(error)))
        });
    }

    fn open_files(
        &mut self,
        files: Watched,
        open: impl FnOnce(&Tools, &Progress) -> Result<Opened, Error> + Send + 'static,
    ) {
        self.start_opening(Purpose::Open, |tools, progress| {
            Ok(Opened { files, ..open(tools, progress)? })
        });
    }

    pub(super) fn start_opening(
        &mut self,
        purpose: Purpose,
        open: impl FnOnce(&Tools, &Progress) -> Result<Opened, Error> + Send + 'static,
    ) {
        let tools = self.tools();
        let marks = self.session.as_ref().filter(|_| purpose != Purpose::Open).map(Session::marks);
        self.opening.start(purpose, &self.workers, move |progress| {
            let opened = open(&tools, progress)?;
            let marks = marks.map(|marks| marks.carry(&opened.document, &tools, progress));
            Ok(Opened { marks, ..opened })
        });
    }

    pub(super) fn collect_opened(&mut self) {
        // A reload waits while it would drop edits, or stop something else from opening.
        let is_leaving = self.opening.is_running() && self.opening.key() == Some(&Purpose::Open);
        if self.is_noting && !is_leaving {
            return;
        }
        let is_changed =
            |session: &Session| !session.has_unsaved_edits() && session.files.take_change();
        if !is_leaving && self.session.as_ref().is_some_and(is_changed) {
            self.reload();
        }
        match (self.opening.poll(), self.opening.key().copied()) {
            (Some(Ok(opened)), Some(purpose)) => self.show_opened(opened, purpose),
            (Some(Err(error)), _) => self.fail(&error),
            _ => {}
        }
    }

    fn show_opened(&mut self, opened: Opened, purpose: Purpose) {
        if let (Some(session), Some(marks)) = (&self.session, &opened.marks)
            && !session.can_take(marks)
        {
            return self.start_opening(purpose, |_, _| Ok(opened));
        }
        // Word of a save outlasts the reload that the save brings on.
        let follows_save = purpose == Purpose::Reload
            && self.session.as_ref().is_some_and(|session| session.files.is_own_save());
        self.notice.take_if(|notice| !follows_save || notice.tone != Tone::Added);
        match (purpose, &mut self.session) {
            (Purpose::Open, _) => {
                let Opened { document, view, extras, pose, player, mut files, .. } = opened;
                // A page cannot open a file again by its name.
                if self.host().page().is_none() {
                    for path in files.paths() {
                        self.settings.remember(&self.workers.host.absolute(&path));
                    }
                }
                self.save_settings();
                // A saved view is a snapshot, which the user may well save over.
                if player.is_none() && files.paths().iter().any(|path| formats::is_stored(path)) {
                    files = files.unwatched();
                }
                self.leave_practice();
                self.session = Some(Session::new(document, view, extras, pose, files));
                self.player = player;
                self.turn_to(0);
            }
            (Purpose::Reload, _) if opened.player.is_some() => {
                let old = std::mem::replace(&mut self.player, opened.player);
                self.turn_to(old.map_or(0, |player| player.page));
            }
            (Purpose::Reload, Some(session)) if !session.has_unsaved_edits() => {
                opened.marks.into_iter().for_each(|marks| session.take_marks(marks));
                session.reloaded(opened.document)
            }
            (Purpose::Edit, Some(session)) => {
                opened.marks.into_iter().for_each(|marks| session.take_marks(marks));
                session.document = opened.document
            }
            _ => {}
        }
    }
}

/// The first thing that the parser could not read, at the top level or in this function.
fn first_parse_error(document: &Document, function: Option<&cfgscope_ir::Name>) -> Option<Error> {
    let source = Some(document).filter(|document| document.kind() != Kind::Log)?.source();
    let body = function.and_then(|name| source.body(name));
    let problem =
        source.module.problems().iter().chain(body.iter().flat_map(|body| body.errors())).next()?;
    let place = source.locate(problem.span);
    let (name, message) = (source.name.clone(), problem.message.to_string());
    Some(Error::Parse { name, line: place.line, column: place.column, message })
}
