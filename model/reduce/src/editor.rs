//! Takes things out of a function, and then mends what that broke.
//!
//! What was broken before stays as it is, since that may be what the question is about. So do
//! blocks that were unreachable.

use std::sync::Arc;

use cfgscope_ir::{
    Block, BlockId, Edge, Function, Inst, Name, Opcode, Origin, Param, Value, ValueId, ValueInfo,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edited::{Edited, SignatureChange};
use crate::uses::{Definitions, zero};

pub(crate) struct Editor<'a> {
    original: &'a Function,
    before: Definitions<'a>,
    pub(crate) function: Function,
    replacements: FxHashMap<ValueId, Value>,
    pub(crate) signature: SignatureChange,
    /// Blocks that go once no edge leads to them, even if none did before.
    doomed: FxHashSet<BlockId>,
}

impl<'a> Editor<'a> {
    pub(crate) fn new(original: &'a Function) -> Self {
        Self {
            original,
            before: Definitions::of(original, std::iter::empty()),
            function: original.clone(),
            replacements: FxHashMap::default(),
            signature: SignatureChange::default(),
            doomed: FxHashSet::default(),
        }
    }

    /// The blocks as they are now, to go through while editing.
    pub(crate) fn blocks(&self) -> Vec<Arc<Block>> {
        self.function.blocks().cloned().collect()
    }

    /// Deletes instructions. Their uses get a [replacement](Self::replace), or else zero.
    pub(crate) fn delete(&mut self, is_deleted: impl Fn(&Inst) -> bool) {
        for block in self.blocks() {
            if block.insts.iter().any(|inst| is_deleted(inst)) {
                self.function.block_mut(block.id).insts.retain(|inst| !is_deleted(inst));
            }
        }
    }

    /// Says what stands in for a value that is deleted.
    pub(crate) fn replace(&mut self, old: ValueId, new: Value) {
        self.replacements.insert(old, new);
    }

    /// Has a new parameter stand in for an instruction that is deleted.
    pub(crate) fn replace_by_parameter(&mut self, inst: &Inst) {
        let name = match self.function.value(inst.id).name.clone() {
            Some(Name::Numbered(number)) => Some(Name::named(&format!("v{number}"))),
            name => name,
        };
        let id = self.function.add_value(ValueInfo { name, origin: Origin::CloneOf(inst.id) });
        self.signature.added.push(Param { id, ty: inst.ty.clone() });
        self.replace(inst.id, id.into());
    }

    /// Puts instructions in place of a block's terminator, and keeps PHIs in step with the edges.
    /// A new edge carries the values that came by way of the block that it `skips`.
    pub(crate) fn end(&mut self, block: BlockId, ending: Vec<Inst>, skips: Option<BlockId>) {
        let old = self.function.block(block).clone();
        let kept = old.insts.len() - usize::from(old.terminator().is_some());
        self.function.block_mut(block).insts.truncate(kept);
        for mut inst in ending {
            if inst.id == ValueId::UNPLACED {
                inst.id =
                    self.function.add_value(ValueInfo { name: None, origin: Origin::Step(0) });
            }
            self.function.block_mut(block).insts.push(Arc::new(inst));
        }
        let mut lost = old.successors().to_vec();
        for target in self.function.block(block).clone().successors() {
            match lost.iter().position(|it| it == target) {
                Some(index) => _ = lost.swap_remove(index),
                None => self.add_entries(block, *target, skips),
            }
        }
        lost.into_iter().for_each(|target| self.remove_entries(block, target));
    }

    fn add_entries(&mut self, from: BlockId, to: BlockId, skips: Option<BlockId>) {
        let skipped = skips.map(|it| self.function.block(it).clone());
        self.edit_phis(to, |phi| {
            let passed_on = skipped.as_ref().and_then(|skipped| {
                let value = phi.incoming_from(skipped.id)?;
                let inner = skipped.phis().find(|it| value.as_local() == Some(it.id));
                inner.map_or(Some(value), |inner| inner.incoming_from(from)).cloned()
            });
            let value = phi.incoming_from(from).cloned().or(passed_on).or_else(|| zero(&phi.ty));
            phi.add_incoming(from, value.unwrap_or(Value::Poison));
        });
    }

    fn remove_entries(&mut self, from: BlockId, to: BlockId) {
        self.edit_phis(to, |phi| {
            if let Some(index) = phi.targets.iter().position(|it| *it == from) {
                phi.targets.remove(index);
                phi.operands.remove(index);
            }
        });
    }

    pub(crate) fn edit_phis(&mut self, block: BlockId, edit: impl Fn(&mut Inst)) {
        if self.function.block(block).insts.iter().any(|inst| inst.is_phi()) {
            let insts = &mut self.function.block_mut(block).insts;
            insts.iter_mut().filter(|it| it.is_phi()).for_each(|phi| edit(Arc::make_mut(phi)));
        }
    }

    /// Takes edges away. An invoke keeps its normal edge for as long as it has the other, and a
    /// catchswitch keeps a handler.
    pub(crate) fn drop_edges(&mut self, is_dropped: impl Fn(Edge, BlockId) -> bool) {
        for block in self.blocks() {
            let Some(inst) = block.terminator() else { continue };
            let is_kept = |slot: &usize| {
                !is_dropped(Edge { from: block.id, slot: *slot }, inst.targets[*slot])
            };
            let kept: Vec<usize> = (0..inst.targets.len()).filter(is_kept).collect();
            if kept.len() < inst.targets.len()
                && let Some(ending) = self.narrowed(inst, &kept)
            {
                self.end(block.id, ending, None);
            }
        }
    }

    /// What a terminator becomes with only the successors in these slots.
    fn narrowed(&self, inst: &Inst, slots: &[usize]) -> Option<Vec<Inst>> {
        let target = |slot: &usize| inst.targets[*slot];
        let plain = slots.first().map(target).map_or_else(Inst::unreachable, Inst::jump);
        Some(match (inst.opcode, slots) {
            (Opcode::Invoke, [1]) => return None,
            (Opcode::Invoke, _) => vec![inst.to_call(), plain],
            (Opcode::CatchSwitch, _) => {
                let unwind = inst.unwind_slot().filter(|slot| slots.contains(slot));
                let handlers = slots.iter().filter(|slot| Some(**slot) != unwind);
                let handlers: Vec<_> = handlers.map(target).collect();
                let handlers = Some(handlers).filter(|it| !it.is_empty())?;
                let parent = inst.operand(0)?.clone();
                let mut switch = Inst::catch_switch(parent, &handlers, unwind.as_ref().map(target));
                switch.id = inst.id;
                vec![switch]
            }
            // Going on to the caller would leave the funclets around, whose other exits may not.
            (Opcode::CleanupRet, _) => match self.function.block(target(&0)).pad()?.operand(0) {
                Some(Value::None) => vec![Inst::cleanup_ret(inst.operand(0)?.clone(), None)],
                _ => vec![plain],
            },
            (Opcode::Switch, [default, cases @ ..]) if !cases.is_empty() => {
                let case = |slot: &usize| Some((inst.operand(*slot)?.clone(), target(slot)));
                let condition = inst.operands.first()?.clone();
                vec![Inst::switch(condition, target(default), cases.iter().filter_map(case))]
            }
            _ => vec![plain],
        })
    }

    /// Removes blocks, with all that only they lead to. One that an invoke returns to is emptied.
    pub(crate) fn remove_blocks(&mut self, blocks: &[BlockId]) {
        let mut doomed: FxHashSet<_> = blocks.iter().copied().collect();
        for block in self.blocks() {
            let handlers = block.terminator().map_or(&[][..], Inst::handlers);
            if !handlers.is_empty() && handlers.iter().all(|it| doomed.contains(it)) {
                doomed.insert(block.id);
            }
        }
        self.drop_edges(|_, to| doomed.contains(&to));
        for &block in blocks {
            self.end(block, vec![Inst::unreachable()], None);
            let insts = &mut self.function.block_mut(block).insts;
            insts.drain(..insts.len() - 1);
        }
        self.doomed.extend(doomed);
    }

    pub(crate) fn finish(mut self) -> Edited {
        loop {
            self.remove_stranded_blocks();
            if self.mend_uses() {
                return Edited::new(self.function, &self.signature);
            }
        }
    }

    fn remove_stranded_blocks(&mut self) {
        let is_root = |id: &BlockId| !self.before.is_reachable(*id) && !self.doomed.contains(id);
        let roots = self.function.block_ids().filter(is_root);
        let mut pending: Vec<_> = roots.chain(self.function.entry()).collect();
        let mut reached = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                pending.extend(self.function.block(id).successors());
            }
        }
        for block in self.blocks().into_iter().filter(|block| !reached.contains(&block.id)) {
            block.successors().iter().for_each(|to| self.remove_entries(block.id, *to));
            self.function.remove_block(block.id);
        }
        let was_filled =
            |inst: &Inst| self.before.inst(inst.id).is_some_and(|it| !it.targets.is_empty());
        let insts = self.function.insts().map(|(_, inst)| inst);
        let emptied = insts.filter(|it| it.is_phi() && it.targets.is_empty() && was_filled(it));
        let emptied: FxHashSet<_> = emptied.map(|phi| phi.id).collect();
        self.delete(|inst| emptied.contains(&inst.id));
    }

    /// Gives each use whose value is gone another, or else deletes the user. True if none was.
    fn mend_uses(&mut self) -> bool {
        let function = self.function.clone();
        let now = Definitions::of(&function, self.signature.added.iter().map(|it| it.id));
        let mut lost = FxHashSet::default();
        for block in function.blocks() {
            for (position, inst) in block.insts.iter().enumerate() {
                for (index, operand) in inst.operands.iter().enumerate() {
                    let Some(id) = operand.value.as_local() else { continue };
                    if now.reaches(id, inst, index) || self.was_broken(&now, id, inst) {
                        continue;
                    }
                    match self.stand_in(&now, id, inst, index) {
                        Some(value) => {
                            let inst = &mut self.function.block_mut(block.id).insts[position];
                            Arc::make_mut(inst).operands[index].value = value;
                        }
                        None => _ = lost.insert(inst.id),
                    }
                }
            }
        }
        for block in function.blocks() {
            if let Some(inst) = block.terminator().filter(|it| lost.contains(&it.id)) {
                let normal = inst.call().and(inst.targets.first().copied());
                self.end(block.id, vec![normal.map_or_else(Inst::unreachable, Inst::jump)], None);
            }
        }
        self.delete(|inst| lost.contains(&inst.id));
        lost.is_empty()
    }

    fn was_broken(&self, now: &Definitions<'_>, value: ValueId, user: &Inst) -> bool {
        let is_broken = |user: &Inst, index: usize| {
            user.operands[index].value.as_local() == Some(value)
                && !self.before.reaches(value, user, index)
        };
        let original =
            self.before.inst(user.id).filter(|_| now.has(value) == self.before.has(value));
        original.is_some_and(|user| (0..user.operands.len()).any(|index| is_broken(user, index)))
    }

    fn stand_in(
        &self,
        now: &Definitions<'_>,
        value: ValueId,
        user: &Inst,
        index: usize,
    ) -> Option<Value> {
        let operand = &user.operands[index];
        if operand.is_debug() || self.before.is_pinned(user, &operand.value) {
            return None;
        }
        let next = |value: &&Value| self.replacements.get(&value.as_local()?);
        let chain = std::iter::successors(self.replacements.get(&value), next);
        let fits = |it: &&Value| it.as_local().is_none_or(|id| now.reaches(id, user, index));
        let replacement = chain.take(self.original.value_id_limit()).find(fits).cloned();
        // A call of null would be undefined, and say nothing.
        replacement.or_else(|| zero(&operand.ty).filter(|_| index > 0 || user.call().is_none()))
    }
}
