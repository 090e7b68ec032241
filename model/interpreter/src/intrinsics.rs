//! The intrinsics that optimizers add to code or take out of it. All others are opaque calls.

use cfgscope_ir::{AtomicOperation, Flags, Inst, Opcode, Type};

use super::datum::{Datum, mask, signed};
use super::machine::Machine;
use super::record::End;
use super::world::Wish;
use super::{arithmetic, floats, unwind};

impl Machine<'_> {
    /// `None` if the callee is not one of those modelled.
    pub(super) fn intrinsic(
        &mut self,
        callee: &str,
        inst: &Inst,
        data: &[Datum],
    ) -> Result<Option<Datum>, End> {
        let Some(name) = callee.strip_prefix("llvm.") else { return Ok(None) };
        let words: Vec<&str> = name.split('.').collect();
        let size = |datum: &Datum| match datum.known() {
            Some(size) => Ok(u64::try_from(size).unwrap_or(u64::MAX)),
            None => Err(End::Undefined("uses an undefined size")),
        };
        match (&words[..], data) {
            (["memcpy" | "memmove" | "memset", ..], [_, _, count, ..]) if size(count)? == 0 => {}
            (["memcpy" | "memmove", ..], [to, from, count, ..]) => {
                self.copy(to, from, size(count)?)?
            }
            (["memset", ..], [to, byte, count, ..]) => self.set(to, byte, size(count)?)?,
            (["lifetime", ..], [.., pointer]) => self.clear(pointer),
            (["assume"], [condition]) if condition.known() != Some(1) => {
                return Err(End::Undefined("breaks an assumption"));
            }
            (
                [
                    "assume" | "donothing" | "sideeffect" | "prefetch" | "stacksave"
                    | "stackrestore" | "invariant",
                    ..,
                ],
                _,
            )
            | (["experimental", "noalias", ..] | ["fake", "use"] | ["pseudoprobe"], _) => {}
            (["expect" | "threadlocal" | "launder" | "strip" | "ssa", ..], [first, ..]) => {
                return Ok(Some(first.clone()));
            }
            (["eh", "typeid", ..], [type_info]) => return Ok(Some(unwind::selector(type_info))),
            (["load", "relative", ..], [table, offset]) => {
                return self.load_relative(table, offset);
            }
            _ => return self.computation(&words, inst, data),
        }
        Ok(Some(Datum::ZERO))
    }

    /// An entry holds only the low half of a distance, so the target cannot be found from it.
    fn load_relative(&mut self, table: &Datum, offset: &Datum) -> Result<Option<Datum>, End> {
        self.guess("@llvm.load.relative");
        let key = cfgscope_compare::hash((table, offset));
        self.world.answer(&self.program.layout, key, &Type::Ptr(0), Wish::default()).map(Some)
    }

    fn computation(
        &mut self,
        words: &[&str],
        inst: &Inst,
        data: &[Datum],
    ) -> Result<Option<Datum>, End> {
        let layout = &self.program.layout;
        let Some(source) = inst.arguments().first().map(|it| layout.resolve(&it.ty).scalar())
        else {
            return Ok(None);
        };
        let (width, result_width) = (layout.width(source), layout.width(&inst.ty));
        let scalar = |lanes: &[Datum]| {
            let bits: Vec<u128> = lanes.iter().map(|lane| lane.known().unwrap_or(1)).collect();
            let result = match source {
                Type::Int(..=128) => integer(words, &bits, width, result_width)?,
                Type::Float(_) => floats::intrinsic(words[0], &bits, source, width)?,
                _ => return None,
            };
            Some(if lanes.iter().all(Datum::is_defined) {
                result
            } else {
                arithmetic::unknown(lanes, result_width)
            })
        };
        match (words, data) {
            (["vector", "reduce", operation, ..], [Datum::List(lanes)])
                if matches!(source, Type::Int(..=128)) =>
            {
                let step = |sum: Option<Datum>, lane: Option<Datum>| {
                    combine(operation, &sum?, &lane?, width)
                };
                Ok(lanes.iter().cloned().map(Some).reduce(step).flatten())
            }
            ([_, "with", ..], [Datum::List(_), ..]) => Ok(None),
            _ => self.lanewise(&inst.ty, data, |_, lanes| Ok(scalar(lanes))),
        }
    }
}

/// What an atomicrmw stores.
pub(super) fn atomic(
    operation: AtomicOperation,
    old: &Datum,
    operand: &Datum,
    width: u32,
) -> Option<Datum> {
    match operation {
        AtomicOperation::Xchg => Some(operand.clone()),
        AtomicOperation::Min => combine("smin", old, operand, width),
        AtomicOperation::Max => combine("smax", old, operand, width),
        _ => combine(operation.word(), old, operand, width),
    }
}

fn combine(operation: &str, a: &Datum, b: &Datum, width: u32) -> Option<Datum> {
    match Opcode::from_word(operation) {
        Some(
            opcode @ (Opcode::Add
            | Opcode::Sub
            | Opcode::Mul
            | Opcode::And
            | Opcode::Or
            | Opcode::Xor),
        ) => arithmetic::binary(opcode, Flags::default(), a, b, width).ok(),
        _ => integer(&[operation], &[a.known()?, b.known()?], width, width),
    }
}

fn integer(words: &[&str], operands: &[u128], width: u32, result_width: u32) -> Option<Datum> {
    let (spare, lowest) = (128_u32.checked_sub(width)?, mask(width) / 2 + 1);
    let is_signed = words.first()?.starts_with('s');
    let order = |a: u128, b: u128| {
        if is_signed { signed(a, width).cmp(&signed(b, width)) } else { a.cmp(&b) }
    };
    let bits = match (words, operands) {
        (["smax" | "umax", ..], &[a, b]) => std::cmp::max_by(a, b, |a, b| order(*a, *b)),
        (["smin" | "umin", ..], &[a, b]) => std::cmp::min_by(a, b, |a, b| order(*a, *b)),
        (["scmp" | "ucmp", ..], &[a, b]) => (order(a, b) as i128).cast_unsigned(),
        (["abs", ..], &[a, 1]) if a == lowest => return Some(Datum::Poison),
        (["ctlz" | "cttz", ..], [0, 1]) => return Some(Datum::Poison),
        (["abs", ..], &[a, _]) => signed(a, width).unsigned_abs(),
        (["ctlz", ..], [a, _]) => a.leading_zeros().saturating_sub(spare).into(),
        (["cttz", ..], [a, _]) => a.trailing_zeros().min(width).into(),
        (["ctpop", ..], [a]) => a.count_ones().into(),
        (["bswap", ..], [a]) => a.swap_bytes() >> spare,
        (["bitreverse", ..], [a]) => a.reverse_bits() >> spare,
        ([name @ ("fshl" | "fshr"), ..], &[high, low, amount]) => {
            let amount = (amount % u128::from(width)) as u32;
            let left = if *name == "fshl" { amount } else { width - amount };
            high.checked_shl(left).unwrap_or(0) | low.checked_shr(width - left).unwrap_or(0)
        }
        ([name @ ("sadd" | "uadd" | "ssub" | "usub" | "smul" | "umul"), form, ..], &[a, b]) => {
            let opcode = Opcode::from_word(&name[1..])?;
            let result = arithmetic::wrapping(opcode, a, b, width);
            let overflows =
                if is_signed { result.overflows_signed } else { result.overflows_unsigned };
            match *form {
                "with" => {
                    return Some(Datum::from_iter([
                        Datum::int(result.value, width),
                        overflows.into(),
                    ]));
                }
                "sat" if !overflows => result.value,
                "sat" if is_signed => lowest - u128::from(signed(a, width) >= 0),
                "sat" => {
                    if opcode == Opcode::Add {
                        u128::MAX
                    } else {
                        0
                    }
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(Datum::int(bits, result_width))
}
