//! `cfgscope list`

use std::fmt::Write;

use cfgscope_extract::Version;
use serde_json::{Value, json};

use super::args::InputArgs;
use super::opened::OpenedInput;
use super::{Failure, Format, Report, both_names, count, printable};
use crate::document::{FunctionInfo, Kind};
use crate::host::map_in_parallel;

pub(super) fn list(args: &InputArgs, format: Format) -> Result<Report, Failure> {
    let opened = OpenedInput::open(args)?;
    let (document, status) = (&opened.document, opened.show_module_problems());
    let ids = opened.document.selection(opened.function);
    let timelines = match document.kind() {
        Kind::Log => map_in_parallel(&ids, |id| document.timeline(*id)),
        _ => vec![Vec::new(); ids.len()],
    };
    let rows = ids.iter().map(|id| document.function(*id)).zip(&timelines);
    if format == Format::Json {
        return Ok(Report::json(
            &rows.map(|(function, timeline)| to_json(function, timeline)).collect(),
            status,
        ));
    }
    let mut text = String::from("blocks  funclets  function\n");
    for (function, timeline) in rows {
        let names = both_names(&function.name.raw(), function.demangled.as_deref());
        writeln!(text, "{:6}  {:8}  {names}", function.outline.blocks, function.outline.funclets)?;
        for version in timeline {
            writeln!(text, "{:20}{}", "", describe(version))?;
        }
    }
    Ok(Report { text, status })
}

fn describe(version: &Version) -> String {
    let mut text =
        format!("dump {}, line {}: {}", version.dump.number, version.dump.line, version.title());
    if version.is_fragment() {
        text += " (fragment)";
    }
    if version.cause.doubt().is_some() && !version.cause.passes.is_empty() {
        text += " (the log cannot tell which)";
    }
    match &version.unchanged_by[..] {
        [] => {}
        [pass] => text += &format!(", then unchanged by {pass}"),
        passes => text += &format!(", then unchanged by {}", count(passes.len(), "pass")),
    }
    printable(&text)
}

fn to_json(function: &FunctionInfo, timeline: &[Version]) -> Value {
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
        dump["unchanged_by"] = json!(version.unchanged_by);
        dump
    };
    if !timeline.is_empty() {
        row["dumps"] = timeline.iter().map(dump).collect();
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
