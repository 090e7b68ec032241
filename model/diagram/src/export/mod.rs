//! Pictures as files. Each function gives the same bytes on every run.

mod animation;
mod dot;
mod fitted;
mod html;
mod markup;
mod page;
mod panels;
mod png;
mod scheme;
mod sight;
mod size;
mod still;
mod timing;
mod writer;

pub use animation::animation;
pub use dot::dot;
pub use fitted::{room_within, svg_within};
pub use html::{html, panels_page};
pub use panels::{panel_width, panels, panels_size};
pub use png::{PNG_PIXEL_LIMIT, PNG_SIDE_LIMIT, PngError, Raster, png, png_scale, raster};
pub use scheme::following_scheme;
pub use sight::{Sight, sights};
pub use size::{reads_at, shrunk, size_of};
pub use still::{filmstrip, grid, side_by_side, svg};
