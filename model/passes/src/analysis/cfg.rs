//! The control-flow graph of a snapshot, in dense tables.

use cfgscope_ir::{BlockId, Edge, Function};

/// Edges to undefined blocks are left out. Parallel edges are all there.
#[derive(Clone, Debug)]
pub struct Cfg {
    blocks: Vec<BlockId>,
    successors: Vec<Vec<BlockId>>,
    predecessors: Vec<Vec<BlockId>>,
    incoming: Vec<Vec<Edge>>,
}

impl Cfg {
    pub fn of(function: &Function) -> Self {
        let limit = function.block_id_limit();
        let mut cfg = Self {
            blocks: function.blocks().map(|block| block.id).collect(),
            successors: vec![Vec::new(); limit],
            predecessors: vec![Vec::new(); limit],
            incoming: vec![Vec::new(); limit],
        };
        for block in function.blocks() {
            for (slot, to) in block.successors().iter().enumerate() {
                if function.contains(*to) {
                    cfg.successors[block.id.index()].push(*to);
                    cfg.predecessors[to.index()].push(block.id);
                    cfg.incoming[to.index()].push(Edge { from: block.id, slot });
                }
            }
        }
        cfg
    }

    /// In layout order.
    pub fn blocks(&self) -> &[BlockId] {
        &self.blocks
    }

    pub fn entry(&self) -> Option<BlockId> {
        self.blocks.first().copied()
    }

    /// The length of a table that is indexed by block.
    pub fn id_limit(&self) -> usize {
        self.successors.len()
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.successors[block.index()]
    }

    /// One entry per edge, in layout order.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    pub fn incoming(&self, block: BlockId) -> &[Edge] {
        &self.incoming[block.index()]
    }

    /// The reachable blocks, as a depth-first search in successor order finishes them.
    pub fn postorder(&self) -> Vec<BlockId> {
        let mut is_seen = vec![false; self.id_limit()];
        let mut stack = Vec::from_iter(self.entry().map(|entry| (entry, 0)));
        let mut order = Vec::with_capacity(self.blocks.len());
        while let Some((block, next_slot)) = stack.pop() {
            is_seen[block.index()] = true;
            let Some(next) = self.successors(block).get(next_slot) else {
                order.push(block);
                continue;
            };
            stack.push((block, next_slot + 1));
            if !is_seen[next.index()] {
                stack.push((*next, 0));
            }
        }
        order
    }
}
