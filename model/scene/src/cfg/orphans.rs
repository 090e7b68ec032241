//! Keeps a block that nothing leads to, such as a fresh clone, where its edges will be or were.
//! The layout would otherwise start it at the top, as a second entry.

use cfgscope_ir::{BlockId, Function, Origin};
use cfgscope_passes::Trace;

use super::builder::Builder;

impl Builder<'_> {
    pub(super) fn hang_orphans(&mut self, trace: &Trace) {
        if self.options.focus.is_some() || self.diagram.nodes.is_empty() {
            return;
        }
        let mut reach = Reach::new(
            self.diagram.nodes.len(),
            self.diagram.edges.iter().map(|edge| (edge.from, edge.to)),
        );
        // Ever farther steps, first ahead and then behind.
        let (index, last) = (self.diagram.position, trace.last_index());
        let strides = |room: usize| {
            std::iter::successors((room > 0).then_some(1), move |&stride| {
                (stride < room).then(|| room.min(2 * stride))
            })
        };
        let steps = strides(last - index)
            .map(|stride| index + stride)
            .chain(strides(index).map(|stride| index - stride));
        for step in steps {
            if reach.is_complete() {
                return;
            }
            self.hang(&mut reach, edges(&trace.step(step).function).collect());
        }
        // A clone that is never used stays beside its original.
        let mut clones = vec![Vec::new(); self.function.block_id_limit()];
        for block in self.function.blocks() {
            if let Origin::CloneOf(original) = block.origin
                && original < block.id
            {
                clones[original.index()].push(block.id);
            }
        }
        let twins =
            edges(self.function).filter_map(|(from, to)| Some((from, clones[to.index()].pop()?)));
        self.hang(&mut reach, twins.collect());
    }

    /// Uses those of the edges that reach something new.
    fn hang(&mut self, reach: &mut Reach, edges: Vec<(BlockId, BlockId)>) {
        let node = |block: BlockId| *self.node_of.get(block.index())?;
        let mut waiting = vec![Vec::new(); self.diagram.nodes.len()];
        for (from, to) in edges.into_iter().filter_map(|(from, to)| node(from).zip(node(to))) {
            if !reach.is_reached[to] && !reach.successors[from].contains(&to) {
                waiting[from].push(to);
            }
        }
        let were_reached = reach.order.len();
        let mut done = 0;
        while let Some(&from) = reach.order.get(done) {
            for &to in &waiting[from] {
                if !reach.is_reached[to] || done < were_reached {
                    self.diagram.nodes[to].hints.hangs_from.push(from);
                    reach.spread(to);
                }
            }
            done += 1;
        }
    }
}

fn edges(function: &Function) -> impl Iterator<Item = (BlockId, BlockId)> {
    function.blocks().flat_map(|block| block.successors().iter().map(|&to| (block.id, to)))
}

/// The nodes that the first one leads to.
struct Reach {
    successors: Vec<Vec<usize>>,
    is_reached: Vec<bool>,
    order: Vec<usize>,
}

impl Reach {
    fn new(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut reach = Self {
            successors: vec![Vec::new(); count],
            is_reached: vec![false; count],
            order: Vec::new(),
        };
        edges.for_each(|(from, to)| reach.successors[from].push(to));
        reach.spread(0);
        reach
    }

    fn spread(&mut self, start: usize) {
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut self.is_reached[node], true) {
                self.order.push(node);
                pending.extend(&self.successors[node]);
            }
        }
    }

    fn is_complete(&self) -> bool {
        self.order.len() == self.is_reached.len()
    }
}
