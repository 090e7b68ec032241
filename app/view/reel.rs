//! The steps that each mode has to show.

use std::sync::Arc;

use cfgscope_analysis::input_trace;
use cfgscope_annotations::Tone;
use cfgscope_interpreter::{self as interpreter, Inputs, Verdict};
use cfgscope_ir::Function;
use cfgscope_passes::Options;
use cfgscope_scene::Scene;
use cfgscope_trace::{Outcome, Progress, Trace};

use super::diagrams::Diagrams;
use super::{Mode, Notice};
use crate::document::{Document, Error, FunctionId, Kind, Request};
use crate::host::Tools;

pub(super) enum Reel {
    Function(Box<Scene>),
    /// Pictures of something other than a control-flow graph.
    Diagrams(Diagrams),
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
            Mode::Run { seed, choices } => {
                Ok(Self::of_run(&document.body(id)?.function, *seed, choices))
            }
            Mode::Behaviour => Self::of_behaviour(document, id, progress),
            Mode::Captures => {
                Ok(Self::of_diagrams(Diagrams::of_captures(&document.body(id)?.function)))
            }
            Mode::Symbols { calls_only, chosen } => {
                Self::of_symbols(document, *calls_only, chosen.as_deref())
            }
        }
    }

    /// A choice that cannot be taken is reported, and left to the seed.
    fn of_run(function: &Function, seed: u64, choices: &str) -> Self {
        let mut inputs = Inputs::seeded(seed);
        let choices = choices.split([' ', ',']).filter(|choice| !choice.is_empty());
        let refusals: Vec<String> =
            choices.filter_map(|choice| inputs.choose(function, choice).err()).collect();
        let reels = Self::of_trace(interpreter::follow(function, &inputs));
        if refusals.is_empty() {
            reels
        } else {
            reels.with_notice(Tone::Warning, refusals.join("\n"))
        }
    }

    fn of_behaviour(
        document: &Document,
        id: FunctionId,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let (Kind::Pair | Kind::Log, [Some(before), Some(after)]) =
            (document.kind(), document.sides(id))
        else {
            let reels = Self::of_trace(input_trace(&document.body(id)?.function));
            return Ok(
                reels.with_notice(Tone::Info, "There is only one version of this function.".into())
            );
        };
        let verdict = interpreter::behaviour(
            &before.function,
            &after.function,
            interpreter::DEFAULT_RUNS,
            progress,
        );
        let verdict = document.qualified(id, verdict);
        let text = format!("Verdict: {verdict}");
        let Verdict::Differs(difference) = &verdict else {
            return Ok(Self::of_trace(input_trace(&after.function)).with_notice(Tone::Info, text));
        };
        let [first, second] = difference.traces(&before.function, &after.function);
        let (parting, titles) = (Some(first.last_index()), ["Before", "After"]);
        Ok(Self::of_trace(first).with_notice(Tone::Error, text).beside(second, titles, parting))
    }

    fn beside(self, other: Trace, titles: [&'static str; 2], parting: Option<usize>) -> Self {
        let main = match self.main {
            Reel::Function(scene) => Reel::Function(Box::new(scene.labelled(titles[0]))),
            diagrams => diagrams,
        };
        let scene = Scene::new(Arc::new(other)).labelled(titles[1]);
        Self { main, rival: Some(Rival { scene, titles, parting }), ..self }
    }

    fn with_notice(self, tone: Tone, text: String) -> Self {
        Self { notice: Some(Notice { tone, text }), ..self }
    }

    pub(super) fn of_symbols(
        document: &Document,
        calls_only: bool,
        chosen: Option<&str>,
    ) -> Result<Self, Error> {
        Diagrams::of_symbols(document, calls_only, chosen).map(Self::of_diagrams)
    }

    fn of_diagrams(diagrams: Diagrams) -> Self {
        Self { main: Reel::Diagrams(diagrams), rival: None, notice: None }
    }

    fn of_request(
        document: &Document,
        id: FunctionId,
        request: &Request,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let trace = document.trace(id, request, tools, progress)?;
        if let Request::Pass(pass, options) = request
            && let Some(replay) = options.replay
        {
            let mut options: Options = *options;
            options.replay = None;
            let correct = pass.trace(trace.input(), &options, progress);
            let (titles, parting) =
                ([replay.title(), "Correct run"], trace.first_difference(&correct));
            return Ok(Self::of_trace(trace).beside(correct, titles, parting));
        }
        let is_lone = *request == Request::Changes && document.kind() == Kind::Module;
        let reels = Self::of_trace(trace);
        Ok(if is_lone {
            reels.with_notice(
                Tone::Info,
                "There is nothing to compare with yet. Open two files, a patch or a pass log."
                    .into(),
            )
        } else {
            reels
        })
    }

    fn of_trace(trace: Trace) -> Self {
        let tone = match trace.outcome() {
            Outcome::Finished => None,
            Outcome::NotApplicable(_) | Outcome::Cancelled => Some(Tone::Info),
            _ => Some(Tone::Error),
        };
        let notice = tone.map(|tone| Notice { tone, text: trace.outcome().to_string() });
        Self { main: Reel::Function(Box::new(Scene::new(Arc::new(trace)))), rival: None, notice }
    }
}
