//! A region's nodes, and the order in which they are wired.

use cfgscope_analysis::{Cycles, Nesting, Region, RegionId, Regions};
use cfgscope_ir::{BlockId, Function};
use rustc_hash::FxHashMap;

/// One of a region's own blocks, or a whole subregion.
#[derive(Clone)]
pub(super) struct Node {
    pub entry: BlockId,
    pub subregion: Option<RegionId>,
    /// A block's successors, or a subregion's exit.
    pub successors: Vec<BlockId>,
}

/// The edges among a region's nodes. Those to its exit are left out.
pub(super) struct NodeGraph {
    nodes: Vec<Node>,
    start: usize,
    successors: Vec<Vec<usize>>,
}

impl NodeGraph {
    pub(super) fn of(function: &Function, regions: &Regions, region: &Region) -> Self {
        let blocks = region.own_blocks.iter().map(|&entry| Node {
            entry,
            subregion: None,
            successors: function.block(entry).successors().to_vec(),
        });
        let subregions = region.children.iter().map(|&id| {
            let Region { entry, exit, .. } = regions[id];
            Node { entry, subregion: Some(id), successors: Vec::from_iter(exit) }
        });
        let nodes: Vec<_> = blocks.chain(subregions).collect();
        let indices = positions(&nodes);
        let inside = |node: &Node| {
            node.successors.iter().filter_map(|it| indices.get(it).copied()).collect()
        };
        let successors: Vec<Vec<usize>> = nodes.iter().map(inside).collect();
        Self { start: indices[&region.entry], nodes, successors }
    }

    /// Today's order: topological, with each cycle in one piece and its header first.
    pub(super) fn order(&self) -> Vec<Node> {
        let Nesting { postorder, outer_header, .. } = Nesting::of(self.start, &self.successors);
        // Each list is a stack, and so gives its nodes in reverse postorder.
        let (mut pending, mut members) = (Vec::new(), vec![Vec::new(); self.nodes.len()]);
        for node in postorder {
            outer_header[node].map_or(&mut pending, |header| &mut members[header]).push(node);
        }
        let mut order = Vec::with_capacity(self.nodes.len());
        while let Some(node) = pending.pop() {
            order.push(self.nodes[node].clone());
            pending.append(&mut members[node]);
        }
        order
    }

    /// The order of 2017: reverse postorder, except that on leaving a loop its remaining nodes are
    /// pulled forward. Those of deeper loops are forgotten.
    pub(super) fn order_of_2017(&self, cycles: &Cycles) -> Vec<Node> {
        let mut plain = Nesting::of(self.start, &self.successors).postorder;
        plain.reverse();
        let innermost = |node: usize| cycles.innermost(self.nodes[node].entry);
        let depth = |node: usize| cycles.depth(self.nodes[node].entry);
        let mut by_loop = FxHashMap::<_, Vec<usize>>::default();
        plain.iter().for_each(|node| by_loop.entry(innermost(*node)).or_default().push(*node));

        let (mut order, mut is_placed) = (Vec::new(), vec![false; self.nodes.len()]);
        for node in plain {
            let left = order.last().filter(|it| !is_placed[node] && depth(node) < depth(**it));
            let pulled = left.and_then(|it| by_loop.remove(&innermost(*it))).unwrap_or_default();
            let due = pulled.into_iter().chain([node]);
            order.extend(due.filter(|it| !std::mem::replace(&mut is_placed[*it], true)));
        }
        order.into_iter().map(|node| self.nodes[node].clone()).collect()
    }
}

/// Each node's index, by its entry.
pub(super) fn positions(nodes: &[Node]) -> FxHashMap<BlockId, usize> {
    nodes.iter().map(|node| node.entry).zip(0..).collect()
}
