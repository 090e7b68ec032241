//! The blocks that a panel does not draw, gathered by where they lie: before its blocks, between
//! two of them, or after them. So a fold never makes a straight path look like a loop.

use std::collections::BTreeMap;

use cfgscope_ir::BlockId;

use super::graph::MergedGraph;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Before,
    /// They lead to a drawn block. The last drawn block that leads to them has this rank.
    Between(usize),
    After,
}

/// Each fold's blocks, the first to run first.
pub(super) fn folds(
    graph: &MergedGraph,
    is_drawn: impl Fn(BlockId) -> bool,
) -> BTreeMap<Place, Vec<BlockId>> {
    let order = &graph.order;
    let mut leads_in = vec![false; order.len()];
    for (rank, &block) in order.iter().enumerate().rev() {
        leads_in[rank] = graph.links_from(block).any(|link| {
            let next = graph.rank(link.to);
            !link.is_gone()
                && (is_drawn(link.to) || (next > rank && leads_in.get(next) == Some(&true)))
        });
    }
    let mut last_drawn: Vec<Option<usize>> = vec![None; order.len()];
    let mut folds: BTreeMap<Place, Vec<BlockId>> = BTreeMap::new();
    for (rank, &block) in order.iter().enumerate() {
        if is_drawn(block) {
            last_drawn[rank] = Some(rank);
            continue;
        }
        let sources = graph.links_to(block).filter(|link| !link.is_gone());
        let earlier = sources.map(|link| graph.rank(link.edge.from)).filter(|&it| it < rank);
        last_drawn[rank] = earlier.filter_map(|it| last_drawn[it]).max();
        let place = match (leads_in[rank] || rank == 0, last_drawn[rank]) {
            (true, None) => Place::Before,
            (true, Some(drawn)) => Place::Between(drawn),
            (false, _) => Place::After,
        };
        folds.entry(place).or_default().push(block);
    }
    folds
}
