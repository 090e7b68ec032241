//! Spreads divergence from its sources, nearest first, so that chains are short.

use std::collections::{BTreeSet, VecDeque};

use cfgscope_ir::{BlockId, Edge, ValueId};
use rustc_hash::FxHashSet;

use super::dependences::{Dependences, Role, Use};
use super::joins::Parting;
use super::shape::Shape;
use super::{Branch, Cause, Source};
use crate::CycleId;

#[derive(Clone)]
pub(super) struct Spread<'a> {
    shape: &'a Shape,
    dependences: &'a Dependences,
    pub causes: Vec<Option<Cause>>,
    pub branches: Vec<Branch>,
    pub loop_exits: BTreeSet<Edge>,
    pending: VecDeque<ValueId>,
    done: FxHashSet<Effect>,
    /// Whether the limit on work kept some branch's effects from being found.
    is_cut_short: bool,
}

/// What many branches may cause, and need only be followed once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Effect {
    Join(BlockId),
    Exit(CycleId, BlockId),
    Left(CycleId),
    OutOfStep(CycleId),
}

impl<'a> Spread<'a> {
    pub(super) fn new(shape: &'a Shape, dependences: &'a Dependences) -> Self {
        let (branches, loop_exits, pending, done) = Default::default();
        let causes = vec![None; dependences.nodes.len()];
        Self {
            shape,
            dependences,
            causes,
            branches,
            loop_exits,
            pending,
            done,
            is_cut_short: false,
        }
    }

    pub(super) fn is_divergent(&self, value: ValueId) -> bool {
        self.causes[value.index()].is_some()
    }

    pub(super) fn start_from(&mut self, is_wanted: impl Fn(Source) -> bool) {
        for &(value, source) in self.dependences.sources.iter().filter(|it| is_wanted(it.1)) {
            self.mark(value, Cause::Source(source));
        }
        self.settle();
    }

    pub(super) fn start_from_argument(&mut self, argument: ValueId) {
        self.mark(argument, Cause::Source(Source::Argument));
        self.settle();
    }

    /// If some paths were not followed, gives up on every value that a path could bear on.
    pub(super) fn assume_the_rest(&mut self) {
        if !self.is_cut_short {
            return;
        }
        for (index, node) in self.dependences.nodes.iter().enumerate() {
            let is_in_cycle = node.block.is_some_and(|it| self.shape.cycles.depth(it) > 0);
            if node.role == Role::Choice || node.role == Role::Plain && is_in_cycle {
                self.mark(ValueId::at(index), Cause::Source(Source::TooLarge));
            }
        }
        self.settle();
    }

    fn mark(&mut self, value: ValueId, cause: Cause) {
        if !self.is_divergent(value) {
            self.causes[value.index()] = Some(cause);
            self.pending.push_back(value);
        }
    }

    fn settle(&mut self) {
        let dependences = self.dependences;
        while let Some(value) = self.pending.pop_front() {
            // A merge has no name, so its users take over its cause.
            let inherited =
                self.causes[value.index()].filter(|_| value.index() >= dependences.first_merge);
            for &Use { user, is_through_slot } in dependences.users.get(value.index()) {
                let own =
                    if is_through_slot { Cause::Stored(value) } else { Cause::Operand(value) };
                self.mark(user, inherited.unwrap_or(own));
            }
            if let Some(branch) = dependences.as_branch(value) {
                self.branches.push(branch);
                if self.shape.dominators.is_reachable(branch.block) {
                    self.is_cut_short = self.is_cut_short || self.part(branch).is_none();
                }
            }
        }
    }

    fn part(&mut self, branch: Branch) -> Option<()> {
        let (shape, dependences) = (self.shape, self.dependences);
        let Parting { joins, exits, out_of_step } = Parting::at(shape, branch.block)?;
        for join in joins {
            if self.done.insert(Effect::Join(join)) {
                self.mark_in(join, &[Role::Choice], Cause::Join(branch));
            }
        }
        for (cycle, block) in exits {
            if self.done.insert(Effect::Exit(cycle, block)) {
                let exits = shape.exits(cycle);
                let exit = exits.binary_search_by_key(&block, |it| it.block).ok();
                self.loop_exits.extend(exit.into_iter().flat_map(|at| &exits[at].edges));
            }
            if self.done.insert(Effect::Left(cycle)) {
                let cause = Cause::LoopExit { branch, header: shape.cycles[cycle].header() };
                let blocks = shape.cycles.blocks(cycle);
                for value in blocks.flat_map(|block| dependences.members.get(block.index())) {
                    shape.spend(1 + dependences.users.get(value.index()).len())?;
                    for Use { user, .. } in dependences.users.get(value.index()) {
                        let home = dependences.nodes[user.index()].block;
                        if home.is_some_and(|it| !shape.cycles.contains(cycle, it)) {
                            self.mark(*user, cause);
                        }
                    }
                }
            }
        }
        for cycle in out_of_step {
            if self.done.insert(Effect::OutOfStep(cycle)) {
                let cause = Cause::OutOfStep { branch, header: shape.cycles[cycle].header() };
                for block in shape.cycles.blocks(cycle) {
                    shape.spend(dependences.members.get(block.index()).len())?;
                    self.mark_in(block, &[Role::Choice, Role::Plain], cause);
                }
            }
        }
        Some(())
    }

    fn mark_in(&mut self, block: BlockId, roles: &[Role], cause: Cause) {
        let dependences = self.dependences;
        for &value in dependences.members.get(block.index()) {
            if roles.contains(&dependences.role(value)) {
                self.mark(value, cause);
            }
        }
    }
}
