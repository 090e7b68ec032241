//! `float` and `double` operations on scalars. `None` means that one is not modelled.

use cfgscope_ir::{FloatPredicate, FloatType, Opcode, Type};

use super::datum::{Datum, mask, signed};

pub(super) fn decode(bits: u128, ty: &Type) -> Option<f64> {
    match ty {
        Type::Float(FloatType::Float) => Some(f32::from_bits(bits as u32).into()),
        Type::Float(FloatType::Double) => Some(f64::from_bits(bits as u64)),
        _ => None,
    }
}

pub(super) fn encode(number: f64, ty: &Type) -> Option<Datum> {
    // Which NaN an operation gives depends on the machine.
    let number = if number.is_nan() { f64::NAN } else { number };
    match ty {
        Type::Float(FloatType::Float) => Some(Datum::int((number as f32).to_bits().into(), 32)),
        Type::Float(FloatType::Double) => Some(Datum::int(number.to_bits().into(), 64)),
        _ => None,
    }
}

/// A `double` has enough digits that rounding its result again gives the right `float`.
pub(super) fn binary(opcode: Opcode, a: u128, b: u128, ty: &Type) -> Option<Datum> {
    let (a, b) = (decode(a, ty)?, decode(b, ty)?);
    let result = match opcode {
        Opcode::FAdd => a + b,
        Opcode::FSub => a - b,
        Opcode::FMul => a * b,
        Opcode::FDiv => a / b,
        _ => a % b,
    };
    encode(result, ty)
}

pub(super) fn compare(predicate: FloatPredicate, a: u128, b: u128, ty: &Type) -> Option<Datum> {
    Some(predicate.holds(decode(a, ty)?.partial_cmp(&decode(b, ty)?)).into())
}

pub(super) fn convert(opcode: Opcode, bits: u128, from: &Type, to: &Type) -> Option<Datum> {
    match (from, to) {
        (Type::Int(width), Type::Float(FloatType::Float)) => {
            let number =
                if opcode == Opcode::SiToFp { signed(bits, *width) as f32 } else { bits as f32 };
            encode(number.into(), to)
        }
        (Type::Int(width), _) if opcode == Opcode::SiToFp => {
            encode(signed(bits, *width) as f64, to)
        }
        (Type::Int(_), _) => encode(bits as f64, to),
        (_, Type::Int(width)) => {
            let (number, count) =
                (decode(bits, from)?.trunc(), 2_f64.powi((*width).min(128).cast_signed()));
            let low = if opcode == Opcode::FpToSi { -count / 2.0 } else { 0.0 };
            let value =
                if number < 0.0 { (number as i128).cast_unsigned() } else { number as u128 };
            Some(if (low..low + count).contains(&number) {
                Datum::int(value, *width)
            } else {
                Datum::Poison
            })
        }
        _ => encode(decode(bits, from)?, to),
    }
}

/// An intrinsic, by its name between `llvm.` and the types.
pub(super) fn intrinsic(name: &str, operands: &[u128], ty: &Type, width: u32) -> Option<Datum> {
    let magnitude = mask(width - 1);
    let numbers = || operands.iter().map(|bits| decode(*bits, ty)).collect::<Option<Vec<_>>>();
    let result = match (name, operands) {
        ("fabs", [a]) => return Some(Datum::int(a & magnitude, width)),
        ("copysign", [a, b]) => return Some(Datum::int(a & magnitude | b & !magnitude, width)),
        _ => match (name, &numbers()?[..]) {
            ("sqrt", [a]) => a.sqrt(),
            ("floor", [a]) => a.floor(),
            ("ceil", [a]) => a.ceil(),
            ("trunc", [a]) => a.trunc(),
            ("round", [a]) => a.round(),
            _ => return None,
        },
    };
    encode(result, ty)
}
