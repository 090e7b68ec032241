//! What placement aims for: straight spines, centered forks and joins, and short lanes.

use super::order::Order;
use super::place::BLOCK_GAP;
use super::plan::{Link, Plan};
use super::ports;
use super::simplex::Spring;
use crate::dominators;

const SPINE_WEIGHT: i32 = 24;
const JOIN_WEIGHT: i32 = 18;
const CENTERING_WEIGHT: i32 = 8;
const LANE_WEIGHT: i32 = 3;
/// By how many blocks one branch must outlast the other to count as the main line.
const SPINE_LEAD: usize = 2;
/// The most blocks that pull on one lane. Beyond that, a sample stands for them all.
const MAX_TETHERS: usize = 3;

pub(super) fn add(plan: &Plan, order: &Order, springs: &mut Vec<Spring>) {
    let mut ties = Ties { plan, order, springs, others: Vec::new() };
    ties.tie_forks();
    ties.tie_joins();
    plan.lanes().for_each(|lane| ties.tether(lane));
}

fn firm(plan: &Plan, links: &[usize]) -> impl Iterator<Item = Link> {
    links.iter().filter(|&&link| plan.flow.is_firm(link)).map(|&link| plan.links[link])
}

struct Ties<'a> {
    plan: &'a Plan<'a>,
    order: &'a Order,
    springs: &'a mut Vec<Spring>,
    /// The blocks at the far end of the short edges in hand, from left to right.
    others: Vec<usize>,
}

impl Ties<'_> {
    /// Puts each block above its main successor, or else above the middle of them all.
    fn tie_forks(&mut self) {
        let (plan, graph, flow) = (self.plan, self.plan.graph, self.plan.flow);
        // The most blocks on any way down from each block.
        let mut tails = vec![0_usize; plan.block_count()];
        for &block in flow.order.iter().rev() {
            let targets = flow.firm_outgoing(block).map(|edge| graph.edges[edge].to.0);
            tails[block] = 1 + targets.map(|target| tails[target]).max().unwrap_or(0);
            self.gather(firm(plan, &plan.down[block]).map(|link| link.lower));
            let is_kin = |other: usize| graph.nodes[other].family == graph.nodes[block].family;
            let spine = match self.others[..] {
                [only] => Some((
                    only,
                    CENTERING_WEIGHT
                        * if firm(plan, &plan.up[only]).nth(1).is_none() { 3 } else { 1 },
                )),
                [a, b] if tails[a].abs_diff(tails[b]) >= SPINE_LEAD => {
                    Some((if tails[a] > tails[b] { a } else { b }, SPINE_WEIGHT))
                }
                [a, b] if is_kin(a) != is_kin(b) => {
                    Some((if is_kin(a) { a } else { b }, SPINE_WEIGHT))
                }
                _ => None,
            };
            match spine {
                Some((next, weight)) => {
                    self.springs.push(Spring::elastic(block, next, 0.0, weight));
                    let sides = self.others.iter().filter(|&&other| other != next);
                    self.springs
                        .extend(sides.map(|&side| Spring::elastic(block, side, 0.0, LANE_WEIGHT)));
                }
                None => self.center(block),
            }
        }
    }

    /// Puts each join back under the block where its branches parted, so that nothing leans.
    fn tie_joins(&mut self) {
        let plan = self.plan;
        for (block, dominator) in
            dominators::immediate(plan.graph, plan.flow).into_iter().enumerate()
        {
            self.gather(firm(plan, &plan.up[block]).map(|link| link.upper));
            if let Some(dominator) = dominator.filter(|&dominator| self.others != [dominator]) {
                self.springs.push(Spring::elastic(dominator, block, 0.0, JOIN_WEIGHT));
            }
        }
    }

    fn gather(&mut self, items: impl Iterator<Item = usize>) {
        self.others.clear();
        self.others.extend(items.filter(|&item| self.plan.is_block(item)));
        self.others.sort_unstable_by_key(|&block| self.order.ranks[block]);
        self.others.dedup();
    }

    /// Centers `block` on the others, as they would stand side by side.
    fn center(&mut self, block: usize) {
        let width = |item: usize| self.plan.items[item].width + BLOCK_GAP;
        let mut left = -self.others.iter().map(|&other| width(other)).sum::<f64>() / 2.0;
        for &other in &self.others {
            self.springs.push(Spring::elastic(
                block,
                other,
                left + width(other) / 2.0,
                CENTERING_WEIGHT,
            ));
            left += width(other);
        }
    }

    /// Draws a lane towards its blocks. Anywhere that a port can reach is as good as the center.
    fn tether(&mut self, lane: usize) {
        let plan = self.plan;
        let target = plan.links[plan.lane_exit(lane)].lower;
        let sources = plan.up[lane].iter().map(|&link| plan.links[link].upper);
        let weight = if firm(plan, &plan.up[lane]).next().is_some() { LANE_WEIGHT } else { 1 };
        for block in sources.step_by(plan.up[lane].len().div_ceil(MAX_TETHERS)).chain([target]) {
            let reach = ports::reach(plan.items[block].width);
            let is_beside =
                plan.items[lane].solid_span().layers().contains(&plan.items[block].span.top);
            for (left, right) in [(block, lane), (lane, block)] {
                if !is_beside || self.order.ranks[left] < self.order.ranks[right] {
                    self.springs.push(Spring::tether(left, right, reach, weight));
                }
            }
        }
    }
}
