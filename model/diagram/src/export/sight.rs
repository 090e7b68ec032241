//! Just what a window shows of its pictures.

use std::sync::Arc;

use kurbo::{Rect, Size};

use super::markup::{Markup, put};
use super::writer::Writer;
use crate::{Frame, Picture, Theme};

/// A part of a picture, at a zoom.
#[derive(Clone, Debug)]
pub struct Sight {
    pub picture: Arc<Picture>,
    pub visible: Rect,
    pub zoom: f64,
}

/// The sights side by side, pixel for pixel. What lies wholly outside them is not in the file.
pub fn sights(sights: &[Sight], theme: Theme) -> String {
    let (mut out, mut size) = (Writer::new(theme), Size::new(0.0, 1.0));
    for Sight { picture, visible, zoom } in sights {
        let picture = picture.in_theme(theme);
        let part = Some(visible.intersect(picture.bounds())).filter(|it| !it.is_zero_area());
        let (visible, zoom) = (part.unwrap_or(*visible), *zoom);
        let pixels = (visible.size() * zoom).ceil();
        let text = &mut out.text;
        put!(
            text,
            "<svg x=\"",
            size.width,
            "\" width=\"",
            pixels.width,
            "\" height=\"",
            pixels.height
        );
        put!(
            text,
            "\" viewBox=\"",
            visible.origin(),
            " ",
            visible.width(),
            " ",
            visible.height(),
            "\">\n"
        );
        out.shapes(picture.paint(&Frame { previous: None, t: 1.0, visible, zoom, selection: &[] }));
        writeln!(out, "</svg>");
        size = Size::new(size.width + pixels.width, size.height.max(pixels.height));
    }
    out.document(
        sights.first().map_or("", |it| &it.picture.diagram.title),
        size.max(Size::new(1.0, 1.0)),
    )
}
