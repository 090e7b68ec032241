//! One region, cut out of its function, with the order in which the pass takes its nodes.

use std::sync::Arc;

use cfgscope_analysis::{Region, Regions};
use cfgscope_ir::{BlockId, Edge, Function, InstBuilder, Opcode, Place, Type};
use fastrand::Rng;

use crate::generate::shuffle;

/// A region may have no order but the right one, so shuffling gives up.
const SHUFFLES: usize = 16;

pub(super) struct Round {
    /// The entry, the other nodes shuffled, and an empty exit. An inner region is one branch.
    pub function: Function,
    pub exit: BlockId,
    /// The nodes that are inner regions, with how many blocks each has.
    pub inner: Vec<(BlockId, usize)>,
    /// The pass's, which starts with the entry.
    pub order: Vec<BlockId>,
}

impl Round {
    pub(super) fn new(
        prepared: &Function,
        regions: &Regions,
        (region, exit): (&Region, BlockId),
        order: Vec<BlockId>,
    ) -> Self {
        let (mut function, mut inner) = (prepared.clone(), Vec::new());
        for child in region.children.iter().map(|id| &regions[*id]) {
            let mut jump =
                InstBuilder::new(Opcode::Br, Type::Void).label(child.exit.unwrap_or(exit)).finish();
            let block = function.block_mut(child.entry);
            jump.id = block.insts.last().map_or(jump.id, |old| old.id);
            block.insts = vec![Arc::new(jump)];
            inner.push((child.entry, size(regions, child)));
        }
        function.block_mut(exit).insts.clear();
        prepared.block_ids().for_each(|block| function.remove_block(block));

        let mut round = Self { function, exit, inner, order };
        for block in round.shuffled().into_iter().chain([exit]) {
            round.function.place_block(block, Place::Last);
        }
        round
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = BlockId> {
        self.function.block_ids().filter(|block| *block != self.exit)
    }

    /// Those that leave a node, each with its target.
    pub(super) fn edges_from(&self, from: BlockId) -> impl Iterator<Item = (Edge, BlockId)> {
        let successors = self.function.block(from).successors().iter().enumerate();
        successors.map(move |(slot, to)| (Edge { from, slot }, *to))
    }

    /// Whether it leads to the same or an earlier node of the pass's order.
    pub(super) fn is_back(&self, edge: Edge) -> bool {
        let position = |node| self.order.iter().position(|it| *it == node);
        let to = self.function.target(edge).and_then(position);
        to.is_some_and(|to| Some(to) <= position(edge.from))
    }

    pub(super) fn has_loop(&self) -> bool {
        self.nodes().flat_map(|node| self.edges_from(node)).any(|(edge, _)| self.is_back(edge))
    }

    /// The forward edges to a node that come from none of the `placed` ones.
    pub(super) fn awaited(&self, node: BlockId, placed: &[BlockId]) -> Vec<Edge> {
        let others = self.order.iter().filter(|it| !placed.contains(it));
        let arriving = others.flat_map(|from| self.edges_from(*from)).filter(|it| it.1 == node);
        arriving.map(|(edge, _)| edge).filter(|edge| !self.is_back(*edge)).collect()
    }

    /// The nodes in an order that is wrong, if there is one. It is the same each time.
    fn shuffled(&self) -> Vec<BlockId> {
        let (mut nodes, mut rng) = (self.order.clone(), Rng::with_seed(self.exit.index() as u64));
        for _ in 0..SHUFFLES {
            shuffle(&mut rng, &mut nodes[1..]);
            if (1..nodes.len()).any(|at| !self.awaited(nodes[at], &nodes[..at]).is_empty()) {
                break;
            }
        }
        nodes
    }
}

fn size(regions: &Regions, region: &Region) -> usize {
    let inner = region.children.iter().map(|child| size(regions, &regions[*child]));
    region.own_blocks.len() + inner.sum::<usize>()
}
