//! Instructions other than PHIs, calls and terminators.

use cfgscope_compare::hash;
use cfgscope_ir::{Detail, Flags, Inst, Opcode, Piece, Type};

use super::aggregates::Aggregates;
use super::datum::{Datum, signed};
use super::machine::{Frame, Machine};
use super::record::End;
use super::world::Wish;
use super::{arithmetic, floats, intrinsics};

impl Machine<'_> {
    pub(super) fn execute(&mut self, frame: &Frame<'_>, inst: &Inst) -> Result<Datum, End> {
        match inst.opcode {
            Opcode::Call => return self.call(frame, inst),
            opcode if opcode.is_pad() => return self.enter_pad(frame, inst),
            _ => {}
        }
        let (layout, data) = (&self.program.layout, self.operands(frame, &inst.operands)?);
        let traits = frame.code.traits(inst, self.program.vocabularies);
        let wish = || Wish {
            favorites: frame.code.favorites_of(inst.id),
            promise: traits.effects.result,
            name: None,
        };
        if traits.flags.intersects(Flags::FAST) {
            self.guess("fast-math flags");
        }
        match (inst.opcode, &inst.detail, &data[..]) {
            (Opcode::Alloca, Detail::Element(ty), _) => {
                let count = data
                    .first()
                    .map_or(Some(1), Datum::known)
                    .ok_or(End::Undefined("allocates an undefined size"))?;
                let name = frame.code.function.value(inst.id).name.clone();
                Ok(self.allocate(name, layout.size(ty).saturating_mul(count as u64)).into())
            }
            (Opcode::Load, _, [pointer]) => {
                let (promise, datum) =
                    (traits.effects.result, self.load(pointer, &inst.ty, wish())?);
                match promise.enforce(datum, layout.width(&inst.ty)) {
                    datum if promise.is_defined && !datum.is_defined() => {
                        Err(End::Undefined("loads an undefined value"))
                    }
                    datum => Ok(datum),
                }
            }
            (Opcode::Store, _, [datum, pointer]) => {
                self.store(pointer, &inst.operands[0].ty, datum).map(|()| Datum::ZERO)
            }
            (Opcode::Fence, ..) => Ok(Datum::ZERO),
            (Opcode::CmpXchg, _, [pointer, expected, new]) => {
                let old = self.load(pointer, &inst.operands[1].ty, wish())?;
                if old == *expected {
                    self.store(pointer, &inst.operands[1].ty, new)?;
                }
                Ok(Datum::from_iter([old.clone(), (old == *expected).into()]))
            }
            (Opcode::AtomicRmw, _, [pointer, operand]) => {
                let old = self.load(pointer, &inst.ty, wish())?;
                let apply = |operation| {
                    intrinsics::atomic(operation, &old, operand, layout.width(&inst.ty))
                };
                let new = match inst.atomic_operation().and_then(apply) {
                    Some(new) => new,
                    None => self.unmodeled(frame, inst, &[old.clone(), operand.clone()])?,
                };
                self.store(pointer, &inst.ty, &new).map(|()| old)
            }
            (Opcode::Freeze, _, [datum]) => {
                if !datum.is_defined() {
                    self.guess("freeze");
                }
                Ok(datum.frozen())
            }
            (Opcode::Select, _, [condition @ (Datum::Bits { .. } | Datum::Poison), a, b]) => {
                match condition.known() {
                    Some(bit) => Ok(if bit == 0 { b.clone() } else { a.clone() }),
                    None if a == b && *condition != Datum::Poison => Ok(a.clone()),
                    None => layout.build(&inst.ty, 0, &mut |ty, _| {
                        Ok(arithmetic::unknown([condition], layout.width(ty)))
                    }),
                }
            }
            (Opcode::ExtractValue, Detail::Indices(path), [whole]) => {
                Ok(path.iter().fold(whole, |datum, index| datum.member(*index as usize)).clone())
            }
            (Opcode::InsertValue, Detail::Indices(path), [whole, part]) => {
                Ok(replaced(whole, path, part))
            }
            (Opcode::ExtractElement, _, [vector, index]) => {
                Ok(lane(index).map_or(&Datum::Poison, |index| vector.member(index)).clone())
            }
            (Opcode::InsertElement, _, [vector @ Datum::List(lanes), part, index]) => {
                Ok(match lane(index) {
                    Some(index) if index < lanes.len() => replaced(vector, &[index as u64], part),
                    _ => lanes.iter().map(|_| Datum::Poison).collect(),
                })
            }
            (Opcode::ShuffleVector, _, [Datum::List(a), Datum::List(b), Datum::List(picks)]) => {
                let pick = |index| a.iter().chain(b.iter()).nth(lane(index)?).cloned();
                Ok(picks.iter().map(|index| pick(index).unwrap_or(Datum::Poison)).collect())
            }
            (Opcode::BitCast, _, [datum])
                if layout.width(&inst.operands[0].ty).max(layout.width(&inst.ty)) <= 128 =>
            {
                let (from, to) = (layout.width(&inst.operands[0].ty), layout.width(&inst.ty));
                let mut lanes =
                    arithmetic::regroup(datum, from, to, layout.is_big_endian).into_iter();
                layout.build(&inst.ty, 0, &mut |_, _| Ok(lanes.next().unwrap_or(Datum::Poison)))
            }
            _ => match self
                .lanewise(&inst.ty, &data, |this, lanes| this.compute(inst, traits.flags, lanes))?
            {
                Some(datum) => Ok(datum),
                None => self.unmodeled(frame, inst, &data),
            },
        }
    }

    /// Applies an operation to scalars, or to each lane of vectors. `None` if it is not modelled.
    pub(super) fn lanewise(
        &mut self,
        ty: &Type,
        data: &[Datum],
        mut operation: impl FnMut(&mut Self, &[Datum]) -> Result<Option<Datum>, End>,
    ) -> Result<Option<Datum>, End> {
        match self.program.layout.resolve(ty) {
            Type::Vector { scalable: true, .. } => Ok(None),
            Type::Vector { length, .. } => {
                self.spend(*length as usize / 4)?;
                let lanes = |index| {
                    data.iter().map(|datum| datum.member(index).clone()).collect::<Vec<_>>()
                };
                (0..*length as usize).map(|index| operation(self, &lanes(index))).collect()
            }
            _ => operation(self, data),
        }
    }

    /// One lane of an instruction that does nothing but give a result.
    fn compute(&mut self, inst: &Inst, flags: Flags, data: &[Datum]) -> Result<Option<Datum>, End> {
        use Opcode::*;
        let layout = &self.program.layout;
        let Some(source) = inst.operands.first().map(|it| layout.resolve(&it.ty).scalar()) else {
            return Ok(None);
        };
        let (from, to) = (layout.width(source), layout.width(&inst.ty));
        if from.max(to) > 128 {
            return Ok(None);
        }
        let result = match (inst.opcode, &inst.detail, data) {
            (
                Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor,
                _,
                [a, b],
            ) => Some(arithmetic::binary(inst.opcode, flags, a, b, to)?),
            (_, &Detail::IntPredicate(predicate), [a, b]) => {
                Some(arithmetic::compare(predicate, flags, a, b, from))
            }
            (Trunc | ZExt | SExt | PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast, _, [a]) => {
                if (inst.opcode == IntToPtr && from < to) || (inst.opcode == PtrToInt && from > to)
                {
                    self.guess("addresses as narrow integers");
                }
                Some(arithmetic::resize(inst.opcode, flags, a, from, to))
            }
            (Select, _, [condition, a, b]) => {
                let pick = |bit| if bit == 0 { b.clone() } else { a.clone() };
                Some(condition.known().map_or_else(|| arithmetic::unknown([condition], to), pick))
            }
            (GetElementPtr, Detail::Element(element), _) => {
                Some(self.element_pointer(inst, flags, element, data))
            }
            (Unknown | VaArg, ..) => None,
            _ => match data.iter().map(Datum::known).collect::<Option<Vec<_>>>() {
                Some(bits) => self.compute_float(inst, flags, source, &bits),
                None => Some(arithmetic::unknown(data, to)),
            },
        };
        Ok(result)
    }

    fn compute_float(
        &mut self,
        inst: &Inst,
        flags: Flags,
        source: &Type,
        bits: &[u128],
    ) -> Option<Datum> {
        let (ty, width) = (inst.ty.scalar(), self.program.layout.width(source));
        let result = match (inst.opcode, &inst.detail, bits) {
            (Opcode::FNeg, _, [a]) => Datum::int(a ^ 1 << (width - 1), width),
            (_, &Detail::FloatPredicate(predicate), [a, b]) => {
                floats::compare(predicate, *a, *b, source)?
            }
            (Opcode::UiToFp, _, [a]) if flags.contains(Flags::NNEG) && signed(*a, width) < 0 => {
                Datum::Poison
            }
            (opcode, _, [a, b]) if opcode.is_binary() => floats::binary(opcode, *a, *b, source)?,
            (opcode, _, [a]) if opcode.is_cast() => floats::convert(opcode, *a, source, ty)?,
            _ => return None,
        };
        if result.known().and_then(|bits| floats::decode(bits, ty)).is_some_and(f64::is_nan) {
            self.guess("the bits of a NaN");
        }
        Some(result)
    }

    fn element_pointer(
        &mut self,
        inst: &Inst,
        flags: Flags,
        element: &Type,
        data: &[Datum],
    ) -> Datum {
        let layout = &self.program.layout;
        if matches!(layout.resolve(element), Type::Named(_)) {
            self.guess("types that are not defined");
        }
        let offset = arithmetic::offset(layout, element, &inst.operands[1..], &data[1..]);
        let Some((base, offset)) = data[0].address().zip(offset) else {
            return arithmetic::unknown(data, 64);
        };
        let address = base.plus(offset as u64);
        let is_inside = offset.unsigned_abs() < 1 << 31
            && base.0 != 0
            && address.object() == base.object()
            && self
                .size_of(base.object())
                .is_none_or(|size| address.offset().cast_unsigned() <= size);
        let is_poison = (flags.contains(Flags::INBOUNDS) && offset != 0 && !is_inside)
            || (flags.contains(Flags::NUW) && address < base);
        if is_poison { Datum::Poison } else { address.into() }
    }

    /// A result that depends only on what the instruction says and on its operands.
    fn unmodeled(&mut self, frame: &Frame<'_>, inst: &Inst, data: &[Datum]) -> Result<Datum, End> {
        let text = inst.pieces().into_iter().next();
        let word =
            if let Some(Piece::Text(text)) = text { text.trim() } else { inst.opcode.word() };
        self.guess(&format!("`{word}`"));
        // Each va_arg takes another argument.
        let turn = (inst.opcode == Opcode::VaArg).then(|| self.allocate(None, 0));
        let wish = Wish { favorites: frame.code.favorites_of(inst.id), ..Wish::default() };
        self.world.answer(&self.program.layout, hash((word, data, turn)), &inst.ty, wish)
    }
}

fn lane(index: &Datum) -> Option<usize> {
    usize::try_from(index.known()?).ok()
}

fn replaced(whole: &Datum, path: &[u64], part: &Datum) -> Datum {
    match (path.split_first(), whole) {
        (Some((index, rest)), Datum::List(members)) => {
            let member = |(old, at): (&Datum, u64)| {
                if at == *index { replaced(old, rest, part) } else { old.clone() }
            };
            members.iter().zip(0..).map(member).collect()
        }
        // Broken IR could otherwise nest a value ever deeper in itself.
        (None, _) if has_same_shape(whole, part) => part.clone(),
        _ => whole.clone(),
    }
}

fn has_same_shape(a: &Datum, b: &Datum) -> bool {
    match (a, b) {
        (Datum::List(a), Datum::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| has_same_shape(a, b))
        }
        _ => !matches!(a, Datum::List(_)) && !matches!(b, Datum::List(_)),
    }
}
