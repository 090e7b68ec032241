//! Recovers what opaque pointers point to.
//!
//! A module is read into facts, which either [`Mode`] then solves. [`TypeTable`] is the result for
//! a whole module. The overlays and the pass show it, with its evidence, on one function.

mod cache;
mod casts;
mod dxil;
mod evidence;
mod explain;
mod facts;
mod flow;
mod overlay;
mod read;
mod shape;
mod solution;
mod steps;
mod table;

use std::sync::Arc;

use cfgscope_ir::{Global, Module, Type};
pub(crate) use overlay::{annotate, differences};
pub(crate) use steps::PASS;
pub use table::{TypeRow, TypeTable};

use self::facts::Facts;
use self::shape::Node;
use self::solution::Solution;

/// Inside another type, a pointee with this many levels and members or more shows as `…`.
/// So does one that contains itself.
pub const MAX_TYPE_SIZE: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The rules of LLVM's DirectX back end, which looks at a pointer's direct users only.
    #[default]
    Dxil,
    /// Types also travel through PHIs, selects, casts, memory, calls, initializers and aliases.
    Flow,
}

impl Mode {
    pub const ALL: &[Self] = &[Self::Dxil, Self::Flow];

    /// As on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dxil => "dxil",
            Self::Flow => "flow",
        }
    }
}

/// Why a pointer is `i8*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bytes {
    NoEvidence,
    Conflict,
    /// It really points to bytes.
    Access,
}

impl Bytes {
    /// `no evidence`, `conflict` or `byte access`.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoEvidence => "no evidence",
            Self::Conflict => "conflict",
            Self::Access => "byte access",
        }
    }
}

/// Roughly how much there is to infer in a function, judged from its text without parsing it.
pub fn activity(module: &Module, function: &Global) -> usize {
    module.pointer_type_estimate(function)
}

/// One mode's answers, with the facts that they rest on.
struct Inference {
    mode: Mode,
    facts: Arc<Facts>,
    solution: Solution,
}

impl Inference {
    fn new(module: &Module, facts: Arc<Facts>, mode: Mode) -> Self {
        let solution = match mode {
            Mode::Dxil => dxil::solve(&facts),
            Mode::Flow => flow::solve(module, &facts),
        };
        Self { mode, facts, solution }
    }

    fn type_of(&self, node: Node) -> Type {
        // The DirectX analysis puts every function in address space 0.
        let is_function = || matches!(**self.solution.pointee(node), Type::Function(_));
        let space =
            if self.mode == Mode::Dxil && is_function() { 0 } else { self.facts.space(node) };
        Type::TypedPtr(self.solution.pointee(node).clone(), space)
    }
}
