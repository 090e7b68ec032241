//! Integer operations on scalars, with LLVM's rules for poison.

use cfgscope_analysis::DataLayout;
use cfgscope_ir::{Flags, IntPredicate, Opcode, Operand, Type};

use super::datum::{Datum, mask, signed};
use super::record::End;

/// The result of an addition, a subtraction or a multiplication.
pub(super) struct Wrapped {
    pub value: u128,
    pub overflows_signed: bool,
    pub overflows_unsigned: bool,
}

pub(super) fn wrapping(opcode: Opcode, a: u128, b: u128, width: u32) -> Wrapped {
    let (x, y) = (signed(a, width), signed(b, width));
    let ((value, carries), exact) = match opcode {
        Opcode::Add => (a.overflowing_add(b), x.checked_add(y)),
        Opcode::Sub => (a.overflowing_sub(b), x.checked_sub(y)),
        _ => (a.overflowing_mul(b), x.checked_mul(y)),
    };
    Wrapped {
        value: value & mask(width),
        overflows_signed: exact != Some(signed(value, width)),
        overflows_unsigned: carries || value > mask(width),
    }
}

fn unless(is_poison: bool, datum: Datum) -> Datum {
    if is_poison { Datum::Poison } else { datum }
}

/// The result when not all operands are defined.
pub(super) fn unknown<'a>(operands: impl IntoIterator<Item = &'a Datum>, width: u32) -> Datum {
    unless(operands.into_iter().any(|it| *it == Datum::Poison), Datum::undef(width))
}

pub(super) fn binary(
    opcode: Opcode,
    flags: Flags,
    left: &Datum,
    right: &Datum,
    width: u32,
) -> Result<Datum, End> {
    use Opcode::*;
    if matches!(opcode, UDiv | SDiv | URem | SRem) {
        return divide(opcode, flags, left, right, width);
    }
    let (&Datum::Bits { value: a, undef: a_undef }, &Datum::Bits { value: b, undef: b_undef }) =
        (left, right)
    else {
        return Ok(Datum::Poison);
    };
    let undef = a_undef | b_undef;
    Ok(match opcode {
        And => Datum::partial(a & b, undef & (a | a_undef) & (b | b_undef), width),
        Or => unless(
            flags.contains(Flags::DISJOINT) && a & b != 0,
            Datum::partial(a | b, undef & !(a | b), width),
        ),
        Xor => Datum::partial(a ^ b, undef, width),
        Shl | LShr | AShr if b_undef != 0 || b >= width.min(128).into() => Datum::Poison,
        Shl => {
            let value = (a << b) & mask(width);
            let loses_sign = a_undef == 0 && signed(value, width) >> b != signed(a, width);
            let is_poison = (flags.contains(Flags::NUW) && value >> b != a)
                || (flags.contains(Flags::NSW) && loses_sign);
            unless(is_poison, Datum::partial(value, a_undef << b, width))
        }
        LShr | AShr => {
            let shift = |bits| {
                if opcode == AShr { (signed(bits, width) >> b).cast_unsigned() } else { bits >> b }
            };
            unless(
                flags.contains(Flags::EXACT) && a & mask(b as u32) != 0,
                Datum::partial(shift(a), shift(a_undef), width),
            )
        }
        Mul if *left == Datum::ZERO || *right == Datum::ZERO => Datum::ZERO,
        _ => {
            let Wrapped { value, overflows_signed, overflows_unsigned } =
                wrapping(opcode, a, b, width);
            let is_poison = (flags.contains(Flags::NSW) && overflows_signed)
                || (flags.contains(Flags::NUW) && overflows_unsigned);
            // An undefined bit can only carry upward.
            unless(
                is_poison && undef == 0,
                Datum::partial(value, undef | undef.wrapping_neg(), width),
            )
        }
    })
}

fn divide(
    opcode: Opcode,
    flags: Flags,
    left: &Datum,
    right: &Datum,
    width: u32,
) -> Result<Datum, End> {
    let b = right.known().ok_or(End::Undefined("divides by an undefined value"))?;
    if b == 0 {
        return Err(End::Undefined("divides by zero"));
    }
    let Some(a) = left.known() else { return Ok(unknown([left], width)) };
    let (x, y) = (signed(a, width), signed(b, width));
    let (quotient, remainder) = match opcode {
        Opcode::UDiv | Opcode::URem => (a / b, a % b),
        _ if y == -1 && a == mask(width) / 2 + 1 => {
            return Err(End::Undefined("overflows in a division"));
        }
        _ => (x.wrapping_div(y).cast_unsigned(), x.wrapping_rem(y).cast_unsigned()),
    };
    Ok(match opcode {
        Opcode::URem | Opcode::SRem => Datum::int(remainder, width),
        _ => unless(flags.contains(Flags::EXACT) && remainder != 0, Datum::int(quotient, width)),
    })
}

pub(super) fn compare(
    predicate: IntPredicate,
    flags: Flags,
    left: &Datum,
    right: &Datum,
    width: u32,
) -> Datum {
    let Some((a, b)) = left.known().zip(right.known()) else {
        return match (predicate, left, right) {
            (
                IntPredicate::Eq | IntPredicate::Ne,
                Datum::Bits { value: a, undef: x },
                Datum::Bits { value: b, undef: y },
            ) if (a ^ b) & !(x | y) != 0 => (predicate == IntPredicate::Ne).into(),
            _ => unknown([left, right], 1),
        };
    };
    let (x, y) = (signed(a, width), signed(b, width));
    let order = if predicate.is_signed() { x.cmp(&y) } else { a.cmp(&b) };
    unless(flags.contains(Flags::SAMESIGN) && (x < 0) != (y < 0), predicate.holds(order).into())
}

/// A cast that only adds or drops high bits.
pub(super) fn resize(opcode: Opcode, flags: Flags, datum: &Datum, from: u32, to: u32) -> Datum {
    let &Datum::Bits { value, undef } = datum else { return Datum::Poison };
    let widen =
        |bits| if opcode == Opcode::SExt { signed(bits, from).cast_unsigned() } else { bits };
    let is_poison = (flags.contains(Flags::NNEG) && signed(value, from) < 0)
        || (flags.contains(Flags::NUW) && value > mask(to))
        || (flags.contains(Flags::NSW) && undef == 0 && signed(value, to) != signed(value, from));
    unless(is_poison, Datum::partial(widen(value), widen(undef), to))
}

/// The same bits, as lanes of another width.
pub(super) fn regroup(datum: &Datum, from: u32, to: u32, is_big_endian: bool) -> Vec<Datum> {
    let mut lanes = match datum {
        Datum::List(lanes) => lanes.to_vec(),
        scalar => vec![scalar.clone()],
    };
    if is_big_endian {
        lanes.reverse();
    }
    let bit = |lane: &Datum, index: u32| match lane {
        Datum::Bits { value, undef } => Some((value >> index & 1, undef >> index & 1)),
        _ => None,
    };
    let bits: Vec<_> =
        lanes.iter().flat_map(|lane| (0..from.min(128)).map(|index| bit(lane, index))).collect();
    let join = |bits: &[Option<(u128, u128)>]| {
        let sum = bits
            .iter()
            .rev()
            .try_fold((0, 0), |sum, bit| bit.map(|bit| (sum.0 << 1 | bit.0, sum.1 << 1 | bit.1)));
        sum.map_or(Datum::Poison, |(value, undef)| Datum::partial(value, undef, to))
    };
    let mut lanes: Vec<_> = bits.chunks(to.max(1) as usize).map(join).collect();
    if is_big_endian {
        lanes.reverse();
    }
    lanes
}

/// The bytes that a getelementptr adds. `None` if an index is not defined.
pub(super) fn offset(
    layout: &DataLayout<'_>,
    element: &Type,
    operands: &[Operand],
    indices: &[Datum],
) -> Option<i128> {
    let (mut ty, mut offset) = (element, 0_i128);
    for (position, (operand, index)) in std::iter::zip(operands, indices).enumerate() {
        let index = i128::from(signed(index.known()?, layout.width(&operand.ty)) as i64);
        let step = match layout.resolve(ty) {
            _ if position == 0 => index * i128::from(layout.size(ty) as i64),
            Type::Struct { .. } => {
                let (field, at) = layout.members(ty)?.nth(usize::try_from(index).ok()?)?;
                ty = field;
                at.into()
            }
            Type::Array(_, element) | Type::Vector { element, .. } => {
                ty = element;
                index * i128::from(layout.size(ty) as i64)
            }
            // The type is not defined, so any offsets will do that keep the fields apart.
            _ => index * (64 >> position.min(3)),
        };
        offset = offset.wrapping_add(step);
    }
    Some(offset)
}
