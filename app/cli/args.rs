//! The command line's grammar. Outside scripts rely on it: add to it, but do not change it.

use std::path::PathBuf;
use std::sync::Arc;

use cfgscope_interpreter as interpreter;
use cfgscope_passes::{Options, Pass, Replay};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueHint};

use super::Failure;
use super::blame::{self, BlameArgs};
use super::deny::Denial;
use super::export::ExportArgs;
use super::outline::OutlineArgs;
use super::switches::SwitchArgs;
use super::types::TypesArgs;
use super::unwind::UnwindArgs;
use crate::host::{Language, Native, ToolSettings, Tools};

const EXAMPLES: &str = "\
Examples:
  cfgscope crash.ll                                   open the window
  cfgscope check crash.ll                             say what is wrong
  cfgscope trace crash.ll --pass funclets             tell each step in words
  cfgscope export crash.ll --pass funclets --before-after -o review.svg
  cfgscope compare before.ll after.ll --behaviour     look for a run that differs
  opt -O2 -print-changed -disable-output a.ll 2>&1 | cfgscope list -

FILE may be IR, bitcode, a pass log, a patch, text with IR in it, or source code (C, C++, CUDA,
HIP, OpenCL). `-` is standard input.

Exit status: 0 fine; 1 an error finding or a difference; 2 bad usage or unreadable input;
3 no difference in behaviour was found, but something that changed got no verdict.";

/// See inside LLVM's control-flow passes, step by step.
#[derive(Parser)]
#[command(name = "cfgscope", version, after_help = EXAMPLES, max_term_width = 120)]
#[command(override_usage = "cfgscope [FILE]...\n       cfgscope <COMMAND> [OPTIONS] <FILE>")]
pub(super) struct Cli {
    /// Files to open in the window. With none, it shows the samples and lessons
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(super) files: Vec<PathBuf>,

    /// Print reports as JSON
    #[arg(long, global = true, display_order = 100)]
    pub(super) json: bool,

    #[command(subcommand)]
    pub(super) command: Option<Command>,
}

// Only the chosen subcommand builds its arguments, which saves a millisecond of every run.
#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// List the functions, with their block and funclet counts, and a log's dumps
    #[command(
        after_help = "Examples:\n  cfgscope list a.ll\n  cfgscope list after-all.log --function main"
    )]
    List(InputArgs),

    /// Print each function as a tree of its try regions, handlers, cleanups and loops
    #[command(
        after_help = "Examples:\n  cfgscope outline a.ll --function serve\n  cfgscope outline a.ll --json        the funclets, with their names and source lines"
    )]
    Outline(OutlineArgs),

    /// Print the module after a pass; with no pass, parse every body and print it
    #[command(after_help = "Examples:\n  cfgscope run a.ll --pass funclets --stop-after clone\n  \
        cfgscope run a.ll --pass structurize --against-llvm")]
    Run(PassCommand),

    /// Tell the steps of a pass, a log or a patch in words
    #[command(
        after_help = "Examples:\n  cfgscope trace a.ll --pass funclets --function Pool::take\n  \
        cfgscope trace a.ll --replay catchret\n  cfgscope trace a.ll --pipeline 'default<O2>'"
    )]
    Trace(PassCommand),

    /// Say what is wrong, and how to cure it
    #[command(
        after_help = "Examples:\n  cfgscope check a.ll --json\n  cfgscope check a.ll --pass structurize\n  \
        cfgscope check after-all.log        also names the first pass after which each finding appears"
    )]
    Check(CheckArgs),

    /// Name the first pass of a log after which a finding appears or the behaviour differs
    #[command(after_help = blame::EXAMPLES)]
    Blame(BlameArgs),

    /// Print what runs when a call throws: each filter, cleanup and handler, in order
    #[command(
        after_help = "Examples:\n  cfgscope unwind a.ll --function serve --from 94 --type Timeout\n  cfgscope unwind a.ll --json        from every invoke"
    )]
    Unwind(UnwindArgs),

    /// Print the tables by which the runtime finds cleanups and handlers
    #[command(after_help = "Example:\n  cfgscope tables a.ll --function serve")]
    Tables(InputArgs),

    /// Print the inferred type of each pointer: function, value and type, with tabs between
    #[command(
        after_help = "Examples:\n  cfgscope types shader.ll\n  cfgscope types a.ll --mode flow --json        with the evidence for each"
    )]
    Types(TypesArgs),

    /// Say which branches and values differ between a GPU's threads, and why
    #[command(after_help = super::divergence::EXAMPLES)]
    Divergence(InputArgs),

    /// Print the chain of references that keeps a symbol alive, root first
    #[command(after_help = "Example:\n  cfgscope why device.ll 'operator delete'")]
    Why(WhyArgs),

    /// Say what changed between two files, in a patch or a log, or by a pass
    #[command(
        after_help = "Examples:\n  cfgscope compare before.ll after.ll --behaviour\n  cfgscope compare fix.patch --report review\n  \
        cfgscope compare a.ll --pass funclets --against-llvm"
    )]
    Compare(CompareArgs),

    /// Shrink a module while a finding, a crash, a miscompile or your own test holds
    #[command(after_help = super::reduce::EXAMPLES)]
    Reduce(super::reduce::ReduceArgs),

    /// Print one function, with all that it needs
    #[command(after_help = super::extract::EXAMPLES)]
    Extract(super::extract::ExtractArgs),

    /// Write a picture: SVG, PNG, HTML or DOT
    #[command(after_help = "Examples:\n  cfgscope export a.ll -o graph.svg --overlay loops\n  \
        cfgscope export a.ll -o after.png --pass funclets --step last\n  \
        cfgscope export a.ll -o steps.html --pass structurize\n  \
        cfgscope export old.ll -o review.svg --compare new.ll --before-after\n  \
        cfgscope export after-all.log -o passes.svg --function main --filmstrip\n  \
        cfgscope export saved-view.ron -o view.svg")]
    Export(Box<ExportArgs>),

    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  cfgscope completions bash > ~/.local/share/bash-completion/completions/cfgscope"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(super) struct InputArgs {
    /// IR, bitcode, a pass log, a patch, text with IR in it, or source code; `-` for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub(super) file: PathBuf,

    /// The function, by its raw or demangled name
    #[arg(long, short, value_name = "NAME")]
    pub(super) function: Option<String>,

    /// Run this `opt -passes=` pipeline on the input, and work on its log
    #[arg(long, visible_alias = "passes", value_name = "PASSES")]
    pub(super) pipeline: Option<String>,

    /// Run llc on the input, and work on its log [default: $CFGSCOPE_LLC, or the one on PATH]
    #[arg(long, value_name = "PROGRAM", num_args = 0..=1)]
    pub(super) llc: Option<Option<PathBuf>>,

    /// Flags for llc, such as "-O0 -mtriple=aarch64-windows-msvc". They imply --llc
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    pub(super) llc_flags: Vec<String>,

    /// Work on the module as it stood at this dump of a log, as numbered by `list`
    #[arg(long, value_name = "N")]
    pub(super) dump: Option<usize>,

    #[command(flatten)]
    pub(super) tools: ToolArgs,
}

#[derive(Args)]
pub(super) struct ToolArgs {
    /// The `opt` to run [default: $CFGSCOPE_OPT, or the one on PATH]
    #[arg(long, value_name = "PROGRAM", help_heading = "LLVM tools")]
    opt: Option<PathBuf>,

    /// The `clang` that compiles source code [default: $CFGSCOPE_CLANG, or the one on PATH]
    #[arg(long, value_name = "PROGRAM", help_heading = "LLVM tools")]
    clang: Option<PathBuf>,

    /// The `llvm-dis` that reads bitcode [default: $CFGSCOPE_LLVM_DIS, or the one on PATH]
    #[arg(long, value_name = "PROGRAM", help_heading = "LLVM tools")]
    llvm_dis: Option<PathBuf>,

    /// Flags for clang, after the language's defaults, such as "-O2 -I include"
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "LLVM tools")]
    clang_flags: Vec<String>,

    /// Flags for opt, beside the pipeline, such as "-unroll-threshold=500"
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "LLVM tools")]
    opt_flags: Vec<String>,

    /// How long a tool may run
    #[arg(long, value_name = "SECONDS", help_heading = "LLVM tools")]
    #[arg(default_value_t = ToolSettings::default().time_limit_seconds, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

#[derive(Args)]
pub(super) struct PassCommand {
    #[command(flatten)]
    pub(super) input: InputArgs,
    #[command(flatten)]
    pub(super) pass: PassArgs,
}

#[derive(Args)]
pub(super) struct PassArgs {
    /// The pass to run
    #[arg(long, short, value_name = "P", value_parser = one_of(Pass::ALL, Pass::name))]
    pass: Option<Pass>,

    #[arg(long, value_name = "PHASE", help = stops_help())]
    stop_after: Option<String>,

    /// Run a reconstruction of a fault of LLVM's. It implies its pass
    #[arg(long, value_name = "BUG", value_parser = one_of(Replay::ALL, Replay::name))]
    replay: Option<Replay>,

    #[command(flatten)]
    switches: SwitchArgs,
    /// Run LLVM's own pass with `opt`, and compare its result with ours
    #[arg(long)]
    pub(super) against_llvm: bool,
}

#[derive(Args)]
pub(super) struct CheckArgs {
    #[command(flatten)]
    pub(super) input: InputArgs,

    /// Also warn of what LLVM's own version of this pass would skip or miscompile
    #[arg(long, short, value_name = "P", value_parser = one_of(Pass::ALL, Pass::name))]
    pub(super) pass: Option<Pass>,

    /// Exit with status 1 on a finding with this code too, or with `warnings` on any warning
    #[arg(long, value_name = "CODE", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = Denial::parser())]
    pub(super) deny: Vec<Denial>,

    /// Also give the verdict of your opt's verifier on the whole module
    #[arg(long)]
    pub(super) against_llvm: bool,
}

#[derive(Args)]
#[command(mut_arg("function", |function| function.hide(true)))]
pub(super) struct WhyArgs {
    #[command(flatten)]
    pub(super) input: InputArgs,

    /// A function or a variable, by its raw or demangled name
    pub(super) symbol: String,
}

#[derive(Args)]
#[command(mut_args(|arg| if arg.get_id() == "file" { arg.value_name("BEFORE") } else { arg }))]
pub(super) struct CompareArgs {
    #[command(flatten)]
    pub(super) input: InputArgs,

    /// The later version. Not needed with a patch, a log, --pass or --pipeline
    #[arg(value_hint = ValueHint::FilePath)]
    pub(super) after: Option<PathBuf>,

    /// Run both versions on many inputs, and look for a run on which they differ
    #[arg(long, alias = "behavior")]
    pub(super) behaviour: bool,

    /// How many runs --behaviour tries on each function
    #[arg(long, value_name = "N", default_value_t = interpreter::DEFAULT_RUNS, requires = "behaviour")]
    pub(super) runs: usize,

    /// Also write report.md to this folder, with a picture of each changed function
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub(super) report: Option<PathBuf>,

    #[command(flatten)]
    pub(super) pass: PassArgs,
}

impl InputArgs {
    pub(super) fn runs_llc(&self) -> bool {
        self.llc.is_some() || !self.llc_flags.is_empty()
    }
}

impl ToolArgs {
    pub(super) fn on_this_machine(&self) -> Tools {
        let defaults = ToolSettings::default();
        let flags = |language| {
            self.clang_flags.iter().fold(defaults.flags(language).to_owned(), |a, b| a + " " + b)
        };
        let settings = ToolSettings {
            opt: self.opt.clone(),
            clang: self.clang.clone(),
            llvm_dis: self.llvm_dis.clone(),
            clang_flags: Language::ALL
                .into_iter()
                .map(|language| (language, flags(language)))
                .collect(),
            opt_flags: self.opt_flags.join(" "),
            time_limit_seconds: self.timeout,
            ..ToolSettings::default()
        };
        Tools { host: Arc::new(Native), settings }
    }
}

impl PassArgs {
    /// The pass and its options, if the flags name one and agree with each other.
    pub(super) fn chosen(&self) -> Result<Option<(Pass, Options)>, Failure> {
        let pass = self.pass.or(self.replay.map(Replay::pass));
        let replay = self.replay.map(|replay| ("replay", replay.pass()));
        let mut needs = replay.into_iter().chain(self.switches.needs());
        if let Some((flag, needed)) = needs.find(|(_, needed)| pass != Some(*needed)) {
            return Err(format!("this --{flag} needs --pass {}", needed.name()).into());
        }
        let Some(pass) = pass else {
            let flag = self
                .stop_after
                .as_ref()
                .map(|_| "--stop-after")
                .or(self.against_llvm.then_some("--against-llvm"));
            return flag.map_or(Ok(None), |flag| Err(format!("{flag} needs --pass").into()));
        };
        let mut options = Options {
            stop_after: self
                .stop_after
                .as_deref()
                .map(|phase| find_stop(pass, phase))
                .transpose()?,
            replay: self.replay,
            ..Options::default()
        };
        self.switches.apply(&mut options);
        Ok(Some((pass, options)))
    }
}

#[derive(Debug, thiserror::Error)]
enum StopError {
    #[error("the {} pass cannot be stopped early", .0.name())]
    Unstoppable(Pass),
    #[error("the {} pass has no phase `{phase}`. It can stop after: {}", .pass.name(), .pass.stops().join(", "))]
    NoPhase { pass: Pass, phase: String },
}

fn find_stop(pass: Pass, phase: &str) -> Result<&'static str, StopError> {
    // The project writes "colour", and LLVM "color".
    let stop =
        pass.stops().iter().find(|stop| stop.replace("our", "or") == phase.replace("our", "or"));
    stop.copied().ok_or_else(|| match pass.stops() {
        [] => StopError::Unstoppable(pass),
        _ => StopError::NoPhase { pass, phase: phase.into() },
    })
}

fn stops_help() -> String {
    let stoppable = Pass::ALL.iter().filter(|pass| !pass.stops().is_empty());
    let stops = stoppable.map(|pass| format!(" [{}: {}]", pass.name(), pass.stops().join(", ")));
    "End the pass early".to_owned() + &stops.collect::<String>()
}

/// Lets clap list, check and complete the names of a type that knows nothing of it.
pub(super) fn one_of<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let parser = PossibleValuesParser::new(all.iter().map(|value| name(*value)));
    parser.try_map(move |chosen| {
        all.iter().copied().find(|value| name(*value) == chosen).ok_or("unknown value")
    })
}
