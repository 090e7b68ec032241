//! Depth-first search without recursion.

use std::ops::Range;

use cfgscope_ir::BlockId;

use super::Cfg;

/// The tree of a depth-first search from the entry.
pub(super) struct SearchTree {
    pub preorder: Vec<BlockId>,
    /// By block: its subtree, as a range of the preorder. Empty if it was not reached.
    subtrees: Vec<Range<usize>>,
}

impl SearchTree {
    /// Visits each block's neighbors in the order that `next` gives them.
    pub(super) fn new<I: Iterator<Item = BlockId>>(cfg: &Cfg, next: impl Fn(BlockId) -> I) -> Self {
        let mut tree = Self { preorder: Vec::new(), subtrees: vec![0..0; cfg.id_limit()] };
        let mut stack = Vec::new();
        let mut found = cfg.entry();
        loop {
            if let Some(block) = found {
                tree.subtrees[block.index()] = tree.preorder.len()..usize::MAX;
                tree.preorder.push(block);
                stack.push((block, next(block)));
            }
            let Some((block, neighbors)) = stack.last_mut() else { return tree };
            found = neighbors.find(|neighbor| !tree.reaches(*neighbor));
            if found.is_none() {
                tree.subtrees[block.index()].end = tree.preorder.len();
                stack.pop();
            }
        }
    }

    pub(super) fn reaches(&self, block: BlockId) -> bool {
        !self.subtree(block).is_empty()
    }

    /// The block's place in the preorder.
    pub(super) fn number(&self, block: BlockId) -> usize {
        self.subtree(block).start
    }

    pub(super) fn subtree(&self, block: BlockId) -> &Range<usize> {
        &self.subtrees[block.index()]
    }

    /// A block is its own ancestor. False if either was not reached.
    pub(super) fn is_ancestor(&self, a: BlockId, b: BlockId) -> bool {
        self.reaches(b) && self.subtree(a).contains(&self.number(b))
    }
}
