//! Pairs the blocks of two versions: first those that are unmistakable, then outward along edges
//! with ever weaker evidence. Each stage is one sort or one walk.

mod fragments;

use std::cmp::Reverse;

use cfgscope_ir::{BlockId, Name, ValueId};
use rustc_hash::FxHashSet;

use super::hash;
use super::pairs::{Pairs, Ties};
use super::side::{Side, body};

/// Among more neighbors than this, only those in the same position are weighed against each other.
const FEW: usize = 6;

type Key = fn(&Side<'_>, BlockId) -> Option<u64>;

const NAME: Key = |side, block| match &side.block(block).name {
    Name::Named(name) if !is_counted(name) => Some(hash(name)),
    _ => None,
};
const CONTEXT: Key = |side, block| Some(side.keys(block).context);
const CONTENTS: Key = |side, block| side.keys(block).body.map(|_| side.keys(block).contents);
const SHAPE: Key = |side, block| side.keys(block).body.map(|_| side.keys(block).shape);

/// Whether a pass made up the name, with a number that only tells when the block was added.
fn is_counted(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(stem, "Flow" | "NodeBlock" | "LeafBlock" | "irr.guard" | "loop.exit.guard")
}

/// Pairs the reachable blocks, if the two graphs are the same slot for slot.
pub(super) fn in_lockstep(before: &Side<'_>, after: &Side<'_>) -> Option<Pairs<BlockId>> {
    let mut pairs = Pairs::default();
    match (before.cfg.entry(), after.cfg.entry()) {
        (Some(old), Some(new)) => pairs.join(old, new),
        (old, new) => return (old == new).then_some(pairs),
    }
    let mut visited = 0;
    while let Some((old, new)) = pairs.nth(visited) {
        visited += 1;
        let (old, new) = (before.cfg.successors(old), after.cfg.successors(new));
        let agrees = |(old, new): (&BlockId, &BlockId)| {
            pairs.join(*old, *new);
            pairs.after(*old) == Some(*new)
        };
        if old.len() != new.len() || !std::iter::zip(old, new).all(agrees) {
            return None;
        }
    }
    Some(pairs)
}

/// Whether a name means the same block on both sides. It does through a pass, but not when each
/// version was named by counting, as with `bb7` or `if.then12`.
pub(super) fn names_agree(before: &Side<'_>, after: &Side<'_>) -> bool {
    let later_names: FxHashSet<u64> = keyed(after, NAME).map(|(_, name)| name).collect();
    let (mut kept, mut reused) = (0, 0);
    for (old, new) in Pairs::default().by_key(keyed(before, SHAPE), keyed(after, SHAPE), Ties::Skip)
    {
        match NAME(before, old).zip(NAME(after, new)) {
            Some((old, new)) if old == new => kept += 1,
            Some((old, _)) if later_names.contains(&old) => reused += 1,
            _ => {}
        }
    }
    reused <= kept / 8 || (reused == 1 && kept > 1)
}

pub(super) fn pair(
    before: &Side<'_>,
    after: &Side<'_>,
    known: Pairs<BlockId>,
    trusts_names: bool,
) -> Pairs<BlockId> {
    let known = fragments::with_namesakes(before, after, known);
    let mut matcher = Matcher { before, after, pairs: known, spread_to: 0 };
    if trusts_names {
        matcher.by(NAME, Ties::Skip);
    }
    for key in [CONTEXT, CONTENTS, SHAPE] {
        matcher.by(key, Ties::Skip);
    }
    if let Some((old, new)) = before.cfg.entry().zip(after.cfg.entry())
        && before.is_fragment == after.is_fragment
    {
        matcher.pairs.join(old, new);
    }
    matcher.spread_exactly();
    matcher.twins();
    matcher.by_shared_instructions();
    matcher.spread_by_likeness(0.5);
    matcher.in_layout_gaps(|side, block| side.keys(block).body);
    matcher.spread_by_likeness(0.01);
    matcher.in_layout_gaps(|side, block| Some(side.keys(block).shape));
    matcher.by(CONTENTS, Ties::InOrder);
    fragments::without_strangers(before, after, matcher.pairs)
}

fn keyed(side: &Side<'_>, key: Key) -> impl Iterator<Item = (BlockId, u64)> {
    side.cfg.blocks().iter().filter_map(move |block| Some((*block, key(side, *block)?)))
}

struct Matcher<'a> {
    before: &'a Side<'a>,
    after: &'a Side<'a>,
    pairs: Pairs<BlockId>,
    /// How many pairs have been searched for identical neighbors.
    spread_to: usize,
}

impl<'a> Matcher<'a> {
    fn by(&mut self, key: Key, ties: Ties) {
        self.pairs.join_by_key(keyed(self.before, key), keyed(self.after, key), ties);
    }

    fn neighbors(&self, old: BlockId, new: BlockId) -> [(&'a [BlockId], &'a [BlockId]); 2] {
        let (before, after) = (&self.before.cfg, &self.after.cfg);
        [
            (before.successors(old), after.successors(new)),
            (before.predecessors(old), after.predecessors(new)),
        ]
    }

    /// Pairs the identical neighbors of each pair.
    fn spread_exactly(&mut self) {
        while let Some((old, new)) = self.pairs.nth(self.spread_to) {
            self.spread_to += 1;
            let [successors, predecessors] = self.neighbors(old, new);
            for (old, new) in std::iter::zip(successors.0, successors.1) {
                if self.before.keys(*old).shape == self.after.keys(*new).shape {
                    self.pairs.join(*old, *new);
                }
            }
            for (olds, news) in [successors, predecessors] {
                let shapes = |side: &'a Side<'_>, blocks: &'a [BlockId]| {
                    blocks.iter().map(|block| (*block, side.keys(*block).shape))
                };
                self.pairs.join_by_key(
                    shapes(self.before, olds),
                    shapes(self.after, news),
                    Ties::Skip,
                );
            }
        }
    }

    /// Pairs blocks that look the same from all sides, one at a time, as each settles its neighbors.
    fn twins(&mut self) {
        let (before, after) = (keyed(self.before, CONTEXT), keyed(self.after, CONTEXT));
        for (old, new) in self.pairs.by_key(before, after, Ties::InOrder) {
            self.pairs.join(old, new);
            self.spread_exactly();
        }
        self.by(CONTEXT, Ties::InOrder);
    }

    /// Lets each instruction that occurs once on each side vote for its two blocks.
    fn by_shared_instructions(&mut self) {
        let expressions = |side: &Side<'_>| -> Vec<(ValueId, u64)> {
            let insts = side.function.blocks().flat_map(|block| body(block));
            insts.map(|inst| (inst.id, side.expression(inst.id))).collect()
        };
        let shared =
            Pairs::default().by_key(expressions(self.before), expressions(self.after), Ties::Skip);
        let homes = |(old, new)| self.before.home(old).zip(self.after.home(new));
        let mut votes: Vec<_> = shared.into_iter().filter_map(homes).collect();
        votes.sort_unstable();
        let mut tallies: Vec<_> = votes.chunk_by(PartialEq::eq).collect();
        tallies.sort_by_key(|tally| Reverse(tally.len()));
        tallies.into_iter().for_each(|tally| self.pairs.join(tally[0].0, tally[0].1));
    }

    /// Pairs the neighbors of each pair that are at least this much alike, the best first.
    fn spread_by_likeness(&mut self, least: f32) {
        let mut visited = 0;
        while let Some((old, new)) = self.pairs.nth(visited) {
            visited += 1;
            for (olds, news) in self.neighbors(old, new) {
                let mut candidates: Vec<_> = std::iter::zip(olds, news).collect();
                if olds.len().max(news.len()) <= FEW {
                    candidates
                        .extend(olds.iter().flat_map(|old| news.iter().map(move |new| (old, new))));
                }
                candidates.retain(|(old, new)| self.pairs.are_free(**old, **new));
                let mut scored: Vec<_> = candidates
                    .into_iter()
                    .map(|(old, new)| (self.likeness(*old, *new), *old, *new))
                    .collect();
                scored.sort_by(|a, b| b.0.total_cmp(&a.0));
                for (_, old, new) in scored.into_iter().take_while(|(score, ..)| *score >= least) {
                    self.pairs.join(old, new);
                }
            }
        }
    }

    /// The share of instructions, from 0 to 1, that have one of their kind in the other block.
    fn likeness(&self, old: BlockId, new: BlockId) -> f32 {
        let (old, new) = (self.before.keys(old), self.after.keys(new));
        let (fewer, more) = if old.kinds.len() < new.kinds.len() {
            (&old.kinds, &new.kinds)
        } else {
            (&new.kinds, &old.kinds)
        };
        let in_both = |run: &[u64]| {
            let first = more.partition_point(|kind| *kind < run[0]);
            more[first..].iter().take(run.len()).filter(|kind| **kind == run[0]).count()
        };
        let shared: usize = fewer.chunk_by(u64::eq).map(in_both).sum();
        let share = 2.0 * shared as f32 / (fewer.len() + more.len()).max(1) as f32;
        // A block that only passes control on is a poor match for one that does work.
        match (old.is_flow == new.is_flow, old.body.is_some() == new.body.is_some()) {
            (true, true) => share,
            (true, false) => share / 4.0,
            (false, _) if old.body.is_some() && new.body.is_some() => share,
            (false, _) => 0.0,
        }
    }

    fn in_layout_gaps(&mut self, key: Key) {
        let all = |side: &Side<'_>, is_before: bool| -> Vec<_> {
            let or_unique = |block| key(side, block).unwrap_or_else(|| hash((is_before, block)));
            side.cfg.blocks().iter().map(|block| (*block, or_unique(*block))).collect()
        };
        self.pairs.join_in_gaps(&all(self.before, true), &all(self.after, false));
    }
}
