//! Loops and irreducible cycles, as LLVM's cycle analysis finds them.
//!
//! A cycle is a largest set of blocks that all reach one another. Its header is the entry that a
//! depth-first search finds first, and its children are the cycles that remain without the header.

use std::ops::Index;

use cfgscope_ir::{BlockId, Edge};

use super::search::SearchTree;
use super::{Cfg, Merged};

/// The cycles among the reachable blocks.
#[derive(Clone, Debug)]
pub struct Cycles {
    cycles: Vec<Cycle>,
    innermost: Vec<Option<CycleId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CycleId(usize);

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cycle {
    pub id: CycleId,
    pub parent: Option<CycleId>,
    /// 1 for an outermost cycle.
    pub depth: usize,
    /// The blocks that are entered from outside, the header first.
    pub entries: Vec<BlockId>,
    /// The blocks that are in no child cycle, in layout order.
    pub own_blocks: Vec<BlockId>,
    /// The edges from inside to the header.
    pub back_edges: Vec<Edge>,
    /// The blocks outside that an edge from inside leads to, in layout order.
    pub exit_blocks: Vec<BlockId>,
    last_descendant: CycleId,
}

impl CycleId {
    /// Its position in [`Cycles::all`].
    pub fn index(self) -> usize {
        self.0
    }
}

impl Cycle {
    pub fn header(&self) -> BlockId {
        self.entries[0]
    }

    /// Whether this is a natural loop, which has a single entry.
    pub fn is_reducible(&self) -> bool {
        self.entries.len() == 1
    }

    /// The blocks that have a back edge, in layout order.
    pub fn latches(&self) -> Vec<BlockId> {
        let mut latches: Vec<_> = self.back_edges.iter().map(|edge| edge.from).collect();
        latches.dedup();
        latches
    }
}

impl Index<CycleId> for Cycles {
    type Output = Cycle;

    fn index(&self, id: CycleId) -> &Cycle {
        &self.cycles[id.0]
    }
}

impl Cycles {
    pub fn of(cfg: &Cfg) -> Self {
        // LLVM's search takes the last successor first, which decides the headers.
        let search = SearchTree::new(cfg, |block| cfg.successors(block).iter().rev().copied());
        let mut cycles = Self::nest(cfg, &search, find(cfg, &search));
        for &block in cfg.blocks() {
            cycles.add_block(cfg, block);
        }
        cycles
    }

    /// Every cycle, each directly before its descendants.
    pub fn all(&self) -> &[Cycle] {
        &self.cycles
    }

    /// The smallest cycle around a block. Any id may be asked about.
    pub fn innermost(&self, block: BlockId) -> Option<CycleId> {
        *self.innermost.get(block.index())?
    }

    /// How many cycles lie around a block.
    pub fn depth(&self, block: BlockId) -> usize {
        self.innermost(block).map_or(0, |cycle| self[cycle].depth)
    }

    pub fn contains(&self, cycle: CycleId, block: BlockId) -> bool {
        self.innermost(block).is_some_and(|it| (cycle..=self[cycle].last_descendant).contains(&it))
    }

    /// All blocks of a cycle, those of its descendants included.
    pub fn blocks(&self, cycle: CycleId) -> impl Iterator<Item = BlockId> + Clone {
        let family = &self.cycles[cycle.0..=self[cycle].last_descendant.0];
        family.iter().flat_map(|cycle| cycle.own_blocks.iter().copied())
    }

    /// Numbers the cycles in preorder.
    fn nest(cfg: &Cfg, search: &SearchTree, mut found: Vec<Found>) -> Self {
        let mut nest = Self { cycles: Vec::new(), innermost: vec![None; cfg.id_limit()] };
        let outermost = search.preorder.iter().rev().filter(|it| !found[it.index()].is_member);
        let mut pending: Vec<(BlockId, Option<CycleId>)> =
            outermost.map(|it| (*it, None)).collect();
        while let Some((block, parent)) = pending.pop() {
            let Found { entries, mut members, .. } = std::mem::take(&mut found[block.index()]);
            if entries.is_empty() {
                nest.innermost[block.index()] = parent;
                continue;
            }
            let id = CycleId(nest.cycles.len());
            nest.innermost[block.index()] = Some(id);
            nest.cycles.push(Cycle {
                id,
                parent,
                depth: 1 + parent.map_or(0, |parent| nest[parent].depth),
                entries,
                own_blocks: Vec::new(),
                back_edges: Vec::new(),
                exit_blocks: Vec::new(),
                last_descendant: id,
            });
            members.sort_by_key(|member| search.number(*member));
            pending.extend(members.into_iter().rev().map(|member| (member, Some(id))));
        }
        for index in (0..nest.cycles.len()).rev() {
            if let Cycle { parent: Some(parent), last_descendant, .. } = nest.cycles[index] {
                let last = &mut nest.cycles[parent.0].last_descendant;
                *last = last_descendant.max(*last);
            }
        }
        nest
    }

    /// Lists a block in its cycle, and as an exit of each cycle that an edge to it leaves.
    fn add_block(&mut self, cfg: &Cfg, block: BlockId) {
        if let Some(id) = self.innermost(block) {
            self.cycles[id.0].own_blocks.push(block);
            if self[id].header() == block {
                let inside = cfg.incoming(block).iter().filter(|it| self.contains(id, it.from));
                self.cycles[id.0].back_edges = inside.copied().collect();
            }
        }
        for &from in cfg.predecessors(block) {
            let mut left = self.innermost(from);
            while let Some(id) = left
                && !self.contains(id, block)
                && self[id].exit_blocks.last() != Some(&block)
            {
                self.cycles[id.0].exit_blocks.push(block);
                left = self[id].parent;
            }
        }
    }
}

/// What the search learns about a block.
#[derive(Clone, Default)]
struct Found {
    /// Empty unless the block is a header.
    entries: Vec<BlockId>,
    /// The other blocks of its cycle, with each child cycle's header standing for that cycle.
    members: Vec<BlockId>,
    is_member: bool,
}

/// Takes each block as a header, innermost first, and floods backwards from its back edges.
fn find(cfg: &Cfg, search: &SearchTree) -> Vec<Found> {
    let mut found = vec![Found::default(); cfg.id_limit()];
    let mut merged = Merged::new();
    for &header in search.preorder.iter().rev() {
        let is_inside = |block: &BlockId| search.is_ancestor(header, *block);
        let inner_predecessors = |block| cfg.predecessors(block).iter().copied().filter(is_inside);
        let mut pending: Vec<_> = inner_predecessors(header).collect();
        if pending.is_empty() {
            continue;
        }
        let mut cycle = Found { entries: vec![header], ..Found::default() };
        while let Some(block) = pending.pop() {
            let member = merged.representative(block);
            if member == header {
                continue;
            }
            merged.merge(member, header);
            cycle.members.push(member);
            found[member.index()].is_member = true;
            for &way_in in
                std::iter::once(&member).chain(found[member.index()].entries.iter().skip(1))
            {
                pending.extend(inner_predecessors(way_in));
                if cfg.predecessors(way_in).iter().any(|it| search.reaches(*it) && !is_inside(it)) {
                    cycle.entries.push(way_in);
                }
            }
        }
        found[header.index()] = cycle;
    }
    found
}
