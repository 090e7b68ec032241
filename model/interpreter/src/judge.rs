//! Decides whether the second of two runs does anything that the first does not allow.
//!
//! Calls, fences and volatile or atomic accesses must come in the same order. Other stores may be
//! reordered, merged or dropped, so memory is compared instead: at each call that could look at it,
//! and at the end.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bytes::Byte;
use super::datum::{Address, Datum, ObjectId};
use super::record::{Action, CallMade, Deed, End, Event, Mismatch, Run};
use super::world::Sharing;

/// Where two runs part. In each pair, the first run comes first, and `None` is a run's end.
pub(super) struct Parting<'a> {
    pub events: [Option<&'a Event>; 2],
    /// Where those are alike, the byte that is not, with the last store of each run to it.
    pub memory: Option<(Mismatch, [Option<&'a Event>; 2])>,
    /// How many calls were the same.
    pub calls: usize,
}

pub(super) enum Judgement<'a> {
    /// Up to this call of the first run, or else to its end.
    Agree(Option<&'a Event>),
    /// The first run says too little for anything to be compared.
    Void,
    Part(Parting<'a>),
}

/// A byte that one of the runs has written.
#[derive(Clone, Copy)]
struct Cell<'a> {
    bytes: [Byte; 2],
    stores: [Option<&'a Event>; 2],
}

struct Judge<'a> {
    /// Those that were the same when they were last compared are dropped.
    cells: FxHashMap<ObjectId, BTreeMap<Address, Cell<'a>>>,
    freed: FxHashSet<ObjectId>,
    /// The objects whose addresses the first run has let out.
    escaped: FxHashSet<ObjectId>,
    sharing: &'a dyn Fn(ObjectId) -> Sharing,
}

/// `is_hang` says whether the second had all the fuel that a correct version could need.
pub(super) fn judge<'a>(
    runs: [&'a Run; 2],
    is_hang: bool,
    sharing: &'a dyn Fn(ObjectId) -> Sharing,
) -> Judgement<'a> {
    let [first, second] = runs;
    // Undefined behavior excuses all that leads up to it, back to a call that might not have returned.
    let binding = match first.end {
        End::Undefined(_) => {
            first.calls().zip(1..).filter(|(call, _)| !call.will_return).last().map_or(0, |it| it.1)
        }
        _ => usize::MAX,
    };
    let is_cut_short = |run: &Run| matches!(run.end, End::OutOfFuel | End::Unsupported(_));
    // A guard may fail early, or for no reason.
    let second_is_cut_short = is_cut_short(second) && !(is_hang && second.end == End::OutOfFuel)
        || (second.end == End::Deoptimized && first.end != End::Deoptimized);
    let (cells, freed, escaped) = Default::default();
    let mut judge = Judge { cells, freed, escaped, sharing };
    let mut remaining = runs.map(|run| run.events.iter());
    let (mut calls, mut so_far) = (0, Judgement::Void);
    loop {
        let events =
            [0, 1].map(|side| remaining[side].find(|event| judge.stores_until_call(side, event)));
        let part = |memory| Judgement::Part(Parting { events, memory, calls });
        let memory = match events.map(|event| event.and_then(Event::as_call)) {
            _ if calls == binding => return so_far,
            [None, _] if is_cut_short(first) => return so_far,
            [_, None] if second_is_cut_short => return so_far,
            [Some(_), None] if second.end == End::Deoptimized => return so_far,
            // An optimizer may hand a callee the place that a temporary was to be copied to.
            [Some(a), Some(b)] if passes_other_memory(a, b) => return so_far,
            [Some(a), Some(b)] if is_same_call(a, b) => judge.at_call(a, b),
            [None, None] => match (&first.end, &second.end) {
                (End::Returned(a), End::Returned(b)) if a.allows(b) => judge.at_return(a),
                (End::Unwound(_), End::Unwound(_)) => judge.stale(|_, it| it == Sharing::Shared),
                // A call that does not return was the last thing that the second run could be held to.
                (End::Exited, _) | (End::Deoptimized, End::Deoptimized) => None,
                _ => return part(None),
            },
            _ => return part(None),
        };
        if memory.is_some() {
            return part(memory);
        }
        (calls, so_far) = (calls + 1, Judgement::Agree(events[0]));
        if events[0].is_none() {
            return so_far;
        }
    }
}

pub(super) fn is_same_call(first: &CallMade, second: &CallMade) -> bool {
    let is_same = match (first.action, second.action) {
        (Action::Access(a), Action::Access(b)) => a.allows(b),
        (a, b) => a == b,
    };
    is_same
        && first.arguments.len() == second.arguments.len()
        && std::iter::zip(&first.arguments, &second.arguments).all(|(a, b)| a.1.allows(&b.1))
}

fn passes_other_memory(first: &CallMade, second: &CallMade) -> bool {
    let is_elsewhere = |address: Address| address.0 != 0 && !address.object().is_local();
    let mut arguments = std::iter::zip(&first.arguments, &second.arguments);
    first.action == second.action
        && arguments.any(|(a, b)| a.1.is_local() && b.1.address().is_some_and(is_elsewhere))
}

type Stale<'a> = Option<(Mismatch, [Option<&'a Event>; 2])>;

impl<'a> Judge<'a> {
    /// Takes note of a store. True for a call.
    fn stores_until_call(&mut self, side: usize, event: &'a Event) -> bool {
        let Deed::Store(store) = &event.deed else { return true };
        let object = store.address.object();
        let cells = self.cells.entry(object).or_default();
        for (index, (new, old)) in (0..).zip(std::iter::zip(&store.new, &store.old)) {
            let untouched = Cell { bytes: [*old; 2], stores: [None; 2] };
            let cell = cells.entry(store.address.plus(index)).or_insert(untouched);
            (cell.bytes[side], cell.stores[side]) = (*new, Some(event));
        }
        if let Some(address) = store.new.first().and_then(|byte| byte.address())
            && side == 0
            && (self.sharing)(object) != Sharing::Fresh
        {
            self.escaped.insert(address.object());
        }
        false
    }

    fn at_call(&mut self, first: &CallMade, second: &CallMade) -> Stale<'a> {
        let [a, b] = [&first.contact, &second.contact];
        self.freed.extend(first.freed);
        for span in a.initialized.iter().chain(&b.initialized) {
            if let Some(cells) = self.cells.get_mut(&span.start.object()) {
                cells.retain(|address, _| !span.contains(address));
            }
        }
        let stale = self.stale(|object, sharing| {
            (sharing == Sharing::Shared && a.sees_shared && b.sees_shared)
                || (sharing != Sharing::Unseen
                    && a.sees.contains(&object)
                    && b.sees.contains(&object))
        });
        for object in a.overwritten.iter().chain(&b.overwritten) {
            self.cells.remove(object);
        }
        self.escaped.extend(a.captured.iter().filter(|it| b.captured.contains(it)));
        stale.or(b.mismatch.map(|mismatch| (mismatch, [None; 2])))
    }

    fn at_return(&mut self, result: &Datum) -> Stale<'a> {
        let mut escaped = std::mem::take(&mut self.escaped);
        escaped.extend(result.member(0).address().map(Address::object));
        self.stale(|object, sharing| match sharing {
            Sharing::Shared | Sharing::Private => true,
            Sharing::Fresh => escaped.contains(&object),
            Sharing::Unseen => false,
        })
    }

    /// The first byte that differs among the objects that are seen.
    fn stale(&mut self, is_seen: impl Fn(ObjectId, Sharing) -> bool) -> Stale<'a> {
        let mut first: Stale<'a> = None;
        self.cells.retain(|object, cells| {
            if self.freed.contains(object) || !is_seen(*object, (self.sharing)(*object)) {
                return true;
            }
            // What the first run left undefined, a later store of the second may still change.
            cells.retain(|_, cell| cell.bytes[0] != cell.bytes[1]);
            if let Some((address, cell)) =
                cells.iter().find(|(_, it)| !it.bytes[0].allows(it.bytes[1]))
                && first.is_none_or(|(earlier, _)| *address < earlier.address)
            {
                first = Some((Mismatch { address: *address, bytes: cell.bytes }, cell.stores));
            }
            !cells.is_empty()
        });
        first
    }
}
