//! Where all the threads of a branch are together again.

use std::cmp::Reverse;

use cfgscope_basics::Lists;
use cfgscope_ir::{Block, BlockId, Function, Opcode};
use rustc_hash::FxHashSet;

use super::Branch;
use super::shape::Shape;
use crate::{Dominators, intrinsics, is_scaffold};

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
        let sources = cfg.blocks().iter().copied().filter(is_live);
        let edges =
            sources.flat_map(|from| cfg.successors(from).iter().map(move |to| (to.index(), from)));
        let predecessors = Lists::new(cfg.id_limit(), edges);
        let post_dominators =
            Dominators::from_roots(cfg, &roots, |block| predecessors.get(block.index()));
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
        let mut deciders = vec![None; cfg.id_limit()];
        // By block that has been walked: up to where all that follows it has been walked too.
        let mut walked_to: Vec<Option<Option<BlockId>>> = vec![None; cfg.id_limit()];
        for branch in branches {
            let (end, mut seen) = (self.after(branch.block), FxHashSet::default());
            let mut pending = cfg.successors(branch.block).to_vec();
            while let Some(block) = pending.pop() {
                if Some(block) == end || !self.is_live(block) || !seen.insert(block) {
                    continue;
                }
                match walked_to[block.index()].replace(end) {
                    Some(inner_end) => pending.extend(inner_end),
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
        if std::mem::replace(&mut is_doomed[block.index()], true) {
            continue;
        }
        for &from in cfg.predecessors(block) {
            doomed_edges[from.index()] += 1;
            if doomed_edges[from.index()] == cfg.successors(from).len() {
                pending.push(from);
            }
        }
    }
    is_doomed
}

fn traps(block: &Block) -> bool {
    let calls = |names: &[&str]| {
        block.insts.iter().filter_map(|inst| intrinsics::name(inst)).any(|it| names.contains(&it))
    };
    // A thread that ends itself comes to `unreachable` too, but the others go on.
    let is_dead_end = block.terminator().is_some_and(|it| it.opcode == Opcode::Unreachable);
    (is_dead_end || calls(&["trap", "ubsantrap", "amdgcn.unreachable"]))
        && !calls(&["amdgcn.endpgm", "nvvm.exit"])
}

/// The blocks that lead to a trap which structurization has woven into the other paths. A failed
/// assertion skips what follows by the same Flow blocks as any branch, so the two look alike.
pub(super) fn before_woven_traps(function: &Function, shape: &Shape) -> FxHashSet<BlockId> {
    let woven = function.blocks().filter(|it| traps(it) && !it.successors().is_empty());
    let mut pending: Vec<BlockId> = woven.map(|it| it.id).collect();
    let mut blocks = FxHashSet::default();
    if function.blocks().any(|it| is_scaffold(it)) {
        while let Some(block) = pending.pop() {
            pending.extend(shape.cfg.predecessors(block).iter().filter(|it| blocks.insert(**it)));
        }
    }
    blocks
}
