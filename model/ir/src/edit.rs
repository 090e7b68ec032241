//! Small edits to a block, which let versions of a function share it although they differ in it.

use std::sync::{Arc, OnceLock};

use rpds::ListSync;

use crate::{Block, BlockId, Inst, Name, Value};

/// A change at one position in a block. A `usize` is the index of an operand or a PHI's entry.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Edit {
    Insert(Arc<Inst>),
    Replace(Arc<Inst>),
    Remove,
    SetOperand(usize, Value),
    SetTarget(usize, BlockId),
    AddIncoming(BlockId, Value),
    RemoveIncoming(usize),
}

impl Edit {
    /// Panics if the block has no such position, or the instruction no such index.
    pub fn apply(self, block: &mut Block, position: usize) {
        let insts = &mut block.insts;
        match self {
            Self::Insert(inst) => insts.insert(position, inst),
            Self::Replace(inst) => insts[position] = inst,
            Self::Remove => _ = insts.remove(position),
            Self::SetOperand(index, value) => {
                Arc::make_mut(&mut insts[position]).operands[index].value = value;
            }
            Self::SetTarget(index, to) => Arc::make_mut(&mut insts[position]).targets[index] = to,
            Self::AddIncoming(from, value) => {
                Arc::make_mut(&mut insts[position]).add_incoming(from, value);
            }
            Self::RemoveIncoming(index) => {
                Arc::make_mut(&mut insts[position]).remove_incoming(index);
            }
        }
    }
}

/// A block, and the edits that are made to a copy of it when somebody reads it.
#[derive(Clone)]
pub(crate) struct SharedBlock {
    base: Arc<Block>,
    deferred: Option<Arc<Deferred>>,
}

struct Deferred {
    /// With their positions, the newest first.
    edits: ListSync<(usize, Edit)>,
    /// How many instructions they leave.
    length: usize,
    result: OnceLock<Arc<Block>>,
}

impl From<Arc<Block>> for SharedBlock {
    fn from(base: Arc<Block>) -> Self {
        Self { base, deferred: None }
    }
}

impl SharedBlock {
    #[inline]
    pub(crate) fn get(&self) -> &Arc<Block> {
        let Some(deferred) = &self.deferred else { return &self.base };
        deferred.result.get_or_init(|| deferred.applied_to(&self.base))
    }

    pub(crate) fn get_mut(&mut self) -> &mut Block {
        if let Some(deferred) = self.deferred.take() {
            self.base = deferred.applied_to(&self.base);
        }
        Arc::make_mut(&mut self.base)
    }

    pub(crate) fn name(&self) -> &Name {
        &self.base.name
    }

    pub(crate) fn length(&self) -> usize {
        self.deferred.as_ref().map_or(self.base.insts.len(), |deferred| deferred.length)
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        match (&self.deferred, &other.deferred) {
            (Some(own), Some(other)) => Arc::ptr_eq(own, other),
            _ => self.made().zip(other.made()).is_some_and(|(own, other)| Arc::ptr_eq(own, other)),
        }
    }

    fn made(&self) -> Option<&Arc<Block>> {
        self.deferred.as_ref().map_or(Some(&self.base), |deferred| deferred.result.get())
    }

    pub(crate) fn defer(&mut self, position: usize, edit: Edit) {
        let length = match edit {
            Edit::Insert(_) => self.length() + 1,
            Edit::Remove => self.length() - 1,
            _ => self.length(),
        };
        let earlier = self.deferred.take().map(|deferred| deferred.edits.clone());
        let edits = earlier.unwrap_or_default().push_front((position, edit));
        self.deferred = Some(Arc::new(Deferred { edits, length, result: OnceLock::new() }));
    }
}

impl Deferred {
    fn applied_to(&self, base: &Block) -> Arc<Block> {
        let mut block = base.clone();
        block.insts.reserve_exact(self.length.saturating_sub(base.insts.len()));
        let edits = Vec::from_iter(&self.edits);
        for run in edits.chunk_by(|a, b| prepended(a).and(prepended(b)).is_some()).rev() {
            match run {
                [(position, edit)] => edit.clone().apply(&mut block, *position),
                // One at a time, each would move all the others.
                _ => _ = block.insts.splice(0..0, run.iter().filter_map(|it| prepended(it))),
            }
        }
        Arc::new(block)
    }
}

fn prepended(edit: &(usize, Edit)) -> Option<Arc<Inst>> {
    if let (0, Edit::Insert(inst)) = edit { Some(inst.clone()) } else { None }
}
