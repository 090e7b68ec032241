//! Graphs as pictures. Nothing here knows IR.
//!
//! ```text
//! Diagram ─► Picture ─► Shapes ─► a window, or a file from `export`
//! ```
//!
//! [`Picture::paint`] settles every colour and position of a frame, so whatever draws it makes no
//! decisions.

pub mod export;
pub mod measure;
pub mod prose;
pub mod text;

mod curve;
mod diagram;
mod display;
mod legend;
mod paint;
mod panels;
mod picture;
mod theme;
mod twins;

pub use cfgscope_layout::{CURVED_LIMIT, Hold, Layout, Style, layout_with_holds};
pub use diagram::{
    Chip, Cluster, Diagram, Edge, EdgeKind, Family, Few, Flow, GONE, Hints, Item, LEADER, Line,
    Node, NodeKind,
};
pub use display::{Corners, Shape, Stroke, TextRun, polylines};
pub use legend::{LegendEntry, Swatch, legend};
pub use measure::Body;
pub use paint::{Frame, LaneLook};
pub use panels::Panels;
pub use picture::{Hit, Picture};
pub use text::{ADVANCE, FONT, Span, Text};
pub use theme::{Color, HUES, Ink, Theme, tone_sign};
pub use twins::twins;
