//! Decides whether the second of two runs does anything that the first does not allow.
//!
//! Calls must come in the same order. Stores may be reordered, merged or dropped, so memory is
//! compared instead: at each call that could look at it, and at the end.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::datum::{Address, ObjectId};
use super::memory::Byte;
use super::record::{CallMade, Deed, End, Event, Run};
use super::world::Sharing;

/// Where two runs part. In each pair, the first run comes first, and `None` is a run's end.
pub(super) enum Parting<'a> {
    Deeds([Option<&'a Event>; 2]),
    Memory {
        /// The last store of each run to the byte that differs.
        stores: [Option<&'a Event>; 2],
        /// The calls at which that shows.
        seen_at: [Option<&'a Event>; 2],
    },
}

pub(super) enum Judgement<'a> {
    Agree,
    /// The first run says too little for anything to be compared.
    Void,
    /// With how many calls were the same.
    Part(Parting<'a>, usize),
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    original: Option<Byte>,
    latest: [Option<(Byte, &'a Event)>; 2],
}

struct Judge<'a> {
    cells: BTreeMap<Address, Cell<'a>>,
    /// The bytes written since memory was last compared.
    unchecked: Vec<Address>,
    freed: FxHashSet<ObjectId>,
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
    let second_is_cut_short = is_cut_short(second) && !(is_hang && second.end == End::OutOfFuel);
    let mut judge = Judge {
        cells: BTreeMap::new(),
        unchecked: Vec::new(),
        freed: FxHashSet::default(),
        sharing,
    };
    let mut events = runs.map(|run| run.events.iter());
    let mut agreed = 0;
    loop {
        let so_far = if agreed == 0 { Judgement::Void } else { Judgement::Agree };
        let next =
            [0, 1].map(|side| events[side].find(|event| judge.stores_until_call(side, event)));
        let (is_same, checked) = match next.map(|event| event.and_then(as_call)) {
            _ if agreed == binding => return so_far,
            [None, _] if is_cut_short(first) => return so_far,
            [_, None] if second_is_cut_short => return so_far,
            // An optimizer may hand a callee the place that a temporary was to be copied to.
            [Some(a), Some(b)] if passes_other_memory(a, b) => return so_far,
            [Some(a), Some(b)] => {
                judge.freed.extend(
                    a.arguments
                        .first()
                        .and_then(|it| it.1.address())
                        .filter(|_| a.frees)
                        .map(Address::object),
                );
                (is_same_call(a, b), (a.sees_memory && b.sees_memory).then_some(Sharing::Shared))
            }
            [None, None] => match (&first.end, &second.end) {
                (End::Returned(a), End::Returned(b)) => (a.allows(b), Some(Sharing::Private)),
                (End::Unwound(_), End::Unwound(_)) => (true, Some(Sharing::Shared)),
                // A call that does not return was the last thing that the second run could be held to.
                (End::Exited, _) => (true, None),
                _ => (false, None),
            },
            _ => (false, None),
        };
        if !is_same {
            return Judgement::Part(Parting::Deeds(next), agreed);
        } else if let Some(stores) = checked.and_then(|sharing| judge.stale_byte(sharing)) {
            return Judgement::Part(Parting::Memory { stores, seen_at: next }, agreed);
        } else if next[0].is_none() {
            return Judgement::Agree;
        }
        agreed += 1;
    }
}

fn as_call(event: &Event) -> Option<&CallMade> {
    if let Deed::Call(call) = &event.deed { Some(call) } else { None }
}

fn is_same_call(first: &CallMade, second: &CallMade) -> bool {
    first.callee == second.callee
        && first.arguments.len() == second.arguments.len()
        && std::iter::zip(&first.arguments, &second.arguments).all(|(a, b)| a.1.allows(&b.1))
}

fn passes_other_memory(first: &CallMade, second: &CallMade) -> bool {
    let is_elsewhere = |address: Address| address.0 != 0 && !address.object().is_local();
    let mut arguments = std::iter::zip(&first.arguments, &second.arguments);
    first.callee == second.callee
        && arguments.any(|(a, b)| a.1.is_local() && b.1.address().is_some_and(is_elsewhere))
}

impl<'a> Judge<'a> {
    /// Takes note of a store. True for a call.
    fn stores_until_call(&mut self, side: usize, event: &'a Event) -> bool {
        let Deed::Store(store) = &event.deed else { return true };
        for (index, (byte, old)) in (0..).zip(&store.bytes) {
            let address = store.address.plus(index);
            let cell =
                self.cells.entry(address).or_insert(Cell { original: *old, latest: [None; 2] });
            cell.latest[side] = Some((*byte, event));
            self.unchecked.push(address);
        }
        false
    }

    /// The stores behind a byte that differs, among shared objects or among private ones too.
    fn stale_byte(&mut self, widest: Sharing) -> Option<[Option<&'a Event>; 2]> {
        let mut addresses = std::mem::take(&mut self.unchecked);
        if widest == Sharing::Private {
            addresses = self.cells.keys().copied().collect();
        }
        addresses.into_iter().find_map(|address| {
            let (cell, object) = (self.cells.get(&address)?, address.object());
            let [first, second] =
                cell.latest.map(|latest| latest.map(|(byte, _)| byte).or(cell.original));
            let is_allowed =
                first.is_some_and(|first| first.allows(second.unwrap_or(Byte::Poison)));
            let is_seen = || {
                [Sharing::Shared, widest].contains(&(self.sharing)(object))
                    && !self.freed.contains(&object)
            };
            (!is_allowed && is_seen())
                .then(|| cell.latest.map(|latest| latest.map(|(_, event)| event)))
        })
    }
}
