//! Gives each item an x: spines straight, parents centered, and everything close together.

use std::collections::BTreeSet;

use super::draw::CLUSTER_PADDING;
use super::order::Order;
use super::plan::{Item, Plan};
use super::ports;
use super::simplex::{self, Spring};
use crate::lists::Lists;

const BLOCK_GAP: f64 = 28.0;
const BLOCK_TO_LANE_GAP: f64 = 16.0;
const LANE_GAP: f64 = 12.0;

const SPINE_WEIGHT: i64 = 24;
const CENTERING_WEIGHT: i64 = 8;
const LANE_WEIGHT: i64 = 3;
const CLUSTER_WEIGHT: i64 = 3;

/// The solver's budget: enough to finish on ordinary functions, and linear beyond them.
const BASE_WORK: usize = 400_000;
const WORK_PER_ITEM: usize = 600;

pub(super) fn place(plan: &Plan, order: &Order) -> Vec<f64> {
    let gaps = neighbor_gaps(plan, order);
    let start = pack(order, &gaps);
    let mut springs: Vec<Spring> = Vec::with_capacity(gaps.len() + 2 * plan.links.len());
    springs.extend(gaps.iter().map(|gap| Spring::gap(gap.left, gap.right, gap.length, gap.weight)));
    add_block_springs(plan, order, &mut springs);
    add_lane_springs(plan, &mut springs);
    let xs = simplex::relax(start, springs, BASE_WORK + WORK_PER_ITEM * plan.items.len());
    xs.iter().map(|x| (x - xs[0]) as f64).collect()
}

/// The least distance between the centers of two items.
#[derive(Clone, Copy, Default)]
struct Gap {
    left: usize,
    right: usize,
    length: f64,
    weight: i64,
}

fn distance(left: &Item, right: &Item) -> f64 {
    let space = match (left.is_lane(), right.is_lane()) {
        _ if left.is_wall() || right.is_wall() => CLUSTER_PADDING.max(BLOCK_GAP / 2.0),
        (true, true) => LANE_GAP,
        (false, false) => BLOCK_GAP,
        _ => BLOCK_TO_LANE_GAP,
    };
    (space + (left.width + right.width) / 2.0).ceil()
}

/// Sweeps down the layers, and keeps each item that starts apart from its two neighbors there.
fn neighbor_gaps(plan: &Plan, order: &Order) -> Vec<Gap> {
    let spans = order.items.iter().map(|&item| plan.items[item].solid_span()).enumerate();
    let starting = Lists::new(plan.layer_count, spans.clone().map(|(rank, span)| (span.top, rank)));
    let ending = Lists::new(plan.layer_count, spans.map(|(rank, span)| (span.bottom, rank)));
    let mut gaps = Vec::new();
    let mut keep_apart = |left: usize, right: usize| {
        let (left, right) = (order.items[left], order.items[right]);
        let length = distance(&plan.items[left], &plan.items[right]);
        gaps.push(Gap { left, right, length, weight: 0 });
    };
    let mut present = BTreeSet::new();
    for layer in 0..plan.layer_count {
        let ranks = &starting[layer];
        for (index, &rank) in ranks.iter().enumerate() {
            if let Some(&left) = present.range(..rank).next_back() {
                keep_apart(left, rank);
            }
            if let Some(&right) = present.range(rank..).next()
                && ranks.get(index + 1).is_none_or(|&next| right < next)
            {
                keep_apart(rank, right);
            }
            present.insert(rank);
        }
        for rank in &ending[layer] {
            present.remove(rank);
        }
    }
    for (index, cluster) in plan.graph.clusters.iter().enumerate() {
        let (left, right) = plan.walls(index);
        let length = (cluster.title.width + CLUSTER_PADDING).ceil();
        gaps.push(Gap { left, right, length, weight: CLUSTER_WEIGHT });
    }
    gaps
}

/// A compact, centered start: the mean of packing everything leftward and rightward.
fn pack(order: &Order, gaps: &[Gap]) -> Vec<i64> {
    let count = order.items.len();
    let by_left = Lists::new(count, gaps.iter().map(|gap| (order.ranks[gap.left], *gap)));
    let sorted = (0..count).flat_map(|rank| &by_left[rank]);
    let (mut from_left, mut from_right) = (vec![0; count], vec![0; count]);
    for gap in sorted.clone() {
        from_left[gap.right] = from_left[gap.right].max(from_left[gap.left] + gap.length as i64);
    }
    for gap in sorted.rev() {
        from_right[gap.left] = from_right[gap.left].min(from_right[gap.right] - gap.length as i64);
    }
    from_left.iter().zip(from_right).map(|(left, right)| (left + right).div_euclid(2)).collect()
}

/// Ties each block to the blocks that it touches in the layers above and below.
fn add_block_springs(plan: &Plan, order: &Order, springs: &mut Vec<Spring>) {
    let adjacent = |block: usize, links: &[usize], found: &mut Vec<usize>| {
        let others =
            links.iter().map(|&link| plan.links[link].upper ^ plan.links[link].lower ^ block);
        found.clear();
        found.extend(others.filter(|&other| plan.is_block(other)));
        found.sort_unstable_by_key(|&other| order.ranks[other]);
        found.dedup();
    };
    let mut others = Vec::new();
    // How many layers a run of short edges goes on for, below and above each block.
    let mut runs = vec![0; plan.block_count()];
    for &block in plan.flow.order.iter().rev() {
        adjacent(block, &plan.down[block], &mut others);
        runs[block] = others.iter().map(|&other| runs[other] + 1).max().unwrap_or(0);
        tie(plan, block, &others, spine_among(plan, block, &others, &runs), springs);
    }
    for &block in &plan.flow.order {
        adjacent(block, &plan.up[block], &mut others);
        tie(plan, block, &others, spine_among(plan, block, &others, &[]), springs);
    }
}

/// The neighbor that carries on the main line from `block`, if one clearly does.
fn spine_among(plan: &Plan, block: usize, others: &[usize], runs: &[usize]) -> Option<usize> {
    let is_kin = |other: usize| plan.graph.nodes[other].family == plan.graph.nodes[block].family;
    let outruns = |a: usize, b: usize| !runs.is_empty() && runs[a] > runs[b] + 2;
    match *others {
        [only] => Some(only),
        [a, b] if is_kin(a) != is_kin(b) => Some(if is_kin(a) { a } else { b }),
        [a, b] if outruns(a, b) => Some(a),
        [a, b] if outruns(b, a) => Some(b),
        _ => None,
    }
}

/// Lines `block` up with its spine, or else centers it on `others` standing side by side.
fn tie(
    plan: &Plan,
    block: usize,
    others: &[usize],
    spine: Option<usize>,
    springs: &mut Vec<Spring>,
) {
    let width = |item: usize| plan.items[item].width + BLOCK_GAP;
    if let Some(spine) = spine {
        let weight = if others.len() == 1 { CENTERING_WEIGHT } else { SPINE_WEIGHT };
        springs.push(Spring::elastic(block, spine, 0.0, weight));
        return;
    }
    let mut left = -others.iter().map(|&other| width(other)).sum::<f64>() / 2.0;
    for &other in others {
        springs.push(Spring::elastic(block, other, left + width(other) / 2.0, CENTERING_WEIGHT));
        left += width(other);
    }
}

/// Draws each lane towards its blocks. Anywhere that a port can reach is as good as the center.
fn add_lane_springs(plan: &Plan, springs: &mut Vec<Spring>) {
    for lane in plan.lanes() {
        let target = plan.links[plan.lane_exit(lane)].lower;
        let sources = plan.up[lane].iter().map(|&link| plan.links[link].upper);
        let weight = if plan.up[lane].len() > 2 { 1 } else { LANE_WEIGHT };
        for (block, weight) in sources.map(|source| (source, weight)).chain([(target, LANE_WEIGHT)])
        {
            let reach = ports::reach(plan.items[block].width);
            springs.push(Spring::tether(block, lane, reach, weight));
            springs.push(Spring::tether(lane, block, reach, weight));
        }
    }
}
