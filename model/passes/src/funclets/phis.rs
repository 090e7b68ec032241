//! Brings PHI entries back in line with the edges, after one funclet's blocks have been copied.

use cfgscope_ir::{BlockId, Inst, Value};
use cfgscope_trace::Halt;
use rustc_hash::FxHashSet;

use super::clone::Turn;
use super::editor::Editor;
use super::steps::{Cloning, Copied, Pruned};
use super::{PRUNE, REPAIR};

/// A PHI that loses more entries than this loses them in one step, since each step keeps a copy.
const MAX_SINGLE_PRUNES: usize = 32;

/// A copy keeps the entries of the funclet's own edges, and its original keeps the others.
pub(super) fn prune(editor: &mut Editor<'_, '_>, turn: &Turn<'_>) -> Result<(), Halt> {
    for &copied in &turn.copies {
        for block in [copied.original, copied.copy] {
            for phi in editor.block(block).clone().phis() {
                prune_phi(editor, turn, copied, block, phi)?;
            }
        }
    }
    Ok(())
}

fn prune_phi(
    editor: &mut Editor<'_, '_>,
    turn: &Turn<'_>,
    copied: Copied,
    block: BlockId,
    phi: &Inst,
) -> Result<(), Halt> {
    let mut sources = phi.targets.clone();
    let (mut index, mut removals) = (0, Vec::new());
    while let Some(&from) = sources.get(index) {
        if turn.own_sources.contains(&from) == (block == copied.copy) {
            index += 1;
        } else {
            removals.push((index, sources.swap_remove(index)));
        }
    }
    let batch = if removals.len() > MAX_SINGLE_PRUNES { removals.len() } else { 1 };
    for removals in removals.chunks(batch) {
        editor.update(phi.id, |phi| {
            removals.iter().for_each(|(index, _)| drop(phi.remove_incoming(*index)))
        });
        let from: Vec<_> = removals.iter().map(|(_, from)| *from).collect();
        let returns_to = turn.returns_to(editor, from[0]);
        let (left, is_replay) =
            (editor.inst(phi.id).map_or(0, |it| it.targets.len()), editor.is_replay);
        editor.record(
            PRUNE,
            Pruned { copied, block, phi: phi.id, from, returns_to, left, is_replay },
        )?;
    }
    Ok(())
}

/// A block that an original and its copy both lead to needs PHI entries for the copy too.
pub(super) fn extend(editor: &mut Editor<'_, '_>, turn: &Turn<'_>) -> Result<(), Halt> {
    for &copied in &turn.copies {
        let mut seen = FxHashSet::default();
        for block in editor.block(copied.copy).successors().to_vec() {
            if !seen.insert(block) {
                continue;
            }
            let mut phis = Vec::new();
            for phi in editor.phis(block) {
                let entries = editor.entries_from(phi, copied.original);
                let values: Vec<Value> =
                    entries.filter_map(|index| editor.inst(phi)?.operand(index).cloned()).collect();
                phis.extend((!values.is_empty()).then_some(phi));
                for value in values {
                    let copy = value.as_local().and_then(|id| turn.value_copy(id));
                    editor.add_incoming(phi, copied.copy, copy.unwrap_or(value));
                }
            }
            if !phis.is_empty() {
                editor.record(REPAIR, Cloning::Extend { copied, block, phis })?;
            }
        }
    }
    Ok(())
}
