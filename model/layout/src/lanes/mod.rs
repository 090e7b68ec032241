//! The lanes style. Everything with a width is an upright *item* with one x: a block, a lane that
//! carries long edges, or a cluster's wall. The phases are [`plan`] (what the items are),
//! [`order`] (left to right), [`place`] (x), [`ports`], [`tracks`], [`levels`] (y) and [`draw`].

mod ancestry;
mod crossings;
mod draw;
mod levels;
mod order;
mod place;
mod plan;
pub(crate) mod ports;
mod search;
mod sift;
mod simplex;
mod springs;
mod tracks;

use crate::flow::Flow;
use crate::{Graph, Layout, Size};
use order::Order;
use plan::Plan;

/// The most items that a layout may have and still be settled, and the most rounds that that takes.
const SETTLING_LIMIT: usize = 200;
const SETTLING_ROUNDS: usize = 6;

/// `asides` is the room to keep free on the right of each node. It may be short.
pub(crate) fn layout(graph: &Graph, flow: &Flow, asides: &[Size]) -> Layout {
    let mut plan = Plan::new(graph, flow);
    plan.items.iter_mut().zip(asides).for_each(|(item, &aside)| item.aside = aside);
    let anchors = order::anchors(&plan);
    if anchors.iter().any(Option::is_some) {
        let order = Order::anchored(&plan, &anchors);
        return draw::draw(&plan, &order, &place::place(&plan, &order));
    }
    let mut order = search::fresh_order(&plan);
    let mut xs = place::place(&plan, &order);
    // The xs do not tell the whole order, so anchoring an unchanged graph to them can move a lane.
    // In a small picture that would show, so it is fed back as its own anchors until it is still.
    for _ in (0..SETTLING_ROUNDS).filter(|_| plan.items.len() <= SETTLING_LIMIT) {
        order = Order::anchored(&plan, &xs.iter().copied().map(Some).collect::<Vec<_>>());
        let previous = std::mem::replace(&mut xs, place::place(&plan, &order));
        if previous == xs {
            break;
        }
    }
    draw::draw(&plan, &order, &xs)
}
