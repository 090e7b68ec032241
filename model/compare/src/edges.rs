//! Compares the edges that leave two versions of a block.

use cfgscope_ir::{Block, BlockId, Function, Opcode};

use super::hash;
use super::pairs::{Pairs, Ties};

/// An edge's slot before and after. One with both has a new target.
pub(super) type SlotChange = (Option<usize>, Option<usize>);

/// What an edge is called, as in `the true edge` or `the edge for case 4`.
pub fn describe(function: &Function, block: &Block, slot: usize) -> String {
    let Some(inst) = block.terminator() else { return "the edge".to_owned() };
    let role = match (inst.opcode, slot) {
        _ if inst.unwind_slot() == Some(slot) => "unwind ",
        (Opcode::Br, 0) if inst.targets.len() == 2 => "true ",
        (Opcode::Br, 1) => "false ",
        (Opcode::Switch, 0) => "default ",
        (Opcode::Switch, _) if let Some(case) = inst.operands.get(slot) => {
            return format!("the edge for case {}", function.show_value(&case.value, &case.ty));
        }
        (Opcode::Invoke, _) => "normal ",
        (Opcode::CatchSwitch, _) => "handler ",
        (Opcode::CatchRet, _) => "catchret ",
        _ => "",
    };
    format!("the {role}edge")
}

pub(super) fn compare(
    (before, old): (&Function, &Block),
    (after, new): (&Function, &Block),
    blocks: &Pairs<BlockId>,
) -> Vec<SlotChange> {
    let old_targets: Vec<_> = old.successors().iter().map(|to| blocks.after(*to)).collect();
    let new_targets: Vec<_> = new.successors().iter().copied().map(Some).collect();
    if old_targets == new_targets {
        return Vec::new();
    }
    let edges = |function, block, targets: &[Option<BlockId>]| -> Vec<_> {
        let edge = |(slot, to)| (slot, hash(describe(function, block, slot)), hash(to));
        targets.iter().enumerate().map(edge).collect()
    };
    let (olds, news) = (edges(before, old, &old_targets), edges(after, new, &new_targets));
    let mut slots = Pairs::default();
    let keys: [fn(u64, u64) -> u64; 4] =
        [|role, to| hash((role, to)), |role, _| role, |_, to| to, |_, _| 0];
    for key in keys {
        let [olds, news] =
            [&olds, &news].map(|it| it.iter().map(|(slot, role, to)| (*slot, key(*role, *to))));
        slots.join_by_key(olds, news, Ties::InOrder);
    }
    let is_kept = |(old, new): &SlotChange| {
        old.zip(*new).is_some_and(|(old, new)| old_targets[old] == new_targets[new])
    };
    let arrived =
        (0..news.len()).map(|new| (slots.before(new), Some(new))).filter(|change| !is_kept(change));
    let lost =
        (0..olds.len()).filter(|old| slots.after(*old).is_none()).map(|old| (Some(old), None));
    let mut changes: Vec<_> = arrived.chain(lost).collect();
    // The same handlers in another order catch differently.
    if changes.is_empty() && new.terminator().is_some_and(|inst| inst.opcode != Opcode::Switch) {
        let moved = (0..olds.len()).filter(|slot| old_targets[*slot] != new_targets[*slot]);
        changes.extend(moved.map(|slot| (Some(slot), Some(slot))));
    }
    changes
}
