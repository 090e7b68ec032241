//! From a finding to its culprit, a reduction, a test and a picture.

mod markdown;

use std::sync::Arc;

use cfgscope_check::{Code, Finding};
use cfgscope_diagram::{Theme, export};
use cfgscope_ir::{Module, Name};
use cfgscope_passes::Overlay;
use cfgscope_reduce::{Size, Symptom};
use cfgscope_trace::Progress;

use super::tabs::ChangesTab;
use super::{Mode, PreparedView, View};
use crate::document::reduce::{self, Fault, Question, Reduced};
use crate::document::{self, Blame, Document, FunctionId};
use crate::host::Tools;

/// All that goes into a bug report.
pub(crate) struct Case {
    pub finding: Finding,
    pub function: Name,
    /// A sentence on the pass that is to blame, or on why there is none.
    pub culprit: String,
    /// The pass, if the log can tell.
    pub pass: Option<String>,
    /// The pipeline that the test runs, and the version of the `opt` that ran it.
    pub run: Option<(String, String)>,
    /// Before and after the reduction.
    pub sizes: [Size; 2],
    pub test: String,
    pub picture: CasePicture,
}

pub(crate) struct CasePicture {
    pub svg: String,
    /// What the pass did to the test, as a diff. It is empty if no pipeline was run.
    pub patch: String,
}

/// A finding at a step of a view.
#[derive(Clone, Debug)]
pub(crate) struct CaseRequest {
    pub finding: Finding,
    pub step: usize,
    /// An `opt -passes=` pipeline that makes the finding. If it is empty, no tool is run.
    pub pipeline: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum CaseError {
    #[error("The finding is in no function.")]
    NoFunction,
    #[error("No pass of this log is to blame for the finding, so there is no pipeline to test.")]
    NoCulprit,
    #[error(
        "The log does not show the whole module before that pass. Make it with `-print-module-scope`."
    )]
    NoInput,
    #[error("The reduction was stopped.")]
    Cancelled,
    #[error(transparent)]
    Reduction(#[from] reduce::Error),
    #[error(transparent)]
    Document(#[from] document::Error),
}

impl Case {
    pub(crate) fn build(
        prepared: &PreparedView,
        CaseRequest { finding, step, pipeline }: CaseRequest,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, CaseError> {
        let (document, code) = (&prepared.document, finding.code);
        let id = prepared.function.ok_or(CaseError::NoFunction)?;
        let inquiry = document.blame(id, None, progress);
        let (blame, function) = (inquiry.of_finding(code), document.function(id).name.clone());
        let pipeline = Some(pipeline.trim()).filter(|pipeline| !pipeline.is_empty());
        let reduced = match pipeline {
            Some(pipeline) => {
                let version = &blame.ok_or(CaseError::NoCulprit)?.version;
                let input = document.input_for(pipeline, version).ok_or(CaseError::NoInput)?;
                reduce_input(&input, &function, pipeline, code, tools, progress)?
            }
            None => {
                let module =
                    faulty_module(prepared, id, step, blame).ok_or(CaseError::NoFunction)?;
                let question = Question::Finding(code);
                reduce::reduce(&module, Some(&function), &question, tools, progress, |_| ())?
            }
        };
        let test = reduced.lit_test(None, progress)?;
        if progress.is_cancelled() {
            return Err(CaseError::Cancelled);
        }
        let version = || tools.opt_version(progress).map_err(reduce::Error::from);
        let run = pipeline.map(|it| version().map(|version| (it.to_owned(), version)));
        let culprit = match blame {
            Some(blame) => blame.to_string(),
            None if document.log().is_some() => "The log shows no pass that is to blame.".into(),
            None => "The finding is in the module itself. To blame a pass, open a log or run a pipeline.".into(),
        };
        Ok(Self {
            picture: picture(&test, code, pipeline, tools, progress)?,
            pass: blame.and_then(|it| it.version.cause.culprit()).map(Into::into),
            run: run.transpose()?,
            sizes: reduced.reduction.sizes(),
            finding,
            function,
            culprit,
            test,
        })
    }
}

/// The module that has the finding: in a log, as the pass that is to blame left it.
fn faulty_module(
    prepared: &PreparedView,
    id: FunctionId,
    step: usize,
    blame: Option<&Blame>,
) -> Option<Arc<Module>> {
    let (document, step) = (&prepared.document, if prepared.has_versions() { step } else { 0 });
    let timeline = document.timeline(id);
    let shown = timeline.get(step).filter(|_| prepared.has_versions());
    match blame.map(|blame| &blame.version).or(shown) {
        Some(version) => document.module_with(version),
        None => Some(prepared.trace()?.step(step).function.module().clone()),
    }
}

/// The function alone is far quicker to reduce, but the fault may need what it calls.
fn reduce_input(
    input: &Arc<Module>,
    function: &Name,
    pipeline: &str,
    code: Code,
    tools: &Tools,
    progress: &Progress,
) -> Result<Reduced, reduce::Error> {
    let question = Question::Pipeline(pipeline.into(), Fault::Output(Symptom::Finding(code)));
    let attempt = |only| reduce::reduce(input, only, &question, tools, progress, |_| ());
    let alone = input.global(function).and_then(|_| attempt(Some(function)).ok());
    alone.map_or_else(|| attempt(None), Ok)
}

/// The finding in the test's module or, with a pipeline, after the pass that makes it.
fn picture(
    test: &str,
    code: Code,
    pipeline: Option<&str>,
    tools: &Tools,
    progress: &Progress,
) -> Result<CasePicture, CaseError> {
    let mut document = Document::from_text("test.ll".into(), test.into())?;
    let mut view = View::default();
    if let Some(pipeline) = pipeline {
        document = document.run_pipeline(pipeline, tools, progress)?;
        view.mode = Mode::from(ChangesTab);
    }
    let step_with_it = |id| match pipeline {
        Some(_) => {
            let dump = document.blame(id, None, progress).of_finding(code)?.version.dump.number;
            document.timeline(id).iter().rposition(|version| version.dump.number <= dump)
        }
        None => document.body(id).ok()?.findings().iter().any(|it| it.code == code).then_some(0),
    };
    let found = document.functions().iter().find_map(|it| Some((it, step_with_it(it.id)?)));
    if let Some((function, step)) = found {
        (view.function, view.step) = (Some(function.name.clone()), step);
    }
    view.appearance.overlays.insert(Overlay::Findings);
    let document = Arc::new(document);
    let prepared =
        PreparedView::build(&document, view.function.as_ref(), &view.mode, tools, progress)?;
    let View { step, appearance, .. } = view;
    let Some((scene, since)) = prepared.scene().zip(step.checked_sub(1)) else {
        let svg = export::svg(&prepared.picture(step, &appearance, Theme::Light));
        return Ok(CasePicture { svg, patch: String::new() });
    };
    let options = prepared.options(scene, step, &appearance, Theme::Light, None);
    Ok(CasePicture {
        svg: export::svg(&scene.picture(step, &options)),
        patch: scene.patch(since, step),
    })
}
