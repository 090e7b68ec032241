//! `cfgscope compare`, and `--against-llvm`.

use cfgscope_compare::ModuleComparison;
use cfgscope_ir::{Function, Name};
use cfgscope_passes::{Options, Pass};
use rustc_hash::FxHashSet;

use super::args::CompareArgs;
use super::differences::{Differences, Entry};
use super::opened::OpenedInput;
use super::review::{Destination, Section};
use super::{Failure, Format, Report, Status, progress, run, tell};
use crate::document::{Compared, Kind};
use crate::host::Native;

/// What our pass's result is compared with.
#[derive(Clone, Copy)]
pub(super) enum With {
    Input,
    Llvm,
}

/// What is asked for besides the differences.
#[derive(Default)]
pub(super) struct Extras<'a> {
    /// To compare behaviour with.
    runs: Option<usize>,
    review: Option<Destination<'a>>,
}

/// Says why two versions of a function differ, if it can.
type Explainer<'a> = &'a (dyn Fn([&Function; 2]) -> Option<String> + Sync);

/// What is known of a pair from the pass that made it.
#[derive(Default)]
struct Background<'a> {
    status: Status,
    skipped: FxHashSet<&'a Name>,
    explain: Option<Explainer<'a>>,
}

pub(super) fn compare(args: &CompareArgs, format: Format) -> Result<Report, Failure> {
    let pass = args.pass.chosen()?;
    if pass.is_some() && args.after.is_some() {
        return Err("compare either two files, or one file with what --pass makes of it".into());
    }
    let opened = OpenedInput::open_pair(&args.input, args.after.as_deref())?;
    let rewrite = source_and_target(&opened).filter(|_| pass.is_none());
    let opened = rewrite.transpose()?.unwrap_or(opened);
    let inputs = Vec::from_iter([&args.input.file].into_iter().chain(&args.after).cloned());
    let review = args.report.as_deref().map(|folder| Destination { folder, inputs });
    let extras = &Extras { runs: args.behaviour.then_some(args.runs), review };
    match pass {
        Some(pass) if args.pass.against_llvm => {
            with_pass(&opened, pass, With::Llvm, extras, format)
        }
        Some(pass) => with_pass(&opened, pass, With::Input, extras, format),
        None if opened.document.kind() == Kind::Module => {
            Err(format!("{} is one module. Give a second file, or --pass", opened.document.name())
                .into())
        }
        None => report(&opened, &Background::default(), extras, format),
    }
}

/// The pair from `@src` to `@tgt`, if the document is a module with both. Either name chooses the two.
fn source_and_target(opened: &OpenedInput) -> Option<Result<OpenedInput, Failure>> {
    let pair = opened.document.source_and_target()?;
    let name = opened.function.map(|id| opened.document.function(id).name.raw());
    let name = name.map(|name| match name.strip_prefix("tgt") {
        Some(rest) if pair.find_function(&name).is_err() => format!("src{rest}"),
        _ => name.to_string(),
    });
    Some(OpenedInput::new(pair, opened.tools.clone(), name.as_deref()))
}

/// Compares our result with the input, or with LLVM's result.
pub(super) fn with_pass(
    opened: &OpenedInput,
    pass: (Pass, Options),
    with: With,
    extras: &Extras<'_>,
    format: Format,
) -> Result<Report, Failure> {
    let OpenedInput { document, tools, function, .. } = opened;
    let (ours, status) = run::transform(opened, Some(pass));
    let withheld = match (with, function) {
        (With::Llvm, None) => ours.unfit_for_llvm(pass.0),
        _ => Vec::new(),
    };
    let pair = match with {
        With::Llvm => document.against_llvm(
            *function,
            &withheld,
            pass,
            ours.text,
            tools,
            progress::shared(),
        )?,
        With::Input => document.beside(ours.text),
    };
    pair.notes().iter().for_each(|note| tell("note", note));
    let name = function.map(|id| document.function(id).name.raw());
    let skipped = withheld.iter().map(|id| &document.source().module[*id].name).collect();
    let explain =
        |results: [&Function; 2]| document.explain_llvm(results, pass, progress::shared());
    let explain = matches!(with, With::Llvm).then_some(&explain as Explainer<'_>);
    let pair = OpenedInput::new(pair, tools.clone(), name.as_deref())?;
    report(&pair, &Background { status, skipped, explain }, extras, format)
}

fn report(
    opened: &OpenedInput,
    Background { status, skipped, explain }: &Background<'_>,
    extras: &Extras<'_>,
    format: Format,
) -> Result<Report, Failure> {
    let status = opened.show_module_problems().max(*status);
    let entries = opened.document.compare(opened.function, |name, compared| {
        (!skipped.contains(name)).then(|| {
            let explanation = match (&compared, explain) {
                (Compared::Kept(it), Some(explain)) => {
                    explain([&it.before.function, &it.after.function])
                }
                _ => None,
            };
            let entry = Entry::new(name, &compared, explanation, extras.runs);
            let section = extras.review.as_ref().and_then(|_| Section::of(name, &compared, &entry));
            (entry, section)
        })
    });
    let module = match opened.function {
        Some(_) => ModuleComparison::default(),
        None => opened.document.compare_modules(),
    };
    module.caveat().into_iter().for_each(|caveat| tell("note", caveat));
    let (functions, sections): (Vec<_>, Vec<_>) = entries.into_iter().flatten().unzip();
    let differences =
        Differences::new(opened.document.side_titles(), &module, functions, extras.runs.is_some());
    if let Some(review) = &extras.review {
        let (sides, sections) =
            (opened.document.side_titles(), Vec::from_iter(sections.into_iter().flatten()));
        review.write(&Native, &sides, &differences.conclusion(), &module, &sections)?;
    }
    let status = differences.status(status);
    Ok(match format {
        Format::Text => Report { text: differences.to_text()?, status },
        Format::Json => Report::json(&serde_json::to_value(differences)?, status),
    })
}
