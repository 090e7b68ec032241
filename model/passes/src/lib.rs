//! LLVM's control-flow passes and analyses, recorded step by step.
//!
//! A [`Pass`] turns a function into a [`Trace`]. Whatever a pass, an [`Overlay`] or a check has to
//! show on the graph, it says as [`Annotations`], so nothing that draws needs to know any of them.

pub mod analysis;
pub mod captures;
pub mod check;
pub mod compare;
pub mod funclets;
pub mod pointers;
pub mod run;
pub mod structurize;
pub mod symbols;

mod annotate;
mod findings;
mod overlay;
mod pass;
mod prose;
mod ssa;
mod trace;

pub use annotate::{Annotations, Group, Mark, Row, Subject, Table, Tone};
pub use findings::findings;
pub use overlay::Overlay;
pub use pass::{Options, Pass, Replay};
pub use trace::{MAX_BLOCKS, MAX_STEPS, Narration, Outcome, Phase, Progress, Reason, Step, Trace};
