//! Pictures as files. Each function gives the same bytes on every run.

mod animation;
mod dot;
mod fitted;
mod html;
mod markup;
mod page;
mod png;
mod still;
mod timing;
mod writer;

pub use animation::animation;
pub use dot::dot;
pub use fitted::{room_within, svg_within};
pub use html::html;
pub use png::{PNG_PIXEL_LIMIT, PNG_SIDE_LIMIT, PngError, Raster, png, png_scale, raster};
pub use still::{filmstrip, side_by_side, svg};
