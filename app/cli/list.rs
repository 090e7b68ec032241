//! `cfgscope list`

use std::fmt::Write;

use cfgscope_extract::{Moment, Regions, Version};
use serde::Serialize;
use serde_json::{Value, json};

use super::args::InputArgs;
use super::opened::OpenedInput;
use super::{Failure, Format, Report, both_names, count, printable};
use crate::document::{Document, FunctionId, FunctionInfo, Kind};
use crate::host::map_in_parallel;

pub(super) fn list(args: &InputArgs, format: Format) -> Result<Report, Failure> {
    let opened = OpenedInput::open(args)?;
    let (document, status) = (&opened.document, opened.show_module_problems());
    let ids = opened.document.selection(opened.function);
    let timelines = match document.kind() {
        Kind::Log => map_in_parallel(&ids, |id| document.timeline(*id)),
        _ => vec![Vec::new(); ids.len()],
    };
    let machine = map_in_parallel(&ids, |id| machine_steps(document, *id));
    let rows = ids.iter().map(|id| document.function(*id)).zip(&timelines).zip(&machine);
    if format == Format::Json {
        return Ok(Report::json(
            &rows
                .map(|((function, timeline), machine)| to_json(function, timeline, machine))
                .collect(),
            status,
        ));
    }
    let mut text = String::from("blocks  funclets  function\n");
    for ((function, timeline), machine) in rows {
        let names = both_names(&function.name.raw(), function.demangled.as_deref());
        writeln!(text, "{:6}  {:8}  {names}", function.outline.blocks, function.outline.funclets)?;
        for run in timeline.chunk_by(is_same_run) {
            writeln!(text, "{:20}{}", "", describe(&run[0]))?;
        }
        for step in machine {
            let words = format!("machine step {}, line {}: {}", step.number, step.line, step.title);
            writeln!(
                text,
                "{:20}{}",
                "",
                printable(&(words + &then_unchanged(&step.unchanged_by)))
            )?;
        }
    }
    Ok(Report { text, status })
}

/// A pass that was printed region by region gets one line.
fn is_same_run(one: &Version, next: &Version) -> bool {
    let number = |version: &Version| match version.regions()? {
        Regions::One { number, .. } => Some((number, version.dump.moment == Moment::After)),
        Regions::All(_) => None,
    };
    number(one).is_some() && number(one) < number(next)
}

fn describe(version: &Version) -> String {
    let mut text = format!("dump {}, line {}: ", version.dump.number, version.dump.line);
    if let Some(Regions::One { count, .. }) = version.regions() {
        let regions = cfgscope_basics::count(count, "region");
        return printable(&format!("{text}{}, in {regions} (fragments)", version.dump.pass));
    }
    text += &version.title();
    if let Some(Regions::All(count @ 2..)) = version.regions() {
        text += &format!(", in {count} regions");
    }
    if version.is_fragment() {
        text += " (fragment)";
    }
    if version.cause.doubt().is_some() && !version.cause.passes.is_empty() {
        text += " (the log cannot tell which)";
    }
    printable(&(text + &then_unchanged(&version.unchanged_by)))
}

fn then_unchanged(passes: &[String]) -> String {
    match passes {
        [] => String::new(),
        [pass] => format!(", then unchanged by {pass}"),
        passes => format!(", then unchanged by {}", count(passes.len(), "pass")),
    }
}

/// One state of a function's Machine IR.
#[derive(Serialize)]
struct MachineStep {
    #[serde(rename = "step")]
    number: usize,
    title: String,
    pass: String,
    line: usize,
    blocks: usize,
    unchanged_by: Vec<String>,
}

fn machine_steps(document: &Document, id: FunctionId) -> Vec<MachineStep> {
    let Some(first) = document.first_machine_step(id) else { return Vec::new() };
    let versions = document.machine_timeline(id).into_iter().zip(first..);
    let steps = versions.map(|(version, number)| MachineStep {
        number,
        title: version.title(),
        pass: version.pass().into(),
        line: version.line(),
        blocks: version.function.blocks.len(),
        unchanged_by: version.unchanged_by,
    });
    steps.collect()
}

fn to_json(function: &FunctionInfo, timeline: &[Version], machine: &[MachineStep]) -> Value {
    let mut row = json!({
        "name": function.name.raw(),
        "demangled": function.demangled,
        "blocks": function.outline.blocks,
        "funclets": function.outline.funclets,
    });
    let dump = |version: &Version| {
        let mut dump = origin_to_json(version);
        dump["line"] = version.dump.line.into();
        dump["fragment"] = version.is_fragment().into();
        if let Some(Regions::All(count) | Regions::One { count, .. }) = version.regions() {
            dump["regions"] = count.into();
        }
        dump["unchanged_by"] = json!(version.unchanged_by);
        dump
    };
    if !timeline.is_empty() {
        row["dumps"] = timeline.iter().map(dump).collect();
    }
    if !machine.is_empty() {
        row["machine"] = json!(machine);
    }
    row
}

/// The dump that first shows a version, and the passes behind it.
pub(super) fn origin_to_json(version: &Version) -> Value {
    json!({
        "dump": version.dump.number,
        "title": version.title(),
        "pass": version.cause.passes.join(" or "),
        "passes": version.cause.passes,
        "certain": version.cause.doubt().is_none(),
    })
}
