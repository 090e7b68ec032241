//! What a run leaves behind.

use cfgscope_ir::{BlockId, Edge, GlobalId, Name, Type, ValueId};

use super::datum::{Address, Datum};
use super::memory::Byte;

pub(super) struct Run {
    pub arguments: Vec<Datum>,
    /// The blocks that the function itself entered.
    pub visits: Vec<Visit>,
    pub events: Vec<Event>,
    pub guesses: Vec<Guess>,
    pub end: End,
    pub ended_at: Moment,
    /// The name of each local object.
    pub locals: Vec<Option<Name>>,
    pub executed: usize,
    /// How many operands, and members of types and values, were read or passed over.
    pub scanned: usize,
}

pub(super) struct Visit {
    pub block: BlockId,
    pub via: Option<Edge>,
    /// What the block's PHIs took, in order.
    pub phis: Vec<Datum>,
}

/// A point in the function itself. Inside a callee, that is the call.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    pub visit: usize,
    pub inst: Option<ValueId>,
    /// The callee, if it is inside one.
    pub within: Option<GlobalId>,
}

/// Something that can be seen from outside the function.
pub(super) struct Event {
    pub at: Moment,
    pub deed: Deed,
}

pub(super) enum Deed {
    Call(CallMade),
    Store(StoreMade),
}

pub(super) struct CallMade {
    pub callee: Datum,
    pub is_assembly: bool,
    pub arguments: Vec<(Type, Datum)>,
    /// `Err` if it threw or never returned.
    pub result: Result<(Type, Datum), End>,
    /// Whether the callee may read any memory that the caller's caller can.
    pub sees_memory: bool,
    pub will_return: bool,
    pub frees: bool,
}

pub(super) struct StoreMade {
    pub address: Address,
    /// `None` for a copy or a fill.
    pub value: Option<(Type, Datum)>,
    /// Each byte, with what was there if that was known.
    pub bytes: Vec<(Byte, Option<Byte>)>,
}

/// The use of something that LLVM knows more about than this interpreter does.
pub(super) struct Guess {
    pub calls_made: usize,
    pub what: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum End {
    Returned(Datum),
    /// With the exception's address.
    Unwound(Address),
    /// In a call that does not return.
    Exited,
    /// What the run did that has no defined behavior, as in `divides by zero`.
    Undefined(&'static str),
    OutOfFuel,
    Unsupported(String),
}

impl Run {
    pub(super) fn calls(&self) -> impl Iterator<Item = &CallMade> {
        self.events.iter().filter_map(|event| match &event.deed {
            Deed::Call(call) => Some(call),
            Deed::Store(_) => None,
        })
    }
}
