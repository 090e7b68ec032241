//! What is worked out in the background, for the function list and the findings.

use std::sync::Arc;

use cfgscope_check::Finding;
use cfgscope_trace::Progress;

use super::damage::DamageSearch;
use super::summary::ModuleSummary;
use super::{Culprits, Error, Job, Workers};
use crate::document::Symptom;
use crate::view::PreparedView;

#[derive(Default)]
pub(crate) struct Analyses {
    pub summary: ModuleSummary,
    pub damage: DamageSearch,
    pub culprits: Culprits,
    pub(super) origin: OriginSearch,
}

#[cfg(test)]
impl Analyses {
    pub(super) fn is_running(&self) -> bool {
        self.summary.is_running()
            || self.culprits.is_running()
            || self.damage.is_running()
            || self.origin.job.is_running()
    }
}

/// Looks for the first version that has a finding.
#[derive(Default)]
pub(super) struct OriginSearch {
    /// The finding, until the search has started.
    sought: Option<Box<Finding>>,
    job: Job<(), usize>,
}

impl OriginSearch {
    pub(super) fn seek(&mut self, finding: Box<Finding>) {
        self.sought = Some(finding);
    }

    /// Starts the search back from `step`, once the prepared view is there.
    pub(super) fn work(
        &mut self,
        prepared: Option<&Arc<PreparedView>>,
        step: usize,
        workers: &Workers,
    ) {
        let Some(prepared) = prepared.cloned() else { return };
        let Some(finding) = self.sought.take().filter(|_| prepared.has_versions()) else { return };
        self.job.start((), workers, move |progress| {
            Ok(first_appearance(&prepared, step, &finding, || progress.is_cancelled())
                .unwrap_or(step))
        });
    }

    /// The step to go to, once.
    pub(super) fn poll(&mut self) -> Option<Result<usize, Error>> {
        self.job.poll()
    }

    pub(super) fn progress(&self) -> Option<&Progress> {
        self.job.progress()
    }

    pub(super) fn cancel(&self) {
        self.job.cancel();
    }

    pub(super) fn abandon(&mut self) {
        self.sought = None;
        self.job.abandon();
    }
}

/// The first version before `step` that has a finding like this one, which is of that step.
fn first_appearance(
    prepared: &PreparedView,
    step: usize,
    finding: &Finding,
    is_cancelled: impl Fn() -> bool,
) -> Option<usize> {
    let trace = prepared.trace()?;
    let symptom = |step: usize, finding: &Finding| Symptom::of(finding, &trace.step(step).function);
    let wanted = symptom(step, finding);
    let has_it =
        |step: &usize| prepared.findings(*step).iter().any(|other| symptom(*step, other) == wanted);
    (0..step).take_while(|_| !is_cancelled()).find(has_it)
}
