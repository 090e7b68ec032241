//! A layout for a given room. Each cluster is arranged by itself, from the inside out: [`plan`]
//! finds its rows, [`place`] wraps them to the room, and [`route`] leads the edges round the result.

mod grid;
mod place;
mod plan;
mod route;

use kurbo::{Rect, Size, Vec2};

use self::place::{Limits, Placement};
use self::plan::Plan;
use crate::flow::Flow;
use crate::{ClusterId, Edge, Graph, Layout, NodeId, Style};

/// Larger graphs, in nodes, edges or area, would take too long to route, and are laid out in lanes.
const NODE_LIMIT: usize = 160;
const EDGE_LIMIT: usize = 400;
const AREA_LIMIT: f64 = 16e6;
/// Kept free around the boxes, for edges.
const MARGIN: Vec2 = Vec2::new(24.0, 8.0);
/// How much shorter its edges must be for an arrangement to displace a plainer one.
const LEAST_GAIN: f64 = 1.1;
/// The same for one that does not put members beside each other as asked.
const APART_PENALTY: f64 = 1.5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Packing {
    /// Its height may be infinite.
    pub room: Size,
    /// How far the layout may be shrunk to fit.
    pub least_scale: f64,
    /// The first of each pair goes to the right of the second, if they are in the same cluster.
    pub beside: Vec<[Member; 2]>,
    /// For each edge that is drawn. Edges of one kind to one node may run together.
    pub edge_kinds: Vec<&'static str>,
}

/// Something in a cluster, or in none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    Node(NodeId),
    Cluster(ClusterId),
}

impl Packing {
    /// A layout that fits the room, or comes as near as it can. Its bounds start at the origin.
    pub fn layout(&self, graph: &Graph) -> Layout {
        match self.places(graph) {
            Some(places) => self.routed(graph, places),
            None => crate::layout(graph, Style::Lanes),
        }
    }

    /// That layout with no edges yet. `None` if the graph is too large to pack.
    pub fn places(&self, graph: &Graph) -> Option<Layout> {
        let placement = self.place(graph)?;
        let bounds = with_margin(placement.size).to_rect();
        let shifted = |rects: Vec<Rect>| rects.into_iter().map(|rect| rect + MARGIN).collect();
        let (nodes, clusters) = (shifted(placement.nodes), shifted(placement.clusters));
        Some(Layout { nodes, clusters, bounds, ..Layout::default() })
    }

    /// Leads a graph's edges round the places of its nodes and clusters.
    pub fn routed(&self, graph: &Graph, places: Layout) -> Layout {
        Layout { edges: route::all(graph, &Flow::new(graph), &self.edge_kinds, &places), ..places }
    }

    /// The size of that layout, in a fraction of the time. `None` if the graph is too large to pack.
    pub fn size(&self, graph: &Graph) -> Option<Size> {
        self.place(graph).map(|placement| with_margin(placement.size))
    }

    fn place(&self, graph: &Graph) -> Option<Placement> {
        if !(1..=NODE_LIMIT).contains(&graph.nodes.len()) || graph.edges.len() > EDGE_LIMIT {
            return None;
        }
        let Size { width, height } = self.room;
        // Of those that can be read, the one with the shortest edges. Or else the largest.
        let cost = |placement: &Placement| {
            let size = with_margin(placement.size);
            let scale = (width / size.width).min(height / size.height).min(1.0);
            (-scale.min(self.least_scale), edge_length(graph, placement) / scale)
        };
        let mut best: Option<((f64, f64), Placement)> = None;
        for beside in [&self.beside[..], &[]].into_iter().take(1 + self.beside.len().min(1)) {
            let plan = Plan::new(graph, beside);
            let penalty = if beside.len() < self.beside.len() { APART_PENALTY } else { 1.0 };
            for inner_share in [1.0, 0.75] {
                for (across, down) in shares() {
                    let size = Size::new(across * width, down * height) - (2.0 * MARGIN).to_size();
                    let placement = place::place(graph, &plan, Limits { size, inner_share });
                    let (shrinking, length) = cost(&placement);
                    let cost = (shrinking, length * penalty);
                    if best.as_ref().is_none_or(|best| (cost.0, cost.1 * LEAST_GAIN) < best.0) {
                        best = Some((cost, placement));
                    }
                }
            }
        }
        best.map(|(_, best)| best).filter(|best| best.size.area() <= AREA_LIMIT)
    }
}

fn edge_length(graph: &Graph, placement: &Placement) -> f64 {
    let length = |edge: &Edge| {
        let [from, to] = [edge.from, edge.to].map(|end| placement.nodes[end.0].center());
        // An edge that climbs is harder to follow.
        (to.x - from.x).abs() + (to.y - from.y).max(2.0 * (from.y - to.y))
    };
    graph.edges.iter().map(length).sum()
}

/// The shares of the room at which rows and columns may wrap, with the least wrapping first.
fn shares() -> impl Iterator<Item = (f64, f64)> {
    let downs = [f64::INFINITY, 1.1, 1.0, 0.85, 1.5];
    downs.into_iter().flat_map(|down| [1.1, 0.9, 0.5, 0.3].map(|across| (across, down)))
}

fn with_margin(size: Size) -> Size {
    size + (2.0 * MARGIN).to_size()
}
