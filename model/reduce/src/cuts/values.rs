//! Cuts of instructions and their operands.

use std::sync::Arc;

use cfgscope_ir::{BlockId, Function, Inst, Value, ValueId};
use rustc_hash::FxHashSet;

use super::Plan;
use super::module::mentions;
use crate::Version;
use crate::tokens::Tokens;
use crate::uses::{Definitions, zero};

/// The instructions that can go without a change to the graph. The last comes first, so that a
/// run of them takes users before what they use.
fn removable(function: &Function) -> Vec<Arc<Inst>> {
    let insts = function.insts().map(|(_, inst)| inst);
    let mut insts: Vec<_> =
        insts.filter(|it| !it.opcode.is_terminator() && !it.opcode.is_pad()).cloned().collect();
    insts.reverse();
    insts
}

pub(super) fn instructions(version: &Version) -> Plan {
    Plan::in_bodies(version, removable, |editor, insts| {
        let deleted: FxHashSet<_> = insts.iter().map(|inst| inst.id).collect();
        editor.delete(|inst| deleted.contains(&inst.id));
    })
}

pub(super) fn forward(version: &Version) -> Plan {
    let places = |function: &Function| {
        let mut places: Vec<(ValueId, Value)> = Vec::new();
        for inst in removable(function).iter().filter(|inst| zero(&inst.ty).is_some()) {
            let operands = inst.operands.iter().skip(usize::from(inst.call().is_some()));
            let alike = operands.filter(|it| it.ty == inst.ty).map(|it| it.value.clone());
            // A load may give what was stored there.
            let stores = function.insts().filter_map(|(_, store)| stored_for(store, inst));
            let is_defined = |it: &Value| !matches!(it, Value::Undef | Value::Poison);
            places.extend(alike.chain(stores).filter(is_defined).map(|value| (inst.id, value)));
        }
        places
    };
    Plan::in_bodies(version, places, |editor, places| {
        places.iter().for_each(|(id, value)| editor.replace(*id, value.clone()));
        let deleted: FxHashSet<_> = places.iter().map(|(id, _)| *id).collect();
        editor.delete(|inst| deleted.contains(&inst.id));
    })
}

fn stored_for(store: &Inst, load: &Inst) -> Option<Value> {
    use cfgscope_ir::Opcode::{Load, Store};
    let stored = store.operands.first().filter(|_| (store.opcode, load.opcode) == (Store, Load))?;
    (stored.ty == load.ty && store.operand(1) == load.operand(0)).then(|| stored.value.clone())
}

/// Only in a function that nothing names, so that no call has to change.
pub(super) fn arguments(version: &Version) -> Plan {
    let mentions = mentions(&Tokens::of(version.text()));
    let places = |function: &Function| {
        let is_alone = mentions.get(function.name()).is_some_and(|it| it.len() == 1);
        let may_grow = is_alone && !function.header().signature.variadic;
        let used: FxHashSet<_> = function.insts().flat_map(|(_, inst)| inst.locals()).collect();
        let mut insts = removable(function);
        insts.retain(|inst| may_grow && used.contains(&inst.id) && zero(&inst.ty).is_some());
        insts
    };
    Plan::in_bodies(version, places, |editor, insts| {
        insts.iter().rev().for_each(|inst| editor.replace_by_parameter(inst));
        let deleted: FxHashSet<_> = insts.iter().map(|inst| inst.id).collect();
        editor.delete(|inst| deleted.contains(&inst.id));
    })
}

/// An operand, and the constant to put there.
#[derive(Clone)]
struct Constant {
    block: BlockId,
    position: usize,
    index: usize,
    value: Value,
}

pub(super) fn operands(version: &Version) -> Plan {
    let places = |function: &Function| {
        let definitions = Definitions::of(function, std::iter::empty());
        let mut places = Vec::new();
        for block in function.blocks() {
            for (position, inst) in block.insts.iter().enumerate() {
                // A call keeps its callee and its bundles.
                let indices =
                    inst.call().map_or(0..inst.operands.len(), |it| 1..it.argument_count + 1);
                for index in indices {
                    let operand = &inst.operands[index];
                    let mut parts = operand.value.nested();
                    if parts.any(|it| matches!(it, Value::Local(_) | Value::Global(_)))
                        && !definitions.is_pinned(inst, &operand.value)
                        && let Some(value) = zero(&operand.ty)
                    {
                        places.push(Constant { block: block.id, position, index, value });
                    }
                }
            }
        }
        places
    };
    Plan::in_bodies(version, places, |editor, places| {
        for place in places {
            let inst = &mut editor.function.block_mut(place.block).insts[place.position];
            Arc::make_mut(inst).operands[place.index].value = place.value.clone();
        }
    })
}
