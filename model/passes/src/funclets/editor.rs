//! The state of one run, and the edits that several phases make.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use cfgscope_analysis::calls;
use cfgscope_ir::{
    AttachmentKind, BlockId, Inst, InstBuilder, Module, Opcode, Type, Value, ValueId,
};
use cfgscope_trace::{Halt, Phase, Recorder};
use rustc_hash::FxHashSet;

use super::steps::{ColorTable, Event, Replaced, Step};

/// What a branch takes over from the terminator that it replaces.
pub(super) const KEPT_BY_BRANCHES: &[AttachmentKind] =
    &[AttachmentKind::Debug, AttachmentKind::Loop];

/// A recorder that knows what a step of this pass holds.
pub(super) struct Editor<'r, 'a> {
    recorder: &'r mut Recorder<'a>,
    /// Whether this run reconstructs the pass from before catchrets were retargeted.
    pub is_replay: bool,
    /// The pass keeps one from colouring to the end of cloning.
    pub table: Option<ColorTable>,
    /// The PHIs that lost their reason to exist since the last step.
    folded: Vec<Replaced>,
}

impl<'a> Deref for Editor<'_, 'a> {
    type Target = Recorder<'a>;

    fn deref(&self) -> &Self::Target {
        self.recorder
    }
}

impl DerefMut for Editor<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.recorder
    }
}

impl<'r, 'a> Editor<'r, 'a> {
    pub(super) fn new(recorder: &'r mut Recorder<'a>, is_replay: bool) -> Self {
        Self { recorder, is_replay, table: None, folded: Vec::new() }
    }

    pub(super) fn record(&mut self, phase: Phase, event: impl Event) -> Result<(), Halt> {
        let (table, folded) = (self.table.clone(), std::mem::take(&mut self.folded));
        self.recorder.step(Step { phase, event, table, folded, is_replay: self.is_replay })
    }

    pub(super) fn module(&self) -> &Module {
        self.function().module()
    }

    /// A block's terminator as it is now.
    pub(super) fn terminator(&self, block: BlockId) -> Option<Arc<Inst>> {
        self.block(block).insts.last().filter(|inst| inst.opcode.is_terminator()).cloned()
    }

    /// The name that LLVM would derive from a value's.
    pub(super) fn value_name(&self, id: ValueId) -> String {
        self.function().value(id).name.as_ref().map_or("", |name| name.as_str()).to_owned()
    }

    /// Whether an instruction could go without changing what the function does.
    pub(super) fn is_dead(&self, inst: &Inst) -> bool {
        !inst.opcode.is_terminator()
            && !self.is_used(inst.id)
            && !calls::has_effects(self.module(), inst)
    }

    /// Takes one edge's entry out of each PHI of `to`.
    pub(super) fn drop_entry(&mut self, from: BlockId, to: BlockId) {
        self.shrink_phis(to, |recorder, phi| recorder.remove_incoming(phi, from));
    }

    /// Takes entries out of each PHI of a block. A PHI left with one value is replaced by it.
    pub(super) fn shrink_phis(
        &mut self,
        block: BlockId,
        shrink: impl Fn(&mut Recorder<'a>, ValueId),
    ) {
        let mut gone = Vec::new();
        for id in self.phis(block) {
            shrink(self.recorder, id);
            let Some(inst) = self.inst(id).cloned() else { continue };
            if let Some(value) = only_value(&inst) {
                self.replace_uses(id, &value);
                self.folded.push(Replaced { inst, value });
                gone.push(id);
            }
        }
        self.remove_all(&gone);
    }

    /// Removes instructions. Whatever still uses them gets poison.
    pub(super) fn erase(&mut self, ids: &[ValueId]) {
        self.remove_all(ids);
        ids.iter().for_each(|id| self.replace_uses(*id, &Value::Poison));
    }

    /// Replaces an instruction, and the rest of its block, by `unreachable`.
    pub(super) fn cut(&mut self, block: BlockId, first: &Inst) {
        for to in self.block(block).successors().to_vec() {
            self.drop_entry(block, to);
        }
        let ids = self.block(block).insts.iter().map(|inst| inst.id);
        self.erase(&ids.skip_while(|id| *id != first.id).collect::<Vec<_>>());
        let end = InstBuilder::new(Opcode::Unreachable, Type::Void)
            .attachments_of(first, &[AttachmentKind::Debug]);
        self.append(block, "", end.finish());
    }

    /// Ends a block with a plain branch, in place of `old`. PHIs are not touched.
    pub(super) fn jump(&mut self, block: BlockId, old: &Inst, to: BlockId) {
        self.set_terminator(
            block,
            InstBuilder::new(Opcode::Br, Type::Void)
                .label(to)
                .attachments_of(old, KEPT_BY_BRANCHES)
                .finish(),
        );
    }

    /// Turns the invoke that ends a block into a call and a branch.
    pub(super) fn drop_unwind_edge(&mut self, block: BlockId, invoke: &Inst) {
        self.update(invoke.id, |inst| *inst = inst.to_call());
        self.jump(block, invoke, invoke.targets[0]);
        self.drop_entry(block, invoke.targets[1]);
    }

    /// Erases a value's definition if it is dead, and then whatever only that used.
    pub(super) fn erase_if_dead(&mut self, value: &Value) {
        let (mut pending, mut dead) = (Vec::from_iter(value.as_local()), Vec::new());
        let mut is_listed = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if let Some(inst) = self.inst(id).filter(|inst| self.is_dead(inst))
                && is_listed.insert(id)
            {
                pending.extend(inst.locals());
                self.release_operands(id);
                dead.push(id);
            }
        }
        self.erase(&dead);
    }

    /// Makes an instruction that is about to go stop keeping others alive.
    pub(super) fn release_operands(&mut self, id: ValueId) {
        self.update(id, |inst| inst.remap(|_| Some(Value::Poison), |_| None));
    }
}

/// The value of a PHI whose entries all agree, apart from those that are the PHI itself.
pub(super) fn only_value(phi: &Inst) -> Option<Value> {
    let mut values = phi.incoming().map(|(_, value)| value).filter(|it| **it != phi.id.into());
    let first = values.next().unwrap_or(&Value::Poison);
    values.all(|value| value == first).then(|| first.clone())
}
