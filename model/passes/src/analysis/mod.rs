//! Facts about a function. All of them work on broken IR too.

mod cfg;
mod coloring;
mod dominators;
mod personality;
pub(crate) mod states;

pub use cfg::Cfg;
pub(crate) use coloring::{ColorWalk, Pads, Visit};
pub use coloring::{Coloring, Funclet, explain_colors, funclet_tree};
pub use dominators::Dominators;
pub use personality::Personality;
