//! The library functions and constrained operations that are run, as optimizers often fold them.

use cfgscope_ir::{FloatPredicate, Inst, Opcode, Type};

use super::datum::Datum;
use super::floats;
use super::machine::Machine;
use super::record::End;

/// The longest string that is measured.
const MAX_LENGTH: u64 = 4096;

impl Machine<'_, '_> {
    /// `None` if the call has to be opaque.
    pub(super) fn builtin(
        &mut self,
        name: &str,
        inst: &Inst,
        data: &[Datum],
    ) -> Result<Option<Datum>, End> {
        let size = data.get(2).and_then(Datum::known).map(|size| size as u64);
        self.is_null_valid = false;
        match (name, data, size) {
            ("strlen", [text], _) if matches!(inst.ty, Type::Int(_)) => {
                return Ok(self.length(text));
            }
            _ if !inst.ty.is_pointer() => return Ok(None),
            ("memcpy" | "memmove" | "mempcpy" | "memset", [_, _, _], Some(0)) => {}
            ("memcpy" | "mempcpy", [to, from, _], Some(size)) => self.copy_apart(to, from, size)?,
            ("memmove", [to, from, _], Some(size)) => self.copy(to, from, size)?,
            ("memset", [to, byte, _], Some(size)) => self.set(to, byte, size)?,
            _ => return Ok(None),
        }
        let end = data[0].address().zip(size).filter(|_| name == "mempcpy");
        Ok(Some(end.map_or(data[0].clone(), |(to, size)| to.plus(size).into())))
    }

    /// That of a constant string.
    fn length(&self, text: &Datum) -> Option<Datum> {
        let start = text.address()?;
        self.program.symbol(start.object()).filter(|it| it.is_constant)?;
        let mut bytes =
            (0..self.room(start).min(MAX_LENGTH)).map_while(|at| self.byte_at(start.plus(at)));
        Some(Datum::int(bytes.position(|byte| byte.datum() == Datum::ZERO)? as u128, 64))
    }

    /// An operation such as `llvm.experimental.constrained.fadd`, where it rounds as usual and its
    /// exceptions do not count.
    pub(super) fn constrained(
        &mut self,
        operation: &str,
        inst: &Inst,
        data: &[Datum],
    ) -> Option<Datum> {
        let texts = inst.arguments().iter().filter(|it| it.ty == Type::Metadata);
        let modes: Vec<_> =
            texts.filter_map(|it| it.value.as_constant()?.text.split('"').nth(1)).collect();
        let is_usual = |mode: &&str| {
            matches!(
                *mode,
                "round.tonearest" | "round.dynamic" | "fpexcept.ignore" | "fpexcept.maytrap"
            ) || FloatPredicate::from_word(mode).is_some()
        };
        let count = data.len().checked_sub(modes.len()).filter(|_| modes.iter().all(is_usual))?;
        let bits: Vec<_> = data[..count].iter().map(Datum::known).collect::<Option<_>>()?;
        let source = &inst.arguments().first()?.ty;
        let result = match (Opcode::from_word(operation), &bits[..]) {
            (Some(opcode), [a, b]) if opcode.is_binary() => floats::binary(opcode, *a, *b, source),
            (Some(opcode), [a]) if opcode.is_cast() => {
                floats::convert(opcode, *a, source, &inst.ty)
            }
            (_, [a, b]) if operation.starts_with("fcmp") => {
                floats::compare(FloatPredicate::from_word(modes.first()?)?, *a, *b, source)
            }
            _ => None,
        }?;
        self.has_made_nan |= floats::holds_nan(&result, &inst.ty);
        Some(result)
    }
}
