//! Follows an exception through one function, and gives the tables by which the runtime does so.
//!
//! An [`Unwinder`] makes a [`Walk`] from a [`Site`], and [`story`] tells it as a trace. Nothing here
//! looks into a caller, or guesses what the module does not show.

mod code;
mod flow;
mod funclets;
mod hierarchy;
mod landing;
pub mod numbering;
mod route;
mod site;
mod story;
pub mod tables;
mod types;
mod walk;

pub use site::{Site, SiteKind};
pub use story::story;
pub use types::{Match, Thrown};
pub use walk::{Action, ActionKind, Probe, Unwinder, Walk};
