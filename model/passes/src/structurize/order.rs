//! A region's nodes, and the order in which they are wired.

use cfgscope_ir::{BlockId, Function};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Cycles, Region, RegionId, Regions};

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
    predecessors: Vec<Vec<usize>>,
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
        let mut predecessors = vec![Vec::new(); nodes.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|to| predecessors[*to].push(from));
        }
        Self { start: indices[&region.entry], nodes, successors, predecessors }
    }

    /// Today's order: topological, with each cycle in one piece and its header first.
    pub(super) fn order(&self) -> Vec<Node> {
        let mut order = Vec::with_capacity(self.nodes.len());
        let mut pending = self.components(self.start, |_| true);
        while let Some(component) = pending.pop() {
            order.push(self.nodes[component[0]].clone());
            if component.len() > 1 {
                let body: FxHashSet<_> = component[1..].iter().copied().collect();
                pending.extend(self.components(component[0], |node| body.contains(&node)));
                // The header, which is now a component by itself.
                pending.pop();
            }
        }
        order
    }

    /// The order of 2017: reverse postorder, except that on leaving a loop its remaining nodes are
    /// pulled forward. Those of deeper loops are forgotten.
    pub(super) fn order_of_2017(&self, cycles: &Cycles) -> Vec<Node> {
        let plain = self.reverse_postorder(self.start, |_| true);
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

    /// The strongly connected components, last first, each with its first-found node in front.
    /// Only edges to nodes that `may_enter` count.
    fn components(&self, start: usize, may_enter: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let order = self.reverse_postorder(start, &may_enter);
        let mut unassigned: FxHashSet<_> = order.iter().copied().collect();
        let mut components = Vec::new();
        for root in order {
            let mut component = Vec::from_iter(unassigned.take(&root));
            let mut searched = 0;
            while let Some(&node) = component.get(searched).filter(|node| may_enter(**node)) {
                component
                    .extend(self.predecessors[node].iter().filter_map(|it| unassigned.take(it)));
                searched += 1;
            }
            components.extend((!component.is_empty()).then_some(component));
        }
        components.reverse();
        components
    }

    fn reverse_postorder(&self, start: usize, may_enter: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::from_iter([start]));
        let mut stack = vec![(start, self.successors[start].iter())];
        while let Some((node, successors)) = stack.last_mut() {
            match successors.find(|next| may_enter(**next) && seen.insert(**next)) {
                Some(&next) => stack.push((next, self.successors[next].iter())),
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }
}

/// Each node's index, by its entry.
pub(super) fn positions(nodes: &[Node]) -> FxHashMap<BlockId, usize> {
    nodes.iter().map(|node| node.entry).zip(0..).collect()
}
