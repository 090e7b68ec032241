//! Stops a pass that is cancelled, grows too large or fails, even in the middle of a step.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::{Keep, Recorder};
use crate::trace::{Halt, MAX_BLOCKS, MAX_STEPS};

/// The most instructions that a pass may add. With all that is known of it, each takes about 1 kB.
const MAX_NEW_INSTS: usize = 2_000_000;
/// The most that a trace's snapshots may hold in changed blocks and instructions.
const MAX_TRACE_BYTES: usize = 1 << 30;

impl Recorder<'_> {
    /// Does a pass's work, and gives a step that was abandoned, or a panic, as a [`Halt`].
    pub(crate) fn guard(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        self.check_limits()?;
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            if let Some(halt) = panic.downcast_ref::<Halt>() {
                return Err(halt.clone());
            }
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(Halt::Fault(text.to_owned()))
        })
    }

    /// Counts memory towards the limit. One step can be quadratic, so past any limit this abandons
    /// it, by unwinding to [`Self::guard`]. That spares every edit a `Result`.
    pub(crate) fn charge(&mut self, bytes: usize) {
        self.retained += bytes;
        if let Err(halt) = self.check_limits() {
            resume_unwind(Box::new(halt));
        }
    }

    /// What to count for a copy that may not be made. Reading every snapshot would make it. With no
    /// snapshots, it only stands for the time of searching or shifting what it would hold.
    pub(super) fn cost_of_spared(&self, bytes: usize) -> usize {
        match self.keep {
            Keep::Steps => bytes,
            Keep::Result => bytes / 16,
        }
    }

    pub(crate) fn check_limits(&self) -> Result<(), Halt> {
        if self.progress.is_cancelled() {
            Err(Halt::Cancelled)
        } else if self.step > MAX_STEPS {
            Err(Halt::TooLarge(format!("{MAX_STEPS} steps")))
        } else if self.function.block_count() > MAX_BLOCKS {
            Err(Halt::TooLarge(format!("{MAX_BLOCKS} blocks")))
        } else if self.values.len() - self.trace.input().value_id_limit() > MAX_NEW_INSTS {
            Err(Halt::TooLarge(format!("{MAX_NEW_INSTS} new instructions")))
        } else if self.retained > MAX_TRACE_BYTES {
            Err(Halt::TooLarge(format!("{} MB for the steps' snapshots", MAX_TRACE_BYTES >> 20)))
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use cfgscope_ir::{Module, Place};

    use super::*;
    use crate::trace::{Input, Outcome, Progress};

    /// How a pass ends that takes one step and then does `rest`. It must keep that step alone.
    fn outcome_after_one_step(rest: impl FnOnce(&mut Recorder<'_>)) -> Outcome {
        let function = Module::parse("define void @f() {\n ret void\n}").bodies().next().unwrap();
        let progress = Progress::default();
        let mut recorder = Recorder::new(&function, Keep::Steps, &progress);
        let result = recorder.guard(|recorder| {
            recorder.add_block("kept", Place::Last);
            recorder.step(Input)?;
            recorder.add_block("abandoned", Place::Last);
            rest(recorder);
            recorder.step(Input)
        });
        let trace = recorder.finish(result);
        assert_eq!((trace.steps().len(), trace.output().block_count()), (2, 2));
        trace.outcome().clone()
    }

    #[test]
    fn a_step_that_grows_without_end_stops_at_the_limit() {
        let outcome = outcome_after_one_step(|recorder| {
            loop {
                recorder.charge(1 << 20);
            }
        });
        assert_eq!(outcome, Outcome::TooLarge("1024 MB for the steps' snapshots".into()));
    }

    #[test]
    fn cancelling_does_not_wait_for_the_step_to_end() {
        let outcome = outcome_after_one_step(|recorder| {
            recorder.progress.cancel();
            recorder.charge(1);
            unreachable!("the step went on");
        });
        assert_eq!(outcome, Outcome::Cancelled);
    }

    #[test]
    fn a_panic_is_reported_as_a_fault_with_its_message() {
        let fault = |message: &str| Outcome::Fault(message.into());
        assert_eq!(outcome_after_one_step(|_| panic!("plain")), fault("plain"));
        assert_eq!(outcome_after_one_step(|it| panic!("step {}", it.step)), fault("step 2"));
    }
}
