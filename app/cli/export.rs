//! `cfgscope export`: turns flags into a [`View`], and writes it.

use std::path::PathBuf;
use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_diagram::{Item, Style, Theme};
use cfgscope_interpreter::MAX_THREADS;
use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::{Args, ValueHint};

use super::appearance::AppearanceArgs;
use super::args::{InputArgs, PassArgs};
use super::opened::OpenedInput;
use super::source::SourceArgs;
use super::{Failure, Report, Status, progress, tell};
use crate::document::{Document, FunctionId};
use crate::formats::lesson::Lesson;
use crate::formats::view::SavedView;
use crate::formats::{self, Stored};
use crate::host::{Native, file};
use crate::state::handout;
use crate::view::tabs::{FunctionChoice, Graphs, MachineTab, TabFlags};
use crate::view::{
    self, Colors, ExportOptions, Exported, Form, Format, LAST_STEP, Mode, PreparedView, View,
};

#[derive(Args)]
pub(super) struct ExportArgs {
    #[command(flatten)]
    input: InputArgs,

    /// The file to write: .svg, .png, .html or .dot; `-` for SVG on standard output
    #[arg(long, short, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,

    #[command(flatten)]
    pass: PassArgs,
    #[command(flatten)]
    subject: SubjectArgs,
    #[command(flatten)]
    steps: StepArgs,
    #[command(flatten)]
    appearance: AppearanceArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Args)]
#[command(next_help_heading = "What to show")]
struct SubjectArgs {
    /// Compare the input with this later version
    #[arg(long, value_name = "AFTER", value_hint = ValueHint::FilePath)]
    compare: Option<PathBuf>,

    /// Show something other than a function's steps
    #[arg(long, conflicts_with_all = ["pass", "replay"], value_parser = views())]
    view: Option<Mode>,

    /// In the symbols view, show the chain that keeps this symbol alive
    #[arg(long, value_name = "SYMBOL", conflicts_with_all = ["pass", "replay"])]
    symbol: Option<String>,

    /// In the symbols view, follow only calls
    #[arg(long, conflicts_with_all = ["pass", "replay"])]
    calls_only: bool,

    /// In the run and wave views, the seed of the inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// In the run and wave views, an argument's value (n=3), or what a block's invoke does (BLOCK=throw)
    #[arg(long = "input", value_name = "NAME=VALUE")]
    choices: Vec<String>,

    /// In the wave view, how many threads run together [default: 8]
    #[arg(long, value_name = "N", conflicts_with_all = ["pass", "replay"], value_parser = thread_counts())]
    threads: Option<usize>,

    /// In the wave view, what it is played on [default: both]
    #[arg(long, value_name = "GRAPH", conflicts_with_all = ["pass", "replay"], value_parser = graphs())]
    graph: Option<Graphs>,

    /// In the unwind view, the block that throws
    #[arg(long, value_name = "BLOCK", conflicts_with_all = ["pass", "replay"])]
    throw_from: Option<String>,

    /// In the unwind view, the type that is thrown
    #[arg(long = "type", value_name = "T", conflicts_with_all = ["pass", "replay"])]
    thrown: Option<String>,

    /// Only the picture of this page of a lesson, from 1 [default: for .html all pages and their text, else 1]
    #[arg(long, value_name = "N")]
    page: Option<usize>,
}

/// The tabs that `--view` can name.
fn views() -> impl TypedValueParser<Value = Mode> {
    let named = || Mode::all().into_iter().filter_map(|mode| Some((mode.flag()?, mode)));
    let american = |name: &'static str| (name == "behaviour").then_some("behavior");
    let value =
        move |((name, help), _)| PossibleValue::new(name).help(help).aliases(american(name));
    PossibleValuesParser::new(named().map(value)).try_map(move |chosen| {
        let found = named().find(|it| value(it.clone()).matches(&chosen, false));
        found.map(|(_, mode)| mode).ok_or("unknown view")
    })
}

fn thread_counts() -> impl TypedValueParser<Value = usize> {
    RangedU64ValueParser::new().range(1..=MAX_THREADS as u64)
}

fn graphs() -> impl TypedValueParser<Value = Graphs> {
    PossibleValuesParser::new(["input", "structurized", "both"]).try_map(|chosen| {
        let found = Graphs::ALL.into_iter().find(|it| it.title().eq_ignore_ascii_case(&chosen));
        found.ok_or("unknown graph")
    })
}

#[derive(Args)]
#[command(next_help_heading = "Steps")]
struct StepArgs {
    /// The step to show, as numbered by `trace` [default: 0, the input; with --changes or --before-after, last]
    #[arg(long, value_name = "N|last", value_parser = parse_step)]
    step: Option<usize>,

    /// Only what changed, as one picture that a pull request can show
    #[arg(long, group = "form", group = "stretch")]
    changes: bool,

    /// Two steps side by side, with the changes marked
    #[arg(long, group = "form", group = "stretch")]
    before_after: bool,

    /// With --changes or --before-after, the earlier step [default: the one before --step, or else 0]
    #[arg(long, value_name = "N", requires = "stretch")]
    from: Option<usize>,

    /// The steps that change the graph, with captions
    #[arg(long, group = "form", conflicts_with = "step")]
    filmstrip: bool,

    /// A looping SVG with no script
    #[arg(long, group = "form", conflicts_with = "step")]
    animate: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no step {step}: the steps are 0 to {last}")]
struct NoSuchStep {
    step: usize,
    last: usize,
}

fn parse_step(text: &str) -> Result<usize, &'static str> {
    if text == "last" {
        Ok(LAST_STEP)
    } else {
        text.parse().map_err(|_| "expected a number or `last`")
    }
}

/// What to export, before the flags for steps and appearance are applied.
struct Setup {
    prepared: Arc<PreparedView>,
    view: View,
    selection: Option<Subject>,
    status: Status,
}

pub(super) fn export(args: &ExportArgs) -> Result<Report, Failure> {
    let is_stdout = args.output.as_os_str() == "-";
    let format = Format::of(&args.output).or(is_stdout.then_some(Format::Svg));
    let format = format.ok_or_else(|| {
        format!("{}: the name must end in .svg, .png, .html or .dot", args.output.display())
    })?;
    format.refusal(args.steps.form(LAST_STEP)).map_or(Ok(()), Err)?;

    let is_one_picture = args.subject.page.is_some()
        || args.steps.step.is_some()
        || args.steps.form(LAST_STEP) != Form::Step;
    let Setup { prepared, mut view, selection, status } = match open_stored(args)? {
        Some(Stored::Lesson(lesson)) if format == Format::Html && !is_one_picture => {
            return whole_lesson(&lesson, args);
        }
        Some(Stored::Lesson(lesson)) => from_lesson(&lesson, args)?,
        Some(Stored::View(saved)) => from_view(*saved, args)?,
        None => from_ir(args)?,
    };
    view.step = args.steps.choose(view.step, prepared.last_step())?;
    let form = args.steps.form(view.step);
    let selection = args.appearance.apply(&mut view, &prepared)?.or(selection);
    args.source.apply(&mut view, &prepared, &args.input.file)?;
    if let Some(notice) = &prepared.notice {
        tell("note", &notice.text);
    }
    if let Some(from) = args.steps.from.filter(|&from| args.steps.changes && from > view.step) {
        return Err(format!("--from {from} comes after step {}", view.step).into());
    }
    if args.steps.changes && prepared.trace().is_some() && prepared.last_step() == 0 {
        return Err("--changes needs two versions: give --compare, --pass or --pipeline, or a patch or a log".into());
    }
    if args.steps.changes && (view.appearance.compact || !view.appearance.folds.is_empty()) {
        tell("note", "--changes does its own folding, so --fold and --compact do nothing.");
    }
    if view.appearance.style == Style::Curved
        && prepared.picture(view.step, &view.appearance, Theme::Light).style() != Style::Curved
    {
        tell("note", view::curved_refusal());
    }
    if (format, form) == (Format::Html, Form::Step) && args.steps.step == Some(0) {
        tell(
            "note",
            "A page opens on the first change, or on a later --step. Home goes to step 0.",
        );
    }
    let options = ExportOptions { fit: args.appearance.fit, ..form.into() };
    let options =
        ExportOptions { colors: args.appearance.theme.unwrap_or(options.colors), ..options };
    let Exported { bytes, notes, .. } =
        view::export(&prepared, &view, selection, &options, format)?;
    notes.into_iter().for_each(|note| tell("note", note));
    let status = prepared.trace().map_or(status, |trace| status.max(Status::of(trace.outcome())));
    // The process is about to end, and freeing a large trace piece by piece would only delay that.
    std::mem::forget(prepared);
    if is_stdout {
        return Ok(Report { text: String::from_utf8(bytes)?, status });
    }
    write(args, &bytes, status)
}

fn write(args: &ExportArgs, bytes: &[u8], status: Status) -> Result<Report, Failure> {
    let failed =
        |error| format!("cannot write {}: {}", args.output.display(), file::describe(&error));
    let inputs =
        Vec::from_iter([&args.input.file].into_iter().chain(&args.subject.compare).cloned());
    file::write(&Native, &args.output, bytes, &inputs).map_err(failed)?;
    Ok(Report { text: String::new(), status })
}

fn from_ir(args: &ExportArgs) -> Result<Setup, Failure> {
    args.pass.chosen()?;
    let mut opened = OpenedInput::open_pair(&args.input, args.subject.compare.as_deref())?;
    let request = opened.request(&args.pass)?;
    let mode = args.subject.mode().unwrap_or_else(|| request.clone().into());
    if mode == Mode::default() && opened.function.is_none() {
        opened.function =
            args.appearance.activity().and_then(|activity| opened.document.most_active(activity));
    }
    let (function, status) = match mode.function_choice() {
        FunctionChoice::WholeModule | FunctionChoice::MostActive(_) => {
            (opened.function, opened.show_module_problems())
        }
        FunctionChoice::Busiest => {
            opened.read_one_function(&request).map(|(id, status)| (Some(id), status))?
        }
    };
    let is_machine =
        function.is_some_and(|id| args.reaches_machine_ir(&opened.document, id, &mode));
    let mode = if is_machine { MachineTab.into() } else { mode };
    let function = function.map(|id| opened.document.function(id).name.clone());
    // These views build up to their picture, and have no input to show.
    let step = if mode.request().is_some() { 0 } else { LAST_STEP };
    let view = View { function, mode, step, ..View::default() };
    let prepared = build(&Arc::new(opened.document), &view, args)?;
    let step = prepared.trace().and_then(|trace| view.mode.telling_step(trace)).unwrap_or(step);
    Ok(Setup { prepared, view: View { step, ..view }, selection: None, status })
}

fn open_stored(args: &ExportArgs) -> Result<Option<Stored>, Failure> {
    if !formats::is_stored(&args.input.file) {
        return Ok(None);
    }
    if args.pass.chosen()?.is_some()
        || args.input.function.is_some()
        || args.subject.mode().is_some()
    {
        return Err("a saved view or a lesson sets its own function, pass and view".into());
    }
    Ok(Some(formats::open(&Native, &args.input.file)?))
}

fn from_view(saved: SavedView, args: &ExportArgs) -> Result<Setup, Failure> {
    let (document, view, extras) = saved.restore()?;
    let prepared = build(&document, &view, args)?;
    let picked = extras.selection.zip(prepared.trace());
    let selection = picked.and_then(|(it, trace)| it.find(&trace.step(view.step).function));
    Ok(Setup { prepared, view, selection, status: Status::Fine })
}

fn from_lesson(lesson: &Lesson, args: &ExportArgs) -> Result<Setup, Failure> {
    let (page, count) = (args.subject.page.unwrap_or(1), lesson.pages.len());
    let resolved_pages =
        lesson.resolved_pages(&args.input.tools.on_this_machine(), progress::shared())?;
    let resolved = resolved_pages.into_iter().nth(page.wrapping_sub(1));
    let resolved = resolved.ok_or_else(|| format!("the lesson's pages are 1 to {count}"))?;
    let left_out = "without its text, program or question. For the whole lesson, export .html with no flag for a page or a step.";
    tell("note", format!("This is the picture of page {page} of {count}, {left_out}"));
    let selection = resolved.focus.and_then(Item::subject);
    Ok(Setup { prepared: resolved.prepared, view: resolved.view, selection, status: Status::Fine })
}

/// The flags for the look hold for every page.
fn whole_lesson(lesson: &Lesson, args: &ExportArgs) -> Result<Report, Failure> {
    let mut pages =
        lesson.resolved_pages(&args.input.tools.on_this_machine(), progress::shared())?;
    for page in &mut pages {
        let selection = args.appearance.apply(&mut page.view, &page.prepared)?;
        page.focus = selection.map(Item::from).or(page.focus);
        args.source.apply(&mut page.view, &page.prepared, &args.input.file)?;
    }
    let colors = args.appearance.theme.unwrap_or(Colors::Fixed(Theme::Light));
    let html = handout(lesson, &pages, colors, args.appearance.fit, progress::shared());
    write(args, html.as_bytes(), Status::Fine)
}

fn build(
    document: &Arc<Document>,
    view: &View,
    args: &ExportArgs,
) -> Result<Arc<PreparedView>, Failure> {
    Ok(Arc::new(PreparedView::build(
        document,
        view.function.as_ref(),
        &view.mode,
        &args.input.tools.on_this_machine(),
        progress::shared(),
    )?))
}

impl ExportArgs {
    /// Whether the step that is asked for lies past the IR of a log or a `.mir` file.
    fn reaches_machine_ir(&self, document: &Document, id: FunctionId, mode: &Mode) -> bool {
        let is_timeline = matches!(mode, Mode::Input(_) | Mode::Changes(_));
        let ends_there = document.is_about_machine_ir() || self.input.runs_llc();
        let step = self.steps.step.unwrap_or(if ends_there { LAST_STEP } else { 0 });
        // A picture of the changes alone is drawn of IR, so its last step is the last of those.
        let stays = self.steps.changes && step == LAST_STEP;
        is_timeline && !stays && document.first_machine_step(id).is_some_and(|first| step >= first)
    }
}

impl SubjectArgs {
    fn mode(&self) -> Option<Mode> {
        let flags = TabFlags {
            symbol: self.symbol.clone(),
            calls_only: self.calls_only,
            seed: self.seed,
            choices: self.choices.clone(),
            threads: self.threads,
            graphs: self.graph,
            from: self.throw_from.clone(),
            thrown: self.thrown.clone(),
        };
        let implied = || Mode::all().into_iter().find(|mode| mode.is_implied_by(&flags));
        let mode = self.view.clone().or_else(implied)?;
        Some(mode.with_flags(&flags).unwrap_or(mode))
    }
}

impl StepArgs {
    /// `shown` is the number of the step that was chosen.
    fn form(&self, shown: usize) -> Form {
        let previous = if self.step.is_some() { shown.saturating_sub(1) } else { 0 };
        let forms = [
            (self.changes, Form::Changes { since: self.from.unwrap_or(previous) }),
            (self.before_after, Form::BeforeAfter { before: self.from.unwrap_or(previous) }),
            (self.filmstrip, Form::Filmstrip),
            (self.animate, Form::Animation),
        ];
        forms.into_iter().find(|(is_chosen, _)| *is_chosen).map_or(Form::Step, |(_, form)| form)
    }

    fn choose(&self, default: usize, last: usize) -> Result<usize, NoSuchStep> {
        let mut numbers = self.step.into_iter().chain(self.from);
        if let Some(step) = numbers.find(|step| *step > last && *step != LAST_STEP) {
            return Err(NoSuchStep { step, last });
        }
        let is_stretch = self.changes || self.before_after;
        Ok(self.step.unwrap_or(if is_stretch { LAST_STEP } else { default }).min(last))
    }
}
