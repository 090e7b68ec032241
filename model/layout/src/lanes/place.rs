//! Gives each item an x: spines straight, parents centered, and everything close together.

use cfgscope_basics::Lists;

use super::levels::CLUSTER_PADDING;
use super::order::Order;
use super::plan::{Item, Plan};
use super::ports;
use super::simplex::{self, Spring};
use super::springs;

pub(super) const BLOCK_GAP: f64 = 28.0;
const BLOCK_TO_LANE_GAP: f64 = 16.0;
const LANE_GAP: f64 = 12.0;

const CLUSTER_WEIGHT: i32 = 3;

/// The solver's budget: enough to finish on ordinary functions, and to come close on the largest.
const BASE_WORK: usize = 250_000;
const WORK_PER_ITEM: usize = 75;

pub(super) fn place(plan: &Plan, order: &Order) -> Vec<f64> {
    let mut gaps = neighbor_gaps(plan, order);
    gaps.extend(title_gaps(plan));
    let start = pack(order, &gaps);
    let mut springs: Vec<Spring> = Vec::with_capacity(gaps.len() + 2 * plan.links.len());
    springs.extend(gaps.iter().map(|gap| Spring::gap(gap.left, gap.right, gap.length, gap.weight)));
    springs::add(plan, order, &mut springs);
    let xs = simplex::relax(&start, &springs, BASE_WORK + WORK_PER_ITEM * plan.items.len());
    let left = |(&x, item): (&i64, &Item)| x - (item.width / 2.0).ceil() as i64;
    let origin = xs.iter().zip(&plan.items).map(left).min().unwrap_or(0);
    xs.iter().map(|x| (x - origin) as f64).collect()
}

/// The least distance between the centers of two items.
#[derive(Clone, Copy, Default)]
struct Gap {
    left: usize,
    right: usize,
    length: f64,
    weight: i32,
}

fn distance(left: &Item, right: &Item) -> f64 {
    let space = match (left.is_lane(), right.is_lane()) {
        _ if left.is_wall() || right.is_wall() => CLUSTER_PADDING,
        (true, true) => LANE_GAP,
        (false, false) => BLOCK_GAP,
        _ => BLOCK_TO_LANE_GAP,
    };
    (space + left.aside.width + (left.width + right.width) / 2.0).ceil()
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
    let mut present: Vec<usize> = Vec::new();
    for layer in 0..plan.layer_count {
        let ranks = &starting[layer];
        for (index, &rank) in ranks.iter().enumerate() {
            let at = present.partition_point(|&other| other < rank);
            if at > 0 {
                keep_apart(present[at - 1], rank);
            }
            if let Some(&right) = present.get(at)
                && ranks.get(index + 1).is_none_or(|&next| right < next)
            {
                keep_apart(rank, right);
            }
            present.insert(at, rank);
        }
        for &rank in ending[layer].iter().rev() {
            present.remove(present.partition_point(|&other| other < rank));
        }
    }
    gaps
}

/// Makes each cluster wide enough for its title, and for edges to enter it beside the title.
fn title_gaps(plan: &Plan) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for block in (0..plan.block_count()).filter(|&block| !plan.up[block].is_empty()) {
        if let Some((wall, reach)) = plan.title_above(block) {
            let length = reach + ports::half_fan(plan.up[block].len());
            gaps.push(Gap { left: wall, right: block, length, weight: 0 });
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
