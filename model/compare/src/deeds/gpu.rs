//! What AMDGPU's back end does to control flow.

use cfgscope_analysis::{MaskRole, MaskedConstruct, is_scaffold, prose};

use super::{Deeds, Shape};

pub(super) fn structurized(deeds: &Deeds<'_>) -> Option<String> {
    let count = |shape: &Shape<'_>| shape.function.blocks().filter(|it| is_scaffold(it)).count();
    (count(&deeds.after) > count(&deeds.before))
        .then(|| "Threads that part at a branch can now wait for each other at Flow blocks.".into())
}

pub(super) fn masked(deeds: &Deeds<'_>) -> Option<String> {
    if !MaskedConstruct::all(deeds.before.function).is_empty() {
        return None;
    }
    let constructs = MaskedConstruct::all(deeds.after.function);
    let with =
        |role| constructs.iter().filter(|it| it.calls.iter().any(|it| it.role == role)).count();
    let sentences = [
        (with(MaskRole::If), "divergent branch", "`amdgcn.if` switches threads off"),
        (with(MaskRole::Else), "else arm", "`amdgcn.else` swaps them"),
        (
            with(MaskRole::Loop),
            "loop",
            "`if.break` collects those that leave, and `amdgcn.loop` repeats until all have",
        ),
    ];
    let clauses = sentences.into_iter().filter(|(count, ..)| *count > 0);
    let clauses = Vec::from_iter(
        clauses.map(|(count, what, deed)| format!("in {}, {deed}", prose::count(count, what))),
    );
    (!clauses.is_empty()).then(|| {
        format!(
            "The mask of running threads is now explicit: {}. `end.cf` switches the waiting threads on again.",
            clauses.join("; ")
        )
    })
}
