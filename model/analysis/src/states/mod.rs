//! The state numbers by which the Microsoft C++ runtime finds cleanups and handlers.
//!
//! LLVM numbers a function after preparing its funclets, so pads that preparation deletes get no
//! number here either. The exception is a pad that only dies when preparation simplifies values.

mod numbering;
mod overlay;

use cfgscope_ir::{BlockId, Function, ValueId};
pub use overlay::annotate;

use super::{Personality, Survival};

/// A position in [`States::unwind_map`]. `None` is state -1, in which nothing needs doing.
pub type State = Option<usize>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct States {
    pub unwind_map: Vec<UnwindEntry>,
    /// In the order of LLVM's table, which depends on the target's pointer size.
    pub try_map: Vec<TryBlock>,
    /// The state in which each invoke runs, in layout order.
    pub invokes: Vec<(ValueId, State)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnwindEntry {
    /// The state that unwinding goes on to.
    pub parent: State,
    pub role: Role,
    /// The block of the cleanuppad or catchswitch that the state belongs to.
    pub pad: BlockId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Leaving the state runs the cleanup.
    Cleanup,
    /// Inside the `try` of the catchswitch.
    Try,
    /// Inside any handler of the catchswitch.
    Catch,
}

/// The states from `try_low` to `try_high` are in the `try`, and the rest up to `catch_high` are
/// in its handlers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TryBlock {
    /// The block of the catchswitch.
    pub switch: BlockId,
    pub try_low: usize,
    pub try_high: usize,
    pub catch_high: usize,
}

impl States {
    /// `None` unless the personality is `__CxxFrameHandler3` and the function is within the limits.
    pub fn of(function: &Function) -> Option<Self> {
        (Personality::of(function)? == Personality::MsvcCxx).then_some(())?;
        Some(numbering::number(function, &Survival::of(function)?))
    }
}
