//! Which values and branches can differ between threads that run together, and why.
//!
//! Differences spread from their [`Source`]s in four ways, which are the other kinds of [`Cause`].
//! Threads are taken to be together again wherever their paths meet within one turn of a cycle.

mod barriers;
mod dependences;
mod joins;
mod rejoins;
mod rules;
mod shape;
mod slots;
mod spread;
mod wording;

use cfgscope_ir::{BlockId, Edge, Function, ValueId};
use rustc_hash::FxHashMap;

pub use self::barriers::{DivergentBarrier, divergent_barriers};
use self::dependences::Dependences;
use self::rejoins::Rejoins;
use self::rules::Rules;
use self::shape::Shape;
use self::spread::Spread;
use crate::gpu::Target;

/// What can differ between the threads of a wave. Whatever is not listed is the same for them all.
#[derive(Clone, Debug)]
pub struct Divergence {
    target: Target,
    causes: Vec<Option<Cause>>,
    values: Vec<ValueId>,
    branches: Vec<BlockId>,
    /// By block: its terminator, if that is a divergent branch.
    terminators: Vec<Option<ValueId>>,
    /// The other way round.
    ended_blocks: FxHashMap<ValueId, BlockId>,
    deciders: Vec<Option<Branch>>,
    loop_exits: Vec<Edge>,
    rejoins: Rejoins,
}

/// Why a value or a branch is divergent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Source(Source),
    /// It is worked out from this value.
    Operand(ValueId),
    /// It reads this value back from a stack slot.
    Stored(ValueId),
    /// It depends on the way by which a thread came from this branch.
    Join(Branch),
    /// It uses a value from a cycle that this branch lets threads leave in different turns.
    LoopExit {
        branch: Branch,
        header: BlockId,
    },
    /// It is in an irreducible cycle that this branch lets threads go round out of step.
    OutOfStep {
        branch: Branch,
        header: BlockId,
    },
}

/// A block and its terminator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    pub block: BlockId,
    pub inst: ValueId,
}

/// Where a difference starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    ThreadId,
    Atomic,
    /// Any other builtin that gives each thread its own result, or an input of a shader.
    PerThread,
    // The rest only may differ, and so are assumed to.
    Argument,
    PrivateMemory,
    Call,
    Assembly,
    Unreadable,
    /// The function has too many paths to follow them all.
    TooLarge,
}

impl Source {
    /// Whether threads really differ here. Otherwise it only cannot be ruled out.
    pub fn is_evident(self) -> bool {
        matches!(self, Self::ThreadId | Self::Atomic | Self::PerThread)
    }
}

impl Cause {
    /// The divergent value or terminator that comes before it in a chain.
    pub fn origin(self) -> Option<ValueId> {
        match self {
            Self::Source(_) => None,
            Self::Operand(value) | Self::Stored(value) => Some(value),
            Self::Join(branch) | Self::LoopExit { branch, .. } | Self::OutOfStep { branch, .. } => {
                Some(branch.inst)
            }
        }
    }
}

impl Divergence {
    /// `None` if the function is not for a GPU.
    pub fn of(function: &Function) -> Option<Self> {
        Some(Self::for_target(function, Target::of(function)?))
    }

    pub fn for_target(function: &Function, target: Target) -> Self {
        let shape = Shape::of(function);
        let rules = Rules::for_wave(function, target);
        let dependences = Dependences::of(function, &shape, &rules);
        let mut spread = Spread::new(&shape, &dependences);
        // What is evident goes first, so that a chain ends in a thread id wherever one can.
        spread.start_from(Source::is_evident);
        spread.start_from(|_| true);
        spread.assume_the_rest();

        let mut terminators = vec![None; function.block_id_limit()];
        for branch in &spread.branches {
            terminators[branch.block.index()] = Some(branch.inst);
        }
        let branches =
            function.block_ids().filter(|it| terminators[it.index()].is_some()).collect();
        let ended_blocks = spread.branches.iter().map(|it| (it.inst, it.block)).collect();
        let rejoins = Rejoins::of(function, &shape);
        let deciders = rejoins.deciders(&shape, &spread.branches);
        let Spread { mut causes, loop_exits, .. } = spread;
        causes.truncate(function.value_id_limit());
        let params = function.params().iter().map(|param| param.id);
        let values = params.chain(function.insts().map(|(_, inst)| inst.id));
        let values = values
            .filter(|id| causes[id.index()].is_some() && function.value(*id).name.is_some())
            .collect();
        let loop_exits = loop_exits.into_iter().collect();
        Self {
            target,
            causes,
            values,
            branches,
            terminators,
            ended_blocks,
            deciders,
            loop_exits,
            rejoins,
        }
    }

    pub fn target(&self) -> Target {
        self.target
    }

    /// The divergent arguments and results, in layout order.
    pub fn values(&self) -> &[ValueId] {
        &self.values
    }

    /// The blocks that end in a divergent branch, in layout order.
    pub fn branches(&self) -> &[BlockId] {
        &self.branches
    }

    /// The edges by which some threads can leave a cycle while others stay in it, in order.
    pub fn loop_exits(&self) -> &[Edge] {
        &self.loop_exits
    }

    /// Any id may be asked about, here and below.
    pub fn is_divergent(&self, value: ValueId) -> bool {
        self.cause(value).is_some()
    }

    pub fn is_divergent_branch(&self, block: BlockId) -> bool {
        self.branch(block).is_some()
    }

    /// A block's terminator, if it is a divergent branch.
    pub fn branch(&self, block: BlockId) -> Option<ValueId> {
        *self.terminators.get(block.index())?
    }

    /// The first block that all threads come to after this one, apart from those that end in
    /// `unreachable`. `None` if they return in different places.
    pub fn rejoin(&self, block: BlockId) -> Option<BlockId> {
        self.rejoins.after(block)
    }

    /// The nearest divergent branch that can keep some threads from a block.
    pub fn decider(&self, block: BlockId) -> Option<Branch> {
        *self.deciders.get(block.index())?
    }

    /// Of a value or a terminator. `None` if it is uniform.
    pub fn cause(&self, value: ValueId) -> Option<Cause> {
        *self.causes.get(value.index())?
    }

    /// The value with its cause, then that cause's origin, and so on up to a [`Source`].
    pub fn chain(&self, value: ValueId) -> impl Iterator<Item = (ValueId, Cause)> {
        chain(&self.causes, value)
    }
}

fn chain(causes: &[Option<Cause>], value: ValueId) -> impl Iterator<Item = (ValueId, Cause)> {
    let link = move |value: ValueId| Some((value, (*causes.get(value.index())?)?));
    std::iter::successors(link(value), move |(_, cause)| link(cause.origin()?))
}
