//! The samples that are built into the program.

use cfgscope_ir::SourceFile;
use cfgscope_passes::{Overlay, Pass};

use crate::document::Input;
use crate::view::Mode;
use crate::view::tabs::{BehaviourTab, CapturesTab, SymbolsTab, WaveTab};

pub(crate) struct Sample {
    /// The file's name, without `.ll`.
    pub name: &'static str,
    pub title: &'static str,
    pub topic: Topic,
    text: &'static str,
    /// The name and text of the first module of a pair.
    pub before: Option<(&'static str, &'static str)>,
}

/// What a sample is there to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    Pass(Pass),
    States,
    Wave,
    Captures,
    Symbols,
    Behaviour,
}

macro_rules! sample {
    ($name:literal, $title:literal, $topic:expr) => {
        Sample { name: $name, title: $title, topic: $topic, text: sample!($name), before: None }
    };
    ($name:literal, $title:literal, $topic:expr, beside $before:literal) => {
        Sample { before: Some(($before, sample!($before))), ..sample!($name, $title, $topic) }
    };
    ($name:literal) => {
        include_str!(concat!("../samples/", $name, ".ll"))
    };
}

pub(crate) static ALL: &[Sample] = &[
    sample!("two-catchrets", "Two catchrets, one block", Topic::Pass(Pass::Funclets)),
    sample!("nested-funclets", "Nested funclets", Topic::Pass(Pass::Funclets)),
    sample!("nested-handlers", "Nested handlers", Topic::Pass(Pass::Funclets)),
    sample!("shared-loop", "A shared loop", Topic::Pass(Pass::Funclets)),
    sample!("shared-unreachable", "A shared unreachable", Topic::Pass(Pass::Funclets)),
    sample!("phi-demotion", "PHI demotion", Topic::Pass(Pass::Funclets)),
    sample!("wasm-demotion", "Demotion for WebAssembly", Topic::Pass(Pass::Funclets)),
    sample!("vanishing-handler", "The vanishing handler", Topic::Pass(Pass::Funclets)),
    sample!("try-states", "State numbers", Topic::States),
    sample!("lockstep", "Threads in lockstep", Topic::Wave),
    sample!("if-else-loop", "If/else in a loop", Topic::Pass(Pass::Structurize)),
    sample!("collatz", "If/else in a loop, from C", Topic::Pass(Pass::Structurize)),
    sample!("irreducible-loop", "An irreducible loop", Topic::Pass(Pass::Structurize)),
    sample!("several-exits", "Several exits", Topic::Pass(Pass::Structurize)),
    sample!("switch-loop", "A switch in a loop", Topic::Pass(Pass::Structurize)),
    sample!("false-back-edge", "A false back edge", Topic::Pass(Pass::Structurize)),
    sample!("pointer-types", "Pointer types", Topic::Pass(Pass::Pointers)),
    sample!("block-captures", "An OpenCL block", Topic::Captures),
    sample!("block-byref", "A C block", Topic::Captures),
    sample!("vtable-chain", "Behind a vtable", Topic::Symbols),
    sample!("vtable-device", "Host and device", Topic::Symbols, beside "vtable-host"),
    sample!("miscompile-after", "A miscompile", Topic::Behaviour, beside "miscompile-before"),
];

macro_rules! sources {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../samples/", $name))),)*]
    };
}

/// The programs of the samples. Each starts with a comment on how its IR was made.
pub(crate) static SOURCES: &[(&str, &str)] = sources![
    "block-byref.c",
    "block-captures.cl",
    "collatz.c",
    "false-back-edge.c",
    "irreducible-loop.c",
    "lockstep.hip",
    "nested-handlers.cpp",
    "phi-demotion.cpp",
    "pointer-types.c",
    "several-exits.c",
    "shared-loop.cpp",
    "shared-unreachable.cpp",
    "switch-loop.c",
    "try-states.cpp",
    "two-catchrets.cpp",
    "vanishing-handler.cpp",
    "vtable-chain.cpp",
    "vtable-host-device.cu",
];

pub(crate) fn source(file: &SourceFile) -> Option<&'static str> {
    let found = SOURCES.iter().find(|(name, _)| file.name == *name && file.directory == ".");
    found.map(|(_, text)| *text)
}

/// The name and text of every module, the first of a pair too.
pub(crate) fn modules() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    ALL.iter().flat_map(|sample| sample.before.into_iter().chain([(sample.name, sample.text)]))
}

/// How many lines of a sample's program only say how its IR was made. None of any other text do.
pub(crate) fn preamble_lines(program: &str) -> usize {
    let own = SOURCES.iter().find(|(_, text)| text.lines().eq(program.lines()));
    own.map_or(0, |(_, text)| text.lines().take_while(|line| line.starts_with("//")).count())
}

impl Sample {
    /// The comment on its first line.
    pub(crate) fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches([';', ' '])
    }

    pub(crate) fn input(&self) -> Input {
        Input::Text { name: format!("{}.ll", self.name), text: self.text.to_owned() }
    }
}

impl Topic {
    pub(crate) fn mode(self) -> Mode {
        match self {
            Self::Pass(pass) => Mode::of_pass(pass),
            Self::States => Mode::of_pass(Pass::Funclets),
            Self::Wave => WaveTab::default().into(),
            Self::Captures => Mode::Captures(CapturesTab),
            Self::Symbols => Mode::Symbols(SymbolsTab { calls_only: false, chosen: None }),
            Self::Behaviour => Mode::Behaviour(BehaviourTab),
        }
    }

    pub(crate) fn overlay(self) -> Option<Overlay> {
        (self == Self::States).then_some(Overlay::States)
    }
}
