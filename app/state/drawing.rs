//! Gets the wanted step drawn: one picture at a time and then the latest, so that scrubbing never builds a queue.

use std::sync::Arc;

use cfgscope_trace::Progress;

use super::drawn::DrawRequest;
use super::lookahead::Lookahead;
use super::{DrawnStep, Error, Job, Session, Workers};

#[derive(Default)]
pub(super) struct Drawing {
    job: Job<DrawRequest, DrawnStep>,
    lookahead: Lookahead,
}

impl Drawing {
    /// Whether nothing has been asked for since this was.
    pub(super) fn is_latest(&self, drawn: &DrawnStep) -> bool {
        self.job.key() == Some(&drawn.request)
    }

    pub(super) fn look_around(&mut self, shown: Option<&Arc<DrawnStep>>, workers: &Workers) {
        self.lookahead.work(shown, workers);
    }

    pub(super) fn progress(&self) -> Option<&Progress> {
        self.job.progress()
    }

    #[cfg(test)]
    pub(super) fn is_running(&self) -> bool {
        self.job.is_running() || self.lookahead.is_running()
    }
}

impl Session {
    pub(super) fn draw(&mut self, request: DrawRequest, workers: &Workers) {
        let Drawing { job, lookahead } = &mut self.drawing;
        if job.is_running() || job.key() == Some(&request) {
            return;
        }
        match lookahead.find(&request) {
            Some(drawn) => {
                job.skip(request);
                self.present(drawn);
                workers.wake();
            }
            None => job.start(request.clone(), workers, |_| Ok(DrawnStep::draw(request))),
        }
    }

    pub(super) fn collect_drawn(&mut self) -> Result<(), Error> {
        // A picture of a prepared view that has since been replaced is of no use.
        if let Some(drawn) = self.drawing.job.poll().transpose()?
            && self.prepared().is_some_and(|it| Arc::ptr_eq(it, &drawn.request.prepared))
        {
            self.present(Arc::new(drawn));
        }
        Ok(())
    }
}
