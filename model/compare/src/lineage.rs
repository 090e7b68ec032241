//! Where a new block came from, and where a lost one went.

use cfgscope_ir::{Block, BlockId, ValueId};
use rustc_hash::FxHashMap;

use super::pairs::Matching;
use super::side::{Side, body, code, only_steers};
use super::values::stretches;

/// Blocks are named in the earlier version's ids.
pub(super) enum Birth {
    CloneOf(BlockId),
    SplitFrom(BlockId),
    Flow,
    New,
}

pub(super) struct Lineage<'a> {
    before: &'a Side<'a>,
    after: &'a Side<'a>,
    matching: &'a Matching,
    stretches: [Vec<Option<BlockId>>; 2],
    /// The earlier blocks by name, by contents and by body. Of several alike, the first.
    by_name: FxHashMap<&'a str, BlockId>,
    by_key: FxHashMap<u64, BlockId>,
}

impl<'a> Lineage<'a> {
    pub(super) fn new(before: &'a Side<'a>, after: &'a Side<'a>, matching: &'a Matching) -> Self {
        let (mut by_name, mut by_key) = (FxHashMap::default(), FxHashMap::default());
        for block in before.function.blocks() {
            by_name.entry(block.name.as_str()).or_insert(block.id);
            for key in clone_keys(before, block) {
                by_key.entry(key).or_insert(block.id);
            }
        }
        by_name.remove("");
        let stretches = [
            stretches(before, |block| matching.blocks.after(block)),
            stretches(after, |block| matching.blocks.before(block)),
        ];
        Self { before, after, matching, stretches, by_name, by_key }
    }

    pub(super) fn birth(&self, block: &Block) -> Birth {
        let source = |id| self.before.home(self.matching.values.before(id)?);
        let is_parent = |parent: &BlockId| {
            self.stretches[1][block.id.index()] == Some(*parent)
                || block.terminator().is_some_and(|inst| source(inst.id) == Some(*parent))
        };
        let name = block.name.as_str();
        if only_steers(block) && name.trim_end_matches(|c: char| c.is_ascii_digit()) == "Flow" {
            Birth::Flow
        } else if let Some(parent) = counterpart(block, source).filter(is_parent) {
            Birth::SplitFrom(parent)
        } else if let Some(original) = self.original(block) {
            Birth::CloneOf(original)
        } else if name.is_empty() && self.after.keys(block.id).is_flow {
            Birth::Flow
        } else {
            Birth::New
        }
    }

    /// The later block that took in a lost block's code.
    pub(super) fn merged_into(&self, block: &Block) -> Option<BlockId> {
        let destination = |id| self.after.home(self.matching.values.after(id)?);
        counterpart(block, destination).or(self.stretches[0][block.id.index()])
    }

    fn original(&self, block: &Block) -> Option<BlockId> {
        // Passes name a copy by adding to the name of its original, as in `join.for.catch`.
        let name = block.name.as_str();
        let stems =
            name.rmatch_indices('.').take(8).filter_map(|(dot, _)| self.by_name.get(&name[..dot]));
        let opcode =
            |block: &Block| block.terminator().map(|inst| (inst.opcode, inst.targets.len()));
        let is_alike = |original: &BlockId| {
            self.before.keys(*original).body == self.after.keys(block.id).body
                && opcode(self.before.block(*original)) == opcode(block)
                && !name.ends_with("crit_edge")
        };
        let by_key =
            || clone_keys(self.after, block).find_map(|key| self.by_key.get(&key).copied());
        stems.copied().find(is_alike).or_else(by_key)
    }
}

/// What a copy shares with its original, if the block has enough in it to tell.
fn clone_keys(side: &Side<'_>, block: &Block) -> impl Iterator<Item = u64> {
    let keys = side.keys(block.id);
    let is_telling = body(block).nth(1).is_some() || body(block).any(|inst| inst.call().is_some());
    let is_exit =
        block.successors().is_empty() && code(block).any(|inst| !inst.operands.is_empty());
    let shapes = code(block).filter(|inst| !inst.is_phi()).map(|inst| side.print(inst.id).shape);
    let shapes = (keys.body.is_some() || is_exit).then(|| super::ordered(shapes));
    [keys.body.map(|_| keys.contents), shapes, keys.body.filter(|_| is_telling)]
        .into_iter()
        .flatten()
}

/// The block on the other side that holds this one's terminator, or else most of its body.
fn counterpart(block: &Block, elsewhere: impl Fn(ValueId) -> Option<BlockId>) -> Option<BlockId> {
    block.terminator().and_then(|inst| elsewhere(inst.id)).or_else(|| {
        let first = body(block).find_map(|inst| elsewhere(inst.id))?;
        let there = body(block).filter(|inst| elsewhere(inst.id) == Some(first)).count();
        (2 * there >= body(block).count()).then_some(first)
    })
}
