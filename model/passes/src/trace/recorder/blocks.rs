//! Changes a block so that many steps on a large one do not each copy it.
//!
//! The function then only notes each edit, to make it if a snapshot is read, and the pass works on
//! a draft that no snapshot shares. Now and then the function catches up, which keeps reading quick.

use std::sync::Arc;

use cfgscope_ir::{Block, BlockId, Edit, Inst, ValueId};

use super::{Keep, Recorder};

/// More than most steps add to one block.
const SPARE_INSTS: usize = 4;
/// A block with no more instructions and PHI entries than this is quicker to copy.
const SMALL: usize = 64;
/// The function catches up after one edit for each so many instructions and PHI entries.
const SIZE_PER_EDIT: usize = 16;

#[derive(Clone)]
pub(super) struct Draft {
    pub block: Arc<Block>,
    edits_left: usize,
}

impl Draft {
    fn of(block: &Arc<Block>) -> Option<Self> {
        let size = block.insts.len() + block.phis().map(|phi| phi.targets.len()).sum::<usize>();
        (size > SMALL).then(|| Self { block: block.clone(), edits_left: size / SIZE_PER_EDIT })
    }
}

impl Recorder<'_> {
    pub(super) fn place(&mut self, id: BlockId, position: usize, inst: Arc<Inst>) {
        // Sharing the rank of the instruction before leaves the others findable.
        let before = position.checked_sub(1).map(|before| self.block(id).insts[before].id);
        self.values[inst.id.index()].rank = before.map_or(0, |it| self.values[it.index()].rank);

        let is_start = position == 0 && self.function.entry() == Some(id);
        if is_start && self.keep == Keep::Steps && self.blocks[id.index()].draft.is_none() {
            // Thousands of stack slots may come here unread, and each would shift a whole draft.
            let length = self.function.prepend(id, inst);
            self.note_change(id, length);
        } else {
            self.edit(id, position, Edit::Insert(inst));
        }
    }

    pub(super) fn edit(&mut self, id: BlockId, position: usize, edit: Edit) {
        let entry = &mut self.blocks[id.index()];
        if self.keep == Keep::Steps && entry.changed_in != self.step && entry.draft.is_none() {
            entry.draft = Draft::of(self.function.block(id));
        }
        match &mut entry.draft {
            Some(Draft { block, edits_left: edits_left @ 1.. }) => {
                *edits_left -= 1;
                edit.clone().apply(Arc::make_mut(block), position);
                self.function.defer(id, position, edit);
                self.note_change(id, self.block(id).insts.len());
            }
            _ => edit.apply(self.block_mut(id), position),
        }
    }

    /// For any change at all, at the cost of a copy in each step.
    pub(super) fn block_mut(&mut self, id: BlockId) -> &mut Block {
        let is_fresh = self.note_change(id, self.block(id).insts.len());
        if let Some(draft) = self.blocks[id.index()].draft.take() {
            self.function.set_block(draft.block);
        }
        let block = self.function.block_mut(id);
        if is_fresh && self.keep == Keep::Steps {
            // The fresh copy is full, so one more instruction would double its size.
            block.insts.reserve_exact(SPARE_INSTS);
        }
        block
    }

    /// Counts one copy of a block for each step that changes it, and tells whether this is it.
    fn note_change(&mut self, id: BlockId, length: usize) -> bool {
        self.has_unrecorded_edits = true;
        let changed_in = &mut self.blocks[id.index()].changed_in;
        let is_first = std::mem::replace(changed_in, self.step) != self.step;
        if is_first {
            self.retained += self.cost_of_spared(length * size_of::<Arc<Inst>>());
        }
        is_first
    }

    /// Where an instruction is in its block. If the ranks do not lead to it, the block is ranked anew.
    pub(crate) fn position(&mut self, block: BlockId, id: ValueId) -> usize {
        let block = self.block(block).clone();
        let rank = |id: ValueId| self.values[id.index()].rank;
        let position = block.insts.partition_point(|inst| rank(inst.id) < rank(id));
        if block.insts.get(position).is_some_and(|inst| inst.id == id) {
            return position;
        }
        for (inst, rank) in std::iter::zip(&block.insts, 1..) {
            self.values[inst.id.index()].rank = rank;
        }
        self.values[id.index()].rank - 1
    }
}

#[cfg(test)]
mod tests {
    use cfgscope_ir::{Module, Operand, Type, Value};

    use super::*;
    use crate::trace::{Input, Progress};

    /// One edit to the first of two blocks, which starts with a PHI.
    fn edit_at_random(recorder: &mut Recorder<'_>, random: &mut fastrand::Rng) {
        let blocks = recorder.block_ids();
        let ids = Vec::from_iter(recorder.block(blocks[0]).insts.iter().map(|inst| inst.id));
        let (position, from) = (random.usize(1..ids.len() - 1), blocks[random.usize(..2)]);
        let (phi, inst, value) =
            (ids[0], ids[position], Value::from(ids[random.usize(..position)]));
        let load = Inst::load(Type::Ptr(0), Operand::new(Type::Ptr(0), value.clone()));
        match random.usize(..8) {
            0 | 1 => _ = recorder.insert(blocks[0], position, "new", load),
            2 => {
                recorder.replace_uses(inst, &value);
                recorder.remove(inst);
            }
            3 => recorder.update(inst, |inst| *inst = load),
            4 => recorder.add_incoming(phi, from, value),
            5 => recorder.remove_incoming(phi, from),
            6 => recorder.redirect_entries(blocks[0], from, blocks[0]),
            _ if position % 8 == 0 => recorder.rename_block(blocks[0], "renamed"),
            _ => recorder.set_operand((inst, 0), value),
        }
    }

    #[test]
    fn snapshots_read_as_the_function_did_when_they_were_taken() {
        for seed in 0..12 {
            let loads = "load ptr, ptr %x\n".repeat(20 + 15 * seed as usize);
            let entries = ", [ %x, %b ]".repeat(20);
            let text =
                format!("a:\n%x = phi ptr [ null, %a ]{entries}\n{loads}br label %b\nb:\nret void");
            let function = Module::parse(&text).bodies().next().unwrap();
            let progress = Progress::default();
            let mut twins = [Keep::Steps, Keep::Result].map(|keep| {
                (Recorder::new(&function, keep, &progress), fastrand::Rng::with_seed(seed))
            });
            let mut expected = vec![function.to_string()];
            for step in 0..80 {
                for (recorder, random) in &mut twins {
                    (0..=step % 3).for_each(|_| edit_at_random(recorder, random));
                    recorder.step(Input).unwrap();
                }
                expected.push(twins[1].0.function().to_string());
            }
            let [(recorder, _), _] = twins;
            let fresh = recorder.rehearsal();
            let mentions =
                |it: &Recorder<'_>| Vec::from_iter(it.values.iter().map(|it| it.mentions.clone()));
            assert_eq!(mentions(&recorder), mentions(&fresh));
            let trace = recorder.finish(Ok(()));
            let actual = Vec::from_iter(trace.steps().iter().map(|it| it.function.to_string()));
            assert_eq!(actual, expected, "seed {seed}");
        }
    }

    #[test]
    fn each_version_that_a_list_of_edits_keeps_counts_towards_the_limit() {
        let text = format!("a:\n%x = phi i32 [ 0, %a ]{}\nbr label %a", ", [ 0, %a ]".repeat(999));
        let function = Module::parse(&text).bodies().next().unwrap();
        let (phi, progress) = (function.insts().next().unwrap().1, Progress::default());
        let mut recorder = Recorder::new(&function, Keep::Steps, &progress);
        (1..=10).for_each(|n| recorder.update(phi.id, |phi| phi.operands[0].value = Value::Int(n)));
        assert_eq!(recorder.retained / size_of_val(&phi.operands[..]), 10);
    }
}
