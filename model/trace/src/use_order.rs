//! The order of LLVM's use lists, which shows in where it puts reloads and PHIs.

use cfgscope_ir::{Function, Inst, Origin, ValueId};
use rustc_hash::FxHashMap;

/// An instruction, and the index of one of its operands.
pub(crate) type Use = (ValueId, usize);

/// A use list starts with the operand that was set last.
#[derive(Default)]
pub(super) struct UseOrder {
    /// When each operand was set, if that was after parsing.
    times: FxHashMap<Use, usize>,
    clock: usize,
    /// How many entries each PHI that has changed has room for.
    capacities: FxHashMap<ValueId, usize>,
}

impl UseOrder {
    pub(super) fn set(&mut self, operand: Use) {
        self.clock += 1;
        self.times.insert(operand, self.clock);
    }

    /// Notes the operands that an edit has set. A new instruction has no `old` version.
    pub(super) fn note(&mut self, old: Option<&Inst>, new: &Inst) {
        let kept = old.filter(|old| {
            !(new.is_phi() && self.outgrows(new.id, old.targets.len(), new.targets.len()))
        });
        let is_pruned =
            new.is_phi() && kept.is_some_and(|old| old.targets.len() > new.targets.len());
        for (index, operand) in new.operands.iter().enumerate() {
            // An entry that moves into a gap is set anew, even to the value that was there.
            let is_kept = |old: &Inst| {
                old.operand(index) == Some(&operand.value)
                    && !(is_pruned && old.targets[index] != new.targets[index])
            };
            if operand.value.as_local().is_some() && !kept.is_some_and(is_kept) {
                self.set((new.id, index));
            }
        }
    }

    /// Notes that a PHI goes from `old` entries to `new`. If it is full, it grows by half, and all
    /// its entries are set again.
    pub(super) fn outgrows(&mut self, phi: ValueId, old: usize, new: usize) -> bool {
        let capacity = self.capacities.entry(phi).or_insert(old);
        let is_full = new > *capacity;
        if is_full {
            *capacity = new.max(*capacity + *capacity / 2);
        }
        is_full
    }

    /// Puts the newest use of `value` first. The parser sets operands in the order of the text,
    /// but those that come before their definition only when it gets there, and in reverse.
    pub(super) fn sort(&self, function: &Function, value: ValueId, uses: &mut [Use]) {
        let offset = |id| match function.value(id).origin {
            Origin::Source(span) => span.range().start,
            _ => 0,
        };
        let time = |operand: &Use| self.times.get(operand).copied();
        uses.sort_by_cached_key(|operand| (time(operand), offset(operand.0), operand.1));
        let forward =
            uses.partition_point(|it| time(it).is_none() && offset(it.0) <= offset(value));
        uses[..forward].reverse();
        uses.reverse();
    }
}
