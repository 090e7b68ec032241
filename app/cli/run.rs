//! `cfgscope run`

use std::collections::BTreeMap;

use cfgscope_extract::Fit;
use cfgscope_ir::GlobalId;
use cfgscope_passes::{Options, Outcome, Pass, Progress};
use serde_json::json;

use super::args::PassCommand;
use super::session::Session;
use super::{Failure, Format, Report, Status, compare, diagnostic, printable, tell};
use crate::document::Source;

/// How many functions a warning names.
const NAMED_FUNCTIONS: usize = 3;

pub(super) fn run(args: &PassCommand, format: Format) -> Result<Report, Failure> {
    let pass = args.pass.chosen()?;
    let session = Session::open(&args.input)?;
    if let Some(pass) = pass.filter(|_| args.pass.against_llvm) {
        return compare::with_pass(&session, pass, compare::With::Llvm, None, format);
    }
    let mut report = transform(&session, pass);
    if let Some(fit) = session.document.source().fit {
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
pub(super) fn transform(session: &Session, pass: Option<(Pass, Options)>) -> Report {
    let source = session.document.source();
    let result = session.document.transform(session.function, pass, &Progress::default());
    let status =
        diagnostic::show_problems(source, source.module.problems().iter().chain(&result.errors));
    warn_of_unchanged(source, &result.refusals);
    let status =
        result.refusals.iter().map(|(_, outcome)| Status::of(outcome)).fold(status, Status::max);
    Report { text: result.text, status }
}

/// A log's module keeps the log's line numbers, with empty lines in place of all the rest.
fn without_gaps(module: &str) -> String {
    let mut lines: Vec<&str> = module.trim_start_matches('\n').lines().collect();
    lines.dedup_by(|line, before| line.is_empty() && before.is_empty());
    lines.join("\n") + "\n"
}

/// One warning for each reason, since a large module has hundreds of functions with the same one.
fn warn_of_unchanged(source: &Source, refusals: &[(GlobalId, Outcome)]) {
    let mut by_reason = BTreeMap::<String, Vec<GlobalId>>::new();
    for (id, outcome) in refusals {
        by_reason.entry(outcome.to_string()).or_default().push(*id);
    }
    let mut warnings: Vec<_> = by_reason.into_iter().collect();
    warnings.sort_by_key(|(_, ids)| ids[0]);
    for (reason, ids) in warnings {
        let names: Vec<_> = ids
            .iter()
            .take(NAMED_FUNCTIONS)
            .map(|id| printable(&source.module[*id].name.raw()))
            .collect();
        let more = if ids.len() > names.len() {
            format!(" and {} more", ids.len() - names.len())
        } else {
            String::new()
        };
        let verb = if ids.len() == 1 { "is" } else { "are" };
        tell("warning", format!("{}{more} {verb} left unchanged. {reason}", names.join(", ")));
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
