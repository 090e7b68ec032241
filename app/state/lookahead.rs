//! Makes the shots on either side of the one shown, so that a single step from rest waits for no layout.

use std::sync::Arc;

use super::shot::Order;
use super::{Job, Shot, Waker};
use crate::view::Stage;

#[derive(Default)]
pub(super) struct Lookahead {
    /// Keyed by the shot that it looks around.
    job: Job<Order, Vec<Arc<Shot>>>,
    /// That shot too, which is a neighbour after the next step.
    ready: Vec<Arc<Shot>>,
}

impl Lookahead {
    pub(super) fn find(&mut self, order: &Order) -> Option<Arc<Shot>> {
        self.collect();
        self.ready.iter().find(|shot| shot.order == *order).cloned()
    }

    /// Looks around the shot on screen, if it is the one that is wanted.
    pub(super) fn work(&mut self, shown: Option<&Arc<Shot>>, waker: &Waker) {
        self.collect();
        if self.job.key() == shown.map(|shot| &shot.order) {
            return;
        }
        self.job.cancel();
        let Some(shown) = shown.filter(|_| !self.job.is_running()).cloned() else { return };
        let Order { stage, step, .. } = &shown.order;
        let is_new_stage = !self.job.key().is_some_and(|it| Arc::ptr_eq(&it.stage, stage));
        let neighbors: Vec<_> = [step.checked_add(1), step.checked_sub(1)]
            .into_iter()
            .flatten()
            .filter(|&step| step <= stage.last_step())
            .map(|step| Order { step, ..shown.order.clone() })
            .map(|order| (self.find(&order), order))
            .collect();
        self.job.start(shown.order.clone(), waker, move |progress| {
            let shots = (neighbors.into_iter().take_while(|_| !progress.is_cancelled()))
                .map(|(known, order)| known.unwrap_or_else(|| Arc::new(Shot::take(order))))
                .chain([shown.clone()])
                .collect();
            let Order { stage, look, theme, .. } = &shown.order;
            if is_new_stage {
                for step in landmarks(stage).take_while(|_| !progress.is_cancelled()) {
                    stage.picture(step, look, *theme);
                }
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

/// The last step, and both ends of the longest phase. Their pictures style most of what any other
/// step shows, so the first long jump is as quick as later ones.
fn landmarks(stage: &Stage) -> impl Iterator<Item = usize> {
    let longest = stage.segments.iter().map(|it| &it.steps).max_by_key(|steps| steps.len());
    let ends = longest.into_iter().flat_map(|steps| [steps.start, steps.end - 1]);
    [stage.last_step()].into_iter().chain(ends)
}
