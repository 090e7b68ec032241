//! A function's timeline, from its IR on through llc's machine passes.

use std::sync::Arc;

use cfgscope_annotations::Tone;
use cfgscope_diagram::{Diagram, Item};
use cfgscope_scene::{MachineScene, Scene};
use cfgscope_trace::Progress;

use super::{Action, Control, ControlKind, Tab, TabInput};
use crate::document::{Document, Error, FunctionId, Kind, Request};
use crate::host::Tools;
use crate::view::LAST_STEP;
use crate::view::steps::{Graph, Steps, TabContent};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MachineTab;

impl Tab for MachineTab {
    fn title(&self, kind: Kind) -> Option<&'static str> {
        (kind != Kind::Pair).then_some("Machine")
    }

    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error> {
        const NONE: &str =
            "There is no Machine IR for this function. Run llc, or open its log or a .mir file.";
        let timeline =
            MachineTimeline::of(input.document, input.id()?, input.tools, input.progress)?;
        Ok(if timeline.machine.versions().is_empty() {
            TabContent::of_trace(input.trace(&Request::Input)?).with_notice(Tone::Info, NONE)
        } else {
            TabContent::new(timeline)
        })
    }

    fn controls(&self, document: &Document) -> Vec<Control> {
        let run = Control::new("Run llc", ControlKind::MainButton(Action::RunLlc))
            .hint("With the llc and the flags in Open ▸ LLVM tools and flags");
        Vec::from_iter((!document.has_machine_ir()).then_some(run))
    }

    fn opening_step(&self, _kind: Kind) -> usize {
        LAST_STEP
    }

    fn flag(&self) -> Option<(&'static str, &'static str)> {
        Some(("machine", "The timeline on through llc's machine passes"))
    }
}

/// The steps of IR keep the numbers that they have in a log's own timeline.
pub(crate) struct MachineTimeline {
    pub ir: Option<Scene>,
    pub machine: MachineScene,
}

impl MachineTimeline {
    pub(crate) fn of(
        document: &Document,
        id: FunctionId,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let has_ir = document.first_machine_step(id).is_some_and(|step| step > 0);
        let trace = has_ir.then(|| document.trace(id, &Request::Changes, tools, progress));
        let ir = trace.transpose()?.map(|trace| Scene::new(Arc::new(trace)));
        let name = document.function(id).name.clone();
        let machine = MachineScene::new(name, document.machine_timeline(id), ir.as_ref());
        Ok(Self { ir, machine })
    }

    fn ir_steps(&self) -> usize {
        self.ir.as_ref().map_or(0, Steps::count)
    }

    fn ir_at(&self, step: usize) -> Option<&Scene> {
        self.ir.as_ref().filter(|_| step < self.ir_steps())
    }

    fn version_at(&self, step: usize) -> usize {
        step.min(self.count() - 1) - self.ir_steps()
    }
}

impl Steps for MachineTimeline {
    fn count(&self) -> usize {
        self.ir_steps() + self.machine.versions().len()
    }

    fn phase(&self, step: usize) -> &'static str {
        if step < self.ir_steps() { "IR" } else { "machine" }
    }

    fn subjects(&self, step: usize) -> Vec<Item> {
        match self.ir_at(step) {
            Some(ir) => Steps::subjects(ir, step),
            None => self.machine.subjects(self.version_at(step)),
        }
    }

    fn graph(&self, step: usize) -> Graph<'_> {
        match self.ir_at(step) {
            Some(ir) => Graph::Function(ir),
            None => {
                Diagram { position: step, ..self.machine.diagram(self.version_at(step)) }.into()
            }
        }
    }
}
