//! Finds the crossings of an order.

use cfgscope_basics::Lists;

use super::order::Order;
use super::plan::{Link, Plan};

/// Counting stops here, as a dense graph has quadratically many.
const MAX_CROSSINGS: usize = 20_000;

/// One link from each crossing.
pub(super) fn crossed_links(plan: &Plan, order: &Order) -> Vec<usize> {
    let ranked = |(id, link): (usize, &Link)| {
        (link.channel, (order.ranks[link.upper], order.ranks[link.lower], id))
    };
    let passing = plan.lanes().flat_map(|lane| {
        let (span, rank) = (plan.items[lane].span, order.ranks[lane]);
        (span.top..span.bottom).map(move |channel| (channel, (rank, rank, plan.lane_exit(lane))))
    });
    let mut channels =
        Lists::new(plan.layer_count, plan.links.iter().enumerate().map(ranked).chain(passing));
    let mut crossed = Vec::new();
    for channel in 0..plan.layer_count {
        // An insertion sort by lower end swaps exactly the pairs that cross.
        let lines = &mut channels[channel];
        lines.sort_unstable();
        for start in 1..lines.len() {
            let mut index = start;
            while index > 0 && lines[index - 1].1 > lines[index].1 {
                if crossed.len() == MAX_CROSSINGS {
                    return crossed;
                }
                crossed.push(lines[index - crossed.len() % 2].2);
                lines.swap(index - 1, index);
                index -= 1;
            }
        }
    }
    crossed
}
