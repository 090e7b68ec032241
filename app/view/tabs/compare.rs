//! Two versions of a function, or a log's many: what changed, and a run on which they differ.

use cfgscope_annotations::Tone;
use cfgscope_interpreter::{self as interpreter, DEFAULT_RUNS, Difference, Verdict};
use cfgscope_ir::Function;

use super::{Action, Control, ControlKind, Tab, TabInput};
use crate::document::{Document, Error, Evidence, Kind, Request};
use crate::view::names::Numbering;
use crate::view::steps::TabContent;
use crate::view::{LAST_STEP, NamedIn};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ChangesTab;

/// A log's timeline, in which each later step shows all that has changed since this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SinceTab {
    pub step: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BehaviourTab;

impl Tab for ChangesTab {
    fn title(&self, kind: Kind) -> Option<&'static str> {
        Some(if kind == Kind::Log { "Timeline" } else { "Compare" })
    }

    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error> {
        const ALONE: &str =
            "There is nothing to compare with yet. Open two files, a patch or a pass log.";
        let content =
            TabContent::of_trace(input.trace(&Request::Changes)?).numbered(Numbering::Timeline);
        let is_alone = input.document.kind() == Kind::Module;
        Ok(if is_alone { content.with_notice(Tone::Info, ALONE) } else { content })
    }

    fn controls(&self, document: &Document) -> Vec<Control> {
        if document.kind() == Kind::Module {
            let file = Control::new(
                "Compare with a later file…",
                ControlKind::MainButton(Action::AskForLaterFile),
            );
            let pipeline =
                Control::new("Run an opt pipeline…", ControlKind::Button(Action::AskForPipeline));
            let within = Control::new(
                "Compare @src with @tgt",
                ControlKind::Button(Action::CompareSourceWithTarget),
            );
            return [file, pipeline]
                .into_iter()
                .chain(document.has_source_and_target().then_some(within))
                .collect();
        }
        let mut controls = vec![
            Control::choice("Changes", Self),
            Control::choice("Behaviour", BehaviourTab)
                .hint("Looks for a run on which the versions differ"),
        ];
        let onward = Control::button("On to the machine passes", super::MachineTab);
        controls.extend(document.has_machine_ir().then_some(onward));
        controls
    }

    fn request(&self) -> Option<Request> {
        Some(Request::Changes)
    }

    fn opening_step(&self, kind: Kind) -> usize {
        if kind == Kind::Pair { LAST_STEP } else { 0 }
    }
}

impl Tab for SinceTab {
    fn title(&self, kind: Kind) -> Option<&'static str> {
        ChangesTab.title(kind)
    }

    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error> {
        match input.document.trace_log(input.id()?, Some(self.step), input.progress) {
            Some(trace) => Ok(TabContent::of_trace(trace).numbered(Numbering::Timeline)),
            None => ChangesTab.content(input),
        }
    }

    fn controls(&self, document: &Document) -> Vec<Control> {
        let mut controls = ChangesTab.controls(document);
        controls.insert(0, Control::choice(&format!("Since step {}", self.step), *self));
        controls
    }

    fn request(&self) -> Option<Request> {
        ChangesTab.request()
    }
}

impl Tab for BehaviourTab {
    fn title(&self, kind: Kind) -> Option<&'static str> {
        ChangesTab.title(kind)
    }

    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error> {
        let (document, id) = (input.document, input.id()?);
        let inquiry = document.blame(id, Some(DEFAULT_RUNS), input.progress);
        if let Some(blame) = inquiry.behaviour()
            && let Evidence::Run { difference, bodies } = &blame.evidence
        {
            let functions = bodies.each_ref().map(|body| &body.function);
            let content = two_runs(difference, functions, format!("Verdict: differs. {blame}"));
            let earlier = document.timeline(id).into_iter();
            let earlier = earlier.take_while(|it| it.dump.number < blame.version.dump.number);
            let step = earlier.enumerate().filter(|(_, it)| !it.is_fragment()).last();
            return Ok(content.numbered(Numbering::Of(NamedIn::Step(step.map_or(0, |it| it.0)))));
        }
        let (Kind::Pair | Kind::Log, [Some(before), Some(after)]) =
            (document.kind(), document.sides(id))
        else {
            let content = TabContent::of_trace(input.trace(&Request::Input)?);
            return Ok(
                content.with_notice(Tone::Info, "There is only one version of this function.")
            );
        };
        let (before, after) = (&before.function, &after.function);
        let verdict = interpreter::behaviour(before, after, DEFAULT_RUNS, input.progress);
        let verdict = document.qualified(id, verdict, || inquiry);
        let text = format!("Verdict: {verdict}");
        let Verdict::Differs(difference) = &verdict else {
            let trace = cfgscope_analysis::input_trace(after);
            return Ok(TabContent::of_trace(trace).with_notice(Tone::Info, text));
        };
        Ok(two_runs(difference, [before, after], text).numbered(Numbering::Of(NamedIn::Step(0))))
    }

    fn controls(&self, document: &Document) -> Vec<Control> {
        ChangesTab.controls(document)
    }

    fn has_two_runs(&self) -> bool {
        true
    }

    fn flag(&self) -> Option<(&'static str, &'static str)> {
        Some(("behaviour", "A run on which the two versions differ"))
    }
}

fn two_runs(
    difference: &Difference,
    [before, after]: [&Function; 2],
    notice: String,
) -> TabContent {
    let runs = difference.traces(before, after);
    let parting = Some(runs[0].last_index());
    TabContent::of_two_runs(runs, ["Before", "After"], parting).with_notice(Tone::Error, notice)
}
