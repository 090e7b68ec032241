//! Exceptions, with funclet pads and with landing pads. An exception is an address, and whether a
//! clause catches it is invented once for that exception and that clause's type.

use cfgscope_compare::hash;
use cfgscope_ir::{Flags, Inst, Opcode, Operand, Type, Value};

use super::aggregates::Aggregates;
use super::datum::{Address, Datum};
use super::frame::Frame;
use super::machine::Machine;
use super::promise::Promise;
use super::record::End;
use super::world::Wish;

/// What `llvm.eh.typeid.for` gives for a type.
pub(super) fn selector(type_info: &Datum) -> Datum {
    Datum::int(u128::from(hash(type_info) % 1000 + 1), 32)
}

impl Machine<'_, '_> {
    /// Runs an invoke, a resume, a catchswitch or a cleanupret, and gives the slot that it takes.
    pub(super) fn unwind(&mut self, frame: &mut Frame<'_>, inst: &Inst) -> Result<usize, End> {
        match inst.opcode {
            Opcode::Invoke => match self.call(frame, inst) {
                Ok(result) => {
                    self.define(frame, inst, result);
                    return Ok(0);
                }
                Err(End::Unwound(exception)) => frame.exception = exception,
                Err(end) => return Err(end),
            },
            Opcode::CatchSwitch => {
                frame.set(inst.id, frame.exception.into());
                let first = inst.targets.len() - inst.handlers().len();
                for (slot, handler) in (first..).zip(inst.handlers()) {
                    let pad = frame.code.function.block(*handler).pad();
                    let clause = pad.and_then(|pad| pad.operands.get(1));
                    if clause.is_none_or(|clause| self.catches(frame, clause)) {
                        return Ok(slot);
                    }
                }
            }
            // A cleanuppad's token and a landingpad's first field hold the exception.
            _ => {
                let carried = self.operands(frame, &inst.operands)?;
                frame.exception = carried
                    .first()
                    .and_then(|it| it.member(0).address())
                    .unwrap_or(frame.exception);
            }
        }
        inst.unwind_slot().ok_or(End::Unwound(frame.exception))
    }

    fn catches(&self, frame: &Frame<'_>, clause: &Operand) -> bool {
        let type_info = self.program.constant(&clause.value, &clause.ty).ok();
        clause.value == Value::Null || self.world.rng((frame.exception, type_info)).bool()
    }

    pub(super) fn enter_pad(&mut self, frame: &Frame<'_>, inst: &Inst) -> Result<Datum, End> {
        let exception = Datum::from(frame.exception);
        if inst.opcode != Opcode::LandingPad {
            // The runtime writes the caught object to the slot that a catchpad names.
            for argument in self.operands(frame, &inst.operands)? {
                self.fill(&argument, hash(frame.exception));
            }
            return Ok(exception);
        }
        let is_filter = |clause: &Operand| matches!(clause.ty, Type::Array(..));
        let selector =
            match inst.operands.iter().find(|it| is_filter(it) || self.catches(frame, it)) {
                Some(filter) if is_filter(filter) => Datum::int(u128::MAX, 32),
                Some(clause) => selector(&self.operand(frame, clause)?),
                None if inst.has_flag(Flags::CLEANUP) => Datum::ZERO,
                None => return Err(End::Unwound(frame.exception)),
            };
        let field = |ty: &Type| if ty.is_pointer() { exception.clone() } else { selector.clone() };
        self.program.layout.build(&inst.ty, 0, &mut |ty, _| Ok(field(ty)))
    }

    /// A new exception, thrown by the call that this stands for.
    pub(super) fn exception(&mut self, call: u64) -> Result<Address, End> {
        let promise = Promise { is_nonnull: true, is_dereferenceable: true, ..Promise::default() };
        let wish = Wish { name: Some("the exception"), promise: Some(&promise), favorites: &[] };
        let pointer = self.world.answer(
            &self.program.layout,
            hash(("exception", call)),
            &Type::Ptr(0),
            wish,
        )?;
        Ok(pointer.address().unwrap_or(Address(0)))
    }
}
