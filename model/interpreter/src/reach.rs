//! What an opaque callee sees of memory, and what it writes.
//!
//! The first version to make a call decides what the callee does, and the second has it do the
//! same. The two number their locals differently, so a local is known by how the callee got to it.

use std::ops::Range;

use cfgscope_compare::hash;
use cfgscope_ir::Access;

use super::bytes::Byte;
use super::datum::{Address, Datum, ObjectId};
use super::effects::Effects;
use super::machine::Machine;
use super::record::{Contact, End, Mismatch};

/// How many locals one callee reaches, and how many bytes of each it looks at.
const MAX_ROUTES: usize = 16;
const MAX_SEEN: usize = 256;
/// As much of a local as a callee writes.
const MAX_WRITTEN: u64 = 1 << 24;

/// A pointer to a local that a callee has got hold of.
#[derive(Clone, Copy)]
pub(super) struct Route {
    /// Which argument of which call it was, or where it was found from there.
    key: u64,
    pub address: Address,
    access: Access,
    /// The part of `access` that the callee may be made to use.
    trusted: Access,
}

/// All that a callee may touch, as one version sees it.
#[derive(Default)]
pub(super) struct Reach {
    locals: Vec<Route>,
    /// The other objects that its arguments point into.
    objects: Vec<(ObjectId, Access)>,
    shared: Option<Access>,
    initialized: Vec<Range<Address>>,
    captured: Vec<ObjectId>,
}

/// What one callee does.
#[derive(Default)]
pub(super) struct Conduct {
    pub throws: bool,
    /// The bytes that it finds in each local, by their distance from its pointer.
    seen: Vec<(u64, Vec<(u64, Byte)>)>,
    /// The stretches of locals that it writes, measured likewise.
    filled: Vec<(u64, Range<u64>)>,
    overwritten: Vec<ObjectId>,
    overwrites_shared: bool,
    /// Whether it writes anything that was defined before.
    overwrites: bool,
}

impl Reach {
    /// That of the other threads, at an atomic access or a fence.
    pub(super) fn of_threads(access: Access) -> Self {
        Self { shared: Some(access), ..Self::default() }
    }

    fn shares(&self, access: Access) -> bool {
        self.shared.is_some_and(|it| it.contains(access))
    }

    fn route(&self, key: u64, access: Access) -> Option<Address> {
        self.locals
            .iter()
            .find(|it| it.key == key && it.access.contains(access))
            .map(|it| it.address)
    }

    fn objects(&self, access: Access) -> impl Iterator<Item = ObjectId> {
        self.objects.iter().filter(move |it| it.1.contains(access)).map(|it| it.0)
    }
}

impl Machine<'_, '_> {
    pub(super) fn reach_of(&mut self, effects: &Effects, arguments: &[Datum]) -> Reach {
        let elsewhere = effects.elsewhere & effects.trusted;
        let mut reach = Reach::of_threads(elsewhere);
        let earlier =
            if effects.reaches_locals && !elsewhere.is_empty() { self.kept.len() } else { 0 };
        for (index, argument) in arguments.iter().enumerate().filter(|it| effects.is_pointer[it.0])
        {
            let Some(address) = argument.address().filter(|it| it.0 != 0) else { continue };
            let (object, promise) = (address.object(), &effects.arguments[index].learned);
            let access = effects.through(index);
            let trusted = access & effects.trusted;
            let span = |it: &Range<i64>| address.plus(it.start as u64)..address.plus(it.end as u64);
            let spans = promise.initializes.iter().map(span);
            reach
                .initialized
                .extend(spans.filter(|it| it.start < it.end && it.start.object() == object));
            let is_kept = !promise.is_never_kept && !promise.is_given_up && !effects.writes_nothing;
            if object.is_local() {
                let route = Route { key: hash((self.calls_made, index)), address, access, trusted };
                reach.locals.push(route);
                let is_new = self.kept.iter().all(|it| it.address.object() != object);
                if is_kept && is_new && effects.trusted.is_all() && self.kept.len() < MAX_ROUTES {
                    self.kept.push(route);
                }
            } else {
                reach.objects.push((object, trusted));
                reach.captured.extend(is_kept.then_some(object));
                if access.contains(Access::WRITE) {
                    self.contents.entry(object).or_default().is_handed_over = true;
                }
            }
        }
        if !elsewhere.is_empty() && effects.reaches_locals {
            self.follow_pointers(&mut reach.locals, elsewhere);
        }
        for route in &self.kept[..earlier] {
            if reach.locals.iter().all(|it| it.address.object() != route.address.object()) {
                let access = route.trusted & elsewhere;
                reach.locals.push(Route { access, trusted: access, ..*route });
            }
        }
        reach
    }

    /// Adds the locals that the others point to.
    fn follow_pointers(&self, routes: &mut Vec<Route>, access: Access) {
        let mut next = 0;
        while let Some(from) = routes.get(next).copied().filter(|_| routes.len() < MAX_ROUTES) {
            next += 1;
            for (distance, byte) in self.stored(from) {
                let is_new =
                    |to: &Address| routes.iter().all(|it| it.address.object() != to.object());
                if let Some(address) =
                    byte.address().filter(|it| it.object().is_local() && is_new(it))
                {
                    routes.push(Route {
                        key: hash((from.key, distance)),
                        address,
                        access,
                        trusted: access,
                    });
                }
            }
        }
    }

    /// What this run has stored where a callee may read it, by the distance from its pointer.
    fn stored(&self, route: Route) -> impl Iterator<Item = (u64, Byte)> {
        let contents = self.contents.get(&route.address.object());
        let readable = contents.filter(|_| route.trusted.contains(Access::READ));
        let bytes = readable.into_iter().flat_map(move |it| it.written.range(route.address..));
        bytes.take(MAX_SEEN).map(move |(at, byte)| (at.0 - route.address.0, *byte))
    }

    /// How much of a local there is from an address on.
    pub(super) fn room(&self, address: Address) -> u64 {
        let size = self.size_of(address.object()).unwrap_or(0).min(MAX_WRITTEN);
        size.saturating_sub(address.offset().cast_unsigned())
    }

    /// The stretches of a local from an address on that nothing has written, by their distance.
    fn gaps(&self, address: Address) -> Vec<Range<u64>> {
        let contents = self.contents.get(&address.object());
        if !self.is_uninitialized(address.object())
            || contents.is_some_and(|it| it.layers.iter().any(|it| it.span.end > address))
        {
            return Vec::new();
        }
        let written = contents.into_iter().flat_map(|it| it.written.range(address..));
        let ends = written.map(|(at, _)| at.0 - address.0).chain([self.room(address)]);
        let gaps = ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end));
        gaps.filter(|gap| !gap.is_empty()).take(MAX_ROUTES).collect()
    }

    /// Lets something outside initialize the local that it was given, if that is what this is.
    pub(super) fn fill(&mut self, pointer: &Datum, key: u64) {
        let Some(address) = pointer.address().filter(|it| it.object().is_local()) else { return };
        for gap in self.gaps(address) {
            self.overwrite(
                address.plus(gap.start)..address.plus(gap.end),
                key.wrapping_add(gap.start),
            );
        }
    }

    /// In most runs a callee only initializes locals, so that the function's own stores matter.
    pub(super) fn decide(&mut self, reach: &Reach, throws: bool) -> Conduct {
        let overwrites =
            self.world.stress.overwrites && self.world.rng(("writes", self.calls_made)).bool();
        let mut conduct = Conduct { throws, ..Conduct::default() };
        for route in &reach.locals {
            conduct.seen.push((route.key, self.stored(*route).collect()));
            if overwrites && route.trusted.contains(Access::WRITE) {
                conduct.filled.push((route.key, 0..self.room(route.address)));
                conduct.overwrites = true;
            } else if route.access.contains(Access::WRITE) {
                conduct
                    .filled
                    .extend(self.gaps(route.address).into_iter().map(|gap| (route.key, gap)));
            }
        }
        if overwrites {
            let is_open =
                |object: &ObjectId| self.traits_of(*object).is_some_and(|it| !it.is_fixed);
            conduct.overwritten = reach.objects(Access::WRITE).filter(is_open).collect();
            conduct.overwrites_shared = reach.shares(Access::WRITE);
            conduct.overwrites |= conduct.overwrites_shared || !conduct.overwritten.is_empty();
        }
        conduct
    }

    /// Has the callee with this number do what was decided. Fails if this version rules that out.
    pub(super) fn enact(&mut self, number: usize, reach: Reach) -> (Contact, Result<(), End>) {
        let conduct = std::mem::take(&mut self.world.conducts[number]);
        let mut contact = Contact {
            sees_shared: reach.shares(Access::READ),
            sees: reach.objects(Access::READ).collect(),
            mismatch: self.world.is_replay.then(|| self.mismatch(&conduct, &reach)).flatten(),
            overwrites: conduct.overwrites,
            ..Contact::default()
        };
        let mut is_allowed = !conduct.overwrites_shared || reach.shares(Access::WRITE);
        if conduct.overwrites_shared {
            self.epoch = Some(hash(("epoch", number)));
            let objects = self.contents.keys().copied();
            let exposed =
                objects.filter(|it| self.traits_of(*it).is_some_and(|it| it.is_exposed()));
            contact.overwritten = exposed.collect();
            self.contents.retain(|object, _| !contact.overwritten.contains(object));
        }
        for object in &conduct.overwritten {
            is_allowed &= reach.objects(Access::WRITE).any(|it| it == *object);
            self.overwrite(object.span(), hash((number, object)));
            contact.overwritten.push(*object);
        }
        for (key, stretch) in &conduct.filled {
            let Some(start) = reach.route(*key, Access::WRITE) else {
                is_allowed = false;
                continue;
            };
            let span = start.plus(stretch.start)..start.plus(stretch.end);
            self.overwrite(span, hash((number, key)).wrapping_add(stretch.start));
        }
        for (index, span) in reach.initialized.iter().enumerate() {
            self.overwrite(span.clone(), hash(("initialized", number, index)));
        }
        let work =
            conduct.seen.iter().map(|it| it.1.len()).sum::<usize>() + contact.overwritten.len();
        self.world.conducts[number] = conduct;
        (contact.initialized, contact.captured) = (reach.initialized, reach.captured);
        let outcome = match is_allowed {
            true => self.spend(work / 16),
            false => {
                Err(End::Unsupported("the versions disagree on what a callee may write".into()))
            }
        };
        (contact, outcome)
    }

    /// The first byte of a local that the callee finds to be other than in the first version.
    fn mismatch(&self, conduct: &Conduct, reach: &Reach) -> Option<Mismatch> {
        conduct.seen.iter().find_map(|(key, bytes)| {
            let route = reach
                .locals
                .iter()
                .find(|it| it.key == *key && it.trusted.contains(Access::READ))?;
            let room = self.room(route.address);
            bytes.iter().take_while(|it| it.0 < room).find_map(|&(distance, first)| {
                let address = route.address.plus(distance);
                let second = self.byte_at(address).filter(|second| !first.allows(*second))?;
                let is_read = !reach.initialized.iter().any(|span| span.contains(&address));
                is_read.then_some(Mismatch { address, bytes: [first, second] })
            })
        })
    }
}
