//! The facts about a graph that say where threads part and meet.

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;
use std::iter::successors;

use cfgscope_basics::Lists;
use cfgscope_ir::{BlockId, Edge, Function};

use crate::search::SearchTree;
use crate::{Cfg, Cycle, CycleId, Cycles, Dominators};

/// How many edges the analysis of one function may follow. Each divergent branch can take a walk
/// of the whole graph, so some such limit is needed. SQLite's largest function stays far below it.
const WORK_LIMIT: usize = 8_000_000;

pub(super) struct Shape {
    pub cfg: Cfg,
    pub cycles: Cycles,
    pub dominators: Dominators,
    /// `None` if they are too many.
    pub frontiers: Option<Lists<BlockId>>,
    /// By block: its place in an order where edges lead forward and each cycle is in one piece.
    /// A header comes last in its cycle, as threads wait there for the others to finish the turn.
    ranks: Vec<usize>,
    exits: Vec<OnceCell<Vec<Exit>>>,
    work: Cell<usize>,
}

/// A block outside a cycle, with the edges to it from inside.
pub(super) struct Exit {
    pub block: BlockId,
    pub edges: Vec<Edge>,
}

impl Exit {
    pub(super) fn has_several_sources(&self) -> bool {
        self.edges.first().map(|it| it.from) != self.edges.last().map(|it| it.from)
    }
}

impl Shape {
    pub(super) fn of(function: &Function) -> Self {
        let cfg = Cfg::of(function);
        let (cycles, dominators) = (Cycles::abridged(&cfg), Dominators::of(&cfg));
        Self {
            frontiers: dominators.frontiers(&cfg, WORK_LIMIT / 8),
            ranks: ranks(&cfg, &cycles),
            exits: cycles.all().iter().map(|_| OnceCell::new()).collect(),
            work: Cell::new(0),
            cfg,
            cycles,
            dominators,
        }
    }

    /// Counts some work. `None` once there has been too much.
    pub(super) fn spend(&self, work: usize) -> Option<()> {
        self.work.set(self.work.get().saturating_add(work));
        (self.work.get() <= WORK_LIMIT).then_some(())
    }

    pub(super) fn rank(&self, block: BlockId) -> usize {
        self.ranks[block.index()]
    }

    /// The cycles around a block, innermost first.
    pub(super) fn around(&self, block: BlockId) -> impl Iterator<Item = &Cycle> {
        let ids = successors(self.cycles.innermost(block), |id| self.cycles[*id].parent);
        ids.map(|id| &self.cycles[id]).inspect(|_| _ = self.spend(1))
    }

    /// The largest cycle that holds one block and not the other.
    pub(super) fn between(&self, inside: BlockId, outside: BlockId) -> Option<&Cycle> {
        self.around(inside).take_while(|it| !self.cycles.contains(it.id, outside)).last()
    }

    pub(super) fn strictly_dominates(&self, a: BlockId, b: BlockId) -> bool {
        a != b && self.dominators.dominates(a, b)
    }

    /// In order of id.
    pub(super) fn exits(&self, cycle: CycleId) -> &[Exit] {
        self.exits[cycle.index()].get_or_init(|| {
            let targets = self.cycles.blocks(cycle).flat_map(|block| self.cfg.successors(block));
            let mut blocks: Vec<BlockId> = targets.copied().collect();
            self.spend(blocks.len());
            blocks.retain(|block| !self.cycles.contains(cycle, *block));
            blocks.sort();
            blocks.dedup();
            let exit = |block| {
                let edges = self.cfg.incoming(block).iter().copied();
                self.spend(edges.len());
                Exit {
                    block,
                    edges: edges.filter(|it| self.cycles.contains(cycle, it.from)).collect(),
                }
            };
            blocks.into_iter().map(exit).collect()
        })
    }
}

/// Takes the blocks in the reverse postorder of the search that chose the headers, and sets room
/// aside for a whole cycle on coming to its header.
fn ranks(cfg: &Cfg, cycles: &Cycles) -> Vec<usize> {
    let search = SearchTree::new(cfg, |block| cfg.successors(block).iter().rev().copied());
    let mut order = search.preorder.clone();
    order.sort_by_key(|block| Reverse(search.subtree(*block).end));

    // Slot 0 of these tables is for what lies in no cycle.
    let slot = |cycle: Option<CycleId>| cycle.map_or(0, |id| id.index() + 1);
    let mut sizes = vec![0; cycles.all().len() + 1];
    for cycle in cycles.all().iter().rev() {
        sizes[slot(Some(cycle.id))] += cycle.own_blocks.len();
        sizes[slot(cycle.parent)] += sizes[slot(Some(cycle.id))];
    }
    let (mut ranks, mut next_free) = (vec![0; cfg.id_limit()], vec![0; sizes.len()]);
    for block in order {
        let home = cycles.innermost(block);
        let (outer, size) = match home.filter(|id| cycles[*id].header() == block) {
            Some(id) => (slot(cycles[id].parent), sizes[slot(home)]),
            None => (slot(home), 1),
        };
        next_free[slot(home)] = next_free[outer];
        next_free[outer] += size;
        ranks[block.index()] = next_free[outer] - 1;
    }
    ranks
}
