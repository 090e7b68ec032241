//! `cfgscope run`

use std::collections::BTreeMap;

use cfgscope_ir::{Function, GlobalId, Problem, print_module};
use cfgscope_passes::{Options, Outcome, Pass, Progress};
use serde_json::json;

use super::args::PassCommand;
use super::session::Session;
use super::{Failure, Format, Report, Status, diagnostic, printable, tell};
use crate::document::{Body, Source, map_in_parallel};

/// How many functions a warning names.
const NAMED_FUNCTIONS: usize = 3;

/// What became of one function.
struct Done {
    /// `None` if its text can stay as it is.
    output: Option<Function>,
    errors: Vec<Problem>,
    outcome: Outcome,
}

pub(super) fn run(args: &PassCommand, format: Format) -> Result<Report, Failure> {
    let pass = args.pass.chosen()?;
    let session = Session::open(&args.input)?;
    let source = session.document.source();
    let ids = session.globals();
    let results = map_in_parallel(&ids, |id| Some((*id, process(source.body_of(*id)?, pass))));
    let results: Vec<(GlobalId, Done)> = results.into_iter().flatten().collect();

    let errors = results.iter().flat_map(|(_, done)| &done.errors);
    let status = diagnostic::show_problems(source, source.module.problems().iter().chain(errors));
    let status = status.max(warn_of_unchanged(source, &results));
    let bodies: Vec<Function> = results.into_iter().filter_map(|(_, done)| done.output).collect();
    let text = print_module(&source.module, &bodies);
    // The process is about to end, and freeing a large module's instructions one by one is slow.
    std::mem::forget(bodies);
    Ok(if format == Format::Json {
        Report::json(&json!({ "module": text }), status)
    } else {
        Report { text, status }
    })
}

fn process(body: Body, pass: Option<(Pass, Options)>) -> Done {
    let errors: Vec<Problem> = body.errors().cloned().collect();
    let Some((pass, options)) = pass else {
        // Renumbering a fragment would part its names from those that it does not show.
        let is_sound = errors.is_empty() && !body.source.is_partial;
        return Done {
            output: is_sound.then_some(body.function),
            errors,
            outcome: Outcome::Finished,
        };
    };
    let trace = pass.trace(&body.function, &options, &Progress::default());
    let is_changed = *trace.outcome() == Outcome::Finished && trace.changes_ir();
    Done {
        output: is_changed.then(|| trace.output().clone()),
        errors,
        outcome: trace.outcome().clone(),
    }
}

/// One warning for each reason, since a large module has hundreds of functions with the same one.
fn warn_of_unchanged(source: &Source, results: &[(GlobalId, Done)]) -> Status {
    let mut by_reason = BTreeMap::<String, Vec<GlobalId>>::new();
    for (id, done) in results.iter().filter(|(_, done)| done.outcome != Outcome::Finished) {
        by_reason.entry(done.outcome.to_string()).or_default().push(*id);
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
    results.iter().map(|(_, done)| Status::of(&done.outcome)).max().unwrap_or_default()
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
