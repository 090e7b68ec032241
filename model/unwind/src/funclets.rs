//! The walk through cleanuppads and catchswitches.

use cfgscope_analysis::{HandlerKind, Personality, SourceLine, catch_label, states};
use cfgscope_ir::{BlockId, Function, Inst, Opcode, Value};
use rustc_hash::FxHashSet;

use crate::flow::{Exit, Selector};
use crate::{Action, ActionKind, Match, Probe, SiteKind, Thrown, Unwinder, Walk, types};

/// The adjective of a `catch (...)` that takes only the exceptions of C++.
const ONLY_CXX: i128 = 64;

struct Walker<'w, 'a> {
    unwinder: &'w Unwinder<'a>,
    walk: &'w mut Walk,
    thrown: Option<&'w Thrown>,
    /// They all run before anything is unwound.
    filters: Vec<Action>,
    /// The blocks passed since the last action.
    trail: Vec<BlockId>,
    /// Whether unwinding cannot get this far, though the search does.
    is_cut_short: bool,
}

pub(crate) fn walk(
    unwinder: &Unwinder<'_>,
    walk: &mut Walk,
    first: Option<BlockId>,
    thrown: Option<&Thrown>,
) {
    let (filters, trail, is_cut_short) = Default::default();
    let mut walker = Walker { unwinder, walk, thrown, filters, trail, is_cut_short };
    let (mut next, mut seen) = (first, FxHashSet::default());
    loop {
        let Some(pad) = next else {
            break walker.act(Action::caller());
        };
        let onward = match unwinder.opcode(pad).filter(|_| seen.insert(pad)) {
            Some(Opcode::CatchSwitch) => walker.dispatch(pad),
            Some(Opcode::CleanupPad) => Some(walker.clean_up(pad)),
            _ => break walker.act(Action::dead_end()),
        };
        // WebAssembly has no search, so nothing is asked beyond where unwinding ends.
        let is_over = walker.is_cut_short && unwinder.personality == Some(Personality::Wasm);
        let Some(onward) = onward.filter(|_| !is_over) else { break };
        next = onward;
    }
    let filters = walker.filters;
    walk.actions.splice(0..0, filters);
}

impl Walker<'_, '_> {
    fn act(&mut self, action: Action) {
        if !self.is_cut_short {
            self.walk.actions.push(Action { trail: std::mem::take(&mut self.trail), ..action });
        }
    }

    /// Gives the next pad.
    fn clean_up(&mut self, pad: BlockId) -> Option<BlockId> {
        let code = &self.unwinder.code;
        let from = self.walk.actions.is_empty() && self.trail.is_empty();
        let flow = code.follow(pad, from.then_some(self.walk.site.block), Selector::Cleanup);
        let kind = match code.handlers.headed_by(pad).map(|it| it.kind) {
            Some(HandlerKind::Terminate) => ActionKind::Terminate,
            Some(HandlerKind::Finally) => ActionKind::Finally,
            _ => ActionKind::Cleanup,
        };
        self.trail.extend(&flow.path);
        self.act(Action::of_handler(code, kind, pad).doing(&flow.work));
        match flow.exit {
            Exit::Unwind(_) => return self.unwinder.route.after(pad),
            _ if kind == ActionKind::Terminate => {}
            Exit::Terminate(block) => {
                let end = Action::new(ActionKind::Terminate, "terminate");
                self.act(Action { block: Some(block), ..end });
            }
            _ => self.act(Action::dead_end()),
        }
        self.is_cut_short = true;
        self.unwinder.route.after(pad)
    }

    /// Gives the next pad, unless a handler is sure to take the exception.
    fn dispatch(&mut self, switch: BlockId) -> Option<Option<BlockId>> {
        let (unwinder, function) = (self.unwinder, self.unwinder.code.function);
        let mut next = unwinder.route.after(switch);
        self.trail.push(switch);
        for handler in states::handlers(function, switch) {
            let Some(pad) = function.block(handler).pad() else { continue };
            let arguments = Vec::from_iter(pad.operands.iter().skip(1).map(|it| &it.value));
            let is_taken = match (unwinder.personality, &arguments[..]) {
                (Some(Personality::X86Seh | Personality::TableSeh), _) => {
                    self.ask_filter(handler, arguments.first().copied())
                }
                (Some(Personality::Wasm), [_, ..]) => {
                    // The pad is entered whatever the type, and its own code throws again.
                    let rethrow = unwinder.code.follow(handler, None, Selector::Cleanup).exit;
                    if let Exit::Unwind(to) = rethrow {
                        next = to;
                    }
                    arguments.iter().any(|ty| {
                        self.ask(handler, Some(catch_label(ty)), types::test(self.thrown, ty, 0))
                    })
                }
                (_, [Value::Null, Value::Int(ONLY_CXX), ..])
                    if self.walk.site.kind == SiteKind::Fault && self.thrown.is_none() =>
                {
                    let reason = "It takes a fault only if that is translated to a type of C++.";
                    self.ask(handler, None, (Match::May, reason.into()))
                }
                (_, [ty, Value::Int(adjectives), ..]) => {
                    self.ask(handler, None, types::test(self.thrown, ty, *adjectives))
                }
                (_, [ty, ..]) => self.ask(handler, None, types::test(self.thrown, ty, 0)),
                (_, []) => self.ask(handler, None, (Match::May, "It names no type.".into())),
            };
            if is_taken {
                return None;
            }
        }
        Some(next)
    }

    /// Records a handler's answer, and tells whether that ends the search.
    fn ask(&mut self, block: BlockId, label: Option<String>, answer: (Match, String)) -> bool {
        let ((verdict, reason), code) = (answer, &self.unwinder.code);
        let kind = match code.handlers.headed_by(block).map(|it| it.kind) {
            Some(HandlerKind::Except) => ActionKind::Except,
            Some(HandlerKind::Terminate) => ActionKind::Terminate,
            _ => ActionKind::Catch,
        };
        let mut action = Action::of_handler(code, kind, block);
        action.label = label.filter(|_| kind == ActionKind::Catch).unwrap_or(action.label);
        let (label, place) = (action.label.clone(), self.walk.actions.len());
        self.walk.search.push(Probe { block, label, verdict, reason, place });
        if verdict != Match::No {
            let blocks = code.handlers.headed_by(block).map_or(&[][..], |it| &it.blocks);
            let ends = blocks.iter().filter_map(|it| code.function.block(*it).terminator());
            for to in ends.filter(|it| it.opcode == Opcode::CatchRet).flat_map(Inst::successors) {
                if !action.resumes_at.contains(to) {
                    action.resumes_at.push(*to);
                }
            }
            self.trail.push(block);
            self.act(Action { is_certain: verdict == Match::Yes, ..action });
        }
        verdict == Match::Yes
    }

    fn ask_filter(&mut self, handler: BlockId, filter: Option<&Value>) -> bool {
        let Some(name) = filter.and_then(Value::as_global) else {
            let reason = "It has no filter, so it takes every exception.";
            return self.ask(handler, None, (Match::Yes, reason.into()));
        };
        let code = &self.unwinder.code;
        let module = code.function.module();
        let body = module.global(name).and_then(|global| module.body(global.id));
        let line = |body: &Function| body.insts().find_map(|(_, it)| SourceLine::of(module, it));
        let action = Action::of_handler(code, ActionKind::Filter, handler);
        let source = body.as_ref().and_then(line).or(action.source);
        self.filters.push(Action { label: format!("filter @{name}"), source, ..action });
        let (verdict, reason) = match body.as_ref().and_then(constant_result) {
            None => (Match::May, "decides when it runs"),
            Some(0) => (Match::No, "always returns 0, which goes on with the search"),
            Some(1..) => (Match::Yes, "always chooses it"),
            Some(_) => {
                self.ask(
                    handler,
                    None,
                    (Match::No, format!("Its filter @{name} always returns -1.")),
                );
                self.continue_execution();
                return true;
            }
        };
        self.ask(handler, None, (verdict, format!("Its filter @{name} {reason}.")))
    }

    /// Nothing beyond the last handler that may catch is unwound.
    fn continue_execution(&mut self) {
        let actions = &mut self.walk.actions;
        let kept = actions.iter().rposition(|it| it.kind == ActionKind::Except);
        actions.truncate(kept.map_or(0, |last| last + 1));
        let end = Action::new(ActionKind::Continue, "goes on where it was raised");
        actions.push(Action { block: Some(self.walk.site.block), ..end });
    }
}

/// The number that a function returns, if it is always the same constant.
fn constant_result(function: &Function) -> Option<i128> {
    let returns = function.insts().filter(|(_, inst)| inst.opcode == Opcode::Ret);
    let mut results = returns.map(|(_, inst)| inst.operand(0));
    let first = results.next()??;
    let Value::Int(number) = first else { return None };
    results.all(|it| it == Some(first)).then_some(*number)
}
