//! Changes a block, and finds an instruction in it. A step copies each block that it changes, once.

use std::sync::Arc;

use cfgscope_ir::{Block, BlockId, Inst, ValueId};

use super::{Keep, Recorder};

/// More than most steps add to one block.
const SPARE_INSTS: usize = 4;

impl Recorder<'_> {
    pub(super) fn place(&mut self, id: BlockId, position: usize, inst: Arc<Inst>) {
        // Sharing the rank of the instruction before leaves the others findable.
        let before = position.checked_sub(1).map(|before| self.block(id).insts[before].id);
        self.values[inst.id.index()].rank = before.map_or(0, |it| self.values[it.index()].rank);
        self.block_mut(id).insts.insert(position, inst);
    }

    pub(super) fn block_mut(&mut self, id: BlockId) -> &mut Block {
        self.has_unrecorded_edits = true;
        let changed_in = &mut self.blocks[id.index()].changed_in;
        let is_first_change = std::mem::replace(changed_in, self.step) != self.step;
        if is_first_change {
            self.charge(self.cost_of_changing(size_of_val(&self.block(id).insts[..])));
        }
        let block = self.function.block_mut(id);
        if is_first_change && self.keep == Keep::Steps {
            // The fresh copy is full, so one more instruction would double its size.
            block.insts.reserve_exact(SPARE_INSTS);
        }
        block
    }

    /// Where an instruction is in its block. If the ranks do not lead to it, the block is ranked anew.
    pub fn position(&mut self, block: BlockId, id: ValueId) -> usize {
        let insts = &self.function.block(block).insts;
        let rank = |id: ValueId| self.values[id.index()].rank;
        let position = insts.partition_point(|inst| rank(inst.id) < rank(id));
        if insts.get(position).is_some_and(|inst| inst.id == id) {
            return position;
        }
        for (inst, rank) in std::iter::zip(insts, 1..) {
            self.values[inst.id.index()].rank = rank;
        }
        self.values[id.index()].rank - 1
    }
}

#[cfg(test)]
mod tests {
    use cfgscope_ir::{Module, Operand, Type, Value};

    use super::*;
    use crate::Progress;
    use crate::testing::{Blank, recorder};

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
            let mut twins = [Keep::Steps, Keep::Result]
                .map(|keep| (recorder(&function, keep, &progress), fastrand::Rng::with_seed(seed)));
            let mut expected = vec![function.to_string()];
            for step in 0..80 {
                for (recorder, random) in &mut twins {
                    (0..=step % 3).for_each(|_| edit_at_random(recorder, random));
                    recorder.step(Blank).unwrap();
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
}
