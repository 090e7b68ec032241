//! One left-to-right order of all items. It only matters between items that share a layer.

use cfgscope_basics::Lists;

use super::crossings::crossed_links;
use super::plan::{Kind, Plan};
use super::sift::{self, Effort};

/// How far beside its neighbor an item starts, to put it on one side. Less than any gap.
pub(super) const NUDGE: f64 = 1.0;
/// Past this many cells, lanes are fitted one way only, and not at all for a few new items.
const LARGE: usize = 4000;
const FEW_GUESSES: usize = 4;

#[derive(Clone)]
pub(super) struct Order {
    /// The items from left to right.
    pub(super) items: Vec<usize>,
    /// Each item's position in `items`.
    pub(super) ranks: Vec<usize>,
}

impl Order {
    /// Anchored blocks in anchor order, with all else fitted between them. An anchored lane only
    /// moves to where it crosses less.
    pub(super) fn anchored(plan: &Plan, anchors: &[Option<f64>]) -> Self {
        let mut keys = block_keys(plan, &anchors[..plan.block_count()]);
        keys.resize(plan.items.len(), 0.0);
        for lane in plan.lanes() {
            keys[lane] = anchors[lane].unwrap_or_else(|| lane_key(plan, &keys, lane));
        }
        let mut movable: Vec<usize> = plan.lanes().collect();
        movable.extend(plan.flow.order.iter().filter(|&&block| anchors[block].is_none()));
        movable.sort_by_key(|&item| plan.items[item].span.layers().len());
        let mut guessed = movable.clone();
        guessed.retain(|&item| anchors[item].is_none());
        let (start, effort) = (Self::nested(plan, &keys), Effort::Fitting(&guessed));
        let is_large = plan.cell_count > LARGE;
        if is_large && guessed.len() <= FEW_GUESSES {
            return sift::sift(plan, &start, &guessed, effort);
        }
        let short_first = sift::sift(plan, &start, &movable, effort);
        if is_large || guessed.is_empty() {
            return short_first;
        }
        // Lanes get in each other's way, so it matters which are fitted first.
        movable.reverse();
        let long_first = sift::sift(plan, &start, &movable, effort);
        std::cmp::min_by_key(short_first, long_first, |order| crossed_links(plan, order).len())
    }

    fn new(items: Vec<usize>) -> Self {
        let mut ranks = vec![0; items.len()];
        items.iter().enumerate().for_each(|(rank, &item)| ranks[item] = rank);
        Self { items, ranks }
    }

    pub(super) fn by_key(keys: &[f64]) -> Self {
        // Integers sort much faster than floats. These bits are in the order of `f64::total_cmp`.
        let bits = |key: &f64| key.to_bits() ^ if key.is_sign_negative() { !0 } else { 1 << 63 };
        let mut pairs: Vec<u128> =
            (0..).zip(keys).map(|(item, key)| u128::from(bits(key)) << 64 | item).collect();
        pairs.sort_unstable();
        Self::new(pairs.into_iter().map(|pair| pair as usize).collect())
    }

    /// Sorts by key, but with the contents of each cluster between its walls.
    pub(super) fn nested(plan: &Plan, keys: &[f64]) -> Self {
        let cluster_count = plan.graph.clusters.len();
        if cluster_count == 0 {
            return Self::by_key(keys);
        }
        let mut keys = keys.to_vec();
        for (cluster, key) in cluster_keys(plan, &keys).into_iter().enumerate() {
            keys[plan.walls(cluster).0] = key;
        }
        let sorted = Self::by_key(&keys).items;
        // A left wall stands for its whole cluster among its siblings.
        let members = sorted.iter().rev().filter_map(|&id| {
            let item = &plan.items[id];
            let container = match item.kind {
                Kind::RightWall => return None,
                Kind::LeftWall => plan.graph.parent_of(item.cluster?),
                _ => item.cluster,
            };
            Some((container.unwrap_or(cluster_count), id))
        });
        let members = Lists::new(cluster_count + 1, members);
        let mut items = Vec::with_capacity(sorted.len());
        let mut stack = members[cluster_count].to_vec();
        while let Some(id) = stack.pop() {
            items.push(id);
            if let (Kind::LeftWall, Some(cluster)) = (plan.items[id].kind, plan.items[id].cluster) {
                stack.push(plan.walls(cluster).1);
                stack.extend(&members[cluster]);
            }
        }
        Self::new(items)
    }
}

/// The x of each block and lane in the reference layout.
pub(super) fn anchors(plan: &Plan) -> Vec<Option<f64>> {
    let of = |block: usize| plan.graph.nodes[block].anchor;
    let x = |item: usize| match plan.items[item].kind {
        Kind::Block => Some(of(item)?.x),
        Kind::LeftWall | Kind::RightWall => None,
        kind => {
            let target = of(plan.links[plan.lane_exit(item)].lower)?;
            target.lanes[usize::from(kind == Kind::BackLane)]
        }
    };
    (0..plan.items.len()).map(|item| x(item).filter(|x| x.is_finite())).collect()
}

/// The mean key of the blocks in each cluster.
fn cluster_keys(plan: &Plan, keys: &[f64]) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0_f64); plan.graph.clusters.len()];
    for (block, key) in plan.items[..plan.block_count()].iter().zip(keys) {
        if let Some(cluster) = block.cluster {
            sums[cluster] = (sums[cluster].0 + key, sums[cluster].1 + 1.0);
        }
    }
    for cluster in (0..sums.len()).rev() {
        if let Some(parent) = plan.graph.parent_of(cluster) {
            sums[parent] = (sums[parent].0 + sums[cluster].0, sums[parent].1 + sums[cluster].1);
        }
    }
    sums.into_iter().map(|(sum, count)| sum / count.max(1.0)).collect()
}

/// Anchors, with each missing one taken from the block's predecessors or else its successors.
fn block_keys(plan: &Plan, anchors: &[Option<f64>]) -> Vec<f64> {
    let (graph, flow) = (plan.graph, plan.flow);
    let mut keys = anchors.to_vec();
    for &block in &flow.order {
        for &edge in &flow.outgoing[block] {
            let target = graph.edges[edge].to.0;
            keys[target] = keys[target].or_else(|| Some(keys[block]? + side_of(plan, edge)));
        }
    }
    for &block in flow.order.iter().rev() {
        let mut targets = flow.outgoing[block].iter().map(|&edge| graph.edges[edge].to.0);
        keys[block] = keys[block].or_else(|| targets.find_map(|target| keys[target]));
    }
    let rightmost = keys.iter().flatten().copied().fold(0.0, f64::max);
    keys.into_iter().map(|key| key.unwrap_or(rightmost + NUDGE)).collect()
}

/// A lane starts below its highest source, and a back lane to the left of its header.
pub(super) fn lane_key(plan: &Plan, keys: &[f64], lane: usize) -> f64 {
    let highest = plan.up[lane].iter().min_by_key(|&&edge| plan.links[edge].channel);
    match highest {
        Some(&edge) if plan.items[lane].kind == Kind::Lane => {
            keys[plan.links[edge].upper] + side_of(plan, edge)
        }
        _ => keys[plan.links[plan.lane_exit(lane)].lower] - 1.5 * NUDGE,
    }
}

/// First successors lean left and later ones right.
fn side_of(plan: &Plan, edge: usize) -> f64 {
    let siblings = &plan.down[plan.links[edge].upper];
    if siblings.len() > 1 && siblings[0] == edge { -NUDGE } else { NUDGE }
}
