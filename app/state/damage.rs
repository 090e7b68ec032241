//! Looks for the steps at which a function's findings come true.

use std::sync::Arc;

use cfgscope_check::Finding;
use cfgscope_passes::Damage;
use cfgscope_trace::Progress;

use super::{Job, Workers};
use crate::view::PreparedView;

#[derive(Default)]
pub(crate) struct DamageSearch {
    /// Empty until the search is done.
    steps: Vec<Damage>,
    job: Job<Arc<PreparedView>, Vec<Damage>>,
}

impl DamageSearch {
    pub(crate) fn of(&self, finding: &Finding) -> Option<&Damage> {
        self.steps.iter().find(|damage| damage.finding == *finding)
    }

    pub(super) fn work(&mut self, prepared: Option<Arc<PreparedView>>, workers: &Workers) {
        let Some(prepared) = prepared else { return *self = Self::default() };
        if !self.job.key().is_some_and(|searched| Arc::ptr_eq(searched, &prepared)) {
            self.steps.clear();
            self.job.start(prepared.clone(), workers, move |progress| {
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

fn search(prepared: &PreparedView, progress: &Progress) -> Option<Vec<Damage>> {
    let id = prepared.function.filter(|_| !prepared.has_versions())?;
    let function = prepared.document.body(id).ok()?.function;
    Some(Damage::all(&function, prepared.mode.pass().zip(prepared.trace()), progress))
}
