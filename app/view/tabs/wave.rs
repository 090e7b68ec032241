//! A wave of threads, on the input and on the structurized graph.

use cfgscope_annotations::Tone;
use cfgscope_interpreter::{DEFAULT_THREADS, MAX_THREADS, WaveStep};
use cfgscope_lockstep::{Lockstep, Side};
use cfgscope_passes::{Options, Pass};
use cfgscope_trace::Trace;
use serde::{Deserialize, Serialize};

use super::{Control, ControlKind, Mode, RunTab, Tab, TabFlags, TabInput};
use crate::document::{Document, Error, Kind};
use crate::view::steps::TabContent;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct WaveTab {
    pub threads: usize,
    pub graphs: Graphs,
    /// The seed and the chosen inputs.
    pub run: RunTab,
}

/// What a wave is played on. Part of the saved view format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Graphs {
    Input,
    Structurized,
    #[default]
    Both,
}

impl Graphs {
    pub(crate) const ALL: [Self; 3] = [Self::Input, Self::Structurized, Self::Both];

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Input => "Input",
            Self::Structurized => "Structurized",
            Self::Both => "Both",
        }
    }
}

impl Default for WaveTab {
    fn default() -> Self {
        Self { threads: DEFAULT_THREADS, graphs: Graphs::default(), run: RunTab::default() }
    }
}

impl Tab for WaveTab {
    fn title(&self, _kind: Kind) -> Option<&'static str> {
        Some("Wave")
    }

    /// A function that cannot be structurized is played alone.
    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error> {
        let function = &input.document.body(input.id()?)?.function;
        let (inputs, mut warnings) = self.run.inputs(function);
        let result = Pass::Structurize.run(function, &Options::default(), input.progress);
        let structurized = result.as_ref().ok().and_then(Option::as_ref).unwrap_or(function);
        let lockstep = Lockstep::new(function, structurized, &inputs, self.threads);
        let mut graphs = self.graphs;
        if let (Err(why), Graphs::Structurized | Graphs::Both) = (&result, graphs) {
            warnings.push(format!("There is no structurized graph. {why}"));
            graphs = Graphs::Input;
        }
        let side = if graphs == Graphs::Input { Side::Input } else { Side::Structurized };
        let content = match graphs {
            Graphs::Both => {
                let titles = [Graphs::Input, Graphs::Structurized].map(Graphs::title);
                TabContent::of_two_runs(lockstep.side_by_side(), titles, None)
            }
            _ => TabContent::of_trace(lockstep.alone(side)),
        };
        let wave = lockstep.wave(side);
        warnings.extend(wave.stopped.clone());
        Ok(if !warnings.is_empty() {
            content.with_notice(Tone::Warning, warnings.join("\n"))
        } else if wave.steps.iter().any(WaveStep::parts) {
            content
        } else {
            content.with_notice(Tone::Info, "With these inputs, no branch parts the threads.")
        })
    }

    fn controls(&self, _document: &Document) -> Vec<Control> {
        let (for_run, for_count) = (self.clone(), self.clone());
        let mut controls = (self.run)
            .controls_for("Inputs, such as n=3", move |run| Self { run, ..for_run.clone() }.into());
        let with_count = Box::new(move |threads| Self { threads, ..for_count.clone() }.into());
        let count = ControlKind::Count { count: self.threads, most: MAX_THREADS, with_count };
        controls.push(Control::new("Threads", count).hint("Drag, or click and type"));
        let choice =
            |graphs: Graphs| Control::choice(graphs.title(), Self { graphs, ..self.clone() });
        controls.extend(Graphs::ALL.map(choice));
        controls
    }

    fn has_two_runs(&self) -> bool {
        self.graphs == Graphs::Both
    }

    fn exports_both_runs(&self) -> bool {
        true
    }

    /// A barrier that some threads miss, or else the first step with threads that wait.
    fn telling_step(&self, trace: &Trace) -> Option<usize> {
        let missed = trace.steps().iter().position(|step| step.reason.kind() == "miss-barrier");
        missed.or_else(|| trace.steps().iter().position(|step| step.phase().0 == "apart"))
    }

    fn flag(&self) -> Option<(&'static str, &'static str)> {
        Some(("wave", "Threads in lockstep, on the input and on the structurized graph"))
    }

    fn is_implied_by(&self, flags: &TabFlags) -> bool {
        flags.threads.is_some() || flags.graphs.is_some()
    }

    fn with_flags(&self, flags: &TabFlags) -> Option<Mode> {
        let (threads, graphs) =
            (flags.threads.unwrap_or(self.threads), flags.graphs.unwrap_or(self.graphs));
        Some(Self { threads, graphs, run: RunTab::of_flags(flags) }.into())
    }
}
