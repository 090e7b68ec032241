//! Shapes as SVG elements.

use std::borrow::Cow;
use std::fmt::{self, Write};

use htmlize::{escape_all_quotes, escape_text};
use kurbo::{BezPath, Point, Rect, Vec2};

use super::markup::{Markup, Paint, PathData, put};
use crate::paint::Canvas;
use crate::{Color, Corners, Shape, Stroke, TextRun, Theme, text};

/// From the middle of a line of Hack down to its baseline, as a share of the font size.
const BASELINE: f64 = 0.346;
const PRESERVED: &str = r#" xml:space="preserve">"#;

/// SVG text being written. Coordinates are moved by `offset` as they go out, so no transform is needed.
pub(super) struct Writer {
    pub text: String,
    pub theme: Theme,
    pub offset: Vec2,
}

/// Users' text, safe in an element or an attribute of SVG or HTML.
pub(super) fn escape(text: &str) -> Cow<'_, str> {
    escape_all_quotes(text::printable(text))
}

/// Counts dashes from a path's end, so that edges which share a lane do not fill each other's gaps.
pub(super) fn dash_offset(path: &BezPath, [dash, gap]: [f64; 2]) -> f64 {
    (-kurbo::Shape::perimeter(path, 0.01)).rem_euclid(dash + gap)
}

impl Writer {
    pub(super) fn new(theme: Theme) -> Self {
        Self { text: String::new(), theme, offset: Vec2::ZERO }
    }

    /// Lets `write!` and `writeln!` be used without a result, as writing to a string cannot fail.
    pub(super) fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        _ = self.text.write_fmt(arguments);
    }

    pub(super) fn draw<'a>(&mut self, draw: impl FnOnce(&mut Canvas<'a>)) {
        let mut canvas = Canvas::new(self.theme);
        draw(&mut canvas);
        self.shapes(canvas.finish());
    }

    pub(super) fn shapes(&mut self, shapes: Vec<Shape<'_>>) {
        for shape in shapes {
            match shape {
                Shape::Rect { rect, corners, fill, stroke } => {
                    self.rect(rect, corners, fill, stroke)
                }
                Shape::Path { path, stroke } => self.path(&path, stroke),
                Shape::Polygon { points, fill } => self.polygon(&points, fill),
                Shape::Text(run) => self.text_run(&run),
                Shape::Tiles(tiles) => tiles
                    .into_iter()
                    .for_each(|(rect, fill)| self.rect(rect, 0.0.into(), fill, None)),
            }
        }
    }

    pub(super) fn path(&mut self, path: &BezPath, stroke: Stroke) {
        put!(&mut self.text, "<path");
        self.finish_path(path, stroke);
    }

    /// The rest of a `path` element that has been opened.
    pub(super) fn finish_path(&mut self, path: &BezPath, stroke: Stroke) {
        let out = &mut self.text;
        put!(out, " d=\"", PathData(path, self.offset), "\" fill=\"none\"", stroke);
        if let Some(dash) = stroke.dash {
            put!(out, " stroke-dashoffset=\"", dash_offset(path, dash), "\"");
        }
        put!(out, "/>\n");
    }

    fn rect(&mut self, rect: Rect, corners: Corners, fill: Color, stroke: Option<Stroke>) {
        let out = &mut self.text;
        if corners.top == corners.bottom {
            let rect = rect + self.offset;
            put!(out, "<rect x=\"", rect.x0, "\" y=\"", rect.y0);
            put!(out, "\" width=\"", rect.width(), "\" height=\"", rect.height(), "\"");
            if corners.top > 0.0 {
                put!(out, " rx=\"", corners.top, "\"");
            }
        } else {
            put!(out, "<path d=\"", PathData(&rounded(rect, corners), self.offset), "\"");
        }
        put!(out, Paint("fill", fill));
        if let Some(stroke) = stroke {
            put!(out, stroke);
        }
        put!(out, "/>\n");
    }

    fn polygon(&mut self, points: &[Point], fill: Color) {
        let out = &mut self.text;
        put!(out, "<polygon points=\"");
        for (index, &point) in points.iter().enumerate() {
            put!(out, if index == 0 { "" } else { " " }, point + self.offset);
        }
        put!(out, "\"", Paint("fill", fill), "/>\n");
    }

    fn text_run(&mut self, run: &TextRun<'_>) {
        let trimmed = run.text.trim();
        // In a line of IR the second piece is mostly punctuation, which has the commonest colour.
        let common = run.colors.get(1).or(run.colors.first());
        let Some(&(_, common)) = common.filter(|_| !trimmed.is_empty()) else { return };
        let (out, start) = (&mut self.text, run.left_center + self.offset);
        put!(out, "<text x=\"", start.x, "\" y=\"", start.y + BASELINE * run.size);
        put!(out, "\" font-size=\"", run.size, "\" textLength=\"", run.width(), "\"");
        let has_loose_spaces = trimmed.len() < run.text.len() || trimmed.contains("  ");
        put!(out, Paint("fill", common), if has_loose_spaces { PRESERVED } else { ">" });
        let escaped = escape_text(&*run.text);
        // Some renderers would stretch a piece that is in no `tspan` over the whole length.
        if run.colors.len() == 1 {
            return put!(out, escaped, "</text>\n");
        }
        let is_safe = escaped.len() == run.text.len();
        for (piece, color) in run.pieces() {
            let piece = if is_safe { piece.into() } else { escape_text(piece) };
            if color == common {
                put!(out, "<tspan>", piece, "</tspan>");
            } else {
                put!(out, "<tspan fill=\"", color, "\">", piece, "</tspan>");
            }
        }
        put!(out, "</text>\n");
    }
}

fn rounded(Rect { x0, y0, x1, y1 }: Rect, Corners { top, bottom }: Corners) -> BezPath {
    let mut path = BezPath::with_capacity(8);
    path.move_to((x0, y0 + top));
    path.quad_to((x0, y0), (x0 + top, y0));
    path.line_to((x1 - top, y0));
    path.quad_to((x1, y0), (x1, y0 + top));
    path.line_to((x1, y1 - bottom));
    if bottom > 0.0 {
        path.quad_to((x1, y1), (x1 - bottom, y1));
    }
    path.line_to((x0 + bottom, y1));
    if bottom > 0.0 {
        path.quad_to((x0, y1), (x0, y1 - bottom));
    }
    path
}
