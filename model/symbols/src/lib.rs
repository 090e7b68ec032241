//! Which symbols refer to which, and so why each was emitted.
//!
//! This reports what is in the IR. It is not clang's semantic analysis, which ran before there was any.

pub mod captures;

mod comdats;
mod neighborhood;
mod pairing;
mod reach;
mod read;
mod why;

use std::ops::Index;
use std::sync::Arc;

use cfgscope_ir::{GlobalId, Module, Name};
pub use pairing::{Side, is_device};
pub use reach::{Follow, Reach, Wave};
pub use why::{ChainLink, Why};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(usize);

impl SymbolId {
    /// A small number, for indexing dense tables.
    pub fn index(self) -> usize {
        self.0
    }
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub id: SymbolId,
    /// A position in [`SymbolGraph::modules`].
    pub module: usize,
    pub global: GlobalId,
    pub name: Name,
    /// With parameters. A name that is not mangled stays as it is, and a number gets its `@`.
    pub demangled: String,
    /// The qualified name alone.
    pub short_name: String,
    pub kind: SymbolKind,
    pub is_defined: bool,
    /// A definition that cannot be discarded, even if nothing refers to it.
    pub is_root: bool,
    /// Where a function is defined, in a graph of a host and a device module.
    pub side: Option<Side>,
    /// The same function in the other module, or the kernel and the stub that launches it.
    pub partner: Option<SymbolId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Function,
    Kernel,
    Intrinsic,
    Vtable,
    Variable,
    Alias,
}

impl SymbolKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Kernel => "kernel",
            Self::Intrinsic => "intrinsic",
            Self::Vtable => "vtable",
            Self::Variable => "variable",
            Self::Alias => "alias",
        }
    }

    pub fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::Kernel | Self::Intrinsic)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub from: SymbolId,
    pub to: SymbolId,
    pub kind: ReferenceKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReferenceKind {
    Call,
    /// Any other mention in a function.
    Address,
    /// A slot of a vtable.
    Vtable,
    Initializer,
    Alias,
    Personality,
    /// Both are in one comdat, which is kept or dropped whole.
    Comdat,
}

impl ReferenceKind {
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What stands between the two symbols in a sentence.
    pub fn verb(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Call => ("call", "calls"),
            Self::Address => ("address", "takes the address of"),
            Self::Vtable => ("vtable", "has a slot for"),
            Self::Initializer => ("initializer", "is initialised with"),
            Self::Alias => ("alias", "is an alias of"),
            Self::Personality => ("personality", "has the personality"),
            Self::Comdat => ("comdat", "shares a comdat with"),
        }
    }
}

/// The symbols of one module, or of a host and a device module. No reference crosses between two.
pub struct SymbolGraph {
    modules: Vec<Arc<Module>>,
    symbols: Vec<Symbol>,
    /// By symbol, in the order of the text, and once for each target and kind.
    outgoing: Vec<Vec<Reference>>,
    incoming: Vec<Vec<Reference>>,
    by_calls: Reach,
    by_all: Reach,
}

impl Index<SymbolId> for SymbolGraph {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0]
    }
}

impl SymbolGraph {
    /// Parses every body, so it takes a moment in a large module.
    pub fn of(module: &Arc<Module>) -> Self {
        Self::of_modules(vec![module.clone()])
    }

    /// A CUDA or HIP host module and its device module, in either order. The host comes first in
    /// the graph. `None` unless exactly one of them [is for a device](is_device).
    pub fn paired(one: &Arc<Module>, other: &Arc<Module>) -> Option<Self> {
        let modules = match (is_device(one), is_device(other)) {
            (false, true) => [one, other],
            (true, false) => [other, one],
            _ => return None,
        };
        let mut graph = Self::of_modules(modules.map(Arc::clone).into());
        pairing::pair(&mut graph.symbols);
        Some(graph)
    }

    fn of_modules(modules: Vec<Arc<Module>>) -> Self {
        let (mut symbols, mut outgoing) = (Vec::new(), Vec::new());
        for (position, module) in modules.iter().enumerate() {
            read::module(module, position, &mut symbols, &mut outgoing);
        }
        comdats::link(&modules, &symbols, &mut outgoing);
        let mut incoming = vec![Vec::new(); symbols.len()];
        outgoing.iter().flatten().for_each(|reference| incoming[reference.to.0].push(*reference));
        let [by_calls, by_all] =
            [Follow::Calls, Follow::All].map(|follow| Reach::of(&symbols, &outgoing, follow));
        Self { modules, symbols, outgoing, incoming, by_calls, by_all }
    }

    pub fn modules(&self) -> &[Arc<Module>] {
        &self.modules
    }

    /// Indexed by [`SymbolId::index`].
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    pub fn references_from(&self, symbol: SymbolId) -> &[Reference] {
        &self.outgoing[symbol.0]
    }

    pub fn references_to(&self, symbol: SymbolId) -> &[Reference] {
        &self.incoming[symbol.0]
    }

    pub fn reach(&self, follow: Follow) -> &Reach {
        match follow {
            Follow::Calls => &self.by_calls,
            Follow::All => &self.by_all,
        }
    }

    /// Whether this is a function that is emitted and kept alive, but that no chain of calls reaches.
    pub fn is_missed_by_calls(&self, id: SymbolId) -> bool {
        let is_emitted = self[id].kind.is_function() && self[id].is_defined;
        is_emitted && self.by_all.wave_of(id).is_some() && self.by_calls.wave_of(id).is_none()
    }
}
