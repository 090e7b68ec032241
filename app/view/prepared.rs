//! A view's slow work, done once: from here, any of its steps is a picture away.

use std::sync::{Arc, OnceLock};

use cfgscope_annotations::{Annotations, Subject, Tone};
use cfgscope_check::{self as check, Finding};
use cfgscope_diagram::{Item, Picture, Theme};
use cfgscope_ir::{Function, Name};
use cfgscope_passes::Overlay;
use cfgscope_scene::{Options, Scene};
use cfgscope_trace::{Progress, Trace};
use rustc_hash::FxHashSet;

use super::names::Numbering;
use super::phases::{self, Chapter, Segment};
use super::steps::{Graph, Steps, TabContent};
use super::tabs::{FunctionChoice, TabInput};
use super::{Appearance, LAST_STEP, Mode, NamedIn, Names, Rival};
use crate::document::{
    Document, Error, FunctionId, Kind, is_usual_in_a_fragment, is_usual_in_a_log,
};
use crate::host::Tools;

pub(crate) struct PreparedView {
    pub document: Arc<Document>,
    /// `None` in a view of the whole module.
    pub function: Option<FunctionId>,
    pub mode: Mode,
    pub rival: Option<Rival>,
    /// Why the steps end where they do, or a verdict.
    pub notice: Option<Notice>,
    pub segments: Vec<Segment>,
    pub chapters: Vec<Chapter>,
    steps: Box<dyn Steps>,
    numbering: Numbering,
    input_findings: OnceLock<Arc<[Finding]>>,
    /// Those that are left once the pass has prepared its input.
    prepared_findings: OnceLock<Arc<[Finding]>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Notice {
    pub tone: Tone,
    pub text: String,
}

impl PreparedView {
    pub(crate) fn build(
        document: &Arc<Document>,
        function: Option<&Name>,
        mode: &Mode,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let named = document
            .functions()
            .iter()
            .find(|info| Some(&info.name) == function)
            .map(|info| info.id);
        let function = match (named, mode.function_choice()) {
            (Some(_), _) | (_, FunctionChoice::WholeModule) => named,
            (None, _) => Some(mode.default_function(document)?),
        };
        let TabContent { steps, numbering, rival, notice } =
            mode.content(&TabInput { document, function, tools, progress })?;
        let (document, mode, segments) =
            (document.clone(), mode.clone(), phases::segments(&*steps));
        Ok(Self {
            document,
            function,
            mode,
            rival,
            notice,
            chapters: phases::chapters(&segments),
            segments,
            steps,
            numbering,
            input_findings: OnceLock::new(),
            prepared_findings: OnceLock::new(),
        })
    }

    /// `None` unless the steps are those of a function.
    pub(crate) fn scene(&self) -> Option<&Scene> {
        self.steps.scene()
    }

    pub(crate) fn trace(&self) -> Option<&Trace> {
        self.scene().map(|scene| &**scene.trace())
    }

    pub(crate) fn last_step(&self) -> usize {
        self.segments.last().map_or(0, |segment| segment.steps.end - 1)
    }

    pub(crate) fn segment_at(&self, step: usize) -> usize {
        self.segments.partition_point(|segment| segment.steps.end <= step.min(self.last_step()))
    }

    /// A check against LLVM as a document, which gives the same steps with no tool.
    pub(crate) fn as_llvm_check(&self) -> Arc<Document> {
        let Some(trace) = self.trace() else { return self.document.clone() };
        let [ours, theirs] = [trace.input(), trace.output()].map(text_with_only);
        let llvm = trace.step(LAST_STEP).narration().title;
        Arc::new(Document::of_llvm_check(self.document.name(), ours, &llvm, theirs))
    }

    /// What a step is about.
    pub(crate) fn subjects(&self, step: usize) -> Vec<Item> {
        self.steps.subjects(step)
    }

    /// The raw name of the global that an item of a diagram stands for.
    pub(crate) fn symbol(&self, item: Item) -> Option<String> {
        self.steps.symbol(item)
    }

    /// Whether each step is a version of the function that stands for itself, as in a log. A pass
    /// may hold invalid IR between its first step and its last.
    pub(crate) fn has_versions(&self) -> bool {
        matches!(self.numbering, Numbering::Timeline | Numbering::Results)
    }

    /// The findings of the version at this step, or those of a pass's input that it has not yet mended.
    pub(crate) fn findings(&self, step: usize) -> Arc<[Finding]> {
        let Some(trace) = self.trace() else { return Arc::default() };
        let of_step = |step: usize| {
            let function = &trace.step(step).function;
            let mut findings = cfgscope_passes::findings(function);
            if self.is_fragment(step) {
                findings.retain(|finding| !is_usual_in_a_fragment(finding));
            } else if let Some((pass, _)) = self.mode.pass() {
                findings.extend(pass.extra_findings(function));
            }
            if self.document.kind() == Kind::Log {
                findings.retain(|finding| !is_usual_in_a_log(finding));
            }
            findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
            findings.into()
        };
        if self.has_versions() && step > 0 {
            return of_step(step);
        }
        let of_input = self.input_findings.get_or_init(|| of_step(0));
        let Some((pass, _)) = self.mode.pass() else { return of_input.clone() };
        let unmended_at = |step: usize| {
            let [before, after] = [0, step].map(|it| pass.extra_findings(&trace.step(it).function));
            let key = |finding: &Finding| (finding.code, finding.block);
            let mut mended = FxHashSet::from_iter(before.iter().map(key));
            after.iter().for_each(|finding| _ = mended.remove(&key(finding)));
            of_input.iter().filter(|finding| !mended.contains(&key(finding))).cloned().collect()
        };
        let last = pass.preparing_steps(trace);
        match step.min(last) {
            0 => of_input.clone(),
            step if step == last => {
                self.prepared_findings.get_or_init(|| unmended_at(last)).clone()
            }
            step => unmended_at(step),
        }
    }

    fn is_fragment(&self, step: usize) -> bool {
        match self.function {
            Some(id) if self.document.kind() == Kind::Log && self.has_versions() => {
                self.document.timeline(id).get(step).is_some_and(|version| version.is_fragment())
            }
            _ => self.document.kind() != Kind::Log && self.document.source().is_partial,
        }
    }

    /// What the appearance's overlays say at a step of this prepared view's trace or of its rival's.
    fn overlays(
        &self,
        trace: &Trace,
        step: usize,
        appearance: &Appearance,
        selection: Option<Subject>,
    ) -> Annotations {
        let mut annotations = Annotations::default();
        for overlay in &appearance.overlays {
            annotations.merge(match overlay {
                Overlay::Findings if self.rival.is_some() && step > 0 => continue,
                Overlay::Findings if step == 0 || self.has_versions() => {
                    check::annotate(&self.findings(step))
                }
                Overlay::Findings if step < trace.last_index() || !trace.changes_ir() => continue,
                _ => overlay.annotate(&trace.step(step).function, selection),
            });
        }
        annotations
    }

    pub(crate) fn options(
        &self,
        scene: &Scene,
        step: usize,
        appearance: &Appearance,
        theme: Theme,
        selection: Option<Subject>,
    ) -> Options {
        let annotations = Arc::new(self.overlays(scene.trace(), step, appearance, selection));
        Options { theme, annotations, ..appearance.options(self.names(scene.trace(), step)) }
    }

    /// The options for the changes between two steps, with the notes on what only the earlier has.
    pub(crate) fn change_options(
        &self,
        scene: &Scene,
        [since, step]: [usize; 2],
        appearance: &Appearance,
        theme: Theme,
        selection: Option<Subject>,
    ) -> Options {
        let mut options = self.options(scene, step, appearance, theme, selection);
        let mut earlier = appearance.options(self.names(scene.trace(), since)).callouts;
        earlier.retain(|old| options.callouts.iter().all(|new| new.text != old.text));
        options.callouts.extend(earlier);
        options
    }

    /// For a step of this prepared view's trace or of its rival's.
    pub(crate) fn names<'a>(&self, trace: &'a Trace, step: usize) -> Names<'a> {
        let is_main = self.trace().is_some_and(|main| std::ptr::eq(main, trace));
        let numbering = if is_main { self.numbering } else { Numbering::Of(NamedIn::Latest) };
        Names { trace, step, numbering }
    }

    /// A step's picture, as it is exported.
    pub(crate) fn picture(
        &self,
        step: usize,
        appearance: &Appearance,
        theme: Theme,
    ) -> Arc<Picture> {
        let step = step.min(self.last_step());
        match self.steps.graph(step) {
            Graph::Function(scene) => {
                scene.picture(step, &self.options(scene, step, appearance, theme, None))
            }
            Graph::Other(diagram) => Arc::new(Picture::new(*diagram, theme, appearance.style)),
        }
    }
}

/// The function's module without its other definitions, which were emptied for `opt`.
fn text_with_only(function: &Function) -> String {
    let (module, mut text) = (function.module(), function.module().source().to_owned());
    let others = Vec::from_iter(module.definitions().filter(|it| it.id != function.global().id));
    others.iter().rev().for_each(|other| text.replace_range(other.span.range(), ""));
    text
}
