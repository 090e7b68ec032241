//! The part of LLVM's instruction simplifier that decides branches after cloning: PHIs with one
//! value, and integer operations on constants. Algebraic identities are left alone.

use cfgscope_ir::{Detail, Inst, Opcode, Type, Value};

use super::editor::{Editor, only_value};

/// A value that already exists and can stand for the instruction.
pub(super) fn simplify(editor: &Editor<'_, '_>, inst: &Inst) -> Option<Value> {
    match (inst.opcode, &inst.operands[..]) {
        (Opcode::Phi, _) => only_value(inst).or_else(|| only_defined_value(editor, inst)),
        (Opcode::Select, [test, yes, no]) if test.ty == Type::BOOL => {
            Some(if integer(&test.value)? != 0 { yes } else { no }.value.clone())
        }
        _ if !matches!(inst.ty, Type::Int(..128)) => None,
        (Opcode::ICmp, [left, right]) => {
            let Detail::Predicate(predicate) = &inst.detail else { return None };
            compare(predicate, &left.ty, &left.value, &right.value)
        }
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

fn compare(predicate: &str, ty: &Type, left: &Value, right: &Value) -> Option<Value> {
    let number = if predicate.starts_with('u') { unsigned } else { signed };
    let order = match (left, right) {
        (Value::Poison, _) | (_, Value::Poison) => return Some(Value::Poison),
        (Value::Undef, _) | (_, Value::Undef) if matches!(predicate, "eq" | "ne") => {
            return Some(Value::Undef);
        }
        (Value::Undef, _) | (_, Value::Undef) => std::cmp::Ordering::Equal,
        _ if left == right => std::cmp::Ordering::Equal,
        _ => number(ty, left)?.cmp(&number(ty, right)?),
    };
    let holds = match predicate.trim_start_matches(['s', 'u']) {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        "gt" => order.is_gt(),
        "ge" => order.is_ge(),
        _ => return None,
    };
    Some(Value::Int(holds.into()))
}

fn arithmetic(opcode: Opcode, ty: &Type, left: &Value, right: &Value) -> Option<Value> {
    if *left == Value::Poison || *right == Value::Poison {
        return Some(Value::Poison);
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
