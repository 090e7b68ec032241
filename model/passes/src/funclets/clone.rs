//! Gives each funclet its own copy of the blocks that it shares, and moves its edges to the copies.

use std::sync::Arc;

use cfgscope_analysis::Pads;
use cfgscope_ir::{BlockId, ConstantKind, Inst, Opcode, Origin, Place, Value, ValueId};
use cfgscope_trace::Halt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::color::Members;
use super::editor::Editor;
use super::steps::{Catchret, Cloning, Copied};
use super::{CLONE, RETARGET, phis, repair};

/// One funclet's turn: what has been copied for it.
pub(super) struct Turn<'a> {
    pub funclet: BlockId,
    pub pads: &'a Pads,
    pub copies: Vec<Copied>,
    /// Each copied instruction with its copy, in order.
    pub values: Vec<(ValueId, ValueId)>,
    pub value_copies: FxHashMap<ValueId, ValueId>,
    pub block_copies: FxHashMap<BlockId, BlockId>,
    /// The blocks whose edges lead into the funclet, with the copies in place of their originals.
    pub own_sources: FxHashSet<BlockId>,
}

/// Leaves each of `funclets` with blocks that no other has.
pub(super) fn separate(editor: &mut Editor<'_, '_>, funclets: &mut [Members]) -> Result<(), Halt> {
    let pads = Pads::of(editor.function());
    let mut owners = vec![Vec::new(); editor.function().block_id_limit()];
    for funclet in funclets.iter() {
        funclet.blocks.iter().for_each(|block| owners[block.index()].push(funclet.head));
    }
    // By block: the funclets that have it, in order of turn, and how many have had theirs.
    let mut owners: Vec<(Arc<[BlockId]>, usize)> =
        owners.into_iter().map(|it| (it.into(), 0)).collect();
    let mut catchrets = Catchrets::default();
    editor.block_ids().into_iter().for_each(|block| catchrets.note(editor, &pads, block));

    for funclet in funclets {
        let mut turn = Turn::new(funclet.head, &pads);
        for &block in &funclet.blocks {
            let (all, served) = &mut owners[block.index()];
            *served += 1;
            if *served < all.len() {
                let starts_turn = turn.copies.is_empty();
                let copied = turn.copy(editor, block);
                let step =
                    Cloning::Copy { copied, owners: all.clone(), served: *served, starts_turn };
                editor.record(CLONE, step)?;
                catchrets.note(editor, &pads, copied.copy);
            }
        }
        if !turn.copies.is_empty() {
            funclet.blocks.retain(|block| !turn.block_copies.contains_key(block));
            funclet.blocks.extend(turn.copies.iter().map(|it| it.copy));
            let returning = catchrets.returning_to(funclet.head);
            turn.find_own_sources(editor, &funclet.blocks, returning);
            funclet.blocks.iter().try_for_each(|block| turn.remap(editor, *block))?;
            turn.retarget(editor, &funclet.blocks, returning)?;
            phis::prune(editor, &turn)?;
            phis::extend(editor, &turn)?;
            repair::repair(editor, &turn)?;
        }
    }
    editor.table = None;
    Ok(())
}

/// The blocks that end in a catchret, by the funclet that it returns to.
#[derive(Default)]
struct Catchrets(FxHashMap<BlockId, Vec<BlockId>>);

impl Catchrets {
    fn note(&mut self, editor: &Editor<'_, '_>, pads: &Pads, block: BlockId) {
        if let Some(funclet) = editor.block(block).terminator().and_then(|it| pads.returns_to(it)) {
            self.0.entry(funclet).or_default().push(block);
        }
    }

    fn returning_to(&self, funclet: BlockId) -> &[BlockId] {
        self.0.get(&funclet).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Turn<'a> {
    fn new(funclet: BlockId, pads: &'a Pads) -> Self {
        let (copies, values, value_copies, block_copies, own_sources) = Default::default();
        Self { funclet, pads, copies, values, value_copies, block_copies, own_sources }
    }

    /// The funclet that a block's catchret returns to, if it ends in one.
    pub(super) fn returns_to(&self, editor: &Editor<'_, '_>, block: BlockId) -> Option<BlockId> {
        self.pads.returns_to(editor.block(block).terminator()?)
    }

    /// A catchret's edge belongs to the funclet that it returns to, which a replay does not know.
    fn find_own_sources(
        &mut self,
        editor: &Editor<'_, '_>,
        own: &[BlockId],
        returning: &[BlockId],
    ) {
        self.own_sources = if editor.is_replay {
            own.iter().copied().collect()
        } else {
            let staying = own.iter().filter(|it| self.returns_to(editor, **it).is_none());
            staying.chain(returning).copied().collect()
        };
    }

    fn copy(&mut self, editor: &mut Editor<'_, '_>, original: BlockId) -> Copied {
        let head = editor.block(self.funclet).name.clone();
        let renamed = |name: &str| {
            if name.is_empty() { String::new() } else { format!("{name}.for.{}", head.as_str()) }
        };
        let block = editor.block(original).clone();
        let name = renamed(block.name.as_str());
        let copy = editor.add_block_from(Origin::CloneOf(original), &name, Place::After(original));
        for (position, inst) in block.insts.iter().enumerate() {
            let name = renamed(&editor.value_name(inst.id));
            let id = editor.insert_from(
                Origin::CloneOf(inst.id),
                copy,
                position,
                &name,
                Inst::clone(inst),
            );
            self.values.push((inst.id, id));
            self.value_copies.insert(inst.id, id);
        }
        let copied = Copied { original, copy, funclet: self.funclet };
        self.copies.push(copied);
        self.block_copies.insert(original, copy);
        if let Some(table) = &mut editor.table {
            table.copies.push_front_mut(copied);
        }
        copied
    }

    /// Makes one of the funclet's blocks refer to the copies.
    fn remap(&self, editor: &mut Editor<'_, '_>, block: BlockId) -> Result<(), Halt> {
        let mut changes = Vec::new();
        let insts = editor.block(block).insts.iter().filter(|inst| self.may_remap(inst));
        for old in insts.cloned().collect::<Vec<_>>() {
            let mut new = Inst::clone(&old);
            if old.is_phi() {
                self.remap_entries(editor, block, &mut new);
            } else if !self.leaves_for_another(editor, &old) {
                new.remap(|id| self.value_copy(id), |id| self.block_copies.get(&id).copied());
            }
            self.remap_block_addresses(editor, &mut new);
            if new != *old {
                editor.update(old.id, |inst| *inst = new);
                changes.extend(editor.inst(old.id).map(|new| (old.clone(), new.clone())));
            }
        }
        if changes.is_empty() {
            return Ok(());
        }
        editor.record(CLONE, Cloning::Remap { block, funclet: self.funclet, changes })
    }

    /// Any constant counts, since it may be a block's address.
    fn may_remap(&self, inst: &Inst) -> bool {
        inst.targets.iter().any(|target| self.block_copies.contains_key(target))
            || inst.operands.iter().any(|operand| match operand.value {
                Value::Local(id) => self.value_copies.contains_key(&id),
                Value::Constant(_) => true,
                _ => false,
            })
    }

    pub(super) fn value_copy(&self, id: ValueId) -> Option<Value> {
        self.value_copies.get(&id).map(|copy| (*copy).into())
    }

    /// LLVM remaps such a catchret too, which sends it into the wrong funclet.
    fn leaves_for_another(&self, editor: &Editor<'_, '_>, inst: &Inst) -> bool {
        !editor.is_replay && self.pads.returns_to(inst).is_some_and(|to| to != self.funclet)
    }

    fn remap_entries(&self, editor: &Editor<'_, '_>, block: BlockId, phi: &mut Inst) {
        for (operand, from) in std::iter::zip(&mut phi.operands, &mut phi.targets) {
            if let Some(copy) = self.block_copies.get(from) {
                // An edge that changes funclet comes here from the original and the copy alike. The
                // original's entry must stay, which LLVM overlooks, and the copy's is added later.
                if block == self.funclet || self.returns_to(editor, *from).is_some() {
                    continue;
                }
                *from = *copy;
            }
            if let Some(copy) = operand.value.as_local().and_then(|id| self.value_copy(id)) {
                operand.value = copy;
            }
        }
    }

    fn remap_block_addresses(&self, editor: &Editor<'_, '_>, inst: &mut Inst) {
        for operand in &mut inst.operands {
            let kind = operand.value.as_constant().map(|constant| &constant.kind);
            if let Some(ConstantKind::BlockAddress { function, block }) = kind
                && function == editor.function().name()
                && let Some(copied) =
                    self.copies.iter().find(|it| editor.block(it.original).name == *block)
            {
                operand.value =
                    Value::block_address(function.clone(), editor.block(copied.copy).name.clone());
            }
        }
    }

    /// Moves the catchrets that return to the funclet, which lie in its children, to the copies.
    fn retarget(
        &self,
        editor: &mut Editor<'_, '_>,
        own: &[BlockId],
        returning: &[BlockId],
    ) -> Result<(), Halt> {
        let leaving = own
            .iter()
            .filter(|it| self.returns_to(editor, **it).is_some_and(|to| to != self.funclet));
        for block in leaving.chain(returning).copied().collect::<Vec<_>>() {
            let catchret = editor.terminator(block).filter(|it| it.opcode == Opcode::CatchRet);
            let Some(original) = catchret.map(|it| it.targets[0]) else { continue };
            let Some(&copy) = self.block_copies.get(&original) else { continue };
            let fate = match self.returns_to(editor, block) {
                Some(parent) if parent != self.funclet => Catchret::Kept { parent },
                _ if editor.is_replay => Catchret::Missed,
                _ => {
                    editor.retarget(block, original, copy);
                    Catchret::Moved
                }
            };
            let copied = Copied { original, copy, funclet: self.funclet };
            editor.record(RETARGET, Cloning::Catchret { block, copied, fate })?;
        }
        Ok(())
    }
}
