//! Panels as one SVG, from top to bottom.

use kurbo::{Point, Rect, Size};

use super::page::{Area, GAP, MARGIN};
use super::still::PAGE_WIDTH;
use super::writer::Writer;
use crate::legend::legend;
use crate::measure::READABLE_SCALE;
use crate::{Diagram, Panels};

/// A little above the least, so that rounding in a viewer cannot take text below it.
const LEAST_SCALE: f64 = READABLE_SCALE + 0.005;
/// Between a panel's frame and what is in it.
const PADDING: f64 = 10.0;

/// The panels under one title and over one legend. The page shrinks to fit their room, but never
/// so far that it cannot be read.
pub fn panels(panels: &Panels) -> String {
    let (out, size) = page(panels);
    out.scaled_document(&panels.title, size, scale(panels, size))
}

/// The size in pixels of what [`panels`] gives.
pub fn panels_size(panels: &Panels) -> Size {
    let size = page(panels).1;
    (size * scale(panels, size) - Size::new(1e-9, 1e-9)).ceil()
}

/// How wide a panel's picture may be on a page of this many pixels.
pub fn panel_width(page: f64) -> f64 {
    (page / LEAST_SCALE).floor() - 2.0 * MARGIN
}

fn scale(panels: &Panels, size: Size) -> f64 {
    let scale = (panels.room.width / size.width).min(1.0);
    let lower = panels.room.height / size.height;
    (if lower >= LEAST_SCALE { scale.min(lower) } else { scale }).max(LEAST_SCALE)
}

fn page(panels: &Panels) -> (Writer, Size) {
    let pictures = Vec::from_iter(panels.pictures.iter().map(|picture| &**picture));
    // Prose has more room than on other pages, since there is little else to fill it.
    let least = (PAGE_WIDTH + 140.0).min(panels.room.width - 2.0 * MARGIN).floor();
    let width = pictures.iter().map(|it| it.bounds().width().ceil()).fold(least, f64::max);
    let mut out = Writer::new(panels.theme);
    let mut area = Area { origin: Point::new(MARGIN, MARGIN - 6.0), width };
    area = area.below(out.title(area, &panels.title));
    let (caption, narration) = (panels.caption.clone(), panels.summary.clone());
    area = area.below(out.caption(area, &Diagram { caption, narration, ..Diagram::default() }));
    for picture in &pictures {
        let inner = area.below(GAP + PADDING);
        let top = out.caption(inner, &picture.diagram) + 4.0;
        let height = top + out.panel(inner.below(top), picture) - GAP - PADDING / 2.0;
        let frame = Rect::from_origin_size(inner.origin, (width, height)).inflate(PADDING, PADDING);
        out.draw(|canvas| canvas.outline(frame, 10.0, canvas.theme.border(), 1.0));
        area = inner.below(height + PADDING);
    }
    if !pictures.is_empty() {
        area = area.below(GAP);
        area = area.below(out.legend(area, &legend(&pictures)));
    }
    (out, Size::new(width + 2.0 * MARGIN, area.origin.y + MARGIN - 6.0).ceil())
}
