//! Cuts of instructions and their operands.

use std::sync::Arc;

use cfgscope_analysis::Coloring;
use cfgscope_ir::{Attribute, BlockId, Function, Inst, Opcode, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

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
        let (mut places, mut stored) = (Vec::<(ValueId, Value)>::new(), FxHashMap::default());
        for inst in removable(function).iter().rev() {
            if let (Opcode::Store, [value, address, ..]) = (inst.opcode, &inst.operands[..]) {
                stored.insert(address.clone(), value.clone());
            }
            // A load may give what was last stored there.
            let address = inst.operands.first().filter(|_| inst.opcode == Opcode::Load);
            let operands = inst.operands.iter().skip(usize::from(inst.call().is_some()));
            let sources = operands.chain(address.and_then(|it| stored.get(it)));
            let alike = sources.filter(|it| it.ty == inst.ty && zero(&it.ty).is_some());
            let defined = alike.filter(|it| !matches!(it.value, Value::Undef | Value::Poison));
            places.extend(defined.map(|it| (inst.id, it.value.clone())));
        }
        places
    };
    Plan::in_bodies(version, places, |editor, places| {
        places.iter().for_each(|(id, value)| editor.replace(*id, value.clone()));
        let deleted: FxHashSet<_> = places.iter().map(|(id, _)| *id).collect();
        editor.delete(|inst| deleted.contains(&inst.id));
    })
}

/// Whether nothing names a function, so that its type can change and no call has to.
fn is_alone(version: &Version) -> impl Fn(&Function) -> bool {
    let mentions = mentions(&Tokens::of(version.text()));
    move |function| mentions.get(function.name()).is_some_and(|it| it.len() == 1)
}

/// The function returns a value, in place of an instruction that only served to use it.
pub(super) fn results(version: &Version) -> Plan {
    let is_alone = is_alone(version);
    let places = |function: &Function| {
        let is_tied = |it| !version.module().parameters_with(function.header(), it).is_empty();
        if !is_alone(function) || is_tied(Attribute::Returned) || is_tied(Attribute::StructRet) {
            return Vec::new();
        }
        let mut places = Vec::new();
        for inst in removable(function) {
            let locals = inst.operands.iter().filter(|it| it.value.as_local().is_some());
            places
                .extend(locals.filter(|it| zero(&it.ty).is_some()).map(|it| (inst.id, it.clone())));
        }
        places
    };
    // A function has one result, so a run of places stands for its first.
    Plan::in_bodies(version, places, |editor, places| {
        let (user, result) = &places[0];
        let (coloring, entry) = (Coloring::of(&editor.function), editor.function.entry());
        for block in editor.blocks() {
            let is_in_body = coloring.colors(block.id).iter().all(|it| Some(*it) == entry);
            let ends_here =
                is_in_body && block.position(*user).is_some() && block.successors().is_empty();
            if ends_here || block.terminator().is_some_and(|it| it.opcode == Opcode::Ret) {
                editor.end(block.id, vec![Inst::ret(Some(result.clone()))], None);
            }
        }
        editor.delete(|inst| inst.id == *user);
        editor.signature.result = Some(result.ty.clone());
    })
}

pub(super) fn arguments(version: &Version) -> Plan {
    let is_alone = is_alone(version);
    let places = |function: &Function| {
        let may_grow = is_alone(function) && !function.header().signature.variadic;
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
