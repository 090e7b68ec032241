//! Whether an instruction has been altered. Between two modules its text cannot tell: types,
//! attribute groups and metadata are numbered anew. There the trace's own comparisons decide.

use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_compare::{self as compare, ChangeKind};
use cfgscope_ir::{Function, Inst, ValueId};
use cfgscope_trace::Trace;
use rustc_hash::FxHashSet;

use super::difference::homes;
use crate::cfg::diff;

#[derive(Default)]
pub(super) struct Verdicts {
    are_versions: bool,
    altered: FxHashSet<ValueId>,
    /// Those of them that read the same as before.
    silently_altered: FxHashSet<ValueId>,
    has_new_header: bool,
    pub remarks: Vec<String>,
}

impl Verdicts {
    pub(super) fn of(trace: &Trace, from: usize, to: usize) -> Self {
        let mut verdicts = Self::default();
        let mut said = FxHashSet::default();
        for index in from + 1..=to {
            let Some(changes) = compare::changes_at(trace.step(index)) else { continue };
            verdicts.are_versions = true;
            let mut altered = Vec::new();
            for change in changes.iter() {
                match (change.kind, change.after) {
                    (ChangeKind::InstructionChanged, Some(Subject::Value(id))) => altered.push(id),
                    (ChangeKind::SignatureChanged, _) => verdicts.has_new_header = true,
                    (ChangeKind::GlobalChanged | ChangeKind::LayoutChanged, _)
                    | (ChangeKind::EntryChanged, _)
                        if said.insert(change.message.clone()) =>
                    {
                        verdicts.remarks.push(change.message.clone());
                    }
                    _ => {}
                }
            }
            if !altered.is_empty() {
                let [old, new] = [index - 1, index].map(|it| homes(&trace.step(it).function));
                let reads_same = |id: &&ValueId| {
                    old.get(id).zip(new.get(id)).is_some_and(|(a, b)| diff::is_same(a.1, b.1))
                };
                verdicts.silently_altered.extend(altered.iter().filter(reads_same));
                verdicts.altered.extend(altered);
            }
        }
        verdicts
    }

    pub(super) fn has_new_header(&self, before: &Function, after: &Function) -> bool {
        match self.are_versions {
            true => self.has_new_header,
            false => before.header().text != after.header().text,
        }
    }

    pub(super) fn is_same(&self, old: &Arc<Inst>, new: &Arc<Inst>) -> bool {
        if self.are_versions && !self.altered.contains(&new.id) {
            return old.successors() == new.successors();
        }
        // A later version may have undone what an earlier one did.
        !self.silently_altered.contains(&new.id) && diff::is_same(old, new)
    }
}
