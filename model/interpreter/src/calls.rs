//! Calls: entered, modelled or opaque.

use std::rc::Rc;

use cfgscope_ir::{Inst, Name, Type};

use super::code::Code;
use super::datum::{Address, Datum};
use super::effects::Effects;
use super::floats;
use super::frame::Frame;
use super::machine::Machine;
use super::record::{Doubt, End};
use super::wave::Member;
use super::world::Initial;

const MAX_DEPTH: usize = 16;

/// A call, with its operands worked out.
pub(super) struct Call<'a> {
    pub inst: &'a Inst,
    pub callee: Address,
    pub name: Option<Name>,
    pub arguments: Vec<Datum>,
    pub effects: Rc<Effects>,
    /// The function to run, unless the call is opaque.
    pub body: Option<Rc<Code>>,
}

impl Call<'_> {
    /// The result, as far as it keeps the call's promises.
    pub(super) fn checked(&self, result: Datum) -> Result<Datum, End> {
        let result = self.effects.result.own.enforce(result, &self.inst.ty);
        result.ok_or(End::Undefined("gets an undefined value as `noundef`"))
    }

    pub(super) fn typed(&self, arguments: &[Datum]) -> Vec<(Type, Datum)> {
        std::iter::zip(self.inst.arguments(), arguments)
            .map(|(it, datum)| (it.ty.clone(), floats::with_one_nan(datum.clone(), &it.ty)))
            .collect()
    }
}

impl Machine<'_, '_> {
    pub(super) fn call(&mut self, frame: &Frame<'_>, inst: &Inst) -> Result<Datum, End> {
        let call = self.prepare_call(frame, inst)?;
        self.finish_call(frame, &call, &[])
    }

    pub(super) fn prepare_call<'i>(
        &mut self,
        frame: &Frame<'_>,
        inst: &'i Inst,
    ) -> Result<Call<'i>, End> {
        let callee = self.operand(frame, &inst.operands[0])?;
        let arguments = self.operands(frame, inst.arguments())?;
        // A run remembers them all.
        self.spend(arguments.len() / 16)?;
        let callee = callee
            .address()
            .filter(|it| it.0 != 0 || frame.code.is_null_valid)
            .ok_or(End::Undefined("calls an invalid pointer"))?;
        let symbol = self.program.symbol(callee.object());
        let name = symbol.as_ref().map(|symbol| &symbol.name);
        self.scan_text(name.map_or("", Name::as_str))?;
        let effects = frame.code.effects(inst, name, self.program);
        if effects.breaks_convention {
            return Err(End::Undefined("calls a function with the wrong convention"));
        }
        let body = symbol.as_ref().and_then(|symbol| self.program.body(symbol));
        let mut call = Call { inst, callee, name: name.cloned(), arguments, effects, body };
        self.pass_arguments(&mut call)?;
        Ok(call)
    }

    /// `members` are the threads that meet at it, if it is convergent and in a wave.
    pub(super) fn finish_call(
        &mut self,
        frame: &Frame<'_>,
        call: &Call<'_>,
        members: &[Member],
    ) -> Result<Datum, End> {
        let name = call.name.as_ref().map_or("", Name::as_str);
        let modeled = match self.gpu_call(frame, call, members)? {
            None => self.intrinsic(frame, name, call.inst, &call.arguments)?,
            result => result,
        };
        call.checked(match (modeled, &call.body) {
            (Some(result), _) => result,
            (None, Some(code)) => self.call_body(code, call)?,
            (None, None) => self.call_opaque(frame, call, members)?,
        })
    }

    fn pass_arguments(&mut self, call: &mut Call<'_>) -> Result<(), End> {
        let is_entered = call.body.is_some();
        let is_intrinsic = call.name.as_ref().is_some_and(|it| it.as_str().starts_with("llvm."));
        let is_library = call.effects.library.is_some() && !is_intrinsic;
        let terms = std::iter::zip(call.inst.arguments(), &call.effects.arguments);
        for (datum, (operand, terms)) in call.arguments.iter_mut().zip(terms) {
            let passed = terms.own.enforce(datum.clone(), &operand.ty);
            // What LLVM has learned of a callee shows only that the call was wrong all along.
            let is_excused = match is_library {
                true => passed.as_ref() != Some(datum) && self.world.is_replay,
                false => {
                    !self.world.is_replay
                        && !is_entered
                        && passed.is_some()
                        && terms.learned.enforce(datum.clone(), &operand.ty) != passed
                }
            };
            if is_excused {
                return Err(End::Unsupported(
                    "it passes a value that the callee does not take".into(),
                ));
            }
            *datum = passed.ok_or(End::Undefined("passes an undefined value as `noundef`"))?;
        }
        Ok(())
    }

    /// What a function that is entered gets.
    pub(super) fn arguments_for(
        &mut self,
        code: &Code,
        call: &Call<'_>,
    ) -> Result<Vec<Datum>, End> {
        let (mut arguments, effects) = (call.arguments.clone(), &call.effects);
        if self.depth == MAX_DEPTH {
            return Err(End::OutOfFuel);
        }
        let has_scopes =
            code.has_scopes || effects.arguments.iter().any(|it| it.learned.is_unaliased);
        if has_scopes && (self.world.is_aliased || self.world.stress.overwrites) {
            return Err(End::Unsupported("a callee counts on memory being left alone".into()));
        }
        if code.function.header().signature.variadic {
            self.guess("variable arguments", Doubt::Always);
        }
        for (datum, terms) in arguments.iter_mut().zip(&effects.arguments) {
            if let Some(ty) = &terms.own.copied {
                let size = self.program.layout.size(ty);
                let copy = self.allocate(None, size, Initial::Undefined).into();
                self.copy(&copy, datum, size)?;
                *datum = copy;
            } else if terms.own.is_given_up {
                self.guess("arguments passed in memory", Doubt::Always);
            }
        }
        arguments.truncate(code.function.params().len());
        Ok(arguments)
    }

    fn call_body(&mut self, code: &Code, call: &Call<'_>) -> Result<Datum, End> {
        let arguments = self.arguments_for(code, call)?;
        let (caller, locals) =
            (self.now.within.replace(code.function.global().id), self.locals.len());
        self.depth += 1;
        let end = self.enter(code, arguments);
        self.depth -= 1;
        if matches!(end, End::Returned(_) | End::Unwound(_)) {
            self.now.within = caller;
            self.kept.retain(|it| it.address.object().local_index() < Some(locals));
        }
        if let End::Returned(result) = end { Ok(result) } else { Err(end) }
    }
}
