//! Where each pointer of a function points: into which object, and how far.

use cfgscope_ir::{Detail, Function, Inst, Opcode, Operand, Type, Value, ValueId};
use rustc_hash::FxHashMap;

use super::layout::Layouts;

#[derive(Clone)]
pub(super) struct Address {
    /// The pointer that this one is derived from by casts and getelementptrs.
    pub base: Value,
    /// In bytes. An index that is not constant counts as 0.
    pub offset: u64,
}

/// An instruction that uses an address, other than to derive one.
#[derive(Clone, Copy)]
pub(super) struct Touch<'a> {
    pub inst: &'a Inst,
    /// In layout order.
    pub position: usize,
    pub offset: u64,
    pub is_write: bool,
}

pub(super) struct Addresses<'a> {
    insts: FxHashMap<ValueId, &'a Inst>,
    derived: FxHashMap<ValueId, Address>,
    /// By base, in layout order.
    touches: FxHashMap<Value, Vec<Touch<'a>>>,
}

impl<'a> Addresses<'a> {
    pub(super) fn of(function: &'a Function, layouts: &mut Layouts<'_>) -> Self {
        let insts = function.insts().map(|(_, inst)| (inst.id, &**inst)).collect();
        let mut addresses =
            Self { insts, derived: FxHashMap::default(), touches: FxHashMap::default() };
        for (position, (_, inst)) in function.insts().enumerate() {
            match (inst.opcode, &inst.detail, &inst.operands[..]) {
                (Opcode::BitCast | Opcode::AddrSpaceCast, _, [from]) => {
                    addresses.derived.insert(inst.id, addresses.locate(&from.value));
                }
                (Opcode::GetElementPtr, Detail::Element(source), [from, indices @ ..]) => {
                    let mut address = addresses.locate(&from.value);
                    address.offset =
                        address.offset.wrapping_add(offset(function, layouts, source, indices));
                    addresses.derived.insert(inst.id, address);
                }
                _ if calls(inst, "llvm.lifetime") => {}
                _ => addresses.note_touches(inst, position),
            }
        }
        addresses
    }

    fn note_touches(&mut self, inst: &'a Inst, position: usize) {
        let writes = inst.opcode == Opcode::Store || calls(inst, "llvm.mem");
        for (index, operand) in
            inst.operands.iter().enumerate().filter(|(_, it)| it.ty.is_pointer())
        {
            let Address { base, offset } = self.locate(&operand.value);
            // Operand 1 is both a store's address and a call's first argument.
            let touch = Touch { inst, position, offset, is_write: writes && index == 1 };
            self.touches.entry(base).or_default().push(touch);
        }
    }

    pub(super) fn locate(&self, pointer: &Value) -> Address {
        let derived = pointer.as_local().and_then(|id| self.derived.get(&id)).cloned();
        derived.unwrap_or_else(|| {
            let global = pointer.nested().find(|value| matches!(value, Value::Global(_)));
            Address { base: global.unwrap_or(pointer).clone(), offset: 0 }
        })
    }

    pub(super) fn definition(&self, value: &Value) -> Option<&'a Inst> {
        self.insts.get(&value.as_local()?).copied()
    }

    pub(super) fn touches(&self, base: &Value) -> &[Touch<'a>] {
        self.touches.get(base).map_or(&[], Vec::as_slice)
    }
}

pub(super) fn calls(inst: &Inst, prefix: &str) -> bool {
    inst.callee_name().is_some_and(|name| name.as_str().starts_with(prefix))
}

fn offset(
    function: &Function,
    layouts: &mut Layouts<'_>,
    source: &Type,
    indices: &[Operand],
) -> u64 {
    let number =
        |index: &Operand| if let Value::Int(number) = index.value { number as u64 } else { 0 };
    let mut indices = indices.iter().map(number);
    let (mut ty, mut offset) =
        (source, indices.next().unwrap_or(0).wrapping_mul(layouts.size(source)));
    for index in indices {
        let Some(member) = function.module().member(ty, index) else { break };
        let field = layouts.fields(ty).get(index as usize).map(|field| field.offset);
        offset =
            offset.wrapping_add(field.unwrap_or_else(|| index.wrapping_mul(layouts.size(member))));
        ty = member;
    }
    offset
}
