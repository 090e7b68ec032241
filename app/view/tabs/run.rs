//! One run of the interpreter.

use cfgscope_annotations::Tone;
use cfgscope_interpreter::{Inputs, follow};
use cfgscope_ir::Function;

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
        let (inputs, refusals) = self.inputs(function);
        let content = TabContent::of_trace(follow(function, &inputs));
        Ok(if refusals.is_empty() {
            content
        } else {
            content.with_notice(Tone::Warning, refusals.join("\n"))
        })
    }

    fn controls(&self, _document: &Document) -> Vec<Control> {
        self.controls_for("Inputs, such as n=3 entry=throw", Mode::Run)
    }

    fn flag(&self) -> Option<(&'static str, &'static str)> {
        Some(("run", "One run of the interpreter"))
    }

    fn is_implied_by(&self, flags: &TabFlags) -> bool {
        !flags.choices.is_empty()
    }

    fn with_flags(&self, flags: &TabFlags) -> Option<Mode> {
        Some(Self::of_flags(flags).into())
    }
}

impl RunTab {
    pub(super) fn of_flags(flags: &TabFlags) -> Self {
        Self { seed: flags.seed, choices: flags.choices.join(" ") }
    }

    /// With the reason for each choice that cannot be taken.
    pub(super) fn inputs(&self, function: &Function) -> (Inputs, Vec<String>) {
        let mut inputs = Inputs::seeded(self.seed);
        let choices = self.choices.split([' ', ',']).filter(|choice| !choice.is_empty());
        let refusals = choices.filter_map(|choice| inputs.choose(function, choice).err()).collect();
        (inputs, refusals)
    }

    /// For any tab that has these switches.
    pub(super) fn controls_for(
        &self,
        prompt: &str,
        mode: impl Fn(Self) -> Mode + 'static,
    ) -> Vec<Control> {
        let seed = self.seed;
        let next = mode(Self { seed: seed.wrapping_add(1), ..self.clone() });
        let with_text = Box::new(move |choices| mode(Self { seed, choices }));
        vec![
            Control::new(prompt, ControlKind::Field { text: self.choices.clone(), with_text }),
            Control::button("Another run", next).hint(format!("This one has seed {seed}")),
        ]
    }
}
