//! Which steps stepping and playing stop at.

use cfgscope_trace::Step;

use crate::view::PreparedView;

/// A function with more blocks than this has too many steps to look at each.
const LARGE_FUNCTION: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    EveryStep,
    /// Only the steps that change the IR, and the first and the last.
    Changes,
}

impl Pace {
    /// A run or an analysis has no changes to skip to, however large the function.
    pub(super) fn suiting(prepared: &PreparedView) -> Self {
        let is_large = prepared.trace().is_some_and(|it| it.input().block_count() > LARGE_FUNCTION);
        let can_skip = || steps(prepared).iter().any(|it| it.changes_ir || it.reason.is_routine());
        if is_large && can_skip() { Self::Changes } else { Self::EveryStep }
    }

    pub(super) fn next(self, prepared: &PreparedView, step: usize) -> usize {
        let last = prepared.last_step();
        (step + 1..last).find(|&it| self.stops_at(prepared, it)).unwrap_or(last)
    }

    pub(super) fn previous(self, prepared: &PreparedView, step: usize) -> usize {
        (1..step).rfind(|&it| self.stops_at(prepared, it)).unwrap_or(0)
    }

    /// Playing takes routine steps as one wave: a run of them or, by changes, their whole phase.
    pub(super) fn next_to_play(self, prepared: &PreparedView, step: usize) -> usize {
        let next = self.next(prepared, step);
        let Some(routine) = first_routine(prepared, step, next) else { return next };
        match self {
            Self::EveryStep => {
                let run = steps(prepared)[routine..].iter().take_while(|it| it.reason.is_routine());
                routine + run.count() - 1
            }
            Self::Changes => {
                let phase = &prepared.segments[prepared.segment_at(routine)].steps;
                if step < phase.start { phase.start } else { next.min(phase.end - 1) }
            }
        }
    }

    fn stops_at(self, prepared: &PreparedView, step: usize) -> bool {
        self == Self::EveryStep
            || steps(prepared).get(step).is_none_or(|it| it.changes_ir)
            || prepared.rival.as_ref().is_some_and(|rival| rival.parting == Some(step))
    }
}

/// Whether going from one step to a later one passes routine steps, and nothing that changes the IR.
pub(super) fn is_wave(prepared: &PreparedView, from: usize, to: usize) -> bool {
    from + 1 < to
        && first_routine(prepared, from, to).is_some()
        && steps(prepared)[from + 1..=to].iter().all(|it| !it.changes_ir)
}

fn first_routine(prepared: &PreparedView, after: usize, last: usize) -> Option<usize> {
    let passed = steps(prepared).get(after + 1..=last)?;
    Some(after + 1 + passed.iter().position(|it| it.reason.is_routine())?)
}

/// None, unless they are those of a function.
fn steps(prepared: &PreparedView) -> &[Step] {
    prepared.trace().map_or(&[], |trace| trace.steps())
}
