//! The part of LLVM's instruction simplifier that decides branches after cloning: PHIs with one
//! value, integer operations on constants, and comparisons whose outcome is plain to see.

use cfgscope_ir::{Inst, IntPredicate, Opcode, Type, Value};

use super::editor::{Editor, only_value};

/// A value that already exists and can stand for the instruction.
pub(super) fn simplify(editor: &Editor<'_, '_>, inst: &Inst) -> Option<Value> {
    match (inst.opcode, &inst.operands[..]) {
        (Opcode::Phi, _) => only_value(inst).or_else(|| only_defined_value(editor, inst)),
        (Opcode::Select, [test, yes, no]) if test.ty == Type::BOOL => {
            Some(if integer(&test.value)? != 0 { yes } else { no }.value.clone())
        }
        _ if !matches!(inst.ty, Type::Int(..128)) => None,
        (Opcode::ICmp, [left, right]) => compare(inst, &left.value, &right.value)
            .or_else(|| compare_entries(editor, inst))
            .or_else(|| compare_slot(editor, inst))
            .or_else(|| repeated_test(editor, inst)),
        (Opcode::Trunc | Opcode::ZExt, [from]) => {
            Some(Value::int(&inst.ty, unsigned(&from.ty, &from.value)?))
        }
        (Opcode::SExt, [from]) => Some(Value::int(&inst.ty, signed(&from.ty, &from.value)?)),
        (opcode, [left, right]) if opcode.is_binary() => {
            arithmetic(opcode, &inst.ty, &left.value, &right.value)
        }
        _ => None,
    }
}

pub(super) fn integer(value: &Value) -> Option<i128> {
    match value {
        Value::Int(number) => Some(*number),
        Value::Zero | Value::Null => Some(0),
        _ => None,
    }
}

fn signed(ty: &Type, value: &Value) -> Option<i128> {
    integer(value).map(|number| if *ty == Type::BOOL { -number } else { number })
}

fn unsigned(ty: &Type, value: &Value) -> Option<i128> {
    match *ty {
        Type::Int(bits @ ..128) => Some(integer(value)? & (i128::MAX >> (127 - bits))),
        _ => integer(value).filter(|number| *number >= 0),
    }
}

/// An undefined entry may be taken to agree with the others, if their value is available there.
fn only_defined_value(editor: &Editor<'_, '_>, phi: &Inst) -> Option<Value> {
    let values = phi.incoming().map(|(_, value)| value).filter(|it| **it != phi.id.into());
    let mut defined = values.clone().filter(|it| !matches!(it, Value::Undef | Value::Poison));
    let first = defined.next().unwrap_or(&Value::Undef);
    // An argument may be poison, which is not a value that undef can take.
    let is_safe = |id| editor.inst(id).is_none() && !values.clone().any(|it| *it == Value::Undef);
    (defined.all(|value| value == first) && first.as_local().is_none_or(is_safe))
        .then(|| first.clone())
}

/// The outcome of comparing a PHI with a constant, if it is the same for all entries.
fn compare_entries(editor: &Editor<'_, '_>, test: &Inst) -> Option<Value> {
    let (phi, limit) = (editor.inst(test.operand(0)?.as_local()?)?, test.operand(1)?);
    integer(limit)?;
    let entries = phi.incoming().filter(|(_, value)| **value != phi.id.into());
    let mut outcomes = entries.map(|(_, value)| compare(test, value, limit));
    let first = outcomes.next()??;
    outcomes.all(|outcome| outcome.as_ref() == Some(&first)).then_some(first)
}

/// The address of a stack slot is never null.
fn compare_slot(editor: &Editor<'_, '_>, test: &Inst) -> Option<Value> {
    let slot = editor.inst(test.operand(0)?.as_local()?)?;
    let is_slot = slot.opcode == Opcode::Alloca && slot.ty.address_space() == Some(0);
    let is_equality = test.int_predicate().is_some_and(IntPredicate::is_equality);
    let is_null_test = is_equality && *test.operand(1)? == Value::Null;
    compare(test, &Value::Int(1), &Value::Null).filter(|_| is_slot && is_null_test)
}

/// The outcome of a comparison that the only way into its block has just branched on.
fn repeated_test(editor: &Editor<'_, '_>, test: &Inst) -> Option<Value> {
    let block = editor.block_of(test.id)?;
    let from = editor.only_predecessor(block)?;
    let branch = editor.terminator(from).filter(|it| it.opcode == Opcode::Br)?;
    let earlier = editor.inst(branch.operand(0)?.as_local()?)?;
    (earlier.detail == test.detail && earlier.operands == test.operands)
        .then(|| Value::Int((branch.targets[0] == block).into()))
}

/// What a comparison gives for these operands, which need not be its own.
fn compare(test: &Inst, left: &Value, right: &Value) -> Option<Value> {
    let (predicate, ty) = (test.int_predicate()?, &test.operands[0].ty);
    let number = if predicate.is_unsigned() { unsigned } else { signed };
    let order = match (left, right) {
        (Value::Poison, _) | (_, Value::Poison) => return Some(Value::Poison),
        (Value::Undef, _) | (_, Value::Undef) if predicate.is_equality() => {
            return Some(Value::Undef);
        }
        (Value::Undef, _) | (_, Value::Undef) => std::cmp::Ordering::Equal,
        _ if left == right => std::cmp::Ordering::Equal,
        _ => number(ty, left)?.cmp(&number(ty, right)?),
    };
    Some(Value::Int(predicate.holds(order).into()))
}

fn arithmetic(opcode: Opcode, ty: &Type, left: &Value, right: &Value) -> Option<Value> {
    let either = |value: Value| *left == value || *right == value;
    let other_than = |neutral| {
        [(left, right), (right, left)]
            .into_iter()
            .find(|it| *it.0 == Value::Int(neutral))
            .map(|it| it.1.clone())
    };
    let shortcut = match opcode {
        _ if either(Value::Poison) => Some(Value::Poison),
        Opcode::Add | Opcode::Xor if either(Value::Undef) => Some(Value::Undef),
        Opcode::Mul | Opcode::And if either(Value::Undef) || either(Value::Int(0)) => {
            Some(Value::Int(0))
        }
        Opcode::Add | Opcode::Or | Opcode::Xor => other_than(0),
        Opcode::Mul => other_than(1),
        _ => None,
    };
    if shortcut.is_some() {
        return shortcut;
    }
    let (left, right) = (integer(left)?, integer(right)?);
    let result = match opcode {
        Opcode::Add => left.wrapping_add(right),
        Opcode::Sub => left.wrapping_sub(right),
        Opcode::Mul => left.wrapping_mul(right),
        Opcode::And => left & right,
        Opcode::Or => left | right,
        Opcode::Xor => left ^ right,
        _ => return None,
    };
    Some(Value::int(ty, result))
}
