//! The views that are not of a control-flow graph: symbols, and block captures.

use std::sync::Arc;

use cfgscope_diagram::{Diagram, Item};
use cfgscope_ir::Function;
use cfgscope_scene::{SymbolView, captures_diagram};
use cfgscope_symbols::{Follow, SymbolGraph, captures};

use crate::document::{Document, Error};

pub(super) enum Diagrams {
    /// A step for each wave of the walk from the roots, and one for its result.
    Symbols {
        graph: Arc<SymbolGraph>,
        view: SymbolView,
    },
    Captures(Box<Diagram>),
}

impl Diagrams {
    pub(super) fn of_symbols(
        document: &Document,
        calls_only: bool,
        chosen: Option<&str>,
    ) -> Result<Self, Error> {
        let graph = document.symbols().clone();
        let mut view = SymbolView::default();
        view.follow = if calls_only { Follow::Calls } else { Follow::All };
        if let Some(query) = chosen {
            let absent = || Error::Absent(format!("{} has no symbol `{query}`", document.name()));
            view.selection = Some(*graph.find(query).first().ok_or_else(absent)?);
        }
        Ok(Self::Symbols { graph, view })
    }

    /// The blocks that a function makes, or the block whose body it is.
    pub(super) fn of_captures(function: &Function) -> Self {
        let maker = captures::nearest_maker(function);
        let maker = maker.as_ref().unwrap_or(function);
        Self::Captures(Box::new(captures_diagram(maker, &captures::literals(maker))))
    }

    pub(super) fn count(&self) -> usize {
        match self {
            Self::Symbols { graph, view } => view.last_position(graph) + 1,
            Self::Captures(_) => 1,
        }
    }

    pub(super) fn diagram(&self, step: usize) -> Diagram {
        match self {
            Self::Symbols { graph, view } => at_wave(*view, step).diagram(graph),
            Self::Captures(diagram) => Diagram::clone(diagram),
        }
    }

    /// What a step adds to the one before.
    pub(super) fn news(&self, step: usize) -> Vec<Item> {
        match self {
            Self::Symbols { graph, view } => at_wave(*view, step).news(graph),
            Self::Captures(_) => Vec::new(),
        }
    }

    /// The raw name of the global that an item stands for.
    pub(super) fn symbol(&self, item: Item) -> Option<String> {
        let Self::Symbols { graph, .. } = self else { return None };
        Some(SymbolView::symbol_at(graph, item)?.name.raw().into_owned())
    }
}

fn at_wave(mut view: SymbolView, wave: usize) -> SymbolView {
    view.wave = Some(wave);
    view
}
