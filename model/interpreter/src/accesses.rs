//! Loads, stores, atomic updates and fences. Volatile and atomic ones are events, as calls are.

use cfgscope_ir::{Access, AtomicOrdering, Flags, Inst, Opcode, Type};

use super::code::Facts;
use super::datum::{Address, Datum};
use super::frame::Frame;
use super::intrinsics;
use super::machine::Machine;
use super::reach::Reach;
use super::record::{Action, CallMade, Deed, Doubt, End, Event, Ordered};
use super::world::{Sharing, Wish};

impl Ordered {
    fn acquires(self) -> bool {
        use AtomicOrdering::*;
        matches!(self.ordering, Some(Acquire | AcquireRelease | SequentiallyConsistent))
            && self.opcode != Opcode::Store
    }

    fn releases(self) -> bool {
        use AtomicOrdering::*;
        matches!(self.ordering, Some(Release | AcquireRelease | SequentiallyConsistent))
            && self.opcode != Opcode::Load
    }

    /// Whether `later` is the same access, and at least as strong.
    pub(super) fn allows(self, later: Self) -> bool {
        let strength = |it: Self| {
            let is_total = it.ordering == Some(AtomicOrdering::SequentiallyConsistent);
            [it.ordering.is_some(), it.acquires(), it.releases(), is_total]
        };
        (self.opcode, self.size, self.is_volatile) == (later.opcode, later.size, later.is_volatile)
            && std::iter::zip(strength(self), strength(later)).all(|(old, new)| new || !old)
    }
}

impl Machine<'_, '_> {
    pub(super) fn access(
        &mut self,
        frame: &Frame<'_>,
        inst: &Inst,
        facts: &Facts,
        data: &[Datum],
    ) -> Result<Datum, End> {
        let layout = &self.program.layout;
        let (place, ty) = match inst.opcode {
            Opcode::Store => (1, &inst.operands[0].ty),
            Opcode::CmpXchg => (0, &inst.operands[1].ty),
            _ => (0, &inst.ty),
        };
        let (pointer, is_volatile) = (&data[place], facts.flags.contains(Flags::VOLATILE));
        self.is_null_valid = is_volatile || frame.code.allows_null(&inst.operands[place].ty);
        if let Some(address) =
            pointer.address().filter(|_| self.world.is_aliased && !self.world.is_replay)
        {
            self.check_overlap(address, layout.size(ty), facts)?;
        }
        if is_volatile || facts.ordering.is_some() {
            let ordering = facts.ordering.filter(|_| self.is_shared_with_threads(pointer));
            let mut arguments = vec![(inst.operands[place].ty.clone(), pointer.clone())];
            arguments.extend((place == 1).then(|| (ty.clone(), data[0].clone())));
            if is_volatile || ordering.is_some() {
                self.take_turn(
                    Ordered { opcode: inst.opcode, size: layout.size(ty), is_volatile, ordering },
                    arguments,
                )?;
            }
        }
        let wish = Wish {
            favorites: frame.code.favorites_of(inst.id),
            promise: Some(&facts.promise),
            name: None,
        };
        match (inst.opcode, data) {
            (Opcode::Store, [datum, ..]) => {
                self.expose_bits(datum, ty);
                self.store(pointer, ty, datum).map(|()| Datum::ZERO)
            }
            (Opcode::CmpXchg, [_, expected, new, ..]) => {
                let old = self.load(pointer, ty, wish)?;
                if !old.is_defined() || !expected.is_defined() {
                    return Err(End::Unsupported("it exchanges an undefined value".into()));
                } else if old == *expected {
                    self.store(pointer, ty, new)?;
                }
                Ok(Datum::from_iter([old.clone(), (old == *expected).into()]))
            }
            (Opcode::AtomicRmw, [_, operand, ..]) => {
                let old = self.load(pointer, ty, wish)?;
                let apply =
                    |operation| intrinsics::atomic(operation, &old, operand, layout.width(ty));
                let new = match inst.atomic_operation().and_then(apply) {
                    Some(new) => new,
                    None => self.unmodeled(frame, inst, &[old.clone(), operand.clone()])?,
                };
                self.store(pointer, ty, &new).map(|()| old)
            }
            _ => {
                let is_written = |it: Address| self.contents.contains_key(&it.object());
                if facts.is_invariant && pointer.address().is_some_and(is_written) {
                    self.guess(
                        "an invariant load of memory that is written",
                        Doubt::UnlessUnchanged,
                    );
                }
                let datum = self.load(pointer, ty, wish)?;
                facts.promise.enforce(datum, ty).ok_or(End::Undefined("loads an undefined value"))
            }
        }
    }

    /// Two fences in a row are one, with the strength of both.
    pub(super) fn fence(&mut self, ordering: Option<AtomicOrdering>) -> Result<(), End> {
        let fence = Ordered { opcode: Opcode::Fence, size: 0, is_volatile: false, ordering };
        if let Some(Event { deed: Deed::Call(call), .. }) = self.events.last_mut()
            && let Action::Access(last @ Ordered { opcode: Opcode::Fence, .. }) = &mut call.action
        {
            if last.allows(fence) {
                *last = fence;
            } else if !fence.allows(*last) {
                last.ordering = Some(AtomicOrdering::AcquireRelease);
            }
            return Ok(());
        }
        self.take_turn(fence, Vec::new())
    }

    /// An atomic access to anything else may become a plain one.
    fn is_shared_with_threads(&self, pointer: &Datum) -> bool {
        pointer.address().map(Address::object).is_some_and(|object| {
            !object.is_local()
                && self.traits_of(object).is_none_or(|it| it.sharing != Sharing::Unseen)
                && self.program.symbol(object).is_none_or(|it| !it.is_constant)
        })
    }

    /// Other threads see memory at a release, and may have written to it by an acquire.
    fn take_turn(&mut self, access: Ordered, arguments: Vec<(Type, Datum)>) -> Result<(), End> {
        // In a wave the other threads are run.
        if self.watch.is_some() {
            return Ok(());
        }
        let mut others = Access::empty();
        others.set(Access::READ, access.releases());
        others.set(Access::WRITE, access.acquires());
        let (contact, outcome) = self.interact(Reach::of_threads(others), |_| false);
        self.record(Deed::Call(Box::new(CallMade {
            action: Action::Access(access),
            arguments,
            result: outcome.clone().map(|_| (Type::Void, Datum::ZERO)),
            contact,
            will_return: true,
            may_vanish: false,
            freed: None,
            company: None,
        })));
        outcome.map(drop)
    }

    /// Pointers that were made to alias must not break what the function says of its accesses.
    fn check_overlap(&mut self, address: Address, size: u64, facts: &Facts) -> Result<(), End> {
        if address.object().is_local() {
            return Ok(());
        } else if facts.align > 1 && !address.0.is_multiple_of(facts.align) {
            return Err(End::Undefined("uses a misaligned pointer"));
        }
        let Some(tag) = facts.type_tag else { return Ok(()) };
        let mut bytes = (0..size.min(256)).map(|index| address.plus(index));
        match bytes.all(|byte| *self.type_tags.entry(byte).or_insert(tag) == tag) {
            true => Ok(()),
            false => Err(End::Undefined("uses one place as two types")),
        }
    }
}
