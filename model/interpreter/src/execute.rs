//! Instructions other than PHIs, calls and terminators.

use cfgscope_compare::hash;
use cfgscope_ir::{Detail, Flags, FloatClasses, Inst, Opcode, Operand, Piece, Type};

use super::aggregates::Aggregates;
use super::datum::{Datum, signed};
use super::frame::Frame;
use super::machine::Machine;
use super::record::{Doubt, End};
use super::wave::Role;
use super::world::{Initial, Wish};
use super::{arithmetic, floats, offsets};

impl Machine<'_, '_> {
    pub(super) fn execute(&mut self, frame: &Frame<'_>, inst: &Inst) -> Result<Datum, End> {
        match inst.opcode {
            Opcode::Call => return self.call(frame, inst),
            opcode if opcode.is_pad() => return self.enter_pad(frame, inst),
            _ => {}
        }
        let (facts, data) =
            (frame.code.facts(inst, self.program), self.operands(frame, &inst.operands)?);
        match inst.opcode {
            Opcode::Load
                if let (Role::Query(query, axis), Some(seat)) = (facts.role, self.seat) =>
            {
                self.query(seat, (query, axis), inst, &[])
            }
            Opcode::Load | Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw => {
                self.access(frame, inst, facts, &data)
            }
            Opcode::Fence => self.fence(facts.ordering).map(|()| Datum::ZERO),
            _ => {
                let result = self.evaluate(frame, inst, facts.flags, &data)?;
                // The arm that a select does not pick may be anything.
                let inputs = if inst.opcode == Opcode::Select { &[][..] } else { &data };
                Ok(self.apply_fast_math(facts.flags, inst, inputs, result))
            }
        }
    }

    /// `nnan` and `ninf` make poison. The other flags allow results that are not modelled.
    pub(super) fn apply_fast_math(
        &mut self,
        flags: Flags,
        inst: &Inst,
        inputs: &[Datum],
        result: Datum,
    ) -> Datum {
        if !flags.intersects(Flags::FAST) {
            return result;
        } else if flags.intersects(self.inexact_flags()) {
            self.guess("fast-math flags", Doubt::Always);
        }
        let mut excluded = FloatClasses::empty();
        excluded.set(
            FloatClasses::QUIET_NAN | FloatClasses::SIGNALING_NAN,
            flags.contains(Flags::NNAN),
        );
        excluded.set(
            FloatClasses::POSITIVE_INFINITY | FloatClasses::NEGATIVE_INFINITY,
            flags.contains(Flags::NINF),
        );
        let operands = if inst.call().is_some() { inst.arguments() } else { &inst.operands };
        let lane = |index: usize| {
            let typed = std::iter::zip(inputs, operands).map(|(datum, it)| (datum, &it.ty));
            let is_excluded = typed.chain([(&result, &inst.ty)]).any(|(datum, ty)| {
                let bits = datum.member(index).known();
                bits.is_some_and(|bits| excluded.intersects(floats::class(bits, ty.scalar())))
            });
            if is_excluded { Datum::Poison } else { result.member(index).clone() }
        };
        match &result {
            Datum::List(lanes) if matches!(inst.ty, Type::Vector { .. }) => {
                (0..lanes.len()).map(lane).collect()
            }
            Datum::List(_) => result,
            _ => lane(0),
        }
    }

    /// GPU compilers put `contract` on every operation, and few passes act on it.
    pub(super) fn inexact_flags(&self) -> Flags {
        let mut flags = Flags::FAST - Flags::NNAN - Flags::NINF;
        flags.set(
            Flags::CONTRACT,
            self.program.premises.kernel.as_ref().is_none_or(|it| it.may_contract),
        );
        flags
    }

    /// Notes that a value's bits get out, which matters if it is a NaN that an operation made.
    pub(super) fn expose_bits(&mut self, datum: &Datum, ty: &Type) {
        if self.has_made_nan && floats::holds_nan(datum, ty) {
            self.guess("the bits of a NaN", Doubt::Quiet);
        }
    }

    fn evaluate(
        &mut self,
        frame: &Frame<'_>,
        inst: &Inst,
        flags: Flags,
        data: &[Datum],
    ) -> Result<Datum, End> {
        let layout = &self.program.layout;
        match (inst.opcode, &inst.detail, data) {
            (Opcode::Alloca, Detail::Element(ty), _) => {
                let count = data
                    .first()
                    .map_or(Some(1), Datum::known)
                    .ok_or(End::Undefined("allocates an undefined size"))?;
                let name = frame.code.function.value(inst.id).name.clone();
                Ok(self
                    .allocate(
                        name,
                        layout.size(ty).saturating_mul(count as u64),
                        Initial::Undefined,
                    )
                    .into())
            }
            (Opcode::Freeze, _, [datum]) => {
                if !datum.is_defined() {
                    self.guess("freeze", Doubt::Choice);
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
                self.expose_bits(datum, &inst.operands[0].ty);
                let mut lanes =
                    arithmetic::regroup(datum, from, to, layout.is_big_endian).into_iter();
                layout.build(&inst.ty, 0, &mut |_, _| Ok(lanes.next().unwrap_or(Datum::Poison)))
            }
            _ => match self
                .lanewise(&inst.ty, data, |this, lanes| this.compute(frame, inst, flags, lanes))?
            {
                Some(datum) => Ok(datum),
                None => self.unmodeled(frame, inst, data),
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
    fn compute(
        &mut self,
        frame: &Frame<'_>,
        inst: &Inst,
        flags: Flags,
        data: &[Datum],
    ) -> Result<Option<Datum>, End> {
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
                    self.guess("addresses as narrow integers", Doubt::UnlessUnchanged);
                }
                Some(arithmetic::resize(inst.opcode, flags, a, from, to))
            }
            (Select, _, [condition, a, b]) => {
                let pick = |bit| if bit == 0 { b.clone() } else { a.clone() };
                Some(condition.known().map_or_else(|| arithmetic::unknown([condition], to), pick))
            }
            (GetElementPtr, Detail::Element(element), _) => {
                self.is_null_valid = frame.code.allows_null(source);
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
        self.has_made_nan |= inst.opcode != Opcode::FNeg && floats::holds_nan(&result, ty);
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
        self.rely_on_layout(element, &inst.operands[1..]);
        let offset = arithmetic::offset(layout, element, &inst.operands[1..], &data[1..]);
        let Some((base, offset)) = data[0].address().zip(offset) else {
            return arithmetic::unknown(data, 64);
        };
        let address = base.plus(offset as u64);
        let is_inside = offset.unsigned_abs() < 1 << 31
            && (base.0 != 0 || self.is_null_valid)
            && address.object() == base.object()
            && self
                .size_of(base.object())
                .is_none_or(|size| address.offset().cast_unsigned() <= size);
        let is_poison = (flags.contains(Flags::INBOUNDS) && offset != 0 && !is_inside)
            || (flags.contains(Flags::NUW) && address < base);
        if is_poison { Datum::Poison } else { address.into() }
    }

    /// Notes the use of an offset that is made up, where a pass may have used the true one.
    pub(super) fn rely_on_layout(&mut self, element: &Type, indices: &[Operand]) {
        let doubtful = &self.program.premises.doubtful_offsets;
        if !doubtful.is_empty() && doubtful.contains(&offsets::key(element, indices)) {
            self.guess(&format!("the layout of {element}"), Doubt::Always);
        }
    }

    /// A result that depends only on what the instruction says and on its operands.
    pub(super) fn unmodeled(
        &mut self,
        frame: &Frame<'_>,
        inst: &Inst,
        data: &[Datum],
    ) -> Result<Datum, End> {
        let text = inst.pieces().into_iter().next();
        let word =
            if let Some(Piece::Text(text)) = text { text.trim() } else { inst.opcode.word() };
        self.guess(&format!("`{word}`"), Doubt::UnlessUnchanged);
        // Each va_arg takes another argument.
        let turn =
            (inst.opcode == Opcode::VaArg).then(|| self.allocate(None, 0, Initial::Undefined));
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
