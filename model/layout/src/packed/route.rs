//! Square edges between boxes that have their places. Short edges choose first.

use kurbo::{BezPath, Point, Rect, Size, Vec2};

use super::grid::{Axis, Errand, Grid, PITCH, Port};
use crate::flow::Flow;
use crate::{Graph, Layout, Route};

/// How near a box an edge may pass.
const CLEARANCE: f64 = 6.0;
/// How near a corner of a box an edge may start or end.
const INSET: f64 = 9.0;
const CORNER_RADIUS: f64 = 6.0;
const LABEL_GAP: f64 = 3.0;
/// How many places along an edge are tried for its label.
const LABEL_TRIES: usize = 24;
const WALL_TOLL: u32 = 30;
const TEXT_TOLL: u32 = 150;
/// What it costs to use a box's top, its sides and its bottom.
const LEAVING: [u32; 3] = [250, 35, 0];
const ARRIVING: [u32; 3] = [0, 35, 250];

pub(super) fn all(graph: &Graph, flow: &Flow, kinds: &[&str], layout: &Layout) -> Vec<Route> {
    let mut grid = obstacles(graph, layout);
    let ends = |index: usize| [graph.edges[index].from.0, graph.edges[index].to.0];
    let length = |index: usize| {
        let [from, to] = ends(index).map(|node| layout.nodes[node].center());
        from.distance(to)
    };
    let mut order = Vec::from_iter(0..graph.edges.len().min(kinds.len()));
    order.sort_by(|&a, &b| length(a).total_cmp(&length(b)));
    let mut bundles = Vec::new();
    let mut routes = vec![Route::default(); graph.edges.len()];
    for index in order {
        let ([from, to], is_back) = (ends(index), flow.is_back[index]);
        let key = (to, kinds[index], is_back);
        let bundle = bundles.iter().position(|it| *it == key).unwrap_or(bundles.len());
        bundles.extend((bundle == bundles.len()).then_some(key));
        let mut is_home = vec![false; graph.clusters.len()];
        for node in [from, to] {
            let innermost = graph.nodes[node].cluster.map(|cluster| cluster.0);
            std::iter::successors(innermost, |&it| graph.parent_of(it))
                .for_each(|cluster| is_home[cluster] = true);
        }
        let (source, target) = (layout.nodes[from], layout.nodes[to]);
        let (mut starts, mut ends) =
            (ports(&grid, source, LEAVING), ports(&grid, target, ARRIVING));
        if from == to {
            starts.retain(|port| port.point.y == source.y1);
            ends.retain(|port| port.point.x == source.x1);
        }
        let errand = Errand { starts: &starts, ends: &ends, bundle, is_home: &is_home };
        let direct =
            || vec![(source.center().x, source.y1).into(), (target.center().x, target.y0).into()];
        let points = grid.lay(&errand).unwrap_or_else(direct);
        let label = label(&mut grid, &points, graph.edges[index].label, layout);
        routes[index] = Route { path: rounded(&points), label, is_back, lane: None };
    }
    routes
}

fn obstacles(graph: &Graph, layout: &Layout) -> Grid {
    let mut grid = Grid::covering(layout.bounds);
    for (index, &rect) in layout.clusters.iter().enumerate() {
        grid.change(rect, |cell| cell.cluster = Some(index));
        let Rect { x0, y0, x1, y1 } = rect;
        let walls = [
            (Axis::Across, Rect { y1: y0, ..rect }),
            (Axis::Across, Rect::new(x0, y1, x1, y1)),
            (Axis::Down, Rect { x1: x0, ..rect }),
            (Axis::Down, Rect::new(x1, y0, x1, y1)),
        ];
        for (axis, wall) in walls {
            grid.change(wall.inflate(3.5, 3.5), |cell| cell.tolls[axis as usize] += WALL_TOLL);
        }
        avoid_text(&mut grid, rect.with_size(graph.clusters[index].title));
    }
    for rect in &layout.nodes {
        grid.change(rect.inflate(CLEARANCE, CLEARANCE), |cell| cell.is_blocked = true);
    }
    grid
}

fn avoid_text(grid: &mut Grid, rect: Rect) {
    grid.change(rect, |cell| cell.tolls = cell.tolls.map(|toll| toll + TEXT_TOLL));
}

/// The free cells just outside a box. Those at the middle of a side are the cheapest.
fn ports(grid: &Grid, rect: Rect, [top, side, bottom]: [u32; 3]) -> Vec<Port> {
    let (near, far) = (CLEARANCE + 0.01, CLEARANCE + PITCH);
    let (inner, center) = (rect.inflate(-INSET, -INSET), rect.center());
    let bands = [
        (Axis::Down, top, Rect { y0: rect.y0 - far, y1: rect.y0 - near, ..inner }),
        (Axis::Down, bottom, Rect { y0: rect.y1 + near, y1: rect.y1 + far, ..inner }),
        (Axis::Across, side, Rect { x0: rect.x0 - far, x1: rect.x0 - near, ..inner }),
        (Axis::Across, side, Rect { x0: rect.x1 + near, x1: rect.x1 + far, ..inner }),
    ];
    let on_band = |(axis, cost, band): (Axis, u32, Rect)| {
        grid.cells_in(band).filter(|&cell| !grid.cells[cell].is_blocked).map(move |cell| {
            let Point { x, y } = grid.point(cell);
            let point = Point::new(x.max(rect.x0).min(rect.x1), y.max(rect.y0).min(rect.y1));
            let off_center = if axis == Axis::Down { x - center.x } else { y - center.y };
            Port { point, cell, axis, cost: cost + (off_center.abs() * 0.4) as u32 }
        })
    };
    bands.into_iter().flat_map(on_band).collect()
}

/// The first clear place beside an edge, or else the least crowded. Later edges avoid it.
fn label(grid: &mut Grid, points: &[Point], size: Size, layout: &Layout) -> Rect {
    if size.is_zero_area() {
        return Rect::from_origin_size(points[0], Size::ZERO);
    }
    let places = points.windows(2).flat_map(|run| {
        let (length, along) = (run[0].distance(run[1]), (run[1] - run[0]).normalize());
        let reach = |way: Vec2| (way.x.abs() * size.width + way.y.abs() * size.height) / 2.0;
        let aside = along.turn_90() * -(reach(along.turn_90()) + LABEL_GAP);
        let (start, stops) =
            (run[0] + along * (reach(along) + 1.0), (length / PITCH).ceil() as u32);
        (0..stops).flat_map(move |stop| {
            let center = start + along * PITCH * f64::from(stop);
            [center + aside, center - aside].map(|it| Rect::from_center_size(it, size))
        })
    });
    let crowding = |rect: &Rect| -> usize {
        let cell = |cell: usize| {
            let it = &grid.cells[cell];
            usize::from(it.bundles != [None; 2]) + usize::from(it.tolls[0] >= TEXT_TOLL) * 2
        };
        let covered = layout.nodes.iter().filter(|node| node.overlaps(*rect)).count();
        grid.cells_in(*rect).map(cell).sum::<usize>() + 100 * covered
    };
    let inside = places.filter(|&rect| layout.bounds.contains_rect(rect)).take(LABEL_TRIES);
    let rect = inside.min_by_key(crowding).unwrap_or(Rect::from_origin_size(points[0], size));
    avoid_text(grid, rect);
    rect
}

fn rounded(points: &[Point]) -> BezPath {
    let mut path = BezPath::new();
    path.move_to(points[0]);
    for turn in points.windows(3) {
        let (corner, [back, on]) = (turn[1], [turn[0] - turn[1], turn[2] - turn[1]]);
        let radius = CORNER_RADIUS.min(back.hypot() / 2.0).min(on.hypot() / 2.0);
        if radius > 0.0 {
            path.line_to(corner + back.normalize() * radius);
            path.quad_to(corner, corner + on.normalize() * radius);
        }
    }
    path.line_to(points[points.len() - 1]);
    path
}
