//! The first pass of a log after which something is wrong.
//!
//! Each state that shows the whole function is held against the one before. The passes between the
//! two are all candidates, so one is named alone only where the log can tell.

mod behaviour;
mod excuses;
mod findings;
mod modules;

use std::fmt;

use cfgscope_check::{Code, Finding};
use cfgscope_extract::{Cause, Version};
use cfgscope_interpreter::Difference;
use cfgscope_trace::Progress;

use super::{Body, Document, FunctionId};

/// All that was learned of one function.
#[derive(Clone, Default)]
pub(crate) struct Inquiry {
    /// The first of each problem, in the order of the log.
    pub(crate) blames: Vec<Blame>,
    /// The errors and warnings that came with the function, or with one that it was made from.
    pub(crate) inherited: Vec<Code>,
    /// How many changes were run, and showed no difference.
    pub(crate) cleared: usize,
    /// The changes before any difference on whose behaviour there is no verdict.
    pub(crate) unjudged: Vec<Unjudged>,
}

#[derive(Clone)]
pub(crate) struct Blame {
    /// The first state that has the problem. Its cause holds every candidate.
    pub(crate) version: Version,
    pub(crate) evidence: Evidence,
}

#[derive(Clone)]
pub(crate) enum Evidence {
    Finding {
        finding: Finding,
        body: Body,
        /// How many findings with that code are new there.
        count: usize,
    },
    Run {
        difference: Difference,
        bodies: Box<[Body; 2]>,
    },
}

#[derive(Clone)]
pub(crate) struct Unjudged {
    pub(crate) version: Version,
    /// A clause, with no capital and no full stop.
    pub(crate) reason: String,
}

/// What a log shows of a function.
struct States {
    /// Those that show all of it, each with every pass since the one before.
    whole: Vec<Version>,
    /// The last, if it is a fragment.
    rest: Option<Version>,
}

impl Document {
    /// Behaviour is judged by so many `runs` of each change, or not at all.
    pub(crate) fn blame(
        &self,
        id: FunctionId,
        runs: Option<usize>,
        progress: &Progress,
    ) -> Inquiry {
        let States { whole, rest } = self.states(id);
        let (mut inquiry, is_valid) = self.blame_findings(id, &whole, progress);
        if let Some(runs) = runs {
            self.blame_behaviour(id, &whole, &is_valid, runs, progress, &mut inquiry);
            let reason = "the log shows only a fragment of the function from here on";
            let rest = rest.filter(|_| inquiry.behaviour().is_none());
            inquiry
                .unjudged
                .extend(rest.map(|version| Unjudged { version, reason: reason.into() }));
        }
        inquiry.blames.sort_by_key(|blame| blame.version.dump.number);
        inquiry
    }

    fn states(&self, id: FunctionId) -> States {
        let mut states = States { whole: Vec::new(), rest: None };
        for mut version in self.log().map_or_else(Vec::new, |log| log.states(id.0)) {
            if let Some(Version { mut cause, .. }) = states.rest.take() {
                cause.absorb(&version.cause);
                version.cause = cause;
            }
            if version.is_fragment() {
                states.rest = Some(version);
            } else {
                states.whole.push(version);
            }
        }
        states
    }
}

impl Inquiry {
    pub(crate) fn behaviour(&self) -> Option<&Blame> {
        self.blames.iter().find(|blame| blame.code().is_none())
    }

    pub(crate) fn of_finding(&self, code: Code) -> Option<&Blame> {
        self.blames.iter().find(|blame| blame.code() == Some(code))
    }
}

impl Blame {
    /// `None` for a difference in behaviour.
    pub(crate) fn code(&self) -> Option<Code> {
        match &self.evidence {
            Evidence::Finding { finding, .. } => Some(finding.code),
            Evidence::Run { .. } => None,
        }
    }

    /// As in reports.
    pub(crate) fn problem(&self) -> &'static str {
        self.code().map_or("behaviour", Code::name)
    }

    /// The evidence, in sentences.
    pub(crate) fn message(&self) -> String {
        match &self.evidence {
            Evidence::Finding { finding, count: ..=1, .. } => finding.message.clone(),
            Evidence::Finding { finding, count, .. } => {
                format!("{} It is the first of {count}.", finding.message)
            }
            Evidence::Run { difference: Difference { message, inputs, .. }, .. } => {
                let inputs = inputs.iter().map(|(name, value)| format!("{name}={value}"));
                match Vec::from_iter(inputs).join(", ") {
                    inputs if inputs.is_empty() => message.clone(),
                    inputs => format!("{message} The input is {inputs}."),
                }
            }
        }
    }
}

/// One sentence that names the pass, or the candidates.
impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Version { cause, dump, .. } = &self.version;
        match (cause.culprit(), cause) {
            (Some(pass), _) => write!(f, "{pass} is to blame (dump {}).", dump.number),
            (None, Cause { passes, .. }) if passes.is_empty() => {
                write!(f, "A pass that the log does not list is to blame (dump {}).", dump.number)
            }
            (None, _) => write!(
                f,
                "{cause} is to blame (dump {}), and the log cannot tell which.",
                dump.number
            ),
        }
    }
}
