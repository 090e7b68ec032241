//! What became of each block and each instruction between two steps.

use std::sync::Arc;

use cfgscope_annotations::Tone;
use cfgscope_compare as compare;
use cfgscope_ir::{Block, BlockId, Function, Inst, Name, Operand, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, ChangeTag};

use super::verdicts::Verdicts;
use crate::cfg::Scene;

pub(super) struct Difference {
    pub before: Function,
    /// Both versions' instructions are read with this one's names, so that renumbering does not
    /// show. What is gone, and whose name something else has taken, is called `old.NAME`.
    pub after: Function,
    /// In layout order. One that is gone stands where it stood.
    pub blocks: Vec<ChangedBlock>,
    pub has_new_header: bool,
    /// Sentences on what changed outside the blocks.
    pub remarks: Vec<String>,
    /// What the users of a removed value use instead, if they all agree.
    pub replacements: FxHashMap<ValueId, Option<String>>,
    /// Pairs of a block that lost a value and one that used it, both ways round and in order.
    lost_uses: Vec<[BlockId; 2]>,
    positions: FxHashMap<BlockId, usize>,
}

pub(super) struct ChangedBlock {
    pub id: BlockId,
    pub fate: Fate,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Edited,
    Added,
    CloneOf(BlockId),
    SplitFrom(BlockId),
    Removed,
    MergedInto(BlockId),
}

/// An instruction of either version of a block.
pub(super) struct Row {
    /// As the later version has it, unless it is removed.
    pub inst: Arc<Inst>,
    /// What it was, if it has been altered.
    pub was: Option<Arc<Inst>>,
    pub event: Event,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    Stayed,
    Added,
    Removed,
    CameFrom(BlockId),
    WentTo(BlockId),
}

impl Fate {
    pub(super) fn tone(self) -> Tone {
        match self {
            Self::Edited => Tone::Changed,
            Self::Added | Self::CloneOf(_) | Self::SplitFrom(_) => Tone::Added,
            Self::Removed | Self::MergedInto(_) => Tone::Removed,
        }
    }
}

impl Row {
    pub(super) fn is_change(&self) -> bool {
        self.event != Event::Stayed || self.was.is_some()
    }
}

/// Each instruction of a version, with its block.
pub(super) type Homes<'a> = FxHashMap<ValueId, (BlockId, &'a Arc<Inst>)>;

pub(super) fn homes(function: &Function) -> Homes<'_> {
    function.insts().map(|(block, inst)| (inst.id, (block, inst))).collect()
}

impl Difference {
    pub(super) fn between(scene: &Scene, from: usize, to: usize) -> Self {
        let after = &scene.trace.step(to).function;
        let before = if from + 1 == to {
            scene.baseline(to)
        } else {
            scene.trace.step(from).function.clone()
        };
        let verdicts = Verdicts::of(&scene.trace, from, to);
        let versions = Versions {
            before: &before,
            after,
            old: homes(&before),
            new: homes(after),
            verdicts: &verdicts,
        };
        let blocks = versions.changed_blocks();
        let after = versions.with_distinct_names();
        let (mut replacements, mut lost_uses) = (FxHashMap::default(), Vec::new());
        for (block, row) in blocks.iter().flat_map(|it| it.rows.iter().map(|row| (it.id, row))) {
            for (lost, home, instead) in versions.lost_operands(row) {
                let instead = instead.map(|it| after.show_value(&it.value, &it.ty));
                let known = replacements.entry(lost).or_insert_with(|| instead.clone());
                known.take_if(|known| Some(&*known) != instead.as_ref());
                lost_uses.extend([[home, block], [block, home]]);
            }
        }
        lost_uses.sort_unstable();
        Self {
            replacements,
            lost_uses,
            positions: blocks.iter().map(|block| block.id).zip(0..).collect(),
            has_new_header: verdicts.has_new_header(&before, &after),
            remarks: verdicts.remarks,
            before,
            after,
            blocks,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.blocks.is_empty() && !self.has_new_header && self.remarks.is_empty()
    }

    /// Its position in [`Self::blocks`].
    pub(super) fn position(&self, block: BlockId) -> Option<usize> {
        self.positions.get(&block).copied()
    }

    pub(super) fn fate(&self, block: BlockId) -> Option<Fate> {
        self.position(block).map(|position| self.blocks[position].fate)
    }

    /// The blocks that this one has traded instructions with, or that share a removed value with it.
    pub(super) fn partners(&self, block: &ChangedBlock) -> Vec<BlockId> {
        let traded = block.rows.iter().filter_map(|row| match row.event {
            Event::CameFrom(other) | Event::WentTo(other) => Some(other),
            _ => None,
        });
        let uses = &self.lost_uses[self.lost_uses.partition_point(|it| it[0] < block.id)..];
        traded.chain(uses.iter().take_while(|it| it[0] == block.id).map(|it| it[1])).collect()
    }

    /// Whether code that went from one block to another only took part in a split or a merge.
    pub(super) fn is_straight_on(&self, from: BlockId, to: BlockId) -> bool {
        self.fate(from) == Some(Fate::MergedInto(to))
            || self.fate(to) == Some(Fate::SplitFrom(from))
    }

    /// With its `%`, and short enough for a sentence.
    pub(super) fn name(&self, block: BlockId) -> String {
        const LIMIT: usize = 32;
        // Blocks with long names differ at the end.
        let name: Vec<char> = self.after.show_block(block).chars().collect();
        match name.len().saturating_sub(LIMIT) {
            0 => String::from_iter(name),
            cut => format!("%…{}", String::from_iter(&name[cut + 2..])),
        }
    }
}

struct Versions<'a> {
    before: &'a Function,
    after: &'a Function,
    old: Homes<'a>,
    new: Homes<'a>,
    verdicts: &'a Verdicts,
}

impl Versions<'_> {
    fn changed_blocks(&self) -> Vec<ChangedBlock> {
        let (before, after) = (self.before, self.after);
        // What a fragment leaves out has neither come nor gone.
        let sees_added = !compare::is_silent_on(before, after);
        let sees_removed = !compare::is_silent_on(after, before);
        let mut gone: FxHashMap<Option<BlockId>, Vec<BlockId>> = FxHashMap::default();
        let mut survivor = None;
        for id in before.block_ids() {
            if after.contains(id) {
                survivor = Some(id);
            } else if sees_removed {
                gone.entry(survivor).or_default().push(id);
            }
        }
        let mut order = gone.remove(&None).unwrap_or_default();
        for id in after.block_ids().filter(|&id| sees_added || before.contains(id)) {
            order.push(id);
            order.extend(gone.remove(&Some(id)).unwrap_or_default());
        }
        order.into_iter().filter_map(|id| self.change_of(id)).collect()
    }

    fn change_of(&self, id: BlockId) -> Option<ChangedBlock> {
        let [old, new] =
            [self.before, self.after].map(|it| it.contains(id).then(|| &**it.block(id)));
        let rows = self.rows(old, new);
        let fate = match (old, new) {
            (Some(_), Some(_)) if !rows.iter().any(Row::is_change) => return None,
            (Some(_), Some(_)) => Fate::Edited,
            (_, None) => heir(&rows).map_or(Fate::Removed, Fate::MergedInto),
            (None, Some(block)) => {
                match (block.origin.original(), rows.last().map(|it| it.event)) {
                    // Code that was moved here is no copy, whatever it looks like.
                    (Some(original), _) if rows.iter().all(|it| it.event == Event::Added) => {
                        Fate::CloneOf(original)
                    }
                    (_, Some(Event::CameFrom(parent))) if self.after.contains(parent) => {
                        Fate::SplitFrom(parent)
                    }
                    _ => Fate::Added,
                }
            }
        };
        Some(ChangedBlock { id, fate, rows })
    }

    fn rows(&self, old: Option<&Block>, new: Option<&Block>) -> Vec<Row> {
        let [mut olds, news] = [old, new].map(|block| {
            let insts = block.into_iter().flat_map(|block| &block.insts);
            Vec::from_iter(insts.filter(|inst| !inst.is_debug()).map(|inst| inst.id))
        });
        // The order of PHIs means nothing.
        let phis = olds.iter().take_while(|id| self.old[id].1.is_phi()).count();
        if phis > 1 {
            let places: FxHashMap<ValueId, usize> = news.iter().copied().zip(0..).collect();
            olds[..phis].sort_by_key(|id| places.get(id));
        }
        let ops = similar::capture_diff_slices(Algorithm::Patience, &olds, &news);
        let changes = ops.iter().flat_map(|op| op.iter_changes(&olds, &news));
        changes.filter_map(|change| self.row(change.tag(), change.value())).collect()
    }

    fn row(&self, tag: ChangeTag, id: ValueId) -> Option<Row> {
        let plain = |inst: &Arc<Inst>, event| Row { inst: inst.clone(), was: None, event };
        Some(match (self.old.get(&id), self.new.get(&id)) {
            (Some(&(from, old)), Some(&(to, new))) => Row {
                inst: new.clone(),
                was: (!self.verdicts.is_same(old, new)).then(|| old.clone()),
                event: match tag {
                    ChangeTag::Equal => Event::Stayed,
                    ChangeTag::Insert => Event::CameFrom(from),
                    ChangeTag::Delete => Event::WentTo(to),
                },
            },
            (Some((_, old)), None) => plain(old, Event::Removed),
            (None, new) => plain(new?.1, Event::Added),
        })
    }

    /// The removed values that a row used, each with its block and what now stands in its place.
    fn lost_operands<'r>(&self, row: &'r Row) -> Vec<(ValueId, BlockId, Option<&'r Operand>)> {
        let Some(was) = &row.was else { return Vec::new() };
        let is_aligned = was.operands.len() == row.inst.operands.len()
            && (!was.is_phi() || was.targets == row.inst.targets);
        let lost = was.operands.iter().enumerate().filter_map(|(at, operand)| {
            let id = operand.value.as_local().filter(|id| !self.new.contains_key(id))?;
            // An operand that was there before has only changed places.
            let instead =
                row.inst.operands.get(at).filter(|it| is_aligned && !was.operands.contains(it));
            Some((id, self.old.get(&id)?.0, instead))
        });
        lost.collect()
    }

    fn with_distinct_names(&self) -> Function {
        let mut named = self.after.clone();
        let values = self.new.keys().copied().chain(self.after.params().iter().map(|it| it.id));
        let taken: FxHashSet<&Name> = (values.filter_map(|id| self.after.value(id).name.as_ref()))
            .chain(self.after.blocks().map(|block| &block.name))
            .collect();
        let former =
            |name: &Name| taken.contains(name).then(|| Name::named(&format!("old.{}", name.raw())));
        for id in self.before.block_ids().filter(|&id| !self.after.contains(id)) {
            let name = &self.before.block(id).name;
            named.block_mut(id).name = former(name).unwrap_or_else(|| name.clone());
        }
        for &id in self.old.keys().filter(|id| !self.new.contains_key(id)) {
            let name = self.before.value(id).name.as_ref();
            named.value_mut(id).name =
                name.map(|name| former(name).unwrap_or_else(|| name.clone()));
        }
        named
    }
}

/// The one block that took in a block that is gone: its terminator, or most of its code.
fn heir(rows: &[Row]) -> Option<BlockId> {
    let destination = |row: &Row| if let Event::WentTo(to) = row.event { Some(to) } else { None };
    let moved: Vec<BlockId> = rows.iter().filter_map(destination).collect();
    let is_whole = rows.last().and_then(destination).is_some() || 2 * moved.len() >= rows.len();
    moved.first().copied().filter(|heir| is_whole && moved.iter().all(|to| to == heir))
}
