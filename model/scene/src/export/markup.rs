//! How numbers, colours and paths are spelled in SVG.
//!
//! A picture has several of these for each word of IR, and `write!` costs more than the spelling does.
//! They go out as bytes, since a `String` takes digits only one at a time.

use kurbo::{BezPath, PathEl, Point, Vec2};

use crate::{Color, Stroke};

pub(super) trait Markup {
    fn append_to(&self, out: &mut Vec<u8>);

    fn spelled(&self) -> String {
        let mut bytes = Vec::new();
        self.append_to(&mut bytes);
        String::from_utf8(bytes).unwrap_or_default()
    }
}

/// Appends each part.
macro_rules! put {
    ($out:expr, $($part:expr),+ $(,)?) => {{
        $($part.append_to($out);)+
    }};
}
pub(super) use put;

impl Markup for str {
    #[inline]
    fn append_to(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.as_bytes());
    }
}

/// To a tenth, which is as fine as a picture needs.
impl Markup for f64 {
    fn append_to(&self, out: &mut Vec<u8>) {
        let tenths = (self.abs() * 10.0 + 0.5) as i64;
        if *self < 0.0 && tenths > 0 {
            out.push(b'-');
        }
        out.extend(itoa::Buffer::new().format(tenths.unsigned_abs() / 10).bytes());
        if let tenth @ 1.. = (tenths % 10) as u8 {
            out.extend_from_slice(&[b'.', b'0' + tenth]);
        }
    }
}

impl Markup for Point {
    fn append_to(&self, out: &mut Vec<u8>) {
        put!(out, self.x, " ", self.y);
    }
}

impl Markup for Color {
    #[inline]
    fn append_to(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.hex_digits());
    }
}

/// Path data in absolute M, L, Q and C, moved by an offset.
pub(super) struct PathData<'a>(pub &'a BezPath, pub Vec2);

impl Markup for PathData<'_> {
    fn append_to(&self, out: &mut Vec<u8>) {
        let Self(path, by) = *self;
        for element in path {
            match element {
                PathEl::MoveTo(a) => put!(out, "M", a + by),
                PathEl::LineTo(a) => put!(out, " L", a + by),
                PathEl::QuadTo(a, b) => put!(out, " Q", a + by, " ", b + by),
                PathEl::CurveTo(a, b, c) => put!(out, " C", a + by, " ", b + by, " ", c + by),
                PathEl::ClosePath => {}
            }
        }
    }
}

/// The attributes that give `fill` or `stroke` a colour, with a space before each.
pub(super) struct Paint(pub &'static str, pub Color);

impl Markup for Paint {
    fn append_to(&self, out: &mut Vec<u8>) {
        let Self(property, color) = *self;
        if color.a == 0 {
            return put!(out, " ", property, "=\"none\"");
        }
        put!(out, " ", property, "=\"", color, "\"");
        if color.a < 255 {
            put!(out, format!(r#" {property}-opacity="{:.2}""#, f64::from(color.a) / 255.0));
        }
    }
}

/// Its attributes, with a space before each.
impl Markup for Stroke {
    fn append_to(&self, out: &mut Vec<u8>) {
        put!(out, Paint("stroke", self.color), " stroke-width=\"", self.width, "\"");
        if let Some([dash, gap]) = self.dash {
            put!(out, " stroke-dasharray=\"", dash, " ", gap, "\"");
        }
    }
}
