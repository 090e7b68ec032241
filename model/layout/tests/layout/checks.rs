//! What must hold of every layout.

use cfgscope_layout::{ClusterId, Graph, Layout, Point, Rect, Route, Style, layout};
use kurbo::{Line, PathEl, PathSeg, Shape};

const EPSILON: f64 = 0.01;

/// Lays out a graph, and checks every invariant of the result.
pub(crate) fn checked(graph: &Graph, style: Style) -> Layout {
    let result = layout(graph, style);
    check(graph, &result);
    result
}

pub(crate) fn check(graph: &Graph, result: &Layout) {
    check_blocks(graph, result);
    check_ends(graph, result);
    check_clearance(graph, result);
    check_clusters(graph, result);
    if result.style == Style::Lanes {
        check_tracks(graph, result);
    }
}

fn overlap(a: Rect, b: Rect) -> bool {
    let shared = a.intersect(b);
    shared.width() > EPSILON && shared.height() > EPSILON
}

fn holds(outer: Rect, inner: Rect) -> bool {
    outer.inflate(EPSILON, EPSILON).contains_rect(inner)
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|second| (0..second).map(move |first| (first, second)))
}

fn check_blocks(graph: &Graph, layout: &Layout) {
    assert_eq!((layout.nodes.len(), layout.edges.len()), (graph.nodes.len(), graph.edges.len()));
    for (node, rect) in graph.nodes.iter().zip(&layout.nodes) {
        assert!(rect.width() > node.size.width - EPSILON);
        assert!((rect.height() - node.size.height).abs() < EPSILON);
    }
    let boxes = blocks_and_labels(layout);
    for (a, b) in pairs(boxes.len()) {
        assert!(!overlap(boxes[a], boxes[b]), "{:?} overlaps {:?}", boxes[a], boxes[b]);
    }
    let paths = layout.edges.iter().map(|route| route.path.bounding_box());
    for rect in paths.chain(boxes).chain(layout.clusters.iter().copied()) {
        assert!(holds(layout.bounds, rect), "{rect:?} is outside {:?}", layout.bounds);
    }
}

fn blocks_and_labels(layout: &Layout) -> Vec<Rect> {
    let labels = layout.edges.iter().map(|route| route.label).filter(|label| label.area() > 0.0);
    layout.nodes.iter().copied().chain(labels).collect()
}

pub(crate) fn points(route: &Route) -> Vec<Point> {
    let mut points = Vec::new();
    kurbo::flatten(&route.path, 0.1, |element: PathEl| points.extend(element.end_point()));
    points
}

/// Edges run from outline to outline, each from its own port, and end with room for an arrowhead.
fn check_ends(graph: &Graph, layout: &Layout) {
    let mut ports = Vec::new();
    for (edge, route) in graph.edges.iter().zip(&layout.edges) {
        let (from, to) = (layout.nodes[edge.from.0], layout.nodes[edge.to.0]);
        let Some(PathSeg::Line(last)) = route.path.segments().last() else { panic!("no stretch") };
        let start = points(route)[0];
        let is_flipped = layout.style == Style::Curved && route.is_back && from != to;
        let (start_y, end_y) = if is_flipped { (from.y0, to.y1) } else { (from.y1, to.y0) };
        assert!((start.y - start_y).abs() < EPSILON && from.x0 < start.x && start.x < from.x1);
        assert!((last.p1.y - end_y).abs() < EPSILON && to.x0 < last.p1.x && last.p1.x < to.x1);
        assert!(last.p0.x == last.p1.x && last.length() >= 10.0);
        assert_eq!(route.is_back, to.y0 <= from.y0);
        assert!((route.label.size() - edge.label).to_vec2().length() < EPSILON);
        ports.push(start);
    }
    assert!(pairs(ports.len()).all(|(a, b)| ports[a].distance(ports[b]) >= 10.0));
}

/// No edge runs through a block, a label or a title.
fn check_clearance(graph: &Graph, layout: &Layout) {
    let mut obstacles = blocks_and_labels(layout);
    let titles = graph.clusters.iter().zip(&layout.clusters);
    obstacles.extend(titles.map(|(cluster, rect)| rect.with_size(cluster.title)));
    for route in &layout.edges {
        for pair in points(route).windows(2) {
            let swept = Rect::from_points(pair[0], pair[1]);
            let hit = obstacles.iter().find(|rect| rect.inset(-EPSILON).overlaps(swept));
            assert_eq!(hit, None, "{swept:?} runs through it");
        }
    }
}

/// Lines are upright or level, and only edges to one block ever share one.
fn check_tracks(graph: &Graph, layout: &Layout) {
    let lines_of = |route: &Route| -> Vec<Line> {
        route.path.segments().filter_map(|it| it.as_line()).collect()
    };
    let lines: Vec<_> = layout.edges.iter().map(lines_of).collect();
    assert!(lines.iter().flatten().all(|line| line.p0.x == line.p1.x || line.p0.y == line.p1.y));
    for (a, b) in pairs(lines.len()).filter(|&(a, b)| graph.edges[a].to != graph.edges[b].to) {
        for (first, second) in lines[a].iter().flat_map(|x| lines[b].iter().map(move |y| (x, y))) {
            let thick = |line: &Line| line.bounding_box().inflate(1.0, 1.0);
            let shared = thick(first).intersect(thick(second));
            let is_shared = shared.area() > 0.0 && shared.size().max_side() > 2.0 + EPSILON;
            assert!(!is_shared, "{first:?} lies on {second:?}");
        }
    }
}

/// A cluster holds its members below its title, and keeps clear of everything else.
fn check_clusters(graph: &Graph, layout: &Layout) {
    assert_eq!(layout.clusters.len(), graph.clusters.len());
    let is_within = |inner: Option<ClusterId>, outer: usize| {
        std::iter::successors(inner, |id| graph.clusters[id.0].parent).any(|id| id.0 == outer)
    };
    for (id, (cluster, &rect)) in graph.clusters.iter().zip(&layout.clusters).enumerate() {
        assert!(holds(rect, Rect::from_origin_size(rect.origin(), cluster.title)));
        let body = Rect { y0: rect.y0 + cluster.title.height, ..rect };
        let nodes = graph.nodes.iter().map(|node| node.cluster).zip(&layout.nodes);
        let later = graph.clusters.iter().map(|it| it.parent).zip(&layout.clusters).skip(id + 1);
        for (container, &other) in nodes.chain(later) {
            if is_within(container, id) {
                assert!(holds(body, other), "{body:?} does not hold {other:?}");
            } else {
                assert!(!overlap(rect, other), "{rect:?} overlaps {other:?}");
            }
        }
    }
}
