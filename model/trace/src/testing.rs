//! A recorder and a reason that belong to no pass.

use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_ir::Function;

use super::{Keep, Narration, Outcome, Phase, Progress, Reason, Recorder, Step, Trace};

pub(super) fn recorder<'a>(
    function: &Function,
    keep: Keep,
    progress: &'a Progress,
) -> Recorder<'a> {
    let input = Step { reason: Arc::new(Blank), function: function.clone(), changes_ir: false };
    Recorder::new(Trace::new(input, [], Outcome::Finished), keep, progress)
}

pub(super) struct Blank;

impl Reason for Blank {
    fn phase(&self) -> Phase {
        Phase::INPUT
    }

    fn kind(&self) -> &'static str {
        "blank"
    }

    fn narrate(&self, _function: &Function) -> Narration {
        Narration::new("", "")
    }

    fn subjects(&self) -> Vec<Subject> {
        Vec::new()
    }
}
