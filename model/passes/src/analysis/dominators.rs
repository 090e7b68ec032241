//! Dominator trees with constant-time queries.

use cfgscope_ir::BlockId;
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Cfg;

/// A dominator tree or, when built on reversed edges, a post-dominator forest.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<Node>,
    preorder: Vec<BlockId>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    parent: Option<BlockId>,
    children: Vec<BlockId>,
    /// The node's subtree, as a range of the preorder. Empty if the node is unreachable.
    first: usize,
    size: usize,
}

impl Dominators {
    pub fn of(cfg: &Cfg) -> Self {
        Self::from_roots(cfg, cfg.entry().as_slice(), |block| cfg.successors(block))
    }

    /// The tree under a virtual root that leads to each of `roots`, with edges given by `next`.
    pub(crate) fn from_roots<'a>(
        cfg: &Cfg,
        roots: &[BlockId],
        next: impl Fn(BlockId) -> &'a [BlockId],
    ) -> Self {
        let mut graph = DiGraph::<Option<BlockId>, ()>::new();
        let node = |block: BlockId| NodeIndex::new(block.index());
        (0..cfg.id_limit()).for_each(|_| _ = graph.add_node(None));
        let root = graph.add_node(None);
        graph.extend_with_edges(roots.iter().map(|block| (root, node(*block))));
        for &block in cfg.blocks() {
            graph[node(block)] = Some(block);
            graph.extend_with_edges(next(block).iter().map(|to| (node(block), node(*to))));
        }

        let dominators = simple_fast(&graph, root);
        let mut nodes = vec![Node::default(); cfg.id_limit()];
        let mut stack = Vec::new();
        for &block in cfg.blocks() {
            match dominators.immediate_dominator(node(block)).map(|parent| graph[parent]) {
                Some(Some(parent)) => {
                    nodes[block.index()].parent = Some(parent);
                    nodes[parent.index()].children.push(block);
                }
                Some(None) => stack.push(block),
                None => {}
            }
        }
        stack.reverse();
        let mut preorder = Vec::new();
        while let Some(block) = stack.pop() {
            nodes[block.index()].first = preorder.len();
            preorder.push(block);
            stack.extend(nodes[block.index()].children.iter().rev());
        }
        for block in preorder.iter().rev() {
            let children = &nodes[block.index()].children;
            nodes[block.index()].size =
                1 + children.iter().map(|it| nodes[it.index()].size).sum::<usize>();
        }
        Self { nodes, preorder }
    }

    /// The immediate dominator. `None` for a root or an unreachable block.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.nodes.get(block.index())?.parent
    }

    /// In layout order.
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        self.nodes.get(block.index()).map_or(&[], |node| &node.children)
    }

    /// The reachable blocks, each before those that it dominates.
    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.dominates(block, block)
    }

    /// A block dominates itself. False if either is unreachable.
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        match (self.nodes.get(a.index()), self.nodes.get(b.index())) {
            (Some(a), Some(b)) => b.size > 0 && (a.first..a.first + a.size).contains(&b.first),
            _ => false,
        }
    }

    /// The block itself, and then its dominators, nearest first.
    pub fn ancestors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(block), |block| self.parent(*block))
    }

    pub fn nearest_common(&self, a: BlockId, b: BlockId) -> Option<BlockId> {
        self.ancestors(a).find(|ancestor| self.dominates(*ancestor, b))
    }
}
