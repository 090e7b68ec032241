//! Nodes that stand to the right of another, as a note does by its block. The rest is laid out
//! without them, with room kept free.

use kurbo::{BezPath, PathEl, Point, Rect, Size};

use crate::flow::Flow;
use crate::{Edge, Graph, Hold, Layout, NodeId, Route, lanes};

const GAP: f64 = 22.0;
const STACK_GAP: f64 = 6.0;
/// How far below the tops of the two nodes the edge between them runs.
const DROP: f64 = 13.0;

/// The layout in lanes, if the graph has any such node.
pub(crate) fn layout(graph: &Graph, holds: &[Hold]) -> Option<Layout> {
    let hosts = hosts(graph)?;
    let (mut rest, mut places) = (Graph::default(), vec![0; graph.nodes.len()]);
    rest.clusters.clone_from(&graph.clusters);
    for (index, node) in graph.nodes.iter().enumerate().filter(|it| hosts[it.0].is_none()) {
        places[index] = rest.nodes.len();
        rest.nodes.push(node.clone());
    }
    let mut rest_holds = Vec::new();
    for (index, edge) in graph.edges.iter().enumerate().filter(|it| hosts[it.1.to.0].is_none()) {
        let [from, to] = [edge.from, edge.to].map(|end| NodeId(places[end.0]));
        rest.edges.push(Edge { from, to, label: edge.label });
        rest_holds.push(holds.get(index).copied().unwrap_or_default());
    }
    let (mut asides, mut drops) = (vec![Size::ZERO; rest.nodes.len()], vec![0.0; hosts.len()]);
    for (index, host) in hosts.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
        let (aside, size) = (&mut asides[places[host]], graph.nodes[index].size);
        drops[index] = aside.height;
        *aside =
            Size::new(aside.width.max(GAP + size.width), aside.height + size.height + STACK_GAP);
    }

    let layout = lanes::layout(&rest, &Flow::with_holds(&rest, &rest_holds), &asides);
    let rect = |index: usize| {
        let Some(host) = hosts[index] else { return layout.nodes[places[index]] };
        let host = layout.nodes[places[host]];
        Rect::from_origin_size((host.x1 + GAP, host.y0 + drops[index]), graph.nodes[index].size)
    };
    let nodes = Vec::from_iter((0..hosts.len()).map(rect));
    let mut routes = layout.edges.into_iter();
    let edges = graph.edges.iter().filter_map(|edge| {
        let (from, to) = (nodes[edge.from.0], nodes[edge.to.0]);
        let ends = [Point::new(from.x1, from.y0 + DROP), Point::new(to.x0, to.y0 + DROP)];
        let path = || BezPath::from_iter([PathEl::MoveTo(ends[0]), PathEl::LineTo(ends[1])]);
        match hosts[edge.to.0] {
            Some(_) => Some(Route { path: path(), ..Route::default() }),
            None => routes.next(),
        }
    });
    let (edges, bounds) =
        (edges.collect(), nodes.iter().fold(layout.bounds, |all, it| all.union(*it)));
    Some(Layout { nodes, edges, clusters: layout.clusters, bounds, style: layout.style })
}

/// What each node stands beside: the source of its only edge.
fn hosts(graph: &Graph) -> Option<Vec<Option<usize>>> {
    graph.nodes.iter().any(|node| node.is_aside).then_some(())?;
    let (mut degrees, mut hosts) = (vec![0; graph.nodes.len()], vec![None; graph.nodes.len()]);
    graph.edges.iter().flat_map(|edge| [edge.from, edge.to]).for_each(|end| degrees[end.0] += 1);
    for &Edge { from: NodeId(from), to: NodeId(to), .. } in &graph.edges {
        if graph.nodes[to].is_aside && degrees[to] == 1 && !graph.nodes[from].is_aside {
            hosts[to] = Some(from);
        }
    }
    Some(hosts)
}
