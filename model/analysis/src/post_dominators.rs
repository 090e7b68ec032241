//! Post-dominators, with endless loops treated as LLVM treats them.

use cfgscope_ir::BlockId;
use rustc_hash::FxHashSet;

use super::{Cfg, Dominators};

impl Dominators {
    /// The post-dominator forest, under a virtual exit. Blocks without successors lead to that
    /// exit, and so does one block of each endless loop.
    pub fn post(cfg: &Cfg) -> Self {
        let exits = cfg.blocks().iter().copied().filter(|block| cfg.successors(*block).is_empty());
        let roots: Vec<_> = exits.chain(endless_loops(cfg)).collect();
        Self::from_roots(cfg, &roots, |block| cfg.predecessors(block))
    }
}

/// One block of each loop that no edge leaves: the last that a search into the loop finds.
pub fn endless_loops(cfg: &Cfg) -> Vec<BlockId> {
    let mut layout_position = vec![0; cfg.id_limit()];
    for (position, block) in cfg.blocks().iter().enumerate() {
        layout_position[block.index()] = position;
    }
    let mut reaches_root = vec![false; cfg.id_limit()];
    for &exit in cfg.blocks().iter().filter(|block| cfg.successors(**block).is_empty()) {
        mark_ancestors(cfg, exit, &mut reaches_root);
    }
    let mut roots = Vec::new();
    for &block in cfg.blocks() {
        if !reaches_root[block.index()] {
            let root = furthest(cfg, block, &reaches_root, &layout_position);
            mark_ancestors(cfg, root, &mut reaches_root);
            roots.push(root);
        }
    }
    // A root never reaches an earlier one, and is needless if it reaches a later one.
    let mut reaches_later = vec![false; cfg.id_limit()];
    roots.reverse();
    roots.retain(|root| mark_ancestors(cfg, *root, &mut reaches_later));
    roots.reverse();
    roots
}

/// Marks every block that reaches `block`. False if that had been done.
fn mark_ancestors(cfg: &Cfg, block: BlockId, is_marked: &mut [bool]) -> bool {
    let is_new = !is_marked[block.index()];
    let mut pending = vec![block];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_marked[block.index()], true) {
            pending.extend(cfg.predecessors(block));
        }
    }
    is_new
}

/// The last block that a depth-first search finds, if it prefers blocks late in the layout.
fn furthest(cfg: &Cfg, start: BlockId, is_excluded: &[bool], layout_position: &[usize]) -> BlockId {
    let (mut last, mut seen, mut pending) = (start, FxHashSet::default(), vec![start]);
    while let Some(block) = pending.pop() {
        if !is_excluded[block.index()] && seen.insert(block) {
            last = block;
            let first_new = pending.len();
            pending.extend(cfg.successors(block));
            pending[first_new..].sort_by_key(|next| layout_position[next.index()]);
        }
    }
    last
}
