//! A basic block.

use std::sync::Arc;

use crate::{BlockId, Inst, Name, Opcode, Origin, ValueId};

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub id: BlockId,
    pub name: Name,
    pub origin: Origin<BlockId>,
    /// A terminator can only come last, but a broken block may have none.
    pub insts: Vec<Arc<Inst>>,
}

impl Block {
    pub fn terminator(&self) -> Option<&Inst> {
        self.insts.last().map(Arc::as_ref).filter(|inst| inst.opcode.is_terminator())
    }

    /// May name undefined blocks, which the function does not [contain](crate::Function::contains).
    pub fn successors(&self) -> &[BlockId] {
        self.insts.last().map_or(&[], |inst| inst.successors())
    }

    /// The PHIs at the start of the block.
    pub fn phis(&self) -> impl Iterator<Item = &Inst> + Clone {
        self.insts.iter().map(Arc::as_ref).take_while(|inst| inst.is_phi())
    }

    /// The first instruction that is neither a PHI nor a debug record.
    pub fn first_non_phi(&self) -> Option<&Inst> {
        let is_real = |inst: &&Inst| !matches!(inst.opcode, Opcode::Phi | Opcode::DebugRecord);
        self.insts.iter().map(Arc::as_ref).find(is_real)
    }

    /// The pad of any kind that the block starts with.
    pub fn pad(&self) -> Option<&Inst> {
        self.first_non_phi().filter(|inst| inst.opcode.is_pad())
    }

    /// Whether two blocks print alike, given the same names for their values.
    pub(crate) fn reads_as(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Arc<Inst>, &Arc<Inst>)| {
            (a.id, a.opcode, &a.ty, &a.operands, &a.targets)
                == (b.id, b.opcode, &b.ty, &b.operands, &b.targets)
                && a.pieces() == b.pieces()
        };
        (&self.name, self.insts.len()) == (&other.name, other.insts.len())
            && std::iter::zip(&self.insts, &other.insts).all(is_same)
    }

    /// The values that it defines or uses.
    pub(crate) fn mentioned_values(&self) -> impl Iterator<Item = ValueId> {
        let operands = self.insts.iter().flat_map(|inst| &inst.operands);
        self.insts.iter().map(|inst| inst.id).chain(operands.filter_map(|it| it.value.as_local()))
    }

    pub fn position(&self, inst: ValueId) -> Option<usize> {
        self.insts.iter().position(|candidate| candidate.id == inst)
    }
}
