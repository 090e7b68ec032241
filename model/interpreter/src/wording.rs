//! A run's values and deeds, in words.

use cfgscope_ir::{AtomicOrdering, Function, Opcode, Param, Type};

use super::bytes::{Byte, decode};
use super::datum::{Address, Datum, ObjectId, mask, signed};
use super::floats;
use super::judge::Parting;
use super::program::Program;
use super::record::{Action, CallMade, Deed, End, Event, Moment, Ordered, Run};
use super::world::World;

/// How many members of a list are shown.
const SHOWN: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Teller<'a> {
    pub program: &'a Program<'a>,
    pub run: &'a Run,
    pub world: &'a World<'a>,
}

impl<'a> Teller<'a> {
    pub(super) fn function(&self) -> &'a Function {
        &self.program.main.function
    }

    pub(super) fn value(&self, ty: &Type, datum: &Datum) -> String {
        let layout = &self.program.layout;
        let (ty, width) = (layout.resolve(ty), layout.width(ty));
        match *datum {
            Datum::Poison => "poison".to_owned(),
            Datum::List(ref data) => {
                let members = layout.members(ty).into_iter().flatten().zip(data.iter()).take(SHOWN);
                let mut shown: Vec<_> =
                    members.map(|((ty, _), datum)| self.value(ty, datum)).collect();
                shown.extend((data.len() > SHOWN).then(|| "…".to_owned()));
                match ty {
                    Type::Struct { .. } => format!("{{{}}}", shown.join(", ")),
                    Type::Vector { .. } => format!("<{}>", shown.join(", ")),
                    _ => format!("[{}]", shown.join(", ")),
                }
            }
            Datum::Bits { undef, .. } if undef == mask(width) => "undef".to_owned(),
            Datum::Bits { value, undef: 1.. } => format!("{value:#x}, partly undef"),
            Datum::Bits { value, .. } => match ty {
                Type::Int(1) => (value != 0).to_string(),
                Type::Int(_) => signed(value, width).to_string(),
                _ if ty.is_pointer() => self.address(Address(value as u64)),
                _ => floats::decode(value, ty)
                    .map_or_else(|| format!("{value:#x}"), |it| format!("{it:?}")),
            },
        }
    }

    pub(super) fn address(&self, address: Address) -> String {
        let object = address.object();
        let local = || Some(format!("%{}", self.run.locals.get(object.local_index()?)?.as_ref()?));
        let global = || Some(self.program.symbol(object)?.object.name.clone());
        let invented = || Some(self.world.objects.get(&object)?.name.clone());
        match (local().or_else(global).or_else(invented), address.offset()) {
            (None, 0) if object == ObjectId::ABSOLUTE => "null".to_owned(),
            (None, _) => format!("{:#x}", address.0),
            (Some(name), 0) => name,
            (Some(name), offset) => format!("{name}{offset:+}"),
        }
    }

    pub(super) fn argument(&self, param: &Param, datum: &Datum) -> String {
        let value = self.value(&param.ty, datum);
        if value == self.function().show_local(param.id) { "nonnull".to_owned() } else { value }
    }

    /// Each argument's name and value.
    pub(super) fn arguments(&self) -> Vec<(String, String)> {
        let argument = |(param, datum): (&Param, &Datum)| {
            (self.function().show_local(param.id), self.argument(param, datum))
        };
        std::iter::zip(self.function().params(), &self.run.arguments).map(argument).collect()
    }

    fn call(&self, call: &CallMade) -> String {
        let arguments: Vec<_> =
            call.arguments.iter().map(|(ty, datum)| self.value(ty, datum)).collect();
        match call.action {
            Action::Call(callee) => {
                format!("calls {}({})", self.address(callee), arguments.join(", "))
            }
            Action::Assembly(_) => format!("runs inline assembly on ({})", arguments.join(", ")),
            Action::Access(Ordered { opcode, size, is_volatile, ordering }) => {
                let words = [
                    is_volatile.then_some("volatile"),
                    ordering.map(AtomicOrdering::word),
                    Some(opcode.word()),
                ];
                let kind = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
                let size = cfgscope_analysis::prose::count(size as usize, "byte");
                match &arguments[..] {
                    [pointer, value] => format!("does `{kind}` of {value} to {size} at {pointer}"),
                    [pointer] if opcode == Opcode::Load => {
                        format!("does `{kind}` of {size} at {pointer}")
                    }
                    [pointer] => format!("does `{kind}` on {size} at {pointer}"),
                    _ => format!("does `{kind}`"),
                }
            }
        }
    }

    fn byte(&self, byte: Byte) -> String {
        match (byte.address(), byte.datum().known()) {
            (Some(address), _) => format!("part of {}", self.address(address)),
            (_, Some(bits)) => bits.to_string(),
            _ => self.value(&Type::Int(8), &byte.datum()),
        }
    }

    /// What an event does, as in `calls @f(1)`.
    pub(super) fn deed(&self, event: &Event) -> String {
        match &event.deed {
            Deed::Call(call) => self.call(call),
            Deed::Store(store) => {
                let what = match &store.value {
                    Some((ty, datum)) => self.value(ty, datum),
                    None => cfgscope_analysis::prose::count(store.new.len(), "byte"),
                };
                format!("stores {what} to {}", self.address(store.address))
            }
        }
    }

    /// What came of a call, as in `returns 3`.
    pub(super) fn outcome(&self, event: &Event) -> Option<String> {
        let Deed::Call(call) = &event.deed else { return None };
        let ending = match &call.result {
            Ok((Type::Void, _)) => None,
            Ok((ty, datum)) => Some(format!("returns {}", self.value(ty, datum))),
            Err(End::Unwound(_)) => Some("throws".to_owned()),
            Err(_) => None,
        };
        if let Some(company) = call.company {
            let ending = ending.map(|it| format!(" and {it}")).unwrap_or_default();
            return Some(format!("joins {company}{ending}"));
        }
        let writes = match call.action {
            Action::Access(_) => "brings in what other threads wrote",
            _ => "overwrites the memory that it can reach",
        };
        match (call.contact.overwrites, ending) {
            (true, Some(ending)) => Some(format!("{writes} and {ending}")),
            (true, None) => Some(writes.to_owned()),
            (false, ending) => ending,
        }
    }

    /// How the run ends, as in `returns 3`.
    pub(super) fn end(&self) -> String {
        match (&self.run.end, &self.function().header().signature.result) {
            (End::Returned(_), Type::Void) => "returns".to_owned(),
            (End::Returned(datum), ty) => format!("returns {}", self.value(ty, datum)),
            (End::Unwound(_), _) => "unwinds to its caller".to_owned(),
            (End::Exited, _) => "ends in a call that never returns".to_owned(),
            (End::Deoptimized, _) => "deoptimizes".to_owned(),
            (End::Undefined(deed), _) => (*deed).to_owned(),
            (End::OutOfFuel, _) => {
                format!("is still running after {} instructions", self.run.executed)
            }
            (End::Unsupported(reason), _) => format!("cannot go on, because {reason}"),
        }
    }

    pub(super) fn moment(&self, event: Option<&Event>) -> Moment {
        event.map_or(self.run.ended_at, |event| event.at)
    }

    /// An event or the end, with the block that it happens in.
    fn placed(&self, event: Option<&Event>) -> String {
        let deed = event.map_or_else(|| self.end(), |event| self.deed(event));
        deed + &self.place(event)
    }

    /// As in ` in %entry`.
    pub(super) fn place(&self, event: Option<&Event>) -> String {
        let Moment { visit, within, .. } = self.moment(event);
        let block = self.run.visits.get(visit).map(|visit| self.function().show_block(visit.block));
        match (block, within.map(|callee| &self.program.module()[callee].name)) {
            (Some(block), Some(callee)) => format!(" inside @{callee}, reached from {block}"),
            (Some(block), None) => format!(" in {block}"),
            (None, _) => String::new(),
        }
    }
}

pub(super) fn parting([first, second]: [Teller<'_>; 2], parting: &Parting<'_>) -> String {
    let [a, b] = parting.events;
    let Some((mismatch, stores)) = parting.memory else {
        return format!(
            "The first version {}, but the second {}.",
            first.placed(a),
            second.placed(b)
        );
    };
    let when = a.map_or_else(|| first.end(), |call| first.deed(call));
    let bytes = format!(
        "the byte at {} is {} in the first version, but {} in the second",
        if stores.iter().all(Option::is_none) { second } else { first }.address(mismatch.address),
        first.byte(mismatch.bytes[0]),
        second.byte(mismatch.bytes[1])
    );
    let made = stores.map(|event| match &event?.deed {
        Deed::Store(store) => Some(store),
        Deed::Call(_) => None,
    });
    let sides = [("first", first), ("second", second)];
    let (side, other) = if made[0].is_some() { (0, 1) } else { (1, 0) };
    let Some(store) = made[side] else { return format!("When it {when}, {bytes}.") };
    let teller = sides[side].1;
    let (instead, has_values) = match (made[other], &store.value) {
        (Some(rival), value) => {
            let is_plain =
                rival.address == store.address && rival.value.is_some() && rival.value != *value;
            (sides[other].1.placed(stores[other]), is_plain && value.is_some())
        }
        // The old value is what the other version has, unless an earlier store came in between.
        (None, Some((ty, _)))
            if store.old[(mismatch.address.0 - store.address.0) as usize]
                == mismatch.bytes[other] =>
        {
            let old = decode(&teller.program.layout, ty, store.old.clone());
            (format!("stores nothing there, which leaves {}", teller.value(ty, &old)), true)
        }
        (None, _) => ("stores nothing there".to_owned(), false),
    };
    let sentence = format!(
        "Before it {when}, the {} version {}, but the {} {instead}.",
        sides[side].0,
        teller.placed(stores[side]),
        sides[other].0
    );
    if has_values { sentence } else { format!("{sentence} So {bytes}.") }
}
