//! The only way in which a pass changes IR.

mod blocks;
mod limits;
mod operands;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use cfgscope_ir::{Block, BlockId, Function, Inst, Origin, Place, Type, ValueId, ValueInfo};

use super::names::Names;
use super::use_order::{Use, UseOrder};
use super::{Halt, Outcome, Progress, Reason, Step, Trace};

/// More instructions than this are quicker to remove with one pass over their blocks.
const MAX_SINGLE_REMOVALS: usize = 16;

/// What a [`Recorder`] keeps. It has limits either way, since they also bound the time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Steps,
    /// With no snapshot to share it, a block is edited in place.
    Result,
}

/// Edits a function, keeps predecessors and uses up to date, and takes a snapshot at each step.
pub struct Recorder<'a> {
    function: Function,
    trace: Trace,
    keep: Keep,
    /// The index of the step that is under way.
    step: usize,
    has_recorded_edits: bool,
    progress: &'a Progress,
    has_unrecorded_edits: bool,
    names: Names,
    use_order: UseOrder,
    /// By block.
    blocks: Vec<BlockEntry>,
    /// By value.
    values: Vec<ValueEntry>,
    /// An estimate of the bytes of blocks and instructions that the steps have written.
    written: usize,
}

#[derive(Clone, Default)]
struct BlockEntry {
    /// The block at the start of each edge to it, oldest first.
    predecessors: VecDeque<BlockId>,
    /// The step that last changed it.
    changed_in: usize,
}

#[derive(Clone, Default)]
struct ValueEntry {
    definition: Option<(BlockId, Arc<Inst>)>,
    /// The operands that name it, in debug information too.
    mentions: BTreeSet<Use>,
    /// Rises through a block, so that the instruction can be found there by halving.
    rank: usize,
    /// The step that last changed it.
    changed_in: usize,
}

impl<'a> Recorder<'a> {
    /// Goes on from the only step of `input`.
    pub fn new(input: Trace, keep: Keep, progress: &'a Progress) -> Self {
        let function = &input.input().clone();
        let mut recorder = Self {
            function: function.clone(),
            trace: input,
            keep,
            step: 1,
            has_recorded_edits: false,
            progress,
            has_unrecorded_edits: false,
            names: Names::of(function),
            use_order: UseOrder::default(),
            blocks: vec![BlockEntry::default(); function.block_id_limit()],
            values: vec![ValueEntry::default(); function.value_id_limit()],
            written: 0,
        };
        function.insts().for_each(|(block, inst)| recorder.register(block, inst));
        recorder
    }

    /// A recorder for trying something out on a copy, which is cancelled with this one.
    pub fn rehearsal(&self) -> Self {
        let first = Step { function: self.function.clone(), ..self.trace.steps[0].clone() };
        Self::new(Trace::new(first, [], Outcome::Finished), Keep::Result, self.progress)
    }

    /// Records a step: all edits since the last one, for this reason.
    pub fn step(&mut self, reason: impl Reason + 'static) -> Result<(), Halt> {
        let changes_ir = std::mem::take(&mut self.has_unrecorded_edits);
        if self.keep == Keep::Steps {
            let (reason, function) = (Arc::new(reason), self.function.clone());
            self.trace.steps.push(Step { reason, function, changes_ir });
        }
        self.has_recorded_edits |= changes_ir;
        self.step += 1;
        self.progress.advance();
        self.check_limits()
    }

    pub fn finish(self, result: Result<(), Halt>) -> Trace {
        debug_assert!(
            result.is_err() || !self.has_unrecorded_edits,
            "every edit belongs to a step"
        );
        self.trace.ending_in(result.err().unwrap_or(Outcome::Finished))
    }

    /// The function, if any step has changed it.
    pub fn into_changed(self) -> Option<Function> {
        self.has_recorded_edits.then_some(self.function)
    }

    /// Whether anything has been edited since the last step.
    pub fn has_edits(&self) -> bool {
        self.has_unrecorded_edits
    }

    pub fn function(&self) -> &Function {
        &self.function
    }

    pub fn block(&self, id: BlockId) -> &Arc<Block> {
        self.function.block(id)
    }

    pub fn phis(&self, block: BlockId) -> Vec<ValueId> {
        self.block(block).phis().map(|phi| phi.id).collect()
    }

    /// The ids of the blocks, in layout order.
    pub fn block_ids(&self) -> Vec<BlockId> {
        self.function.block_ids().collect()
    }

    /// One entry per edge, oldest first. LLVM lists them the other way round.
    pub fn predecessors(&self, block: BlockId) -> &VecDeque<BlockId> {
        &self.blocks[block.index()].predecessors
    }

    /// Where the only edge to a block comes from.
    pub fn only_predecessor(&self, block: BlockId) -> Option<BlockId> {
        let all = self.predecessors(block);
        all.front().copied().filter(|_| all.len() == 1)
    }

    /// The instruction, unless the id is an argument's or has been removed.
    pub fn inst(&self, id: ValueId) -> Option<&Arc<Inst>> {
        self.values[id.index()].definition.as_ref().map(|(_, inst)| inst)
    }

    pub fn block_of(&self, id: ValueId) -> Option<BlockId> {
        self.values[id.index()].definition.as_ref().map(|(block, _)| *block)
    }

    /// Adds an empty block. An empty name leaves it unnamed, and a taken one gets a number.
    pub fn add_block(&mut self, name: &str, place: Place) -> BlockId {
        self.add_block_from(Origin::Step(self.step), name, place)
    }

    pub fn add_block_from(&mut self, origin: Origin<BlockId>, name: &str, place: Place) -> BlockId {
        let name = self.names.claim(name, &mut self.function);
        let id = self.function.add_block(name, origin);
        self.blocks.push(BlockEntry { changed_in: self.step, ..BlockEntry::default() });
        self.move_block(id, place);
        id
    }

    pub(crate) fn move_block(&mut self, block: BlockId, place: Place) {
        self.has_unrecorded_edits = true;
        self.function.place_block(block, place);
    }

    pub fn rename_block(&mut self, block: BlockId, name: &str) {
        self.names.release(&self.function.block(block).name);
        self.block_mut(block).name = self.names.claim(name, &mut self.function);
    }

    /// Removes a block with its instructions. Whatever refers to them is the caller's to mend.
    pub fn remove_block(&mut self, id: BlockId) {
        let block = self.block(id).clone();
        block.insts.iter().for_each(|inst| self.forget(id, inst));
        self.names.release(&block.name);
        self.has_unrecorded_edits = true;
        self.function.remove_block(id);
    }

    /// Inserts a new instruction at `position`. An empty name leaves its result unnamed.
    pub fn insert(&mut self, block: BlockId, position: usize, name: &str, inst: Inst) -> ValueId {
        self.insert_from(Origin::Step(self.step), block, position, name, inst)
    }

    pub fn insert_from(
        &mut self,
        origin: Origin<ValueId>,
        block: BlockId,
        position: usize,
        name: &str,
        mut inst: Inst,
    ) -> ValueId {
        let name = (inst.ty != Type::Void).then(|| self.names.claim(name, &mut self.function));
        let id = self.function.add_value(ValueInfo { name, origin });
        self.values.push(ValueEntry::default());
        inst.id = id;
        let inst = Arc::new(inst);
        self.register(block, &inst);
        self.charge_for(id, size_of_inst(&inst));
        self.use_order.note(None, &inst);
        self.place(block, position, inst);
        id
    }

    /// Inserts a new instruction before the terminator, or last if there is none.
    pub fn append(&mut self, block: BlockId, name: &str, inst: Inst) -> ValueId {
        let contents = self.block(block);
        let position = contents.insts.len() - usize::from(contents.terminator().is_some());
        self.insert(block, position, name, inst)
    }

    /// Ends the block with `terminator`, in place of any that it has. PHIs are not touched.
    pub fn set_terminator(&mut self, block: BlockId, terminator: Inst) -> ValueId {
        if let Some(old) = self.block(block).terminator() {
            self.remove(old.id);
        }
        self.append(block, "", terminator)
    }

    /// Removes an instruction. Its uses are the caller's to mend.
    pub fn remove(&mut self, id: ValueId) {
        let Some((block, inst)) = self.values[id.index()].definition.clone() else { return };
        self.forget(block, &inst);
        let position = self.position(block, id);
        self.block_mut(block).insts.remove(position);
    }

    pub fn remove_all(&mut self, ids: &[ValueId]) {
        if ids.len() <= MAX_SINGLE_REMOVALS {
            return ids.iter().for_each(|id| self.remove(*id));
        }
        let mut blocks = BTreeSet::new();
        for id in ids {
            if let Some((block, inst)) = self.values[id.index()].definition.clone() {
                self.forget(block, &inst);
                blocks.insert(block);
            }
        }
        for block in blocks {
            let mut insts = std::mem::take(&mut self.block_mut(block).insts);
            insts.retain(|inst| self.inst(inst.id).is_some());
            self.block_mut(block).insts = insts;
        }
    }

    /// Changes an instruction in place. It keeps its id and name, even if it is overwritten whole.
    pub fn update(&mut self, id: ValueId, change: impl FnOnce(&mut Inst)) {
        let Some((block, old)) = self.values[id.index()].definition.clone() else { return };
        let mut new = Inst::clone(&old);
        change(&mut new);
        new.id = id;
        if new == *old {
            return;
        }
        // The trace keeps this version, and would keep any spare room with it.
        new.operands.shrink_to_fit();
        new.targets.shrink_to_fit();
        let new = Arc::new(new);
        self.reindex_edges(block, old.successors(), new.successors());
        self.remove_mentions(&old, 0..old.operands.len());
        self.register_uses(block, &new);
        self.charge_for(id, size_of_inst(&new));
        self.use_order.note(Some(&old), &new);
        let position = self.position(block, id);
        self.block_mut(block).insts[position] = new;
    }

    /// Moves all of `from`'s instructions to the end of `to`. They keep their ids.
    pub fn move_insts(&mut self, from: BlockId, to: BlockId) {
        let insts = std::mem::take(&mut self.block_mut(from).insts);
        for inst in &insts {
            self.reindex_edges(from, inst.successors(), &[]);
            self.register(to, inst);
        }
        self.block_mut(to).insts.extend(insts);
    }

    /// Makes every edge from `block` to `old` lead to `new`. PHIs are not touched.
    pub fn retarget(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        if let Some(terminator) = self.block(block).terminator() {
            self.update(terminator.id, |inst| {
                inst.remap(|_| None, |id| (id == old).then_some(new))
            });
        }
    }

    /// The next snapshot keeps one version of an instruction, however often it has changed.
    fn charge_for(&mut self, inst: ValueId, bytes: usize) {
        if std::mem::replace(&mut self.values[inst.index()].changed_in, self.step) != self.step {
            self.charge(bytes);
        }
    }

    fn register(&mut self, block: BlockId, inst: &Arc<Inst>) {
        self.reindex_edges(block, &[], inst.successors());
        self.register_uses(block, inst);
    }

    fn register_uses(&mut self, block: BlockId, inst: &Arc<Inst>) {
        self.values[inst.id.index()].definition = Some((block, inst.clone()));
        self.add_mentions(inst, 0..inst.operands.len());
    }

    fn forget(&mut self, block: BlockId, inst: &Inst) {
        self.reindex_edges(block, inst.successors(), &[]);
        self.remove_mentions(inst, 0..inst.operands.len());
        self.values[inst.id.index()].definition = None;
        if let Some(name) = &self.function.value(inst.id).name {
            self.names.release(name);
        }
    }

    /// An edge that keeps its slot and its target also keeps its place among the predecessors.
    fn reindex_edges(&mut self, block: BlockId, old: &[BlockId], new: &[BlockId]) {
        for slot in (0..old.len().max(new.len())).filter(|slot| old.get(*slot) != new.get(*slot)) {
            if let Some(target) = old.get(slot) {
                let predecessors = &mut self.blocks[target.index()].predecessors;
                // Edges tend to go in order, so the one sought is near one end or the other.
                let count = predecessors.len();
                let mut inward = (0..count).flat_map(|step| [count - 1 - step, step]);
                if let Some(position) = inward.find(|position| predecessors[*position] == block) {
                    predecessors.remove(position);
                }
            }
            if let Some(target) = new.get(slot) {
                self.blocks[target.index()].predecessors.push_back(block);
            }
        }
    }
}

fn size_of_inst(inst: &Inst) -> usize {
    size_of::<Inst>() + size_of_val(&inst.operands[..])
}
