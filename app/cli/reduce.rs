//! `cfgscope reduce`

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use cfgscope_basics::count;
use cfgscope_check::Code;
use cfgscope_reduce::{Size, Symptom, Version};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, ValueHint};
use serde_json::json;

use super::args::InputArgs;
use super::extract::standalone;
use super::opened::OpenedInput;
use super::{Failure, Format, Report, Status, printable, progress, tell};
use crate::document::reduce::{self, Fault, Question, Reduced};
use crate::host::{Host, Native, file};

pub(super) const EXAMPLES: &str = "\
Examples:
  cfgscope reduce a.ll -o small.ll --finding missing-bundle
  cfgscope reduce a.ll -o small.ll --pipeline 'default<O1>'               while opt crashes
  cfgscope reduce a.ll -o test.ll --pipeline gvn --behaviour --lit
  cfgscope reduce a.ll -o small.ll --test ./interesting.sh

The output always holds the best so far, so Ctrl+C loses nothing.";

/// The least time between two writes of the best so far, when answers come from no tool.
const WRITE_INTERVAL: Duration = Duration::from_millis(200);
const NOTE_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Args)]
#[command(group(ArgGroup::new("question").args(["finding", "pipeline", "test"]).required(true).multiple(true)))]
#[command(mut_arg("pipeline", |it| it.help("Keep that this `opt -passes=` pipeline goes wrong: by a crash, unless --finding or --behaviour says how")))]
#[command(mut_arg("function", |it| it.help("Start from this function alone, with what it needs")))]
pub(super) struct ReduceArgs {
    #[command(flatten)]
    input: InputArgs,

    /// The file to write; `-` for standard output
    #[arg(long, short, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,

    /// Keep a finding with this code: in the module or, with --pipeline, in its output only
    #[arg(long, value_name = "CODE", value_parser = code(), hide_possible_values = true)]
    finding: Option<Code>,

    /// Keep a run on which the pipeline's output differs from its input
    #[arg(long, alias = "behavior", requires = "pipeline", conflicts_with = "finding")]
    behaviour: bool,

    /// Keep the way in which opt fails. That is the default with --pipeline
    #[arg(long, requires = "pipeline", conflicts_with_all = ["finding", "behaviour"])]
    crash: bool,

    /// Keep that this program exits with status 0. Its last argument is a file with the module
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    #[arg(conflicts_with_all = ["finding", "pipeline"])]
    test: Option<PathBuf>,

    /// An argument for that program
    #[arg(long, value_name = "ARG", requires = "test", allow_hyphen_values = true)]
    test_arg: Vec<String>,

    /// Write the result as a lit test, with readable names, a RUN line and CHECK lines
    #[arg(long)]
    lit: bool,

    /// An opt without the fault, whose output the CHECK lines then expect
    #[arg(long, value_name = "PROGRAM", requires_all = ["lit", "pipeline"])]
    good_opt: Option<PathBuf>,
}

fn code() -> impl TypedValueParser<Value = Code> {
    PossibleValuesParser::new(Code::ALL.iter().map(|code| code.name())).try_map(|name| {
        Code::ALL.iter().copied().find(|code| code.name() == name).ok_or("no such finding")
    })
}

impl ReduceArgs {
    /// Takes the pipeline out of the input, which is opened as it is.
    fn take_question(&mut self) -> Option<Question> {
        let symptom =
            self.finding.map(Symptom::Finding).or(self.behaviour.then_some(Symptom::Behaviour));
        let fault = symptom.map_or(Fault::Crash, Fault::Output);
        let pipeline = self.input.pipeline.take().map(|it| Question::Pipeline(it, fault));
        let test = self
            .test
            .clone()
            .map(|program| Question::Test { program, arguments: self.test_arg.clone() });
        pipeline.or(test).or(self.finding.map(Question::Finding))
    }
}

pub(super) fn reduce(mut args: ReduceArgs, format: Format) -> Result<Report, Failure> {
    let question = args.take_question().ok_or("give --finding, --pipeline or --test")?;
    let test_files = args.test.iter().cloned().chain(args.test_arg.iter().map(PathBuf::from));
    let output = Output::new(&args.output, test_files.chain([args.input.file.clone()]).collect())?;
    let OpenedInput { document, tools, function, .. } = OpenedInput::open(&args.input)?;
    let only = function.map(|id| &document.function(id).name);
    let mut keeper = Keeper::new(&output, &question);
    let module = &standalone(document.source());
    let watch = |best: &Version| keeper.watch(best);
    let reduced = reduce::reduce(module, only, &question, &tools, progress::shared(), watch);
    keeper.failure.map_or(Ok(()), Err)?;
    let reduced = reduced?;
    let mut text = reduced.reduction.result().text().to_owned();
    output.keep(&text)?;
    if args.lit {
        text = reduced.lit_test(args.good_opt.as_deref(), progress::shared())?;
    }
    output.write(&text)?;
    Ok(report(&reduced, output.is_standard().then_some(text), format))
}

fn report(reduced: &Reduced, module: Option<String>, format: Format) -> Report {
    let (reduction, evidence) = (&reduced.reduction, &reduced.evidence);
    let [before, after] = reduction.sizes();
    if format == Format::Json {
        let size = |it: Size| json!({ "functions": it.functions, "blocks": it.blocks, "instructions": it.instructions });
        let steps =
            reduction.steps().map(|(kind, after)| json!({ "kind": kind, "after": size(after) }));
        let value = json!({
            "before": size(before),
            "after": size(after),
            "questions": reduction.questions(),
            "function": reduced.function().as_ref().map(|name| name.raw()),
            "message": evidence.message,
            "steps": steps.collect::<Vec<_>>(),
            "module": module,
        });
        return Report::json(&value, Status::Fine);
    }
    let questions = count(reduction.questions(), "question");
    let summary = format!("Reduced {before} to {after}, with {questions}.");
    let text = match module {
        Some(module) => {
            tell("note", summary);
            module
        }
        None => format!("{summary}\n{}\n", printable(&evidence.message)),
    };
    Report { text, status: Status::Fine }
}

/// Where a module goes: standard output, or a file that is none of the inputs.
pub(super) struct Output<'a> {
    path: &'a Path,
    inputs: Vec<PathBuf>,
}

impl<'a> Output<'a> {
    pub(super) fn new(path: &'a Path, inputs: Vec<PathBuf>) -> Result<Self, Failure> {
        let output = Self { path, inputs };
        // This says why, before any work is done, and writes nothing.
        if output.inputs.iter().any(|input| Native.is_same(path, input)) {
            output.write("")?;
        }
        Ok(output)
    }

    pub(super) fn is_standard(&self) -> bool {
        self.path == Path::new("-")
    }

    /// Standard output is left to the report.
    pub(super) fn write(&self, text: &str) -> Result<(), Failure> {
        if self.is_standard() {
            return Ok(());
        }
        file::write(&Native, self.path, text.as_bytes(), &self.inputs).map_err(|error| {
            format!("cannot write {}: {}", self.path.display(), file::describe(&error)).into()
        })
    }

    /// Writes what a later text will replace, which a pipe or a device cannot take back.
    fn keep(&self, text: &str) -> Result<(), Failure> {
        let is_replaceable = Native.is_file(self.path) || !Native.exists(self.path);
        if is_replaceable { self.write(text) } else { Ok(()) }
    }
}

/// Keeps the best so far in the output, and says how far it has come.
struct Keeper<'a> {
    output: &'a Output<'a>,
    interval: Duration,
    written: Option<(Version, Duration)>,
    noted: Duration,
    failure: Option<Failure>,
}

impl<'a> Keeper<'a> {
    fn new(output: &'a Output<'a>, question: &Question) -> Self {
        // A tool may take minutes over the next answer, and a write is cheap beside any run of it.
        let interval =
            if matches!(question, Question::Finding(_)) { WRITE_INTERVAL } else { Duration::ZERO };
        Self { output, interval, written: None, noted: Native.now(), failure: None }
    }

    fn watch(&mut self, best: &Version) {
        let now = Native.now();
        let is_due = |(version, time): &(Version, Duration)| {
            !Arc::ptr_eq(version.module(), best.module()) && now >= *time + self.interval
        };
        if !self.written.as_ref().is_none_or(is_due) {
            return;
        }
        if let Err(failure) = self.output.keep(best.text()) {
            self.failure = Some(failure);
            progress::shared().cancel();
        }
        self.written = Some((best.clone(), now));
        if now >= self.noted + NOTE_INTERVAL {
            tell("note", format!("Down to {}.", best.size()));
            self.noted = now;
        }
    }
}
