//! From IR and traces to diagrams.
//!
//! A [`Scene`] turns a step of a trace into a picture, and into a [`Listing`] of its text.

mod captures;
mod cfg;
mod edge_kinds;
mod machine;
mod symbols;
mod title;

pub use captures::captures_diagram;
pub use cfg::REVIEW_ROOM;
pub use cfg::{
    Callout, Changes, Detail, Focus, Fold, GoneNote, Level, Listing, Options, Room, Row, Scene,
    Sequence, highlight,
};
pub use cfg::{FileLines, HandlerRow, Holder, LineCode, SourceMap, SourceText};
pub use machine::MachineScene;
pub use symbols::SymbolView;
