//! The only way in which a pass changes IR.

mod limits;

use std::collections::BTreeSet;
use std::sync::Arc;

use cfgscope_ir::{Block, BlockId, Function, Inst, Origin, Place, Type, Value, ValueId, ValueInfo};

use super::names::Names;
use super::use_order::{Use, UseOrder};
use super::{Halt, Outcome, Progress, Reason, Step, Trace};

/// More than most steps add to one block.
const SPARE_INSTS: usize = 4;

/// What a [`Recorder`] keeps. Its limits are the same either way, since they also bound the time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    Steps,
    /// With no snapshot to share it, a block is edited in place.
    Result,
}

/// Edits a function, keeps predecessors and uses up to date, and takes a snapshot at each step.
/// An edit costs about as much as the block that it touches.
pub(crate) struct Recorder<'a> {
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
    /// By block: the block at the start of each edge to it, oldest first.
    predecessors: Vec<Vec<BlockId>>,
    /// By block: the step that last changed it.
    changed_in: Vec<usize>,
    /// By value.
    values: Vec<ValueEntry>,
    /// An estimate of the bytes that the snapshots hold in changed blocks and instructions.
    retained: usize,
}

#[derive(Clone, Default)]
struct ValueEntry {
    definition: Option<(BlockId, Arc<Inst>)>,
    users: BTreeSet<ValueId>,
    /// Where in its block the instruction was last seen.
    position: usize,
    /// The step that last changed it.
    changed_in: usize,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(function: &Function, keep: Keep, progress: &'a Progress) -> Self {
        let mut recorder = Self {
            function: function.clone(),
            trace: Trace::of(function),
            keep,
            step: 1,
            has_recorded_edits: false,
            progress,
            has_unrecorded_edits: false,
            names: Names::of(function),
            use_order: UseOrder::default(),
            predecessors: vec![Vec::new(); function.block_id_limit()],
            changed_in: vec![0; function.block_id_limit()],
            values: vec![ValueEntry::default(); function.value_id_limit()],
            retained: 0,
        };
        function.insts().for_each(|(block, inst)| recorder.register(block, inst));
        recorder
    }

    /// A recorder for trying something out on a copy, which is cancelled with this one.
    pub(crate) fn rehearsal(&self) -> Self {
        Self::new(&self.function, Keep::Result, self.progress)
    }

    /// Records a step: all edits since the last one, for this reason.
    pub(crate) fn step(&mut self, reason: impl Reason + 'static) -> Result<(), Halt> {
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

    pub(crate) fn finish(self, result: Result<(), Halt>) -> Trace {
        debug_assert!(
            result.is_err() || !self.has_unrecorded_edits,
            "every edit belongs to a step"
        );
        Trace { outcome: result.err().unwrap_or(Outcome::Finished), ..self.trace }
    }

    /// The function, if any step has changed it.
    pub(crate) fn into_changed(self) -> Option<Function> {
        self.has_recorded_edits.then_some(self.function)
    }

    /// Whether anything has been edited since the last step.
    pub(crate) fn has_edits(&self) -> bool {
        self.has_unrecorded_edits
    }

    pub(crate) fn function(&self) -> &Function {
        &self.function
    }

    pub(crate) fn block(&self, id: BlockId) -> &Arc<Block> {
        self.function.block(id)
    }

    /// The ids of the blocks, in layout order.
    pub(crate) fn block_ids(&self) -> Vec<BlockId> {
        self.function.block_ids().collect()
    }

    /// One entry per edge, oldest first. LLVM lists them the other way round.
    pub(crate) fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    /// The instruction, unless the id is an argument's or has been removed.
    pub(crate) fn inst(&self, id: ValueId) -> Option<&Arc<Inst>> {
        self.values[id.index()].definition.as_ref().map(|(_, inst)| inst)
    }

    pub(crate) fn block_of(&self, id: ValueId) -> Option<BlockId> {
        self.values[id.index()].definition.as_ref().map(|(block, _)| *block)
    }

    /// Each instruction that mentions the value, if only in debug information, in order of id.
    pub(crate) fn users(&self, id: ValueId) -> &BTreeSet<ValueId> {
        &self.values[id.index()].users
    }

    /// The uses of a value apart from debug information, in the order of LLVM's use list.
    pub(crate) fn uses(&self, id: ValueId) -> Vec<Use> {
        let mut uses = Vec::new();
        for user in self.users(id).iter().filter_map(|user| self.inst(*user)) {
            let operands = user.operands.iter().enumerate();
            let real = operands.filter(|(_, it)| it.value == id.into() && !it.is_debug());
            uses.extend(real.map(|(index, _)| (user.id, index)));
        }
        self.use_order.sort(&self.function, id, &mut uses);
        uses
    }

    /// Adds an empty block. An empty name leaves it unnamed, and a taken one gets a number.
    pub(crate) fn add_block(&mut self, name: &str, place: Place) -> BlockId {
        self.add_block_from(Origin::Step(self.step), name, place)
    }

    pub(crate) fn add_block_from(
        &mut self,
        origin: Origin<BlockId>,
        name: &str,
        place: Place,
    ) -> BlockId {
        let name = self.names.claim(name, &mut self.function);
        let id = self.function.add_block(name, origin);
        self.predecessors.push(Vec::new());
        self.changed_in.push(self.step);
        self.move_block(id, place);
        id
    }

    pub(crate) fn move_block(&mut self, block: BlockId, place: Place) {
        self.has_unrecorded_edits = true;
        self.function.place_block(block, place);
    }

    pub(crate) fn rename_block(&mut self, block: BlockId, name: &str) {
        self.names.release(&self.function.block(block).name);
        self.block_mut(block).name = self.names.claim(name, &mut self.function);
    }

    /// Removes a block with its instructions. Whatever refers to them is the caller's to mend.
    pub(crate) fn remove_block(&mut self, id: BlockId) {
        let block = self.block(id).clone();
        block.insts.iter().for_each(|inst| self.forget(id, inst));
        self.names.release(&block.name);
        self.has_unrecorded_edits = true;
        self.function.remove_block(id);
    }

    /// Inserts a new instruction at `position`. An empty name leaves its result unnamed.
    pub(crate) fn insert(
        &mut self,
        block: BlockId,
        position: usize,
        name: &str,
        inst: Inst,
    ) -> ValueId {
        self.insert_from(Origin::Step(self.step), block, position, name, inst)
    }

    pub(crate) fn insert_from(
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
        self.charge_for(&inst);
        self.use_order.note(None, &inst);
        self.values[id.index()].position = position;
        if position == 0 && self.function.entry() == Some(block) {
            // The entry block may gain a stack slot in each of thousands of steps. The copies that
            // this spares still count, since reading every snapshot would make them.
            let length = self.function.prepend(block, inst);
            self.note_change(block, length);
        } else {
            self.block_mut(block).insts.insert(position, inst);
        }
        id
    }

    /// Inserts a new instruction before the terminator, or last if there is none.
    pub(crate) fn append(&mut self, block: BlockId, name: &str, inst: Inst) -> ValueId {
        let contents = self.block(block);
        let position = contents.insts.len() - usize::from(contents.terminator().is_some());
        self.insert(block, position, name, inst)
    }

    /// Ends the block with `terminator`, in place of any that it has. PHIs are not touched.
    pub(crate) fn set_terminator(&mut self, block: BlockId, terminator: Inst) -> ValueId {
        if let Some(old) = self.block(block).terminator() {
            self.remove(old.id);
        }
        self.append(block, "", terminator)
    }

    /// Removes an instruction. Its uses are the caller's to mend.
    pub(crate) fn remove(&mut self, id: ValueId) {
        self.remove_all(&[id]);
    }

    /// Removes instructions with one pass over each of their blocks.
    pub(crate) fn remove_all(&mut self, ids: &[ValueId]) {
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
    pub(crate) fn update(&mut self, id: ValueId, change: impl FnOnce(&mut Inst)) {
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
        self.unregister_uses(&old);
        self.register_uses(block, &new);
        self.charge_for(&new);
        self.use_order.note(Some(&old), &new);
        let position = self.position(block, id);
        self.block_mut(block).insts[position] = new;
    }

    /// Moves all of `from`'s instructions to the end of `to`. They keep their ids.
    pub(crate) fn move_insts(&mut self, from: BlockId, to: BlockId) {
        let insts = std::mem::take(&mut self.block_mut(from).insts);
        for inst in &insts {
            self.reindex_edges(from, inst.successors(), &[]);
            self.register(to, inst);
        }
        self.block_mut(to).insts.extend(insts);
    }

    /// Makes every user of `old` use `new`.
    pub(crate) fn replace_uses(&mut self, old: ValueId, new: &Value) {
        let uses = self.uses(old);
        for user in self.users(old).clone() {
            self.update(user, |inst| inst.remap(|id| (id == old).then(|| new.clone()), |_| None));
        }
        uses.into_iter().for_each(|operand| self.use_order.set(operand));
    }

    /// Makes every edge from `block` to `old` lead to `new`. PHIs are not touched.
    pub(crate) fn retarget(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        if let Some(terminator) = self.block(block).terminator() {
            self.update(terminator.id, |inst| {
                inst.remap(|_| None, |id| (id == old).then_some(new))
            });
        }
    }

    /// Changes each PHI of a block.
    pub(crate) fn update_phis(&mut self, block: BlockId, mut change: impl FnMut(&mut Inst)) {
        for phi in self.block(block).clone().phis() {
            self.update(phi.id, &mut change);
        }
    }

    /// Finding one instruction that has moved finds all of its block again, so that changing each
    /// in turn takes linear time.
    fn position(&mut self, block: BlockId, id: ValueId) -> usize {
        let insts = &self.function.block(block).insts;
        if insts.get(self.values[id.index()].position).is_none_or(|inst| inst.id != id) {
            for (position, inst) in insts.iter().enumerate() {
                self.values[inst.id.index()].position = position;
            }
        }
        self.values[id.index()].position
    }

    /// The next snapshot keeps one version of an instruction, however often it has changed.
    fn charge_for(&mut self, inst: &Inst) {
        if std::mem::replace(&mut self.values[inst.id.index()].changed_in, self.step) != self.step {
            self.charge(size_of::<Inst>() + size_of_val(&inst.operands[..]));
        }
    }

    fn block_mut(&mut self, id: BlockId) -> &mut Block {
        let is_fresh = self.note_change(id, self.block(id).insts.len());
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
        let is_first = std::mem::replace(&mut self.changed_in[id.index()], self.step) != self.step;
        if is_first {
            self.retained += length * size_of::<Arc<Inst>>();
        }
        is_first
    }

    fn register(&mut self, block: BlockId, inst: &Arc<Inst>) {
        self.reindex_edges(block, &[], inst.successors());
        self.register_uses(block, inst);
    }

    fn register_uses(&mut self, block: BlockId, inst: &Arc<Inst>) {
        self.values[inst.id.index()].definition = Some((block, inst.clone()));
        for used in inst.locals() {
            self.values[used.index()].users.insert(inst.id);
        }
    }

    fn unregister_uses(&mut self, inst: &Inst) {
        for used in inst.locals() {
            self.values[used.index()].users.remove(&inst.id);
        }
    }

    fn forget(&mut self, block: BlockId, inst: &Inst) {
        self.reindex_edges(block, inst.successors(), &[]);
        self.unregister_uses(inst);
        self.values[inst.id.index()].definition = None;
        if let Some(name) = &self.function.value(inst.id).name {
            self.names.release(name);
        }
    }

    /// An edge that keeps its slot and its target also keeps its place among the predecessors.
    fn reindex_edges(&mut self, block: BlockId, old: &[BlockId], new: &[BlockId]) {
        for slot in (0..old.len().max(new.len())).filter(|slot| old.get(*slot) != new.get(*slot)) {
            if let Some(target) = old.get(slot) {
                let predecessors = &mut self.predecessors[target.index()];
                // Edges tend to go in order, so the one sought is near one end or the other.
                let count = predecessors.len();
                let mut inward = (0..count).flat_map(|step| [count - 1 - step, step]);
                if let Some(position) = inward.find(|position| predecessors[*position] == block) {
                    predecessors.remove(position);
                }
            }
            if let Some(target) = new.get(slot) {
                self.predecessors[target.index()].push(block);
            }
        }
    }
}
