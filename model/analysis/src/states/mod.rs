//! The state numbers by which Microsoft's runtimes for C++ and SEH find cleanups and handlers.
//!
//! LLVM numbers a function after preparing its funclets, so pads that preparation deletes get no
//! number here either. The exception is a pad that only dies when preparation simplifies values.

mod blocks;
mod numbering;

use cfgscope_ir::{BlockId, Function, ValueId};
use rustc_hash::FxHashMap;

use super::{Personality, Survival, survival};

/// A position in [`States::unwind_map`]. `None` is state -1, in which nothing needs doing.
pub type State = Option<usize>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct States {
    pub unwind_map: Vec<UnwindEntry>,
    /// In the order of LLVM's table, which depends on the target's pointer size. SEH has none.
    pub try_map: Vec<TryBlock>,
    /// The state in which each invoke runs, in layout order.
    pub invokes: Vec<(ValueId, State)>,
    /// The state of each pad, by its block.
    pub pads: FxHashMap<BlockId, usize>,
    /// Only with `-EHa`: the state in which each block runs, in layout order.
    pub blocks: Vec<(BlockId, State)>,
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
    /// Inside any handler of the catchswitch. An `__except` body has no state of its own.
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
    /// `None` unless the personality is that of C++ or SEH, and the function is within the limits.
    pub fn of(function: &Function) -> Option<Self> {
        let personality = Personality::of(function)?;
        (personality == Personality::MsvcCxx || personality.is_seh()).then_some(())?;
        let mut states = numbering::number(function, &Survival::of(function)?);
        if function.module().has_flag("eh-asynch") {
            states.blocks = blocks::number(function, &states);
        }
        Some(states)
    }

    /// The state that unwinding goes on to.
    pub fn parent(&self, state: State) -> State {
        self.unwind_map[state?].parent
    }

    /// A state, and then each that unwinding passes through.
    pub fn chain(&self, state: State) -> impl Iterator<Item = &UnwindEntry> {
        std::iter::successors(state, |it| self.unwind_map[*it].parent)
            .map(|it| &self.unwind_map[it])
    }
}

/// The handlers of the catchswitch in a block that are in the tables.
pub fn handlers(function: &Function, switch: BlockId) -> Vec<BlockId> {
    survival::live_handlers(function, switch)
}
