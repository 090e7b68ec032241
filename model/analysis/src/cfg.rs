//! The control-flow graph of a snapshot, in dense tables.

use cfgscope_basics::Lists;
use cfgscope_ir::{BlockId, Edge, Function};

/// Edges to undefined blocks are left out. Parallel edges are all there.
#[derive(Clone, Debug)]
pub struct Cfg {
    blocks: Vec<BlockId>,
    successors: Lists<BlockId>,
    predecessors: Lists<BlockId>,
    incoming: Lists<Edge>,
}

impl Cfg {
    pub fn of(function: &Function) -> Self {
        let limit = function.block_id_limit();
        let (mut blocks, mut edges) = (Vec::new(), Vec::new());
        let mut is_present = vec![false; limit];
        for block in function.blocks() {
            blocks.push(block.id);
            is_present[block.id.index()] = true;
            let successors = block.successors().iter().enumerate();
            edges.extend(successors.map(|(slot, to)| (Edge { from: block.id, slot }, *to)));
        }
        edges.retain(|(_, to)| is_present.get(to.index()) == Some(&true));
        Self {
            blocks,
            successors: Lists::new(limit, edges.iter().map(|(edge, to)| (edge.from.index(), *to))),
            predecessors: Lists::new(limit, edges.iter().map(|(edge, to)| (to.index(), edge.from))),
            incoming: Lists::new(limit, edges.iter().map(|(edge, to)| (to.index(), *edge))),
        }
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
        self.successors.limit()
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.successors.get(block.index())
    }

    /// One entry per edge, in layout order.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.get(block.index())
    }

    pub fn incoming(&self, block: BlockId) -> &[Edge] {
        self.incoming.get(block.index())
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
