//! Where the threads that one branch parts can meet.
//!
//! Each successor labels the threads that take it, and the labels follow the edges. A block that
//! gets two labels is a join, and gives its threads a label of its own. Threads that come back to
//! the header of a loop around the branch may leave by any exit, in some later turn.

use std::collections::{BTreeSet, hash_map::Entry};

use cfgscope_ir::BlockId;
use rustc_hash::FxHashMap;

use super::shape::{Exit, Shape};
use crate::{Cycle, CycleId};

#[derive(Default)]
pub(super) struct Parting {
    /// Where threads can arrive together from different predecessors.
    pub joins: BTreeSet<BlockId>,
    /// The cycles that threads can leave in different turns, each with the block they go to.
    pub exits: BTreeSet<(CycleId, BlockId)>,
    /// The irreducible cycles that they can go round out of step.
    pub out_of_step: BTreeSet<CycleId>,
}

struct Walk<'a> {
    shape: &'a Shape,
    branch: BlockId,
    labels: FxHashMap<BlockId, BlockId>,
    /// The blocks whose labels have yet to be passed on, by rank.
    pending: BTreeSet<(usize, BlockId)>,
    parting: Parting,
}

impl Parting {
    /// `None` if the limit on work is reached.
    pub(super) fn at(shape: &Shape, branch: BlockId) -> Option<Self> {
        let (labels, pending, parting) = Default::default();
        let mut walk = Walk { shape, branch, labels, pending, parting };
        for &successor in shape.cfg.successors(branch) {
            walk.leave_for(successor);
            walk.label(successor, successor);
        }
        walk.follow()?;
        // An irreducible cycle has no one place where a turn ends, so its labels went all round.
        for cycle in shape.around(branch).filter(|it| !it.is_reducible()) {
            shape.spend(shape.exits(cycle.id).len())?;
            for exit in shape.exits(cycle.id) {
                if walk.labels.get(&exit.block) != walk.labels.get(&cycle.header()) {
                    walk.leave_for(exit.block);
                }
            }
        }
        shape.spend(1).map(|()| walk.parting)
    }
}

impl Walk<'_> {
    fn follow(&mut self) -> Option<()> {
        let (shape, branch) = (self.shape, self.branch);
        let tangle = shape.around(branch).take_while(|it| !it.is_reducible()).last();
        let outermost = shape.around(branch).last();
        let holds = |cycle: Option<&Cycle>, block| {
            cycle.is_some_and(|it| shape.cycles.contains(it.id, block))
        };
        while let Some((_, block)) = self.pending.pop_first() {
            if self.pending.is_empty() && !holds(tangle, block) {
                break;
            }
            let label = self.labels[&block];
            let headed = shape.around(block).next().filter(|it| it.header() == block);
            if let Some(cycle) = headed.filter(|it| it.is_reducible() && holds(Some(it), branch)) {
                shape.spend(shape.exits(cycle.id).len())?;
                shape.exits(cycle.id).iter().for_each(|exit| self.leave_later(exit, label));
            } else if block != branch {
                // Past the branch's cycles, a label holds wherever its block dominates.
                let is_past =
                    !holds(outermost, block) && shape.around(block).all(Cycle::is_reducible);
                let next = match &shape.frontiers {
                    Some(frontiers) if is_past => frontiers.get(block.index()),
                    _ => shape.cfg.successors(block),
                };
                shape.spend(next.len())?;
                for &next in next {
                    if self.label(next, label) {
                        self.join(next);
                    }
                }
            }
        }
        Some(())
    }

    /// Tells whether the block had another label.
    fn label(&mut self, block: BlockId, label: BlockId) -> bool {
        let (is_new, is_clash) = match self.labels.entry(block) {
            Entry::Vacant(entry) => (*entry.insert(label) == label, false),
            Entry::Occupied(entry) if *entry.get() == label => (false, false),
            Entry::Occupied(mut entry) => (entry.insert(block) != block, true),
        };
        if is_new {
            self.pending.insert((self.shape.rank(block), block));
        }
        is_clash
    }

    /// Passes the label of a loop's header to an exit.
    fn leave_later(&mut self, exit: &Exit, label: BlockId) {
        if self.label(exit.block, label) {
            self.leave_for(exit.block);
            // LLVM 22 misses this join, and so calls a PHI of constants there uniform.
            if exit.has_several_sources() {
                self.parting.joins.insert(exit.block);
            }
        }
    }

    fn leave_for(&mut self, block: BlockId) {
        let Some(largest) = self.shape.between(self.branch, block) else { return };
        // LLVM 22 goes by depth alone, and so stops at an inner cycle if the block is in another loop.
        let depth = self.shape.cycles.depth(block) + 1;
        let by_depth = self.shape.around(self.branch).find(|it| it.depth <= depth);
        self.parting.exits.extend(by_depth.into_iter().chain([largest]).map(|it| (it.id, block)));
    }

    fn join(&mut self, block: BlockId) {
        let (shape, branch) = (self.shape, self.branch);
        self.parting.joins.insert(block);
        // Paths from outside meet inside a cycle only if they came in at different entries.
        let entered = shape.between(block, branch).filter(|it| !it.is_reducible());
        // From inside, a path may have passed another entry unless something dominates the join.
        let shared = shape.around(block).skip_while(|it| !shape.cycles.contains(it.id, branch));
        let mut unordered = shared.take_while(|it| !shape.strictly_dominates(it.header(), block));
        let crossed = unordered
            .next()
            .filter(|it| !it.is_reducible() && !shape.strictly_dominates(branch, block))
            .map(|first| unordered.last().unwrap_or(first));
        self.parting.out_of_step.extend(entered.into_iter().chain(crossed).map(|it| it.id));
    }
}
