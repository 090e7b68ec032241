//! How a pass describes itself. The front ends read this, and never ask which pass they have.

use cfgscope_check::Finding;
use cfgscope_ir::{Function, Global, Module, Outline};
use cfgscope_trace::{Halt, Phase, Progress, Recorder};

use crate::Options;

/// What a pass's folder provides.
pub(crate) struct Definition {
    pub name: &'static str,
    pub title: &'static str,
    pub phases: &'static [Phase],
    pub stops: &'static [&'static str],
    pub switches: &'static [Switch],
    /// Why the pass has nothing to do with a function, if that is so.
    pub inapplicable: fn(&Function) -> Option<String>,
    /// Whether this is the pass to show a function in first. It is told without parsing the body.
    pub suits: fn(&Module, &Global) -> bool,
    /// Whether the pass is only given functions that have no error finding.
    pub needs_valid_input: bool,
    pub run: fn(&mut Recorder<'_>, &Options) -> Result<(), Halt>,
    /// Whether it makes blocks, which a note or a fold may then be on.
    pub adds_blocks: bool,
    /// What LLVM's pass would skip or miscompile, besides what every check reports.
    pub extra_findings: fn(&Function) -> Vec<Finding>,
    /// The opening phases in which ours mends those.
    pub preparation: &'static [Phase],
    /// What it will do to a function, in a word each, for the list of functions.
    pub forecast: fn(&Function) -> Vec<&'static str>,
    pub interest: Interest,
    pub in_llvm: Option<InLlvm>,
}

/// A quick measure of how much there is to show in a function, taken without parsing it.
pub type Activity = fn(&Module, &Global) -> usize;

/// How to find the function in which a pass has most to show.
#[derive(Clone, Copy)]
pub enum Interest {
    Measured(Activity),
    /// The pass is tried on the most promising functions, and then on the largest.
    Tried {
        promise: fn(&Outline) -> usize,
        /// How much IR it gets through without anybody waiting.
        bytes: usize,
    },
}

/// One of a pass's options: a flag on the command line, and a control in the window.
pub struct Switch {
    pub flag: &'static str,
    pub alias: Option<&'static str>,
    /// It follows "With `PASS`,".
    pub help: &'static str,
    pub setting: Setting,
}

#[derive(Clone, Copy)]
pub enum Setting {
    Toggle {
        title: &'static str,
        hint: &'static str,
        field: fn(&mut Options) -> &mut bool,
    },
    /// The first is the default.
    OneOf(&'static [Alternative]),
}

pub struct Alternative {
    /// As on the command line.
    pub name: &'static str,
    pub title: &'static str,
    pub choose: fn(&mut Options),
}

/// The same pass in `opt`.
#[derive(Clone, Copy)]
pub struct InLlvm {
    /// For a major release. `None` if it cannot be stopped where the options say.
    pub command: fn(&Options, u32) -> Option<OptCommand>,
    /// Whether it leaves alone what ours declines, and does not crash on it.
    pub declines_safely: bool,
    /// Why its result differs from ours, where that is a known fault.
    pub explain: fn(&Results<'_>, &Progress) -> Option<String>,
}

pub struct OptCommand {
    pub passes: OptPasses,
    pub flags: Vec<&'static str>,
}

pub enum OptPasses {
    /// As after `-passes=`.
    Pipeline(String),
    /// The flag of a pass that only the legacy pass manager has.
    Legacy(&'static str),
}

/// What both passes made of one function.
pub struct Results<'a> {
    pub input: &'a Function,
    pub options: &'a Options,
    pub ours: &'a Function,
    pub theirs: &'a Function,
}

impl OptCommand {
    pub fn pipeline(passes: impl Into<String>) -> Self {
        Self { passes: OptPasses::Pipeline(passes.into()), flags: Vec::new() }
    }
}

impl std::fmt::Display for OptPasses {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Pipeline(passes) => write!(f, "-passes={passes}"),
            Self::Legacy(flag) => f.write_str(flag),
        }
    }
}
