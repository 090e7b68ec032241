//! Calls: entered, modelled or opaque.

use std::rc::Rc;

use cfgscope_analysis::Personality;
use cfgscope_compare::hash;
use cfgscope_ir::{Access, AllocKind, ConstantKind, Flags, Inst, Name, Opcode, Type};

use super::code::Code;
use super::datum::{Address, Datum};
use super::effects::Effects;
use super::floats;
use super::library::Library;
use super::machine::{Frame, Machine};
use super::reach::Reach;
use super::record::{Action, CallMade, Contact, Deed, Doubt, End};
use super::wave::{Member, Role};
use super::world::{Initial, Sharing, Wish};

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

    fn call_opaque(
        &mut self,
        frame: &Frame<'_>,
        call: &Call<'_>,
        members: &[Member],
    ) -> Result<Datum, End> {
        let Call { inst, callee, ref effects, ref arguments, ref name, .. } = *call;
        let name = name.as_ref();
        if let Some(result) = self.own_allocation(call) {
            return Ok(result);
        } else if let Some(name) = name.filter(|_| effects.library.is_some())
            && let Some(result) = self.builtin(name.as_str(), inst, arguments)?
        {
            return Ok(result);
        }
        let facts = frame.code.facts(inst, self.program);
        let doubt = match effects.library {
            Some(_) if facts.flags.intersects(self.inexact_flags() | Flags::NNAN | Flags::NINF) => {
                Some(Doubt::Always)
            }
            // A wave judges who meets at a barrier.
            _ if matches!(facts.role, Role::Barrier(_)) => {
                self.watch.is_none().then_some(Doubt::UnlessShared)
            }
            Some(Library::Allocator(AllocKind::FREE)) => None,
            Some(Library::Computation | Library::Writer) => Some(Doubt::UnlessUnchanged),
            Some(Library::Output | Library::Allocator(_))
                if self.program.premises.keeps_library =>
            {
                None
            }
            Some(_) => Some(Doubt::UnlessShared),
            None => None,
        };
        if let Some((doubt, name)) = doubt.zip(name) {
            self.guess(&format!("@{name}"), doubt);
        }
        if self.watch.is_some() {
            return self.call_from_wave(frame, call, members);
        }
        let written = || {
            let is_written = |it: &usize| {
                effects.is_pointer[*it] && effects.through(*it).contains(Access::WRITE)
            };
            (0..arguments.len()).filter(is_written)
        };
        let only_fills = effects.only_fills() && written().all(|index| arguments[index].is_local());
        let is_thinned = name.is_some_and(|name| self.program.premises.thinned.contains(name));
        if effects.is_pure() || (only_fills && is_thinned) {
            let key = hash((callee, self.question(inst, effects, arguments)?));
            written().for_each(|index| self.fill(&arguments[index], hash((key, index))));
            if self.pure_call_throws(frame, call, key) {
                return Err(End::Unwound(self.exception(key)?));
            }
            return self.invent_result(frame, call, key);
        }
        let (number, reach) = (self.calls_made, self.reach_of(effects, arguments));
        let (contact, outcome) = self.interact(reach, |this| this.throws(frame, inst, effects));
        let result = match outcome {
            Ok(true) => {
                self.exception(number as u64).and_then(|exception| Err(End::Unwound(exception)))
            }
            Ok(false) if effects.never_returns => Err(End::Exited),
            Ok(false) => self.invent_result(frame, call, hash(("call", number))),
            Err(end) => Err(end),
        };
        let only_writes = effects.only_fills() && !effects.on_arguments.contains(Access::READ);
        self.record_call(call, &result, contact, only_fills || only_writes);
        result
    }

    pub(super) fn record_call(
        &mut self,
        call: &Call<'_>,
        result: &Result<Datum, End>,
        contact: Contact,
        may_vanish: bool,
    ) {
        let Call { inst, callee, ref effects, ref arguments, .. } = *call;
        let is_assembly = inst.operands[0]
            .value
            .as_constant()
            .is_some_and(|it| it.kind == ConstantKind::InlineAsm);
        let frees = effects.allocation().contains(AllocKind::FREE);
        self.record(Deed::Call(Box::new(CallMade {
            action: if is_assembly { Action::Assembly(callee) } else { Action::Call(callee) },
            arguments: call.typed(arguments),
            result: result.clone().map(|datum| (inst.ty.clone(), datum)),
            contact,
            will_return: effects.will_return,
            may_vanish,
            freed: arguments
                .first()
                .and_then(Datum::address)
                .filter(|_| frees)
                .map(Address::object),
            company: None,
        })));
    }

    /// Takes one turn with the outside. The outcome says whether that throws.
    pub(super) fn interact(
        &mut self,
        reach: Reach,
        throws: impl FnOnce(&mut Self) -> bool,
    ) -> (Contact, Result<bool, End>) {
        let number = self.calls_made;
        self.calls_made += 1;
        if self.calls_made > self.budget.calls {
            return (Contact::default(), Err(End::OutOfFuel));
        }
        if number == self.world.conducts.len() {
            let throws = throws(self);
            let conduct = self.decide(&reach, throws);
            self.world.conducts.push(conduct);
        }
        let (contact, outcome) = self.enact(number, reach);
        (contact, outcome.map(|()| self.world.conducts[number].throws))
    }

    /// The result of an allocator's call that nothing outside need see.
    fn own_allocation(&mut self, call: &Call<'_>) -> Option<Datum> {
        let (kind, first) = (call.effects.allocation(), call.arguments.first()?);
        if kind.contains(AllocKind::FREE) && (*first == Datum::ZERO || first.is_local()) {
            self.clear(first.address()?.object());
            return Some(Datum::ZERO);
        }
        let is_elided = kind.contains(AllocKind::ALLOC) && self.program.premises.elides_allocations;
        is_elided.then(|| self.allocate(None, u64::MAX, initial(kind)).into())
    }

    /// The first version decides, once for each question.
    fn pure_call_throws(&mut self, frame: &Frame<'_>, call: &Call<'_>, question: u64) -> bool {
        if call.effects.never_throws {
            return false;
        } else if !self.world.is_replay && !self.world.throwing.contains_key(&question) {
            let throws = self.throws(frame, call.inst, &call.effects);
            self.world.throwing.insert(question, throws);
        }
        call.inst.opcode == Opcode::Invoke && self.world.throwing.get(&question) == Some(&true)
    }

    fn throws(&mut self, frame: &Frame<'_>, inst: &Inst, effects: &Effects) -> bool {
        if inst.opcode != Opcode::Invoke {
            return false;
        } else if let Some(chosen) =
            self.world.inputs.throws.get(&frame.block).filter(|_| self.depth == 0)
        {
            return *chosen;
        }
        let personality = Personality::of(&frame.code.function);
        // MSVC's runtime ends the program if a destructor throws during unwinding.
        let pad = inst.funclet_bundle().and_then(|token| token.as_local());
        let is_fatal = personality == Some(Personality::MsvcCxx)
            && pad.is_some_and(|pad| frame.code.is_cleanup(pad));
        let can_throw =
            !is_fatal && (!effects.never_throws || personality.is_some_and(Personality::is_seh));
        let roll = self.world.draw(("throws", self.world.drawn)).f32();
        // Once the user decides about some invokes, the others do not get in the way.
        let chance = if self.world.inputs.throws.is_empty() { self.world.mood.throw } else { 0.0 };
        can_throw && (effects.never_returns || roll < chance)
    }

    pub(super) fn invent_result(
        &mut self,
        frame: &Frame<'_>,
        call: &Call<'_>,
        key: u64,
    ) -> Result<Datum, End> {
        let Call { inst, effects, .. } = call;
        let returned = effects.arguments.iter().position(|terms| terms.learned.is_returned);
        if let Some(given) =
            self.chosen(inst).or(returned.map(|index| call.arguments[index].clone()))
        {
            return Ok(given);
        } else if inst.ty == Type::Void {
            return Ok(Datum::ZERO);
        }
        let promise = &effects.result.learned;
        let wish = Wish {
            favorites: frame.code.favorites_of(inst.id),
            promise: Some(promise),
            name: None,
        };
        let count = self.world.objects.len();
        let result = self.world.answer(&self.program.layout, key, &inst.ty, wish)?;
        let is_new = self.world.objects.len() > count
            && (promise.is_unaliased || !effects.allocation().is_empty());
        if let Some(object) = result
            .address()
            .filter(|_| is_new)
            .and_then(|it| self.world.objects.get_mut(&it.object()))
        {
            (object.traits.sharing, object.traits.initial) =
                (Sharing::Fresh, initial(effects.allocation()));
        }
        Ok(result)
    }
}

fn initial(kind: AllocKind) -> Initial {
    match kind {
        _ if !kind.contains(AllocKind::ALLOC) => Initial::Invented,
        _ if kind.contains(AllocKind::ZEROED) => Initial::Zero,
        _ if kind.contains(AllocKind::UNINITIALIZED) => Initial::Undefined,
        _ => Initial::Invented,
    }
}
