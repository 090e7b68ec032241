//! `cfgscope trace`

use std::fmt::Write;
use std::mem::ManuallyDrop;

use cfgscope_passes::Pass;
use cfgscope_trace::{Outcome, Step, Trace};
use serde_json::{Value, json};

use super::args::PassCommand;
use super::opened::OpenedInput;
use super::{Failure, Format, Report, Status, both_names, count, progress};
use crate::document::{FunctionInfo, Request};

pub(super) fn trace(args: &PassCommand, format: Format) -> Result<Report, Failure> {
    args.pass.chosen()?;
    let opened = OpenedInput::open(&args.input)?;
    let request = opened.request(&args.pass)?;
    if request == Request::Input {
        let flags =
            Pass::ALL.iter().map(|pass| format!("--pass {}", pass.name())).collect::<Vec<_>>();
        let (others, last) = flags.split_at(flags.len() - 1);
        return Err(
            format!("say which pass to trace: {} or {}", others.join(", "), last.concat()).into()
        );
    }
    let (id, status) = opened.read_one_function(&request)?;
    let trace = opened.document.trace(id, &request, &opened.tools, progress::shared())?;
    let differs = args.pass.against_llvm && trace.changes_ir();
    let status = status.max(Status::found_if(differs));
    let (function, status) =
        (opened.document.function(id), status.max(Status::of(trace.outcome())));
    // The process is about to end, and freeing a large trace piece by piece would only delay that.
    let trace = ManuallyDrop::new(trace);
    Ok(match format {
        Format::Text => Report { text: in_words(function, &trace)?, status },
        Format::Json => Report::json(&to_json(function, &trace), status),
    })
}

fn in_words(function: &FunctionInfo, trace: &Trace) -> Result<String, Failure> {
    let mut text = both_names(&function.name.raw(), function.demangled.as_deref());
    writeln!(text, "\n{}", count(trace.last_index(), "step"))?;
    let width = trace.last_index().to_string().len();
    for (index, step) in trace.steps().iter().enumerate() {
        if index == 0 || trace.step(index - 1).phase() != step.phase() {
            writeln!(text, "\n{}", step.phase().0)?;
        }
        let narration = step.narration();
        writeln!(text, "  {index:width$}. {}: {}", narration.title, narration.text)?;
    }
    if *trace.outcome() != Outcome::Finished {
        writeln!(text, "\n{}", trace.outcome())?;
    }
    Ok(text)
}

fn to_json(function: &FunctionInfo, trace: &Trace) -> Value {
    let step = |(index, step): (usize, &Step)| {
        let narration = step.narration();
        json!({
            "step": index,
            "phase": step.phase().0,
            "kind": step.reason.kind(),
            "title": narration.title,
            "text": narration.text,
            "changes_ir": step.changes_ir,
        })
    };
    json!({
        "function": function.name.raw(),
        "demangled": function.demangled,
        "finished": *trace.outcome() == Outcome::Finished,
        "outcome": trace.outcome().to_string(),
        "steps": trace.steps().iter().enumerate().map(step).collect::<Value>(),
    })
}
