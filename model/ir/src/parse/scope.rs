//! The names of one function, which may be used before they are defined.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::{Block, BlockId, Name, Origin, Problem, ProblemKind, Span, ValueId, ValueInfo};

#[derive(Default)]
pub(super) struct Scope {
    pub values: Vec<ValueInfo>,
    pub blocks: Vec<Block>,
    pub problems: Vec<Problem>,
    /// The number that the next unnamed block or value takes.
    next_number: u32,
    value_ids: FxHashMap<Name, ValueId>,
    block_ids: FxHashMap<Name, BlockId>,
}

impl Scope {
    pub(super) fn use_value(&mut self, name: Name, span: Span) -> ValueId {
        match self.value_ids.entry(name) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let name = Some(new.key().clone());
                self.values.push(ValueInfo { name, origin: Origin::Undefined(span) });
                *new.insert(ValueId::at(self.values.len() - 1))
            }
        }
    }

    pub(super) fn use_block(&mut self, name: Name, span: Span) -> BlockId {
        let known = self.block_ids.get(&name).copied();
        known.unwrap_or_else(|| {
            let id = self.add_block(name.clone(), Origin::Undefined(span));
            self.block_ids.insert(name, id);
            id
        })
    }

    /// Gives an id that no name leads to.
    pub(super) fn add_value(&mut self, name: Option<Name>, span: Span) -> ValueId {
        self.values.push(ValueInfo { name, origin: Origin::Source(span) });
        ValueId::at(self.values.len() - 1)
    }

    fn add_block(&mut self, name: Name, origin: Origin<BlockId>) -> BlockId {
        let id = BlockId::at(self.blocks.len());
        self.blocks.push(Block { id, name, origin, insts: Vec::new() });
        id
    }

    /// Defines a value. One with no name takes the next number.
    pub(super) fn define_value(&mut self, name: Option<Name>, span: Span) -> ValueId {
        let name = self.claim(name, span);
        let id = self.use_value(name.clone(), span);
        match &mut self.values[id.index()].origin {
            origin @ Origin::Undefined(_) => *origin = Origin::Source(span),
            _ => return self.add_value(Some(name), span),
        }
        id
    }

    pub(super) fn define_block(&mut self, name: Option<Name>, span: Span) -> BlockId {
        let name = self.claim(name, span);
        let id = self.use_block(name.clone(), span);
        match &mut self.blocks[id.index()].origin {
            origin @ Origin::Undefined(_) => *origin = Origin::Source(span),
            _ => return self.add_block(name, Origin::Source(span)),
        }
        id
    }

    fn is_value(&self, name: &Name) -> bool {
        let origin = self.value_ids.get(name).map(|id| self.values[id.index()].origin);
        matches!(origin, Some(Origin::Source(_)))
    }

    fn is_block(&self, name: &Name) -> bool {
        let origin = self.block_ids.get(name).map(|id| self.blocks[id.index()].origin);
        matches!(origin, Some(Origin::Source(_)))
    }

    /// Checks that a name is free. Blocks and values share one namespace and one numbering.
    fn claim(&mut self, name: Option<Name>, span: Span) -> Name {
        let is_empty = |name: &Name| matches!(name, Name::Named(text) if text.is_empty());
        let name = name.filter(|name| !is_empty(name)).unwrap_or(Name::Numbered(self.next_number));
        if self.is_value(&name) || self.is_block(&name) {
            self.report(ProblemKind::DuplicateName, span, format!("%{name} is defined twice"));
        } else if matches!(name, Name::Numbered(number) if number < self.next_number) {
            let message =
                format!("%{name} is out of order: expected %{} or higher", self.next_number);
            self.report(ProblemKind::Misnumbered, span, message);
        }
        if let Name::Numbered(number) = name {
            self.next_number = self.next_number.max(number.saturating_add(1));
        }
        name
    }

    pub(super) fn report(&mut self, kind: ProblemKind, span: Span, message: String) {
        self.problems.push(Problem { kind, span, message });
    }

    /// Reports the names that were never defined, unless a broken statement mentions them, where
    /// a label may have been taken for a value. Gives the lowest number above all in use.
    pub(super) fn finish(&mut self, broken: &[Span]) -> u32 {
        let values = self.values.iter().filter_map(|value| match (&value.name, value.origin) {
            (Some(name), Origin::Undefined(span)) => {
                Some((ProblemKind::UndefinedValue, name, span))
            }
            _ => None,
        });
        let labels = self.blocks.iter().filter_map(|block| match block.origin {
            Origin::Undefined(span) => Some((ProblemKind::UndefinedLabel, &block.name, span)),
            _ => None,
        });
        let (mut problems, mut next_number) = (Vec::new(), self.next_number);
        for (kind, name, span) in values.chain(labels) {
            if let Name::Numbered(number) = name {
                next_number = next_number.max(number.saturating_add(1));
            }
            let earlier =
                &broken[..broken.partition_point(|it| it.range().start <= span.range().start)];
            if earlier.last().is_some_and(|it| it.range().contains(&span.range().start)) {
                continue;
            }
            let message = match kind {
                ProblemKind::UndefinedValue if self.is_block(name) => {
                    format!("%{name} is a block, not a value")
                }
                ProblemKind::UndefinedValue => format!("%{name} is used but never defined"),
                _ if self.is_value(name) => format!("%{name} is a value, not a block"),
                _ => format!("there is no block %{name}"),
            };
            problems.push(Problem { kind, span, message });
        }
        self.problems.append(&mut problems);
        self.problems.sort_by_key(|problem| problem.span);
        next_number
    }
}
