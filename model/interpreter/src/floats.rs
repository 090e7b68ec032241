//! `float` and `double` operations on scalars. `None` means that one is not modelled.

use cfgscope_ir::{FloatClasses, FloatPredicate, FloatType, Opcode, Type};

use super::datum::{Datum, mask, signed};

/// The values at which the laws of arithmetic fail.
pub(super) const EDGES: [f64; 8] =
    [0.0, -0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.1, f32::MAX as f64, f64::MAX];

/// Empty for what is no float, or has a format of its own.
pub(super) fn class(bits: u128, ty: &Type) -> FloatClasses {
    use FloatClasses as Class;
    let (exponent_width, fraction_width) = match ty {
        Type::Float(FloatType::Half) => (5, 10),
        Type::Float(FloatType::BFloat) => (8, 7),
        Type::Float(FloatType::Float) => (8, 23),
        Type::Float(FloatType::Double) => (11, 52),
        Type::Float(FloatType::Fp128) => (15, 112),
        _ => return Class::empty(),
    };
    let (exponent, fraction) =
        (bits >> fraction_width & mask(exponent_width), bits & mask(fraction_width));
    let by_sign = match (exponent, fraction) {
        (0, 0) => [Class::POSITIVE_ZERO, Class::NEGATIVE_ZERO],
        (0, _) => [Class::POSITIVE_SUBNORMAL, Class::NEGATIVE_SUBNORMAL],
        _ if exponent != mask(exponent_width) => [Class::POSITIVE_NORMAL, Class::NEGATIVE_NORMAL],
        (_, 0) => [Class::POSITIVE_INFINITY, Class::NEGATIVE_INFINITY],
        _ if fraction >> (fraction_width - 1) == 1 => [Class::QUIET_NAN; 2],
        _ => [Class::SIGNALING_NAN; 2],
    };
    by_sign[(bits >> (exponent_width + fraction_width) & 1) as usize]
}

fn member_type(ty: &Type, index: usize) -> &Type {
    match ty {
        Type::Struct { fields, .. } => fields.get(index).unwrap_or(ty),
        Type::Array(_, element) | Type::Vector { element, .. } => element,
        // Its fields are not at hand, and are most likely doubles if they look like a NaN.
        _ => &Type::Float(FloatType::Double),
    }
}

pub(super) fn holds_nan(datum: &Datum, ty: &Type) -> bool {
    match datum {
        Datum::List(members) => {
            members.iter().enumerate().any(|(index, it)| holds_nan(it, member_type(ty, index)))
        }
        _ => datum.known().and_then(|bits| decode(bits, ty)).is_some_and(f64::is_nan),
    }
}

/// The same value, with every NaN made the same.
pub(super) fn with_one_nan(datum: Datum, ty: &Type) -> Datum {
    match &datum {
        _ if matches!(ty, Type::Named(_)) || !holds_nan(&datum, ty) => datum,
        Datum::List(members) => members
            .iter()
            .enumerate()
            .map(|(index, it)| with_one_nan(it.clone(), member_type(ty, index)))
            .collect(),
        _ => encode(f64::NAN, ty).unwrap_or(datum),
    }
}

pub(super) const WITH_LEEWAY: [&str; 4] = ["fmuladd", "minnum", "maxnum", "copysign"];

/// Whether an intrinsic may give another result than [`intrinsic`] does.
pub(super) fn has_leeway(name: &str, operands: &[u128], ty: &Type) -> bool {
    let numbers: Vec<_> = operands.iter().filter_map(|bits| decode(*bits, ty)).collect();
    let is_signaling = |bits: &u128| class(*bits, ty) == FloatClasses::SIGNALING_NAN;
    match (name, &numbers[..]) {
        ("fmuladd", _) => intrinsic("fma", operands, ty, 64) != intrinsic(name, operands, ty, 64),
        ("minnum" | "maxnum", [a, b]) => {
            (*a == 0.0 && *b == 0.0) || operands.iter().any(is_signaling)
        }
        ("copysign", [_, sign]) => sign.is_nan(),
        _ => false,
    }
}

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
        ("is", [a, classes]) if !class(*a, ty).is_empty() => {
            return Some((u128::from(class(*a, ty).bits()) & classes != 0).into());
        }
        ("fmuladd", [a, b, c]) => {
            return binary(Opcode::FAdd, binary(Opcode::FMul, *a, *b, ty)?.known()?, *c, ty);
        }
        _ => match (name, &numbers()?[..]) {
            ("sqrt", [a]) => a.sqrt(),
            ("floor", [a]) => a.floor(),
            ("ceil", [a]) => a.ceil(),
            ("trunc", [a]) => a.trunc(),
            ("round", [a]) => a.round(),
            ("rint" | "nearbyint" | "roundeven", [a]) => a.round_ties_even(),
            ("fma", &[a, b, c]) if *ty == Type::Float(FloatType::Float) => {
                (a as f32).mul_add(b as f32, c as f32).into()
            }
            ("fma", [a, b, c]) => a.mul_add(*b, *c),
            ("minimum" | "maximum", [a, b]) if a.is_nan() || b.is_nan() => f64::NAN,
            ("minnum" | "maxnum", [a, b] | [b, a]) if a.is_nan() => *b,
            ("minimum" | "minnum", [a, b]) => std::cmp::min_by(*a, *b, f64::total_cmp),
            ("maximum" | "maxnum", [a, b]) => std::cmp::max_by(*a, *b, f64::total_cmp),
            _ => return None,
        },
    };
    encode(result, ty)
}
