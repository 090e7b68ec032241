//! Restores SSA form where a value and its copy can both reach a use.

use cfgscope_ir::{BlockId, Opcode, ValueId};
use cfgscope_trace::Halt;
use rustc_hash::FxHashSet;

use super::REPAIR;
use super::clone::Turn;
use super::editor::Editor;
use super::steps::Cloning;
use crate::ssa::SsaBuilder;

pub(super) fn repair(editor: &mut Editor<'_, '_>, turn: &Turn<'_>) -> Result<(), Halt> {
    turn.values.iter().try_for_each(|(original, copy)| repair_value(editor, *original, *copy))
}

fn repair_value(editor: &mut Editor<'_, '_>, original: ValueId, copy: ValueId) -> Result<(), Halt> {
    let mut uses = distant_uses(editor, original);
    // LLVM trusts that a copy dominates its uses. It need not, in a funclet that leads back to the
    // code that it was entered from.
    let uses_of_copy = distant_uses(editor, copy);
    if !dominates(editor, copy, &uses_of_copy) {
        uses.extend(uses_of_copy);
    }
    let Some(ty) = editor.inst(original).filter(|_| !uses.is_empty()).map(|it| it.ty.clone())
    else {
        return Ok(());
    };
    let mut ssa = SsaBuilder::new(ty, &editor.value_name(original));
    for value in [original, copy] {
        editor.block_of(value).into_iter().for_each(|block| ssa.define(block, value.into()));
    }
    let mut users = Vec::new();
    for at in uses {
        editor.check_limits()?;
        let value = ssa.at_end(editor, at.block);
        if editor.inst(at.user).and_then(|user| user.operand(at.index)) != Some(&value) {
            editor.set_operand((at.user, at.index), value);
            users.push(at.user);
        }
    }
    users.sort_unstable();
    users.dedup();
    if users.is_empty() {
        return editor.check_limits();
    }
    let phis =
        ssa.added_phis().iter().filter_map(|phi| Some((*phi, editor.block_of(*phi)?))).collect();
    editor.record(REPAIR, Cloning::Repair { original, copy, phis, users })
}

struct Use {
    user: ValueId,
    index: usize,
    /// Where the value is needed: the user's block, or the one that a PHI's entry is for.
    block: BlockId,
}

/// The uses that lie outside a value's own block, the oldest first.
fn distant_uses(editor: &Editor<'_, '_>, value: ValueId) -> Vec<Use> {
    let located = editor.uses(value).into_iter().rev().filter_map(|(user, index)| {
        let inst = editor.inst(user)?;
        let block = if inst.is_phi() { inst.targets[index] } else { editor.block_of(user)? };
        Some(Use { user, index, block })
    });
    located.filter(|at| Some(at.block) != editor.block_of(value)).collect()
}

/// Whether every path from the entry to these uses passes the value's definition.
fn dominates(editor: &Editor<'_, '_>, value: ValueId, uses: &[Use]) -> bool {
    let (Some(inst), Some(home)) = (editor.inst(value), editor.block_of(value)) else {
        return true;
    };
    // An invoke that throws defines nothing.
    let bypass = inst.unwind_target().filter(|_| inst.opcode == Opcode::Invoke);
    let mut pending: Vec<_> = uses.iter().map(|at| at.block).collect();
    let mut seen = FxHashSet::default();
    while let Some(block) = pending.pop() {
        if Some(block) == editor.function().entry() || Some(block) == bypass {
            return false;
        }
        if block != home && seen.insert(block) {
            pending.extend(editor.predecessors(block));
        }
    }
    true
}
