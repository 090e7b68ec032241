//! A graph in the places that were made for a larger one.

use kurbo::PathEl;

use crate::{Graph, Layout, Point, Rect, Route};

impl Layout {
    /// The layout of a graph whose nodes and edges are at these positions in this layout's graph,
    /// and are no larger than they are there. A node fills the width of its place, and the top of it.
    #[must_use]
    pub fn part(&self, graph: &Graph, nodes: &[usize], edges: &[usize]) -> Self {
        let rects: Vec<Rect> = std::iter::zip(&graph.nodes, nodes)
            .map(|(node, &place)| {
                let place = self.nodes[place];
                Rect { y1: place.y0 + node.size.height, ..place }
            })
            .collect();
        // An end on the bottom of a place goes up to the bottom of the node.
        let attach = |end: Option<&mut PathEl>, node: usize| match end {
            Some(PathEl::MoveTo(Point { y, .. }) | PathEl::LineTo(Point { y, .. }))
                if *y == self.nodes[nodes[node]].y1 =>
            {
                rects[node].y1 - std::mem::replace(y, rects[node].y1)
            }
            _ => 0.0,
        };
        let routes = std::iter::zip(&graph.edges, edges).map(|(edge, &place)| {
            let mut route = self.edges[place].clone();
            let shift = attach(route.path.elements_mut().first_mut(), edge.from.0);
            attach(route.path.elements_mut().last_mut(), edge.to.0);
            let label = Rect::from_origin_size(route.label.origin() + (0.0, shift), edge.label);
            Route { label, ..route }
        });
        let (edges, clusters) = (routes.collect(), self.clusters.clone());
        Self { nodes: rects, edges, clusters, bounds: self.bounds, style: self.style }
    }
}
