//! The function with the learner's copies, catchrets and PHIs.
//!
//! What is not asked for follows by itself: a funclet's branches and operands lead to its copies,
//! and a copy's edges have PHI entries.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cfgscope_analysis::input_trace;
use cfgscope_ir::{Block, BlockId, Function, Inst, Opcode, Origin, Place, Value, ValueId};
use cfgscope_trace::{Keep, Progress, Recorder};

use super::key::{Key, Version};

pub(super) struct Work {
    pub key: Key,
    pub function: Function,
    /// The same with only the copies added, which still read as their originals do.
    copied: Function,
    copies: BTreeMap<Version, BlockId>,
    /// By original and funclet.
    value_copies: BTreeMap<(ValueId, BlockId), ValueId>,
    /// The blocks whose catchrets have moved.
    pub retargeted: BTreeSet<BlockId>,
    pub pruned: BTreeSet<(ValueId, BlockId)>,
}

/// A PHI's entry.
struct Entry {
    from: BlockId,
    value: Value,
    /// Whether its edge will not lead here.
    is_stale: bool,
}

impl Work {
    pub(super) fn new(key: Key) -> Self {
        let (function, copied) = (key.function.clone(), key.function.clone());
        let (copies, value_copies, retargeted, pruned) = Default::default();
        Self { key, function, copied, copies, value_copies, retargeted, pruned }
    }

    pub(super) fn copy_count(&self) -> usize {
        self.copies.len()
    }

    /// The copy, or else the original.
    pub(super) fn block_for(&self, version: Version) -> BlockId {
        self.copies.get(&version).copied().unwrap_or(version.block)
    }

    pub(super) fn original(&self, block: BlockId) -> BlockId {
        let is_copy = !self.key.function.knows_block(block);
        self.copied.block(block).origin.original().filter(|_| is_copy).unwrap_or(block)
    }

    /// The versions that a block still stands for.
    pub(super) fn versions(&self, block: BlockId) -> Vec<Version> {
        self.key.versions(self.original(block)).filter(|it| self.block_for(*it) == block).collect()
    }

    /// The version that a block's catchret must lead to.
    pub(super) fn return_of(&self, block: BlockId) -> Option<Version> {
        self.copied.block(block).terminator().filter(|it| it.opcode == Opcode::CatchRet)?;
        self.key.successors(*self.versions(block).first()?).first().copied()
    }

    /// The entries that have yet to be pruned, by PHI and source.
    pub(super) fn stale_entries(&self) -> Vec<(ValueId, BlockId)> {
        let mut stale = Vec::new();
        for block in self.copied.blocks() {
            for phi in block.phis() {
                let entries = self.entries(block.id, phi).into_iter().filter(|it| it.is_stale);
                stale.extend(BTreeSet::from_iter(entries.map(|it| (phi.id, it.from))));
            }
        }
        stale
    }

    /// Names the copy as the pass would.
    pub(super) fn copy(&mut self, version: Version) -> BlockId {
        let (input, progress) = (&self.key.function, Progress::default());
        let mut recorder = Recorder::new(input_trace(&self.copied), Keep::Result, &progress);
        let suffix = format!(".for.{}", input.block(version.funclet).name.as_str());
        let renamed =
            |name: &str| if name.is_empty() { String::new() } else { [name, &suffix].concat() };
        let Block { id, name, insts, .. } = &**input.block(version.block);
        let copy = recorder.add_block_from(
            Origin::CloneOf(*id),
            &renamed(name.as_str()),
            Place::After(*id),
        );
        for (position, inst) in insts.iter().enumerate() {
            let name = renamed(input.value(inst.id).name.as_ref().map_or("", |it| it.as_str()));
            let origin = Origin::CloneOf(inst.id);
            let value = recorder.insert_from(origin, copy, position, &name, Inst::clone(inst));
            self.value_copies.insert((inst.id, version.funclet), value);
        }
        self.copied = recorder.function().clone();
        self.copies.insert(version, copy);
        self.rewrite();
        copy
    }

    pub(super) fn retarget(&mut self, block: BlockId) {
        self.retargeted.insert(block);
        self.rewrite();
    }

    pub(super) fn prune(&mut self, phi: ValueId, from: BlockId) {
        self.pruned.insert((phi, from));
        self.rewrite();
    }

    fn rewrite(&mut self) {
        let mut function = self.copied.clone();
        for block in self.copied.blocks() {
            let versions = self.versions(block.id);
            for (position, old) in block.insts.iter().enumerate() {
                let mut new = Inst::clone(old);
                match versions[..] {
                    _ if old.is_phi() => {
                        (new.operands, new.targets) = Default::default();
                        let entries = self.entries(block.id, old).into_iter();
                        entries.for_each(|entry| new.add_incoming(entry.from, entry.value));
                    }
                    [version] => self.remap(&mut new, block.id, version),
                    _ => {}
                }
                if new != **old {
                    function.block_mut(block.id).insts[position] = Arc::new(new);
                }
            }
        }
        self.function = function;
    }

    fn remap(&self, inst: &mut Inst, block: BlockId, version: Version) {
        inst.remap(|id| self.value_copy(id, version.funclet), |_| None);
        if inst.opcode != Opcode::CatchRet || self.retargeted.contains(&block) {
            for (target, to) in inst.targets.iter_mut().zip(self.key.successors(version)) {
                *target = self.block_for(*to);
            }
        }
    }

    fn value_copy(&self, id: ValueId, funclet: BlockId) -> Option<Value> {
        self.value_copies.get(&(id, funclet)).map(|copy| Value::from(*copy))
    }

    /// Each entry of the input becomes one for each version of its source that leads here. With no
    /// such version it is stale, and stays until it is pruned.
    fn entries(&self, block: BlockId, phi: &Inst) -> Vec<Entry> {
        let (here, mut entries) = (self.versions(block), Vec::new());
        for (from, value) in phi.incoming() {
            let mut sources = BTreeMap::new();
            for source in self.key.versions(from) {
                if let Some(to) = self.key.successors(source).iter().find(|to| here.contains(to)) {
                    let copy = |funclet| self.value_copy(value.as_local()?, funclet);
                    let is_own = self.versions(self.block_for(source)).len() == 1;
                    let copy = copy(source.funclet).or_else(|| copy(to.funclet)).filter(|_| is_own);
                    sources.insert(self.block_for(source), copy.unwrap_or_else(|| value.clone()));
                }
            }
            let is_stale = sources.is_empty();
            if is_stale && !self.pruned.contains(&(phi.id, from)) {
                sources.insert(from, value.clone());
            }
            entries.extend(sources.into_iter().map(|(from, value)| Entry {
                from,
                value,
                is_stale,
            }));
        }
        entries
    }
}
