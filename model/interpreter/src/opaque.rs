//! Calls of functions that are not run.

use cfgscope_analysis::Personality;
use cfgscope_compare::hash;
use cfgscope_ir::{Access, AllocKind, ConstantKind, Flags, Inst, Opcode, Type};

use super::calls::Call;
use super::datum::{Address, Datum};
use super::effects::Effects;
use super::frame::Frame;
use super::library::Library;
use super::machine::Machine;
use super::reach::Reach;
use super::record::{Action, CallMade, Contact, Deed, Doubt, End};
use super::wave::{Member, Role};
use super::world::{Initial, Sharing, Wish};

impl Machine<'_, '_> {
    pub(super) fn call_opaque(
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
