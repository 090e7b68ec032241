//! The lanes style. Everything with a width is an upright *item* with one x: a block, a lane that
//! carries long edges, or a cluster's wall. The phases are [`plan`] (what the items are),
//! [`order`] (left to right), [`place`] (x), [`ports`], [`tracks`], [`levels`] (y) and [`draw`].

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
use crate::{Graph, Layout};
use order::Order;
use plan::Plan;

/// How many items, summed over the rounds, may be spent on settling a fresh layout.
const SETTLING_BUDGET: usize = 800;

pub(crate) fn layout(graph: &Graph, flow: &Flow) -> Layout {
    let plan = Plan::new(graph, flow);
    let mut anchors: Vec<_> =
        graph.nodes.iter().map(|node| node.anchor.filter(|x| x.is_finite())).collect();
    if anchors.iter().any(Option::is_some) {
        let order = Order::anchored(&plan, &anchors);
        return draw::draw(&plan, &order, &place::place(&plan, &order));
    }
    // A fresh layout is fed back as its own anchors until it stops changing, so that anchoring an
    // unchanged graph to it moves nothing.
    let mut order = search::fresh_order(&plan);
    let mut xs = place::place(&plan, &order);
    for _ in 0..(SETTLING_BUDGET / plan.items.len()).clamp(1, 8) {
        anchors.iter_mut().zip(&xs).for_each(|(anchor, &x)| *anchor = Some(x));
        order = Order::anchored(&plan, &anchors);
        let previous = std::mem::replace(&mut xs, place::place(&plan, &order));
        if previous == xs {
            break;
        }
    }
    draw::draw(&plan, &order, &xs)
}
