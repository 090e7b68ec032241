//! A pass's work, as a list of steps that each hold a snapshot.

mod names;
mod progress;
mod recorder;
#[cfg(test)]
mod testing;
mod use_order;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use cfgscope_annotations::{Annotations, Subject};
use cfgscope_ir::Function;
pub use progress::Progress;
pub use recorder::{Keep, Recorder};

/// The most blocks that a function may have, before or during a pass.
pub const MAX_BLOCKS: usize = 500_000;
/// The most steps that a trace may have.
pub const MAX_STEPS: usize = 1_000_000;

/// Never empty: step 0 is the input.
#[derive(Clone)]
pub struct Trace {
    steps: Vec<Step>,
    outcome: Outcome,
}

#[derive(Clone)]
pub struct Step {
    pub reason: Arc<dyn Reason>,
    /// The function after this step. In the middle of a phase it may be invalid IR.
    pub function: Function,
    /// Whether the function differs from the step before. Analyses take steps that change nothing.
    pub changes_ir: bool,
}

/// A stretch of the timeline. Its name is stable, since lessons and scripts refer to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Phase(pub &'static str);

impl Phase {
    pub const INPUT: Self = Self("input");
}

/// Why a step was taken. Each pass has an enum of these. They hold ids and shared facts, and make
/// words and tables only when asked, so that a trace stays small. `function` is the step's own.
pub trait Reason: Send + Sync {
    fn phase(&self) -> Phase;

    /// A stable name for this kind of step, such as `retarget-catchret`.
    fn kind(&self) -> &'static str;

    fn narrate(&self, function: &Function) -> Narration;

    /// What the step is about, the main thing first. Something removed is in the step before.
    fn subjects(&self) -> Vec<Subject>;

    /// Whether it carries on the edit that the step before is part of, as the steps of one
    /// funclet's cloning do. Such steps are laid out together.
    fn continues(&self) -> bool {
        false
    }

    /// Whether it is one of many alike that change nothing, so that a run of them can play as one.
    fn is_routine(&self) -> bool {
        false
    }

    /// The pass's own state at this step.
    fn facts(&self, _function: &Function) -> Annotations {
        Annotations::default()
    }

    /// What the step's changes are measured from, where that is not the step before.
    fn baseline(&self, _function: &Function) -> Option<Function> {
        None
    }

    /// An analysis that the pass keeps up to date by hand, and which can so differ from a fresh one.
    fn kept_analysis(&self) -> Option<Box<dyn Any>> {
        None
    }

    /// What this step has to say about something that the user has selected, which may be from
    /// another step.
    fn explain(&self, _function: &Function, _selection: Subject) -> Annotations {
        Annotations::default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Narration {
    /// A few words, such as `Retarget catchret`.
    pub title: String,
    /// What happened and why, in plain sentences.
    pub text: String,
}

impl Narration {
    pub fn new(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { title: title.into(), text: text.into() }
    }
}

/// How a trace ended. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Finished,
    /// The pass leaves this kind of function alone, for the reason given as a sentence.
    NotApplicable(String),
    /// The input has this error.
    Invalid(String),
    /// The trace would pass this limit.
    TooLarge(String),
    Cancelled,
    /// A fault in cfgscope itself.
    Fault(String),
}

/// An [`Outcome`] that ends a pass early.
pub type Halt = Outcome;

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finished => f.write_str("The pass finished."),
            Self::NotApplicable(reason) => f.write_str(reason),
            Self::Invalid(finding) => {
                write!(f, "The pass cannot run until this error is fixed: {finding}")
            }
            Self::TooLarge(limit) => write!(f, "The pass stopped at the limit of {limit}."),
            Self::Cancelled => f.write_str("The pass was cancelled."),
            Self::Fault(message) => write!(
                f,
                "The pass stopped on a fault in cfgscope, not in your IR ({message}). The steps so far are kept."
            ),
        }
    }
}

impl Trace {
    /// Each function must be a later version of the one before, so that one id means one thing
    /// throughout.
    pub fn new(first: Step, later: impl IntoIterator<Item = Step>, outcome: Outcome) -> Self {
        Self { steps: std::iter::once(first).chain(later).collect(), outcome }
    }

    #[must_use]
    pub fn ending_in(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn last_index(&self) -> usize {
        self.steps.len() - 1
    }

    /// The step at `index`, or the last one if there are fewer.
    pub fn step(&self, index: usize) -> &Step {
        &self.steps[index.min(self.last_index())]
    }

    pub fn input(&self) -> &Function {
        &self.steps[0].function
    }

    pub fn output(&self) -> &Function {
        &self.step(usize::MAX).function
    }

    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    pub fn changes_ir(&self) -> bool {
        self.steps.iter().any(|step| step.changes_ir)
    }

    /// The first step at which two runs on one function do different things.
    pub fn first_difference(&self, other: &Self) -> Option<usize> {
        let deed = |step: &Step| (step.reason.kind(), step.reason.subjects());
        let common =
            std::iter::zip(&self.steps, &other.steps).take_while(|(a, b)| deed(a) == deed(b));
        Some(common.count()).filter(|count| *count < self.steps.len().max(other.steps.len()))
    }
}

impl Step {
    pub fn phase(&self) -> Phase {
        self.reason.phase()
    }

    pub fn narration(&self) -> Narration {
        self.reason.narrate(&self.function)
    }

    pub fn subjects(&self) -> Vec<Subject> {
        self.reason.subjects()
    }

    pub fn facts(&self) -> Annotations {
        self.reason.facts(&self.function)
    }

    /// The [analysis that the pass keeps](Reason::kept_analysis), if it is a `T`.
    pub fn kept_analysis<T: Any>(&self) -> Option<T> {
        Some(*self.reason.kept_analysis()?.downcast().ok()?)
    }
}
