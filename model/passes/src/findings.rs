//! The checks, together with what only running a pass can tell.

use cfgscope_ir::{Function, Opcode};

use crate::check::{self, Finding};
use crate::{Options, Pass, Progress};

/// Every finding of a function. Whether a handler survives can turn on a branch that preparation
/// folds, so that is taken from the pass itself.
pub fn findings(function: &Function) -> Vec<Finding> {
    let findings = check::function(function);
    let mut pads = function.blocks().filter_map(|block| block.pad());
    if !pads.any(|pad| pad.opcode == Opcode::CatchPad) {
        return findings;
    }
    match Pass::Funclets.run(function, &Options::default(), &Progress::default()) {
        Ok(Some(prepared)) => check::with_dead_handlers(function, &prepared, findings),
        _ => findings,
    }
}
