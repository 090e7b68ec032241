//! The intrinsics that optimizers add to code or take out of it. All others are opaque calls.

use cfgscope_ir::{AtomicOperation, Flags, Inst, Opcode, Type};

use super::datum::{Datum, mask, signed};
use super::frame::Frame;
use super::machine::Machine;
use super::record::{Doubt, End};
use super::world::Wish;
use super::{arithmetic, floats, unwind};

impl Machine<'_, '_> {
    /// `None` if the callee is not one of those modelled.
    pub(super) fn intrinsic(
        &mut self,
        frame: &Frame<'_>,
        callee: &str,
        inst: &Inst,
        data: &[Datum],
    ) -> Result<Option<Datum>, End> {
        let Some(name) = callee.strip_prefix("llvm.") else { return Ok(None) };
        let words: Vec<&str> = name.split('.').collect();
        match (&words[..], data) {
            (["memcpy" | "memmove" | "memset", form, ..], [_, _, _, ..]) if *form != "pattern" => {
                self.transfer(frame, &words, inst, data)?;
            }
            (["lifetime", ..], [.., pointer]) => {
                pointer.address().into_iter().for_each(|address| self.clear(address.object()));
            }
            (["experimental", "guard"], [condition, ..]) => match condition.known() {
                Some(0) => return Err(End::Deoptimized),
                Some(_) => {}
                None => return Err(End::Undefined("branches on poison")),
            },
            (["experimental", "constrained", operation, ..], _) => {
                return Ok(self.constrained(operation, inst, data));
            }
            (["experimental", "deoptimize", ..], _) => return Err(End::Deoptimized),
            (["experimental", "widenable", ..], _) => {
                self.guess("@llvm.experimental.widenable.condition", Doubt::Choice);
                return Ok(Some(true.into()));
            }
            (["assume"], [condition]) if condition.known() != Some(1) => {
                return Err(End::Undefined("breaks an assumption"));
            }
            (["assume"], _) => self.assume_bundles(frame, inst)?,
            (
                [
                    "donothing" | "sideeffect" | "prefetch" | "stacksave" | "stackrestore"
                    | "invariant",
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
            _ => {
                let (result, flags) = (
                    self.computation(&words, inst, data)?,
                    frame.code.facts(inst, self.program).flags,
                );
                return Ok(result.map(|result| self.apply_fast_math(flags, inst, data, result)));
            }
        }
        Ok(Some(Datum::ZERO))
    }

    /// A memcpy, a memmove or a memset.
    fn transfer(
        &mut self,
        frame: &Frame<'_>,
        words: &[&str],
        inst: &Inst,
        data: &[Datum],
    ) -> Result<(), End> {
        let size = data[2].known().ok_or(End::Undefined("uses an undefined size"))?;
        let size = u64::try_from(size).unwrap_or(u64::MAX);
        if words[1] != "element" && data.last().and_then(Datum::known) == Some(1) && data.len() > 3
        {
            self.guess("a volatile copy", Doubt::UnlessUnchanged);
        }
        if self.world.is_aliased && inst.attachments().any(|it| it.name.starts_with("tbaa")) {
            return Err(End::Unsupported(
                "it copies typed memory through pointers that alias".into(),
            ));
        }
        let pointers = &inst.arguments()[..if words[0] == "memset" { 1 } else { 2 }];
        self.is_null_valid = pointers.iter().any(|it| frame.code.allows_null(&it.ty));
        match words[0] {
            _ if size == 0 => Ok(()),
            "memset" => self.set(&data[0], &data[1], size),
            "memcpy" => self.copy_apart(&data[0], &data[1], size),
            _ => self.copy(&data[0], &data[1], size),
        }
    }

    fn assume_bundles(&mut self, frame: &Frame<'_>, assume: &Inst) -> Result<(), End> {
        for bundle in assume.call().iter().flat_map(|call| &call.bundles) {
            match (&*bundle.tag, assume.operands.get(bundle.operands.clone())) {
                ("nonnull", Some([pointer])) => {
                    if self.operand(frame, pointer)?.known().is_none_or(|bits| bits == 0) {
                        return Err(End::Undefined("breaks an assumption"));
                    }
                }
                ("ignore", _) => {}
                (tag, _) => self.guess(&format!("the assumption `{tag}`"), Doubt::Always),
            }
        }
        Ok(())
    }

    /// An entry holds only the low half of a distance, so the target cannot be found from it.
    fn load_relative(&mut self, table: &Datum, offset: &Datum) -> Result<Option<Datum>, End> {
        self.guess("@llvm.load.relative", Doubt::UnlessUnchanged);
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
        let scalar = |this: &mut Self, lanes: &[Datum]| {
            let bits: Vec<u128> = lanes.iter().map(|lane| lane.known().unwrap_or(1)).collect();
            let result = match source {
                Type::Int(..=128) => integer(words, &bits, width, result_width)?,
                Type::Float(_) if words.starts_with(&["is", "constant"]) => return None,
                Type::Float(_) => {
                    let result = floats::intrinsic(words[0], &bits, source, width)?;
                    if !this.program.premises.keeps_library
                        && floats::has_leeway(words[0], &bits, source)
                    {
                        this.guess(
                            &format!("the leeway of @llvm.{}", words[0]),
                            Doubt::UnlessShared,
                        );
                    }
                    this.has_made_nan |= floats::holds_nan(&result, source);
                    result
                }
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
            _ => self.lanewise(&inst.ty, data, |this, lanes| Ok(scalar(this, lanes))),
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
