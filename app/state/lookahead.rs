//! Draws the steps on either side of the one shown, so that a single step from rest waits for no layout.

use std::sync::Arc;

use super::drawn::DrawRequest;
use super::{DrawnStep, Job, Workers};
use crate::view::PreparedView;

#[derive(Default)]
pub(super) struct Lookahead {
    /// Keyed by the step that it looks around.
    job: Job<DrawRequest, Vec<Arc<DrawnStep>>>,
    /// With that step itself, which is a neighbour of the next one shown.
    ready: Vec<Arc<DrawnStep>>,
}

impl Lookahead {
    pub(super) fn find(&mut self, request: &DrawRequest) -> Option<Arc<DrawnStep>> {
        self.collect();
        self.ready.iter().find(|drawn| drawn.request == *request).cloned()
    }

    /// Looks around the step on screen, if it is the one that is wanted.
    pub(super) fn work(&mut self, shown: Option<&Arc<DrawnStep>>, workers: &Workers) {
        self.collect();
        if self.job.key() == shown.map(|drawn| &drawn.request) {
            return;
        }
        self.job.cancel();
        let Some(shown) = shown.filter(|_| !self.job.is_running()).cloned() else { return };
        let DrawRequest { prepared, step, .. } = &shown.request;
        let is_new_view = !self.job.key().is_some_and(|it| Arc::ptr_eq(&it.prepared, prepared));
        let neighbors: Vec<_> = [step.checked_add(1), step.checked_sub(1)]
            .into_iter()
            .flatten()
            .filter(|&step| step <= prepared.last_step())
            .map(|step| DrawRequest { step, ..shown.request.clone() })
            .map(|request| (self.find(&request), request))
            .collect();
        self.job.start(shown.request.clone(), workers, move |progress| {
            let drawn_steps = (neighbors.into_iter().take_while(|_| !progress.is_cancelled()))
                .map(|(known, request)| known.unwrap_or_else(|| Arc::new(DrawnStep::draw(request))))
                .chain([shown.clone()])
                .collect();
            let DrawRequest { prepared, appearance, theme, .. } = &shown.request;
            if is_new_view {
                for step in landmarks(prepared).take_while(|_| !progress.is_cancelled()) {
                    prepared.picture(step, appearance, *theme);
                }
            }
            Ok(drawn_steps)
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
fn landmarks(prepared: &PreparedView) -> impl Iterator<Item = usize> {
    let longest = prepared.segments.iter().map(|it| &it.steps).max_by_key(|steps| steps.len());
    let ends = longest.into_iter().flat_map(|steps| [steps.start, steps.end - 1]);
    [prepared.last_step()].into_iter().chain(ends)
}
