//! The size of a finished SVG, which its first line gives.

use kurbo::Size;

use super::markup::Markup;
use crate::measure::{READABLE_SCALE, is_readable};

/// In pixels.
pub fn size_of(svg: &str) -> Size {
    Size::new(attribute(svg, "width", 0), attribute(svg, "height", 0))
}

/// Whether its text has 9 pixels where the picture is shown no wider than this.
pub fn reads_at(svg: &str, width: f64) -> bool {
    units(svg).width * READABLE_SCALE <= width
}

/// The same picture in at most so many pixels, or `None` if it would then be too small to read.
pub fn shrunk(svg: &str, limit: Size) -> Option<String> {
    let units = Some(units(svg)).filter(|&units| is_readable(units, limit))?;
    let scale = (limit.width / units.width).min(limit.height / units.height).min(1.0);
    let spelled = |size: Size| {
        let [width, height] = [size.width, size.height].map(|it| (it - 1e-9).ceil().spelled());
        format!(r#" width="{width}" height="{height}""#)
    };
    Some(svg.replacen(&spelled(size_of(svg)), &spelled(units * scale), 1))
}

fn units(svg: &str) -> Size {
    Size::new(attribute(svg, "viewBox", 2), attribute(svg, "viewBox", 3))
}

/// One of the numbers in an attribute of the root.
fn attribute(svg: &str, name: &str, index: usize) -> f64 {
    let value = svg.split_once(&format!(" {name}=\"")).and_then(|(_, rest)| rest.split('"').next());
    value.and_then(|it| it.split(' ').nth(index)?.parse().ok()).unwrap_or(0.0)
}
