//! Stops a pass that is cancelled, grows too large or fails.
//!
//! An edit only counts towards the limits. They are checked after each step, and wherever the pass
//! calls [`Recorder::check_limits`], which it must do in a step that can outgrow the function.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Keep, Recorder};
use crate::{Halt, MAX_BLOCKS, MAX_STEPS};

/// The most instructions that a pass may add. With all that is known of it, each takes about 1 kB.
const MAX_NEW_INSTS: usize = 2_000_000;
/// The most that a pass may write in blocks and instructions, all of which snapshots would keep.
const MAX_WRITTEN_BYTES: usize = 1 << 30;
/// How much quicker it is to search or shift a list than to copy it.
const IN_PLACE_DISCOUNT: usize = 16;

impl Recorder<'_> {
    /// Does a pass's work, and gives a panic as a fault, on platforms where one can be caught.
    pub fn guard(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Halt>) -> Result<(), Halt> {
        self.check_limits()?;
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(Halt::Fault(text.to_owned()))
        })
    }

    /// Counts memory towards the limit.
    pub fn charge(&mut self, bytes: usize) {
        self.written += bytes;
    }

    /// What to count for a small change to something so large. With no snapshot to share it, it is
    /// changed in place, and the count stands for the time that this takes.
    pub(super) fn cost_of_changing(&self, bytes: usize) -> usize {
        match self.keep {
            Keep::Steps => bytes,
            Keep::Result => bytes / IN_PLACE_DISCOUNT,
        }
    }

    pub fn check_limits(&self) -> Result<(), Halt> {
        if self.progress.is_cancelled() {
            Err(Halt::Cancelled)
        } else if self.step > MAX_STEPS {
            Err(Halt::TooLarge(format!("{MAX_STEPS} steps")))
        } else if self.function.block_count() > MAX_BLOCKS {
            Err(Halt::TooLarge(format!("{MAX_BLOCKS} blocks")))
        } else if self.values.len() - self.trace.input().value_id_limit() > MAX_NEW_INSTS {
            Err(Halt::TooLarge(format!("{MAX_NEW_INSTS} new instructions")))
        } else if self.written > MAX_WRITTEN_BYTES {
            let what = match self.keep {
                Keep::Steps => "the steps' snapshots",
                Keep::Result => "the instructions that it writes and rewrites",
            };
            Err(Halt::TooLarge(format!("{} MB for {what}", MAX_WRITTEN_BYTES >> 20)))
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use cfgscope_ir::{Module, Place};

    use super::*;
    use crate::testing::{Blank, recorder};
    use crate::{Outcome, Progress};

    /// How a pass ends that takes one step and then does `rest`. It must keep that step alone.
    fn outcome_after_one_step(rest: impl FnOnce(&mut Recorder<'_>) -> Result<(), Halt>) -> Outcome {
        let function = Module::parse("define void @f() {\n ret void\n}").bodies().next().unwrap();
        let progress = Progress::default();
        let mut recorder = recorder(&function, Keep::Steps, &progress);
        let result = recorder.guard(|recorder| {
            recorder.add_block("kept", Place::Last);
            recorder.step(Blank)?;
            recorder.add_block("abandoned", Place::Last);
            rest(recorder)?;
            recorder.step(Blank)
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
                recorder.check_limits()?;
            }
        });
        assert_eq!(outcome, Outcome::TooLarge("1024 MB for the steps' snapshots".into()));
    }

    #[test]
    fn a_run_that_takes_no_snapshots_blames_none() {
        let function = Module::parse("define void @f() {\n ret void\n}").bodies().next().unwrap();
        let progress = Progress::default();
        let mut recorder = recorder(&function, Keep::Result, &progress);
        recorder.charge(MAX_WRITTEN_BYTES + 1);
        let limit = "1024 MB for the instructions that it writes and rewrites";
        assert_eq!(recorder.step(Blank), Err(Outcome::TooLarge(limit.into())));
    }

    #[test]
    fn cancelling_does_not_wait_for_the_step_to_end() {
        let outcome = outcome_after_one_step(|recorder| {
            recorder.progress.cancel();
            recorder.check_limits()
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
