//! The steps that each mode has to show.

use std::sync::Arc;

use cfgscope_passes::{Options, Outcome, Progress, Tone, Trace};
use cfgscope_scene::{Diagram, Item, Scene};

use super::{Mode, Notice};
use crate::document::{Document, Error, FunctionId, Request};
use crate::host::Tools;

pub(super) enum Reel {
    Function(Scene),
    /// Pictures of something other than a control-flow graph.
    Diagrams(Box<dyn Diagrams>),
}

pub(super) trait Diagrams: Send + Sync {
    /// At least one.
    fn count(&self) -> usize;

    fn diagram(&self, step: usize) -> Diagram;

    /// The raw name of the global that an item stands for.
    fn symbol(&self, item: Item) -> Option<String>;

    /// What a step adds to the one before.
    fn news(&self, _step: usize) -> Vec<Item> {
        Vec::new()
    }
}

/// A mode's steps, and perhaps a second run to set beside them.
pub(super) struct Reels {
    pub main: Reel,
    pub rival: Option<Rival>,
    pub notice: Option<Notice>,
}

pub(crate) struct Rival {
    pub(super) scene: Scene,
    /// Of the main run, and of this one.
    pub titles: [&'static str; 2],
    /// The first step at which the two differ.
    pub parting: Option<usize>,
}

impl Reels {
    pub(super) fn of_function(
        document: &Document,
        id: FunctionId,
        mode: &Mode,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, Error> {
        match mode {
            Mode::Trace(request) => Self::of_request(document, id, request, tools, progress),
            _ => Self::of_request(document, id, &Request::Input, tools, progress),
        }
    }

    pub(super) fn of_symbols(_: &Document, _: bool, _: Option<&str>) -> Result<Self, Error> {
        Err(Error::Absent("WIRE".into()))
    }

    fn of_request(
        document: &Document,
        id: FunctionId,
        request: &Request,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let trace = document.trace(id, request, tools, progress)?;
        let rival = match request {
            Request::Pass(pass, options) if options.replay.is_some() => {
                let mut options: Options = *options;
                options.replay = None;
                let correct = pass.trace(trace.input(), &options, progress);
                let titles = ["Historical bug (a reconstruction)", "Correct run"];
                Some(Rival {
                    parting: trace.first_difference(&correct),
                    scene: Scene::new(Arc::new(correct)),
                    titles,
                })
            }
            _ => None,
        };
        Ok(Self { rival, ..Self::of_trace(trace) })
    }

    fn of_trace(trace: Trace) -> Self {
        let tone = match trace.outcome() {
            Outcome::Finished => None,
            Outcome::NotApplicable(_) | Outcome::Cancelled => Some(Tone::Info),
            _ => Some(Tone::Error),
        };
        let notice = tone.map(|tone| Notice { tone, text: trace.outcome().to_string() });
        Self { main: Reel::Function(Scene::new(Arc::new(trace))), rival: None, notice }
    }
}
