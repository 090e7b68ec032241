//! Keeps a prepared view in step with the session's document, function and mode.

use std::sync::Arc;

use cfgscope_diagram::Item;
use cfgscope_ir::Name;
use cfgscope_trace::{Outcome, Progress};

use super::{Error, Job, Session, Workers};
use crate::document::Document;
use crate::host::Tools;
use crate::view::{Mode, Pick, PreparedView, View};

pub(super) struct Preparation {
    job: Job<ViewInputs, PreparedView>,
    /// The job's result, once it has arrived.
    prepared: Option<Arc<PreparedView>>,
    /// A saved view's selection, until there is a prepared view to find it in.
    pick: Option<Pick>,
}

/// What a prepared view is built from.
#[derive(Clone)]
struct ViewInputs {
    document: Arc<Document>,
    function: Option<Name>,
    mode: Mode,
}

impl ViewInputs {
    fn build(&self, tools: &Tools, progress: &Progress) -> Result<PreparedView, Error> {
        Ok(PreparedView::build(
            &self.document,
            self.function.as_ref(),
            &self.mode,
            tools,
            progress,
        )?)
    }
}

impl Preparation {
    pub(super) fn selecting(pick: Option<Pick>) -> Self {
        Self { job: Job::default(), prepared: None, pick }
    }

    pub(super) fn progress(&self) -> Option<&Progress> {
        self.job.progress()
    }

    /// Has the view prepared afresh.
    pub(super) fn forget(&mut self) {
        self.job = Job::default();
    }

    fn is_for(&self, document: &Arc<Document>, view: &View) -> bool {
        self.job.key().is_some_and(|key| {
            // A prepared view that was asked for no function has chosen the one that the view now names.
            let function = key
                .function
                .as_ref()
                .or_else(|| Some(&key.document.function(self.prepared.as_ref()?.function?).name));
            Arc::ptr_eq(&key.document, document)
                && key.mode == view.mode
                && function == view.function.as_ref()
        })
    }
}

impl Session {
    /// The view as it is now, unless that is still being prepared.
    pub(crate) fn prepared(&self) -> Option<&Arc<PreparedView>> {
        self.preparation.prepared.as_ref().filter(|_| self.is_prepared())
    }

    /// Whether the view as it is now has been, or is being, prepared.
    pub(super) fn is_prepared(&self) -> bool {
        self.preparation.is_for(&self.document, &self.view)
    }

    /// For a job: the prepared view, which the job builds if it is not ready.
    pub(super) fn prepare_later(
        &self,
        tools: Tools,
    ) -> impl FnOnce(&Progress) -> Result<Arc<PreparedView>, Error> + use<> {
        let (ready, inputs) = (self.prepared().cloned(), self.wanted_inputs());
        move |progress| ready.map_or_else(|| inputs.build(&tools, progress).map(Arc::new), Ok)
    }

    pub(super) fn prepare(&mut self, tools: &Tools, workers: &Workers) -> Result<(), Error> {
        if !self.is_prepared() {
            let (inputs, tools) = (self.wanted_inputs(), tools.clone());
            self.preparation.prepared = None;
            self.preparation.job.start(inputs.clone(), workers, move |it| inputs.build(&tools, it));
        }
        let built = self.preparation.job.poll().transpose();
        if let Some(prepared) = built.inspect_err(|_| self.return_to_shown_mode())? {
            self.adopt(prepared);
        }
        Ok(())
    }

    pub(super) fn cancel_preparation(&mut self) {
        // A stopped pass has its steps so far to show, but a stopped tool has nothing.
        if self.view.mode.starts_a_tool() && self.preparation.job.is_running() {
            self.return_to_shown_mode();
        }
        self.preparation.job.cancel();
    }

    fn adopt(&mut self, prepared: PreparedView) {
        if let Some((pick, trace)) = self.preparation.pick.take().zip(prepared.trace()) {
            self.selection = pick.find(&trace.step(self.view.step).function).map(Item::from);
        }
        if self.view.function.is_none() {
            self.view.function =
                prepared.function.map(|id| self.document.function(id).name.clone());
        }
        let shown = self.drawn.as_ref().map(|drawn| &*drawn.request.prepared);
        // Ids mean nothing in another version of the text.
        let is_new_text = shown.is_some_and(|old| !Arc::ptr_eq(&old.document, &prepared.document));
        if is_new_text && self.navigation.aim.is_none() {
            self.selection = None;
            self.navigation.jumps.clear();
        }
        if is_cut_short(&prepared) {
            self.navigation.bookmarks.put(&self.view);
        } else if shown.is_some_and(is_cut_short) {
            self.view.step = self.navigation.bookmarks.take(&self.view).unwrap_or(self.view.step);
        }
        self.preparation.prepared = Some(Arc::new(prepared));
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
}

fn is_cut_short(prepared: &PreparedView) -> bool {
    prepared.trace().is_some_and(|trace| matches!(trace.outcome(), Outcome::Invalid(_)))
}
