//! What PHIs should receive on each edge, while edges are being moved.
//!
//! Edges move first, and a block's PHIs are then written anew from this table. A block with
//! thousands of predecessors would be rewritten, and kept, once for each of them. So its PHIs may
//! stay stale over many steps, during which the table is the truth.

use std::collections::BTreeSet;

use cfgscope_ir::{BlockId, Operand, Value, ValueId};
use cfgscope_trace::Recorder;
use rustc_hash::{FxHashMap, FxHashSet};

/// PHIs with more entries than this are worth leaving stale.
const WIDE: usize = 64;

#[derive(Default)]
pub(super) struct Incoming {
    tables: FxHashMap<ValueId, PhiTable>,
    stale: BTreeSet<BlockId>,
    /// The locals that a table may hold, and whose uses there the recorder cannot see.
    promised: FxHashSet<ValueId>,
}

#[derive(Clone)]
pub(super) enum Entry {
    /// Whatever the PHI has at this index, so that replacing a value there still counts.
    Written(usize),
    New(Value),
}

#[derive(Default)]
struct PhiTable {
    written: FxHashMap<BlockId, usize>,
    changed: FxHashMap<BlockId, Entry>,
}

impl PhiTable {
    fn of(recorder: &Recorder<'_>, phi: ValueId) -> Self {
        let sources = recorder.inst(phi).map_or(&[][..], |phi| &phi.targets);
        Self { written: sources.iter().copied().zip(0..).collect(), ..Self::default() }
    }

    fn entry(&self, from: BlockId) -> Entry {
        let written = || self.written.get(&from).map(|index| Entry::Written(*index));
        self.changed.get(&from).cloned().or_else(written).unwrap_or(Entry::New(Value::Poison))
    }
}

impl Entry {
    pub(super) fn value(&self, recorder: &Recorder<'_>, phi: ValueId) -> Value {
        let value = match self {
            Self::Written(index) => recorder.inst(phi).and_then(|phi| phi.operand(*index)),
            Self::New(value) => Some(value),
        };
        value.cloned().unwrap_or(Value::Poison)
    }
}

impl Incoming {
    pub(super) fn entry(&mut self, recorder: &Recorder<'_>, phi: ValueId, from: BlockId) -> Entry {
        self.table(recorder, phi).entry(from)
    }

    pub(super) fn value(&mut self, recorder: &Recorder<'_>, phi: ValueId, from: BlockId) -> Value {
        self.entry(recorder, phi, from).value(recorder, phi)
    }

    pub(super) fn set(
        &mut self,
        recorder: &mut Recorder<'_>,
        phi: ValueId,
        from: BlockId,
        to: Entry,
    ) {
        recorder.charge(size_of::<(BlockId, Entry)>());
        if let Entry::New(Value::Local(value)) = to {
            self.promised.insert(value);
        }
        self.table(recorder, phi).changed.insert(from, to);
        self.stale.extend(recorder.block_of(phi));
    }

    /// Makes the PHIs of `block` receive from `new` what they receive from `old`.
    pub(super) fn copy(
        &mut self,
        recorder: &mut Recorder<'_>,
        block: BlockId,
        old: BlockId,
        new: BlockId,
    ) {
        for phi in recorder.block(block).clone().phis() {
            let entry = self.entry(recorder, phi.id, old);
            self.set(recorder, phi.id, new, entry);
        }
    }

    /// Notes that a block has lost predecessors.
    pub(super) fn invalidate(&mut self, block: BlockId) {
        self.stale.insert(block);
    }

    /// Whether this is a PHI that has yet to be written.
    pub(super) fn is_stale(&self, recorder: &Recorder<'_>, inst: ValueId) -> bool {
        recorder.inst(inst).is_some_and(|inst| inst.is_phi())
            && recorder.block_of(inst).is_some_and(|block| self.stale.contains(&block))
    }

    /// Whether a PHI has nothing to do with any that has yet to be written, and so may be replaced.
    pub(super) fn is_settled(&self, recorder: &Recorder<'_>, phi: ValueId) -> bool {
        let mut concerned = recorder.users(phi).chain([phi]);
        !self.promised.contains(&phi) && !concerned.any(|inst| self.is_stale(recorder, inst))
    }

    pub(super) fn is_wide(recorder: &Recorder<'_>, block: BlockId) -> bool {
        recorder.block(block).phis().next().is_some_and(|phi| phi.targets.len() > WIDE)
    }

    /// Gives each PHI of a stale block one entry for each edge that now leads there. False if that
    /// changes none of them.
    pub(super) fn write(&mut self, recorder: &mut Recorder<'_>, block: BlockId) -> bool {
        let before = recorder.block(block).clone();
        for phi in before.phis().take(if self.stale.remove(&block) { usize::MAX } else { 0 }) {
            let table =
                self.tables.remove(&phi.id).unwrap_or_else(|| PhiTable::of(recorder, phi.id));
            let mut sources = Vec::from(recorder.predecessors(block).clone());
            sources.sort_by_key(|from| table.written.get(from).copied().unwrap_or(usize::MAX));
            let operand =
                |from: &_| Operand::new(phi.ty.clone(), table.entry(*from).value(recorder, phi.id));
            let operands = sources.iter().map(operand).collect();
            recorder.update(phi.id, |phi| (phi.targets, phi.operands) = (sources, operands));
        }
        !std::sync::Arc::ptr_eq(&before, recorder.block(block))
    }

    pub(super) fn write_unless_wide(&mut self, recorder: &mut Recorder<'_>, block: BlockId) {
        if !Self::is_wide(recorder, block) {
            self.write(recorder, block);
        }
    }

    pub(super) fn write_all(&mut self, recorder: &mut Recorder<'_>) {
        while let Some(&block) = self.stale.first() {
            self.write(recorder, block);
        }
        self.promised.clear();
    }

    fn table(&mut self, recorder: &Recorder<'_>, phi: ValueId) -> &mut PhiTable {
        self.tables.entry(phi).or_insert_with(|| PhiTable::of(recorder, phi))
    }
}
