//! The passes of a log's timeline, and the search for the one to blame.

use std::sync::Arc;

use cfgscope_annotations::Tone;
use cfgscope_compare::changes_at;
use cfgscope_interpreter::DEFAULT_RUNS;
use cfgscope_trace::Progress;

use super::{Error, Job, Workers};
use crate::document::{Blame, Document, FunctionId, Inquiry};
use crate::view::PreparedView;

#[derive(Default)]
pub(crate) struct Culprits {
    /// One for each step. Empty unless a log's timeline is shown.
    pub passes: Vec<PassRow>,
    /// Findings are looked for at once, and behaviour is judged when the user asks.
    pub inquiry: Inquiry,
    pub search: CulpritSearch,
    listing: Job<Arc<PreparedView>, Vec<PassRow>>,
    inquiring: Job<(Arc<Document>, FunctionId), Inquiry>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum CulpritSearch {
    #[default]
    NotAsked,
    Asked,
    Running,
    Done,
}

pub(crate) struct PassRow {
    /// Of each candidate, or else of the dump.
    pub name: String,
    pub dump: usize,
    /// How many things were added, removed and changed.
    pub size: [usize; 3],
    pub is_fragment: bool,
}

impl PassRow {
    pub(crate) const TONES: [Tone; 3] = [Tone::Added, Tone::Removed, Tone::Changed];
}

impl Culprits {
    /// The step that shows the state at this dump.
    pub(crate) fn step_of(&self, dump: usize) -> usize {
        self.passes.partition_point(|pass| pass.dump <= dump).saturating_sub(1)
    }

    pub(crate) fn blames_at(&self, step: usize) -> impl Iterator<Item = &Blame> {
        self.inquiry.blames.iter().filter(move |it| self.step_of(it.version.dump.number) == step)
    }

    pub(super) fn seek(&mut self) {
        self.search = CulpritSearch::Asked;
    }

    /// Gives the step to go to, once a search has ended.
    pub(super) fn work(
        &mut self,
        prepared: Option<&Arc<PreparedView>>,
        workers: &Workers,
    ) -> Result<Option<usize>, Error> {
        let Some(prepared) = prepared else { return Ok(None) };
        let document = &prepared.document;
        let Some(id) = prepared.function.filter(|_| document.log().is_some()) else {
            *self = Self::default();
            return Ok(None);
        };
        if !self.listing.key().is_some_and(|listed| Arc::ptr_eq(listed, prepared)) {
            let prepared = prepared.clone();
            self.listing.start(prepared.clone(), workers, move |_| Ok(list(&prepared, id)));
        }
        let is_known = |key: &(_, _)| Arc::ptr_eq(&key.0, document) && key.1 == id;
        let is_new = !self.inquiring.key().is_some_and(is_known);
        if is_new {
            (self.passes, self.inquiry, self.search) = Default::default();
        }
        if is_new || self.search == CulpritSearch::Asked {
            let (document, runs) = (document.clone(), (!is_new).then_some(DEFAULT_RUNS));
            self.search = if is_new { CulpritSearch::NotAsked } else { CulpritSearch::Running };
            self.inquiring.start((document.clone(), id), workers, move |progress| {
                Ok(document.blame(id, runs, progress))
            });
        }
        if let Some(passes) = self.listing.poll() {
            self.passes = passes?;
        }
        let Some(inquiry) = self.inquiring.poll() else { return Ok(None) };
        let was_asked = std::mem::take(&mut self.search) == CulpritSearch::Running;
        self.inquiry = inquiry?;
        if was_asked {
            self.search = CulpritSearch::Done;
        }
        let first = self.inquiry.blames.first().filter(|_| was_asked && !self.passes.is_empty());
        Ok(first.map(|blame| self.step_of(blame.version.dump.number)))
    }

    pub(super) fn progress(&self) -> Option<&Progress> {
        self.inquiring.progress().filter(|_| self.search == CulpritSearch::Running)
    }

    /// Half a search would clear passes that it never looked at.
    pub(super) fn cancel(&mut self) {
        if self.search == CulpritSearch::Running {
            self.inquiring.abandon();
            self.search = CulpritSearch::NotAsked;
        }
    }

    #[cfg(test)]
    pub(super) fn is_running(&self) -> bool {
        self.listing.is_running() || self.inquiring.is_running()
    }
}

fn list(prepared: &PreparedView, id: FunctionId) -> Vec<PassRow> {
    let is_timeline = prepared.has_versions() && !prepared.mode.starts_a_tool();
    let steps = prepared.trace().filter(|_| is_timeline).map_or(&[][..], |trace| trace.steps());
    let rows = prepared.document.timeline(id).into_iter().zip(steps).map(|(version, step)| {
        let (title, changes) = (version.title(), changes_at(step).unwrap_or_default());
        PassRow {
            name: title.strip_prefix("After ").unwrap_or(&title).to_owned(),
            dump: version.dump.number,
            size: PassRow::TONES
                .map(|tone| changes.iter().filter(|it| it.kind.tone() == tone).count()),
            is_fragment: version.is_fragment(),
        }
    });
    rows.collect()
}
