//! A run as a trace: one step for each block that it enters.

use std::sync::Arc;

use cfgscope_analysis::prose;
use cfgscope_annotations::{Annotations, Mark, Row, Subject, Table, Tone};
use cfgscope_compare::{Comparison, describe_edge};
use cfgscope_ir::{BlockId, Edge, Function, ValueId};
use cfgscope_trace::{Narration, Outcome, Phase, Reason, Step, Trace};
use rustc_hash::FxHashSet;
use similar::Algorithm;

use super::record::{End, Moment};
use super::wave::Company;
use super::wording::Teller;

/// Longer paths are played side by side without being lined up, which can take quadratic time.
const MAX_ALIGNED: usize = 4000;

/// A run, put into words.
#[derive(Debug)]
pub(super) struct Story {
    arguments: Vec<(ValueId, String, String)>,
    /// On a GPU, the one that it is about.
    pub thread: Option<u32>,
    stops: Vec<Stop>,
    /// The instruction that the story ends at, and a sentence about it.
    ending: (Option<ValueId>, String),
    tone: Tone,
}

#[derive(Debug)]
struct Stop {
    block: BlockId,
    via: Option<Edge>,
    company: Option<Company>,
    phis: Vec<(ValueId, String)>,
    /// The instruction, what it does, and what comes of that.
    events: Vec<(Option<ValueId>, String, Option<String>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Beat {
    Start,
    Enter(usize),
    /// Stays in a block while the other version catches up.
    Wait(usize),
    End,
}

struct Scene {
    story: Arc<Story>,
    beat: Beat,
}

impl Story {
    /// The run up to `last`, and no more than `events` of its events.
    pub(super) fn new(
        teller: Teller<'_>,
        last: Moment,
        events: usize,
        ending: String,
        tone: Tone,
    ) -> Self {
        let function = teller.function();
        let stop = |visit: &super::record::Visit| {
            let phis = function.block(visit.block).phis().zip(&visit.phis);
            let phis = phis.map(|(phi, datum)| (phi.id, teller.value(&phi.ty, datum))).collect();
            Stop {
                block: visit.block,
                via: visit.via,
                company: visit.company,
                phis,
                events: Vec::new(),
            }
        };
        let mut stops: Vec<Stop> =
            teller.run.visits.iter().take(last.visit + 1).map(stop).collect();
        for event in teller.run.events.iter().take(events) {
            if let Some(stop) = stops.get_mut(event.at.visit) {
                stop.events.push((event.at.inst, teller.deed(event), teller.outcome(event)));
            }
        }
        let arguments = std::iter::zip(function.params(), teller.arguments());
        let arguments = arguments.map(|(param, (name, value))| (param.id, name, value)).collect();
        Self { arguments, thread: None, stops, ending: (last.inst, ending), tone }
    }

    pub(super) fn arguments(&self) -> Vec<(String, String)> {
        self.arguments.iter().map(|(_, name, value)| (name.clone(), value.clone())).collect()
    }

    pub(super) fn path(&self) -> Vec<BlockId> {
        self.stops.iter().map(|stop| stop.block).collect()
    }

    /// Each event as a phrase, such as `calls @f(1), which returns 2`.
    pub(super) fn events(&self) -> Vec<String> {
        self.stops.iter().flat_map(Stop::phrases).collect()
    }
}

impl Stop {
    fn phrases(&self) -> impl Iterator<Item = String> {
        self.events.iter().map(|(_, deed, outcome)| match outcome {
            Some(outcome) => format!("{deed}, which {outcome}"),
            None => deed.clone(),
        })
    }
}

pub(super) fn alone(teller: Teller<'_>) -> Trace {
    let (note, tone) = match teller.run.end {
        End::Undefined(_) => (", which is undefined behaviour", Tone::Error),
        End::OutOfFuel | End::Unsupported(_) => ("", Tone::Warning),
        _ => ("", Tone::Focus),
    };
    let ending = format!("The function {}{note}.", teller.end());
    let story = Arc::new(Story::new(teller, teller.run.ended_at, usize::MAX, ending, tone));
    trace(teller.function(), &story, (0..story.stops.len()).map(Beat::Enter))
}

/// Two traces of one length, in which matched blocks are entered at the same step.
pub(super) fn together(
    functions: [&Function; 2],
    stories: &[Arc<Story>; 2],
    comparison: &Comparison,
) -> [Trace; 2] {
    let first: Vec<_> =
        stories[0].path().into_iter().map(|block| comparison.block_after(block)).collect();
    let second: Vec<_> = stories[1].path().into_iter().map(Some).collect();
    let stretches = match first.len().max(second.len()) <= MAX_ALIGNED {
        true => {
            let edits = similar::capture_diff_slices(Algorithm::Myers, &first, &second);
            edits.iter().map(|edit| [edit.old_range(), edit.new_range()]).collect()
        }
        false => vec![[0..first.len(), 0..second.len()]],
    };
    [0, 1].map(|side| {
        let mut entered = 0;
        let lengths =
            stretches.iter().map(|both| (both[side].len(), both[0].len().max(both[1].len())));
        let moves = lengths.flat_map(|(own, longer)| (0..longer).map(move |index| index < own));
        let beats = moves.map(|is_move| {
            entered += usize::from(is_move);
            match entered.checked_sub(1) {
                Some(stop) if is_move => Beat::Enter(stop),
                Some(stop) => Beat::Wait(stop),
                None => Beat::Start,
            }
        });
        trace(functions[side], &stories[side], beats)
    })
}

fn trace(function: &Function, story: &Arc<Story>, beats: impl Iterator<Item = Beat>) -> Trace {
    let step = |beat| {
        let reason = Arc::new(Scene { story: story.clone(), beat });
        Step { reason, function: function.clone(), changes_ir: false }
    };
    Trace::new(step(Beat::Start), beats.chain([Beat::End]).map(step), Outcome::Finished)
}

impl Scene {
    /// The stops so far.
    fn past(&self) -> &[Stop] {
        match self.beat {
            Beat::Start => &[],
            Beat::Enter(stop) | Beat::Wait(stop) => &self.story.stops[..=stop],
            Beat::End => &self.story.stops,
        }
    }

    fn tables(&self) -> Vec<Table> {
        let input =
            |(id, name, value): &(ValueId, String, String)| Row::new([name, value]).about(*id);
        let event = |(inst, deed, outcome): &(Option<ValueId>, String, Option<String>)| Row {
            subject: inst.map(Subject::Value),
            ..Row::new([deed.as_str(), outcome.as_deref().unwrap_or_default()])
        };
        let events = self.past().iter().flat_map(|stop| &stop.events).map(event);
        let tables = [
            Table::new("Inputs", &[], self.story.arguments.iter().map(input)),
            Table::new("Calls and stores", &[], events),
        ];
        tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
    }
}

impl Reason for Scene {
    fn phase(&self) -> Phase {
        if self.beat == Beat::Start { Phase::INPUT } else { Phase("run") }
    }

    fn kind(&self) -> &'static str {
        match self.beat {
            Beat::Start => "input",
            Beat::Enter(_) => "enter-block",
            Beat::Wait(_) => "wait",
            Beat::End => "end-run",
        }
    }

    fn narrate(&self, function: &Function) -> Narration {
        let (title, mut text) = match (self.beat, self.past().last()) {
            (Beat::End, _) => ("End of the run".to_owned(), self.story.ending.1.clone()),
            (Beat::Wait(_), Some(stop)) => {
                let text = "The other version goes through a block that this one does not.";
                (format!("Wait in {}", function.show_block(stop.block)), text.to_owned())
            }
            (_, Some(stop)) => {
                (format!("Enter {}", function.show_block(stop.block)), arrival(function, stop))
            }
            _ if self.story.arguments.is_empty() => {
                ("Inputs".to_owned(), "The function takes no arguments.".to_owned())
            }
            _ => {
                let arguments =
                    self.story.arguments.iter().map(|(_, name, value)| format!("{name} = {value}"));
                ("Inputs".to_owned(), format!("The run starts with {}.", prose::list(arguments)))
            }
        };
        if let (Beat::Start, Some(thread)) = (self.beat, self.story.thread) {
            text += &format!(" It follows thread {thread}.");
        }
        Narration::new(title, prose::brief(&text))
    }

    fn subjects(&self) -> Vec<Subject> {
        let Some(stop) = self.past().last() else { return Vec::new() };
        let detail = match self.beat {
            Beat::Enter(_) => stop.via.map(Subject::Edge),
            Beat::End => self.story.ending.0.map(Subject::Value),
            _ => None,
        };
        std::iter::once(stop.block.into()).chain(detail).collect()
    }

    fn facts(&self, _function: &Function) -> Annotations {
        let (mut marks, mut seen) = (Vec::new(), FxHashSet::default());
        // From the latest stop back, so that each PHI shows the last value that it took.
        for (age, stop) in self.past().iter().rev().enumerate() {
            let (path, detail) =
                if age == 0 { (Tone::Focus, Tone::Note) } else { (Tone::Evidence, Tone::Info) };
            marks.extend(
                stop.via
                    .filter(|edge| seen.insert(Subject::Edge(*edge)))
                    .map(|edge| Mark::new(edge, path)),
            );
            if seen.insert(stop.block.into()) {
                let mark = Mark::new(stop.block, path);
                marks.push(match stop.company {
                    Some(company) => mark.label(company.to_string()),
                    None => mark,
                });
                for (phi, value) in &stop.phis {
                    marks.push(Mark::new(*phi, detail).label(format!("= {value}")));
                    let entry = stop
                        .via
                        .filter(|_| age == 0)
                        .map(|edge| Subject::PhiEntry { phi: *phi, from: edge.from });
                    marks.extend(entry.map(|entry| Mark::new(entry, Tone::Evidence)));
                }
                let outcomes =
                    stop.events.iter().filter_map(|(inst, _, outcome)| inst.zip(outcome.as_ref()));
                let outcomes = outcomes.rev().filter(|(inst, _)| seen.insert((*inst).into()));
                marks
                    .extend(outcomes.map(|(inst, outcome)| Mark::new(inst, detail).label(outcome)));
            }
        }
        if let (Beat::End, (Some(inst), sentence)) = (self.beat, &self.story.ending) {
            marks.push(Mark::new(*inst, self.story.tone).detail(sentence.as_str()));
        }
        Annotations { marks, groups: Vec::new(), tables: self.tables() }
    }
}

fn arrival(function: &Function, stop: &Stop) -> String {
    let mut text = match stop.via {
        Some(Edge { from, slot }) => {
            let edge = describe_edge(function, function.block(from), slot);
            format!("The run takes {edge} from {}.", function.show_block(from))
        }
        None => "The run starts here.".to_owned(),
    };
    if let Some(company) = stop.company {
        text += &format!(" The wave runs this block with {company}.");
    }
    if !stop.phis.is_empty() {
        let phis =
            stop.phis.iter().map(|(phi, value)| format!("{} = {value}", function.show_local(*phi)));
        text += &format!(" That makes {}.", prose::list(phis));
    }
    for phrase in stop.phrases().take(4) {
        text += &format!(" It {phrase}.");
    }
    if let more @ 1.. = stop.events.len().saturating_sub(4) {
        text += &format!(" The table has {more} more.");
    }
    text
}
