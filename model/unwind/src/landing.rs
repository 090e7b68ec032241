//! The walk through a landingpad. The personality chooses a clause, and the pad's own code then
//! runs the cleanups on the way to it.

use cfgscope_analysis::{HandlerKind, SourceLine, catch_label, cleanup_label};
use cfgscope_ir::{BlockId, Clause, Flags, Opcode, Value};

use crate::code::Code;
use crate::flow::{Exit, Flow, Selector, Work};
use crate::{Action, ActionKind, Match, Probe, Thrown, Walk, types};

const SPECIFICATION: &str = "exception specification";

struct Walker<'w, 'a> {
    code: &'w Code<'a>,
    walk: &'w mut Walk,
    /// The work that is in the walk already, on the way to a clause that may catch.
    done: Vec<Work<'a>>,
}

pub(crate) fn walk(code: &Code<'_>, walk: &mut Walk, pad: BlockId, thrown: Option<&Thrown>) {
    let Some(landingpad) = code.function.block(pad).pad() else { return };
    let from = Some(walk.site.block);
    let mut walker = Walker { code, walk, done: Vec::new() };
    for (clause, operand) in landingpad.clauses().zip(&landingpad.operands) {
        let (selector, (verdict, reason)) = match clause {
            Clause::Catch => {
                (Selector::Type(&operand.value), types::test(thrown, &operand.value, 0))
            }
            Clause::Filter => (Selector::Filter, is_broken(&operand.value, thrown)),
        };
        let flow = code.follow(pad, from, selector);
        let end = Action { is_certain: verdict == Match::Yes, ..ending(code, &flow, selector) };
        let (block, place) = (end.block.unwrap_or(pad), walker.walk.actions.len());
        walker.walk.search.push(Probe { block, label: end.label.clone(), verdict, reason, place });
        if verdict != Match::No {
            walker.run(&flow, end);
        }
        if verdict == Match::Yes {
            return;
        }
    }
    if landingpad.has_flag(Flags::CLEANUP) {
        let flow = code.follow(pad, from, Selector::Cleanup);
        walker.run(&flow, ending(code, &flow, Selector::Cleanup));
    } else {
        walker.walk.actions.push(Action::caller());
    }
}

/// The types that a filter clause lets through.
pub(crate) fn allowed_types(filter: &Value) -> impl Iterator<Item = &Value> {
    filter.as_constant().into_iter().flat_map(|it| &it.operands).map(|it| &it.value)
}

fn is_broken(filter: &Value, thrown: Option<&Thrown>) -> (Match, String) {
    let (verdict, reason) = match allowed_types(filter).map(|ty| types::test(thrown, ty, 0).0).max()
    {
        None => (Match::Yes, "It allows no exception."),
        Some(Match::No) => (Match::Yes, "It does not allow this type."),
        Some(Match::May) => (Match::May, "It allows only some types."),
        Some(Match::Yes) => (Match::No, "It allows this type."),
    };
    (verdict, reason.into())
}

fn ending(code: &Code<'_>, flow: &Flow<'_>, selector: Selector<'_>) -> Action {
    match flow.exit {
        Exit::Never => Action::dead_end(),
        Exit::Unwind(_) => Action::caller(),
        Exit::Terminate(block) => {
            let label = if selector == Selector::Filter { SPECIFICATION } else { "terminate" };
            Action { label: label.into(), ..Action::of_handler(code, ActionKind::Terminate, block) }
        }
        Exit::Catch(block) => {
            let action = Action::of_handler(code, ActionKind::Catch, block);
            let handler = code.handlers.owner(block).filter(|it| it.kind == HandlerKind::Catch);
            let label = match (selector, handler) {
                (_, Some(handler)) if !code.marks_catches => handler.label.clone(),
                (Selector::Type(ty), _) => catch_label(ty),
                _ => "catch".into(),
            };
            let resumes_at = handler.map(|it| ways_out(code, it.block, &it.blocks));
            let mut insts = code.function.block(block).insts.iter();
            let source = action
                .source
                .or_else(|| insts.find_map(|it| SourceLine::of(code.function.module(), it)));
            Action { label, source, resumes_at: resumes_at.unwrap_or_default(), ..action }
        }
    }
}

/// The blocks outside a catch clause to which it goes on.
fn ways_out(code: &Code<'_>, head: BlockId, blocks: &[BlockId]) -> Vec<BlockId> {
    let function = code.function;
    let is_outside = |to: &BlockId| {
        let first = function.block(*to).first_non_phi();
        first.is_some_and(|it| !it.opcode.is_pad() && it.opcode != Opcode::Unreachable)
            && code.handlers.owner(*to).is_none_or(|it| it.block != head)
    };
    let successors = blocks.iter().flat_map(|block| function.block(*block).successors());
    let mut ways = Vec::from_iter(successors.copied().filter(is_outside));
    ways.sort();
    ways.dedup();
    ways
}

impl<'a> Walker<'_, 'a> {
    /// Adds the cleanups of a flow that the walk does not have yet, and then its end.
    fn run(&mut self, flow: &Flow<'a>, end: Action) {
        // An optimiser may have copied a cleanup for each clause.
        let deed = |work: &Work<'a>| (work.inst.opcode, work.inst.callee_name());
        let shared = std::iter::zip(&self.done, &flow.work).take_while(|(a, b)| deed(a) == deed(b));
        let new = &flow.work[shared.count()..];
        let head = |work: &Work<'_>| self.code.handlers.owner(work.block).map(|it| it.block);
        let up_to = |block: BlockId| flow.path.iter().position(|it| *it == block);
        let mut passed = 0;
        for stretch in new.chunk_by(|a, b| head(a) == head(b)) {
            let reached =
                stretch.iter().rev().find_map(|it| up_to(it.block)).map_or(0, |it| it + 1);
            let trail = flow.path[passed..reached.max(passed)].to_vec();
            passed += trail.len();
            let action = self.cleanup(stretch);
            let is_certain = stretch.iter().any(|it| it.is_certain)
                || action.block.is_some_and(|start| flow.certain.contains(&start));
            self.walk.actions.push(Action { trail, is_certain, ..action });
        }
        let trail = flow.path[passed..].iter().copied().chain(end.block).collect();
        self.walk.actions.push(Action { trail, ..end });
        self.done.extend(new);
    }

    /// `work` lies in one handler of the outline, and may be only a part of it.
    fn cleanup(&self, work: &[Work<'_>]) -> Action {
        let (code, first) = (self.code, work[0]);
        let function = code.function;
        let handler = code.handlers.owner(first.block).filter(|it| it.kind == HandlerKind::Cleanup);
        let is_whole = |blocks: &[BlockId]| {
            let insts = blocks.iter().flat_map(|block| &function.block(*block).insts);
            insts.filter(|inst| code.is_work(inst)).count() == work.len()
        };
        let action = match handler.filter(|it| is_whole(&it.blocks)) {
            Some(handler) => Action::of_handler(code, ActionKind::Cleanup, handler.block),
            None => {
                let mut blocks = Vec::from_iter(work.iter().map(|it| it.block));
                blocks.dedup();
                let kept = Vec::from_iter(work.iter().map(|it| it.inst.id));
                Action {
                    block: Some(first.block),
                    source: SourceLine::outermost(function.module(), first.inst),
                    ..Action::new(ActionKind::Cleanup, cleanup_label(function, &blocks, &kept))
                }
            }
        };
        action.doing(work)
    }
}
