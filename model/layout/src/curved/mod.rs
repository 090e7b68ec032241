//! The curved style. layout-rs decides the rows, their order and every x. Its own curves run
//! through blocks and over each other, so new ones are threaded through the points that it chose.

mod engine;

use crate::flow::Flow;
use crate::lanes::ports::{LABEL_OFFSET, room};
use crate::{BezPath, CURVED_LIMIT, Graph, Layout, Point, Rect, Route, Style};
use cfgscope_basics::Lists;
use engine::Placement;

/// layout-rs takes cubic time in the rows crossed by all edges, so dense graphs are refused too.
const WAYPOINT_LIMIT: usize = 1200;
/// The least straight stretch at each end of an edge, for its label or its arrowhead.
const STUB: f64 = 12.0;
/// How far a self-loop stands out from its block.
const LOOP_REACH: f64 = 16.0;

/// Returns `None` for a graph that is too large or has clusters, which layout-rs lacks.
pub(crate) fn layout(graph: &Graph, flow: &Flow) -> Option<Layout> {
    let drop =
        |edge: &crate::Edge| flow.layers[edge.from.0].abs_diff(flow.layers[edge.to.0]).max(1);
    let waypoints: usize = graph.edges.iter().map(drop).sum();
    if graph.nodes.len() > CURVED_LIMIT || waypoints > WAYPOINT_LIMIT || !graph.clusters.is_empty()
    {
        return None;
    }
    let mut sides = list_sides(graph, flow);
    let needed = |side: usize| sides[side].iter().map(|pin| pin.room).sum::<f64>() + 2.0 * STUB;
    let width =
        |node: usize| graph.nodes[node].size.width.max(needed(2 * node).max(needed(2 * node + 1)));
    let widths: Vec<f64> = (0..graph.nodes.len()).map(width).collect();
    let placement = engine::place(graph, flow, &widths);
    let mut threads = placement.threads.clone();
    for side in 0..2 * graph.nodes.len() {
        let (center, width) = (placement.xs[side / 2], widths[side / 2]);
        for (pin, x) in spread(&mut sides[side], &placement, center, width) {
            let thread = &mut threads[pin.edge];
            let end = if pin.is_upper_end { 0 } else { thread.len() - 1 };
            thread[end] = x;
        }
    }
    let rows = stack_rows(graph, flow, &placement, &threads);
    let rect = |node: usize| {
        let corner = (placement.xs[node] - widths[node] / 2.0, rows[placement.rows[node]].blocks);
        Rect::from_origin_size(corner, (widths[node], graph.nodes[node].size.height))
    };
    let nodes: Vec<Rect> = (0..graph.nodes.len()).map(rect).collect();
    let route = |(edge, thread): (usize, &Vec<f64>)| {
        let (upper, lower) = flow.downward(graph, edge);
        let rows = &rows[placement.rows[upper]..=placement.rows[lower]];
        route(graph, flow, edge, thread, rows, (nodes[upper], nodes[lower]))
    };
    let edges = threads.iter().enumerate().map(route).collect();
    Some(Layout::measured(nodes, edges))
}

/// Where an edge meets a block. Back edges run from a top side up to a bottom side.
#[derive(Clone, Copy, Default)]
struct Pin {
    edge: usize,
    is_upper_end: bool,
    room: f64,
}

/// The pins on the top (`2 * node`) and bottom (`2 * node + 1`) of each node.
fn list_sides(graph: &Graph, flow: &Flow) -> Lists<Pin> {
    let pins = (0..graph.edges.len()).flat_map(|edge| {
        let (upper, lower) = flow.downward(graph, edge);
        let pin = |is_upper_end| Pin { edge, is_upper_end, room: room(graph, edge) };
        [(2 * upper + 1, pin(true)), (2 * lower, pin(false))]
    });
    Lists::new(2 * graph.nodes.len(), pins)
}

/// Spaces pins evenly along a side, in the order of the points that they lead to.
fn spread(pins: &mut [Pin], placement: &Placement, center: f64, width: f64) -> Vec<(Pin, f64)> {
    let toward = |pin: &Pin| {
        let thread = &placement.threads[pin.edge];
        thread[if pin.is_upper_end { 1 } else { thread.len() - 2 }]
    };
    pins.sort_by(|a, b| toward(a).total_cmp(&toward(b)));
    let Some((last, others)) = pins.split_last() else { return Vec::new() };
    let inner: f64 = others.iter().map(|pin| pin.room).sum();
    let spare = ((width - inner - last.room) / (pins.len() + 1) as f64).min(60.0);
    let length = inner + spare * others.len() as f64;
    let mut next = (center - length / 2.0).min(center + width / 2.0 - last.room - length);
    let place = |pin: &Pin| {
        let x = next;
        next += pin.room + spare;
        (*pin, x.round())
    };
    pins.iter().map(place).collect()
}

/// Edges run straight from a row's `top` to its `bottom`, and bend only between rows.
struct Row {
    top: f64,
    blocks: f64,
    bottom: f64,
}

fn stack_rows(graph: &Graph, flow: &Flow, placement: &Placement, threads: &[Vec<f64>]) -> Vec<Row> {
    let count = placement.rows.iter().max().map_or(0, |last| last + 1);
    let (mut heights, mut swerves) = (vec![0.0_f64; count], vec![0.0_f64; count]);
    for (node, &row) in graph.nodes.iter().zip(&placement.rows) {
        heights[row] = heights[row].max(node.size.height);
    }
    for (edge, thread) in threads.iter().enumerate() {
        let first = placement.rows[flow.downward(graph, edge).0];
        for (swerve, pair) in swerves[first..].iter_mut().zip(thread.windows(2)) {
            *swerve = swerve.max((pair[0] - pair[1]).abs());
        }
    }
    let stub = graph.edges.iter().map(|edge| edge.label.height + 2.0).fold(STUB, f64::max).ceil();
    let mut top = 0.0;
    let row = |(height, swerve): (f64, f64)| {
        let row = Row { top, blocks: top + stub, bottom: top + height.ceil() + 2.0 * stub };
        // Wide bends get more height, lest they flatten into one another.
        top = row.bottom + (3.0 * swerve.sqrt()).clamp(2.0 * LOOP_REACH, 240.0).round();
        row
    };
    heights.into_iter().zip(swerves).map(row).collect()
}

fn route(
    graph: &Graph,
    flow: &Flow,
    edge: usize,
    xs: &[f64],
    rows: &[Row],
    ends: (Rect, Rect),
) -> Route {
    let (upper, lower) = ends;
    let (first, last) = (Point::new(xs[0], upper.y1), Point::new(xs[xs.len() - 1], lower.y0));
    let (size, is_back) = (graph.edges[edge].label, flow.is_back[edge]);
    let mut label = Rect::from_origin_size(first + (LABEL_OFFSET, 1.0), size);
    let mut path = BezPath::new();
    path.move_to(first);
    if let [row] = rows {
        let (side, foot) = (upper.x1 + LOOP_REACH, upper.y1 + row.blocks - row.top);
        path.line_to((first.x, foot));
        path.curve_to((first.x, foot + LOOP_REACH), (side, foot + LOOP_REACH), (side, foot));
        path.line_to((side, row.top));
        path.curve_to(
            (side, row.top - LOOP_REACH),
            (last.x, row.top - LOOP_REACH),
            (last.x, row.top),
        );
    }
    for (x, row) in xs.windows(2).zip(rows.windows(2)) {
        let middle = (row[0].bottom + row[1].top) / 2.0;
        path.line_to((x[0], row[0].bottom));
        path.curve_to((x[0], middle), (x[1], middle), (x[1], row[1].top));
    }
    path.line_to(last);
    if is_back && rows.len() > 1 {
        path = path.reverse_subpaths();
        label = label.with_origin(last + (LABEL_OFFSET, -1.0 - size.height));
    }
    Route { path, label, is_back, lane: None }
}

impl Layout {
    /// Measures the geometry, and moves it by whole units to start at the origin.
    fn measured(mut nodes: Vec<Rect>, mut edges: Vec<Route>) -> Self {
        let routes = edges.iter().flat_map(|route| [route.path.control_box(), route.label]);
        let boxes = nodes.iter().copied().chain(routes);
        let bounds = boxes.reduce(|all, rect| all.union(rect)).unwrap_or_default().expand();
        let offset = -bounds.origin().to_vec2();
        nodes.iter_mut().for_each(|rect| *rect = *rect + offset);
        for route in &mut edges {
            route.path.apply_affine(kurbo::Affine::translate(offset));
            route.label = route.label + offset;
        }
        Self { nodes, edges, clusters: Vec::new(), bounds: bounds + offset, style: Style::Curved }
    }
}
