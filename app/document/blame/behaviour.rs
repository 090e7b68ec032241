//! The first pass after which a function does something else.

use std::sync::atomic::{AtomicUsize, Ordering};

use cfgscope_extract::Version;
use cfgscope_interpreter::{Verdict, behaviour};
use cfgscope_trace::Progress;
use rustc_hash::FxHashSet;

use super::excuses::{self, Excuse, Scope};
use super::{Blame, Evidence, Inquiry, Unjudged};
use crate::document::{Body, Document, FunctionId, LoadedModule};
use crate::host::map_in_parallel;

/// The most functions that are gathered from other dumps to judge the inliner by.
const MAX_CALLEES: usize = 64;

enum Judgement {
    Cleared,
    Guilty(Box<Evidence>),
    Unjudged(String),
    /// Its result would not count.
    Skipped,
}

impl Document {
    /// Every change is judged by itself. A bisection would be misled by one that gets no verdict,
    /// and by a fault that a later pass hides.
    pub(super) fn blame_behaviour(
        &self,
        id: FunctionId,
        states: &[Version],
        is_valid: &[bool],
        runs: usize,
        progress: &Progress,
        inquiry: &mut Inquiry,
    ) {
        let first_guilty = AtomicUsize::new(usize::MAX);
        let judgements = map_in_parallel(&Vec::from_iter(1..states.len()), |&index| {
            if index > first_guilty.load(Ordering::Relaxed) || progress.is_cancelled() {
                return Judgement::Skipped;
            } else if !(is_valid[index - 1] && is_valid[index]) {
                return Judgement::Unjudged("the IR is invalid".into());
            }
            let judgement = self.judge(id, [&states[index - 1], &states[index]], runs, progress);
            if matches!(judgement, Judgement::Guilty(_)) {
                first_guilty.fetch_min(index, Ordering::Relaxed);
            }
            judgement
        });
        for (version, judgement) in states.iter().skip(1).cloned().zip(judgements) {
            match judgement {
                Judgement::Cleared => inquiry.cleared += 1,
                Judgement::Unjudged(reason) => inquiry.unjudged.push(Unjudged { version, reason }),
                Judgement::Guilty(evidence) => {
                    return inquiry.blames.push(Blame { version, evidence: *evidence });
                }
                Judgement::Skipped => return,
            }
        }
    }

    fn judge(
        &self,
        id: FunctionId,
        states: [&Version; 2],
        runs: usize,
        progress: &Progress,
    ) -> Judgement {
        let Some(([before, after], scope)) = self.bodies_for_running(id, states) else {
            return Judgement::Unjudged("the dump cannot be read".into());
        };
        let difference = match behaviour(&before.function, &after.function, runs, progress) {
            Verdict::Differs(difference) => difference,
            Verdict::NoDifference { .. } => return Judgement::Cleared,
            Verdict::Unsupported(reason) => return Judgement::Unjudged(reason),
        };
        let (cause, bodies) = (&states[1].cause, [before, after]);
        match excuses::find(bodies.each_ref().map(|body| &body.function), cause, scope) {
            Some(Excuse::Callers) if shows_in_a_caller(&bodies, runs, progress) => {}
            Some(excuse) => return Judgement::Unjudged(excuse.to_string()),
            None => {}
        }
        Judgement::Guilty(Box::new(Evidence::Run { difference, bodies: Box::new(bodies) }))
    }

    /// Two states of a function, with as much of their modules as the log shows.
    pub(super) fn bodies_for_running(
        &self,
        id: FunctionId,
        states: [&Version; 2],
    ) -> Option<([Body; 2], Scope)> {
        let (log, name) = (self.log()?, &self.function(id).name);
        let in_modules = log.modules_around(id.0, states).map(|numbers| {
            numbers.map(|number| LoadedModule::at_dump(&self.name, log, number).body(name))
        });
        if let Some([Some(before), Some(after)]) = in_modules {
            return Some(([before, after], Scope::Module));
        }
        let (cause, number) = (&states[1].cause, states[1].dump.number);
        let only_inlines = cause.culprit().is_some() && excuses::may_inline(cause);
        let callees = only_inlines.then(|| self.callees(id, states[0], number - 1)).flatten();
        let [before, after] = states.map(|state| {
            let excerpt = log.excerpt_in_context(state, callees.as_deref().unwrap_or(&[]), number);
            LoadedModule::new(&self.name, excerpt).body(name)
        });
        Some(([before?, after?], Scope::Function))
    }

    /// The states, as of a dump, of all that a state calls and that the log shows. `None` if there
    /// are too many.
    fn callees(&self, id: FunctionId, caller: &Version, dump: usize) -> Option<Vec<Version>> {
        let (mut found, mut seen) = (vec![caller.clone()], vec![id]);
        let mut next = 0;
        while let Some(state) = found.get(next) {
            let function = self.version_body(state)?.function;
            let names: FxHashSet<_> =
                function.insts().filter_map(|it| it.1.callee_name()).collect();
            for callee in self.functions().iter().filter(|it| names.contains(&it.name)) {
                if !seen.contains(&callee.id) {
                    seen.push(callee.id);
                    found.extend(
                        self.log()?.version_at(callee.id.0, dump).filter(|it| !it.is_fragment()),
                    );
                }
            }
            if seen.len() > MAX_CALLEES {
                return None;
            }
            next += 1;
        }
        Some(found.split_off(1))
    }
}

/// Whether a caller that other modules can reach does something else too.
fn shows_in_a_caller([before, after]: &[Body; 2], runs: usize, progress: &Progress) -> bool {
    let name = before.function.name();
    let mut callers = before.source.module.bodies().filter(|caller| {
        !caller.global().linkage.is_local()
            && caller.insts().any(|(_, inst)| inst.callee_name() == Some(name))
    });
    callers.any(|old| {
        let verdict = |new: Body| behaviour(&old, &new.function, runs, progress);
        matches!(after.source.body(old.name()).map(verdict), Some(Verdict::Differs(_)))
    })
}
