//! How numbers, colours and paths are spelled in SVG.
//!
//! A picture has several of these for each word of IR, and `write!` costs more than the spelling does.

use kurbo::{BezPath, PathEl, Point, Vec2};

use crate::{Color, Stroke};

pub(super) trait Markup {
    fn append_to(&self, out: &mut String);

    fn spelled(&self) -> String {
        let mut text = String::new();
        self.append_to(&mut text);
        text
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
    fn append_to(&self, out: &mut String) {
        out.push_str(self);
    }
}

/// To a tenth, which is as fine as a picture needs.
impl Markup for f64 {
    fn append_to(&self, out: &mut String) {
        let tenths = (self.abs() * 10.0 + 0.5) as i64;
        if *self < 0.0 && tenths > 0 {
            out.push('-');
        }
        out.push_str(itoa::Buffer::new().format(tenths / 10));
        if let tenth @ 1.. = (tenths % 10) as u8 {
            out.push('.');
            out.push(char::from(b'0' + tenth));
        }
    }
}

impl Markup for Point {
    fn append_to(&self, out: &mut String) {
        put!(out, self.x, " ", self.y);
    }
}

impl Markup for Color {
    fn append_to(&self, out: &mut String) {
        out.push_str(str::from_utf8(&self.hex_digits()).unwrap_or_default());
    }
}

/// Path data in absolute M, L, Q and C, moved by an offset.
pub(super) struct PathData<'a>(pub &'a BezPath, pub Vec2);

impl Markup for PathData<'_> {
    fn append_to(&self, out: &mut String) {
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
    fn append_to(&self, out: &mut String) {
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
    fn append_to(&self, out: &mut String) {
        put!(out, Paint("stroke", self.color), " stroke-width=\"", self.width, "\"");
        if let Some([dash, gap]) = self.dash {
            put!(out, " stroke-dasharray=\"", dash, " ", gap, "\"");
        }
    }
}
