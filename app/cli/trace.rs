//! `cfgscope trace`

use std::fmt::Write;
use std::mem::ManuallyDrop;

use cfgscope_passes::Pass;
use cfgscope_scene::MachineScene;
use cfgscope_trace::{Narration, Outcome, Trace};
use serde_json::{Value, json};

use super::args::PassCommand;
use super::opened::OpenedInput;
use super::{Failure, Format, Report, Status, both_names, count, printable, progress};
use crate::document::{FunctionInfo, Request};
use crate::view::tabs::MachineTimeline;

pub(super) fn trace(args: &PassCommand, format: Format) -> Result<Report, Failure> {
    args.pass.chosen()?;
    let opened = OpenedInput::open(&args.input)?;
    let request = opened.request(&args.pass)?;
    if request == Request::Input && !opened.document.has_machine_ir() {
        let flags =
            Pass::ALL.iter().map(|pass| format!("--pass {}", pass.name())).collect::<Vec<_>>();
        let (others, last) = flags.split_at(flags.len() - 1);
        return Err(
            format!("say which pass to trace: {} or {}", others.join(", "), last.concat()).into()
        );
    }
    let (id, status) = opened.read_one_function(&request)?;
    let goes_on = matches!(request, Request::Input | Request::Changes);
    let (document, tools) = (&opened.document, &opened.tools);
    let machine = goes_on.then(|| MachineTimeline::of(document, id, tools, progress::shared()));
    let machine = machine.transpose()?.filter(|it| !it.machine.versions().is_empty());
    if let Some(timeline) = machine {
        let ir = timeline.ir.iter().flat_map(|scene| told_steps(scene.trace()));
        let steps = Vec::from_iter(ir.chain(machine_steps(&timeline.machine)));
        return report(document.function(id), &steps, &Outcome::Finished, format, status);
    }
    let trace = document.trace(id, &request, tools, progress::shared())?;
    let differs = args.pass.against_llvm && trace.changes_ir();
    let status = status.max(Status::found_if(differs));
    let (function, status) =
        (opened.document.function(id), status.max(Status::of(trace.outcome())));
    // The process is about to end, and freeing a large trace piece by piece would only delay that.
    let trace = ManuallyDrop::new(trace);
    report(function, &Vec::from_iter(told_steps(&trace)), trace.outcome(), format, status)
}

/// A step of IR or of Machine IR, in words.
struct ToldStep {
    phase: &'static str,
    kind: &'static str,
    narration: Narration,
    changes_ir: bool,
}

fn told_steps(trace: &Trace) -> impl Iterator<Item = ToldStep> {
    trace.steps().iter().map(|step| ToldStep {
        phase: step.phase().0,
        kind: step.reason.kind(),
        narration: step.narration(),
        changes_ir: step.changes_ir,
    })
}

fn machine_steps(scene: &MachineScene) -> impl Iterator<Item = ToldStep> {
    scene.versions().iter().enumerate().map(move |(index, version)| ToldStep {
        phase: "machine",
        kind: "machine",
        narration: Narration::new(printable(&version.title()), printable(&scene.narration(index))),
        changes_ir: index > 0,
    })
}

fn report(
    function: &FunctionInfo,
    steps: &[ToldStep],
    outcome: &Outcome,
    format: Format,
    status: Status,
) -> Result<Report, Failure> {
    Ok(match format {
        Format::Text => Report { text: in_words(function, steps, outcome)?, status },
        Format::Json => Report::json(&to_json(function, steps, outcome), status),
    })
}

fn in_words(
    function: &FunctionInfo,
    steps: &[ToldStep],
    outcome: &Outcome,
) -> Result<String, Failure> {
    let mut text = both_names(&function.name.raw(), function.demangled.as_deref());
    let last = steps.len().saturating_sub(1);
    writeln!(text, "\n{}", count(last, "step"))?;
    let width = last.to_string().len();
    for (index, ToldStep { phase, narration, .. }) in steps.iter().enumerate() {
        if index == 0 || steps[index - 1].phase != *phase {
            writeln!(text, "\n{phase}")?;
        }
        writeln!(text, "  {index:width$}. {}: {}", narration.title, narration.text)?;
    }
    if *outcome != Outcome::Finished {
        writeln!(text, "\n{outcome}")?;
    }
    Ok(text)
}

fn to_json(function: &FunctionInfo, steps: &[ToldStep], outcome: &Outcome) -> Value {
    let step = |(index, step): (usize, &ToldStep)| {
        json!({
            "step": index,
            "phase": step.phase,
            "kind": step.kind,
            "title": step.narration.title,
            "text": step.narration.text,
            "changes_ir": step.changes_ir,
        })
    };
    json!({
        "function": function.name.raw(),
        "demangled": function.demangled,
        "finished": *outcome == Outcome::Finished,
        "outcome": outcome.to_string(),
        "steps": steps.iter().enumerate().map(step).collect::<Value>(),
    })
}
