//! A walk as a trace: the throw, the search for a handler, and the unwinding.

use std::sync::Arc;

use cfgscope_analysis::{Personality, SourceLine, prose};
use cfgscope_annotations::{Annotations, Mark, Row, Subject, Table, Tone};
use cfgscope_ir::{BlockId, Edge, Function};
use cfgscope_trace::{Narration, Outcome, Phase, Reason, Step, Trace};
use rustc_hash::FxHashSet;

use crate::tables::{self, number};
use crate::{Action, ActionKind, Match, Probe, SiteKind, Thrown, Walk};

const THROW: Phase = Phase("throw");
const SEARCH: Phase = Phase("search");
const UNWIND: Phase = Phase("unwind");

#[derive(Clone, Copy)]
enum Event {
    Throw,
    Ask(usize),
    Act(usize),
}

struct Story {
    walk: Walk,
    /// Such as `` `Timeout` `` or `an exception`.
    thrown: String,
    instruction: Subject,
    has_search: bool,
    events: Vec<Event>,
    tables: Vec<Table>,
}

struct Moment {
    story: Arc<Story>,
    index: usize,
}

pub fn story(function: &Function, walk: Walk, thrown: Option<&Thrown>) -> Trace {
    let has_search = Personality::of(function) != Some(Personality::Wasm);
    let story = Arc::new(Story {
        thrown: thrown.map_or("an exception".into(), |it| format!("`{}`", it.name)),
        instruction: walk.site.inst(function).id.into(),
        events: events(&walk, has_search),
        tables: tables::of(function),
        has_search,
        walk,
    });
    let step = |index| Step {
        reason: Arc::new(Moment { story: story.clone(), index }),
        function: function.clone(),
        changes_ir: false,
    };
    Trace::new(step(0), (1..story.events.len()).map(step), Outcome::Finished)
}

/// A filter's running is told with its answer. With no search, a clause is tested when the
/// exception gets to it, so only a refusal needs a step of its own.
fn events(walk: &Walk, has_search: bool) -> Vec<Event> {
    let probes =
        walk.search.iter().enumerate().filter(|(_, it)| has_search || it.verdict == Match::No);
    let asked =
        probes.map(|(index, it)| (if has_search { 0 } else { it.place }, Event::Ask(index)));
    let actions = walk.actions.iter().enumerate().filter(|(_, it)| it.kind != ActionKind::Filter);
    let done = actions.map(|(index, _)| (index, Event::Act(index)));
    let mut events = Vec::from_iter([(0, Event::Throw)].into_iter().chain(asked).chain(done));
    events.sort_by_key(|(place, _)| *place);
    events.into_iter().map(|(_, event)| event).collect()
}

impl Moment {
    fn event(&self) -> Event {
        self.story.events[self.index]
    }

    fn block(&self) -> Option<BlockId> {
        let walk = &self.story.walk;
        match self.event() {
            Event::Throw => Some(walk.site.block),
            Event::Ask(index) => Some(walk.search[index].block),
            Event::Act(index) => walk.actions[index].block,
        }
    }

    fn tell_throw(&self, function: &Function) -> Narration {
        let Story { walk, thrown, has_search, .. } = &*self.story;
        let line = SourceLine::of(function.module(), walk.site.inst(function));
        let place = walk.site.describe(function) + &at(line.as_ref());
        let mut text = match walk.site.kind {
            SiteKind::Fault => format!("Suppose that {place} faults."),
            _ => format!("Suppose that {place} throws {thrown}."),
        };
        if let Some(state) = walk.state {
            text += &format!(" The runtime finds the function in state {}.", number(state));
        }
        text += match (has_search, walk.search.is_empty()) {
            (_, true) => " No handler in this function is asked.",
            (true, _) => " It first searches for a handler, and only then unwinds.",
            (false, _) => " WebAssembly has no search: each pad on the way is entered in turn.",
        };
        let notes = walk.notes.iter().map(|note| format!(" {note}"));
        Narration::new("Throw", text + &String::from_iter(notes))
    }

    /// All that runs, with what is still to come dimmed.
    fn summary(&self, function: &Function) -> Table {
        let walk = &self.story.walk;
        let row = |(index, action): (usize, &Action)| {
            let block = action.block.map(|it| function.show_block(it)).unwrap_or_default();
            let line = action.source.as_ref().map(ToString::to_string).unwrap_or_default();
            let is_filter = action.kind == ActionKind::Filter;
            let tone = match self.event() {
                Event::Act(now) if now == index => Tone::Focus,
                Event::Act(now) if now > index => Tone::Info,
                Event::Ask(_) if is_filter && action.block == self.block() => Tone::Focus,
                _ => Tone::Ghost,
            };
            let row = Row::new([action.verb().to_owned(), action.label.clone(), block, line]);
            Row { subject: action.block.map(Subject::from), ..row.tone(tone) }
        };
        let rows = walk.actions.iter().enumerate().map(row);
        Table::new("What runs", &["Action", "Name", "Block", "Line"], rows)
    }
}

impl Reason for Moment {
    fn phase(&self) -> Phase {
        match self.event() {
            Event::Throw => THROW,
            Event::Ask(_) if self.story.has_search => SEARCH,
            _ => UNWIND,
        }
    }

    fn kind(&self) -> &'static str {
        match self.event() {
            Event::Throw => "throw",
            Event::Ask(_) => "ask",
            Event::Act(index) => self.story.walk.actions[index].word(),
        }
    }

    fn narrate(&self, function: &Function) -> Narration {
        match self.event() {
            Event::Throw => self.tell_throw(function),
            Event::Ask(index) => tell_probe(function, &self.story.walk.search[index]),
            Event::Act(index) => tell_action(function, &self.story, index),
        }
    }

    fn subjects(&self) -> Vec<Subject> {
        let walk = &self.story.walk;
        let last = || walk.actions.iter().rev().find_map(|it| it.trail.last().copied());
        let block = Subject::from(self.block().or_else(last).unwrap_or(walk.site.block));
        match self.event() {
            Event::Throw => vec![self.story.instruction, block],
            _ => vec![block],
        }
    }

    fn facts(&self, function: &Function) -> Annotations {
        let Story { walk, instruction, events, tables, .. } = &*self.story;
        let mut marks = vec![Mark::new(*instruction, Tone::Evidence).label("throws")];
        let (mut passed, mut count) = (vec![walk.site.block], 0);
        for event in &events[..=self.index] {
            match *event {
                Event::Throw => {}
                Event::Ask(index) => {
                    let Probe { block, verdict, reason, .. } = &walk.search[index];
                    let mark = Mark::new(*block, Tone::Info).label(answer(*verdict));
                    marks.push(mark.detail(reason.as_str()));
                }
                Event::Act(index) => {
                    let action = &walk.actions[index];
                    passed.extend(&action.trail);
                    count += 1;
                    let mark = |it| Mark::new(it, Tone::Evidence).label(format!("{count}."));
                    marks.extend(action.block.map(mark));
                }
            }
        }
        marks.extend(edges_among(function, &passed).map(|edge| Mark::new(edge, Tone::Evidence)));
        marks.extend(self.block().map(|block| Mark::new(block, Tone::Focus)));

        let subjects = self.subjects();
        let mut tables = tables.clone();
        for row in tables.iter_mut().flat_map(|table| &mut table.rows) {
            row.tone = match row.subject {
                Some(subject) if subject == *instruction => Tone::Evidence,
                Some(subject) if subjects.contains(&subject) => Tone::Focus,
                Some(Subject::Block(block)) if passed.contains(&block) => Tone::Evidence,
                _ => row.tone,
            };
        }
        tables.insert(0, self.summary(function));
        Annotations { marks, tables, ..Annotations::default() }
    }
}

/// The edges from each block to a later one. From the site, that is only the unwind edge.
fn edges_among(function: &Function, blocks: &[BlockId]) -> impl Iterator<Item = Edge> {
    let mut later = FxHashSet::default();
    let mut edges = Vec::new();
    for (index, &from) in blocks.iter().enumerate().rev() {
        let unwind = function.block(from).terminator().and_then(|it| it.unwind_slot());
        let slots = function.block(from).successors().iter().enumerate();
        let taken =
            slots.filter(|(slot, to)| later.contains(*to) && (index > 0 || unwind == Some(*slot)));
        edges.extend(taken.map(|(slot, _)| Edge { from, slot }));
        later.insert(from);
    }
    edges.into_iter()
}

fn answer(verdict: Match) -> &'static str {
    match verdict {
        Match::No => "no match",
        Match::May => "may catch",
        Match::Yes => "matches",
    }
}

fn at(line: Option<&SourceLine>) -> String {
    line.map(|line| format!(" at {line}")).unwrap_or_default()
}

fn code(label: &str) -> String {
    format!("`{}`", label.replace('`', "'"))
}

fn tell_probe(function: &Function, probe: &Probe) -> Narration {
    let Probe { block, label, verdict, reason, .. } = probe;
    let name = format!("{} in {}", code(label), function.show_block(*block));
    let text = match verdict {
        Match::No => format!("{name} does not take the exception. {reason}"),
        Match::May => {
            format!("{name} may catch the exception. {reason} If not, the search goes on.")
        }
        Match::Yes => format!("{name} takes the exception. {reason} That ends the search."),
    };
    Narration::new(format!("{label}: {}", answer(*verdict)), text)
}

fn tell_action(function: &Function, story: &Story, index: usize) -> Narration {
    let action = &story.walk.actions[index];
    let Action { label, is_certain, .. } = action;
    let block = action.block.map(|it| format!(" in {}", function.show_block(it)));
    let name = code(label) + &block.unwrap_or_default() + &at(action.source.as_ref());
    let onward = prose::blocks(function, action.resumes_at.iter().copied());
    let (title, mut text) = match (action.kind, is_certain) {
        (ActionKind::Filter | ActionKind::Cleanup | ActionKind::Finally, true) => {
            (format!("Run {label}"), format!("{name} runs."))
        }
        (ActionKind::Filter | ActionKind::Cleanup | ActionKind::Finally, false) => {
            (format!("May run {label}"), format!("{name} may run. A branch decides."))
        }
        (ActionKind::Catch | ActionKind::Except, false) => (
            format!("May catch: {label}"),
            format!("{name} may catch the exception. If it does, it runs now, and the later steps do not happen."),
        ),
        (ActionKind::Catch, true) if action.resumes_at.is_empty() => {
            (format!("Enter {label}"), format!("{name} runs, and unwinding is over."))
        }
        (ActionKind::Catch, true) => (
            format!("Enter {label}"),
            format!("{name} runs, and unwinding is over. From it, control can resume at {onward}."),
        ),
        (ActionKind::Except, true) => (
            format!("Enter {label}"),
            format!("Control resumes at {name}. Its body is no funclet: it runs in the function's own frame."),
        ),
        (ActionKind::Terminate, _) if action.block.is_none() => {
            ("Terminate".into(), format!("The program ends, because {label}."))
        }
        (ActionKind::Terminate, true) => ("Terminate".into(), format!("{name} ends the program.")),
        (ActionKind::Terminate, false) => {
            ("May terminate".into(), format!("{name} may end the program."))
        }
        (ActionKind::Continue, _) => (
            "Continue".into(),
            "The filter has the program go on where the exception was raised, with nothing unwound.".into(),
        ),
        (ActionKind::Caller, _) if story.has_search && index > 0 => (
            "Leave the function".into(),
            "The exception goes on to the caller. If no caller has a handler for it either, the program ends, perhaps before any cleanup has run.".into(),
        ),
        (ActionKind::Caller, _) => {
            ("Leave the function".into(), "The exception goes on to the caller.".into())
        }
        (ActionKind::Unknown, _) => {
            ("Unknown".into(), format!("The IR does not say what happens next: {label}."))
        }
    };
    let is_unsure = action.calls.iter().all(|(_, is_certain)| !is_certain);
    let call = |(name, is_certain): &(String, bool)| {
        format!("{}{}", if *is_certain || is_unsure { "" } else { "perhaps " }, code(name))
    };
    if !action.calls.is_empty() {
        let verb = if is_unsure { "may call" } else { "calls" };
        text += &format!(" It {verb} {}.", prose::list(action.calls.iter().map(call)));
    }
    Narration::new(title, text)
}
