//! The questions that cfgscope can answer itself.

use cfgscope_analysis::{Cfg, endless_loops};
use cfgscope_check::{self as check, Code, Finding};
use cfgscope_compare::{Strictness, pair_functions};
use cfgscope_interpreter::{DEFAULT_RUNS, Verdict, behaviour_in};
use cfgscope_ir::{Function, Name};
use cfgscope_trace::Progress;

use crate::Version;

/// The runs with which a difference is first looked for.
const FEWEST_RUNS: usize = 8;
/// A smaller version gets this many times the runs that the input needed.
const MARGIN: usize = 4;

/// What can be wrong with the output of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// It has this finding, and the input does not.
    Finding(Code),
    /// It does something that the input does not.
    Behaviour,
}

/// Most versions do not show the symptom, so it matters how soon that can be said.
#[derive(Clone, Copy, Debug)]
pub struct Detector {
    symptom: Symptom,
    runs: usize,
    /// A loop with no exit makes every run slow and a test obscure, so none may be made.
    may_be_endless: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    /// `None` for something outside the function bodies.
    pub function: Option<Name>,
    /// Whole sentences.
    pub message: String,
}

/// The first finding with this code.
pub fn find(version: &Version, code: Code) -> Option<Evidence> {
    let among = |findings: Vec<Finding>, function: Option<&Name>| {
        let finding = findings.into_iter().find(|finding| finding.code == code)?;
        Some(Evidence { function: function.cloned(), message: finding.message })
    };
    let in_body = |function: &Function| among(findings(function, code), Some(function.name()));
    version
        .bodies()
        .iter()
        .find_map(in_body)
        .or_else(|| among(check::module(version.module()), None))
}

/// The findings of the cheapest check that knows the code.
fn findings(function: &Function, code: Code) -> Vec<Finding> {
    match code {
        Code::DeadHandler | Code::LostPhiValue => cfgscope_passes::findings(function),
        _ if is_for_structurize(code) => check::structurize(function),
        _ => check::function(function),
    }
}

/// Whether a finding is only reported for that pass.
pub(crate) fn is_for_structurize(code: Code) -> bool {
    (Code::UnloweredSwitch..=Code::UnsupportedTerminator).contains(&code)
}

impl Symptom {
    /// Looks hard, and learns how to know the symptom again in smaller versions.
    pub fn first_seen(
        self,
        input: &Version,
        output: &Version,
        progress: &Progress,
    ) -> Option<(Evidence, Detector)> {
        let may_be_endless = has_endless_loop(input);
        let mut efforts = std::iter::successors(Some(FEWEST_RUNS), |runs| {
            (self == Self::Behaviour && *runs < DEFAULT_RUNS)
                .then(|| DEFAULT_RUNS.min(runs * MARGIN))
        });
        efforts.find_map(|runs| {
            let detector = Detector { symptom: self, runs, may_be_endless };
            let evidence = detector.between(input, output, progress)?;
            Some((evidence, Detector { runs: DEFAULT_RUNS.min(runs * MARGIN), ..detector }))
        })
    }
}

impl Detector {
    pub fn between(
        self,
        input: &Version,
        output: &Version,
        progress: &Progress,
    ) -> Option<Evidence> {
        match self.symptom {
            Symptom::Finding(code) => find(output, code).filter(|_| find(input, code).is_none()),
            Symptom::Behaviour if !self.may_be_endless && has_endless_loop(input) => None,
            Symptom::Behaviour => difference(input, output, self.runs, progress),
        }
    }
}

fn has_endless_loop(version: &Version) -> bool {
    version.bodies().iter().any(|function| !endless_loops(&Cfg::of(function)).is_empty())
}

fn difference(
    input: &Version,
    output: &Version,
    runs: usize,
    progress: &Progress,
) -> Option<Evidence> {
    pair_functions(input.module(), output.module()).into_iter().find_map(|pair| {
        let (before, after) =
            (input.module().body(pair.before?)?, output.module().body(pair.after?)?);
        if pair.compare(&before, &after, Strictness::Exact).is_same() {
            return None;
        }
        let Verdict::Differs(difference) = behaviour_in(&pair, &before, &after, runs, progress)
        else {
            return None;
        };
        let inputs: Vec<_> =
            difference.inputs.iter().map(|it| format!("{} = {}", it.0, it.1)).collect();
        let message = match inputs.join(", ") {
            inputs if inputs.is_empty() => difference.message.clone(),
            inputs => format!("{} The arguments are {inputs}.", difference.message),
        };
        Some(Evidence { function: Some(after.name().clone()), message })
    })
}
