//! A reduction, step by step.

use cfgscope_annotations::Tone;
use cfgscope_check::{Code, Severity};
use cfgscope_reduce::Symptom;
use cfgscope_trace::Progress;

use super::{Control, ControlKind, Tab, TabInput};
use crate::document::reduce::{self, Fault, Question};
use crate::document::{Document, Error, Kind, Request};
use crate::view::steps::TabContent;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ReduceTab {
    /// A finding's code. If it is empty, the function's gravest finding is kept, or with a
    /// pipeline its crash.
    pub finding: String,
    /// An `opt -passes=` pipeline that goes wrong. If it is empty, no tool is run.
    pub pipeline: String,
    /// Whether it is the behaviour that the pipeline gets wrong.
    pub is_behaviour: bool,
}

impl ReduceTab {
    /// The question that the fields ask, or a sentence on what to put in them.
    fn question(&self, gravest: Option<Code>) -> Result<Question, String> {
        const NOTHING: &str = "This function has no error or warning to keep. Name a finding, or an opt pipeline that goes wrong.";
        let (name, pipeline) = (self.finding.trim(), self.pipeline.trim());
        let code = Code::ALL.iter().copied().find(|code| code.name() == name);
        if code.is_none() && !name.is_empty() {
            return Err(format!("No finding has the code `{name}`."));
        }
        if pipeline.is_empty() {
            return code.or(gravest).map(Question::Finding).ok_or_else(|| NOTHING.into());
        }
        let symptom =
            self.is_behaviour.then_some(Symptom::Behaviour).or(code.map(Symptom::Finding));
        Ok(Question::Pipeline(pipeline.into(), symptom.map_or(Fault::Crash, Fault::Output)))
    }
}

impl Tab for ReduceTab {
    fn title(&self, _kind: Kind) -> Option<&'static str> {
        Some("Reduce")
    }

    /// A finding is kept in the chosen function, and a pipeline's fault wherever it is.
    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error> {
        let unreduced = |tone, text: String| {
            Ok(TabContent::of_trace(input.trace(&Request::Input)?).with_notice(tone, text))
        };
        let body = input.document.body(input.id()?)?;
        let gravest = body.findings().into_iter().find(|it| it.severity > Severity::Note);
        let question = match self.question(gravest.map(|finding| finding.code)) {
            Ok(question) => question,
            Err(advice) => return unreduced(Tone::Info, advice),
        };
        let (module, name) = (&body.source.standalone(), body.function.name());
        let only = matches!(question, Question::Finding(_)).then_some(name);
        let reduced =
            match reduce::reduce(module, only, &question, input.tools, input.progress, |_| ()) {
                Ok(reduced) => reduced,
                Err(error) => return unreduced(Tone::Warning, error.to_string()),
            };
        // The steps so far are shown even after cancelling.
        let shown = reduced.function().unwrap_or_else(|| name.clone());
        let Some(trace) = reduced.reduction.trace(&shown, &Progress::default()) else {
            return unreduced(Tone::Info, "The fault needs no function.".into());
        };
        let [before, after] = reduced.reduction.sizes();
        let lead =
            if reduced.reduction.is_cancelled() { "Stopped after reducing" } else { "Reduced" };
        let text = format!("{lead} {before} to {after}. {}", reduced.evidence.message);
        Ok(TabContent::of_trace(trace).with_notice(Tone::Info, text))
    }

    fn controls(&self, _document: &Document) -> Vec<Control> {
        let field = |title, text: &str, set: fn(Self, String) -> Self| {
            let tab = self.clone();
            let with_text = Box::new(move |text| set(tab.clone(), text).into());
            Control::new(title, ControlKind::Field { text: text.into(), with_text })
        };
        let mut controls = vec![
            field("Finding to keep", &self.finding, |tab, finding| Self { finding, ..tab }),
            field("opt pipeline that goes wrong", &self.pipeline, |tab, pipeline| Self {
                pipeline,
                ..tab
            }),
        ];
        if !self.pipeline.is_empty() {
            let flipped = Self { is_behaviour: !self.is_behaviour, ..self.clone() }.into();
            let kind = ControlKind::Checkbox { is_on: self.is_behaviour, flipped };
            controls.push(
                Control::new("Behaviour", kind).hint("Keeps a run on which its output differs"),
            );
        }
        controls
    }

    fn flag(&self) -> Option<(&'static str, &'static str)> {
        Some(("reduction", "The steps that shrink a function to its gravest finding"))
    }
}
