//! The handlers of a function with landingpads, where nothing but the code marks their bounds.

use std::collections::VecDeque;

use cfgscope_ir::{BlockId, Clause, Detail, Function, Inst, IntPredicate, Opcode, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::labels::{self, BEGIN_CATCH, END_CATCH, Evidence};
use super::{Handler, HandlerKind, first_line};
use crate::{Cfg, Personality, SourceLine, intrinsics};

/// How many tests one condition is searched for.
const MAX_TESTS: usize = 16;

/// Where control is when it enters a block.
#[derive(Clone, Copy, Default)]
struct State {
    /// The head of the innermost catch clause that has begun and not ended.
    catch: Option<BlockId>,
    is_unwinding: bool,
}

/// A branch on whether the exception has one of some types.
struct Test<'a> {
    types: Vec<&'a Value>,
    matched: BlockId,
    unmatched: BlockId,
}

struct Finder<'a> {
    function: &'a Function,
    cfg: Cfg,
    definitions: FxHashMap<ValueId, &'a Inst>,
    states: FxHashMap<BlockId, State>,
    /// By its head, the catch clause that each lies in.
    catches: FxHashMap<BlockId, Option<BlockId>>,
}

pub(super) fn handlers(function: &Function) -> Vec<Handler> {
    let mut finder = Finder {
        function,
        cfg: Cfg::of(function),
        definitions: function.insts().map(|(_, inst)| (inst.id, &**inst)).collect(),
        states: FxHashMap::default(),
        catches: FxHashMap::default(),
    };
    finder.walk();
    let owners = finder.owners();
    let mut members: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
    for block in function.block_ids() {
        owners.get(&block).into_iter().for_each(|it| members.entry(*it).or_default().push(block));
    }
    let mut within: FxHashMap<Option<BlockId>, Vec<Handler>> = FxHashMap::default();
    for head in function.block_ids() {
        if let Some(blocks) = members.remove(&head) {
            let handler = finder.handler(head, blocks);
            within.entry(handler.parent).or_default().push(handler);
        }
    }
    let mut take = |parent| within.remove(&parent).unwrap_or_default().into_iter().rev();
    let (mut all, mut stack) = (Vec::new(), Vec::from_iter(take(None)));
    while let Some(handler) = stack.pop() {
        stack.extend(take(Some(handler.block)));
        all.push(handler);
    }
    all
}

impl<'a> Finder<'a> {
    /// Gives each block the state in which it is first reached. Ordinary edges come first, so that
    /// the code to which a catch clause returns is known by then as its try block's.
    fn walk(&mut self) {
        let mut plain = Vec::from_iter(self.cfg.entry().map(|entry| (entry, State::default())));
        let mut later = VecDeque::new();
        while let Some((block, mut state)) = plain.pop().or_else(|| later.pop_front()) {
            if self.states.contains_key(&block) {
                continue;
            }
            if state.is_unwinding && self.begins_catch(block) {
                self.catches.insert(block, state.catch);
                state = State { catch: Some(block), is_unwinding: false };
            }
            self.states.insert(block, state);
            let ends_catch = self.calls(block, END_CATCH).is_some();
            if ends_catch {
                state.catch = state.catch.and_then(|head| self.catches[&head]);
            }
            for &to in self.cfg.successors(block) {
                if self.function.block(to).pad().is_some() {
                    later.push_back((to, State { is_unwinding: true, ..state }));
                } else if ends_catch && !state.is_unwinding {
                    later.push_back((to, state));
                } else {
                    plain.push((to, state));
                }
            }
        }
    }

    /// An optimiser may move the call that begins several clauses above the test between them.
    fn begins_catch(&self, block: BlockId) -> bool {
        let is_begun = |block| self.calls(block, BEGIN_CATCH).is_some();
        let is_begun_above = |from: &BlockId| is_begun(*from) && self.splits(*from);
        (is_begun(block) && !self.splits(block))
            || self.cfg.predecessors(block).iter().any(is_begun_above)
    }

    /// Whether a block ends in a test that has code of its own on either side.
    fn splits(&self, block: BlockId) -> bool {
        let is_own = |to: BlockId| self.cfg.predecessors(to).len() == 1;
        self.test(block).is_some_and(|test| is_own(test.matched) && is_own(test.unmatched))
    }

    fn calls(&self, block: BlockId, names: &[&str]) -> Option<&'a Inst> {
        let mut insts = self.function.block(block).insts.iter().map(|inst| &**inst);
        insts.find(|inst| inst.callee_name().is_some_and(|it| names.contains(&it.as_str())))
    }

    fn test(&self, block: BlockId) -> Option<Test<'a>> {
        let branch = self.function.block(block).terminator()?;
        let (Opcode::Br, &[yes, no]) = (branch.opcode, branch.successors()) else { return None };
        let (mut types, mut pending, mut is_negated) =
            (Vec::new(), vec![branch.operand(0)?], false);
        for _ in 0..MAX_TESTS {
            let Some(value) = pending.pop() else { break };
            let Some(inst) = self.definition(value) else { continue };
            let operands = inst.operands.iter().map(|it| &it.value);
            match inst.opcode {
                Opcode::Or | Opcode::Select => pending.extend(operands.rev()),
                Opcode::ICmp => {
                    types.extend(operands.filter_map(|it| tested_type(self.definition(it)?)));
                    is_negated = inst.detail == Detail::IntPredicate(IntPredicate::Ne);
                }
                _ => {}
            }
        }
        let (matched, unmatched) = if is_negated { (no, yes) } else { (yes, no) };
        (!types.is_empty()).then_some(Test { types, matched, unmatched })
    }

    fn definition(&self, value: &Value) -> Option<&'a Inst> {
        self.definitions.get(&value.as_local()?).copied()
    }

    fn is_unwinding(&self, block: BlockId) -> bool {
        self.states.get(&block).is_some_and(|state| state.is_unwinding)
    }

    /// The head of each block's handler. Unwinding is cut into stretches where its ways join.
    fn owners(&self) -> FxHashMap<BlockId, BlockId> {
        let (mut owners, mut busy) = (FxHashMap::default(), FxHashSet::default());
        let order: Vec<BlockId> = self.cfg.postorder().into_iter().rev().collect();
        for &block in &order {
            if !self.is_unwinding(block) {
                owners.extend(self.states[&block].catch.map(|head| (block, head)));
                continue;
            }
            let before = self.cfg.predecessors(block).iter().filter(|it| self.is_unwinding(**it));
            let mut heads = before.filter_map(|it| owners.get(it).copied());
            let is_head = self.function.block(block).pad().is_some()
                || labels::terminates(self.function, block);
            let only = heads.next().filter(|first| !is_head && heads.all(|it| it == *first));
            let head = only.unwrap_or(block);
            owners.insert(block, head);
            if self.does_work(block) || self.cfg.successors(block).len() != 1 {
                busy.insert(head);
            }
        }
        // A stretch that only leads to another is part of that one.
        for &block in order.iter().rev().filter(|block| self.is_unwinding(**block)) {
            let next = self.cfg.successors(block).first().filter(|it| self.is_unwinding(**it));
            match next.filter(|_| !busy.contains(&owners[&block])) {
                Some(next) => _ = owners.insert(block, owners[next]),
                None => _ = busy.insert(owners[&block]),
            }
        }
        owners
    }

    fn does_work(&self, block: BlockId) -> bool {
        let is_work = |inst: &Inst| inst.call().is_some() && intrinsics::name(inst).is_none();
        self.function.block(block).insts.iter().any(|inst| is_work(inst))
    }

    fn handler(&self, head: BlockId, blocks: Vec<BlockId>) -> Handler {
        let function = self.function;
        let others = blocks.iter().copied().filter(|block| *block != head);
        let from_head: Vec<BlockId> = std::iter::once(head).chain(others).collect();
        let (kind, label) = if self.catches.contains_key(&head) {
            (HandlerKind::Catch, labels::clauses(self.caught_types(head)))
        } else {
            self.name_stretch(&from_head)
        };
        let source = self.source(kind, &from_head).or_else(|| first_line(function, &from_head));
        let parent = self.catches.get(&head).copied().unwrap_or(self.states[&head].catch);
        Handler { block: head, kind, label, has_namesake: false, parent, source, blocks }
    }

    /// A landingpad's own line is the function's last, so a handler goes by what it does.
    fn source(&self, kind: HandlerKind, blocks: &[BlockId]) -> Option<SourceLine> {
        let (function, module) = (self.function, self.function.module());
        let insts = || blocks.iter().flat_map(|block| &function.block(*block).insts);
        let mut calls = insts().filter(|inst| labels::callee(inst).is_some());
        match kind {
            HandlerKind::Cleanup => calls.find_map(|call| SourceLine::outermost(module, call)),
            HandlerKind::Dispatch => {
                let tested = blocks.iter().find(|block| self.test(**block).is_some())?;
                SourceLine::of(module, function.block(*tested).terminator()?)
            }
            _ => {
                // Clang may begin a clause on the line at which a later one ends.
                let call = calls.find(|call| SourceLine::of(module, call).is_some())?;
                let (start, depth) =
                    (SourceLine::of(module, call)?, module.source_locations(call).count());
                let mut lines =
                    insts().filter(|inst| inst.opcode != Opcode::Phi).filter_map(|inst| {
                        let frames = Vec::from_iter(module.source_locations(inst));
                        SourceLine::at(frames.into_iter().rev().nth(depth - 1)?)
                    });
                let next = lines.find(|it| it.file == start.file && it.line != start.line);
                // And it begins `catch (...)` on the line of the test before it.
                let is_rest =
                    |from: &BlockId| self.test(*from).is_some_and(|it| it.unmatched == blocks[0]);
                let is_rest = self.cfg.predecessors(blocks[0]).iter().any(is_rest);
                Some(next.filter(|next| is_rest || next.line < start.line).unwrap_or(start))
            }
        }
    }

    /// What the tests before a clause let through, and those that an optimiser turned into selects.
    fn caught_types(&self, head: BlockId) -> Vec<&'a Value> {
        let (mut types, mut refused, mut catches_all) = (Vec::new(), FxHashSet::default(), false);
        let (mut way, mut seen, mut next) = (vec![head], FxHashSet::from_iter([head]), 0);
        while let Some(&block) = way.get(next) {
            catches_all |= self.function.block(block).pad().is_some();
            for &from in self.cfg.predecessors(block) {
                match self.test(from) {
                    Some(test) if test.matched == block => types.extend(test.types),
                    test if !catches_all && self.is_unwinding(from) && seen.insert(from) => {
                        refused.extend(test.into_iter().flat_map(|test| test.types));
                        way.push(from);
                    }
                    _ => {}
                }
            }
            next += 1;
        }
        let insts = way.iter().rev().flat_map(|block| &self.function.block(*block).insts);
        types.extend(insts.filter_map(|inst| tested_type(inst)).filter(|it| !refused.contains(it)));
        if catches_all {
            // A landingpad with one clause needs no test.
            let clauses = self.function.block(head).pad().map(caught_by).unwrap_or_default();
            types.push(if let [only] = clauses[..] { only } else { &Value::Null });
        }
        types
    }

    fn name_stretch(&self, blocks: &[BlockId]) -> (HandlerKind, String) {
        let function = self.function;
        let (kind, label) = labels::of_cleanup(function, blocks, Evidence::All);
        let ends_in = |opcode| {
            blocks
                .iter()
                .any(|it| function.block(*it).terminator().is_some_and(|it| it.opcode == opcode))
        };
        let goes_on = |to: &BlockId| {
            let is_dead_end = self.cfg.successors(*to).is_empty()
                && function.block(*to).terminator().is_none_or(|it| it.opcode != Opcode::Ret);
            !self.is_unwinding(*to) && !self.catches.contains_key(to) && !is_dead_end
        };
        let mut exits = blocks.iter().flat_map(|block| self.cfg.successors(*block));
        let has_test = blocks.iter().any(|block| self.test(*block).is_some());
        if kind == HandlerKind::Cleanup && (ends_in(Opcode::Ret) || exits.any(goes_on)) {
            // Other languages catch with no call to mark it.
            let pads = blocks.iter().filter_map(|block| function.block(*block).pad());
            let types: Vec<_> = pads.flat_map(caught_by).collect();
            if Personality::name(function).is_some_and(|it| it.as_str().contains("rust_eh")) {
                return (HandlerKind::Catch, "catch_unwind".into());
            } else if !types.is_empty() {
                return (HandlerKind::Catch, labels::clauses(types));
            }
        }
        let leads_to_catch =
            |it: &BlockId| self.cfg.successors(*it).iter().any(|to| self.catches.contains_key(to));
        match label.as_str() {
            "cleanup" if has_test || blocks.iter().any(leads_to_catch) => labels::dispatch(),
            "cleanup" if ends_in(Opcode::Resume) => (kind, "resume".into()),
            _ => (kind, label),
        }
    }
}

/// The type whose selector an instruction asks for.
fn tested_type(inst: &Inst) -> Option<&Value> {
    intrinsics::name(inst).filter(|name| name.starts_with("eh.typeid.for"))?;
    Some(&inst.arguments().first()?.value)
}

fn caught_by(landingpad: &Inst) -> Vec<&Value> {
    let clauses = landingpad.clauses().zip(&landingpad.operands);
    clauses.filter(|(clause, _)| *clause == Clause::Catch).map(|(_, it)| &it.value).collect()
}
