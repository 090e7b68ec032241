//! Makes the shots on either side of the one shown, so that a single step never waits for a layout.

use std::sync::Arc;

use super::shot::Order;
use super::{Job, Shot, Waker};

#[derive(Default)]
pub(super) struct Lookahead {
    /// Keyed by the shot that it looks around.
    job: Job<Order, Vec<Arc<Shot>>>,
    ready: Vec<Arc<Shot>>,
}

impl Lookahead {
    pub(super) fn find(&mut self, order: &Order) -> Option<Arc<Shot>> {
        self.collect();
        self.ready.iter().find(|shot| shot.order == *order).cloned()
    }

    /// Looks around the shot on screen, if it is the one that is wanted.
    pub(super) fn work(&mut self, shown: Option<&Order>, waker: &Waker) {
        self.collect();
        if self.job.key() == shown {
            return;
        }
        self.job.cancel();
        let Some(shown) = shown.filter(|_| !self.job.is_running()).cloned() else { return };
        let is_new_stage = !self.job.key().is_some_and(|it| Arc::ptr_eq(&it.stage, &shown.stage));
        self.job.start(shown.clone(), waker, move |progress| {
            let Order { stage, step, look, theme, .. } = &shown;
            let neighbors = [step.checked_add(1), step.checked_sub(1)].into_iter().flatten();
            let shots = neighbors
                .filter(|&step| step <= stage.last_step() && !progress.is_cancelled())
                .map(|step| Arc::new(Shot::take(Order { step, ..shown.clone() })))
                .collect();
            // This styles most of what the other steps add, so the first long jump is as quick as later ones.
            if is_new_stage && !progress.is_cancelled() {
                stage.picture(stage.last_step(), look, *theme);
            }
            Ok(shots)
        });
    }

    /// A step that fails is reported when it is asked for, and not before.
    fn collect(&mut self) {
        if let Some(result) = self.job.poll() {
            self.ready = result.unwrap_or_default();
        }
    }

    #[cfg(test)]
    pub(super) fn is_running(&self) -> bool {
        self.job.is_running()
    }
}
