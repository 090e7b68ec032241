//! `cfgscope compare`, and `--against-llvm`.

use cfgscope_passes::{Options, Pass, Progress};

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
    let differences = Differences { before, after, functions };
    Ok(match format {
        Format::Text => Report { text: differences.to_text()?, status },
        Format::Json => Report::json(&serde_json::to_value(differences)?, status),
    })
}
