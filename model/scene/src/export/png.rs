//! Any of the still SVGs as pixels.

use std::fmt;

use resvg::{tiny_skia, usvg};

/// The longest side of a PNG. A larger picture is scaled down to it.
pub const PNG_SIDE_LIMIT: u32 = 16_384;
/// The most pixels in a PNG. A larger picture is scaled down to it.
pub const PNG_PIXEL_LIMIT: u32 = 40_000_000;
/// Pixels per unit, for sharp text on dense screens.
const SCALE: f32 = 2.0;

#[derive(Debug)]
pub struct PngError(String);

impl fmt::Display for PngError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "could not draw the PNG: {}", self.0)
    }
}

impl std::error::Error for PngError {}

/// Opaque pixels, row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Raster {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<u8>,
}

/// Draws an exported SVG with the bundled font, at twice its size if the limits allow.
pub fn png(svg: &str) -> Result<Vec<u8>, PngError> {
    render(svg, PNG_SIDE_LIMIT)?.encode_png().map_err(|error| PngError(error.to_string()))
}

/// The pixels that [`png`] would hold, scaled down to `longest_side`.
pub fn raster(svg: &str, longest_side: u32) -> Result<Raster, PngError> {
    let pixmap = render(svg, longest_side.min(PNG_SIDE_LIMIT))?;
    Ok(Raster { width: pixmap.width(), height: pixmap.height(), rgba: pixmap.take() })
}

fn render(svg: &str, longest_side: u32) -> Result<tiny_skia::Pixmap, PngError> {
    let resolvers = usvg::Resolvers { font: &BundledFont, ..usvg::Resolvers::default() };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers)
        .map_err(|error| PngError(error.to_string()))?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = SCALE
        .min(longest_side as f32 / width.max(height))
        .min((PNG_PIXEL_LIMIT as f32 / (width * height)).sqrt());
    let [columns, rows] = [width, height].map(|side| ((side * scale) as u32).max(1));
    let mut pixmap =
        tiny_skia::Pixmap::new(columns, rows).ok_or_else(|| PngError("it is too large".into()))?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixmap.as_mut());
    Ok(pixmap)
}

/// Ignores the machine's fonts, so that a PNG is the same everywhere.
struct BundledFont;

impl usvg::FontResolver for BundledFont {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(
        &self,
        _: char,
        _: &usvg::Font,
        _: &[usvg::FontKey],
    ) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData::new(crate::FONT, 0))
    }
}
