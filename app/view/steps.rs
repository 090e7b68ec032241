//! What a tab has to show: steps of any kind, and perhaps a second run to set beside them.

use std::sync::Arc;

use cfgscope_annotations::Tone;
use cfgscope_diagram::{Diagram, Item};
use cfgscope_scene::Scene;
use cfgscope_trace::{Outcome, Trace};

use super::names::Numbering;
use super::{NamedIn, Notice};

/// Pictures in a row. They need not be of LLVM IR.
pub(crate) trait Steps: Send + Sync {
    /// At least one.
    fn count(&self) -> usize;

    fn phase(&self, step: usize) -> &'static str;

    /// What a step is about, the main thing first.
    fn subjects(&self, step: usize) -> Vec<Item>;

    fn graph(&self, step: usize) -> Graph<'_>;

    /// What [`Tab::choosing`](super::tabs::Tab::choosing) knows an item as, such as a global's raw name.
    fn symbol(&self, _item: Item) -> Option<String> {
        None
    }

    /// `None` unless the steps are those of a function.
    fn scene(&self) -> Option<&Scene> {
        None
    }
}

/// What a step is drawn from.
pub(crate) enum Graph<'a> {
    /// A function, which takes overlays, folds and notes.
    Function(&'a Scene),
    Other(Box<Diagram>),
}

impl From<Diagram> for Graph<'_> {
    fn from(diagram: Diagram) -> Self {
        Self::Other(Box::new(diagram))
    }
}

impl Steps for Scene {
    fn count(&self) -> usize {
        self.trace().steps().len()
    }

    fn phase(&self, step: usize) -> &'static str {
        self.trace().step(step).phase().0
    }

    fn subjects(&self, step: usize) -> Vec<Item> {
        self.trace().step(step).subjects().into_iter().map(Item::from).collect()
    }

    fn graph(&self, _step: usize) -> Graph<'_> {
        Graph::Function(self)
    }

    fn scene(&self) -> Option<&Scene> {
        Some(self)
    }
}

pub(crate) struct TabContent {
    pub(super) steps: Box<dyn Steps>,
    pub(super) numbering: Numbering,
    pub(super) rival: Option<Rival>,
    pub(super) notice: Option<Notice>,
}

/// A second run, shown beside the main one.
pub(crate) struct Rival {
    pub scene: Scene,
    /// Of the main run, and of this one.
    pub titles: [&'static str; 2],
    /// The first step at which the two differ.
    pub parting: Option<usize>,
}

impl TabContent {
    pub(super) fn new(steps: impl Steps + 'static) -> Self {
        let numbering = Numbering::Of(NamedIn::Latest);
        Self { steps: Box::new(steps), numbering, rival: None, notice: None }
    }

    pub(super) fn of_trace(trace: Trace) -> Self {
        Self::of_scene(Scene::new(Arc::new(trace)))
    }

    pub(super) fn of_two_runs(
        runs: [Trace; 2],
        titles: [&'static str; 2],
        parting: Option<usize>,
    ) -> Self {
        let [main, other] = runs.map(|trace| Scene::new(Arc::new(trace)));
        let rival = Rival { scene: other.labelled(titles[1]), titles, parting };
        Self { rival: Some(rival), ..Self::of_scene(main.labelled(titles[0])) }
    }

    /// With a notice if the trace ends early.
    fn of_scene(scene: Scene) -> Self {
        let outcome = scene.trace().outcome();
        let tone = match outcome {
            Outcome::Finished => None,
            Outcome::NotApplicable(_) | Outcome::Cancelled => Some(Tone::Info),
            _ => Some(Tone::Error),
        };
        Self {
            notice: tone.map(|tone| Notice { tone, text: outcome.to_string() }),
            ..Self::new(scene)
        }
    }

    pub(super) fn with_notice(self, tone: Tone, text: impl Into<String>) -> Self {
        Self { notice: Some(Notice { tone, text: text.into() }), ..self }
    }

    pub(super) fn numbered(self, numbering: Numbering) -> Self {
        Self { numbering, ..self }
    }
}
