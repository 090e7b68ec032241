//! Structurization as `opt` has it.

use crate::{InLlvm, OptCommand, Options};

/// LLVM's structurizer checks nothing.
pub(super) const IN_LLVM: InLlvm = InLlvm { command, declines_safely: false, explain: |_, _| None };

fn command(options: &Options, release: u32) -> Option<OptCommand> {
    // Each with the phase of ours that it ends.
    let passes = [
        ("switches", if release <= 18 { "lowerswitch" } else { "lower-switch" }),
        ("exits", "mergereturn"),
        ("cycles", "fix-irreducible"),
        ("prepare", "unify-loop-exits"),
        ("structurize", "structurizecfg"),
    ];
    let last = passes.iter().position(|(phase, _)| Some(*phase) == options.stop_after);
    let names = passes[..=last.unwrap_or(passes.len() - 1)].iter().map(|(_, name)| *name);
    Some(OptCommand::pipeline(Vec::from_iter(names).join(",")))
}
