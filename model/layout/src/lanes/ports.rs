//! Where each link leaves and arrives. Ports slide along their block to keep links straight.

use super::order::Order;
use super::plan::Plan;
use crate::Graph;

/// The least distance between two ports or two arrival points.
const PITCH: f64 = 14.0;
/// The least distance from a port to its block's corner.
const INSET: f64 = 12.0;
/// Keeps bent arrivals out of line with the ports of a like block above.
const STAGGER: f64 = PITCH / 2.0;
/// The space between a port's line and its label.
pub(crate) const LABEL_OFFSET: f64 = 4.0;

/// The x of a link's two ends.
#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub(super) upper: f64,
    pub(super) lower: f64,
}

/// The room that an edge needs to the right of its port.
pub(crate) fn room(graph: &Graph, edge: usize) -> f64 {
    PITCH.max(graph.edges[edge].label.width.ceil() + 2.0 * LABEL_OFFSET)
}

/// The narrowest block that has room for these outgoing edges and this many arrivals.
pub(super) fn width_needed(graph: &Graph, outgoing: &[usize], arrivals: usize) -> f64 {
    let ports: f64 = outgoing.iter().map(|&edge| room(graph, edge)).sum();
    ports.max(arrivals as f64 * PITCH) + INSET + 2.0
}

/// How far from their middle this many arrival points spread.
pub(super) fn half_fan(arrivals: usize) -> f64 {
    arrivals.saturating_sub(1) as f64 * PITCH / 2.0
}

/// How far from a block's center its ports prefer to stay.
pub(super) fn reach(width: f64) -> f64 {
    (width / 2.0 - (width / 8.0).max(INSET)).max(0.0).floor()
}

pub(super) fn assign(plan: &Plan, order: &Order, xs: &[f64]) -> Vec<Ends> {
    let centers =
        plan.links.iter().map(|link| Ends { upper: xs[link.upper], lower: xs[link.lower] });
    let mut ends: Vec<Ends> = centers.collect();
    let mut side = Side::default();
    for block in 0..plan.block_count() {
        let source = Stretch::of(plan, xs, block);
        side.fill(&plan.down[block], |link| {
            let target = plan.links[link].lower;
            let x = source.meeting(Stretch::of(plan, xs, target), 0.0);
            Pin { link, rank: order.ranks[target], x, room: room(plan.graph, link) }
        });
        side.spread(source, source.left());
        side.pins.iter().for_each(|pin| ends[pin.link].upper = pin.x);
    }
    for block in 0..plan.block_count() {
        let target = Stretch::of(plan, xs, block);
        side.fill(&plan.up[block], |link| {
            let x = target.meeting(Stretch { center: ends[link].upper, width: 0.0 }, STAGGER);
            Pin { link, rank: order.ranks[plan.links[link].upper], x, room: PITCH }
        });
        let title_end = plan.title_above(block).map_or(0.0, |(wall, reach)| xs[wall] + reach);
        side.spread(target, target.left().max(title_end));
        side.pins.iter().for_each(|pin| ends[pin.link].lower = pin.x);
    }
    ends
}

/// An item, seen from above.
#[derive(Clone, Copy)]
struct Stretch {
    center: f64,
    width: f64,
}

impl Stretch {
    fn of(plan: &Plan, xs: &[f64], item: usize) -> Self {
        Self { center: xs[item], width: plan.items[item].width }
    }

    /// The leftmost place for a pin.
    fn left(self) -> f64 {
        (self.center - self.width / 2.0 + INSET).ceil()
    }

    /// The middle of where a straight link to `other` can run, or else a place on its side.
    fn meeting(self, other: Self, inward: f64) -> f64 {
        let half = |it: Self| (it.width / 2.0 - PITCH).max(0.0);
        let low = (self.center - half(self)).max(other.center - half(other));
        let high = (self.center + half(self)).min(other.center + half(other));
        if low <= high {
            (low + high) / 2.0
        } else {
            self.center + (reach(self.width) - inward).copysign(other.center - self.center)
        }
    }
}

struct Pin {
    link: usize,
    /// The rank of the link's other item.
    rank: usize,
    x: f64,
    room: f64,
}

/// The pins along the top or bottom of one block.
#[derive(Default)]
struct Side {
    pins: Vec<Pin>,
}

impl Side {
    fn fill(&mut self, links: &[usize], pin: impl Fn(usize) -> Pin) {
        self.pins.clear();
        self.pins.extend(links.iter().map(|&link| pin(link)));
        self.pins.sort_by_key(|pin| pin.rank);
    }

    /// Moves pins apart, onto the block and right of `left`. Those on either side make way for the most central
    /// one, which is the likeliest to be straight.
    fn spread(&mut self, Stretch { center, width }: Stretch, left: f64) {
        let pins = &mut self.pins;
        let off_center = |&index: &usize| (pins[index].x - center).abs() as u64;
        let Some(middle) = (0..pins.len()).min_by_key(off_center) else { return };
        let room = |pins: &[Pin]| pins.iter().map(|pin| pin.room).sum::<f64>();
        let mut low = left + room(&pins[..middle]);
        let mut high = (center + width / 2.0).floor() - room(&pins[middle..]);
        pins[middle].x = pins[middle].x.round().min(high).max(low);
        for index in middle + 1..pins.len() {
            high += pins[index - 1].room;
            let least = pins[index - 1].x + pins[index - 1].room;
            pins[index].x = pins[index].x.round().min(high).max(least);
        }
        for index in (0..middle).rev() {
            low -= pins[index].room;
            pins[index].x =
                pins[index].x.round().max(low).min(pins[index + 1].x - pins[index].room);
        }
    }
}
