//! Moves the PHIs on pads into stack slots, since the unwinder carries no registers into a pad.

use std::sync::Arc;

use cfgscope_ir::{BlockId, Function, Inst, Opcode, Operand, Place, Type, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::DEMOTE;
use super::editor::Editor;
use super::steps::{Demoted, Demotion, Reload};
use crate::trace::Halt;

pub(super) fn demote(editor: &mut Editor<'_, '_>, catchswitch_only: bool) -> Result<(), Halt> {
    let pads = editor.function().blocks().filter(|block| block.pad().is_some());
    let phis: Vec<_> = pads.flat_map(|pad| pad.phis().map(|phi| (pad.id, phi.id))).collect();
    if phis.is_empty() {
        return Ok(());
    }
    let has_typed_pointers = has_typed_pointers(editor.function());
    let on_pads: FxHashSet<_> = phis.iter().map(|(_, phi)| *phi).collect();
    let mut demoted = Vec::new();
    for (pad, phi) in phis {
        let Some(inst) = editor.inst(phi).cloned() else { continue };
        let mut ends = inst.targets.iter().chain([&pad]);
        if catchswitch_only && !ends.any(|block| is_catchswitch(editor, *block)) {
            editor.record(DEMOTE, Demoted { phi, pad, action: Demotion::Keep })?;
            continue;
        }
        // There is no room for a load before a pad, or before a PHI on one.
        let is_pad = |user| editor.inst(user).is_some_and(|it| it.opcode.is_pad());
        let mut reloads = editor.uses(phi);
        reloads.retain(|(user, _)| !is_pad(*user) && !on_pads.contains(user));
        let needs_slot = !is_catchswitch(editor, pad) || !reloads.is_empty();
        if needs_slot {
            let slot = Slot::add(editor, pad, &inst, has_typed_pointers)?;
            if is_catchswitch(editor, pad) {
                slot.reload_at_uses(editor, reloads)?;
            } else {
                slot.reload_after_pad(editor)?;
            }
            slot.store_entries(editor)?;
        }
        demoted.push((pad, phi, needs_slot));
    }

    let going: FxHashSet<_> = demoted.iter().map(|(_, phi, _)| *phi).collect();
    for (pad, phi, has_slot) in demoted {
        let mut users = editor.uses(phi).into_iter().map(|(user, _)| user);
        let poisoned =
            users.find(|user| !going.contains(user)).and_then(|user| editor.block_of(user));
        editor.erase(&[phi]);
        editor
            .record(DEMOTE, Demoted { phi, pad, action: Demotion::Erase { has_slot, poisoned } })?;
    }
    Ok(())
}

fn is_catchswitch(editor: &Editor<'_, '_>, block: BlockId) -> bool {
    editor.block(block).terminator().is_some_and(|inst| inst.opcode == Opcode::CatchSwitch)
}

/// A pasted function may be the only place where a module's pointers show their style.
fn has_typed_pointers(function: &Function) -> bool {
    let is_typed = |operand: &Operand| matches!(operand.ty, Type::TypedPtr(..));
    function.module().has_typed_pointers()
        || function.insts().any(|(_, inst)| inst.operands.iter().any(is_typed))
}

struct Slot {
    pad: BlockId,
    phi: ValueId,
    ty: Type,
    address: Operand,
}

impl Slot {
    fn add(
        editor: &mut Editor<'_, '_>,
        pad: BlockId,
        phi: &Inst,
        is_typed: bool,
    ) -> Result<Self, Halt> {
        let space = editor.module().alloca_address_space();
        let pointer = if is_typed {
            Type::TypedPtr(Arc::new(phi.ty.clone()), space)
        } else {
            Type::Ptr(space)
        };
        let entry = editor.function().entry().unwrap_or(pad);
        let name = editor.value_name(phi.id) + ".wineh.spillslot";
        let alloca = editor.insert(entry, 0, &name, Inst::alloca(phi.ty.clone(), pointer.clone()));
        let slot =
            Self { pad, phi: phi.id, ty: phi.ty.clone(), address: Operand::new(pointer, alloca) };
        slot.record(editor, Demotion::AddSlot(alloca)).map(|()| slot)
    }

    fn record(&self, editor: &mut Editor<'_, '_>, action: Demotion) -> Result<(), Halt> {
        editor.record(DEMOTE, Demoted { phi: self.phi, pad: self.pad, action })
    }

    fn load(&self, editor: &mut Editor<'_, '_>, block: BlockId, position: usize) -> ValueId {
        let name = editor.value_name(self.phi) + ".wineh.reload";
        editor.insert(block, position, &name, Inst::load(self.ty.clone(), self.address.clone()))
    }

    fn reload_after_pad(&self, editor: &mut Editor<'_, '_>) -> Result<(), Halt> {
        let insts = &editor.block(self.pad).insts;
        let mut after_phis = insts.partition_point(|inst| inst.is_phi())..insts.len();
        let Some(position) = after_phis.find(|at| insts[*at].opcode.is_pad()) else {
            return Ok(());
        };
        let pad = insts[position].clone();
        let load = self.load(editor, self.pad, position + 1);
        editor.replace_uses(self.phi, &load.into());
        // The pad's own arguments come before the load.
        editor.update(pad.id, |inst| *inst = Inst::clone(&pad));
        self.record(editor, Demotion::Reload { load, block: self.pad, place: Reload::AfterPad })
    }

    fn reload_at_uses(
        &self,
        editor: &mut Editor<'_, '_>,
        uses: Vec<(ValueId, usize)>,
    ) -> Result<(), Halt> {
        // The PHI entries for one block must agree, so they share a load.
        let mut loads_at_ends = FxHashMap::default();
        for (user, index) in uses {
            let (Some(inst), Some(home)) = (editor.inst(user).cloned(), editor.block_of(user))
            else {
                continue;
            };
            let (load, block, place) = if inst.is_phi() {
                let from = inst.targets[index];
                // A second reference would make each edit copy the PHI.
                drop(inst);
                let block = self.room_on_edge(editor, from, home)?;
                let end = editor.block(block).insts.len() - 1;
                let load =
                    *loads_at_ends.entry(block).or_insert_with(|| self.load(editor, block, end));
                (load, block, Reload::OnEdge { user })
            } else {
                let position = editor.position(home, user);
                (self.load(editor, home, position), home, Reload::Before { user: inst })
            };
            editor.set_operand((user, index), load.into());
            self.record(editor, Demotion::Reload { load, block, place })?;
        }
        Ok(())
    }

    /// The block at whose end a value can be loaded for an edge. A value loaded before a catchret
    /// would be in the wrong funclet, so such an edge is split.
    fn room_on_edge(
        &self,
        editor: &mut Editor<'_, '_>,
        from: BlockId,
        to: BlockId,
    ) -> Result<BlockId, Halt> {
        let Some(catchret) = editor.terminator(from).filter(|it| it.opcode == Opcode::CatchRet)
        else {
            return Ok(from);
        };
        let name = format!("{}.split", editor.block(from).name.as_str());
        let split = editor.add_block(&name, Place::After(from));
        editor.jump(split, &catchret, to);
        editor.retarget(from, to, split);
        editor.redirect_entries(to, from, split);
        self.record(editor, Demotion::SplitEdge { from, split, to }).map(|()| split)
    }

    /// Stores each incoming value in its block or, where that is a catchswitch, further up.
    fn store_entries(&self, editor: &mut Editor<'_, '_>) -> Result<(), Halt> {
        let mut pending = vec![(self.pad, Value::from(self.phi))];
        let mut passed = FxHashSet::from_iter([self.pad]);
        while let Some((pad, value)) = pending.pop() {
            for (block, value) in arrivals(editor, pad, &value) {
                if !is_catchswitch(editor, block) {
                    let inst = Inst::store(
                        Operand::new(self.ty.clone(), value.clone()),
                        self.address.clone(),
                    );
                    let store = editor.append(block, "", inst);
                    let value = Operand::new(self.ty.clone(), value);
                    self.record(editor, Demotion::Store { store, block, value, unwinds_to: pad })?;
                } else if passed.insert(block) {
                    pending.push((block, value));
                }
            }
        }
        Ok(())
    }
}

/// What each predecessor has to store for the slot to hold `value` in a pad.
fn arrivals(editor: &Editor<'_, '_>, pad: BlockId, value: &Value) -> Vec<(BlockId, Value)> {
    let own = value.as_local().filter(|id| editor.block_of(*id) == Some(pad));
    match own.and_then(|id| editor.inst(id)).filter(|inst| inst.is_phi()) {
        Some(phi) => {
            let defined =
                phi.incoming().filter(|(_, value)| !matches!(value, Value::Undef | Value::Poison));
            defined.map(|(from, value)| (from, value.clone())).collect()
        }
        None => editor.predecessors(pad).iter().rev().map(|from| (*from, value.clone())).collect(),
    }
}
