//! The steps of funclet preparation at which a function's findings come true.

use std::cell::LazyCell;
use std::sync::Arc;

use cfgscope_check::{self as check, Code, Finding, Severity};
use cfgscope_passes::{Options, Pass, Replay};
use cfgscope_trace::Progress;

use super::{Job, Waker};
use crate::view::PreparedView;

#[derive(Default)]
pub(crate) struct Damage {
    /// Empty until the search is done.
    steps: Vec<(Finding, usize)>,
    job: Job<Arc<PreparedView>, Vec<(Finding, usize)>>,
}

impl Damage {
    pub(crate) fn step_of(&self, finding: &Finding) -> Option<usize> {
        self.steps.iter().find(|(known, _)| known == finding).map(|(_, step)| *step)
    }

    pub(super) fn work(&mut self, prepared: Option<Arc<PreparedView>>, waker: &Waker) {
        let Some(prepared) = prepared else { return *self = Self::default() };
        if !self.job.key().is_some_and(|searched| Arc::ptr_eq(searched, &prepared)) {
            self.steps.clear();
            self.job.start(prepared.clone(), waker, move |progress| {
                Ok(search(&prepared, progress).unwrap_or_default())
            });
        }
        if let Some(Ok(steps)) = self.job.poll() {
            self.steps = steps;
        }
    }

    #[cfg(test)]
    pub(super) fn is_running(&self) -> bool {
        self.job.is_running()
    }
}

/// Our own pass loses no value, so that finding's step is in this run.
pub(super) fn lost_phi_replay() -> Options {
    let mut options = Options::default();
    options.replay = Some(Replay::LostPhi);
    options
}

/// In the prepared view's own trace if it shows that pass, and otherwise in the one that its tab would show.
fn search(prepared: &PreparedView, progress: &Progress) -> Option<Vec<(Finding, usize)>> {
    let has_funclets = |id: &_| prepared.document.function(*id).outline.funclets > 0;
    let id = prepared.function.filter(|_| !prepared.has_versions()).filter(has_funclets)?;
    let function = prepared.document.body(id).ok()?.function;
    let mut findings = cfgscope_passes::findings(&function);
    findings.retain(|finding| finding.severity < Severity::Error && !finding.subjects.is_empty());
    if findings.is_empty() {
        return None;
    }
    let trace = match prepared.mode.pass() {
        Some((Pass::Funclets, _)) => prepared.scene()?.trace().clone(),
        _ => Arc::new(Pass::Funclets.trace(&function, &Options::default(), progress)),
    };
    let parting = LazyCell::new(|| {
        let [correct, replay] = [Options::default(), lost_phi_replay()]
            .map(|it| Pass::Funclets.trace(&function, &it, progress));
        replay.first_difference(&correct)
    });
    let with_step = |finding: Finding| {
        let step = match finding.code {
            Code::LostPhiValue => *parting,
            _ => check::damage_step(&finding, &trace),
        };
        Some((finding, step?))
    };
    let findings = findings.into_iter().take_while(|_| !progress.is_cancelled());
    Some(findings.filter_map(with_step).collect())
}
