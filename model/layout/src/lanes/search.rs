//! Finds an order with few crossings from nothing.
//!
//! A depth-first walk draws nested code without crossings, and sifting mends most of the rest.
//! Sifting cannot move a whole branch, so small graphs also try walks that take another successor
//! first somewhere above a crossing.

use cfgscope_basics::Lists;

use super::crossings::crossed_links;
use super::order::{self, Order};
use super::plan::{Kind, Plan};
use super::sift::{self, Effort};

/// How many cells and links may be visited, summed over all further walks.
const BUDGET: usize = 20_000;
/// Fewer tries than this seldom find anything.
const MIN_WALKS: usize = 12;
const MAX_WALKS: usize = 60;

pub(super) fn fresh_order(plan: &Plan) -> Order {
    let mut successors = successors(plan);
    let mut best = walk(plan, &successors);
    let walks = (BUDGET / (plan.cell_count + plan.links.len())).min(MAX_WALKS);
    if walks < MIN_WALKS {
        return best;
    }
    let mut tangled = crossed_links(plan, &best);
    let mut dice = Dice(1);
    for _ in 0..walks {
        if tangled.is_empty() {
            break;
        }
        let link = tangled[dice.below(tangled.len())];
        let Some(fork) = fork_above(plan, link, &mut dice) else { continue };
        let mut changed = successors.clone();
        let count = changed[fork].len();
        let first = dice.below(count);
        changed[fork].swap(first, (first + 1 + dice.below(count - 1)) % count);
        let order = walk(plan, &changed);
        let crossed = crossed_links(plan, &order);
        if crossed.len() <= tangled.len() {
            successors = changed;
        }
        if crossed.len() < tangled.len() {
            (best, tangled) = (order, crossed);
        }
    }
    best
}

/// The items that each item leads to. A block's own family comes first, then one family at a time.
fn successors(plan: &Plan) -> Lists<usize> {
    let mut lists =
        Lists::new(plan.items.len(), plan.links.iter().map(|link| (link.upper, link.lower)));
    let family = |item: usize| {
        let block = if plan.is_block(item) { item } else { plan.links[plan.lane_exit(item)].lower };
        plan.graph.nodes[block].family
    };
    for block in 0..plan.block_count() {
        lists[block].sort_by_key(|&next| (family(next) != family(block), family(next)));
    }
    lists
}

/// Orders items as a depth-first walk meets them, and sifts the result.
fn walk(plan: &Plan, successors: &Lists<usize>) -> Order {
    let mut keys = vec![f64::NAN; plan.items.len()];
    let mut stack: Vec<usize> = (0..plan.items.len()).rev().collect();
    let mut next = 0.0;
    while let Some(item) = stack.pop() {
        if keys[item].is_nan() {
            keys[item] = next;
            next += 2.0 * order::NUDGE;
            stack.extend(successors[item].iter().rev());
        }
    }
    for lane in plan.lanes().filter(|&lane| plan.items[lane].kind == Kind::BackLane) {
        keys[lane] = order::lane_key(plan, &keys, lane);
    }
    let movable: Vec<usize> = plan.lanes().chain(plan.flow.order.iter().copied()).collect();
    sift::sift(plan, &Order::nested(plan, &keys), &movable, Effort::Thorough)
}

/// A block with several successors, on some path that leads to `link`.
fn fork_above(plan: &Plan, mut link: usize, dice: &mut Dice) -> Option<usize> {
    let mut fork = None;
    for _ in 0..plan.layer_count {
        let item = plan.links[link].upper;
        if plan.down[item].len() > 1 {
            fork = Some(item);
            if dice.below(3) == 0 {
                break;
            }
        }
        match &plan.up[item] {
            [] => break,
            links => link = links[dice.below(links.len())],
        }
    }
    fork
}

/// The same scatter of numbers on every run and platform.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }
}
