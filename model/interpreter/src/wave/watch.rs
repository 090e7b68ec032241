//! Watches a wave's memory for races, and follows the values that cannot be relied on.
//!
//! A read may race with a write that comes later, so a wave that has races is run a second time,
//! with the first run's accesses at hand.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Threads;
use crate::bytes::Byte;
use crate::datum::{Address, ObjectId};
use crate::record::{Doubt, End};

/// How many bytes a wave may touch, counting each again after a barrier.
const MAX_WATCHED: usize = 1 << 18;

/// Why a right transformation might change a value.
#[derive(Clone)]
pub(super) enum Taint {
    Guess(Rc<str>, Doubt),
    Race(Race),
    /// Which threads meet there depends on which entry is taken as the header.
    IrreducibleCycle,
}

#[derive(Clone, Copy)]
pub(super) struct Race {
    pub kind: RaceKind,
    pub address: Address,
    pub writer: usize,
    pub other: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RaceKind {
    Plain,
    /// LLVM may move an access through a `noalias` pointer past a barrier.
    Unaliased,
    Atomic,
}

/// What a second run does about the races of the first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Treatment {
    Taint,
    /// Each read comes on the other side of the write that it races with.
    Reverse,
}

/// What happened to each byte between one barrier and the next.
#[derive(Default)]
pub(super) struct Accesses(FxHashMap<(usize, Address), Use>);

#[derive(Clone, Copy)]
struct Use {
    kind: RaceKind,
    readers: Threads,
    /// Those that read before they wrote.
    early_readers: Threads,
    writers: Threads,
    old: Byte,
    last: Byte,
    /// Whether two writes differed.
    varies: bool,
}

/// The last write to a byte.
#[derive(Clone, Copy)]
pub(super) struct Written {
    /// What was there before the first.
    pub old: Byte,
    pub new: Byte,
    pub thread: usize,
    pub event: usize,
}

#[derive(Default)]
pub(crate) struct Watch {
    pub(super) thread: usize,
    /// Of what the instruction that is running has used so far.
    pub(super) taint: Option<Taint>,
    pub(super) has_tainted_pointer: bool,
    pub(super) is_atomic: bool,
    /// How many barriers have been passed.
    pub(super) phase: usize,
    pub(super) accesses: Accesses,
    pub(super) written: FxHashMap<Address, Written>,
    /// Of the first store to shared memory that may really go anywhere.
    pub(super) stray: Option<Taint>,
    /// The first read that was reversed.
    pub(super) reversed: Option<Race>,
    earlier: Option<(Accesses, Treatment)>,
    /// The kinds of guess that cannot account for a difference.
    harmless: Vec<Doubt>,
    bytes: FxHashMap<Address, Taint>,
    /// The objects that were written somewhere uncertain.
    blurred: FxHashMap<ObjectId, Taint>,
}

impl Use {
    fn race(&self, address: Address, other: usize) -> Option<Race> {
        let writer = (self.writers - Threads::only(other)).iter().next()?;
        Some(Race { kind: self.kind, address, writer, other })
    }

    /// Threads that all write one value do no harm.
    fn race_of_read(&self, address: Address, reader: usize) -> Option<Race> {
        let matters = self.varies || (self.last != self.old && self.early_readers.contains(reader));
        matters.then(|| self.race(address, reader))?
    }

    fn race_of_writes(&self, address: Address) -> Option<Race> {
        self.varies.then(|| self.race(address, self.writers.iter().last()?))?
    }
}

impl Accesses {
    /// The earliest of the worst kind.
    pub(super) fn race(&self) -> Option<Race> {
        let shared = self.0.iter().filter(|(_, it)| (it.readers | it.writers).len() > 1);
        let races = shared.filter_map(|(&(phase, address), it)| {
            let mut reads = it.readers.iter().filter_map(|reader| it.race_of_read(address, reader));
            Some((phase, reads.next().or_else(|| it.race_of_writes(address))?))
        });
        races.min_by_key(|(phase, race)| (race.kind, *phase, race.address)).map(|it| it.1)
    }
}

impl Watch {
    pub(super) fn new(harmless: Vec<Doubt>, earlier: Option<(Accesses, Treatment)>) -> Self {
        Self { harmless, earlier, ..Self::default() }
    }

    /// The fuel that it takes to watch an access. Fails if there is no room for it.
    pub(crate) fn price(&self, size: u64) -> Result<usize, End> {
        let room = MAX_WATCHED.saturating_sub(self.accesses.0.len() + self.bytes.len());
        match usize::try_from(size) {
            Ok(size) if size <= room => Ok(size.saturating_sub(16) / 4),
            _ => Err(End::Unsupported(format!(
                "the wave is past the limit of {MAX_WATCHED} bytes of memory"
            ))),
        }
    }

    pub(crate) fn guess(&mut self, what: &str, doubt: Doubt) {
        if self.taint.is_none() && !self.harmless.contains(&doubt) {
            self.taint = Some(Taint::Guess(what.into(), doubt));
        }
    }

    /// Gives all of an object the taint of the instruction that is running.
    pub(super) fn blur(&mut self, object: ObjectId) {
        self.blurred.extend(self.taint.clone().map(|taint| (object, taint)));
    }

    pub(super) fn taint_at(&self, address: Address) -> Option<&Taint> {
        self.bytes.get(&address).or_else(|| self.blurred.get(&address.object()))
    }

    pub(crate) fn read(&mut self, start: Address, bytes: &mut [Byte], is_unaliased: bool) {
        let thread = self.thread;
        for (address, byte) in (0..).map(|index| start.plus(index)).zip(bytes) {
            self.taint = self.taint.take().or_else(|| self.taint_at(address).cloned());
            if start.object().is_local() {
                continue;
            }
            let (now, earlier) = self.note(address, *byte, is_unaliased);
            now.readers |= Threads::only(thread);
            now.early_readers |= Threads::only(thread) - now.writers;
            let Some((whole, treatment)) = earlier else { continue };
            match (whole.race_of_read(address, thread), treatment) {
                (Some(race), Treatment::Taint) => self.taint = Some(Taint::Race(race)),
                (Some(race), _)
                    if race.kind == RaceKind::Plain && !whole.writers.contains(thread) =>
                {
                    *byte = if *byte == whole.old { whole.last } else { whole.old };
                    self.reversed.get_or_insert(race);
                }
                _ => {}
            }
        }
    }

    /// For a local, `old` is empty.
    pub(crate) fn write(
        &mut self,
        start: Address,
        [old, new]: [&[Byte]; 2],
        event: usize,
        is_unaliased: bool,
    ) {
        if self.has_tainted_pointer {
            self.blur(start.object());
            self.stray =
                self.stray.take().or_else(|| self.taint.clone().filter(|_| !old.is_empty()));
        }
        let thread = self.thread;
        for (index, &new) in new.iter().enumerate() {
            let (address, mut taint) = (start.plus(index as u64), self.taint.clone());
            if let Some(&old) = old.get(index) {
                let (now, earlier) = self.note(address, old, is_unaliased);
                now.varies |= !now.writers.is_empty() && now.last != new;
                (now.writers, now.last) = (now.writers | Threads::only(thread), new);
                if let Some((whole, Treatment::Taint)) = earlier {
                    taint = whole.race_of_writes(address).map(Taint::Race).or(taint);
                }
                let old = self.written.get(&address).map_or(old, |it| it.old);
                self.written.insert(address, Written { old, new, thread, event });
            }
            match taint {
                Some(taint) => self.bytes.insert(address, taint),
                None => self.bytes.remove(&address),
            };
        }
    }

    /// A byte's use so far in this phase, and in the whole phase of the earlier run.
    fn note(
        &mut self,
        address: Address,
        old: Byte,
        is_unaliased: bool,
    ) -> (&mut Use, Option<(Use, Treatment)>) {
        let key = (if is_unaliased { 0 } else { self.phase }, address);
        let kind = match (self.is_atomic, is_unaliased) {
            (true, _) => RaceKind::Atomic,
            (_, true) => RaceKind::Unaliased,
            _ => RaceKind::Plain,
        };
        let (readers, early_readers, writers) = Default::default();
        let unused = Use { kind, readers, early_readers, writers, old, last: old, varies: false };
        let now = self.accesses.0.entry(key).or_insert(unused);
        now.kind = now.kind.min(kind);
        (
            now,
            self.earlier
                .as_ref()
                .and_then(|(all, treatment)| Some((*all.0.get(&key)?, *treatment))),
        )
    }
}
