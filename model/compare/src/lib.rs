//! Compares two versions of a function, or of a module.
//!
//! Blocks and values are matched by structure, and names only help where the two versions agree on
//! them. These never count as a difference: names, numbering, block layout, the order of PHIs and of
//! their entries, and debug information.

mod blocks;
mod changes;
mod decoration;
mod deeds;
mod edges;
mod fingerprint;
mod globals;
mod hash;
mod lineage;
mod marks;
mod modules;
mod pairs;
mod remark;
mod side;
mod statements;
mod timeline;
mod uses;
mod values;
mod vocabulary;

use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Function, Name, ValueId};
pub use edges::describe as describe_edge;
pub use hash::hash;
pub use modules::{
    Extent, FunctionPair, ModuleChange, ModuleChangeKind, ModuleComparison, is_exported,
    pair_functions,
};
use pairs::{Matching, Pairs};
pub use remark::with_remarks;
use side::Side;
pub use timeline::{TimelineBase, TimelineEntry, changes_at, is_silent_on, timeline};
pub use uses::altered_global;
pub use vocabulary::Vocabulary;

/// How much counts as a difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Strictness {
    #[default]
    Exact,
    /// For two implementations of one pass. Also ignores alignment, attributes, metadata, globals,
    /// `undef` for `poison`, and the order within a block of anything but calls, which follows
    /// LLVM's use lists.
    Lenient,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    matching: Matching,
    changes: Vec<Change>,
    has_same_graph: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub kind: ChangeKind,
    /// One sentence.
    pub message: String,
    /// The block concerned, as the later version names it if it is still there.
    pub block: Option<Name>,
    /// What changed, in the earlier version's ids. For a clone or a split, the block it came from.
    pub before: Option<Subject>,
    /// What changed, in the later version's ids. For a merge, the block that took the other in.
    pub after: Option<Subject>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ChangeKind {
    SignatureChanged,
    LayoutChanged,
    GlobalChanged,
    EntryChanged,
    BlockAdded,
    BlockCloned,
    BlockSplit,
    FlowBlockAdded,
    BlockRemoved,
    BlockMerged,
    EdgeAdded,
    EdgeRemoved,
    EdgeRetargeted,
    InstructionAdded,
    InstructionRemoved,
    InstructionChanged,
    InstructionMoved,
}

impl ChangeKind {
    /// As in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::SignatureChanged => "signature-changed",
            Self::LayoutChanged => "layout-changed",
            Self::GlobalChanged => "global-changed",
            Self::EntryChanged => "entry-changed",
            Self::BlockAdded => "block-added",
            Self::BlockCloned => "block-cloned",
            Self::BlockSplit => "block-split",
            Self::FlowBlockAdded => "flow-block-added",
            Self::BlockRemoved => "block-removed",
            Self::BlockMerged => "block-merged",
            Self::EdgeAdded => "edge-added",
            Self::EdgeRemoved => "edge-removed",
            Self::EdgeRetargeted => "edge-retargeted",
            Self::InstructionAdded => "instruction-added",
            Self::InstructionRemoved => "instruction-removed",
            Self::InstructionChanged => "instruction-changed",
            Self::InstructionMoved => "instruction-moved",
        }
    }
}

impl Comparison {
    /// Works on any two functions, valid or not. For many functions, see [`pair_functions`].
    pub fn of(before: &Function, after: &Function, strictness: Strictness) -> Self {
        Self::with(&Vocabulary::pair(before.module(), after.module()), before, after, strictness)
    }

    fn with(
        vocabularies: &[Vocabulary; 2],
        before: &Function,
        after: &Function,
        strictness: Strictness,
    ) -> Self {
        let mut this = Self::of_bodies(vocabularies, before, after, strictness);
        if strictness == Strictness::Exact {
            this.changes.extend(uses::changes(vocabularies, after, &this.matching));
        }
        this
    }

    fn of_bodies(
        vocabularies: &[Vocabulary; 2],
        before: &Function,
        after: &Function,
        strictness: Strictness,
    ) -> Self {
        let is_renamed = before.name() != after.name();
        let before = Side::new(before, &vocabularies[0], is_renamed, strictness);
        let after = Side::new(after, &vocabularies[1], is_renamed, strictness);
        let same_graph = blocks::in_lockstep(&before, &after);
        let has_same_graph = same_graph.is_some();
        let attempt = |known: Pairs<BlockId>, trusts_names: bool| {
            let blocks = blocks::pair(&before, &after, known, trusts_names);
            let matching = values::pair(&before, &after, blocks, trusts_names);
            let changes = changes::list(&before, &after, &matching, strictness);
            Self { matching, changes, has_same_graph }
        };
        // A copy is recognized with no guesswork, however misleading its names are.
        let is_alike = |(old, new)| before.keys(old).shape == after.keys(new).shape;
        let alike = same_graph.as_ref().filter(|pairs| pairs.iter().all(is_alike));
        if let Some(copy) = alike.map(|pairs| attempt(pairs.clone(), false)).filter(Self::is_same) {
            return copy;
        }
        let trusts_names = blocks::names_agree(&before, &after);
        let by_contents = attempt(Pairs::default(), trusts_names);
        // Where the graph is the same, contents that pair blocks otherwise may have misled.
        let is_disputed = |pairs: &Pairs<BlockId>| {
            pairs.iter().any(|(old, new)| by_contents.block_after(old) != Some(new))
        };
        match same_graph.filter(is_disputed).map(|pairs| attempt(pairs, trusts_names)) {
            Some(by_graph) if by_graph.changes.len() < by_contents.changes.len() => by_graph,
            _ => by_contents,
        }
    }

    /// The signature first, then block by block in the later layout, then the blocks that are gone,
    /// then what the function uses of the module.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    pub fn is_same(&self) -> bool {
        self.changes.is_empty()
    }

    /// Whether the reachable blocks and their edges are the same, whatever the blocks hold.
    pub fn has_same_graph(&self) -> bool {
        self.has_same_graph
    }

    /// The changes, counted in one sentence.
    pub fn summary(&self) -> String {
        marks::summary(&self.changes)
    }

    /// What a block of the earlier version became.
    pub fn block_after(&self, before: BlockId) -> Option<BlockId> {
        self.matching.blocks.after(before)
    }

    pub fn block_before(&self, after: BlockId) -> Option<BlockId> {
        self.matching.blocks.before(after)
    }

    pub fn value_before(&self, after: ValueId) -> Option<ValueId> {
        self.matching.values.before(after)
    }
}

/// Whether the blocks came with no `define`, as in the dump of a loop.
pub fn is_fragment(function: &Function) -> bool {
    function.global().is_fragment()
}

/// A hash of hashes in which their order does not count.
fn unordered(hashes: impl IntoIterator<Item = u64>) -> u64 {
    hashes.into_iter().fold(0, u64::wrapping_add)
}

pub(crate) fn ordered(hashes: impl IntoIterator<Item = u64>) -> u64 {
    hashes.into_iter().fold(0, |so_far, next| hash((so_far, next)))
}
