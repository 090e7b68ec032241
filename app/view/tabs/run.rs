//! One run of the interpreter.

use cfgscope_annotations::Tone;
use cfgscope_interpreter::{Inputs, follow};

use super::{Control, ControlKind, Mode, Tab, TabFlags, TabInput};
use crate::document::{Document, Error, Kind};
use crate::view::steps::TabContent;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct RunTab {
    pub seed: u64,
    /// Chosen inputs, such as `%n=3`, separated by spaces or commas.
    pub choices: String,
}

impl Tab for RunTab {
    fn title(&self, _kind: Kind) -> Option<&'static str> {
        Some("Run")
    }

    /// A choice that cannot be taken is reported, and left to the seed.
    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error> {
        let function = &input.document.body(input.id()?)?.function;
        let mut inputs = Inputs::seeded(self.seed);
        let choices = self.choices.split([' ', ',']).filter(|choice| !choice.is_empty());
        let refusals: Vec<String> =
            choices.filter_map(|choice| inputs.choose(function, choice).err()).collect();
        let content = TabContent::of_trace(follow(function, &inputs));
        Ok(if refusals.is_empty() {
            content
        } else {
            content.with_notice(Tone::Warning, refusals.join("\n"))
        })
    }

    fn controls(&self, _document: &Document) -> Vec<Control> {
        let seed = self.seed;
        let with_text = Box::new(move |choices| Self { seed, choices }.into());
        let field = ControlKind::Field { text: self.choices.clone(), with_text };
        let next = Self { seed: seed.wrapping_add(1), ..self.clone() };
        vec![
            Control::new("Inputs, such as n=3 entry=throw", field),
            Control::button("Another run", next).hint(format!("This one has seed {seed}")),
        ]
    }

    fn flag(&self) -> Option<(&'static str, &'static str)> {
        Some(("run", "One run of the interpreter"))
    }

    fn is_implied_by(&self, flags: &TabFlags) -> bool {
        !flags.choices.is_empty()
    }

    fn with_flags(&self, flags: &TabFlags) -> Option<Mode> {
        Some(Self { seed: flags.seed, choices: flags.choices.join(" ") }.into())
    }
}
