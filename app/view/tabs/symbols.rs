//! The module's reference graph, with a walk from its roots.

use std::sync::Arc;

use cfgscope_diagram::Item;
use cfgscope_scene::SymbolView;
use cfgscope_symbols::{Follow, SymbolGraph};

use super::{Control, FunctionChoice, Mode, Tab, TabFlags, TabInput};
use crate::document::{Document, Error, Kind};
use crate::view::LAST_STEP;
use crate::view::steps::{Graph, Steps, TabContent};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SymbolsTab {
    pub calls_only: bool,
    /// The raw name of the symbol whose chain is shown.
    pub chosen: Option<String>,
}

impl Tab for SymbolsTab {
    fn title(&self, _kind: Kind) -> Option<&'static str> {
        Some("Symbols")
    }

    fn content(&self, TabInput { document, .. }: &TabInput<'_>) -> Result<TabContent, Error> {
        let graph = document.symbols().clone();
        let follow = if self.calls_only { Follow::Calls } else { Follow::All };
        let mut view = SymbolView { follow, ..SymbolView::default() };
        if let Some(query) = &self.chosen {
            let absent = || Error::Absent(format!("{} has no symbol `{query}`", document.name()));
            view.selection = Some(*graph.find(query).first().ok_or_else(absent)?);
        }
        Ok(TabContent::new(Walk { graph, view }))
    }

    fn controls(&self, _document: &Document) -> Vec<Control> {
        let clear = Control::button("Clear the chain", Self { chosen: None, ..*self });
        let follow =
            |title, calls_only| Control::choice(title, Self { calls_only, ..self.clone() });
        let clear = self.chosen.is_some().then_some(clear);
        clear
            .into_iter()
            .chain([follow("Calls only", true), follow("All references", false)])
            .collect()
    }

    fn function_choice(&self) -> FunctionChoice {
        FunctionChoice::WholeModule
    }

    fn opening_step(&self, _kind: Kind) -> usize {
        LAST_STEP
    }

    fn choosing(&self, symbol: &str) -> Option<Mode> {
        Some(Self { chosen: Some(symbol.into()), ..*self }.into())
    }

    fn flag(&self) -> Option<(&'static str, &'static str)> {
        Some(("symbols", "The module's reference graph"))
    }

    fn is_implied_by(&self, flags: &TabFlags) -> bool {
        flags.calls_only || flags.symbol.is_some()
    }

    fn with_flags(&self, flags: &TabFlags) -> Option<Mode> {
        Some(Self { calls_only: flags.calls_only, chosen: flags.symbol.clone() }.into())
    }
}

/// A step for each wave of the walk, and one for its result.
struct Walk {
    graph: Arc<SymbolGraph>,
    view: SymbolView,
}

impl Walk {
    fn at(&self, wave: usize) -> SymbolView {
        SymbolView { wave: Some(wave), ..self.view }
    }
}

impl Steps for Walk {
    fn count(&self) -> usize {
        self.view.last_position(&self.graph) + 1
    }

    fn phase(&self, _step: usize) -> &'static str {
        "reach"
    }

    fn subjects(&self, step: usize) -> Vec<Item> {
        self.at(step).news(&self.graph)
    }

    fn graph(&self, step: usize) -> Graph<'_> {
        self.at(step).diagram(&self.graph).into()
    }

    fn symbol(&self, item: Item) -> Option<String> {
        Some(SymbolView::symbol_at(&self.graph, item)?.name.raw().into_owned())
    }
}
