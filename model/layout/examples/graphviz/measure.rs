//! Measures a picture from its paths alone, so that both layouts are judged alike.

use std::collections::HashSet;

use cfgscope_layout::{Layout, Point, Route};
use kurbo::{Line, ParamCurve, PathEl, Shape};

/// The length of all edges, each from end to end.
pub(crate) fn length(layout: &Layout) -> f64 {
    layout.edges.iter().map(|route| route.path.perimeter(0.1)).sum()
}

/// The places where edges cross. Edges in a shared lane cross another in one place.
pub(crate) fn crossings(layout: &Layout) -> usize {
    let lines: Vec<Vec<Line>> = layout.edges.iter().map(polyline).collect();
    let boxes: Vec<_> = layout.edges.iter().map(|route| route.path.control_box()).collect();
    let end = |edge: usize| lines[edge].last().map(ParamCurve::end);
    let mut places = HashSet::new();
    for a in 0..lines.len() {
        // Edges that end at one point have merged, which is no crossing.
        for b in (0..a).filter(|&b| boxes[a].overlaps(boxes[b]) && end(a) != end(b)) {
            for first in &lines[a] {
                let points = lines[b].iter().filter_map(|second| intersection(*first, *second));
                places.extend(points.map(|point| (point.x.round() as i64, point.y.round() as i64)));
            }
        }
    }
    places.len()
}

fn polyline(route: &Route) -> Vec<Line> {
    let mut points = Vec::new();
    kurbo::flatten(&route.path, 0.25, |element: PathEl| points.extend(element.end_point()));
    points.windows(2).map(|pair| Line::new(pair[0], pair[1])).collect()
}

fn intersection(a: Line, b: Line) -> Option<Point> {
    let is_left = |line: Line, point: Point| (line.p1 - line.p0).cross(point - line.p0) > 0.0;
    let parts = |line: Line, other: Line| is_left(line, other.p0) != is_left(line, other.p1);
    (parts(a, b) && parts(b, a)).then(|| a.crossing_point(b))?
}
