//! What differs between two versions of a function. A block's new number is no change to what names it.

use std::ops::Range;

use cfgscope_basics::count;
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::inst::leading_number;
use crate::{Block, Inst, Version};

/// Longer runs of instructions are paired by position, since a diff of them can take minutes.
const DIFF_LIMIT: usize = 4000;
const NAMED_BLOCKS: usize = 6;

/// What became of an instruction. The numbers are positions in its block, before and after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Kept(usize),
    Changed { old: usize, new: usize },
    Added(usize),
    Removed(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// For each later block, its earlier position and its lines. `None` if it is new.
    pub blocks: Vec<Option<(usize, Vec<Fate>)>>,
    /// By the later numbers of their ends.
    pub added_edges: FxHashSet<[u32; 2]>,
    removed_edges: usize,
    /// By their earlier names.
    removed_blocks: Vec<String>,
    renumbered: usize,
    relabelled: usize,
}

impl Changes {
    /// `None` if either is cut short, so that what it lacks may not be gone.
    pub fn between(earlier: &Version, later: &Version) -> Option<Self> {
        if earlier.function.is_cut || later.function.is_cut {
            return None;
        }
        let mut unmatched: FxHashMap<usize, usize> =
            earlier.identities.iter().copied().zip(0..).collect();
        let mut changes = Self::default();
        for (block, identity) in later.function.blocks.iter().zip(&later.identities) {
            let lines = unmatched.remove(identity).map(|position| {
                let old = &earlier.function.blocks[position];
                changes.renumbered += usize::from(old.number != block.number);
                changes.relabelled +=
                    usize::from(old.flags != block.flags || old.live_ins != block.live_ins);
                (position, fates([Side::of(earlier, old), Side::of(later, block)]))
            });
            changes.blocks.push(lines);
        }
        let old_blocks = earlier.function.blocks.iter().zip(&earlier.identities);
        let removed = old_blocks.filter(|(_, identity)| unmatched.contains_key(identity));
        changes.removed_blocks = removed.map(|(block, _)| block.name()).collect();

        let mut old_edges: FxHashSet<_> =
            edges(earlier).into_iter().map(|(ends, _)| ends).collect();
        let new_edges = edges(later);
        changes.added_edges =
            new_edges.iter().filter(|it| !old_edges.contains(&it.0)).map(|it| it.1).collect();
        new_edges.iter().for_each(|(ends, _)| _ = old_edges.remove(ends));
        changes.removed_edges = old_edges.len();
        Some(changes)
    }

    /// A sentence or two.
    pub fn summary(&self) -> String {
        let fates = || self.blocks.iter().flatten().flat_map(|(_, fates)| fates);
        let tally = |test: fn(&Fate) -> bool| fates().filter(|fate| test(fate)).count();
        let counts = [
            (self.blocks.iter().filter(|it| it.is_none()).count(), "block", "added"),
            (self.removed_blocks.len(), "block", "removed"),
            (self.renumbered, "block", "renumbered"),
            (self.relabelled, "block", "with other flags or live-in registers"),
            (self.added_edges.len(), "edge", "added"),
            (self.removed_edges, "edge", "removed"),
            (tally(|it| matches!(it, Fate::Added(_))), "instruction", "added"),
            (tally(|it| matches!(it, Fate::Removed(_))), "instruction", "removed"),
            (tally(|it| matches!(it, Fate::Changed { .. })), "instruction", "changed"),
        ];
        let said = counts.into_iter().filter(|it| it.0 > 0);
        let mut parts = Vec::from_iter(
            said.map(|(number, noun, verb)| format!("{} {verb}", count(number, noun))),
        );
        if !self.blocks.iter().flatten().map(|(position, _)| position).is_sorted() {
            parts.push("the blocks are in a new order".into());
        }
        if parts.is_empty() {
            return "Only debug locations or the order of successors changed.".into();
        }
        let mut text = format!("Since the last step: {}.", parts.join(", "));
        if (1..=NAMED_BLOCKS).contains(&self.removed_blocks.len()) {
            text += &format!(" Gone, as they were named then: {}.", self.removed_blocks.join(", "));
        }
        text
    }
}

fn identity(version: &Version, number: u32) -> Option<usize> {
    Some(version.identities[version.function.position(number)?])
}

/// The identities and the numbers of each edge's ends.
fn edges(version: &Version) -> Vec<([usize; 2], [u32; 2])> {
    let mut edges = Vec::new();
    for (block, &from) in version.function.blocks.iter().zip(&version.identities) {
        let edge = |&to: &u32| Some(([from, identity(version, to)?], [block.number, to]));
        edges.extend(block.successors.iter().filter_map(edge));
    }
    edges
}

/// A block's instructions, in forms that can be compared across versions.
struct Side<'a> {
    texts: Vec<String>,
    opcodes: Vec<&'a str>,
}

impl<'a> Side<'a> {
    fn of(version: &Version, block: &'a Block) -> Self {
        let text = |inst: &Inst| {
            let mut pieces = inst.text.split("%bb.");
            let mut text = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let (number, rest) = leading_number(piece).unwrap_or((u32::MAX, piece));
                text += &format!("%bb.{:?}{rest}", identity(version, number).ok_or(number));
            }
            text
        };
        let opcodes = block.insts.iter().map(|inst| inst.opcode.as_str()).collect();
        Self { texts: block.insts.iter().map(text).collect(), opcodes }
    }
}

/// Equal instructions are paired first, and between those, ones with the same opcode.
fn fates([before, after]: [Side<'_>; 2]) -> Vec<Fate> {
    let pair = |(old, new): (usize, usize)| {
        if before.texts[old] == after.texts[new] {
            Fate::Kept(new)
        } else {
            Fate::Changed { old, new }
        }
    };
    let mut fates = Vec::new();
    for (is_equal, old, new) in runs(&before.texts, &after.texts) {
        if is_equal {
            fates.extend(old.zip(new).map(pair));
            continue;
        }
        let shift = |run: Range<usize>, by: usize| run.start + by..run.end + by;
        for (is_equal, old_run, new_run) in
            runs(&before.opcodes[old.clone()], &after.opcodes[new.clone()])
        {
            let (old_run, new_run) = (shift(old_run, old.start), shift(new_run, new.start));
            if is_equal {
                fates.extend(old_run.zip(new_run).map(pair));
            } else {
                fates.extend(old_run.map(Fate::Removed).chain(new_run.map(Fate::Added)));
            }
        }
    }
    fates
}

/// Stretches of the two lists, each with whether its members go in pairs.
fn runs<T: Ord + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<(bool, Range<usize>, Range<usize>)> {
    let shared = old.len().min(new.len());
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take_while(|(a, b)| a == b)
        .count()
        .min(shared - start);
    let [old_end, new_end] = [old.len() - end, new.len() - end];
    let mut runs = vec![(true, 0..start, 0..start)];
    if old_end.max(new_end) - start > DIFF_LIMIT {
        runs.push((old_end == new_end, start..old_end, start..new_end));
    } else {
        for op in capture_diff_slices(Algorithm::Myers, &old[start..old_end], &new[start..new_end])
        {
            let (tag, old, new) = op.as_tag_tuple();
            let shift = |run: Range<usize>| run.start + start..run.end + start;
            runs.push((tag == DiffTag::Equal, shift(old), shift(new)));
        }
    }
    runs.push((true, old_end..old.len(), new_end..new.len()));
    runs
}
