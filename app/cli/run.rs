//! `cfgscope run`

use std::collections::BTreeMap;

use cfgscope_extract::Fit;
use cfgscope_ir::{GlobalId, demangle_short};
use cfgscope_passes::{Options, Pass};
use cfgscope_trace::Outcome;
use serde_json::json;

use super::args::PassCommand;
use super::opened::OpenedInput;
use super::{Failure, Format, Report, Status, compare, diagnostic, printable, progress, tell};
use crate::document::{LoadedModule, Transformed};

/// How many functions a warning names, and how much of each name it gives.
const NAMED_FUNCTIONS: usize = 3;
const NAME_BYTES: usize = 80;

pub(super) fn run(args: &PassCommand, format: Format) -> Result<Report, Failure> {
    let pass = args.pass.chosen()?;
    let opened = OpenedInput::open(&args.input)?;
    if let Some(pass) = pass.filter(|_| args.pass.against_llvm) {
        return compare::with_pass(&opened, pass, compare::With::Llvm, &Default::default(), format);
    }
    let (Transformed { text, .. }, status) = transform(&opened, pass);
    let mut report = Report { text, status };
    if let Some(fit) = opened.document.source().fit {
        report.text = without_gaps(&report.text);
        if fit == Fit::Mixed {
            let warning = "Some functions come from later dumps than the globals, so their attribute groups and \
                           metadata may be the wrong ones. A log made with `-print-module-scope` has no such fault.";
            tell("warning", warning);
        }
    }
    Ok(if format == Format::Json {
        Report::json(&json!({ "module": report.text }), report.status)
    } else {
        report
    })
}

/// The module after the pass. Its errors, and the functions that it could not handle, go to standard error.
pub(super) fn transform(
    opened: &OpenedInput,
    pass: Option<(Pass, Options)>,
) -> (Transformed, Status) {
    let source = opened.document.source();
    let result = opened.document.transform(opened.function, pass, progress::shared());
    let status =
        diagnostic::show_problems(source, source.module.problems().iter().chain(&result.errors));
    warn_of_unchanged(source, &result.refusals);
    let status =
        result.refusals.iter().map(|(_, outcome)| Status::of(outcome)).fold(status, Status::max);
    (result, status.max(opened.status))
}

/// A log's module keeps the log's line numbers, with empty lines in place of all the rest.
fn without_gaps(module: &str) -> String {
    let mut lines: Vec<&str> = module.trim_start_matches('\n').lines().collect();
    lines.dedup_by(|line, before| line.is_empty() && before.is_empty());
    lines.join("\n") + "\n"
}

/// One warning for each kind of reason, since a large module has hundreds of functions with the same.
fn warn_of_unchanged(source: &LoadedModule, refusals: &[(GlobalId, Outcome)]) {
    let mut by_kind = BTreeMap::<String, Vec<(GlobalId, String)>>::new();
    for (id, outcome) in refusals {
        let reason = outcome.to_string();
        let kind = reason.split_inclusive(' ').filter(|word| !word.starts_with('%')).collect();
        by_kind.entry(kind).or_default().push((*id, reason));
    }
    let mut warnings: Vec<_> = by_kind.into_values().collect();
    warnings.sort_by_key(|functions| functions[0].0);
    for functions in warnings {
        let name = |(id, _): &(GlobalId, String)| {
            let raw = source.module[*id].name.raw();
            let name = demangle_short(&raw).unwrap_or_else(|| raw.into_owned());
            let cut = name.floor_char_boundary(NAME_BYTES);
            printable(&name[..cut]) + if cut < name.len() { "…" } else { "" }
        };
        let names: Vec<_> = functions.iter().take(NAMED_FUNCTIONS).map(name).collect();
        let more = match functions.len() - names.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let (verb, reason) = (if functions.len() == 1 { "is" } else { "are" }, &functions[0].1);
        let whose = if functions.iter().all(|it| it.1 == *reason) { "" } else { "In the first: " };
        tell(
            "warning",
            format!("{}{more} {verb} left unchanged. {whose}{reason}", names.join(", ")),
        );
    }
}

impl Status {
    pub(super) fn of(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Finished | Outcome::NotApplicable(_) => Self::Fine,
            Outcome::Invalid(_) => Self::Found,
            _ => Self::Failed,
        }
    }
}
