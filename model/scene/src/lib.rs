//! Pictures of control-flow graphs and of the steps that change them.
//!
//! ```text
//! Trace ─ Scene ─► Diagram ─► Picture ─► Shapes ─► a window, or a file from `export`
//! ```
//!
//! A [`Scene`] turns a step of a trace into a [`Picture`], and into a [`Listing`] of its text. Any
//! other graph starts as a [`Diagram`]. [`Picture::paint`] settles every colour and position of a
//! frame, so whatever draws it makes no decisions.

pub mod export;

mod captures;
mod cfg;
mod curve;
mod diagram;
mod display;
mod legend;
mod measure;
mod paint;
mod picture;
mod symbols;
mod text;
mod theme;

pub use captures::captures_diagram;
pub use cfg::{
    Callout, Changes, Focus, Fold, GoneNote, Listing, Options, Row, Scene, Sequence, highlight,
};
pub use cfgscope_layout::{CURVED_LIMIT, Style};
pub use diagram::{Chip, Cluster, Diagram, Edge, EdgeKind, Family, Item, Line, Node, NodeKind};
pub use display::{Corners, Shape, Stroke, TextRun, polylines};
pub use legend::{LegendEntry, Swatch};
pub use measure::Body;
pub use paint::Frame;
pub use picture::{Hit, Picture};
pub use symbols::SymbolView;
pub use text::{ADVANCE, FONT, Span, Text};
pub use theme::{Color, Ink, Theme, tone_sign};
