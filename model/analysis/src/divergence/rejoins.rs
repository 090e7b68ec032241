//! Where all the threads of a branch are together again.

use std::cmp::Reverse;

use cfgscope_ir::{Block, BlockId, Function, Opcode};
use rustc_hash::FxHashSet;

use super::Branch;
use super::shape::Shape;
use crate::{Dominators, intrinsics};

/// Post-dominators without the paths that end in a trap, since no thread waits for those. An
/// endless loop counts as ending where its next turn starts.
#[derive(Clone, Debug)]
pub(super) struct Rejoins {
    post_dominators: Dominators,
    /// By block: the header of the endless loop that it is in.
    endless: Vec<Option<BlockId>>,
}

impl Rejoins {
    pub(super) fn of(function: &Function, shape: &Shape) -> Self {
        let Shape { cfg, cycles, .. } = shape;
        let is_doomed = doomed(function, shape);
        let is_live = |block: &BlockId| !is_doomed[block.index()];
        let ends = cfg.blocks().iter().copied().filter(|it| cfg.successors(*it).is_empty());
        let mut roots: Vec<BlockId> = ends.filter(is_live).collect();
        let mut endless = vec![None; cfg.id_limit()];
        for cycle in cycles.all().iter().filter(|it| it.parent.is_none()) {
            if !shape.exits(cycle.id).iter().any(|exit| is_live(&exit.block)) {
                roots.extend(cycle.latches());
                cycles.blocks(cycle.id).for_each(|it| endless[it.index()] = Some(cycle.header()));
            }
        }
        let post_dominators = Dominators::from_roots(cfg, &roots, |block| cfg.predecessors(block));
        Self { post_dominators, endless }
    }

    pub(super) fn after(&self, block: BlockId) -> Option<BlockId> {
        self.post_dominators.parent(block).or_else(|| *self.endless.get(block.index())?)
    }

    /// Whether some path from the block does not end in a trap.
    pub(super) fn is_live(&self, block: BlockId) -> bool {
        self.post_dominators.is_reachable(block)
    }

    /// By block: the nearest of these branches whose threads may not all come to it.
    ///
    /// Walks from each branch to where its threads rejoin, and steps over what an inner one holds.
    pub(super) fn deciders(&self, shape: &Shape, branches: &[Branch]) -> Vec<Option<Branch>> {
        let cfg = &shape.cfg;
        let mut places = vec![usize::MAX; cfg.id_limit()];
        let innermost_first = self.post_dominators.preorder().iter().rev();
        innermost_first.enumerate().for_each(|(place, it)| places[it.index()] = place);
        let mut branches = branches.to_vec();
        branches.retain(|it| shape.dominators.is_reachable(it.block));
        branches.sort_by_key(|Branch { block, .. }| {
            let rejoin = self.after(*block).filter(|it| places[it.index()] > places[block.index()]);
            let place = rejoin.map_or(usize::MAX, |it| places[it.index()]);
            (place, Reverse(shape.rank(*block)))
        });
        let mut deciders: Vec<Option<Branch>> = vec![None; cfg.id_limit()];
        for branch in branches {
            let (end, mut seen) = (self.after(branch.block), FxHashSet::default());
            let mut pending = cfg.successors(branch.block).to_vec();
            while let Some(block) = pending.pop() {
                if Some(block) == end || !self.is_live(block) || !seen.insert(block) {
                    continue;
                }
                match deciders[block.index()] {
                    Some(inner) => pending.extend(self.after(inner.block)),
                    None => {
                        deciders[block.index()] = Some(branch);
                        pending.extend(cfg.successors(block));
                    }
                }
            }
        }
        deciders
    }
}

/// By block: whether every path from it comes to a trap.
fn doomed(function: &Function, Shape { cfg, .. }: &Shape) -> Vec<bool> {
    let (mut is_doomed, mut doomed_edges) = (vec![false; cfg.id_limit()], vec![0; cfg.id_limit()]);
    let mut pending: Vec<_> = function.blocks().filter(|it| traps(it)).map(|it| it.id).collect();
    while let Some(block) = pending.pop() {
        is_doomed[block.index()] = true;
        for &from in cfg.predecessors(block) {
            doomed_edges[from.index()] += 1;
            if doomed_edges[from.index()] == cfg.successors(from).len() {
                pending.push(from);
            }
        }
    }
    is_doomed
}

/// A thread that ends itself comes to `unreachable` too, but the others go on.
fn traps(block: &Block) -> bool {
    let mut called = block.insts.iter().filter_map(|inst| intrinsics::name(inst));
    block.terminator().is_some_and(|it| it.opcode == Opcode::Unreachable)
        && !called.any(|name| matches!(name, "amdgcn.endpgm" | "nvvm.exit"))
}
