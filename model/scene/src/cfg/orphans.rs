//! Keeps a block that nothing leads to beside its original, or where its edges will be or were.
//! The layout would otherwise start it at the top, as a second entry.

use cfgscope_ir::BlockId;
use cfgscope_trace::Trace;
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::reach::Reach;

impl Builder<'_> {
    pub(super) fn hang_orphans(&mut self, trace: &Trace) {
        if self.options.focus.is_some() || self.diagram.nodes.is_empty() {
            return;
        }
        let mut reach = Reach::new(
            self.diagram.nodes.len(),
            self.diagram.edges.iter().map(|edge| (edge.from, edge.to)),
        );
        reach.spread(0);
        if !reach.is_complete() {
            self.hang(&mut reach, self.edges_for_clones());
        }
        // Ever farther steps, first ahead and then behind.
        let index = self.diagram.position;
        let ahead = strides(trace.last_index() - index).map(|stride| index + stride);
        for step in ahead.chain(strides(index).map(|stride| index - stride)) {
            if reach.is_complete() {
                break;
            }
            let other = &trace.step(step).function;
            let unlike = other.blocks_unlike(self.function).filter(|&id| other.contains(id));
            let edges_of = |id| other.block(id).successors().iter().map(move |&to| (id, to));
            self.hang(&mut reach, unlike.flat_map(edges_of).collect());
        }
    }

    /// An edge to each clone from the lowest of the blocks that lead down to its original.
    fn edges_for_clones(&self) -> Vec<(BlockId, BlockId)> {
        let clones: Vec<_> =
            self.codes.iter().filter_map(|code| Some((code.original?, code.id))).collect();
        if clones.is_empty() {
            return Vec::new();
        }
        let mut lowest: FxHashMap<BlockId, Option<(f64, BlockId)>> =
            clones.iter().map(|(original, _)| (*original, None)).collect();
        let top = |block| self.anchors.of(self.function, block).map_or(f64::MIN, |spot| spot.y);
        for (from, to) in
            self.codes.iter().flat_map(|code| code.exits.iter().map(|exit| (code.id, exit.target)))
        {
            if let Some(lowest) = lowest.get_mut(&to).filter(|_| top(from) < top(to)) {
                *lowest = lowest.filter(|known| known.0 > top(from)).or(Some((top(from), from)));
            }
        }
        clones
            .into_iter()
            .filter_map(|(original, clone)| Some((lowest[&original]?.1, clone)))
            .collect()
    }

    /// Uses those of the edges that reach something new.
    fn hang(&mut self, reach: &mut Reach, edges: Vec<(BlockId, BlockId)>) {
        if edges.is_empty() {
            return;
        }
        let node = |block: BlockId| *self.node_of.get(block.index())?;
        let edges = edges.into_iter().filter_map(|(from, to)| node(from).zip(node(to)));
        let waiting = Reach::new(self.diagram.nodes.len(), edges.filter(|&(_, to)| !reach.has(to)));
        let (were_reached, mut done) = (reach.order.len(), 0);
        while let Some(&from) = reach.order.get(done) {
            for to in waiting.successors(from) {
                if !reach.has(to) || done < were_reached {
                    self.diagram.nodes[to].hints.hangs_from.push(from);
                    reach.spread(to);
                }
            }
            done += 1;
        }
    }
}

/// 1, 2, 4 and so on, ending with `room`.
fn strides(room: usize) -> impl Iterator<Item = usize> {
    std::iter::successors((room > 0).then_some(1), move |&stride| {
        (stride < room).then(|| room.min(2 * stride))
    })
}
