//! LLVM's control-flow passes, recorded step by step, and the overlays that go with them.
//!
//! A [`Pass`] turns a function into a trace. Whatever it or an [`Overlay`] has to show on the graph,
//! it says as annotations, so nothing that draws needs to know any of them.

pub mod funclets;
pub mod pointers;
pub mod structurize;

mod damage;
mod definition;
mod divergence;
mod findings;
mod overlay;
mod pass;
mod ssa;

pub use damage::Damage;
pub use definition::{
    Activity, Alternative, InLlvm, Interest, OptCommand, OptPasses, Results, Setting, Switch,
};
pub use findings::findings;
pub use overlay::{Overlay, Topic};
pub use pass::{Options, Pass, Replay};
