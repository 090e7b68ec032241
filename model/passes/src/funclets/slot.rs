//! The stack slot that takes over from one PHI on a pad, with its stores and reloads.

use std::collections::BTreeMap;
use std::sync::Arc;

use cfgscope_ir::{BlockId, Inst, Opcode, Operand, Place, Type, Value, ValueId};
use cfgscope_trace::Halt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::DEMOTE;
use super::editor::Editor;
use super::steps::{Demoted, Demotion, Reload};

pub(super) struct Slot {
    pad: BlockId,
    phi: ValueId,
    ty: Type,
    address: Operand,
    /// The reloads at the uses of a PHI on a catchswitch.
    loads: Vec<(BlockId, ValueId)>,
    /// A block unwinds one way, so it has at most one.
    pub stores: BTreeMap<BlockId, Store>,
}

pub(super) struct Store {
    pub id: ValueId,
    /// What it was given to store, unless that is a constant.
    pub value: Option<ValueId>,
}

#[derive(Clone, Copy)]
pub(super) enum Timing {
    InTurn,
    /// After every PHI's turn, where LLVM makes no reload.
    Late,
}

impl Slot {
    pub(super) fn add(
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
        let mut slot = Self {
            pad,
            phi: phi.id,
            ty: phi.ty.clone(),
            address: Operand::new(pointer, Value::Poison),
            loads: Vec::new(),
            stores: BTreeMap::new(),
        };
        let alloca = slot.allocate(editor, ".wineh.spillslot");
        slot.address.value = alloca.into();
        slot.record(editor, Demotion::AddSlot(alloca)).map(|()| slot)
    }

    fn allocate(&self, editor: &mut Editor<'_, '_>, suffix: &str) -> ValueId {
        let entry = editor.function().entry().unwrap_or(self.pad);
        let name = editor.value_name(self.phi) + suffix;
        editor.insert(entry, 0, &name, Inst::alloca(self.ty.clone(), self.address.ty.clone()))
    }

    fn record(&self, editor: &mut Editor<'_, '_>, action: Demotion) -> Result<(), Halt> {
        editor.record(DEMOTE, Demoted { phi: self.phi, pad: self.pad, action })
    }

    fn load(
        &self,
        editor: &mut Editor<'_, '_>,
        (block, position): (BlockId, usize),
        address: &Operand,
    ) -> ValueId {
        let name = editor.value_name(self.phi) + ".wineh.reload";
        editor.insert(block, position, &name, Inst::load(self.ty.clone(), address.clone()))
    }

    /// A use means the value from before any store that its block makes to this slot.
    fn reload(&mut self, editor: &mut Editor<'_, '_>, block: BlockId, position: usize) -> ValueId {
        let store = self.stores.get(&block).map(|store| editor.position(block, store.id));
        let position = store.map_or(position, |store| store.min(position));
        let load = self.load(editor, (block, position), &self.address);
        self.loads.push((block, load));
        load
    }

    pub(super) fn reload_after_pad(&self, editor: &mut Editor<'_, '_>) -> Result<(), Halt> {
        let Some(position) = pad_position(editor, self.pad) else { return Ok(()) };
        let pad = editor.block(self.pad).insts[position].clone();
        let load = self.load(editor, (self.pad, position + 1), &self.address);
        editor.replace_uses(self.phi, &load.into());
        // The pad's own arguments come before the load.
        editor.update(pad.id, |inst| *inst = Inst::clone(&pad));
        self.record(editor, Demotion::Reload { load, block: self.pad, place: Reload::AfterPad })
    }

    pub(super) fn reload_at_uses(
        &mut self,
        editor: &mut Editor<'_, '_>,
        uses: Vec<(ValueId, usize)>,
        timing: Timing,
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
                    *loads_at_ends.entry(block).or_insert_with(|| self.reload(editor, block, end));
                (load, block, Reload::OnEdge { user })
            } else {
                let position = editor.position(home, user);
                (self.reload(editor, home, position), home, Reload::Before { user: inst })
            };
            let place = match timing {
                Timing::InTurn => place,
                Timing::Late => Reload::Late,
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
    pub(super) fn store_entries(&mut self, editor: &mut Editor<'_, '_>) -> Result<(), Halt> {
        let mut passed = FxHashSet::from_iter([self.pad]);
        for (block, value, unwinds_to) in sources(editor, self.pad, self.phi, &mut passed) {
            let value = Operand::new(self.ty.clone(), value);
            let store = editor.append(block, "", Inst::store(value.clone(), self.address.clone()));
            self.stores.insert(block, Store { id: store, value: value.value.as_local() });
            self.record(editor, Demotion::Store { store, block, value, unwinds_to })?;
        }
        Ok(())
    }

    /// The blocks at whose start a reload is still to come, with no new arrival at the pad first.
    pub(super) fn live_in(&self, editor: &Editor<'_, '_>) -> FxHashSet<BlockId> {
        let mut pending: Vec<_> = self.loads.iter().map(|(block, _)| *block).collect();
        let mut live = FxHashSet::default();
        while let Some(block) = pending.pop() {
            if block != self.pad && live.insert(block) {
                pending.extend(editor.predecessors(block));
            }
        }
        live
    }

    /// The stores that replace a value which is still needed if their block does not reach the pad.
    pub(super) fn overwrites(
        &self,
        editor: &Editor<'_, '_>,
        live: &FxHashSet<BlockId>,
    ) -> Vec<(BlockId, ValueId)> {
        let overwrites = |(block, store): &(&BlockId, &Store)| {
            store.value != Some(self.phi)
                && editor.block(**block).successors().iter().any(|next| live.contains(next))
        };
        self.stores.iter().filter(overwrites).map(|(block, store)| (*block, store.id)).collect()
    }

    /// If a store overwrites a value that is still needed, the reloads get a second slot, which is
    /// filled only once the unwinder has come through the pad.
    pub(super) fn guard(&self, editor: &mut Editor<'_, '_>) -> Result<(), Halt> {
        let live = self.live_in(editor);
        let Some(&(block, _)) = self.overwrites(editor, &live).first() else { return Ok(()) };
        let alloca = self.allocate(editor, ".wineh.held");
        self.loads.iter().for_each(|(_, load)| editor.set_operand((*load, 0), alloca.into()));
        self.record(editor, Demotion::AddHeldSlot { slot: alloca, overwritten_in: block })?;

        let held = Operand::new(self.address.ty.clone(), alloca);
        let (mut passed, mut next) = (FxHashSet::default(), Some(self.pad));
        while let Some(pad) = next.filter(|pad| passed.insert(*pad)) {
            // A pad further out copies too, so the other ways into it must put the value back.
            let others = (pad != self.pad).then(|| sources(editor, pad, self.phi, &mut passed));
            for (block, ..) in others.into_iter().flatten() {
                let end = editor.block(block).insts.len() - 1;
                let store = self.copy(editor, (block, end), &held, &self.address);
                self.record(editor, Demotion::PutBack { store, block, unwinds_to: pad })?;
            }
            let switch = editor.terminator(pad).filter(|_| is_catchswitch(editor, pad));
            let landings = switch.as_ref().map_or(std::slice::from_ref(&pad), |it| it.handlers());
            for &block in landings.iter().filter(|block| live.contains(*block)) {
                let Some(position) = pad_position(editor, block) else { continue };
                let store = self.copy(editor, (block, position + 1), &self.address, &held);
                self.record(editor, Demotion::Hold { store, block })?;
            }
            next = switch.and_then(|it| it.unwind_target()).filter(|it| live.contains(it));
        }
        Ok(())
    }

    /// Gives the store.
    fn copy(
        &self,
        editor: &mut Editor<'_, '_>,
        (block, position): (BlockId, usize),
        from: &Operand,
        to: &Operand,
    ) -> ValueId {
        let value = Operand::new(self.ty.clone(), self.load(editor, (block, position), from));
        editor.insert(block, position + 1, "", Inst::store(value, to.clone()))
    }
}

pub(super) fn is_catchswitch(editor: &Editor<'_, '_>, block: BlockId) -> bool {
    editor.block(block).terminator().is_some_and(|inst| inst.opcode == Opcode::CatchSwitch)
}

fn pad_position(editor: &Editor<'_, '_>, block: BlockId) -> Option<usize> {
    let insts = &editor.block(block).insts;
    (insts.partition_point(|inst| inst.is_phi())..insts.len()).find(|at| insts[*at].opcode.is_pad())
}

/// Each block that must store for a slot to hold `value` in a pad, with what it stores and where it
/// unwinds. A catchswitch has no room, so its predecessors stand in, unless it is already `passed`.
fn sources(
    editor: &Editor<'_, '_>,
    pad: BlockId,
    value: ValueId,
    passed: &mut FxHashSet<BlockId>,
) -> Vec<(BlockId, Value, BlockId)> {
    let (mut sources, mut pending) = (Vec::new(), vec![(pad, Value::from(value))]);
    while let Some((pad, value)) = pending.pop() {
        for (block, value) in arrivals(editor, pad, &value) {
            if !is_catchswitch(editor, block) {
                sources.push((block, value, pad));
            } else if passed.insert(block) {
                pending.push((block, value));
            }
        }
    }
    sources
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
