//! One open document, and the order in which its parts work.

use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_diagram::{Item, Theme};
use cfgscope_ir::Name;
use cfgscope_trace::Progress;

use super::analyses::Analyses;
use super::changes::ChosenChange;
use super::drawing::Drawing;
use super::drawn::DrawRequest;
use super::editor::Editing;
use super::levels::Levels;
use super::marks::KeptMarks;
use super::navigate::{CameraAim, Navigation};
use super::playback::Playback;
use super::preparation::Preparation;
use super::search::Search;
use super::source::SourcePane;
use super::watched::Watched;
use super::{Activity, DrawnStep, Error, Essentials, Pose, SessionMessage, Split, Workers};
use crate::document::Document;
use crate::host::Tools;
use crate::view::{Appearance, Mode, Pick, View, WindowExtras};

/// What is open, what is asked for and what is shown, and then the parts that do one job each.
pub(crate) struct Session {
    pub document: Arc<Document>,
    pub files: Watched,
    /// What is asked for. [`Self::drawn`] is what is shown, and may lag behind.
    pub view: View,
    pub split: Split,
    pub selection: Option<Item>,
    /// What a lesson has selected, until the user selects something.
    pub(super) given_selection: Option<Item>,
    pub(super) essentials: Option<Essentials>,
    pub drawn: Option<Arc<DrawnStep>>,

    pub(super) change: ChosenChange,
    pub(super) preparation: Preparation,
    pub(super) drawing: Drawing,
    pub playback: Playback,
    pub navigation: Navigation,
    pub(super) levels: Levels,
    pub search: Search,
    pub source: SourcePane,
    pub analyses: Analyses,
    pub editing: Editing,
    pub(super) kept_marks: KeptMarks,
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
            source: SourcePane::holding(view.appearance.source.clone()),
            document,
            files,
            view,
            selection: None,
            given_selection: None,
            essentials: None,
            drawn: None,
            change: ChosenChange::default(),
            preparation: Preparation::selecting(extras.selection),
            drawing: Drawing::default(),
            playback: Playback::default(),
            navigation: Navigation {
                aim: Some(pose.map_or(CameraAim::Afresh, CameraAim::At)),
                ..Navigation::default()
            },
            levels: Levels::default(),
            search: Search::default(),
            analyses: Analyses::default(),
            editing: Editing::default(),
            kept_marks: KeptMarks {
                other_appearances: extras.other_appearances,
                ..KeptMarks::default()
            },
        }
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
            other_appearances: self.kept_marks.other_appearances.clone(),
        }
    }

    pub(super) fn reloaded(&mut self, document: Arc<Document>) {
        self.document = document;
        self.refresh_editor();
    }

    pub(super) fn update(&mut self, message: SessionMessage) {
        match message {
            SessionMessage::ShowFunction(name) => self.show_function(name),
            SessionMessage::SetMode(mode) => self.set_mode(mode),
            SessionMessage::SetAppearance(appearance) => {
                if appearance.focus != self.view.appearance.focus {
                    self.navigation.aim = Some(
                        self.selection
                            .filter(|_| appearance.focus.is_none())
                            .map_or(CameraAim::Afresh, CameraAim::Toward),
                    );
                }
                let known = &self.view.appearance.notes;
                self.kept_marks.has_unsaved_notes |=
                    appearance.notes.iter().any(|note| !known.contains(note));
                self.view.appearance = appearance;
            }
            SessionMessage::SetSplit(split) => {
                (self.split, self.navigation.aim) = (split, Some(CameraAim::Afresh))
            }
            SessionMessage::SetEditing { is_editing } => {
                self.editing.is_on = is_editing;
                self.refresh_editor();
            }
            SessionMessage::RunAgain => self.preparation.forget(),
            SessionMessage::Search(text) => self.search.set_text(text),
            SessionMessage::Play(play) => self.play(play),
            SessionMessage::Navigate(navigate) => self.navigate(navigate),
            SessionMessage::Source(message) => self.update_source(message),
        }
    }

    pub(super) fn show_function(&mut self, name: Name) {
        self.kept_marks.memory.awaited = None;
        if let Some(mode) = self.view.mode.choosing(&name.raw()) {
            self.view.mode = mode;
        }
        if self.view.function.as_ref() != Some(&name) {
            self.navigation.bookmarks.put(&self.view);
            self.switch_appearance(&name);
            self.view.function = Some(name);
            self.start_over();
            self.refresh_editor();
        }
    }

    /// Folds, focus and notes belong to one function, and wait for the user's return to it.
    fn switch_appearance(&mut self, function: &Name) {
        let (old, new) =
            (self.view.appearance.clone(), self.kept_marks.other_appearances.remove(function));
        self.view.appearance.clear_marks();
        new.iter().flat_map(Appearance::marks).for_each(|mark| self.view.appearance.add_mark(mark));
        self.kept_marks
            .other_appearances
            .extend(self.view.function.clone().map(|name| (name, old)));
    }

    pub(super) fn set_mode(&mut self, mode: Mode) {
        if mode == self.view.mode {
            return;
        }
        self.navigation.bookmarks.put(&self.view);
        self.split = Split::suiting(&mode);
        self.view.mode = mode;
        self.start_over();
    }

    fn start_over(&mut self) {
        let opening = self.view.mode.opening_step(self.document.kind());
        self.view.step = self.navigation.bookmarks.take(&self.view).unwrap_or(opening);
        (self.selection, self.navigation.aim) = (None, Some(CameraAim::Afresh));
        (self.view.appearance.level, self.levels) = Default::default();
        self.playback.is_playing = false;
        self.change = ChosenChange::default();
        self.navigation.jumps.clear();
        self.analyses.origin.abandon();
    }

    /// Collects results and starts whatever is out of date. Gives the last failure.
    pub(super) fn work(&mut self, tools: &Tools, theme: Theme, workers: &Workers) -> Option<Error> {
        let mut failure = self.prepare(tools, workers).err();
        match self.analyses.origin.poll() {
            Some(Ok(step)) => self.view.step = step,
            Some(Err(error)) => failure = Some(error),
            None => {}
        }
        let prepared = self.prepared().cloned();
        match self.analyses.culprits.work(prepared.as_ref(), workers) {
            Ok(step) => self.view.step = step.unwrap_or(self.view.step),
            Err(error) => failure = Some(error),
        }
        failure = self.collect_drawn().err().or(failure);
        if let Some(prepared) = prepared.clone() {
            self.view.step = self.view.step.min(prepared.last_step());
            self.note_sought();
            let (step, appearance, selection) =
                (self.view.step, self.view.appearance.clone(), self.selected_subject());
            let (split, line) = (self.split, self.picked_line().cloned());
            let (room, sought) = (self.navigation.cameras[0].room().into(), self.levels.sought);
            let request = DrawRequest {
                prepared,
                step,
                appearance,
                theme,
                selection,
                is_selection_given: self
                    .selection
                    .is_some_and(|it| self.given_selection == Some(it)),
                essentials: self.essentials.clone(),
                line,
                split,
                room,
                sought,
                change: self.change.at(step),
            };
            self.draw(request, workers);
            self.analyses.summary.work(&self.document, workers);
        }
        let shown =
            self.drawn.as_ref().filter(|drawn| prepared.is_some() && self.drawing.is_latest(drawn));
        self.drawing.look_around(shown, workers);
        self.search.work(self.drawn.as_ref(), workers);
        if shown.is_some()
            && let Some(item) = self.search.arrive()
        {
            self.jump_to(item);
            workers.wake();
        }
        self.analyses.origin.work(prepared.as_ref(), self.view.step, workers);
        self.analyses.damage.work(prepared, workers);
        failure
    }

    #[cfg(test)]
    pub(super) fn is_working(&self) -> bool {
        self.preparation.progress().is_some()
            || !self.is_prepared()
            || self.drawing.is_running()
            || self.analyses.is_running()
            || self.search.is_running()
            || self.source.is_running()
    }

    pub(super) fn activity(&self) -> Option<(Activity, &Progress)> {
        let work = [
            (Activity::Tracing, self.preparation.progress()),
            (Activity::Searching, self.analyses.origin.progress()),
            (Activity::Searching, self.analyses.culprits.progress()),
            (Activity::Drawing, self.drawing.progress()),
        ];
        work.into_iter().find_map(|(what, progress)| Some((what, progress?)))
    }

    pub(super) fn cancel(&mut self) {
        self.cancel_preparation();
        self.analyses.origin.cancel();
        self.analyses.culprits.cancel();
    }
}
