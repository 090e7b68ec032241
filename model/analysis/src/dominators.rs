//! Dominator trees with constant-time queries.
//!
//! They are built by the method of Lengauer and Tarjan, since the iterative one takes quadratic
//! time on a ladder of blocks.

use cfgscope_basics::Lists;
use cfgscope_ir::BlockId;

use super::Cfg;

/// A dominator tree or, when built on reversed edges, a post-dominator forest.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<Node>,
    children: Lists<BlockId>,
    preorder: Vec<BlockId>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    parent: Option<BlockId>,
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
        let search = Search::new(cfg.id_limit(), roots, next);
        let mut nodes = vec![Node::default(); cfg.id_limit()];
        // A dominator has a lower number than all that it dominates.
        for (block, dominator) in search.blocks.iter().zip(search.dominators()).rev() {
            let Some(block) = block else { continue };
            let node = &mut nodes[block.index()];
            (node.parent, node.size) = (search.blocks[dominator], node.size + 1);
            if let Node { parent: Some(parent), size, .. } = *node {
                nodes[parent.index()].size += size;
            }
        }
        let with_parent = |block: &BlockId| Some((nodes[block.index()].parent?.index(), *block));
        let children = Lists::new(cfg.id_limit(), cfg.blocks().iter().filter_map(with_parent));

        let is_root =
            |block: &&BlockId| matches!(nodes[block.index()], Node { parent: None, size: 1.., .. });
        let mut stack: Vec<BlockId> = cfg.blocks().iter().rev().filter(is_root).copied().collect();
        let mut preorder = Vec::with_capacity(search.blocks.len());
        while let Some(block) = stack.pop() {
            nodes[block.index()].first = preorder.len();
            preorder.push(block);
            stack.extend(children.get(block.index()).iter().rev());
        }
        Self { nodes, children, preorder }
    }

    /// The immediate dominator. `None` for a root or an unreachable block.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.nodes.get(block.index())?.parent
    }

    /// In layout order.
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        self.children.get(block.index())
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

    /// Each block's dominance frontier: the first blocks after it that it does not strictly
    /// dominate. `None` if these would be more than `limit` in all.
    pub(crate) fn frontiers(&self, cfg: &Cfg, limit: usize) -> Option<Lists<BlockId>> {
        let (mut pairs, mut last_added) = (Vec::new(), vec![None; cfg.id_limit()]);
        for &block in self.preorder() {
            for &from in cfg.predecessors(block).iter().filter(|it| self.is_reachable(**it)) {
                for owner in self.ancestors(from).take_while(|it| Some(*it) != self.parent(block)) {
                    if last_added[owner.index()].replace(block) == Some(block) {
                        break;
                    }
                    pairs.push((owner.index(), block));
                }
            }
            (pairs.len() <= limit).then_some(())?;
        }
        Some(Lists::new(cfg.id_limit(), pairs.iter().copied()))
    }
}

/// A depth-first search. Nodes are numbered as they are found, and 0 is the virtual root.
struct Search {
    blocks: Vec<Option<BlockId>>,
    parents: Vec<usize>,
    predecessors: Lists<usize>,
}

impl Search {
    fn new<'a>(limit: usize, roots: &[BlockId], next: impl Fn(BlockId) -> &'a [BlockId]) -> Self {
        let (mut blocks, mut parents, mut edges) = (vec![None], vec![0], Vec::new());
        let mut numbers = vec![0; limit];
        let mut stack: Vec<_> = roots.iter().map(|root| (0, *root)).collect();
        while let Some((from, block)) = stack.pop() {
            let number = &mut numbers[block.index()];
            if *number == 0 {
                *number = blocks.len();
                blocks.push(Some(block));
                parents.push(from);
                stack.extend(next(block).iter().map(|to| (*number, *to)));
            }
            edges.push((*number, from));
        }
        Self { predecessors: Lists::new(blocks.len(), edges.iter().copied()), blocks, parents }
    }

    /// The immediate dominator of each node.
    fn dominators(&self) -> Vec<usize> {
        let count = self.blocks.len();
        let mut forest = Forest {
            ancestors: self.parents.clone(),
            best: (0..count).collect(),
            semi: (0..count).collect(),
            path: Vec::new(),
        };
        let mut dominators = vec![0; count];
        // The nodes that have each node as their semi-dominator, as linked lists that end in 0.
        let (mut first_waiting, mut next_waiting) = (vec![0; count], vec![0; count]);
        for node in (1..count).rev() {
            let mut waiting = first_waiting[node];
            while waiting != 0 {
                let best = forest.best_above(waiting, node);
                dominators[waiting] = if forest.semi[best] < node { best } else { node };
                waiting = next_waiting[waiting];
            }
            for &from in self.predecessors.get(node) {
                let best = forest.best_above(from, node);
                forest.semi[node] = forest.semi[node].min(forest.semi[best]);
            }
            next_waiting[node] = std::mem::replace(&mut first_waiting[forest.semi[node]], node);
        }
        for node in 1..count {
            if dominators[node] != forest.semi[node] {
                dominators[node] = dominators[dominators[node]];
            }
        }
        dominators
    }
}

/// The search tree, with paths compressed as its nodes are finished from the highest number down.
struct Forest {
    ancestors: Vec<usize>,
    /// The node with the lowest semi-dominator on the path that each link stands for.
    best: Vec<usize>,
    semi: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// Of `node` and its ancestors numbered above `limit`, the one with the lowest semi-dominator.
    fn best_above(&mut self, node: usize, limit: usize) -> usize {
        let mut top = node;
        while self.ancestors[top] > limit {
            self.path.push(top);
            top = self.ancestors[top];
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.best[top]] < self.semi[self.best[below]] {
                self.best[below] = self.best[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.best[node]
    }
}
