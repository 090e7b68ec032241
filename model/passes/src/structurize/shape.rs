//! Finds the if-then and do-while shapes in a graph, by reducing it.
//!
//! Three rules apply. A block absorbs its only successor if it is that block's only predecessor.
//! An arm, entered from one branch alone and leading only to that branch's other target, is
//! absorbed by the branch. A two-way branch to itself loses that edge.

use cfgscope_analysis::{Cfg, Dominators};
use cfgscope_ir::{BlockId, Function};

/// Whether the reachable blocks reduce to one by sequences, if-thens and do-whiles, and every loop
/// repeats on false. A plain if/else is not structured in this sense.
pub fn is_structured(function: &Function) -> bool {
    let cfg = Cfg::of(function);
    let dominators = Dominators::of(&cfg);
    let repeats_on_true = |block: &BlockId| match *cfg.successors(*block) {
        [if_true, _] => dominators.dominates(if_true, *block),
        _ => false,
    };
    Shapes::of(&cfg).is_whole && !cfg.blocks().iter().any(repeats_on_true)
}

/// An if-then's arm, or a loop.
pub(super) struct Shape {
    pub is_loop: bool,
    /// The block whose branch enters the arm or repeats the loop, and its slot that does so.
    pub branch: BlockId,
    pub slot: usize,
    /// The parts directly inside.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy)]
pub(super) enum Part {
    Block(BlockId),
    /// An index into [`Shapes::all`].
    Shape(usize),
}

pub(super) struct Shapes {
    /// Inner ones first.
    pub all: Vec<Shape>,
    /// Whether one node without edges is left.
    pub is_whole: bool,
    /// By the block that it starts with.
    nodes: Vec<Node>,
}

/// Blocks that have been reduced to one.
#[derive(Clone, Default)]
struct Node {
    parts: Vec<Part>,
    /// Each with the block and the slot that the edge leaves from.
    successors: Vec<(BlockId, BlockId, usize)>,
    predecessors: usize,
}

impl Shapes {
    pub(super) fn of(cfg: &Cfg) -> Self {
        let order = cfg.postorder();
        let mut nodes = vec![Node::default(); cfg.id_limit()];
        for &block in &order {
            nodes[block.index()].parts.push(Part::Block(block));
            for (slot, &to) in cfg.successors(block).iter().enumerate() {
                nodes[block.index()].successors.push((to, block, slot));
                nodes[to.index()].predecessors += 1;
            }
        }
        let Some(entry) = cfg.entry() else {
            return Self { all: Vec::new(), is_whole: true, nodes };
        };
        nodes[entry.index()].predecessors += 1;

        // In postorder, whatever a node can absorb has been reduced before it.
        let mut shapes = Self { all: Vec::new(), is_whole: false, nodes };
        for block in order {
            while shapes.reduce(block).is_some() {}
        }
        shapes.is_whole = shapes.nodes[entry.index()].successors.is_empty();
        shapes
    }

    /// Applies a rule at a node, if one fits.
    fn reduce(&mut self, block: BlockId) -> Option<()> {
        let is_absorbable =
            |next: BlockId| next != block && self.nodes[next.index()].predecessors == 1;
        let (inner, rest) = match self.nodes[block.index()].successors[..] {
            [(next, ..)] if is_absorbable(next) => {
                let Node { mut parts, successors, .. } =
                    std::mem::take(&mut self.nodes[next.index()]);
                let node = &mut self.nodes[block.index()];
                // Copying the shorter list keeps a long chain near-linear.
                if parts.len() > node.parts.len() {
                    std::mem::swap(&mut parts, &mut node.parts);
                }
                node.parts.extend(parts);
                node.successors = successors;
                return Some(());
            }
            [a, b] => [(a, b), (b, a)].into_iter().find(|((inner, ..), (rest, ..))| {
                let leads_on =
                    matches!(self.nodes[inner.index()].successors[..], [(to, ..)] if to == *rest);
                *inner == block || is_absorbable(*inner) && leads_on
            })?,
            _ => return None,
        };
        let (start, branch, slot) = inner;
        let is_loop = start == block;
        let parts = std::mem::take(&mut self.nodes[start.index()].parts);
        self.nodes[if is_loop { block } else { rest.0 }.index()].predecessors -= 1;
        self.nodes[block.index()].parts.push(Part::Shape(self.all.len()));
        self.nodes[block.index()].successors = vec![rest];
        self.all.push(Shape { is_loop, branch, slot, parts });
        Some(())
    }
}
