//! Finds a function's folds, focus and notes again in another version of its document, by the
//! matching that Compare uses.

use std::rc::Rc;

use cfgscope_compare::{self as compare, Comparison, Strictness};
use cfgscope_ir::{BlockId, Edge, Function};
use cfgscope_passes::{Options, Pass};
use cfgscope_trace::{Outcome, Progress, Trace};
use rustc_hash::{FxHashMap, FxHashSet};

use super::appearance::with_added_blocks;
use super::names::reword;
use super::{Focus, Mark, Mode, NamedFold, NamedIn, Note, PartChoice, Spot};
use crate::document::{Document, FunctionId, Kind, Request};
use crate::host::Tools;

/// Keeps what the marks of one function share.
pub(crate) struct Follower<'a> {
    /// The function in the old document, and in the new.
    sides: [(&'a Document, FunctionId); 2],
    /// What the user is looking at, and so has most likely marked.
    mode: &'a Mode,
    tools: &'a Tools,
    progress: &'a Progress,
    traces: FxHashMap<Request, Option<Rc<[Trace; 2]>>>,
    bridges: FxHashMap<(Request, usize), Rc<Bridge>>,
}

/// A step of the old document, matched with the same step of the new.
struct Bridge {
    old: Function,
    new: Function,
    comparison: Comparison,
    /// What to call `new`, if it is one of several versions.
    version: Option<NamedIn>,
}

impl<'a> Follower<'a> {
    pub(crate) fn new(
        sides: [(&'a Document, FunctionId); 2],
        mode: &'a Mode,
        tools: &'a Tools,
        progress: &'a Progress,
    ) -> Self {
        let (traces, bridges) = Default::default();
        Self { sides, mode, tools, progress, traces, bridges }
    }

    /// `None` if nothing that it marks is left.
    pub(crate) fn follow(&mut self, mark: &Mark) -> Option<Mark> {
        let (names, version) = match mark {
            _ if self.is_unchanged() => return Some(mark.clone()),
            Mark::Gone(_) => return Some(mark.clone()),
            Mark::Fold(fold) => (fold.blocks.iter().map(String::as_str).collect(), fold.version),
            Mark::Part(part) => (vec![part.block.as_str()], part.version),
            Mark::Focus(focus) => (vec![focus.block.as_str()], focus.version),
            Mark::Note(note) => (vec![note.spot.block()], note.version),
        };
        let mut requests = self.requests(&names, version).into_iter();
        let bridge = requests.find_map(|request| self.bridge(request, &names, version))?;
        bridge.carry(mark).or_else(|| {
            // A log that has grown may have lost the block only in its later versions.
            let is_last_of_log = version == NamedIn::Latest && self.sides[0].0.kind() == Kind::Log;
            is_last_of_log.then(|| self.bridge(Request::Changes, &names, version))??.carry(mark)
        })
    }

    fn is_unchanged(&self) -> bool {
        let [old, new] = self.sides.map(|(document, id)| {
            let module = &Some(document).filter(|it| it.kind() == Kind::Module)?.source().module;
            module.source().get(module.global(&document.function(id).name)?.span.range())
        });
        old.is_some() && old == new
    }

    /// The traces in which names of this version may have been read, the likeliest first.
    fn requests(&self, names: &[&str], version: NamedIn) -> Vec<Request> {
        let is_numbered = names.iter().any(|name| name.parse::<u32>().is_ok());
        match (version, self.mode.request()) {
            (NamedIn::Step(_), Some(request @ Request::AgainstLlvm(..))) => vec![request],
            (NamedIn::Step(_), _) if self.sides[0].0.kind() != Kind::Module => {
                vec![Request::Changes]
            }
            // These are a tool's numbers, which mean nothing in the text.
            (NamedIn::Step(_), _) if is_numbered => Vec::new(),
            _ => {
                let usual = Pass::ALL
                    .iter()
                    .filter(|it| it.adds_blocks())
                    .map(|it| (*it, Options::default()));
                let passes = self.mode.pass().into_iter().chain(usual);
                let passes = passes.map(|(pass, options)| Request::Pass(pass, options));
                std::iter::once(Request::Input).chain(passes).collect()
            }
        }
    }

    /// From the step of this request's trace that has the names, if one has.
    fn bridge(&mut self, request: Request, names: &[&str], version: NamedIn) -> Option<Rc<Bridge>> {
        let traces = self.traces(&request)?;
        let [old, new] = &*traces;
        let has_versions = matches!(request, Request::Changes | Request::AgainstLlvm(..));
        let from = match version {
            _ if !has_versions => step_with(old, names)?,
            NamedIn::Step(step) => step,
            NamedIn::Latest => {
                old.steps().iter().rposition(|step| !compare::is_fragment(&step.function))?
            }
        };
        let is_lone = request == Request::Changes && self.sides[1].0.kind() == Kind::Module;
        let sides = self.sides;
        let bridge = self.bridges.entry((request, from)).or_insert_with(|| {
            let to = if has_versions {
                same_version(old, from, new, sides.map(last_passes))
            } else {
                same_step(old, from, new)
            };
            let (old, new) = (old.step(from).function.clone(), new.step(to).function.clone());
            let comparison = Comparison::of(&old, &new, Strictness::Exact);
            let version = if is_lone { NamedIn::Latest } else { NamedIn::Step(to) };
            Rc::new(Bridge { old, new, comparison, version: has_versions.then_some(version) })
        });
        Some(bridge.clone())
    }

    /// `None` unless both documents have the steps.
    fn traces(&mut self, request: &Request) -> Option<Rc<[Trace; 2]>> {
        let trace = |(document, id): (&Document, FunctionId)| {
            let trace = document.trace(id, request, self.tools, self.progress).ok()?;
            (!matches!(trace.outcome(), Outcome::Invalid(_))).then_some(trace)
        };
        let both = || Some(Rc::new([trace(self.sides[0])?, trace(self.sides[1])?]));
        self.traces.entry(request.clone()).or_insert_with(both).clone()
    }
}

/// The last step of a pass that has all these blocks, by preference one that ends a phase.
fn step_with(trace: &Trace, names: &[&str]) -> Option<usize> {
    let (input, output) = (trace.input(), trace.output());
    let mut sought = FxHashSet::from_iter(names.iter().copied());
    let all = output.blocks().chain(input.blocks()).chain(output.blocks_since(input));
    let ids: Vec<BlockId> =
        all.filter(|block| sought.remove(&*block.name.raw())).map(|block| block.id).collect();
    let has_all = |step: &usize| ids.iter().all(|id| trace.step(*step).function.contains(*id));
    let mut steps = (0..=trace.last_index()).rev().filter(|_| sought.is_empty());
    steps
        .clone()
        .filter(|step| ends_phase(trace, *step))
        .find(has_all)
        .or_else(|| steps.find(has_all))
}

fn ends_phase(trace: &Trace, step: usize) -> bool {
    step == trace.last_index() || trace.step(step).phase() != trace.step(step + 1).phase()
}

/// The step of one run of a pass that has got as far as this step of another.
fn same_step(old: &Trace, step: usize, new: &Trace) -> usize {
    let phase = old.step(step).phase();
    match new.steps().iter().rposition(|it| it.phase() == phase) {
        Some(end) if step < old.last_index() && ends_phase(old, step) => end,
        Some(end) if step < old.last_index() => step.min(end),
        _ => new.last_index(),
    }
}

/// The version in one timeline that stands for this one of another, which may have other passes.
/// A title may name more passes in one log than in the other, so the [`last_passes`] of both count too.
fn same_version(
    old: &Trace,
    step: usize,
    new: &Trace,
    [old_passes, new_passes]: [Vec<Option<String>>; 2],
) -> usize {
    fn traits(trace: &Trace, step: usize) -> (bool, String, Option<&str>) {
        let (step, function) = (trace.step(step), &trace.step(step).function);
        let text = function.module().source().get(function.global().span.range());
        (compare::is_fragment(function), step.narration().title, text)
    }
    let (is_fragment, title, text) = traits(old, step);
    let unlikeness = |other: &usize| {
        let its = traits(new, *other);
        let is_other_pass = new_passes.get(*other) != old_passes.get(step);
        (its.0 != is_fragment, its.1 != title, is_other_pass, its.2 != text, other.abs_diff(step))
    };
    (0..=new.last_index()).min_by_key(unlikeness).unwrap_or(0)
}

/// For each version of a function in a log, the last pass that may have made it.
fn last_passes((document, id): (&Document, FunctionId)) -> Vec<Option<String>> {
    document.timeline(id).iter().map(|version| version.cause.passes.last().cloned()).collect()
}

impl Bridge {
    fn carry(&self, mark: &Mark) -> Option<Mark> {
        let version = |old: &NamedIn| self.version.unwrap_or(*old);
        Some(match mark {
            Mark::Fold(fold) => Mark::Fold(self.fold(fold, version(&fold.version))?),
            Mark::Part(part) => Mark::Part(PartChoice {
                block: self.name(self.block(&part.block)?),
                version: version(&part.version),
                ..*part
            }),
            Mark::Focus(Focus { block, version: old, radius }) => {
                let block = self.name(self.block(block)?);
                Mark::Focus(Focus { block, version: version(old), radius: *radius })
            }
            Mark::Note(Note { spot, version: old, text }) => Mark::Note(Note {
                spot: self.spot(spot)?,
                version: version(old),
                text: text.clone(),
            }),
            Mark::Gone(_) => mark.clone(),
        })
    }

    fn block(&self, name: &str) -> Option<BlockId> {
        self.comparison.block_after(self.old.block_named(name)?)
    }

    fn name(&self, block: BlockId) -> String {
        self.new.block(block).name.raw().into_owned()
    }

    /// It takes in the new blocks that lie between its own.
    fn fold(&self, fold: &NamedFold, version: NamedIn) -> Option<NamedFold> {
        let names = FxHashSet::from_iter(fold.blocks.iter().map(String::as_str));
        let members = self.old.blocks().filter(|block| names.contains(&*block.name.raw()));
        let kept = members.filter_map(|block| self.comparison.block_after(block.id)).collect();
        let is_new = |id| self.new.contains(id) && self.comparison.block_before(id).is_none();
        let blocks = with_added_blocks(&self.new, kept, is_new);
        let label = reword(&fold.label, &self.old, |id| {
            Some(self.new.show_block(self.comparison.block_after(id)?))
        });
        let blocks: Vec<String> = blocks.into_iter().map(|id| self.name(id)).collect();
        (!blocks.is_empty()).then_some(NamedFold { label, blocks, version })
    }

    fn spot(&self, spot: &Spot) -> Option<Spot> {
        let block = self.block(spot.block())?;
        Some(match spot {
            Spot::Block(_) => Spot::Block(self.name(block)),
            Spot::Edge { from, slot } => {
                let edge = Edge { from: self.old.block_named(from)?, slot: *slot };
                Spot::Edge { from: self.name(block), slot: self.slot(edge, block)? }
            }
        })
    }

    /// The edge of `from` that leads to the same block, or else one that was led elsewhere.
    fn slot(&self, edge: Edge, from: BlockId) -> Option<usize> {
        let (old, new) =
            (self.old.block(edge.from).successors(), self.new.block(from).successors());
        // An edge that a pass adds is in neither version.
        let Some(&target) = old.get(edge.slot) else { return Some(edge.slot) };
        let origin = |slot: usize| self.comparison.block_before(*new.get(slot)?);
        let same =
            [edge.slot].into_iter().chain(0..new.len()).find(|it| origin(*it) == Some(target));
        let is_retargeted =
            old.len() == new.len() && origin(edge.slot).is_none_or(|block| !old.contains(&block));
        same.or(is_retargeted.then_some(edge.slot))
    }
}
