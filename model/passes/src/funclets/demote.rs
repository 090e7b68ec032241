//! Moves the PHIs on pads into stack slots, since the unwinder carries no registers into a pad.
//!
//! Each PHI has a turn, as in LLVM. The turns can lose the value of a PHI on a catchswitch, so
//! [`keep_values`] follows them, except in the replay of LLVM's own demotion.

use cfgscope_ir::{BlockId, Function, Operand, Type, ValueId};
use cfgscope_trace::Halt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::DEMOTE;
use super::editor::Editor;
use super::losses::{Cause, Incident};
use super::slot::{Slot, Timing, is_catchswitch};
use super::steps::{Demoted, Demotion, Harm};
use crate::{Options, Replay};

/// A PHI that is to go.
struct Going {
    pad: BlockId,
    phi: ValueId,
    slot: Option<Slot>,
}

/// Gives the places where a value is lost, which only a replay has.
pub(super) fn demote(
    editor: &mut Editor<'_, '_>,
    options: &Options,
) -> Result<Vec<Incident>, Halt> {
    let pads = editor.function().blocks().filter(|block| block.pad().is_some());
    let phis: Vec<_> = pads.flat_map(|pad| pad.phis().map(|phi| (pad.id, phi.id))).collect();
    if phis.is_empty() {
        return Ok(Vec::new());
    }
    let is_typed = has_typed_pointers(editor.function());
    let on_pads: FxHashSet<_> = phis.iter().map(|(_, phi)| *phi).collect();
    let mut going = Vec::new();
    for (pad, phi) in phis {
        let Some(inst) = editor.inst(phi).cloned() else { continue };
        let mut ends = inst.targets.iter().chain([&pad]);
        if options.catchswitch_only && !ends.any(|block| is_catchswitch(editor, *block)) {
            editor.record(DEMOTE, Demoted { phi, pad, action: Demotion::Keep })?;
            continue;
        }
        let reloads = uses_to_reload(editor, phi, &on_pads);
        let mut slot = None;
        if !is_catchswitch(editor, pad) || !reloads.is_empty() {
            let slot = slot.insert(Slot::add(editor, pad, &inst, is_typed)?);
            if is_catchswitch(editor, pad) {
                slot.reload_at_uses(editor, reloads, Timing::InTurn)?;
            } else {
                slot.reload_after_pad(editor)?;
            }
            slot.store_entries(editor)?;
        }
        going.push(Going { pad, phi, slot });
    }

    let ids: FxHashSet<_> = going.iter().map(|it| it.phi).collect();
    let incidents = if options.replay == Some(Replay::LostPhi) {
        incidents(editor, &going, &ids)
    } else {
        keep_values(editor, &mut going, &ids, is_typed)?;
        Vec::new()
    };
    let harm = |it: &Incident| match it.cause {
        Cause::Poison { .. } => (it.phi, Harm::Poisoned(it.block)),
        Cause::Overwritten => (it.phi, Harm::Overwritten(it.block)),
    };
    let harms: FxHashMap<_, _> = incidents.iter().rev().map(harm).collect();
    for Going { pad, phi, slot } in going {
        let in_pad = || {
            let mut users = editor.uses(phi).into_iter().map(|(user, _)| user);
            editor.block_of(users.find(|user| !ids.contains(user))?).map(Harm::PadArgument)
        };
        let harm = harms.get(&phi).copied().or_else(in_pad);
        editor.erase(&[phi]);
        let action = Demotion::Erase { has_slot: slot.is_some(), harm };
        editor.record(DEMOTE, Demoted { phi, pad, action })?;
    }
    Ok(incidents)
}

/// There is no room for a load before a pad, and the `skipped` PHIs have stores instead.
fn uses_to_reload(
    editor: &Editor<'_, '_>,
    phi: ValueId,
    skipped: &FxHashSet<ValueId>,
) -> Vec<(ValueId, usize)> {
    let is_pad = |user| editor.inst(user).is_some_and(|it| it.opcode.is_pad());
    let mut uses = editor.uses(phi);
    uses.retain(|(user, _)| !is_pad(*user) && !skipped.contains(user));
    uses
}

/// Reloads the uses that the turns missed or made, and guards the slots that they overwrite.
fn keep_values(
    editor: &mut Editor<'_, '_>,
    going: &mut [Going],
    ids: &FxHashSet<ValueId>,
    is_typed: bool,
) -> Result<(), Halt> {
    // The stores to a new slot are uses too, for which more PHIs may need one.
    let indices: FxHashMap<_, _> = going.iter().map(|it| it.phi).zip(0_usize..).collect();
    let mut pending: Vec<_> = (0..going.len()).rev().collect();
    while let Some(index) = pending.pop() {
        let Going { pad, phi, slot } = &mut going[index];
        if slot.is_none()
            && !uses_to_reload(editor, *phi, ids).is_empty()
            && let Some(inst) = editor.inst(*phi).cloned()
        {
            let slot = slot.insert(Slot::add(editor, *pad, &inst, is_typed)?);
            slot.store_entries(editor)?;
            pending.extend(slot.stores.values().filter_map(|it| indices.get(&it.value?)));
        }
    }
    for Going { phi, slot, .. } in going {
        if let Some(slot) = slot {
            let uses = uses_to_reload(editor, *phi, ids);
            slot.reload_at_uses(editor, uses, Timing::Late)?;
            slot.guard(editor)?;
        }
    }
    Ok(())
}

/// What [`keep_values`] would mend.
fn incidents(editor: &Editor<'_, '_>, going: &[Going], ids: &FxHashSet<ValueId>) -> Vec<Incident> {
    let slots = going.iter().filter_map(|it| Some((it.phi, it.slot.as_ref()?)));
    let owners: FxHashMap<_, _> =
        slots.flat_map(|(phi, slot)| slot.stores.values().map(move |it| (it.id, phi))).collect();
    let mut incidents = Vec::new();
    for &Going { pad, phi, ref slot } in going {
        let poisoned =
            uses_to_reload(editor, phi, ids).into_iter().filter_map(|(carrier, index)| {
                let (user, block) = match owners.get(&carrier) {
                    Some(owner) => (*owner, editor.block_of(carrier)?),
                    None => (carrier, *editor.inst(carrier)?.targets.get(index)?),
                };
                Some((block, carrier, Cause::Poison { user: Some(user) }))
            });
        let overwrites =
            slot.iter().flat_map(|slot| slot.overwrites(editor, &slot.live_in(editor)));
        let overwrites = overwrites.map(|(block, store)| (block, store, Cause::Overwritten));
        incidents.extend(poisoned.chain(overwrites).filter_map(|(block, carrier, cause)| {
            let terminator = editor.block(block).terminator()?.id;
            Some(Incident { phi, pad, block, cause, carrier, terminator })
        }));
    }
    incidents
}

/// A pasted function may be the only place where a module's pointers show their style.
fn has_typed_pointers(function: &Function) -> bool {
    let is_typed = |operand: &Operand| matches!(operand.ty, Type::TypedPtr(..));
    function.module().has_typed_pointers()
        || function.insts().any(|(_, inst)| inst.operands.iter().any(is_typed))
}
