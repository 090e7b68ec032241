//! The steps at which a function's findings come true.

use std::cell::LazyCell;

use cfgscope_check::{Code, Finding, Severity, damage_step};
use cfgscope_ir::Function;
use cfgscope_trace::{Progress, Trace};

use crate::{Options, Pass, Replay, findings};

/// A finding, and the step of a pass that does what it warns of.
pub struct Damage {
    pub finding: Finding,
    pub pass: Pass,
    pub options: Options,
    pub step: usize,
}

impl Damage {
    /// The steps are those of the trace that is `shown`, if that is of the right pass.
    pub fn all(
        function: &Function,
        shown: Option<((Pass, Options), &Trace)>,
        progress: &Progress,
    ) -> Vec<Self> {
        if function.global().outline().is_none_or(|outline| outline.funclets == 0) {
            return Vec::new();
        }
        let pass = Pass::Funclets;
        let shown = shown.filter(|((shown, _), _)| *shown == pass);
        let correct = LazyCell::new(|| pass.trace(function, &Options::default(), progress));
        // Our own pass loses no value, so that finding's step is in the replay.
        let replay = Options { replay: Some(Replay::LostPhi), ..Options::default() };
        let parting =
            LazyCell::new(|| pass.trace(function, &replay, progress).first_difference(&correct));
        let locate = |finding: Finding| {
            let (options, step) = match (finding.code, shown) {
                (Code::LostPhiValue, _) => (replay, *parting),
                (_, Some(((_, options), trace))) => (options, damage_step(&finding, trace)),
                (_, None) => (Options::default(), damage_step(&finding, &correct)),
            };
            Some(Self { finding, pass, options, step: step? })
        };
        let foretells = |it: &Finding| it.severity < Severity::Error && !it.subjects.is_empty();
        let findings = findings(function).into_iter().filter(foretells);
        findings.take_while(|_| !progress.is_cancelled()).filter_map(locate).collect()
    }
}
