//! What one layout passes on to another, so that the two look alike.

use crate::{Graph, Layout};

/// Where a node stood in a reference layout, with the lanes that led to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    pub(crate) x: f64,
    /// The lane of its forward edges, and that of its back edges.
    pub(crate) lanes: [Option<f64>; 2],
}

impl Anchor {
    /// For a node whose center had this x.
    pub fn at(x: f64) -> Self {
        Self { x, lanes: [None; 2] }
    }

    /// The same, but so much further right.
    #[must_use]
    pub fn shifted(self, by: f64) -> Self {
        Self { x: self.x + by, lanes: self.lanes.map(|lane| Some(lane? + by)) }
    }

    pub fn x(self) -> f64 {
        self.x
    }
}

impl Layout {
    /// An anchor for each node of the graph that this is a layout of.
    pub fn anchors(&self, graph: &Graph) -> Vec<Anchor> {
        let mut anchors: Vec<_> = self.nodes.iter().map(|it| Anchor::at(it.center().x)).collect();
        for (edge, route) in graph.edges.iter().zip(&self.edges) {
            let lane = &mut anchors[edge.to.0].lanes[usize::from(route.is_back)];
            *lane = lane.or(route.lane);
        }
        anchors
    }
}
