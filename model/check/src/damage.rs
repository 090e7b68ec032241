//! Finds where in a trace a finding comes true.

use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Function, Origin, ValueId};
use cfgscope_trace::Trace;

use super::Finding;

/// The first step that harms the main subject of a finding about the trace's input. A block is
/// harmed by being cloned or removed, an edge by being moved, and an instruction by being deleted
/// from its block or from any copy of that.
pub fn damage_step(finding: &Finding, trace: &Trace) -> Option<usize> {
    let (subject, block) = (*finding.subjects.first()?, finding.block?);
    let mut copies = Vec::from_iter(trace.input().contains(block).then_some(block));
    let harms = |[before, after]: &[cfgscope_trace::Step; 2]| {
        let (before, after) = (&before.function, &after.function);
        let is_harmed = |block: &BlockId| match subject {
            Subject::Block(_) => !after.contains(*block),
            Subject::Edge(edge) => {
                !after.contains(edge.from) || before.target(edge) != after.target(edge)
            }
            Subject::Value(id) | Subject::PhiEntry { phi: id, .. } => {
                loses(before, after, *block, id)
            }
        };
        if copies.iter().any(is_harmed) {
            return true;
        }
        let added = after.blocks_since(before);
        let count = copies.len();
        for block in added {
            if matches!(block.origin, Origin::CloneOf(original) if copies.contains(&original)) {
                copies.push(block.id);
            }
        }
        copies.len() > count && matches!(subject, Subject::Block(_))
    };
    trace.steps().array_windows().position(harms).map(|index| index + 1)
}

/// Whether `block` had `original` or a clone of it, which is now nowhere in the function.
fn loses(before: &Function, after: &Function, block: BlockId, original: ValueId) -> bool {
    if !before.contains(block) || !before.differs_in(after, block) {
        return false;
    }
    let (old, new) = (before.block(block), after.block(block));
    let source = |id: &ValueId| match before.value(*id).origin {
        Origin::CloneOf(source) if source < *id => Some(source),
        _ => None,
    };
    let is_instance =
        |id: &ValueId| std::iter::successors(Some(*id), source).any(|it| it == original);
    old.insts.iter().map(|inst| inst.id).find(is_instance).is_some_and(|id| {
        let stays = after.contains(block) && new.position(id).is_some();
        !stays && Subject::Value(id).block(after).is_none()
    })
}
