//! Runs layout-rs.

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

use crate::Graph;
use crate::flow::Flow;

/// All boxes are given this height, since only their rows are taken from layout-rs.
const HEIGHT: f64 = 100.0;

pub(super) struct Placement {
    /// Each node's center.
    pub(super) xs: Vec<f64>,
    pub(super) rows: Vec<usize>,
    /// Each edge's x in each row, from its upper node to its lower. A self-loop leads far right.
    pub(super) threads: Vec<Vec<f64>>,
}

pub(super) fn place(graph: &Graph, flow: &Flow, widths: &[f64]) -> Placement {
    let mut visual = VisualGraph::new(Orientation::TopToBottom);
    // Its validation and its search for cycles are both exponential. The search ends at once if
    // edges already point downward and are added from the top.
    visual.dag.set_validate(false);
    let element = |width: f64| {
        let (shape, size) = (ShapeKind::new_box(""), Point::new(width, HEIGHT));
        Element::create(shape, StyleAttr::simple(), Orientation::TopToBottom, size)
    };
    let handles: Vec<_> = widths.iter().map(|&width| visual.add_node(element(width))).collect();
    let is_loop = |edge: usize| graph.edges[edge].from == graph.edges[edge].to;
    let mut edges: Vec<usize> = (0..graph.edges.len()).filter(|&edge| !is_loop(edge)).collect();
    edges.sort_by_key(|&edge| flow.layers[flow.downward(graph, edge).0]);
    for &edge in &edges {
        let (upper, lower) = flow.downward(graph, edge);
        visual.add_edge(Arrow::default(), handles[upper], handles[lower]);
    }
    let mut arrows = Arrows::default();
    visual.do_it(false, false, false, &mut arrows);
    let xs: Vec<f64> = handles.iter().map(|&node| visual.pos(node).center().x.round()).collect();
    let mut threads = vec![Vec::new(); graph.edges.len()];
    edges.into_iter().zip(arrows.0).for_each(|(edge, waypoints)| threads[edge] = waypoints);
    for (edge, thread) in threads.iter_mut().enumerate() {
        let (upper, lower) = flow.downward(graph, edge);
        if upper == lower {
            thread.push(xs[upper] + widths[upper] * 1e3);
        }
        thread.insert(0, xs[upper]);
        thread.push(xs[lower]);
    }
    Placement { rows: handles.iter().map(|&node| visual.dag.level(node)).collect(), xs, threads }
}

/// The x of each arrow in the rows between its ends, in the order in which they were added.
#[derive(Default)]
struct Arrows(Vec<Vec<f64>>);

impl RenderBackend for Arrows {
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        _: (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        self.0.push(path[1..path.len() - 1].iter().map(|(_, point)| point.x.round()).collect());
    }

    fn draw_rect(
        &mut self,
        _: Point,
        _: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
