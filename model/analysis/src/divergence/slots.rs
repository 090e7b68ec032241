//! What a load from a stack slot reads. Unoptimised code keeps every variable in one.

use std::collections::BTreeMap;

use cfgscope_ir::{BlockId, Function, Inst, Opcode, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::Shape;
use crate::intrinsics;

/// Only slots that are loaded and stored whole, and whose address goes nowhere else, are followed.
#[derive(Default)]
pub(super) struct Slots {
    /// By load. A local past the function's own ids is one of the merges.
    pub reads: FxHashMap<ValueId, Value>,
    /// The PHIs that the slots would need, each with its block and its incoming values.
    pub merges: Vec<(BlockId, Vec<Value>)>,
}

enum Visit {
    Enter(BlockId),
    /// Takes back the writes after this many.
    Leave(usize),
}

impl Slots {
    pub(super) fn of(function: &Function, shape: &Shape) -> Self {
        Self::follow(function, shape).unwrap_or_default()
    }

    fn follow(function: &Function, shape: &Shape) -> Option<Self> {
        let addresses = addresses(function);
        (!addresses.is_empty()).then_some(())?;
        let slot_at =
            |inst: &Inst, index| addresses.get(&inst.operand(index)?.as_local()?).copied();
        let mut slots = Self::default();
        let stores = function.insts().filter(|(_, inst)| inst.opcode == Opcode::Store);
        let merges =
            slots.place_merges(shape, stores.filter_map(|it| Some((slot_at(it.1, 1)?, it.0))))?;
        let merges_in = |block: BlockId| merges.get(&block).into_iter().flatten().copied();

        let (mut contents, mut undo) = (vec![Value::Undef; function.value_id_limit()], Vec::new());
        let mut visits = vec![Visit::Enter(function.entry()?)];
        while let Some(visit) = visits.pop() {
            let block = match visit {
                Visit::Enter(block) => block,
                Visit::Leave(kept) => {
                    undo.drain(kept..).rev().for_each(|(slot, old)| contents[slot] = old);
                    continue;
                }
            };
            visits.push(Visit::Leave(undo.len()));
            visits.extend(shape.dominators.children(block).iter().map(|it| Visit::Enter(*it)));
            let mut write = |contents: &mut [Value], slot: ValueId, value| {
                undo.push((slot.index(), std::mem::replace(&mut contents[slot.index()], value)));
            };
            for (slot, merge) in merges_in(block) {
                write(&mut contents, slot, ValueId::at(function.value_id_limit() + merge).into());
            }
            for inst in &function.block(block).insts {
                match (inst.opcode, slot_at(inst, 0), slot_at(inst, 1)) {
                    (Opcode::Load, Some(slot), _) => {
                        slots.reads.insert(inst.id, contents[slot.index()].clone());
                    }
                    (Opcode::Store, _, Some(slot)) => {
                        write(&mut contents, slot, inst.operands[0].value.clone());
                    }
                    _ => {}
                }
            }
            for (slot, merge) in shape.cfg.successors(block).iter().flat_map(|it| merges_in(*it)) {
                slots.merges[merge].1.push(contents[slot.index()].clone());
            }
        }
        Some(slots)
    }

    /// Takes each store's slot and block. Gives, by block, each slot that needs a merge there,
    /// with that merge's index.
    fn place_merges(
        &mut self,
        shape: &Shape,
        stores: impl Iterator<Item = (ValueId, BlockId)>,
    ) -> Option<FxHashMap<BlockId, Vec<(ValueId, usize)>>> {
        let frontiers = shape.frontiers.as_ref()?;
        let mut writers: BTreeMap<ValueId, Vec<BlockId>> = BTreeMap::new();
        stores.for_each(|(slot, block)| writers.entry(slot).or_default().push(block));
        let mut merges: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (slot, mut pending) in writers {
            let mut placed = FxHashSet::default();
            while let Some(block) = pending.pop() {
                shape.spend(frontiers.get(block.index()).len())?;
                for &join in frontiers.get(block.index()).iter().filter(|it| placed.insert(**it)) {
                    shape.spend(shape.cfg.predecessors(join).len())?;
                    merges.entry(join).or_default().push((slot, self.merges.len()));
                    self.merges.push((join, Vec::new()));
                    pending.push(join);
                }
            }
        }
        Some(merges)
    }
}

/// The allocas that can be followed, and their casts, each with its alloca.
fn addresses(function: &Function) -> FxHashMap<ValueId, ValueId> {
    let insts = || function.insts().map(|(_, inst)| inst);
    let allocas = insts().filter(|inst| inst.opcode == Opcode::Alloca);
    let mut addresses: FxHashMap<_, _> = allocas.map(|inst| (inst.id, inst.id)).collect();
    for cast in insts().filter(|inst| inst.opcode == Opcode::AddrSpaceCast) {
        if let Some(&slot) = cast.locals().next().and_then(|it| addresses.get(&it)) {
            addresses.insert(cast.id, slot);
        }
    }
    let (mut escaped, mut types) = (FxHashSet::default(), FxHashMap::default());
    for inst in insts().filter(|inst| !inst.is_debug()) {
        for (index, operand) in inst.operands.iter().enumerate() {
            let Some(&slot) = operand.value.as_local().and_then(|it| addresses.get(&it)) else {
                continue;
            };
            let accessed = match (inst.opcode, index) {
                (Opcode::Load, 0) => Some(&inst.ty),
                (Opcode::Store, 1) => Some(&inst.operands[0].ty),
                _ => None,
            };
            let stays = match accessed {
                // A kernel stores a pointer in one address space and loads it in another.
                Some(ty) => {
                    let first = *types.entry(slot).or_insert(ty);
                    first == ty || first.is_pointer() && ty.is_pointer()
                }
                None => {
                    addresses.get(&inst.id) == Some(&slot)
                        || intrinsics::name(inst).is_some_and(|it| it.starts_with("lifetime."))
                }
            };
            escaped.extend((!stays).then_some(slot));
        }
    }
    addresses.retain(|_, slot| !escaped.contains(slot));
    addresses
}
