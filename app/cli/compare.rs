//! `cfgscope compare`, and `--against-llvm`.

use cfgscope_ir::Name;
use cfgscope_passes::{Options, Pass, Progress};
use rustc_hash::FxHashSet;

use super::args::CompareArgs;
use super::differences::{Differences, Entry};
use super::session::Session;
use super::{Failure, Format, Report, Status, run};
use crate::document::Kind;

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
        None => report(&session, &FxHashSet::default(), runs, format),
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
    let Session { document, tools, function, .. } = session;
    let (ours, status) = run::transform(session, Some(pass));
    let withheld = match (with, function) {
        (With::Llvm, None) => ours.unfit_for_llvm(pass.0),
        _ => Vec::new(),
    };
    let progress = Progress::default();
    let pair = match with {
        With::Llvm => {
            document.against_llvm(*function, &withheld, pass, ours.text, tools, &progress)?
        }
        With::Input => document.beside(ours.text),
    };
    let name = function.map(|id| document.function(id).name.raw());
    let skipped = withheld.iter().map(|id| &document.source().module[*id].name).collect();
    let report =
        report(&Session::new(pair, tools.clone(), name.as_deref())?, &skipped, runs, format)?;
    Ok(Report { status: report.status.max(status), ..report })
}

fn report(
    session: &Session,
    skipped: &FxHashSet<&Name>,
    runs: Option<usize>,
    format: Format,
) -> Result<Report, Failure> {
    let status = session.show_module_problems();
    let [before, after] = session.document.side_titles();
    let entries = session.document.compare(session.function, |name, compared| {
        (!skipped.contains(name)).then(|| Entry::new(name, &compared, runs))
    });
    let functions: Vec<Entry> = entries.into_iter().flatten().collect();
    let status = functions.iter().map(|entry| entry.status).fold(status, Status::max);
    let differences = Differences { before, after, functions };
    Ok(match format {
        Format::Text => Report { text: differences.to_text()?, status },
        Format::Json => Report::json(&serde_json::to_value(differences)?, status),
    })
}
