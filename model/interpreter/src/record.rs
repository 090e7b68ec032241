//! What a run leaves behind.

use std::ops::Range;
use std::rc::Rc;

use cfgscope_ir::{AtomicOrdering, BlockId, Edge, GlobalId, Name, Opcode, Type, ValueId};

use super::bytes::Byte;
use super::datum::{Address, Datum, ObjectId};
use super::wave::Company;

/// A run whose instructions have more operands than this, on average, is charged for those.
const OPERANDS_PER_FUEL: usize = 64;

pub(super) struct Run {
    pub arguments: Vec<Datum>,
    /// The blocks that the function itself entered.
    pub visits: Vec<Visit>,
    pub events: Vec<Event>,
    pub guesses: Vec<Guess>,
    pub end: End,
    pub ended_at: Moment,
    /// The name of each local object.
    pub locals: Rc<[Option<Name>]>,
    pub executed: usize,
    /// How many operands, and members of types and values, were read or passed over.
    pub scanned: usize,
}

pub(super) struct Visit {
    pub block: BlockId,
    pub via: Option<Edge>,
    /// What the block's PHIs took, in order.
    pub phis: Vec<Datum>,
    /// How many things had been invented by then.
    pub drawn: usize,
    /// In a wave, the threads that entered it together.
    pub company: Option<Company>,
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
    Call(Box<CallMade>),
    Store(StoreMade),
}

/// A call, or anything else that has to keep its place among the calls.
pub(super) struct CallMade {
    pub action: Action,
    pub arguments: Vec<(Type, Datum)>,
    /// `Err` if it threw or never returned.
    pub result: Result<(Type, Datum), End>,
    pub contact: Contact,
    pub will_return: bool,
    /// Whether it may be deleted if nothing reads what it writes.
    pub may_vanish: bool,
    pub freed: Option<ObjectId>,
    /// In a wave, the threads that meet at a convergent call.
    pub company: Option<Company>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Call(Address),
    Assembly(Address),
    /// Its arguments are the pointer, and what a store stores.
    Access(Ordered),
}

/// A fence, or a volatile or atomic access.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ordered {
    pub opcode: Opcode,
    pub size: u64,
    pub is_volatile: bool,
    pub ordering: Option<AtomicOrdering>,
}

/// What a callee had to do with memory.
#[derive(Default)]
pub(super) struct Contact {
    /// Whether it may read any memory that the caller's caller can.
    pub sees_shared: bool,
    /// The objects that it may read through its arguments, apart from locals.
    pub sees: Vec<ObjectId>,
    /// Those whose addresses it may keep.
    pub captured: Vec<ObjectId>,
    /// What it writes before it reads anything.
    pub initialized: Vec<Range<Address>>,
    /// The objects that it writes all over, as far as the run had to do with them.
    pub overwritten: Vec<ObjectId>,
    /// Whether it writes anything that was defined before.
    pub overwrites: bool,
    /// In the second run, a byte of a local that it finds to be other than in the first.
    pub mismatch: Option<Mismatch>,
}

#[derive(Clone, Copy)]
pub(super) struct Mismatch {
    pub address: Address,
    pub bytes: [Byte; 2],
}

pub(super) struct StoreMade {
    pub address: Address,
    /// `None` for a copy or a fill.
    pub value: Option<(Type, Datum)>,
    pub new: Vec<Byte>,
    pub old: Vec<Byte>,
}

/// The use of something that LLVM knows more about than this interpreter does.
pub(super) struct Guess {
    pub what: String,
    pub doubt: Doubt,
    /// For each use, how many calls had been made.
    pub uses: Vec<usize>,
}

/// When a guess keeps a difference after it from counting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    Always,
    /// Always, but it concerns only odd inputs, so the other runs still give a verdict.
    Quiet,
    /// In the first version, which could have chosen otherwise.
    Choice,
    /// Unless both versions have the same operations.
    UnlessUnchanged,
    /// The same, or unless both runs make it equally often.
    UnlessShared,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum End {
    Returned(Datum),
    /// With the exception's address.
    Unwound(Address),
    /// In a call that does not return.
    Exited,
    /// At a guard that fails.
    Deoptimized,
    /// What the run did that has no defined behavior, as in `divides by zero`.
    Undefined(&'static str),
    OutOfFuel,
    Unsupported(String),
}

impl Run {
    /// What a search is charged for it.
    pub(super) fn cost(&self) -> usize {
        self.executed.max(self.scanned / OPERANDS_PER_FUEL)
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = &CallMade> {
        self.events.iter().filter_map(Event::as_call)
    }
}

impl Event {
    pub(super) fn as_call(&self) -> Option<&CallMade> {
        if let Deed::Call(call) = &self.deed { Some(call) } else { None }
    }
}

impl Guess {
    /// How often it was made with no more than this many calls behind it.
    pub(super) fn times(&self, calls: usize) -> usize {
        self.uses.partition_point(|made| *made <= calls)
    }
}
