//! `cfgscope compare`, and `--against-llvm`.

use std::fmt::Write;

use cfgscope_ir::{Name, demangle};
use cfgscope_passes::{Options, Pass, Progress};
use serde::Serialize;

use super::args::CompareArgs;
use super::session::Session;
use super::{Failure, Format, Report, Status, count, diagnostic, printable, run};
use crate::document::{Compared, Kind};

#[derive(Serialize)]
struct Comparisons {
    before: String,
    after: String,
    functions: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    function: String,
    demangled: Option<String>,
    result: Verdict,
    summary: String,
    same_graph: bool,
    changes: Vec<Change>,
    #[serde(skip)]
    status: Status,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Same,
    Changed,
    Added,
    Removed,
}

#[derive(Serialize)]
struct Change {
    kind: &'static str,
    block: Option<String>,
    message: String,
}

/// What our pass's result is compared with.
#[derive(Clone, Copy)]
pub(super) enum With {
    Input,
    Llvm,
}

pub(super) fn compare(args: &CompareArgs, format: Format) -> Result<Report, Failure> {
    let pass = args.pass.chosen()?;
    if pass.is_some() && args.after.is_some() {
        return Err("compare either two files, or one file with what --pass makes of it".into());
    }
    let session = Session::open_pair(&args.input, args.after.as_deref())?;
    let runs = args.behaviour.then_some(args.runs);
    match pass {
        Some(pass) if args.pass.against_llvm => with_pass(&session, pass, With::Llvm, runs, format),
        Some(pass) => with_pass(&session, pass, With::Input, runs, format),
        None if session.document.kind() == Kind::Module => {
            Err(format!("{} is one module. Give a second file, or --pass", session.document.name())
                .into())
        }
        None => report(&session, runs, format),
    }
}

/// Compares our result with the input, or with LLVM's result. With `runs`, their behaviour is compared too.
pub(super) fn with_pass(
    session: &Session,
    pass: (Pass, Options),
    with: With,
    runs: Option<usize>,
    format: Format,
) -> Result<Report, Failure> {
    let Session { document, tools, function } = session;
    let ours = run::transform(session, Some(pass));
    let pair = match with {
        With::Llvm => {
            document.against_llvm(*function, pass, ours.text, tools, &Progress::default())?
        }
        With::Input => document.beside(ours.text),
    };
    let name = function.map(|id| document.function(id).name.raw());
    let report = report(&Session::new(pair, tools.clone(), name.as_deref())?, runs, format)?;
    Ok(Report { status: report.status.max(ours.status), ..report })
}

fn report(session: &Session, runs: Option<usize>, format: Format) -> Result<Report, Failure> {
    let status = session.show_module_problems();
    let [before, after] = session.document.side_titles();
    let functions = session
        .document
        .compare(session.function, |name, compared| Entry::new(name, &compared, runs));
    let status = functions.iter().map(|entry| entry.status).fold(status, Status::max);
    let comparisons = Comparisons { before, after, functions };
    Ok(match format {
        Format::Text => Report { text: comparisons.to_text()?, status },
        Format::Json => Report::json(&serde_json::to_value(comparisons)?, status),
    })
}

impl Entry {
    fn new(name: &Name, compared: &Compared, _runs: Option<usize>) -> Self {
        let entry = |result, summary: &str| Self {
            function: name.raw().into(),
            demangled: demangle(name.as_str()),
            result,
            summary: summary.into(),
            same_graph: false,
            changes: Vec::new(),
            status: Status::found_if(result != Verdict::Same),
        };
        let (sides, comparison) = match compared {
            Compared::Added => return entry(Verdict::Added, "The function is added."),
            Compared::Removed => return entry(Verdict::Removed, "The function is removed."),
            Compared::Both { before, after, comparison } => ([before, after], comparison),
        };
        let changes = comparison.changes().iter().map(|change| Change {
            kind: change.kind.name(),
            block: change.block.as_ref().map(|block| block.raw().into()),
            message: change.message.clone(),
        });
        let mut entry = entry(
            if comparison.is_same() { Verdict::Same } else { Verdict::Changed },
            &comparison.summary(),
        );
        entry.same_graph = comparison.has_same_graph();
        entry.changes = changes.collect();
        for body in sides {
            entry.status = entry.status.max(diagnostic::show_problems(&body.source, body.errors()));
        }
        entry
    }
}

impl Comparisons {
    fn to_text(&self) -> Result<String, Failure> {
        let mut text = format!("--- {}\n+++ {}\n\n", self.before, self.after);
        let different: Vec<&Entry> =
            self.functions.iter().filter(|entry| entry.result != Verdict::Same).collect();
        for entry in &different {
            writeln!(text, "{}", super::both_names(&entry.function, entry.demangled.as_deref()))?;
            writeln!(text, "  {}", entry.summary)?;
            for change in &entry.changes {
                writeln!(text, "  - {}", printable(&change.message))?;
            }
            text.push('\n');
        }
        let total = count(self.functions.len(), "function");
        Ok(match different.len() {
            0 => format!("{text}No difference in {total}.\n"),
            changed => format!("{text}{changed} of {total} changed.\n"),
        })
    }
}
