//! Loops and irreducible cycles, as LLVM's cycle analysis finds them.
//!
//! A cycle is a largest set of blocks that all reach one another. Its header is the entry that a
//! depth-first search finds first, and its children are the cycles that remain without the header.

use std::ops::Index;

use cfgscope_ir::{BlockId, Edge};

use super::search::SearchTree;
use super::{Cfg, Merged, Nesting};

/// How many entries or exits [`Cycles::abridged`] lists in all, and how many it allows any cycle.
const LISTED_IN_ALL: usize = 50_000;
const LISTED_FOR_EACH: usize = 8;

/// The cycles among the reachable blocks.
#[derive(Clone, Debug)]
pub struct Cycles {
    cycles: Vec<Cycle>,
    innermost: Vec<Option<CycleId>>,
    /// The length at which a list of entries or exits may stop short.
    list_limit: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CycleId(usize);

#[derive(Clone, Debug)]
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
        let search = SearchTree::new(cfg, |block| search_order(cfg, block));
        let mut cycles = Self::nest(cfg, &search, find(cfg, &search));
        cycles.add_blocks(cfg);
        cycles
    }

    /// The same cycles in near-linear time. Where they nest by the thousand, each has thousands of
    /// entries and exits, so those lists may be cut. Entries after the header are in layout order.
    pub fn abridged(cfg: &Cfg) -> Self {
        let search = SearchTree::new(cfg, |block| search_order(cfg, block));
        let mut cycles = Self::nest(cfg, &search, find_members(cfg, &search));
        cycles.list_limit = (LISTED_IN_ALL / cycles.cycles.len().max(1)).max(LISTED_FOR_EACH);
        cycles.add_blocks(cfg);
        cycles.add_entries(cfg, &search);
        cycles
    }

    /// Whether a cycle may have more entries or exits than this list of them.
    pub fn is_cut(&self, list: &[BlockId]) -> bool {
        list.len() >= self.list_limit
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
        let mut nest = Self {
            cycles: Vec::new(),
            innermost: vec![None; cfg.id_limit()],
            list_limit: usize::MAX,
        };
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

    /// Lists each block in its cycle, and as an exit of each cycle that an edge to it leaves.
    fn add_blocks(&mut self, cfg: &Cfg) {
        // Leads from a cycle whose list is full to the next one out that has room.
        let mut with_room = Merged::default();
        for &block in cfg.blocks() {
            if let Some(id) = self.innermost(block) {
                self.cycles[id.0].own_blocks.push(block);
                if self[id].header() == block {
                    let inside = cfg.incoming(block).iter().filter(|it| self.contains(id, it.from));
                    self.cycles[id.0].back_edges = inside.copied().collect();
                }
            }
            for &from in cfg.predecessors(block) {
                let mut left = self.innermost(from);
                while let Some(id) = with_room.representative(left)
                    && !self.contains(id, block)
                    && self[id].exit_blocks.last() != Some(&block)
                {
                    self.cycles[id.0].exit_blocks.push(block);
                    left = self[id].parent;
                    if self.is_cut(&self[id].exit_blocks) {
                        let outer = with_room.representative(left);
                        with_room.merge(Some(id), outer);
                    }
                }
            }
        }
    }

    /// Lists each block as an entry of the cycles that it does not head and that an edge to it
    /// enters. The innermost of those lists it even if full, so that every entry is in some list.
    fn add_entries(&mut self, cfg: &Cfg, search: &SearchTree) {
        let mut with_room = Merged::default();
        for &block in cfg.blocks() {
            let sources = cfg.predecessors(block).iter().copied().filter(|it| search.reaches(*it));
            // Cycles are numbered in preorder, so one that holds these two holds all the sources.
            let home = |source: &BlockId| self.innermost(*source);
            let outliers = [sources.clone().min_by_key(home), sources.max_by_key(home)];
            let mut entered = self
                .innermost(block)
                .and_then(|id| if self[id].header() == block { self[id].parent } else { Some(id) });
            while let Some(id) = entered
                && outliers.iter().flatten().any(|source| !self.contains(id, *source))
            {
                self.cycles[id.0].entries.push(block);
                entered = with_room.representative(self[id].parent);
                if self[id].entries.len() == self.list_limit {
                    with_room.merge(Some(id), entered);
                }
            }
        }
    }
}

/// LLVM's search takes the last successor first, which decides the headers.
fn search_order(cfg: &Cfg, block: BlockId) -> impl Iterator<Item = BlockId> {
    cfg.successors(block).iter().rev().copied()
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

/// What [`find`] finds, but with no entries besides the headers.
fn find_members(cfg: &Cfg, search: &SearchTree) -> Vec<Found> {
    let (blocks, mut found) = (&search.preorder, vec![Found::default(); cfg.id_limit()]);
    if blocks.is_empty() {
        return found;
    }
    let numbered =
        |block: &BlockId| search_order(cfg, *block).map(|it| search.number(it)).collect();
    let nesting = Nesting::of(0, &Vec::from_iter(blocks.iter().map(numbered)));
    for (number, &block) in blocks.iter().enumerate() {
        found[block.index()].entries.extend(nesting.is_header[number].then_some(block));
        if let Some(header) = nesting.outer_header[number] {
            found[block.index()].is_member = true;
            found[blocks[header].index()].members.push(block);
        }
    }
    found
}

/// Takes each block as a header, innermost first, and floods backwards from its back edges. This
/// gives the entries in LLVM's order.
fn find(cfg: &Cfg, search: &SearchTree) -> Vec<Found> {
    let mut found = vec![Found::default(); cfg.id_limit()];
    let mut merged = Merged::default();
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
