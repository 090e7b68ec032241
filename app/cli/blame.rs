//! `cfgscope blame`

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use cfgscope_analysis::prose;
use cfgscope_check::{Code, Severity};
use cfgscope_extract::{Fault, Version};
use cfgscope_interpreter::DEFAULT_RUNS;
use clap::Args;
use serde::Serialize;

use super::args::InputArgs;
use super::differences::Run;
use super::opened::OpenedInput;
use super::{Failure, Format, Report, Status, both_names, count, printable, progress, tell};
use crate::document::{Blame, Document, Evidence, FunctionId, Inquiry, Kind};

pub(super) const EXAMPLES: &str = "\
Examples:
  cfgscope blame after-all.log
  cfgscope blame a.ll --pipeline 'default<O2>' --json
  cfgscope blame a.ll --pipeline 'default<O2>' --opt-flags=-enable-dfa-jump-thread";

#[derive(Args)]
#[command(mut_arg("dump", |dump| dump.hide(true)))]
pub(super) struct BlameArgs {
    #[command(flatten)]
    input: InputArgs,

    /// How many runs to try on each change. With 0, only findings are looked for
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RUNS)]
    runs: usize,
}

/// Its fields are its JSON.
#[derive(Serialize)]
struct Entry {
    function: Option<String>,
    problem: &'static str,
    passes: Vec<String>,
    dump: usize,
    title: String,
    message: String,
    /// Whether `passes` is the one pass that it can be.
    certain: bool,
    line: usize,
    run: Option<Run>,
    #[serde(skip)]
    heading: String,
    /// The sentence that names the pass.
    #[serde(skip)]
    verdict: String,
}

pub(super) fn blame(args: &BlameArgs, format: Format) -> Result<Report, Failure> {
    let opened = OpenedInput::open(&args.input)?;
    let document = &opened.document;
    if document.kind() != Kind::Log {
        let advice = "Give a log from `-print-after-all` or `-print-changed`, or add --pipeline";
        return Err(format!("{} is not a pass log. {advice}", document.name()).into());
    } else if document.functions().is_empty() {
        return Err(format!("{} shows no function", document.name()).into());
    }
    let runs = Some(args.runs).filter(|runs| *runs > 0);
    let inquire = |id| (id, document.blame(id, runs, progress::shared()));
    let inquiries: Vec<_> = document.selection(opened.function).into_iter().map(inquire).collect();
    let blames = || inquiries.iter().flat_map(|(id, it)| it.blames.iter().map(move |it| (*id, it)));
    let mut entries: Vec<_> = blames().map(|(id, blame)| Entry::new(document, id, blame)).collect();
    let is_error = |code: Code| code.severity() == Severity::Error;
    let has_error = blames().any(|(_, blame)| blame.code().is_some_and(is_error));
    entries.extend(Entry::of_failure(&opened, has_error));
    entries.sort_by_key(|entry| entry.dump);

    inquiries.iter().for_each(|(id, inquiry)| tell_gaps(document, *id, inquiry));
    let cleared: usize = inquiries.iter().map(|(_, inquiry)| inquiry.cleared).sum();
    let unjudged: usize = inquiries.iter().map(|(_, inquiry)| inquiry.unjudged.len()).sum();
    let status = match (entries.len(), opened.status) {
        (1.., _) => Status::Found,
        (0, Status::Fine) if cleared == 0 && unjudged > 0 => Status::Unjudged,
        (0, status) => status,
    };
    if format == Format::Json {
        return Ok(Report::json(&serde_json::to_value(entries)?, status));
    }
    let mut text = String::new();
    entries.iter().try_for_each(|entry| entry.write(&mut text))?;
    let functions = count(inquiries.len(), "function");
    match entries.len() {
        0 => write!(text, "No pass was found at fault in {functions}.")?,
        problems => write!(text, "{} in {functions}.", count(problems, "problem"))?,
    }
    match runs {
        Some(_) => write!(text, " No difference in behaviour in {}.", count(cleared, "change"))?,
        None => text += " Behaviour was not compared.",
    }
    if unjudged > 0 {
        write!(text, " No verdict on {}.", count(unjudged, "change"))?;
    }
    Ok(Report { text: text + "\n", status })
}

/// Says what is no pass's fault, and which stretches of the log got no verdict.
fn tell_gaps(document: &Document, id: FunctionId, inquiry: &Inquiry) {
    let note = |text: String| {
        tell("note", printable(&format!("{}: {text}", document.function(id).name.raw())));
    };
    if !inquiry.inherited.is_empty() {
        let codes = prose::list(inquiry.inherited.iter().map(|code| code.name().to_owned()));
        note(format!(
            "no pass is blamed for {codes}, which the code had when the log first shows it."
        ));
    }
    let mut by_reason = BTreeMap::<&str, Vec<&Version>>::new();
    for unjudged in &inquiry.unjudged {
        by_reason.entry(&unjudged.reason).or_default().push(&unjudged.version);
    }
    let mut groups = Vec::from_iter(by_reason);
    groups.sort_by_key(|(_, versions)| versions[0].dump.number);
    for (reason, versions) in groups {
        let place = |it: &&Version| format!("dump {} ({})", it.dump.number, it.title());
        note(format!("no verdict on {}: {reason}.", prose::list(versions.iter().map(place))));
    }
}

impl Entry {
    fn new(document: &Document, id: FunctionId, blame: &Blame) -> Self {
        let (function, version) = (document.function(id), &blame.version);
        let (line, run) = match &blame.evidence {
            Evidence::Finding { finding, body, .. } => {
                (finding.span.map(|span| body.source.locate(span).line), None)
            }
            Evidence::Run { difference, bodies } => {
                (None, Some(Run::new(difference, bodies.each_ref())))
            }
        };
        Self {
            function: Some(function.name.raw().into()),
            problem: blame.problem(),
            passes: version.cause.passes.clone(),
            dump: version.dump.number,
            title: version.title(),
            message: blame.message(),
            certain: version.cause.culprit().is_some(),
            line: line.unwrap_or(version.dump.line),
            run,
            heading: both_names(&function.name.raw(), function.demangled.as_deref()),
            verdict: blame.to_string(),
        }
    }

    /// A crash, or a complaint of LLVM's verifier that no finding explains.
    fn of_failure(opened: &OpenedInput, is_explained: bool) -> Option<Self> {
        let document = &opened.document;
        let (failure, dump) = (document.log()?.failure()?, document.log()?.dumps().last()?);
        let suspects = document.failed_functions();
        let problem = match failure.fault {
            _ if opened.function.is_some_and(|id| !suspects.contains(&id)) => return None,
            Fault::BrokenIr if is_explained => return None,
            Fault::BrokenIr => Code::LlvmRejects.name(),
            Fault::Crash => "crash",
        };
        let function = if let [id] = suspects[..] { Some(document.function(id)) } else { None };
        Some(Self {
            function: function.map(|it| it.name.raw().into()),
            problem,
            passes: Vec::from_iter(failure.pass.clone()),
            dump: dump.number,
            title: dump.to_string(),
            message: failure.message.first().cloned().unwrap_or_else(|| failure.to_string()),
            certain: failure.pass.is_some(),
            line: dump.line,
            run: None,
            heading: function.map_or_else(
                || "The module".into(),
                |it| both_names(&it.name.raw(), it.demangled.as_deref()),
            ),
            verdict: failure.to_string(),
        })
    }

    fn write(&self, text: &mut String) -> fmt::Result {
        writeln!(text, "{}\n  {}: {}", self.heading, self.problem, printable(&self.verdict))?;
        if self.message != self.verdict {
            writeln!(text, "  line {}: {}", self.line, printable(&self.message))?;
        }
        self.run.iter().try_for_each(|run| run.write_courses(text))?;
        writeln!(text)
    }
}
