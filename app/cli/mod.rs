//! The subcommands. Each turns its arguments into a [`Report`], and only this module prints it.

mod appearance;
mod args;
mod blame;
mod check;
mod compare;
mod deny;
mod diagnostic;
mod differences;
mod divergence;
mod export;
mod extract;
mod list;
mod opened;
mod outline;
mod progress;
mod reduce;
mod review;
mod run;
mod source;
mod switches;
mod trace;
mod types;
mod unwind;
mod why;

use std::io::{self, Write};
use std::path::PathBuf;

use cfgscope_basics::count;
use clap::{CommandFactory, Parser};

use self::args::{Cli, Command};
use crate::host::file::describe;
use crate::host::native::threads;
use crate::host::{Host, Native};

/// Bad usage or unreadable input, as a message for the user.
type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    #[default]
    Fine = 0,
    /// An error finding or a difference.
    Found = 1,
    Failed = 2,
    /// No difference in behaviour was found, but something that changed got no verdict.
    Unjudged = 3,
}

impl Status {
    fn found_if(condition: bool) -> Self {
        if condition { Self::Found } else { Self::Fine }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Text,
    Json,
}

/// What a subcommand has for standard output, and how it ends.
#[derive(Default)]
struct Report {
    text: String,
    status: Status,
}

impl Report {
    fn json(value: &serde_json::Value, status: Status) -> Self {
        Self { text: format!("{value:#}\n"), status }
    }
}

/// Runs the subcommand, or hands the files to `open_window` if there is none. Gives the exit status.
pub(crate) fn main<E: Into<Failure>>(
    open_window: impl FnOnce(Vec<PathBuf>) -> Result<(), E>,
) -> u8 {
    let result = match Cli::try_parse() {
        Ok(cli) => obey(cli, open_window),
        Err(error) if error.use_stderr() => error.exit(),
        Err(help) => written(help.print().and_then(|()| io::stdout().flush()), Status::Fine),
    };
    let status = result.unwrap_or_else(|failure| {
        tell("error", failure);
        Status::Failed
    });
    status as u8
}

fn obey<E: Into<Failure>>(
    cli: Cli,
    open_window: impl FnOnce(Vec<PathBuf>) -> Result<(), E>,
) -> Result<Status, Failure> {
    let format = if cli.json { Format::Json } else { Format::Text };
    match (cli.command, cli.files.first()) {
        (Some(_), Some(file)) => {
            Err(format!("the subcommand must come before `{}`", file.display()).into())
        }
        (Some(command), None) => {
            let work = || progress::show(activity(&command), || execute(command, format));
            threads::on_worker(|| work().and_then(print))?
        }
        (None, _) if cli.json => Err("--json needs a subcommand, such as `list` or `check`".into()),
        (None, _) => refuse_misspelt_command(&cli.files)
            .and_then(|()| open_window(cli.files).map_err(Into::into))
            .map(|()| Status::Fine),
    }
}

/// What to show while a command takes long.
fn activity(command: &Command) -> &'static str {
    match command {
        Command::List(_) => "Reading",
        Command::Run(_) | Command::Completions { .. } => "Running",
        Command::Trace(_) => "Tracing",
        Command::Check(_) => "Checking",
        Command::Unwind(_) | Command::Tables(_) => "Unwinding",
        Command::Blame(_) => "Blaming",
        Command::Types(_) => "Inferring types",
        Command::Divergence(_) => "Following threads",
        Command::Why(_) => "Following references",
        Command::Compare(_) => "Comparing",
        Command::Reduce(_) => "Reducing",
        Command::Extract(_) => "Extracting",
        Command::Export(_) => "Exporting",
        Command::Outline(_) => "Outlining",
    }
}

fn execute(command: Command, format: Format) -> Result<Report, Failure> {
    match command {
        Command::List(args) => list::list(&args, format),
        Command::Outline(args) => outline::outline(&args, format),
        Command::Run(args) => run::run(&args, format),
        Command::Trace(args) => trace::trace(&args, format),
        Command::Check(args) => check::check(&args, format),
        Command::Unwind(args) => unwind::unwind(&args, format),
        Command::Tables(args) => unwind::tables(&args, format),
        Command::Blame(args) => blame::blame(&args, format),
        Command::Types(args) => types::types(&args, format),
        Command::Divergence(args) => divergence::divergence(&args, format),
        Command::Why(args) => why::why(&args, format),
        Command::Compare(args) => compare::compare(&args, format),
        Command::Reduce(args) => reduce::reduce(args, format),
        Command::Extract(args) => extract::extract(&args, format),
        Command::Export(args) => export::export(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cfgscope", &mut script);
            Ok(Report { text: String::from_utf8(script)?, status: Status::Fine })
        }
    }
}

/// `cfgscope lsit a.ll` should not open a window.
fn refuse_misspelt_command(files: &[PathBuf]) -> Result<(), Failure> {
    let is_word = |file: &&PathBuf| {
        file.to_str().is_some_and(|name| name.bytes().all(|it| it.is_ascii_alphabetic()))
    };
    let Some(word) = files.first().filter(is_word).filter(|file| !Native.exists(file)) else {
        return Ok(());
    };
    let command = Cli::command();
    let names: Vec<&str> = command.get_subcommands().map(clap::Command::get_name).collect();
    Err(format!("`{}` is neither a file nor a subcommand ({})", word.display(), names.join(", "))
        .into())
}

fn print(report: Report) -> Result<Status, Failure> {
    let mut stdout = io::stdout().lock();
    written(stdout.write_all(report.text.as_bytes()).and_then(|()| stdout.flush()), report.status)
}

fn written(result: io::Result<()>, status: Status) -> Result<Status, Failure> {
    match result {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {}", describe(&error)).into())
        }
        _ => Ok(status),
    }
}

/// Writes a line on standard error.
fn tell(level: &str, message: impl std::fmt::Display) {
    progress::write_message(&format!("{level}: {message}"));
}

/// The raw name, and then the demangled one.
fn both_names(raw: &str, demangled: Option<&str>) -> String {
    printable(&demangled.map_or_else(|| raw.to_owned(), |demangled| format!("{raw}  {demangled}")))
}

/// A name with its control characters spelled as in IR, so that it stays on its line and cannot steer a terminal.
fn printable(name: &str) -> String {
    name.chars()
        .map(|c| if c.is_control() { format!("\\{:02X}", u32::from(c)) } else { c.into() })
        .collect()
}
