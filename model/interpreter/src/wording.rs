//! A run's values and deeds, in words.

use cfgscope_ir::{Function, Type};

use super::datum::{Address, Datum, ObjectId, mask, signed};
use super::floats;
use super::judge::Parting;
use super::program::Program;
use super::record::{CallMade, Deed, End, Event, Moment, Run};
use super::world::World;

/// How many members of a list are shown.
const SHOWN: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Teller<'a> {
    pub program: &'a Program<'a>,
    pub run: &'a Run,
    pub world: &'a World,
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

    fn address(&self, address: Address) -> String {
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

    /// Each argument's name and value.
    pub(super) fn arguments(&self) -> Vec<(String, String)> {
        let argument = |(param, datum): (&cfgscope_ir::Param, &Datum)| {
            let (name, value) =
                (self.function().show_local(param.id), self.value(&param.ty, datum));
            let value = if value == name { "nonnull".to_owned() } else { value };
            (name, value)
        };
        std::iter::zip(self.function().params(), &self.run.arguments).map(argument).collect()
    }

    fn call(&self, call: &CallMade) -> String {
        let arguments: Vec<_> =
            call.arguments.iter().map(|(ty, datum)| self.value(ty, datum)).collect();
        let callee = self.value(&Type::Ptr(0), &call.callee);
        match (call.is_assembly, arguments.join(", ")) {
            (true, arguments) => format!("runs inline assembly on ({arguments})"),
            (false, arguments) => format!("calls {callee}({arguments})"),
        }
    }

    /// What an event does, as in `calls @f(1)`.
    pub(super) fn deed(&self, event: &Event) -> String {
        match &event.deed {
            Deed::Call(call) => self.call(call),
            Deed::Store(store) => {
                let what = match &store.value {
                    Some((ty, datum)) => self.value(ty, datum),
                    None => cfgscope_analysis::prose::count(store.bytes.len(), "byte"),
                };
                format!("stores {what} to {}", self.address(store.address))
            }
        }
    }

    /// What came of a call, as in `returns 3`.
    pub(super) fn outcome(&self, event: &Event) -> Option<String> {
        let Deed::Call(call) = &event.deed else { return None };
        match &call.result {
            Ok((Type::Void, _)) => None,
            Ok((ty, datum)) => Some(format!("returns {}", self.value(ty, datum))),
            Err(End::Unwound(_)) => Some("throws".to_owned()),
            Err(_) => None,
        }
    }

    /// How the run ends, as in `returns 3`.
    pub(super) fn end(&self) -> String {
        match (&self.run.end, &self.function().header().signature.result) {
            (End::Returned(_), Type::Void) => "returns".to_owned(),
            (End::Returned(datum), ty) => format!("returns {}", self.value(ty, datum)),
            (End::Unwound(_), _) => "unwinds to its caller".to_owned(),
            (End::Exited, _) => "ends in a call that never returns".to_owned(),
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
        let Moment { visit, within, .. } = self.moment(event);
        let block = self.run.visits.get(visit).map(|visit| self.function().show_block(visit.block));
        match (block, within.map(|callee| &self.program.module()[callee].name)) {
            (Some(block), Some(callee)) => format!("{deed} inside @{callee}, reached from {block}"),
            (Some(block), None) => format!("{deed} in {block}"),
            (None, _) => deed,
        }
    }
}

pub(super) fn parting([first, second]: [Teller<'_>; 2], parting: &Parting<'_>) -> String {
    match *parting {
        Parting::Deeds([a, b]) => {
            format!("The first version {}, but the second {}.", first.placed(a), second.placed(b))
        }
        Parting::Memory { stores, seen_at } => {
            let [a, b] = [(first, stores[0]), (second, stores[1])].map(|(teller, store)| {
                store.map_or_else(|| "stores nothing there".to_owned(), |_| teller.placed(store))
            });
            let when = seen_at[0].map_or_else(|| first.end(), |call| first.deed(call));
            match stores[0] {
                Some(_) => format!("Before it {when}, the first version {a}, but the second {b}."),
                None => format!("Before it {when}, the second version {b}, but the first {a}."),
            }
        }
    }
}
