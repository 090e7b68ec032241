//! The display list: all that a window or an SVG needs to know. Shapes are painted in order.

use std::borrow::Cow;

use kurbo::{BezPath, PathEl, Point, Rect};

use crate::Color;

/// Positions, widths and font sizes are in the picture's coordinates: multiply by the zoom.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape<'a> {
    /// The stroke is centred on the outline, and is never dashed.
    Rect {
        rect: Rect,
        corners: Corners,
        fill: Color,
        stroke: Option<Stroke>,
    },
    /// Open curves. [`polylines`] flattens them.
    Path {
        path: BezPath,
        stroke: Stroke,
    },
    /// A convex polygon.
    Polygon {
        points: Vec<Point>,
        fill: Color,
    },
    Text(TextRun<'a>),
    /// Thousands of small sharp rectangles, for one mesh with no antialiasing.
    Tiles(Vec<(Rect, Color)>),
}

/// The radii of a rectangle's two top and two bottom corners.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Corners {
    pub top: f64,
    pub bottom: f64,
}

impl From<f64> for Corners {
    fn from(radius: f64) -> Self {
        Self { top: radius, bottom: radius }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub color: Color,
    pub width: f64,
    /// The lengths of a dash and of a gap.
    pub dash: Option<[f64; 2]>,
}

impl Stroke {
    pub fn solid(color: Color, width: f64) -> Self {
        Self { color, width, dash: None }
    }
}

/// One line of text in [`crate::FONT`].
#[derive(Clone, Debug, PartialEq)]
pub struct TextRun<'a> {
    /// The middle of the line's left end.
    pub left_center: Point,
    pub size: f64,
    pub text: Cow<'a, str>,
    /// Each colour with the byte at which it ends.
    pub colors: Vec<(usize, Color)>,
}

impl TextRun<'_> {
    /// The text in stretches of one colour.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, Color)> {
        self.colors.iter().scan(0, |start, &(end, color)| {
            Some((&self.text[std::mem::replace(start, end)..end], color))
        })
    }

    /// The width that the layout left for the text.
    pub fn width(&self) -> f64 {
        crate::text::width(&self.text, self.size)
    }
}

/// A path as runs of points, fine enough to look curved at this zoom.
pub fn polylines(path: &BezPath, zoom: f64) -> Vec<Vec<Point>> {
    let mut lines: Vec<Vec<Point>> = Vec::new();
    kurbo::flatten(path, 0.2 / zoom, |element| match (element, lines.last_mut()) {
        (PathEl::MoveTo(point), _) => lines.push(vec![point]),
        (PathEl::LineTo(point), Some(line))
            if line.last().is_none_or(|last| last.distance(point) * zoom > 0.05) =>
        {
            line.push(point);
        }
        _ => {}
    });
    lines.retain(|line| line.len() > 1);
    lines
}
