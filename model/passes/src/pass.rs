//! The list of passes. A new pass is one folder, and one variant here.

use cfgscope_analysis::input_trace;
use cfgscope_check::{self as check, Finding, Severity};
use cfgscope_ir::{Function, Global, Module};
use cfgscope_trace::{Halt, Keep, Outcome, Phase, Progress, Recorder, Step, Trace};

use crate::definition::Definition;
use crate::{InLlvm, Interest, Switch, funclets, pointers, structurize};

/// The default is for functions that no pass [suits](Pass::suited_to).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Pass {
    #[default]
    Funclets,
    Structurize,
    Pointers,
}

/// A fault of LLVM's, reconstructed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Replay {
    /// Cloning as it was before catchrets were retargeted.
    Catchret,
    /// The node order of 2017, which took forward edges for back edges.
    Backedge,
    /// Demotion as in LLVM 22, which can lose the value of a PHI on a catchswitch.
    LostPhi,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// One of [`Pass::stops`].
    pub stop_after: Option<&'static str>,
    pub replay: Option<Replay>,
    /// Demote only the PHIs that WebAssembly needs demoted.
    pub catchswitch_only: bool,
    /// Go on to number the EH states, in steps that change nothing.
    pub number_states: bool,
    pub pointer_mode: pointers::Mode,
}

impl Pass {
    pub const ALL: &[Self] = &[Self::Funclets, Self::Structurize, Self::Pointers];

    fn definition(self) -> &'static Definition {
        match self {
            Self::Funclets => &funclets::PASS,
            Self::Structurize => &structurize::PASS,
            Self::Pointers => &pointers::PASS,
        }
    }

    /// The first pass that suits any of these functions of a module.
    pub fn suited_to<'a>(
        module: &Module,
        functions: impl Iterator<Item = &'a Global> + Clone,
    ) -> Self {
        let suits = |pass: &Self| functions.clone().any(|it| (pass.definition().suits)(module, it));
        Self::ALL.iter().copied().find(suits).unwrap_or_default()
    }

    /// As on the command line.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    /// As on its tab.
    pub fn title(self) -> &'static str {
        self.definition().title
    }

    pub fn switches(self) -> &'static [Switch] {
        self.definition().switches
    }

    pub fn adds_blocks(self) -> bool {
        self.definition().adds_blocks
    }

    /// What LLVM's own pass would skip or miscompile.
    pub fn extra_findings(self, function: &Function) -> Vec<Finding> {
        (self.definition().extra_findings)(function)
    }

    /// How many steps at the start of its trace may mend an [extra finding](Self::extra_findings).
    pub fn preparing_steps(self, trace: &Trace) -> usize {
        let is_preparing = |step: &&Step| self.definition().preparation.contains(&step.phase());
        trace.steps()[1..].iter().take_while(is_preparing).count()
    }

    /// What it will do to a function, in a word each.
    pub fn forecast(self, function: &Function) -> Vec<&'static str> {
        (self.definition().forecast)(function)
    }

    pub fn interest(self) -> Interest {
        self.definition().interest
    }

    /// `None` if `opt` has no pass that prints the same.
    pub fn in_llvm(self) -> Option<InLlvm> {
        self.definition().in_llvm
    }

    /// Every phase that a step can have, in order of first appearance.
    pub fn phases(self) -> &'static [Phase] {
        self.definition().phases
    }

    /// The points at which the pass can be ended early, in order.
    pub fn stops(self) -> &'static [&'static str] {
        self.definition().stops
    }

    /// Runs the pass and records every step. Whatever goes wrong, the steps so far are kept.
    pub fn trace(self, function: &Function, options: &Options, progress: &Progress) -> Trace {
        if let Some(reason) = (self.definition().inapplicable)(function) {
            return input_trace(function).ending_in(Halt::NotApplicable(reason));
        }
        let mut recorder = Recorder::new(input_trace(function), Keep::Steps, progress);
        let result = self.perform(&mut recorder, options);
        recorder.finish(result)
    }

    /// What [`Self::trace`] ends with, in less time and memory, and so for some functions too large
    /// to trace. `None` if no step changes the function.
    pub fn run(
        self,
        function: &Function,
        options: &Options,
        progress: &Progress,
    ) -> Result<Option<Function>, Outcome> {
        if let Some(reason) = (self.definition().inapplicable)(function) {
            return Err(Halt::NotApplicable(reason));
        }
        let mut recorder = Recorder::new(input_trace(function), Keep::Result, progress);
        self.perform(&mut recorder, options).map(|()| recorder.into_changed())
    }

    fn perform(self, recorder: &mut Recorder<'_>, options: &Options) -> Result<(), Halt> {
        let definition = self.definition();
        recorder.guard(|recorder| {
            if definition.needs_valid_input {
                refuse_errors(recorder.function())?;
            }
            (definition.run)(recorder, options)
        })
    }
}

fn refuse_errors(function: &Function) -> Result<(), Halt> {
    let mut findings = check::function(function).into_iter();
    match findings.find(|finding| finding.severity == Severity::Error) {
        Some(error) => Err(Halt::Invalid(format!("{} [{}]", error.message, error.code.name()))),
        None => Ok(()),
    }
}

impl Replay {
    pub const ALL: &[Self] = &[Self::Catchret, Self::Backedge, Self::LostPhi];

    /// As on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Catchret => "catchret",
            Self::Backedge => "backedge",
            Self::LostPhi => "lost-phi",
        }
    }

    /// What to call the faulty run, beside the correct one.
    pub fn title(self) -> &'static str {
        match self {
            Self::Catchret | Self::Backedge => "Historical bug (a reconstruction)",
            Self::LostPhi => "As LLVM 22 does it (a reconstruction)",
        }
    }

    pub fn pass(self) -> Pass {
        match self {
            Self::Catchret | Self::LostPhi => Pass::Funclets,
            Self::Backedge => Pass::Structurize,
        }
    }
}
