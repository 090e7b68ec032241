//! The blocks that a function makes, or the block whose body it is.

use cfgscope_diagram::{Diagram, Item};
use cfgscope_scene::captures_diagram;
use cfgscope_symbols::captures;

use super::{FunctionChoice, Tab, TabInput};
use crate::document::{Error, Kind};
use crate::view::steps::{Graph, Steps, TabContent};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CapturesTab;

impl Tab for CapturesTab {
    fn title(&self, _kind: Kind) -> Option<&'static str> {
        Some("Captures")
    }

    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error> {
        let function = &input.document.body(input.id()?)?.function;
        let maker = captures::nearest_maker(function);
        let maker = maker.as_ref().unwrap_or(function);
        Ok(TabContent::new(Literals(captures_diagram(maker, &captures::literals(maker)))))
    }

    fn function_choice(&self) -> FunctionChoice {
        FunctionChoice::MostActive(captures::activity)
    }

    fn flag(&self) -> Option<(&'static str, &'static str)> {
        Some(("captures", "The fields of each block literal"))
    }
}

struct Literals(Diagram);

impl Steps for Literals {
    fn count(&self) -> usize {
        1
    }

    /// Lessons may name it.
    fn phase(&self, _step: usize) -> &'static str {
        "reach"
    }

    fn subjects(&self, _step: usize) -> Vec<Item> {
        Vec::new()
    }

    fn graph(&self, _step: usize) -> Graph<'_> {
        self.0.clone().into()
    }
}
