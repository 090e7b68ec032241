//! The checks, together with what only running a pass can tell.

use cfgscope_check::{self as check, Finding, LostValue};
use cfgscope_ir::{Function, Opcode};
use cfgscope_trace::Progress;

use crate::funclets::{Cause, Loss};
use crate::{Options, Pass};

/// Every finding of a function. Whether a handler survives can turn on a branch that preparation
/// folds, and whether a value does on the PHIs that cloning adds, so both come from the pass itself.
pub fn findings(function: &Function) -> Vec<Finding> {
    let findings = check::function(function);
    let mut pads = function.blocks().filter_map(|block| block.pad());
    if !pads.any(|pad| pad.opcode == Opcode::CatchPad) {
        return findings;
    }
    match Pass::Funclets.run(function, &Options::default(), &Progress::default()) {
        Ok(Some(prepared)) => {
            let findings = check::with_dead_handlers(function, &prepared, findings);
            check::with_lost_values(function, lost_values(function), findings)
        }
        _ => findings,
    }
}

fn lost_values(function: &Function) -> Vec<LostValue> {
    let lost = |loss: Loss| {
        let user = if let Cause::Poison { user } = loss.cause { user } else { None };
        LostValue { pad: loss.pad, phi: loss.phi, user, message: loss.describe(function) }
    };
    Loss::all(function, &Options::default()).into_iter().map(lost).collect()
}
