//! Who uses a value, and edits to one operand, which spare a wide PHI from being indexed anew.

use std::sync::Arc;

use cfgscope_ir::{BlockId, Inst, Value, ValueId};

use super::{Recorder, size_of_inst};
use crate::use_order::Use;

impl Recorder<'_> {
    /// Each instruction that mentions the value, if only in debug information, in order of id.
    pub fn users(&self, id: ValueId) -> impl Iterator<Item = ValueId> {
        let mentions = &self.values[id.index()].mentions;
        let next_user = |(user, _): &&Use| mentions.range((*user, usize::MAX)..).next();
        std::iter::successors(mentions.first(), next_user).map(|(user, _)| *user)
    }

    /// Whether anything but debug information uses a value.
    pub fn is_used(&self, id: ValueId) -> bool {
        self.unordered_uses(id).next().is_some()
    }

    /// The uses of a value apart from debug information, in the order of LLVM's use list.
    pub fn uses(&self, id: ValueId) -> Vec<Use> {
        let mut uses: Vec<_> = self.unordered_uses(id).collect();
        self.use_order.sort(&self.function, id, &mut uses);
        uses
    }

    fn unordered_uses(&self, id: ValueId) -> impl Iterator<Item = Use> {
        self.values[id.index()].mentions.iter().copied().filter(|(user, index)| {
            self.inst(*user).is_some_and(|user| !user.operands[*index].is_debug())
        })
    }

    /// Makes every user of `old` use `new`.
    pub fn replace_uses(&mut self, old: ValueId, new: &Value) {
        let uses = self.uses(old);
        for mention in self.values[old.index()].mentions.clone() {
            self.set_operand(mention, new.clone());
        }
        uses.into_iter().for_each(|operand| self.use_order.set(operand));
    }

    pub fn set_operand(&mut self, (user, index): Use, value: Value) {
        if self.inst(user).is_some_and(|inst| inst.operands[index].value != value) {
            self.edit_operands(user, &[index], |inst| inst.operands[index].value = value);
            self.use_order.set((user, index));
        }
    }

    pub fn add_incoming(&mut self, phi: ValueId, from: BlockId, value: Value) {
        let Some(index) = self.inst(phi).map(|phi| phi.targets.len()) else { return };
        self.edit_operands(phi, &[index], |phi| phi.add_incoming(from, value));
        let first = if self.use_order.outgrows(phi, index, index + 1) { 0 } else { index };
        (first..=index).for_each(|index| self.use_order.set((phi, index)));
    }

    /// Takes the first entry for `from` out of a PHI. The last entry fills the gap.
    pub fn remove_incoming(&mut self, phi: ValueId, from: BlockId) {
        let Some((inst, index)) = self.inst(phi).zip(self.entries_from(phi, from).next()) else {
            return;
        };
        let last = inst.targets.len() - 1;
        let is_set_anew = inst.targets[last] != from;
        self.use_order.outgrows(phi, last + 1, last);
        self.edit_operands(phi, &[index, last], |phi| _ = phi.remove_incoming(index));
        if is_set_anew {
            self.use_order.set((phi, index));
        }
    }

    /// Gives the entries for `old`, in each PHI of a block, to `new`.
    pub fn redirect_entries(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for phi in self.phis(block) {
            for index in Vec::from_iter(self.entries_from(phi, old)) {
                self.edit_operands(phi, &[], |phi| phi.targets[index] = new);
            }
        }
    }

    /// The indices of a PHI's entries for a block.
    pub fn entries_from(&self, phi: ValueId, from: BlockId) -> impl Iterator<Item = usize> {
        let sources = self.inst(phi).map_or(&[][..], |phi| &phi.targets).iter().enumerate();
        sources.filter_map(move |(index, source)| (*source == from).then_some(index))
    }

    /// Makes an edit that touches no edge, and no operands but those at `indices`.
    fn edit_operands(&mut self, id: ValueId, indices: &[usize], edit: impl FnOnce(&mut Inst)) {
        // With no other reference to it, the instruction is changed in place.
        let Some((block, old)) = self.values[id.index()].definition.take() else { return };
        self.remove_mentions(&old, indices.iter().copied());
        drop(old);
        let position = self.position(block, id);
        let inst = &mut self.block_mut(block).insts[position];
        edit(Arc::make_mut(inst));
        let new = inst.clone();
        self.add_mentions(&new, indices.iter().copied());
        self.charge_for(id, self.cost_of_changing(size_of_inst(&new)));
        self.values[id.index()].definition = Some((block, new));
    }

    pub(super) fn add_mentions(&mut self, inst: &Inst, indices: impl Iterator<Item = usize>) {
        for (used, index) in locals_at(inst, indices) {
            self.values[used.index()].mentions.insert((inst.id, index));
        }
    }

    pub(super) fn remove_mentions(&mut self, inst: &Inst, indices: impl Iterator<Item = usize>) {
        for (used, index) in locals_at(inst, indices) {
            self.values[used.index()].mentions.remove(&(inst.id, index));
        }
    }
}

fn locals_at(
    inst: &Inst,
    indices: impl Iterator<Item = usize>,
) -> impl Iterator<Item = (ValueId, usize)> {
    indices.filter_map(|index| Some((inst.operand(index)?.as_local()?, index)))
}
