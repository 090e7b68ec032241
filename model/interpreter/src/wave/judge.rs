//! Decides whether the second of two waves does anything that the first does not allow.
//!
//! The two may run their arms in any order, so each thread is held against itself: it has to make
//! the same convergent calls with the same threads. A call that only gives a result may vanish, so
//! it counts only once a value differs. Memory is compared at the end.

use rustc_hash::FxHashMap;

use super::record::{Attendance, WaveRun};
use super::watch::Taint;
use super::{Kernel, Role};
use crate::datum::{Datum, ObjectId};
use crate::judge::is_same_call;
use crate::record::{CallMade, End, Event, Mismatch};
use crate::world::Sharing;

/// In each pair, the first wave comes first.
pub(super) struct Parting<'a> {
    pub thread: usize,
    /// The convergent call that the thread makes with other threads, or in one version only.
    pub meeting: Option<[Option<&'a Attendance>; 2]>,
    /// `None` where the meeting is the difference in itself.
    pub effect: Option<Effect>,
}

#[derive(Clone, Copy)]
pub(super) enum Effect {
    /// `None` is the thread's end.
    Events([Option<usize>; 2]),
    /// With the thread's last stores to the byte.
    Memory(Mismatch, [Option<usize>; 2]),
}

pub(super) enum Judgement<'a> {
    Agree,
    /// Too little can be compared.
    Void,
    Part(Parting<'a>),
    Unsure(Excuse<'a>),
}

/// Why a right transformation may have made a difference.
pub(super) enum Excuse<'a> {
    /// In which wave.
    Taint(usize, &'a Taint),
    BrokenBarrier(&'a Attendance),
    /// LLVM does not say whether threads meet that come in different turns of a loop.
    Turns(&'a Attendance),
    Replaced([&'a Attendance; 2]),
}

pub(super) struct Judge<'a> {
    pub waves: [&'a WaveRun; 2],
    pub kernel: &'a Kernel,
    /// Whether the other version names a meeting's callee too.
    pub is_common: &'a dyn Fn(usize, &Attendance) -> bool,
    pub sharing: &'a dyn Fn(ObjectId) -> Sharing,
}

impl<'a> Judge<'a> {
    pub(super) fn judgement(&self) -> Judgement<'a> {
        let [first, second] = self.waves;
        if matches!(first.stop, Some((_, End::Undefined(_)))) {
            return Judgement::Void;
        }
        let threads = || first.threads.iter();
        // Of the threads that miss the earliest meeting, one in the smallest company shows it best.
        let rank = |[a, b]: [Option<&Attendance>; 2]| {
            (
                a.map_or(usize::MAX, |it| it.number),
                b.map_or((usize::MAX, 0), |it| (it.threads.len(), it.number)),
            )
        };
        let meetings = threads().filter_map(|thread| Some((thread, self.first_unlike(thread)?)));
        if let Some((thread, pair)) = meetings.min_by_key(|it| rank(it.1)) {
            return self.weigh_meeting(thread, pair);
        }
        let calls = threads().find_map(|thread| Some((thread, self.first_unlike_call(thread)?)));
        let has_ended = first.stop.is_none() && !is_cut_short(second);
        match calls
            .or_else(|| has_ended.then(|| self.unlike_end().or_else(|| self.unlike_memory()))?)
        {
            Some((thread, effect)) => self.weigh_effect(thread, effect),
            None if has_ended
                || self.waves.iter().all(|it| it.meetings.iter().any(|it| !it.is_empty())) =>
            {
                Judgement::Agree
            }
            None => Judgement::Void,
        }
    }

    /// Whether a thread has made all the calls that it ever would.
    fn has_ended(&self, side: usize) -> bool {
        self.waves[side].stop.is_none()
    }

    fn first_unlike(&self, thread: usize) -> Option<[Option<&'a Attendance>; 2]> {
        let mut lists = self.waves.map(|wave| wave.binding(thread));
        loop {
            match lists.each_mut().map(Iterator::next) {
                [Some(a), Some(b)] if self.is_same_callee(a, b) && a.threads == b.threads => {
                    if a.callee == b.callee
                        && !is_same_event(self.waves[0].event(a), self.waves[1].event(b))
                    {
                        return Some([Some(a), Some(b)]);
                    }
                }
                [None, None] => return None,
                [None, _] if !self.has_ended(0) => return None,
                [_, None] if !self.has_ended(1) => return None,
                pair => return Some(pair),
            }
        }
    }

    /// LLVM upgrades a barrier's old name, and its back ends lower one to another.
    fn is_same_callee(&self, a: &Attendance, b: &Attendance) -> bool {
        a.callee == b.callee
            || (matches!(a.role, Role::Barrier(_)) && a.role == b.role && !(self.is_common)(1, b))
    }

    fn weigh_meeting(&self, thread: usize, pair: [Option<&'a Attendance>; 2]) -> Judgement<'a> {
        match pair {
            [Some(a), Some(b)] if a.callee == b.callee && a.threads == b.threads => {
                return self.weigh_effect(thread, Effect::Events([Some(a.event), Some(b.event)]));
            }
            [Some(a), Some(b)]
                if a.callee != b.callee
                    && !(self.is_common)(0, a)
                    && !(self.is_common)(1, b)
                    && !self.is_same_callee(a, b) =>
            {
                return Judgement::Unsure(Excuse::Replaced([a, b]));
            }
            _ => {}
        }
        if self.is_beyond_doubt(pair) {
            return Judgement::Part(Parting { thread, meeting: Some(pair), effect: None });
        }
        let moved = self
            .moved()
            .filter(|[a, _]| a.is_some_and(|a| pair[0].is_none_or(|it| a.number < it.number)));
        let excuse =
            self.excuse(pair).or_else(|| self.leeway(pair)).or_else(|| self.leeway(moved?));
        excuse.map_or(
            Judgement::Part(Parting { thread, meeting: Some(pair), effect: None }),
            Judgement::Unsure,
        )
    }

    /// Whether a call at which the whole wave met is gone or split, though nothing was folded. No
    /// value that is in doubt, and no other order of the threads, accounts for that.
    fn is_beyond_doubt(&self, [old, new]: [Option<&Attendance>; 2]) -> bool {
        let ([first, second], Some(old)) = (self.waves, old) else { return false };
        let [was, is] = self.kernel.surveys.each_ref().map(|it| it.convergent_calls);
        let is_split = |new: &Attendance| {
            let never_comes =
                |other: usize| second.meetings[other].iter().all(|it| it.site != new.site);
            new.callee == old.callee && (old.threads - new.threads).iter().any(never_comes)
        };
        let count = |wave: &WaveRun| wave.binding(old.thread).count();
        self.kernel.folds_nothing
            && self.has_ended(1)
            && old.threads == first.threads
            && first.broken_barrier().is_none_or(|it| it.number > old.number)
            && ((is < was && count(second) < count(first)) || new.is_some_and(is_split))
    }

    fn weigh_effect(&self, thread: usize, effect: Effect) -> Judgement<'a> {
        let (meeting, mut so_far) = (self.moved(), [None; 2]);
        if let Effect::Events(events) = effect {
            let calls = [0, 1]
                .map(|side| self.waves[side].runs[thread].events.get(events[side]?)?.as_call());
            // Which opaque calls a pass may drop or rewrite is for a thread's own run to judge.
            let has_moved = matches!(meeting, Some([Some(_), Some(_)]));
            if !has_moved && calls[0].map(|it| it.action) != calls[1].map(|it| it.action) {
                return Judgement::Void;
            }
            so_far = [0, 1].map(|side| {
                self.waves[side]
                    .binding(thread)
                    .find(|it| events[side].is_some_and(|event| it.event >= event))
            });
        }
        let taint = |side: usize| {
            let wave = self.waves[side];
            let taint = match effect {
                Effect::Events(events) => wave.taint_of(thread, events[side]),
                Effect::Memory(mismatch, _) => wave.watch.taint_at(mismatch.address),
            };
            Some(Excuse::Taint(side, taint.or(wave.watch.stray.as_ref())?))
        };
        let excuse = self
            .excuse(so_far)
            .or_else(|| taint(0).or_else(|| taint(1)))
            .or_else(|| self.leeway(meeting?));
        excuse.map_or(
            Judgement::Part(Parting { thread, meeting, effect: Some(effect) }),
            Judgement::Unsure,
        )
    }

    /// What has happened by these meetings, or else by the end, that makes all after it unsure.
    fn excuse(&self, pair: [Option<&'a Attendance>; 2]) -> Option<Excuse<'a>> {
        let is_by = |side: usize, number: usize| pair[side].is_none_or(|it| number <= it.number);
        let steered = |side: usize| {
            let (_, taint) = self.waves[side].steered.as_ref().filter(|it| is_by(side, it.0))?;
            Some(Excuse::Taint(side, taint))
        };
        let broken = self.waves[0].broken_barrier().filter(|it| is_by(0, it.number));
        broken.map(Excuse::BrokenBarrier).or_else(|| steered(0).or_else(|| steered(1)))
    }

    /// Why LLVM leaves it open which threads meet at a call.
    fn leeway(&self, pair: [Option<&'a Attendance>; 2]) -> Option<Excuse<'a>> {
        let [Some(a), Some(b)] = pair else { return None };
        if a.callee != b.callee || a.threads == b.threads {
            return None;
        } else if let Some(side) = [a, b].iter().position(|it| it.site.is_in_irreducible_cycle) {
            return Some(Excuse::Taint(side, &Taint::IrreducibleCycle));
        }
        // The threads that it does not meet in one version come to the same call in another turn.
        let comes_later = |side: usize, own: &Attendance, other: usize| {
            let count = |side: usize| {
                self.waves[side].meetings[other].iter().filter(|it| it.callee == own.callee).count()
            };
            own.site.is_in_cycle
                && count(0) == count(1)
                && self.waves[side].meetings[other].iter().any(|it| it.site == own.site)
        };
        let is_about_turns = a.threads != self.waves[0].threads
            && (b.threads - a.threads).iter().all(|other| comes_later(0, a, other))
            && (a.threads - b.threads).iter().all(|other| comes_later(1, b, other));
        is_about_turns.then_some(Excuse::Turns(a))
    }

    /// The first optional call that a thread makes with other threads than before, or else one
    /// whose callee is gone.
    fn moved(&self) -> Option<[Option<&'a Attendance>; 2]> {
        let optional =
            |side: usize| self.waves[side].meetings.iter().flatten().filter(|it| it.is_optional);
        let mut alike = FxHashMap::<_, [Vec<&Attendance>; 2]>::default();
        for (side, it) in
            [0, 1].into_iter().flat_map(|side| optional(side).map(move |it| (side, it)))
        {
            let arguments =
                self.waves[side].event(it).as_call().into_iter().flat_map(|it| &it.arguments);
            let arguments: Vec<&Datum> =
                arguments.map(|it| &it.1).filter(|it| !it.is_local()).collect();
            alike.entry((it.thread, it.callee, arguments)).or_default()[side].push(it);
        }
        let pairs = alike.values().filter_map(|[old, new]| match old.len() == new.len() {
            true => std::iter::zip(old, new).find(|(a, b)| a.threads != b.threads),
            false => {
                old.last().zip(new.iter().find(|b| old.iter().all(|a| a.threads != b.threads)))
            }
        });
        let moved = pairs
            .min_by_key(|(a, b)| (a.number, b.number, a.thread))
            .map(|(a, b)| [Some(*a), Some(*b)]);
        let [old, new] = &self.kernel.surveys;
        let gone = optional(0)
            .filter(|it| new.convergent_calls < old.convergent_calls && !(self.is_common)(0, it));
        moved.or_else(|| Some([Some(gone.min_by_key(|it| it.number)?), None]))
    }

    /// Among the calls that are not convergent.
    fn first_unlike_call(&self, thread: usize) -> Option<Effect> {
        let is_plain = |call: &CallMade| call.company.is_none() && !call.may_vanish;
        let events = self.waves.map(|wave| &wave.runs[thread].events);
        let mut lists = events
            .map(|all| (0..all.len()).filter(move |it| all[*it].as_call().is_some_and(is_plain)));
        loop {
            match lists.each_mut().map(Iterator::next) {
                [Some(a), Some(b)] if is_same_event(&events[0][a], &events[1][b]) => {}
                [None, None] => return None,
                [None, _] if !self.has_ended(0) => return None,
                [_, None] if !self.has_ended(1) => return None,
                pair => return Some(Effect::Events(pair)),
            }
        }
    }

    fn unlike_end(&self) -> Option<(usize, Effect)> {
        let [first, second] = self.waves;
        let is_unlike = |thread: &usize| match (&first.runs[*thread].end, &second.runs[*thread].end)
        {
            (End::Returned(a), End::Returned(b)) => !a.allows(b),
            (End::Returned(_), End::Deoptimized) => false,
            (first, _) => matches!(first, End::Returned(_)),
        };
        let thread = match &second.stop {
            Some((thread, _)) => Some(*thread).filter(is_unlike),
            None => first.threads.iter().find(is_unlike),
        };
        Some((thread?, Effect::Events([None; 2])))
    }

    fn unlike_memory(&self) -> Option<(usize, Effect)> {
        let has_returned = |wave: &&WaveRun| {
            wave.threads.iter().all(|it| matches!(wave.runs[it].end, End::Returned(_)))
        };
        if !self.waves.iter().all(has_returned) {
            return None;
        }
        let freed: Vec<_> = self.waves[0]
            .runs
            .iter()
            .flat_map(|run| run.calls())
            .filter_map(|it| it.freed)
            .collect();
        let addresses = self.waves.into_iter().flat_map(|wave| wave.watch.written.keys().copied());
        let unlike = addresses.filter_map(|address| {
            let writes = self.waves.map(|wave| wave.watch.written.get(&address));
            let any = writes[0].or(writes[1])?;
            let bytes = writes.map(|it| it.map_or(any.old, |it| it.new));
            let is_seen = || {
                matches!((self.sharing)(address.object()), Sharing::Shared | Sharing::Private)
                    && !freed.contains(&address.object())
            };
            let stores =
                writes.map(|it| it.filter(|it| it.thread == any.thread).map(|it| it.event));
            (!bytes[0].allows(bytes[1]) && is_seen()).then_some((
                any.thread,
                Mismatch { address, bytes },
                stores,
            ))
        });
        let is_tainted =
            |it: &Mismatch| self.waves.iter().any(|wave| wave.watch.taint_at(it.address).is_some());
        let (thread, mismatch, stores) =
            unlike.min_by_key(|it| (is_tainted(&it.1), it.0, it.1.address))?;
        Some((thread, Effect::Memory(mismatch, stores)))
    }
}

fn is_cut_short(wave: &WaveRun) -> bool {
    matches!(wave.stop, Some((_, End::OutOfFuel | End::Unsupported(_))))
}

fn is_same_event(first: &Event, second: &Event) -> bool {
    first.as_call().zip(second.as_call()).is_some_and(|(a, b)| is_same_call(a, b))
}
