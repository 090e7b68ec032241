//! A GPU's barriers, which every thread of a group must reach.

use cfgscope_analysis::{DivergentBarrier, divergent_barriers, gpu, prose};
use cfgscope_annotations::Subject;

use super::Code;
use super::checker::{Checker, Site};

pub(super) fn check(checker: &mut Checker<'_>) {
    for barrier in divergent_barriers(checker.function) {
        let Some(site) = checker.site(barrier.call) else { continue };
        let (reason, hint) = reason_and_hint(checker, &barrier);
        let message = format!(
            "Only some of a group's threads may reach {}: {reason}{}.",
            name(site),
            source(checker, &barrier)
        );
        let branches = barrier.branches.iter();
        let blamed = branches.flat_map(|it| [Subject::Value(it.inst), Subject::Block(it.block)]);
        let ends = barrier.chain.first().into_iter().chain(barrier.chain.last());
        let ends = ends.map(|(value, _)| *value).filter(|it| *it != barrier.call);
        let ends = ends.filter(|value| barrier.branches.iter().all(|it| it.inst != *value));
        let mut ends = Vec::from_iter(ends);
        ends.dedup();
        checker.report(Code::DivergentBarrier, site, message, hint).mark(blamed).mark(ends);
    }
}

fn name(site: Site<'_>) -> String {
    match site.inst.callee_name().filter(|_| gpu::builtin(site.inst).is_none()) {
        Some(callee) => format!("the barrier in {}", prose::global(callee)),
        None => "this barrier".to_owned(),
    }
}

fn reason_and_hint(checker: &Checker<'_>, barrier: &DivergentBarrier) -> (String, String) {
    let blocks = prose::blocks(checker.function, barrier.branches.iter().map(|it| it.block));
    let reason = match (&barrier.branches[..], barrier.uneven_loop) {
        ([], _) => {
            let argument = barrier.chain.first().map(|(it, _)| checker.function.show_local(*it));
            let reason = format!(
                "a branch there turns on the divergent argument {}",
                argument.unwrap_or_default()
            );
            return (
                reason,
                "Pass the same value in every thread, or move the barrier out of that branch."
                    .to_owned(),
            );
        }
        ([nearest, ..], Some(header)) => {
            let reason = format!(
                "the divergent branch in {} lets them leave loop {} at different times",
                checker.label(nearest.block),
                checker.label(header)
            );
            return (
                reason,
                "Let every thread go round equally often, and guard only the work inside the loop."
                    .to_owned(),
            );
        }
        ([_], None) => format!("they part at the divergent branch in {blocks}"),
        _ => format!("they part at the divergent branches in {blocks}"),
    };
    let hint = match barrier.rejoin {
        Some(block) => format!(
            "Move the barrier to where all threads pass: before the branch, or to {}, where they join again.",
            checker.label(block)
        ),
        None => "Let every thread reach the barrier before any returns, and guard only the work around it.".to_owned(),
    };
    (reason, hint)
}

/// Names the value at which threads first differ.
fn source(checker: &Checker<'_>, barrier: &DivergentBarrier) -> String {
    let function = checker.function;
    barrier.chain.last().map_or_else(String::new, |(value, cause)| {
        format!(
            ". The difference comes from {}, which {}",
            function.show_local(*value),
            cause.describe(function)
        )
    })
}
