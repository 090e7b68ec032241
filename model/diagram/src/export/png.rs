//! Any of the still SVGs as pixels.

use std::fmt;
use std::sync::Arc;

use resvg::{tiny_skia, usvg};

/// The longest side of a PNG. A larger picture is scaled down to it.
pub const PNG_SIDE_LIMIT: u32 = 16_384;
/// The most pixels in a PNG. A larger picture is scaled down to it.
pub const PNG_PIXEL_LIMIT: u32 = 40_000_000;
/// Pixels per unit, for sharp text on dense screens.
const SCALE: f32 = 2.0;
/// Below this scale, letters and dashes are a pixel wide at most, and yet would take most of the time.
const DETAIL_SCALE: f32 = 0.125;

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

/// How many pixels [`png`] gives each unit of an exported SVG. It reads only the SVG's first line.
pub fn png_scale(svg: &str) -> f32 {
    planned_scale(svg, PNG_SIDE_LIMIT)
}

fn planned_scale(svg: &str, longest_side: u32) -> f32 {
    let empty = parse(&format!("{}</svg>", svg.lines().next().unwrap_or_default()), None);
    empty.map_or(SCALE, |empty| scale(empty.size(), longest_side))
}

fn scale(size: usvg::Size, longest_side: u32) -> f32 {
    SCALE
        .min(longest_side as f32 / size.width().max(size.height()))
        .min((PNG_PIXEL_LIMIT as f32 / (size.width() * size.height())).sqrt())
}

fn render(svg: &str, longest_side: u32) -> Result<tiny_skia::Pixmap, PngError> {
    let tree = if planned_scale(svg, longest_side) < DETAIL_SCALE {
        let is_text = |line: &&str| line.starts_with("<text") && line.ends_with("</text>");
        let shapes: String = svg.lines().filter(|line| !is_text(line)).collect();
        parse(&shapes, Some("* { stroke-dasharray: none }"))?
    } else {
        parse(svg, None)?
    };
    let (size, scale) = (tree.size(), scale(tree.size(), longest_side));
    let [columns, rows] = [size.width(), size.height()].map(|side| ((side * scale) as u32).max(1));
    let mut pixmap =
        tiny_skia::Pixmap::new(columns, rows).ok_or_else(|| PngError("it is too large".into()))?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixmap.as_mut());
    Ok(pixmap)
}

fn parse(svg: &str, style_sheet: Option<&str>) -> Result<usvg::Tree, PngError> {
    let options = usvg::Options { style_sheet: style_sheet.map(Into::into), ..with_bundled_font() };
    usvg::Tree::from_str(svg, &options).map_err(|error| {
        PngError(match error {
            usvg::Error::ParsingFailed(usvg::roxmltree::Error::NodesLimitReached) => {
                "it is past the limit of 1,000,000 shapes. Export an SVG, or focus on a part".into()
            }
            other => other.to_string(),
        })
    })
}

/// Ignores the machine's fonts, so that a PNG is the same everywhere.
fn with_bundled_font() -> usvg::Options<'static> {
    let mut fonts = usvg::fontdb::Database::new();
    let source = usvg::fontdb::Source::Binary(Arc::new(crate::FONT));
    let font = fonts.load_font_source(source).first().copied();
    let font_resolver = usvg::FontResolver {
        select_font: Box::new(move |_, _| font),
        select_fallback: Box::new(|_, _, _| None),
    };
    usvg::Options { fontdb: Arc::new(fonts), font_resolver, ..usvg::Options::default() }
}
