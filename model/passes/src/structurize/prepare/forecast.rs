//! Refuses guards that would pass a limit, before the first is made.
//!
//! In a deep nest of cycles, each needs guards for the entries and exits of all those inside it, and
//! each loop's guard repeats the PHIs of the guard around it. So a tangle of N blocks can need N²
//! blocks and N³ PHI entries, in LLVM too.

use cfgscope_analysis::{Cycle, Cycles};
use cfgscope_ir::{BlockId, Function};
use cfgscope_trace::{Halt, MAX_BLOCKS};

use super::guards;

/// The most PHI entries that exit guards may be made with. More would not fit in what a pass may write.
const MAX_GUARD_ENTRIES: usize = 16_000_000;

pub(super) fn check_entry_guards(function: &Function, cycles: &Cycles) -> Result<(), Halt> {
    let guards: usize = cycles.all().iter().map(|cycle| cycle.entries.len() - 1).sum();
    if function.block_count() + guards > MAX_BLOCKS {
        return Err(Halt::TooLarge(format!(
            "{MAX_BLOCKS} blocks, which giving each cycle one entry would pass"
        )));
    }
    Ok(())
}

pub(super) fn check_exit_guards(function: &Function, cycles: &Cycles) -> Result<(), Halt> {
    // By loop: the PHIs in its only exit block, once it has one.
    let mut phis_at_exit: Vec<usize> = Vec::new();
    let mut entries = 0;
    for cycle in cycles.all() {
        let exits = Exits::of(cycles, cycle);
        let outer = cycle.parent.filter(|_| exits.leaves_parent);
        let mut phis = outer.map_or(0, |parent| phis_at_exit[parent.index()]);
        phis += exits.near.iter().map(|exit| function.block(*exit).phis().count()).sum::<usize>();
        if let targets @ 2.. = exits.count() {
            let is_outside = |to: &BlockId| !cycles.contains(cycle.id, *to);
            let leaves =
                |block: &BlockId| function.block(*block).successors().iter().any(is_outside);
            phis += guards::choice_phis(targets);
            entries += phis * cycles.blocks(cycle.id).filter(leaves).count();
        }
        if entries > MAX_GUARD_ENTRIES {
            return Err(Halt::TooLarge(format!(
                "{MAX_GUARD_ENTRIES} new PHI entries, which giving each loop one exit would pass"
            )));
        }
        phis_at_exit.push(phis);
    }
    Ok(())
}

/// Where a loop leads once those around it have one exit block each.
pub(super) struct Exits {
    /// The exit blocks that lie in the loop around it.
    near: Vec<BlockId>,
    leaves_parent: bool,
}

impl Exits {
    pub(super) fn of(cycles: &Cycles, cycle: &Cycle) -> Self {
        let in_parent = |it: &_| cycle.parent.is_none_or(|parent| cycles.contains(parent, *it));
        let near: Vec<_> = cycle.exit_blocks.iter().copied().filter(in_parent).collect();
        Self { leaves_parent: near.len() < cycle.exit_blocks.len(), near }
    }

    pub(super) fn count(&self) -> usize {
        self.near.len() + usize::from(self.leaves_parent)
    }
}
