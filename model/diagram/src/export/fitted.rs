//! One picture on a page of at most a given size. The whole page shrinks, so its coordinates still
//! need no transform.

use kurbo::Size;

use super::page::MARGIN;
use super::still::{content_width, natural_width, page};
use crate::Picture;
use crate::measure::READABLE_SCALE;

/// How many scales between full size and the least are tried.
const SHRINKINGS: u32 = 5;

/// The picture as large as fits in `limit` pixels, whose height may be infinite. `None` if it would
/// then be too small to read.
pub fn svg_within(picture: &Picture, limit: Size) -> Option<String> {
    let mut scales = (0..=SHRINKINGS).rev().map(|step| {
        READABLE_SCALE + (1.0 - READABLE_SCALE) * f64::from(step) / f64::from(SHRINKINGS)
    });
    scales.find_map(|scale| {
        // A wider page needs fewer lines for its words and its legend.
        let widest = widest_page(limit, scale);
        let widths = [natural_width(picture).min(widest), widest];
        widths.into_iter().filter(|&width| width >= content_width(picture)).find_map(|width| {
            let (out, size) = page(&[picture], &[width], 0.0);
            (size.height.ceil() * scale <= limit.height)
                .then(|| out.scaled_document(&picture.diagram.title, size, scale))
        })
    })
}

/// The pixels that [`svg_within`] leaves for the graph, if it has this picture's words and legend.
pub fn room_within(picture: &Picture, limit: Size) -> Size {
    let width = widest_page(limit, READABLE_SCALE);
    let around = page(&[picture], &[width], 0.0).1.height - picture.bounds().height().ceil();
    let height = (limit.height / READABLE_SCALE).floor() - around.ceil() - 1.0;
    Size::new(width - 1.0, height.max(0.0)) * READABLE_SCALE
}

fn widest_page(limit: Size, scale: f64) -> f64 {
    ((limit.width / scale).floor() - 2.0 * MARGIN).max(1.0)
}
