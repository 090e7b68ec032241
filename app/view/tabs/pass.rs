//! A tab for each pass, made from the pass's description.

use cfgscope_passes::{Options, Pass, Replay, Setting, Switch};
use cfgscope_practice::Topic;

use super::{Action, Control, ControlKind, Tab, TabInput};
use crate::document::{Document, Error, Kind, Request};
use crate::view::LAST_STEP;
use crate::view::names::Numbering;
use crate::view::steps::TabContent;

/// The function as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InputTab;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PassTab {
    pub pass: Pass,
    pub options: Options,
}

/// From a pass's result to that of the user's `opt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LlvmCheckTab(pub PassTab);

impl Tab for InputTab {
    fn title(&self, _kind: Kind) -> Option<&'static str> {
        None
    }

    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error> {
        input.trace(&Request::Input).map(TabContent::of_trace)
    }

    fn request(&self) -> Option<Request> {
        Some(Request::Input)
    }
}

impl Tab for PassTab {
    fn title(&self, _kind: Kind) -> Option<&'static str> {
        Some(self.pass.title())
    }

    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error> {
        let trace = input.trace(&Request::Pass(self.pass, self.options))?;
        let Some(replay) = self.options.replay else { return Ok(TabContent::of_trace(trace)) };
        let options = self.with(|options| options.replay = None).options;
        let correct = self.pass.trace(trace.input(), &options, input.progress);
        let parting = trace.first_difference(&correct);
        Ok(TabContent::of_two_runs([trace, correct], [replay.title(), "Correct run"], parting))
    }

    fn controls(&self, _document: &Document) -> Vec<Control> {
        let switches = self.pass.switches().iter().flat_map(|switch| self.switch(switch));
        let replays = Replay::ALL.iter().rev().filter(|replay| replay.pass() == self.pass);
        let practice = Topic::of(self.pass).map(|topic| {
            Control::new("Do it yourself", ControlKind::Button(Action::Practise(topic)))
                .hint("Do this pass by hand on this function, and have each move judged")
        });
        let check = Control::button("Check against LLVM", LlvmCheckTab(*self))
            .hint("Runs the real pass in your opt, and compares the results");
        let check =
            (self.pass.in_llvm().is_some() && self.options.replay.is_none()).then_some(check);
        switches
            .chain(replays.map(|replay| self.replay(*replay)))
            .chain(practice)
            .chain(check)
            .collect()
    }

    fn request(&self) -> Option<Request> {
        Some(Request::Pass(self.pass, self.options))
    }

    fn has_two_runs(&self) -> bool {
        self.options.replay.is_some()
    }
}

impl PassTab {
    pub(super) fn of(pass: Pass) -> Self {
        Self { pass, options: Options::default() }
    }

    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    fn switch(self, switch: &Switch) -> Vec<Control> {
        match switch.setting {
            Setting::Toggle { title, hint, field } => {
                let is_on = *field(&mut { self.options });
                let flipped = self.with(|options| *field(options) = !is_on).into();
                vec![Control::new(title, ControlKind::Checkbox { is_on, flipped }).hint(hint)]
            }
            Setting::OneOf(alternatives) => alternatives
                .iter()
                .map(|it| Control::choice(it.title, self.with(it.choose)))
                .collect(),
        }
    }

    fn replay(self, replay: Replay) -> Control {
        let is_on = self.options.replay == Some(replay);
        let flipped = self.with(|options| options.replay = (!is_on).then_some(replay)).into();
        let title = format!("Replay {} bug", replay.name());
        Control::new(title, ControlKind::Checkbox { is_on, flipped })
            .hint("A reconstruction of a fault of LLVM's, beside the correct run")
    }
}

impl Tab for LlvmCheckTab {
    fn title(&self, kind: Kind) -> Option<&'static str> {
        self.0.title(kind)
    }

    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error> {
        let trace = input.trace(&Request::AgainstLlvm(self.0.pass, self.0.options))?;
        Ok(TabContent::of_trace(trace).numbered(Numbering::Results))
    }

    fn controls(&self, _document: &Document) -> Vec<Control> {
        vec![Control::button("Back to the steps", self.0)]
    }

    fn request(&self) -> Option<Request> {
        Some(Request::AgainstLlvm(self.0.pass, self.0.options))
    }

    fn opening_step(&self, _kind: Kind) -> usize {
        LAST_STEP
    }
}
