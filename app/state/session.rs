//! One open document, and the work that turns its view into pictures.

use std::collections::BTreeMap;
use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_check::Finding;
use cfgscope_diagram::{Item, Theme};
use cfgscope_ir::Name;
use cfgscope_trace::{Outcome, Progress};

use super::bookmarks::Bookmarks;
use super::damage::Damage;
use super::lookahead::Lookahead;
use super::marks::Memory;
use super::playback::Playback;
use super::search::Search;
use super::shot::Order;
use super::survey::Survey;
use super::trail::{Departure, Vantage};
use super::watched::Watched;
use super::{Activity, Camera, Editor, Job, Message, Pose, Shot, Split, Waker};
use crate::document::{Document, Request};
use crate::host::Tools;
use crate::view::{Desk, Look, Mode, Pick, Stage, View};

pub(crate) struct Session {
    pub document: Arc<Document>,
    pub files: Watched,
    /// What is asked for. [`Self::shot`] is what is shown, and may lag behind.
    pub view: View,
    pub split: Split,
    pub selection: Option<Item>,
    pub shot: Option<Arc<Shot>>,
    /// One per pane.
    pub cameras: [Camera; 2],
    pub playback: Playback,
    pub search: Search,
    pub survey: Survey,
    pub damage: Damage,
    pub is_editing: bool,
    pub editor: Option<Editor>,
    pub(super) has_unsaved_notes: bool,
    /// One for each jump that can be taken back.
    pub trail: Vec<Departure>,
    /// What the camera does when the next picture arrives.
    pub(super) aim: Option<Aim>,
    /// A finding whose first version is to be looked for, and the search for it.
    pub(super) traced: Option<Box<Finding>>,
    pub(super) tracing: Job<(), usize>,
    /// The stage for the view, once it is built.
    stage: Option<Arc<Stage>>,
    staging: Job<Staging, Stage>,
    shooting: Job<Order, Shot>,
    lookahead: Lookahead,
    pub(super) other_looks: BTreeMap<Name, Look>,
    pub(super) memory: Memory,
    pub(super) bookmarks: Bookmarks,
    /// A saved view's selection, until there is a stage to find it in.
    pick: Option<Pick>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Aim {
    Afresh,
    At(Pose),
    Toward(Item),
    Back(Vantage),
}

/// What a stage is built from.
#[derive(Clone)]
struct Staging {
    document: Arc<Document>,
    function: Option<Name>,
    mode: Mode,
}

impl Staging {
    fn build(&self, tools: &Tools, progress: &Progress) -> Result<Stage, String> {
        Stage::build(&self.document, self.function.as_ref(), &self.mode, tools, progress)
            .map_err(|error| error.to_string())
    }
}

impl Session {
    pub(super) fn new(
        document: Arc<Document>,
        view: View,
        desk: Desk,
        pose: Option<Pose>,
        files: Watched,
    ) -> Self {
        Self {
            split: desk.split.unwrap_or(Split::suiting(&view.mode)),
            document,
            files,
            view,
            selection: None,
            shot: None,
            cameras: Default::default(),
            playback: Playback::default(),
            search: Search::default(),
            survey: Survey::default(),
            damage: Damage::default(),
            is_editing: false,
            editor: None,
            has_unsaved_notes: false,
            trail: Vec::new(),
            aim: Some(pose.map_or(Aim::Afresh, Aim::At)),
            traced: None,
            tracing: Job::default(),
            stage: None,
            staging: Job::default(),
            shooting: Job::default(),
            lookahead: Lookahead::default(),
            other_looks: desk.other_looks,
            memory: Memory::default(),
            bookmarks: Bookmarks::default(),
            pick: desk.selection,
        }
    }

    /// The stage for the view as it is now, unless that is still being built.
    pub(crate) fn stage(&self) -> Option<&Arc<Stage>> {
        self.stage.as_ref().filter(|_| self.is_staged())
    }

    pub(crate) fn selected_subject(&self) -> Option<Subject> {
        self.selection?.subject()
    }

    pub(super) fn desk(&self) -> Desk {
        let function = self.stage().and_then(|it| Some(&it.trace()?.step(self.view.step).function));
        Desk {
            selection: function.and_then(|function| Pick::of(function, self.selected_subject()?)),
            split: Some(self.split),
            other_looks: self.other_looks.clone(),
        }
    }

    /// For work on another thread: the view's stage, which is built there if it is not ready.
    pub(super) fn stage_later(
        &self,
        tools: &Tools,
    ) -> impl FnOnce(&Progress) -> Result<Arc<Stage>, String> + use<> {
        let (ready, staging, tools) = (self.stage().cloned(), self.wanted_staging(), tools.clone());
        move |progress| ready.map_or_else(|| staging.build(&tools, progress).map(Arc::new), Ok)
    }

    pub(super) fn reloaded(&mut self, document: Arc<Document>) {
        self.document = document;
        self.refresh_editor();
    }

    pub(super) fn update(&mut self, message: Message) {
        match message {
            Message::ShowFunction(name) => self.show_function(name),
            Message::SetMode(mode) => self.set_mode(mode),
            Message::SetLook(look) => {
                if look.focus != self.view.look.focus {
                    self.aim = Some(
                        self.selection
                            .filter(|_| look.focus.is_none())
                            .map_or(Aim::Afresh, Aim::Toward),
                    );
                }
                let known = &self.view.look.notes;
                self.has_unsaved_notes |= look.notes.iter().any(|note| !known.contains(note));
                self.view.look = look;
            }
            Message::SetSplit(split) => (self.split, self.aim) = (split, Some(Aim::Afresh)),
            Message::SetEditing { is_editing } => {
                self.is_editing = is_editing;
                self.refresh_editor();
            }
            Message::RunAgain => self.staging = Job::default(),
            Message::Search(text) => self.search.set_text(text),
            Message::Play(play) => self.play(play),
            Message::Navigate(navigate) => self.navigate(navigate),
            _ => {}
        }
    }

    pub(super) fn show_function(&mut self, name: Name) {
        self.memory.awaited = None;
        if let Mode::Symbols { chosen, .. } = &mut self.view.mode {
            *chosen = Some(name.raw().into_owned());
        }
        if self.view.function.as_ref() != Some(&name) {
            self.bookmarks.put(&self.view);
            self.switch_look(&name);
            self.view.function = Some(name);
            self.start_over();
            self.refresh_editor();
        }
    }

    /// Folds, focus and notes belong to one function, and wait for the user's return to it.
    fn switch_look(&mut self, function: &Name) {
        let (old, new) = (self.view.look.clone(), self.other_looks.remove(function));
        self.view.look.clear_marks();
        new.iter().flat_map(Look::marks).for_each(|mark| self.view.look.add_mark(mark));
        self.other_looks.extend(self.view.function.clone().map(|name| (name, old)));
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
        (self.selection, self.aim) = (None, Some(Aim::Afresh));
        self.playback.is_playing = false;
        self.trail.clear();
        self.traced = None;
        self.tracing.abandon();
    }

    fn is_staged(&self) -> bool {
        self.staging.key().is_some_and(|key| {
            // A stage that was asked for no function has chosen the one that the view now names.
            let function = key
                .function
                .as_ref()
                .or_else(|| Some(&key.document.function(self.stage.as_ref()?.function?).name));
            Arc::ptr_eq(&key.document, &self.document)
                && key.mode == self.view.mode
                && function == self.view.function.as_ref()
        })
    }

    /// Collects results and starts whatever is out of date. Gives a failure's message.
    pub(super) fn work(&mut self, tools: &Tools, theme: Theme, waker: &Waker) -> Option<String> {
        let mut failure = self.work_on_stage(tools, waker).err();
        match self.tracing.poll() {
            Some(Ok(step)) => self.view.step = step,
            Some(Err(error)) => failure = Some(error),
            None => {}
        }
        match self.shooting.poll() {
            // A picture of a stage that has since been replaced is of no use.
            Some(Ok(shot))
                if self.stage().is_some_and(|stage| Arc::ptr_eq(stage, &shot.order.stage)) =>
            {
                self.show(Arc::new(shot))
            }
            Some(Err(error)) => failure = Some(error),
            _ => {}
        }
        if let Some(stage) = self.stage().cloned() {
            self.view.step = self.view.step.min(stage.last_step());
            let (step, look, selection) =
                (self.view.step, self.view.look.clone(), self.selected_subject());
            let order = Order { stage, step, look, theme, selection, split: self.split };
            self.shoot(order, waker);
            self.survey.work(&self.document, waker);
        }
        let is_wanted =
            |shot: &&Arc<Shot>| self.stage().is_some() && self.shooting.key() == Some(&shot.order);
        let shown = self.shot.as_ref().filter(is_wanted);
        self.lookahead.work(shown, waker);
        self.search.work(self.shot.as_ref(), waker);
        if shown.is_some()
            && let Some(item) = self.search.arrive()
        {
            self.jump_to(item);
            waker();
        }
        self.damage.work(self.stage().cloned(), waker);
        self.trace_finding(waker);
        failure
    }

    /// One picture at a time, and then the latest, so that scrubbing never builds a queue.
    fn shoot(&mut self, order: Order, waker: &Waker) {
        if self.shooting.is_running() || self.shooting.key() == Some(&order) {
            return;
        }
        match self.lookahead.find(&order) {
            Some(shot) => {
                self.shooting.skip(order);
                self.show(shot);
                waker();
            }
            None => self.shooting.start(order.clone(), waker, |_| Ok(Shot::take(order))),
        }
    }

    fn wanted_staging(&self) -> Staging {
        let View { function, mode, .. } = self.view.clone();
        Staging { document: self.document.clone(), function, mode }
    }

    /// After a mode has failed or been cancelled, so that the controls match the picture again.
    fn return_to_shown_mode(&mut self) {
        if let Some(mode) = self.shot.as_ref().map(|shot| shot.order.stage.mode.clone()) {
            self.set_mode(mode);
        }
    }

    fn work_on_stage(&mut self, tools: &Tools, waker: &Waker) -> Result<(), String> {
        if !self.is_staged() {
            let (staging, tools) = (self.wanted_staging(), tools.clone());
            self.stage = None;
            self.staging.start(staging.clone(), waker, move |it| staging.build(&tools, it));
        }
        let built = self.staging.poll().transpose().inspect_err(|_| self.return_to_shown_mode());
        if let Some(stage) = built? {
            if let Some((pick, trace)) = self.pick.take().zip(stage.trace()) {
                self.selection = pick.find(&trace.step(self.view.step).function).map(Item::from);
            }
            if self.view.function.is_none() {
                self.view.function =
                    stage.function.map(|id| self.document.function(id).name.clone());
            }
            // Ids mean nothing in another version of the text.
            let is_new_text =
                |shot: &Arc<Shot>| !Arc::ptr_eq(&shot.order.stage.document, &stage.document);
            if self.shot.as_ref().is_some_and(is_new_text) && self.aim.is_none() {
                self.selection = None;
                self.trail.clear();
            }
            let is_cut_short = |stage: &Stage| {
                stage.trace().is_some_and(|trace| matches!(trace.outcome(), Outcome::Invalid(_)))
            };
            if is_cut_short(&stage) {
                self.bookmarks.put(&self.view);
            } else if self.shot.as_ref().is_some_and(|shot| is_cut_short(&shot.order.stage)) {
                self.view.step = self.bookmarks.take(&self.view).unwrap_or(self.view.step);
            }
            self.stage = Some(Arc::new(stage));
        }
        Ok(())
    }

    #[cfg(test)]
    pub(super) fn is_working(&self) -> bool {
        let is_running =
            self.staging.is_running() || self.shooting.is_running() || self.tracing.is_running();
        let is_preparing =
            self.lookahead.is_running() || self.survey.is_running() || self.damage.is_running();
        is_running || is_preparing || !self.is_staged() || self.search.is_running()
    }

    pub(super) fn activity(&self) -> Option<(Activity, &Progress)> {
        let work = [
            (Activity::Tracing, self.staging.progress()),
            (Activity::Searching, self.tracing.progress()),
            (Activity::Drawing, self.shooting.progress()),
        ];
        work.into_iter().find_map(|(what, progress)| Some((what, progress?)))
    }

    pub(super) fn cancel(&mut self) {
        // A stopped pass has its steps so far to show, but a stopped tool has nothing.
        let is_check = matches!(self.view.mode, Mode::Trace(Request::AgainstLlvm(..)));
        if is_check && self.staging.is_running() {
            self.return_to_shown_mode();
        }
        self.staging.cancel();
        self.tracing.cancel();
    }
}
