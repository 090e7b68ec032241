//! What painting needs to do to an edge's path: morph it, follow it and clip it.

use kurbo::{BezPath, CubicBez, ParamCurve, ParamCurveArclen, PathEl, PathSeg, Point, Rect, Vec2};

const ACCURACY: f64 = 0.1;

/// A path as exactly `count` cubics, or more if it has more. The padding has no length and goes in
/// the middle, so that two padded paths agree on how they leave and how they arrive.
pub(crate) fn padded(path: &BezPath, count: usize) -> Vec<CubicBez> {
    let mut cubics: Vec<CubicBez> = path.segments().map(|segment| segment.to_cubic()).collect();
    let middle = cubics.len() / 2;
    if let Some(&whole) = cubics.get(middle).filter(|_| cubics.len() < count) {
        let (first, second) = whole.subdivide();
        let joint = CubicBez::new(first.p3, first.p3, first.p3, first.p3);
        let padding = std::iter::repeat_n(joint, count - cubics.len() - 1);
        cubics.splice(middle..=middle, [first].into_iter().chain(padding).chain([second]));
    }
    cubics
}

pub(crate) fn from_cubics(cubics: impl IntoIterator<Item = CubicBez>) -> BezPath {
    let mut path = BezPath::new();
    for cubic in cubics {
        if path.elements().is_empty() {
            path.move_to(cubic.p0);
        }
        path.curve_to(cubic.p1, cubic.p2, cubic.p3);
    }
    path
}

/// The path that lies these shares of the way from one to the other, on each axis.
pub(crate) fn morph(from: &BezPath, to: &BezPath, shares: Vec2) -> BezPath {
    let mix = |a: Point, b: Point| Point::new(a.lerp(b, shares.x).x, a.lerp(b, shares.y).y);
    let alike = from.iter().zip(to.iter()).map(|pair| match pair {
        (PathEl::MoveTo(a), PathEl::MoveTo(b)) => Some(PathEl::MoveTo(mix(a, b))),
        (PathEl::LineTo(a), PathEl::LineTo(b)) => Some(PathEl::LineTo(mix(a, b))),
        (PathEl::QuadTo(a, c), PathEl::QuadTo(b, d)) => Some(PathEl::QuadTo(mix(a, b), mix(c, d))),
        (PathEl::CurveTo(a, c, e), PathEl::CurveTo(b, d, f)) => {
            Some(PathEl::CurveTo(mix(a, b), mix(c, d), mix(e, f)))
        }
        _ => None,
    });
    let lengths = [from, to].map(|path| path.elements().len());
    if lengths[0] == lengths[1]
        && let Some(elements) = alike.collect()
    {
        return BezPath::from_vec(elements);
    }
    let count = lengths[0].max(lengths[1]).saturating_sub(1);
    from_cubics(padded(from, count).into_iter().zip(padded(to, count)).map(|(a, b)| {
        CubicBez::new(mix(a.p0, b.p0), mix(a.p1, b.p1), mix(a.p2, b.p2), mix(a.p3, b.p3))
    }))
}

/// The first `share` of a path, by length.
pub(crate) fn start_of(path: &BezPath, share: f64) -> BezPath {
    let mut left = share * path.segments().map(|segment| segment.arclen(ACCURACY)).sum::<f64>();
    BezPath::from_path_segments(path.segments().map_while(|segment| {
        let (wanted, length) = (left, segment.arclen(ACCURACY));
        left -= length;
        let cut = || segment.subsegment(0.0..segment.inv_arclen(wanted, ACCURACY));
        (wanted > 0.0).then(|| if wanted < length { cut() } else { segment })
    }))
}

fn backwards(path: &BezPath) -> impl Iterator<Item = PathSeg> {
    (1..path.elements().len()).rev().filter_map(|index| Some(path.get_seg(index)?.reverse()))
}

pub(crate) fn end(path: &BezPath) -> Option<Point> {
    path.elements().last()?.end_point()
}

/// Where a path ends, and the unit vector along which it arrives.
pub(crate) fn arrival(path: &BezPath) -> Option<(Point, Vec2)> {
    let tip = end(path)?;
    let mut behind =
        backwards(path).flat_map(|segment| [0.05, 0.2, 0.5, 1.0].map(|t| segment.eval(t)));
    Some((tip, (tip - behind.find(|point| point.distance(tip) > 2.0)?).normalize()))
}

/// The parts of a path that can be seen in `view`, from its end back to its start. A straight run is
/// cut a whole number of `period`s from its start, so that its dashes stay put while the view moves.
pub(crate) fn clip(path: &BezPath, view: Rect, period: f64) -> impl Iterator<Item = PathSeg> {
    backwards(path).filter_map(move |segment| {
        let CubicBez { p0, p1, p2, p3 } = segment.to_cubic();
        if !Rect::from_points(p0, p3).union_pt(p1).union_pt(p2).overlaps(view) {
            return None;
        }
        let (chord, length) = (p3 - p0, p0.distance(p3));
        let is_straight = || [p1, p2].iter().all(|&point| (point - p0).cross(chord).abs() < length);
        if (view.contains(p0) && view.contains(p3)) || length < 8.0 * period || !is_straight() {
            return Some(segment);
        }
        let along = (view.center() - p0).dot(chord) / length;
        let reach = (view.width() * chord.x.abs() + view.height() * chord.y.abs()) / length / 2.0;
        let [start, end] = [((along - reach) / period).floor() * period, along + reach];
        let at = |distance: f64| {
            if distance >= length { p3 } else { p0.lerp(p3, distance.max(0.0) / length) }
        };
        Some(PathSeg::Line(kurbo::Line::new(at(start), at(end))))
    })
}

/// The part of a convex polygon where a linear function is positive.
pub(crate) fn cut(polygon: &[Point], height: impl Fn(Point) -> f64) -> Vec<Point> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (height(from), height(to));
        kept.extend((start > 0.0).then_some(from));
        kept.extend(((start > 0.0) != (end > 0.0)).then(|| from.lerp(to, start / (start - end))));
    }
    kept.dedup_by(|a, b| a.distance(*b) < 0.2);
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(data: &str) -> BezPath {
        BezPath::from_svg(data).unwrap()
    }

    #[test]
    fn unlike_paths_morph_from_end_to_end() {
        let halfway = morph(&path("M0 0L0 100"), &path("M0 0L0 50L80 50L80 100"), Vec2::splat(0.5));
        assert_eq!(halfway.elements()[0], PathEl::MoveTo(Point::ZERO));
        let (tip, along) = arrival(&halfway).unwrap();
        assert!(tip == Point::new(40.0, 100.0) && along.y > 0.999);
    }

    #[test]
    fn a_long_run_is_cut_to_the_view() {
        let visible: Vec<_> =
            clip(&path("M5 0L5 100000"), Rect::new(0.0, 503.0, 10.0, 597.0), 10.0).collect();
        assert_eq!(
            visible.iter().map(|it| (it.start().y.round(), it.end().y.round())).collect::<Vec<_>>(),
            [(600.0, 503.0)]
        );
    }
}
