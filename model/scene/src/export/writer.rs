//! Shapes as SVG elements.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use kurbo::{BezPath, PathEl, Point, Rect, Vec2};

use crate::paint::Canvas;
use crate::{Color, Corners, Shape, Stroke, TextRun, Theme, text};

/// From the middle of a line of Hack down to its baseline, as a share of the font size.
const BASELINE: f64 = 0.346;

/// SVG text being written. Coordinates are moved by `offset` as they go out, so no transform is needed.
pub(super) struct Writer {
    pub text: String,
    pub theme: Theme,
    pub offset: Vec2,
}

/// Users' text, safe in an element or an attribute of SVG or HTML.
pub(super) fn escape(text: &str) -> Cow<'_, str> {
    quick_xml::escape::escape(text::printable(text))
}

/// A number to a tenth, which is as fine as a picture needs.
#[derive(Clone, Copy)]
pub(super) struct Number(pub f64);

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tenths = (self.0 * 10.0).round() as i64;
        let (whole, tenth) = (tenths.unsigned_abs() / 10, (tenths.unsigned_abs() % 10) as u8);
        if tenths < 0 {
            f.write_char('-')?;
        }
        f.write_str(itoa::Buffer::new().format(whole))?;
        if tenth > 0 {
            f.write_char('.')?;
            f.write_char(char::from(b'0' + tenth))?;
        }
        Ok(())
    }
}

pub(super) fn pair(point: Point) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{} {}", Number(point.x), Number(point.y)))
}

/// Path data in absolute M, L, Q and C.
pub(super) fn path_data(path: &BezPath, offset: Vec2) -> impl Display {
    let at = move |point: Point| pair(point + offset);
    fmt::from_fn(move |f| {
        path.iter().try_for_each(|element| match element {
            PathEl::MoveTo(a) => write!(f, "M{}", at(a)),
            PathEl::LineTo(a) => write!(f, " L{}", at(a)),
            PathEl::QuadTo(a, b) => write!(f, " Q{} {}", at(a), at(b)),
            PathEl::CurveTo(a, b, c) => write!(f, " C{} {} {}", at(a), at(b), at(c)),
            PathEl::ClosePath => Ok(()),
        })
    })
}

fn paint(property: &'static str, color: Color) -> impl Display {
    fmt::from_fn(move |f| match color.a {
        0 => write!(f, r#" {property}="none""#),
        255 => write!(f, r#" {property}="{color}""#),
        alpha => write!(
            f,
            r#" {property}="{color}" {property}-opacity="{:.2}""#,
            f64::from(alpha) / 255.0
        ),
    })
}

pub(super) fn stroke_attributes(stroke: Stroke) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, r#"{} stroke-width="{}""#, paint("stroke", stroke.color), Number(stroke.width))?;
        stroke.dash.map_or(Ok(()), |[dash, gap]| write!(f, r#" stroke-dasharray="{dash} {gap}""#))
    })
}

/// Counts dashes from a path's end, so that edges which share a lane do not fill each other's gaps.
pub(super) fn dash_offset(path: &BezPath, [dash, gap]: [f64; 2]) -> Number {
    Number((-kurbo::Shape::perimeter(path, 0.01)).rem_euclid(dash + gap))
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
        for shape in canvas.finish() {
            match shape {
                Shape::Rect { rect, corners, fill, stroke } => {
                    self.rect(rect, corners, fill, stroke)
                }
                Shape::Path { path, stroke } => self.path("", &path, stroke),
                Shape::Polygon { points, fill } => self.polygon(&points, fill),
                Shape::Text(run) => self.text_run(&run),
                Shape::Tiles(tiles) => tiles
                    .into_iter()
                    .for_each(|(rect, fill)| self.rect(rect, 0.0.into(), fill, None)),
            }
        }
    }

    pub(super) fn path(&mut self, attributes: impl Display, path: &BezPath, stroke: Stroke) {
        let (data, style) = (path_data(path, self.offset), stroke_attributes(stroke));
        write!(self, r#"<path{attributes} d="{data}" fill="none"{style}"#);
        if let Some(dash) = stroke.dash {
            write!(self, r#" stroke-dashoffset="{}""#, dash_offset(path, dash));
        }
        writeln!(self, "/>");
    }

    fn rect(&mut self, rect: Rect, corners: Corners, fill: Color, stroke: Option<Stroke>) {
        if corners.top == corners.bottom {
            let rect = rect + self.offset;
            let [x, y, width, height] = [rect.x0, rect.y0, rect.width(), rect.height()].map(Number);
            write!(self, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}""#);
            if corners.top > 0.0 {
                write!(self, r#" rx="{}""#, Number(corners.top));
            }
        } else {
            let outline = rounded(rect, corners);
            write!(self, r#"<path d="{}""#, path_data(&outline, self.offset));
        }
        write!(self, "{}", paint("fill", fill));
        if let Some(stroke) = stroke {
            write!(self, "{}", stroke_attributes(stroke));
        }
        writeln!(self, "/>");
    }

    fn polygon(&mut self, points: &[Point], fill: Color) {
        write!(self, r#"<polygon points=""#);
        for (index, &point) in points.iter().enumerate() {
            write!(self, "{}{}", if index == 0 { "" } else { " " }, pair(point + self.offset));
        }
        writeln!(self, r#""{}/>"#, paint("fill", fill));
    }

    fn text_run(&mut self, run: &TextRun<'_>) {
        let Some(&(_, first)) = run.colors.first().filter(|_| !run.text.trim().is_empty()) else {
            return;
        };
        let start = run.left_center + self.offset;
        let [x, y, size, length] =
            [start.x, start.y + BASELINE * run.size, run.size, run.width()].map(Number);
        write!(
            self,
            r#"<text x="{x}" y="{y}" font-size="{size}" textLength="{length}"{}"#,
            paint("fill", first)
        );
        let has_loose_spaces = run.text.contains("  ") || run.text.trim() != run.text;
        self.text += if has_loose_spaces { r#" xml:space="preserve">"# } else { ">" };
        for (piece, color) in run.pieces() {
            let piece = quick_xml::escape::partial_escape(piece);
            // Some renderers would stretch a first piece that is in no `tspan` over the whole length.
            if run.colors.len() == 1 {
                self.text += &piece;
            } else {
                write!(self, r#"<tspan fill="{color}">{piece}</tspan>"#);
            }
        }
        self.text += "</text>\n";
    }
}

fn rounded(Rect { x0, y0, x1, y1 }: Rect, Corners { top, bottom }: Corners) -> BezPath {
    let mut path = BezPath::new();
    path.move_to((x0, y0 + top));
    path.quad_to((x0, y0), (x0 + top, y0));
    path.line_to((x1 - top, y0));
    path.quad_to((x1, y0), (x1, y0 + top));
    path.line_to((x1, y1 - bottom));
    path.quad_to((x1, y1), (x1 - bottom, y1));
    path.line_to((x0 + bottom, y1));
    path.quad_to((x0, y1), (x0, y1 - bottom));
    path
}
