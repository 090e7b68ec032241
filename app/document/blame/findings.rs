//! The passes after which errors and warnings appear.

use cfgscope_annotations::Subject;
use cfgscope_check::{Code, Finding, Severity};
use cfgscope_extract::{Gap, Version};
use cfgscope_interpreter::parts_at_a_barrier;
use cfgscope_ir::{Function, Name};
use cfgscope_trace::Progress;
use rustc_hash::FxHashSet;

use super::{Blame, Evidence, Inquiry, excuses};
use crate::document::{Document, FunctionId};
use crate::host::map_in_parallel;

/// What stays of a finding when its block is renumbered, cloned or inlined.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Mark {
    code: Code,
    callee: Option<Name>,
}

type Faults = Vec<(Mark, Finding)>;

impl Document {
    /// Also says which states are valid IR.
    pub(super) fn blame_findings(
        &self,
        id: FunctionId,
        states: &[Version],
        progress: &Progress,
    ) -> (Inquiry, Vec<bool>) {
        let all: Vec<Faults> = map_in_parallel(states, |version| {
            if progress.is_cancelled() { Vec::new() } else { self.faults(version) }
        });
        let is_valid = |faults: &Faults| faults.iter().all(|it| it.1.severity != Severity::Error);
        let count = |faults: &Faults, code| faults.iter().filter(|it| it.0.code == code).count();
        let (mut inquiry, mut seen, none) = (Inquiry::default(), FxHashSet::default(), Vec::new());
        for (index, (version, faults)) in states.iter().zip(&all).enumerate() {
            let previous = index.checked_sub(1);
            let earlier = previous.map_or(&none, |previous| &all[previous]);
            let is_input = index == 0
                && (version.cause.passes.is_empty() || version.cause.gap == Some(Gap::Earlier));
            for (mark, finding) in faults.iter().filter(|(mark, _)| seen.insert(mark.clone())) {
                let code = mark.code;
                let count = count(faults, code).saturating_sub(count(earlier, code));
                // One finding can hide others until it is gone.
                let is_new = count > 0 && is_valid(earlier);
                // Valid IR that only funclet preparation mistreats does no harm unless it gets there.
                let is_harmless = code == Code::LostPhiValue
                    && all.last().is_some_and(|last| last.iter().all(|it| it.0.code != code));
                if !is_new || is_harmless || inquiry.of_finding(code).is_some() {
                    continue;
                }
                let previous = previous.map(|previous| &states[previous]);
                let was_hidden = |previous| {
                    code == Code::DivergentBarrier
                        && self.had_divergent_barrier(id, [previous, version])
                };
                if is_input
                    || self.relatives_have(mark, id, previous, version)
                    || previous.is_some_and(was_hidden)
                {
                    inquiry.inherited.push(code);
                } else if let Some(body) = self.version_body(version) {
                    let evidence = Evidence::Finding { finding: finding.clone(), body, count };
                    inquiry.blames.push(Blame { version: version.clone(), evidence });
                }
            }
        }
        inquiry.inherited.sort_unstable();
        inquiry.inherited.dedup();
        (inquiry, all.iter().map(is_valid).collect())
    }

    fn faults(&self, version: &Version) -> Faults {
        let Some(body) = self.version_body(version) else { return Vec::new() };
        let is_fault =
            |it: &Finding| it.severity > Severity::Note && it.code != Code::UnknownInstruction;
        let faults = body.findings().into_iter().filter(is_fault);
        faults.map(|finding| (Mark::of(&finding, &body.function), finding)).collect()
    }

    /// A pass may only bring one to light, as when it inlines the function that reads the thread id.
    fn had_divergent_barrier(&self, id: FunctionId, states: [&Version; 2]) -> bool {
        self.bodies_for_running(id, states).is_some_and(|([before, _], _)| {
            before.findings().iter().any(|it| it.code == Code::DivergentBarrier)
                || parts_at_a_barrier(&before.function)
        })
    }

    /// Whether the finding may have come with an inlined callee, or with the function that a new
    /// one was made from. Passes name such a function by adding to the name of its original.
    fn relatives_have(
        &self,
        mark: &Mark,
        id: FunctionId,
        previous: Option<&Version>,
        version: &Version,
    ) -> bool {
        let caller = previous.filter(|_| excuses::may_inline(&version.cause));
        let caller = caller.and_then(|previous| self.version_body(previous));
        let calls = caller.iter().flat_map(|body| body.function.insts());
        let callees: FxHashSet<_> = calls.filter_map(|(_, inst)| inst.callee_name()).collect();
        let own = self.function(id).name.as_str();
        let is_original = |name: &Name| {
            previous.is_none()
                && own.strip_prefix(name.as_str()).is_some_and(|rest| rest.starts_with('.'))
        };
        let relatives = self
            .functions()
            .iter()
            .filter(|it| callees.contains(&it.name) || is_original(&it.name));
        relatives
            .filter_map(|it| self.log()?.version_at(it.id.0, version.dump.number - 1))
            .any(|state| self.faults(&state).iter().any(|(other, _)| other == mark))
    }
}

impl Mark {
    fn of(finding: &Finding, function: &Function) -> Self {
        let block = finding.block.filter(|block| function.contains(*block));
        let mut insts = block.into_iter().flat_map(|block| &function.block(block).insts);
        let inst = insts.find(|inst| finding.subjects.first() == Some(&Subject::Value(inst.id)));
        Self { code: finding.code, callee: inst.and_then(|inst| inst.callee_name()).cloned() }
    }
}
