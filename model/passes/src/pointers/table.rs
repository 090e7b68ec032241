//! The types of a whole module, as rows.

use std::fmt;
use std::sync::Arc;

use cfgscope_ir::{Global, GlobalId, GlobalKind, Module, Name, Type};
use rustc_hash::FxHashSet;

use super::facts::{Facts, Role};
use super::shape::Node;
use super::{Bytes, Inference, Mode, cache};

pub struct TypeTable {
    module: Arc<Module>,
    inference: Arc<Inference>,
}

/// It displays as the function or `-`, the value and the type, with tabs between them.
#[derive(Clone, Copy)]
pub struct TypeRow<'a> {
    table: &'a TypeTable,
    node: Node,
}

impl TypeTable {
    pub fn of(module: &Arc<Module>, mode: Mode) -> Self {
        Self { module: module.clone(), inference: cache::of_module(module, mode) }
    }

    /// Variables and aliases, then each function with its pointers, then the constant expressions
    /// and undeclared functions that instructions use.
    pub fn rows(&self) -> impl Iterator<Item = TypeRow<'_>> {
        let (facts, globals) = (&self.inference.facts, self.module.globals());
        let mentions =
            facts.globals.iter().flat_map(|nodes| &nodes.mentions).map(|(_, node)| *node);
        let mut mentioned = FxHashSet::default();
        let mut others: Vec<Node> = mentions.filter(|node| mentioned.insert(*node)).collect();
        others.retain(|node| {
            matches!(facts.role(*node), Role::Expression(_)) || facts.undeclared.contains_key(node)
        });

        let is_listed = move |global: &&Global| match global.kind {
            GlobalKind::Variable { .. } => true,
            GlobalKind::Function(_) => false,
            // The DirectX analysis only meets an alias as an operand.
            _ => {
                self.inference.mode == Mode::Flow
                    || mentioned.contains(&Facts::global_node(global.id))
            }
        };
        let variables =
            globals.iter().filter(is_listed).map(|global| self.row(Facts::global_node(global.id)));
        let functions = globals.iter().filter(|global| global.header().is_some());
        variables
            .chain(functions.flat_map(|function| self.rows_of(function.id)))
            .chain(others.into_iter().map(|node| self.row(node)))
    }

    /// A global's own row and, for a function, those of its arguments and instructions.
    pub fn rows_of(&self, global: GlobalId) -> impl Iterator<Item = TypeRow<'_>> {
        let locals =
            self.inference.facts.globals[global.index()].locals.iter().map(|(_, node)| *node);
        std::iter::once(Facts::global_node(global)).chain(locals).map(|node| self.row(node))
    }

    fn row(&self, node: Node) -> TypeRow<'_> {
        TypeRow { table: self, node }
    }
}

impl<'a> TypeRow<'a> {
    /// The function that an argument or instruction is in.
    pub fn function(&self) -> Option<&'a Name> {
        Some(&self.table.module[self.owner()?].name)
    }

    /// `%name`, `@name` or a constant expression.
    pub fn value(&self) -> String {
        let inference = &self.table.inference;
        match inference.facts.role(self.node) {
            Role::Global(name) => format!("@{name}"),
            _ => inference.name(self.node, self.owner()),
        }
    }

    pub fn ty(&self) -> Type {
        self.table.inference.type_of(self.node)
    }

    /// The reason for the first `i8*` in the type, if there is one.
    pub fn bytes(&self) -> Option<Bytes> {
        Some(self.table.inference.bytes_within(self.node).first()?.1)
    }

    /// The evidence for the type, in a sentence or two.
    pub fn explanation(&self) -> String {
        self.table.inference.explain(self.node, self.owner())
    }

    fn owner(&self) -> Option<GlobalId> {
        match self.table.inference.facts.role(self.node) {
            Role::Local(function, _) => Some(*function),
            _ => None,
        }
    }
}

impl fmt::Display for TypeRow<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.function() {
            Some(function) => write!(f, "@{function}")?,
            None => f.write_str("-")?,
        }
        write!(f, "\t{}\t{}", self.value(), self.ty())
    }
}
