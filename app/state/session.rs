//! One open document, and the work that turns its view into pictures.

use std::collections::BTreeMap;
use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_check::Finding;
use cfgscope_diagram::{Item, Theme};
use cfgscope_ir::Name;
use cfgscope_trace::{Outcome, Progress};

use super::bookmarks::Bookmarks;
use super::damage::DamageSearch;
use super::drawn::DrawRequest;
use super::jumps::{Jump, Viewpoint};
use super::lookahead::Lookahead;
use super::marks::Memory;
use super::playback::Playback;
use super::search::Search;
use super::summary::ModuleSummary;
use super::watched::Watched;
use super::{Activity, Camera, DrawnStep, Editor, Job, Message, Pose, Split, Waker};
use crate::document::Document;
use crate::host::Tools;
use crate::view::{Appearance, Mode, Pick, PreparedView, View, WindowExtras};

pub(crate) struct Session {
    pub document: Arc<Document>,
    pub files: Watched,
    /// What is asked for. [`Self::drawn`] is what is shown, and may lag behind.
    pub view: View,
    pub split: Split,
    pub selection: Option<Item>,
    pub drawn: Option<Arc<DrawnStep>>,
    /// One per pane.
    pub cameras: [Camera; 2],
    pub playback: Playback,
    pub search: Search,
    pub summary: ModuleSummary,
    pub damage: DamageSearch,
    pub is_editing: bool,
    pub editor: Option<Editor>,
    pub(super) has_unsaved_notes: bool,
    /// One for each jump that can be taken back.
    pub jumps: Vec<Jump>,
    /// What the camera does when the next picture arrives.
    pub(super) aim: Option<CameraAim>,
    /// A finding whose first version is to be looked for, and the search for it.
    pub(super) traced: Option<Box<Finding>>,
    pub(super) tracing: Job<(), usize>,
    /// The prepared view for the view, once it is built.
    prepared: Option<Arc<PreparedView>>,
    preparing: Job<ViewInputs, PreparedView>,
    drawing: Job<DrawRequest, DrawnStep>,
    lookahead: Lookahead,
    pub(super) other_appearances: BTreeMap<Name, Appearance>,
    pub(super) memory: Memory,
    pub(super) bookmarks: Bookmarks,
    /// A saved view's selection, until there is a prepared view to find it in.
    pick: Option<Pick>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum CameraAim {
    Afresh,
    At(Pose),
    Toward(Item),
    Back(Viewpoint),
}

/// What a prepared view is built from.
#[derive(Clone)]
struct ViewInputs {
    document: Arc<Document>,
    function: Option<Name>,
    mode: Mode,
}

impl ViewInputs {
    fn build(&self, tools: &Tools, progress: &Progress) -> Result<PreparedView, String> {
        PreparedView::build(&self.document, self.function.as_ref(), &self.mode, tools, progress)
            .map_err(|error| error.to_string())
    }
}

impl Session {
    pub(super) fn new(
        document: Arc<Document>,
        view: View,
        extras: WindowExtras,
        pose: Option<Pose>,
        files: Watched,
    ) -> Self {
        Self {
            split: extras.split.unwrap_or(Split::suiting(&view.mode)),
            document,
            files,
            view,
            selection: None,
            drawn: None,
            cameras: Default::default(),
            playback: Playback::default(),
            search: Search::default(),
            summary: ModuleSummary::default(),
            damage: DamageSearch::default(),
            is_editing: false,
            editor: None,
            has_unsaved_notes: false,
            jumps: Vec::new(),
            aim: Some(pose.map_or(CameraAim::Afresh, CameraAim::At)),
            traced: None,
            tracing: Job::default(),
            prepared: None,
            preparing: Job::default(),
            drawing: Job::default(),
            lookahead: Lookahead::default(),
            other_appearances: extras.other_appearances,
            memory: Memory::default(),
            bookmarks: Bookmarks::default(),
            pick: extras.selection,
        }
    }

    /// The prepared view for the view as it is now, unless that is still being built.
    pub(crate) fn prepared(&self) -> Option<&Arc<PreparedView>> {
        self.prepared.as_ref().filter(|_| self.is_prepared())
    }

    pub(crate) fn selected_subject(&self) -> Option<Subject> {
        self.selection?.subject()
    }

    pub(super) fn extras(&self) -> WindowExtras {
        let function =
            self.prepared().and_then(|it| Some(&it.trace()?.step(self.view.step).function));
        WindowExtras {
            selection: function.and_then(|function| Pick::of(function, self.selected_subject()?)),
            split: Some(self.split),
            other_appearances: self.other_appearances.clone(),
        }
    }

    /// For work on another thread: the view's prepared view, which is built there if it is not ready.
    pub(super) fn prepare_later(
        &self,
        tools: &Tools,
    ) -> impl FnOnce(&Progress) -> Result<Arc<PreparedView>, String> + use<> {
        let (ready, preparing, tools) =
            (self.prepared().cloned(), self.wanted_inputs(), tools.clone());
        move |progress| ready.map_or_else(|| preparing.build(&tools, progress).map(Arc::new), Ok)
    }

    pub(super) fn reloaded(&mut self, document: Arc<Document>) {
        self.document = document;
        self.refresh_editor();
    }

    pub(super) fn update(&mut self, message: Message) {
        match message {
            Message::ShowFunction(name) => self.show_function(name),
            Message::SetMode(mode) => self.set_mode(mode),
            Message::SetAppearance(appearance) => {
                if appearance.focus != self.view.appearance.focus {
                    self.aim = Some(
                        self.selection
                            .filter(|_| appearance.focus.is_none())
                            .map_or(CameraAim::Afresh, CameraAim::Toward),
                    );
                }
                let known = &self.view.appearance.notes;
                self.has_unsaved_notes |= appearance.notes.iter().any(|note| !known.contains(note));
                self.view.appearance = appearance;
            }
            Message::SetSplit(split) => (self.split, self.aim) = (split, Some(CameraAim::Afresh)),
            Message::SetEditing { is_editing } => {
                self.is_editing = is_editing;
                self.refresh_editor();
            }
            Message::RunAgain => self.preparing = Job::default(),
            Message::Search(text) => self.search.set_text(text),
            Message::Play(play) => self.play(play),
            Message::Navigate(navigate) => self.navigate(navigate),
            _ => {}
        }
    }

    pub(super) fn show_function(&mut self, name: Name) {
        self.memory.awaited = None;
        if let Some(mode) = self.view.mode.choosing(&name.raw()) {
            self.view.mode = mode;
        }
        if self.view.function.as_ref() != Some(&name) {
            self.bookmarks.put(&self.view);
            self.switch_appearance(&name);
            self.view.function = Some(name);
            self.start_over();
            self.refresh_editor();
        }
    }

    /// Folds, focus and notes belong to one function, and wait for the user's return to it.
    fn switch_appearance(&mut self, function: &Name) {
        let (old, new) = (self.view.appearance.clone(), self.other_appearances.remove(function));
        self.view.appearance.clear_marks();
        new.iter().flat_map(Appearance::marks).for_each(|mark| self.view.appearance.add_mark(mark));
        self.other_appearances.extend(self.view.function.clone().map(|name| (name, old)));
    }

    pub(super) fn set_mode(&mut self, mode: Mode) {
        if mode == self.view.mode {
            return;
        }
        self.bookmarks.put(&self.view);
        self.split = Split::suiting(&mode);
        self.view.mode = mode;
        self.start_over();
    }

    fn start_over(&mut self) {
        let opening = self.view.mode.opening_step(self.document.kind());
        self.view.step = self.bookmarks.take(&self.view).unwrap_or(opening);
        (self.selection, self.aim) = (None, Some(CameraAim::Afresh));
        self.playback.is_playing = false;
        self.jumps.clear();
        self.traced = None;
        self.tracing.abandon();
    }

    fn is_prepared(&self) -> bool {
        self.preparing.key().is_some_and(|key| {
            // A prepared view that was asked for no function has chosen the one that the view now names.
            let function = key
                .function
                .as_ref()
                .or_else(|| Some(&key.document.function(self.prepared.as_ref()?.function?).name));
            Arc::ptr_eq(&key.document, &self.document)
                && key.mode == self.view.mode
                && function == self.view.function.as_ref()
        })
    }

    /// Collects results and starts whatever is out of date. Gives a failure's message.
    pub(super) fn work(&mut self, tools: &Tools, theme: Theme, waker: &Waker) -> Option<String> {
        let mut failure = self.work_on_view(tools, waker).err();
        match self.tracing.poll() {
            Some(Ok(step)) => self.view.step = step,
            Some(Err(error)) => failure = Some(error),
            None => {}
        }
        match self.drawing.poll() {
            // A picture of a prepared view that has since been replaced is of no use.
            Some(Ok(drawn))
                if self
                    .prepared()
                    .is_some_and(|prepared| Arc::ptr_eq(prepared, &drawn.request.prepared)) =>
            {
                self.show(Arc::new(drawn))
            }
            Some(Err(error)) => failure = Some(error),
            _ => {}
        }
        if let Some(prepared) = self.prepared().cloned() {
            self.view.step = self.view.step.min(prepared.last_step());
            let (step, appearance, selection) =
                (self.view.step, self.view.appearance.clone(), self.selected_subject());
            let request =
                DrawRequest { prepared, step, appearance, theme, selection, split: self.split };
            self.draw(request, waker);
            self.summary.work(&self.document, waker);
        }
        let is_wanted = |drawn: &&Arc<DrawnStep>| {
            self.prepared().is_some() && self.drawing.key() == Some(&drawn.request)
        };
        let shown = self.drawn.as_ref().filter(is_wanted);
        self.lookahead.work(shown, waker);
        self.search.work(self.drawn.as_ref(), waker);
        if shown.is_some()
            && let Some(item) = self.search.arrive()
        {
            self.jump_to(item);
            waker();
        }
        self.damage.work(self.prepared().cloned(), waker);
        self.trace_finding(waker);
        failure
    }

    /// One picture at a time, and then the latest, so that scrubbing never builds a queue.
    fn draw(&mut self, request: DrawRequest, waker: &Waker) {
        if self.drawing.is_running() || self.drawing.key() == Some(&request) {
            return;
        }
        match self.lookahead.find(&request) {
            Some(drawn) => {
                self.drawing.skip(request);
                self.show(drawn);
                waker();
            }
            None => self.drawing.start(request.clone(), waker, |_| Ok(DrawnStep::draw(request))),
        }
    }

    fn wanted_inputs(&self) -> ViewInputs {
        let View { function, mode, .. } = self.view.clone();
        ViewInputs { document: self.document.clone(), function, mode }
    }

    /// After a mode has failed or been cancelled, so that the controls match the picture again.
    fn return_to_shown_mode(&mut self) {
        if let Some(mode) = self.drawn.as_ref().map(|drawn| drawn.request.prepared.mode.clone()) {
            self.set_mode(mode);
        }
    }

    fn work_on_view(&mut self, tools: &Tools, waker: &Waker) -> Result<(), String> {
        if !self.is_prepared() {
            let (preparing, tools) = (self.wanted_inputs(), tools.clone());
            self.prepared = None;
            self.preparing.start(preparing.clone(), waker, move |it| preparing.build(&tools, it));
        }
        let built = self.preparing.poll().transpose().inspect_err(|_| self.return_to_shown_mode());
        if let Some(prepared) = built? {
            if let Some((pick, trace)) = self.pick.take().zip(prepared.trace()) {
                self.selection = pick.find(&trace.step(self.view.step).function).map(Item::from);
            }
            if self.view.function.is_none() {
                self.view.function =
                    prepared.function.map(|id| self.document.function(id).name.clone());
            }
            // Ids mean nothing in another version of the text.
            let is_new_text = |drawn: &Arc<DrawnStep>| {
                !Arc::ptr_eq(&drawn.request.prepared.document, &prepared.document)
            };
            if self.drawn.as_ref().is_some_and(is_new_text) && self.aim.is_none() {
                self.selection = None;
                self.jumps.clear();
            }
            let is_cut_short = |prepared: &PreparedView| {
                prepared.trace().is_some_and(|trace| matches!(trace.outcome(), Outcome::Invalid(_)))
            };
            if is_cut_short(&prepared) {
                self.bookmarks.put(&self.view);
            } else if self.drawn.as_ref().is_some_and(|drawn| is_cut_short(&drawn.request.prepared))
            {
                self.view.step = self.bookmarks.take(&self.view).unwrap_or(self.view.step);
            }
            self.prepared = Some(Arc::new(prepared));
        }
        Ok(())
    }

    #[cfg(test)]
    pub(super) fn is_working(&self) -> bool {
        let is_running =
            self.preparing.is_running() || self.drawing.is_running() || self.tracing.is_running();
        let is_preparing =
            self.lookahead.is_running() || self.summary.is_running() || self.damage.is_running();
        is_running || is_preparing || !self.is_prepared() || self.search.is_running()
    }

    pub(super) fn activity(&self) -> Option<(Activity, &Progress)> {
        let work = [
            (Activity::Tracing, self.preparing.progress()),
            (Activity::Searching, self.tracing.progress()),
            (Activity::Drawing, self.drawing.progress()),
        ];
        work.into_iter().find_map(|(what, progress)| Some((what, progress?)))
    }

    pub(super) fn cancel(&mut self) {
        // A stopped pass has its steps so far to show, but a stopped tool has nothing.
        if self.view.mode.starts_a_tool() && self.preparing.is_running() {
            self.return_to_shown_mode();
        }
        self.preparing.cancel();
        self.tracing.cancel();
    }
}
