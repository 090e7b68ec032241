//! The step with which every trace of a pass begins.

use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_ir::Function;
use cfgscope_trace::{Narration, Outcome, Phase, Reason, Step, Trace};

use super::Coloring;
use crate::prose;

/// A trace of the function alone, as it was read.
pub fn input_trace(function: &Function) -> Trace {
    let input = Step { reason: Arc::new(Input), function: function.clone(), changes_ir: false };
    Trace::new(input, [], Outcome::Finished)
}

struct Input;

impl Reason for Input {
    fn phase(&self) -> Phase {
        Phase::INPUT
    }

    fn kind(&self) -> &'static str {
        "input"
    }

    fn narrate(&self, function: &Function) -> Narration {
        let mut text = format!(
            "The function as it was read: {}",
            prose::count(function.block_count(), "block")
        );
        if let funclets @ 1.. = function.global().outline().map_or(0, |outline| outline.funclets) {
            text += &format!(", with {} besides the body", prose::count(funclets, "funclet"));
            let coloring = Coloring::of(function);
            let shared =
                function.blocks().map(|block| block.id).filter(|id| coloring.colors(*id).len() > 1);
            if shared.clone().next().is_some() {
                text +=
                    &format!(". More than one funclet reaches {}", prose::blocks(function, shared));
            }
        }
        Narration::new("Input", text + ".")
    }

    fn subjects(&self) -> Vec<Subject> {
        Vec::new()
    }
}
