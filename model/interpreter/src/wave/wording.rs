//! What two waves do differently, in words.

use std::collections::BTreeMap;

use cfgscope_analysis::prose;
use cfgscope_annotations::Tone;
use cfgscope_compare::Comparison;

use super::judge::{Effect, Excuse, Parting};
use super::record::{Attendance, WaveRun};
use super::watch::{Race, RaceKind, Taint};
use super::{Company, Kernel, Seat, Threads};
use crate::Difference;
use crate::program::Program;
use crate::record::Moment;
use crate::story::Story;
use crate::wording::{self, Teller};
use crate::world::World;

const SIDES: [&str; 2] = ["first", "second"];

#[derive(Clone, Copy)]
pub(super) struct Reporter<'a> {
    pub program: &'a Program<'a>,
    pub wave: &'a WaveRun,
    pub world: &'a World<'a>,
}

impl<'a> Reporter<'a> {
    pub(super) fn teller(&self, thread: usize) -> Teller<'a> {
        Teller { program: self.program, run: &self.wave.runs[thread], world: self.world }
    }

    pub(super) fn thread(&self, thread: usize) -> Company {
        self.wave.group.company_of(Threads::only(thread))
    }

    pub(super) fn callee(&self, attendance: &Attendance) -> String {
        match self.program.symbol(attendance.callee.object()) {
            Some(symbol) => symbol.object.name.clone(),
            None => "inline assembly or a function pointer".to_owned(),
        }
    }

    fn place(&self, attendance: &Attendance) -> String {
        self.teller(attendance.thread).place(Some(self.wave.event(attendance)))
    }

    /// As in `threads 0–3 meet at @barrier in %then`.
    fn meeting(&self, attendance: &Attendance, callee: &str) -> String {
        let (threads, place) =
            (self.wave.group.company_of(attendance.threads), self.place(attendance));
        match attendance.threads.len() {
            1 => format!("{threads} is alone at {callee}{place}"),
            _ => format!("{threads} meet at {callee}{place}"),
        }
    }

    pub(super) fn race(&self, Race { kind, address, writer, other }: Race) -> String {
        let (place, writer, other) =
            (self.teller(writer).address(address), self.thread(writer), self.thread(other));
        match kind {
            RaceKind::Plain => {
                format!("{writer} writes {place} and {other} uses it, with no barrier between")
            }
            RaceKind::Unaliased => format!(
                "{writer} writes {place} and {other} uses it, though the pointer is `noalias`"
            ),
            RaceKind::Atomic => format!("{writer} and {other} may update {place} in either order"),
        }
    }

    pub(super) fn broken_barrier(&self, barrier: &Attendance) -> String {
        let (all, some) = (self.wave.group.company, self.wave.group.company_of(barrier.threads));
        let (callee, place) = (self.callee(barrier), self.place(barrier));
        format!(
            "undefined use of a barrier in the first version: of {all}, {callee}{place} is reached only by {some}"
        )
    }
}

/// What the runs that differ depend on.
pub(super) fn excuse(reporters: [Reporter<'_>; 2], excuse: &Excuse<'_>) -> String {
    let [first, second] = reporters;
    match *excuse {
        Excuse::Taint(_, Taint::Guess(what, _)) => format!("{what}, which is not modelled"),
        Excuse::Taint(side, Taint::Race(race)) => {
            let what =
                if race.kind == RaceKind::Plain { "a data race" } else { "the order of threads" };
            format!("{what} in the {} version: {}", SIDES[side], reporters[side].race(*race))
        }
        Excuse::Taint(_, Taint::IrreducibleCycle) => {
            "which threads meet in an irreducible cycle, which LLVM leaves open".to_owned()
        }
        Excuse::BrokenBarrier(barrier) => first.broken_barrier(barrier),
        Excuse::Turns(it) => format!(
            "whether threads from different turns of a loop meet at {}{}, which LLVM leaves open",
            first.callee(it),
            first.place(it)
        ),
        Excuse::Replaced([a, b]) => format!(
            "whether {} does what {} did, which is not modelled",
            second.callee(b),
            first.callee(a)
        ),
    }
}

/// A difference, as the run of the thread that shows it.
pub(super) fn difference(
    reporters: [Reporter<'_>; 2],
    parting: &Parting<'_>,
    kernel: &Kernel,
    comparison: &Comparison,
) -> Difference {
    let (thread, [first, second]) = (parting.thread, reporters);
    let tellers = reporters.map(|it| it.teller(thread));
    let events = |indices: [Option<usize>; 2]| {
        [0, 1].map(|side| tellers[side].run.events.get(indices[side]?))
    };
    let mut sentences = Vec::new();
    if let Some(race) = second.wave.watch.reversed {
        sentences.push(format!("Only the second version has a data race: {}.", second.race(race)));
    }
    let (mut last, mut gap) = ([None; 2], None);
    if let Some(pair) = parting.meeting {
        let dropped = dropped(reporters, thread, comparison).filter(|_| parting.effect.is_none());
        let pair = dropped.map_or(pair, |it| [Some(it), None]);
        sentences.push(meeting(reporters, pair, kernel));
        last = pair.map(|it| it.map(|it| it.event));
        if let ([Some(old), None], None) = (pair, parting.effect) {
            gap = visit_without(reporters, old, comparison);
        }
    }
    if let Some(effect) = parting.effect {
        let memory;
        (last, memory) = match effect {
            Effect::Events(indices) => (indices, None),
            Effect::Memory(mismatch, stores) => ([None; 2], Some((mismatch, events(stores)))),
        };
        let sentence = wording::parting(
            tellers,
            &crate::judge::Parting { events: events(last), memory, calls: 0 },
        );
        let (initial, rest) = sentence.split_at(1);
        sentences.push(format!("In {}, {}{rest}", first.thread(thread), initial.to_lowercase()));
    }
    let message = sentences.join(" ");
    let stories = [0, 1].map(|side| {
        let (moment, count) = match gap.filter(|_| side == 1) {
            Some(visit) => (Moment { visit, ..Moment::default() }, usize::MAX),
            None => (
                tellers[side].moment(events(last)[side]),
                last[side].map_or(usize::MAX, |it| it + 1),
            ),
        };
        Story::new(tellers[side], moment, count, message.clone(), Tone::Error)
    });
    Difference::new(message, stories, Some(Seat { group: first.wave.group, thread }))
}

/// The second version's visit to the block in which the first had a meeting.
fn visit_without(
    [first, second]: [Reporter<'_>; 2],
    old: &Attendance,
    comparison: &Comparison,
) -> Option<usize> {
    let (block, [was, is]) =
        (first.wave.block(old)?, [first, second].map(|it| &it.wave.runs[old.thread].visits));
    let earlier =
        was[..first.wave.event(old).at.visit].iter().filter(|it| it.block == block).count();
    let counterpart = comparison.block_after(block)?;
    (0..is.len()).filter(|visit| is[*visit].block == counterpart).nth(earlier)
}

/// Barriers look alike, so counting them finds only that the last is missing. If the second
/// version's are the first's but for some, their blocks tell which went.
fn dropped<'a>(
    [first, second]: [Reporter<'a>; 2],
    thread: usize,
    comparison: &Comparison,
) -> Option<&'a Attendance> {
    let (mut kept, mut dropped) = (second.wave.binding(thread).peekable(), None);
    for old in first.wave.binding(thread) {
        let block = first.wave.block(old).and_then(|it| comparison.block_after(it));
        let is_same = |new: &&Attendance| {
            (new.callee, new.threads, second.wave.block(new)) == (old.callee, old.threads, block)
        };
        if kept.next_if(is_same).is_none() {
            dropped = dropped.or(Some(old));
        }
    }
    dropped.filter(|_| kept.peek().is_none())
}

fn meeting(
    [first, second]: [Reporter<'_>; 2],
    pair: [Option<&Attendance>; 2],
    kernel: &Kernel,
) -> String {
    let [old, new] = kernel.surveys.each_ref().map(|it| it.convergent_calls);
    let whole =
        |reporter: Reporter<'_>, it: &Attendance| reporter.meeting(it, &reporter.callee(it));
    let (fate, before, after) = match pair {
        [Some(a), Some(b)] if a.callee != b.callee => {
            ("is out of place", whole(first, a), whole(second, b))
        }
        [Some(a), Some(b)] => {
            let parts = parts([first, second], a, b);
            match new > old && parts.iter().any(|it| it.site != b.site) {
                true => (
                    "was duplicated",
                    whole(first, a),
                    prose::list(parts.iter().map(|it| second.meeting(it, "a copy"))),
                ),
                false => (
                    "has moved, so that other threads meet at it",
                    whole(first, a),
                    second.meeting(b, "it"),
                ),
            }
        }
        [Some(a), None] => {
            let mut others = second.wave.meetings.iter().flatten();
            match others
                .find(|it| it.callee == a.callee && it.threads != a.threads)
                .filter(|_| new >= old)
            {
                Some(b) => (
                    "has moved, so that other threads meet at it",
                    whole(first, a),
                    second.meeting(b, "it"),
                ),
                None => {
                    let after = if a.threads.len() == 1 {
                        "it does not make that call"
                    } else {
                        "they do not"
                    };
                    (
                        if new < old { "was deleted" } else { "is skipped" },
                        whole(first, a),
                        after.to_owned(),
                    )
                }
            }
        }
        [None, Some(b)] => (
            "was added",
            format!("{} makes no further one", first.thread(b.thread)),
            whole(second, b),
        ),
        [None, None] => return String::new(),
    };
    format!("A convergent call {fate}. In the first version {before}, but in the second {after}.")
}

/// The meetings of the second version that the threads of one in the first go to in its place.
fn parts<'a>(
    [first, second]: [Reporter<'a>; 2],
    old: &Attendance,
    new: &'a Attendance,
) -> Vec<&'a Attendance> {
    let counterpart = |thread: usize| {
        let [was, is] = [first, second]
            .map(|it| it.wave.meetings[thread].iter().filter(|it| it.callee == old.callee));
        std::iter::zip(was, is).find(|it| it.0.number == old.number).map(|it| it.1)
    };
    let parts = old.threads.iter().filter_map(counterpart).chain([new]);
    BTreeMap::from_iter(parts.map(|it| ((it.threads.iter().next(), it.number), it)))
        .into_values()
        .collect()
}
