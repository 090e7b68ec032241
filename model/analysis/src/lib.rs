//! Facts about a function. All of them work on broken IR too.

pub mod back_end;
mod brief;
pub mod calls;
mod cfg;
mod coloring;
mod cycles;
mod data_layout;
mod divergence;
mod dominators;
mod exec_mask;
pub mod gpu;
mod handlers;
mod input;
pub mod intrinsics;
mod merged;
pub mod names;
mod nesting;
mod outline;
mod personality;
mod post_dominators;
pub mod prose;
mod regions;
mod scaffold;
mod search;
mod source;
pub mod states;
mod survival;

pub use cfg::Cfg;
pub use coloring::{ColorWalk, Pads, Visit};
pub use coloring::{Coloring, Funclet, explain_colors, funclet_tree};
pub use cycles::{Cycle, CycleId, Cycles};
pub use data_layout::{DataLayout, Guess};
pub use divergence::{Branch, Cause, Divergence, DivergentBarrier, Source, divergent_barriers};
pub use dominators::Dominators;
pub use exec_mask::{MaskCall, MaskRole, MaskedConstruct, explain_mask_calls, label_mask_calls};
pub use handlers::{
    Handler, HandlerKind, Handlers, RuntimeCall, catch_label, cleanup_label, type_name,
};
pub use input::input_trace;
pub use merged::Merged;
pub use nesting::Nesting;
pub use outline::{Gist, Part, PartId, PartKind, Parts};
pub use personality::Personality;
pub use post_dominators::endless_loops;
pub use regions::{Region, RegionId, Regions};
pub use scaffold::is_scaffold;
pub use source::{SourceLine, file_name};
pub use survival::{Cut, Survival};
