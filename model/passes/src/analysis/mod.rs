//! Facts about a function. All of them work on broken IR too.

pub(crate) mod calls;
mod cfg;
mod coloring;
mod cycles;
mod data_layout;
mod dominators;
mod input;
pub(crate) mod intrinsics;
mod merged;
mod nesting;
mod personality;
mod post_dominators;
mod regions;
mod search;
pub mod states;
mod survival;

pub use cfg::Cfg;
pub(crate) use coloring::{ColorWalk, Pads, Visit};
pub use coloring::{Coloring, Funclet, explain_colors, funclet_tree};
pub use cycles::{Cycle, CycleId, Cycles};
pub(crate) use data_layout::{DataLayout, Guess};
pub use dominators::Dominators;
pub use input::input_trace;
pub(crate) use merged::Merged;
pub(crate) use nesting::Nesting;
pub use personality::Personality;
pub(crate) use post_dominators::endless_loops;
pub use regions::{Region, RegionId, Regions};
pub(crate) use survival::{Cut, Survival};
