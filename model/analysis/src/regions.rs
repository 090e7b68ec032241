//! Nested single-entry single-exit regions, as LLVM's region analysis finds them.
//!
//! A pair of blocks is a candidate if the exit post-dominates the entry, and the blocks between
//! them are entered only at the entry. It is a region unless the exit is the entry's only
//! successor, or it is just two candidates in a row.

use std::ops::Index;

use cfgscope_ir::BlockId;

use super::search::SearchTree;
use super::{Cfg, Dominators, Merged};

/// The regions among the reachable blocks.
#[derive(Clone, Debug)]
pub struct Regions {
    regions: Vec<Region>,
    innermost: Vec<Option<RegionId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionId(usize);

#[derive(Clone, Debug)]
pub struct Region {
    pub id: RegionId,
    pub entry: BlockId,
    /// The first block after the region. `None` for the top region, which is the whole function.
    pub exit: Option<BlockId>,
    pub parent: Option<RegionId>,
    /// 0 for the top region.
    pub depth: usize,
    pub children: Vec<RegionId>,
    /// The blocks that are in no child region.
    pub own_blocks: Vec<BlockId>,
}

impl RegionId {
    /// Its position in [`Regions::all`].
    pub fn index(self) -> usize {
        self.0
    }
}

impl Index<RegionId> for Regions {
    type Output = Region;

    fn index(&self, id: RegionId) -> &Region {
        &self.regions[id.0]
    }
}

impl Regions {
    pub fn of(cfg: &Cfg) -> Self {
        Self::with_dominators(cfg, &Dominators::of(cfg))
    }

    pub fn with_dominators(cfg: &Cfg, dominators: &Dominators) -> Self {
        let boundaries = Boundaries::new(cfg, dominators);
        let exits = boundaries.exits_by_entry();
        let mut tree = Self { regions: Vec::new(), innermost: vec![None; cfg.id_limit()] };
        let top = cfg.entry().map(|entry| tree.add(entry, None, None));
        for &block in &boundaries.tree.preorder {
            let mut around = dominators.parent(block).map_or(top, |parent| tree.innermost(parent));
            while let Some(region) = around.filter(|region| tree[*region].exit == Some(block)) {
                around = tree[region].parent;
            }
            for &exit in exits[block.index()].iter().rev() {
                around = Some(tree.add(block, Some(exit), around));
            }
            tree.innermost[block.index()] = around;
            if let Some(region) = around {
                tree.regions[region.0].own_blocks.push(block);
            }
        }
        tree.in_preorder()
    }

    /// Every region, in the order in which LLVM prints them: the top one first, and each directly
    /// before its descendants. Empty only for a function without blocks.
    pub fn all(&self) -> &[Region] {
        &self.regions
    }

    /// The smallest region around a block. `None` if the block is unreachable or unknown.
    pub fn innermost(&self, block: BlockId) -> Option<RegionId> {
        *self.innermost.get(block.index())?
    }

    fn add(&mut self, entry: BlockId, exit: Option<BlockId>, parent: Option<RegionId>) -> RegionId {
        let id = RegionId(self.regions.len());
        let depth = parent.map_or(0, |parent| self[parent].depth + 1);
        let (children, own_blocks) = Default::default();
        self.regions.push(Region { id, entry, exit, parent, depth, children, own_blocks });
        if let Some(parent) = parent {
            self.regions[parent.0].children.push(id);
        }
        id
    }

    /// The dominator tree can pass through a region's exit before it has finished the region.
    fn in_preorder(mut self) -> Self {
        let mut sorted =
            Self { regions: Vec::new(), innermost: std::mem::take(&mut self.innermost) };
        let mut pending = Vec::from_iter(self.regions.first().map(|top| (top.id, None)));
        while let Some((old, parent)) = pending.pop() {
            let region = &mut self.regions[old.0];
            let id = sorted.add(region.entry, region.exit, parent);
            region.own_blocks.iter().for_each(|block| sorted.innermost[block.index()] = Some(id));
            sorted.regions[id.0].own_blocks = std::mem::take(&mut region.own_blocks);
            pending.extend(region.children.iter().rev().map(|child| (*child, Some(id))));
        }
        sorted
    }
}

/// Counts the edges that leave each block's dominator subtree. The blocks between an entry and an
/// exit are one subtree less another, so these counts test a candidate without visiting it.
struct Boundaries<'a> {
    cfg: &'a Cfg,
    /// The dominator tree, with children in the order in which a search finds them.
    tree: SearchTree,
    /// By block: the numbers in `tree` of its predecessors, sorted.
    sources: Vec<Vec<usize>>,
    /// By block: how many edges leave its subtree.
    leaving: Vec<isize>,
    /// By block: the deepest immediate dominator among the targets of those edges.
    deepest_landing: Vec<Option<BlockId>>,
}

/// How a pair of blocks fares as a candidate.
#[derive(PartialEq)]
enum Fit {
    Candidate,
    EnteredElsewhere,
    /// An edge bypasses the exit, and so bypasses any later exit too.
    LeftElsewhere,
}

impl<'a> Boundaries<'a> {
    fn new(cfg: &'a Cfg, dominators: &Dominators) -> Self {
        let mut children = vec![Vec::new(); cfg.id_limit()];
        for block in SearchTree::new(cfg, |block| cfg.successors(block).iter().copied()).preorder {
            if let Some(parent) = dominators.parent(block) {
                children[parent.index()].push(block);
            }
        }
        let tree = SearchTree::new(cfg, |block| children[block.index()].iter().copied());
        let mut sources = vec![Vec::new(); cfg.id_limit()];
        for (number, block) in tree.preorder.iter().enumerate() {
            cfg.successors(*block).iter().for_each(|to| sources[to.index()].push(number));
        }

        let mut leaving = vec![0; cfg.id_limit()];
        let mut deepest_landing = vec![None; cfg.id_limit()];
        let mut settled = Merged::default();
        for &parent in tree.preorder.iter().rev() {
            for &to in &children[parent.index()] {
                for from in sources[to.index()].iter().map(|number| tree.preorder[*number]) {
                    // The edge leaves each subtree from its source up to one that holds its target.
                    leaving[from.index()] += 1;
                    leaving[if tree.is_ancestor(to, from) { to } else { parent }.index()] -= 1;
                    let mut left = settled.representative(from);
                    while let Some(above) =
                        dominators.parent(left).filter(|_| !tree.is_ancestor(left, to))
                    {
                        deepest_landing[left.index()] = Some(parent);
                        let above = settled.representative(above);
                        settled.merge(left, above);
                        left = above;
                    }
                }
            }
        }
        for &block in tree.preorder.iter().rev() {
            if let Some(parent) = dominators.parent(block) {
                leaving[parent.index()] += leaving[block.index()];
            }
        }
        Self { cfg, tree, sources, leaving, deepest_landing }
    }

    /// By block: the exits of the regions that start there, the smallest region's first.
    fn exits_by_entry(&self) -> Vec<Vec<BlockId>> {
        let post_dominators = Dominators::post(self.cfg);
        let mut exits = vec![Vec::new(); self.cfg.id_limit()];
        // By block: the end of the longest row of candidates that starts there.
        let mut row_ends: Vec<Option<BlockId>> = vec![None; self.cfg.id_limit()];
        for &entry in self.tree.preorder.iter().rev() {
            let (mut passed, mut row_end) = (entry, None);
            while let Some(exit) = post_dominators.parent(passed) {
                passed = row_ends[exit.index()].unwrap_or(exit);
                let fit = self.fit(entry, exit);
                if fit == Fit::Candidate {
                    row_end = Some(passed);
                    exits[entry.index()]
                        .extend((self.cfg.successors(entry) != [exit]).then_some(exit));
                }
                if fit == Fit::LeftElsewhere || !self.tree.is_ancestor(entry, exit) {
                    break;
                }
            }
            row_ends[entry.index()] = row_end;
        }
        exits
    }

    /// `exit` must post-dominate `entry`.
    fn fit(&self, entry: BlockId, exit: BlockId) -> Fit {
        let expected_to_leave = if self.tree.is_ancestor(entry, exit) {
            if self.deepest_landing[exit.index()].is_some_and(|it| self.tree.is_ancestor(entry, it))
            {
                return Fit::EnteredElsewhere;
            }
            self.leaving[exit.index()] - self.edges_from_subtree(exit, entry)
        } else {
            self.edges_from_subtree(entry, exit)
        };
        if self.leaving[entry.index()] == expected_to_leave {
            Fit::Candidate
        } else {
            Fit::LeftElsewhere
        }
    }

    fn edges_from_subtree(&self, root: BlockId, to: BlockId) -> isize {
        let before = |limit| self.sources[to.index()].partition_point(|it| *it < limit) as isize;
        before(self.tree.subtree(root).end) - before(self.tree.subtree(root).start)
    }
}
