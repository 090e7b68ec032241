//! How a function is drawn, whatever the step.

use std::collections::BTreeSet;

use cfgscope_ir::{BlockId, Edge, Function, Origin};
use cfgscope_passes::{Overlay, Subject, Trace};
use cfgscope_scene::{self as scene, Callout, Style};
use rustc_hash::{FxHashMap, FxHashSet};

/// Blocks go by their raw names. A name that a step does not have is passed over, except in a focus.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Look {
    pub overlays: BTreeSet<Overlay>,
    pub style: Style,
    pub compact: bool,
    pub folds: Vec<Fold>,
    pub focus: Option<Focus>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fold {
    pub label: String,
    pub blocks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Focus {
    pub block: String,
    pub radius: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Note {
    pub spot: Spot,
    pub text: String,
}

/// What a note is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Spot {
    Block(String),
    Edge { from: String, slot: usize },
}

impl Fold {
    pub(crate) fn of(
        function: &Function,
        label: String,
        blocks: impl IntoIterator<Item = BlockId>,
    ) -> Self {
        Self {
            label,
            blocks: blocks
                .into_iter()
                .map(|id| function.block(id).name.raw().into_owned())
                .collect(),
        }
    }
}

impl Focus {
    /// The block of this name, whichever step has it.
    pub(crate) fn block_in(&self, trace: &Trace) -> Option<BlockId> {
        let (input, output) = (trace.input(), trace.output());
        let mut blocks = output.blocks().chain(input.blocks()).chain(output.blocks_since(input));
        blocks.find(|block| block.name.raw() == self.block).map(|block| block.id)
    }
}

impl Spot {
    /// An edge, or else the subject's block.
    pub(crate) fn of(function: &Function, subject: Subject) -> Option<Self> {
        let name = function.block(subject.block(function)?).name.raw().into_owned();
        Some(match subject {
            Subject::Edge(edge) => Self::Edge { from: name, slot: edge.slot },
            _ => Self::Block(name),
        })
    }
}

impl Look {
    pub(crate) fn note_at(&self, spot: &Spot) -> Option<&str> {
        self.notes.iter().find(|note| note.spot == *spot).map(|note| note.text.as_str())
    }

    /// Replaces the note at its spot. An empty one removes it.
    pub(crate) fn set_note(&mut self, note: Note) {
        self.notes.retain(|old| old.spot != note.spot);
        self.notes.extend(Some(note).filter(|note| !note.text.trim().is_empty()));
    }

    /// The scene's options for one step, less the annotations.
    pub(super) fn options(&self, trace: &Trace, step: usize) -> scene::Options {
        let function = &trace.step(step).function;
        let needs_names = !self.folds.is_empty() || self.focus.is_some() || !self.notes.is_empty();
        let blocks = function.blocks().take_while(|_| needs_names);
        let ids: FxHashMap<_, _> = blocks.map(|block| (block.name.raw(), block.id)).collect();
        let id = |name: &String| ids.get(name.as_str()).copied();
        let fold = |fold: &Fold| scene::Fold {
            label: fold.label.clone(),
            blocks: with_added_blocks(function, fold.blocks.iter().filter_map(id).collect()),
        };
        let callout = |note: &Note| {
            let subject = match &note.spot {
                Spot::Block(name) => Subject::Block(id(name)?),
                Spot::Edge { from, slot } => Subject::Edge(Edge { from: id(from)?, slot: *slot }),
            };
            Some(Callout { subject, text: note.text.clone() })
        };
        scene::Options {
            style: self.style,
            compact: self.compact,
            folds: self.folds.iter().map(fold).collect(),
            focus: self.focus.as_ref().and_then(|focus| {
                let block = id(&focus.block).or_else(|| focus.block_in(trace))?;
                Some(scene::Focus { block, radius: focus.radius })
            }),
            callouts: self.notes.iter().filter_map(callout).collect(),
            ..scene::Options::default()
        }
    }
}

/// Adds the blocks that a pass has put between two of these. Left outside a fold, they would seem
/// to form a loop with it.
fn with_added_blocks(function: &Function, mut blocks: Vec<BlockId>) -> Vec<BlockId> {
    let is_added = |id| matches!(function.block(id).origin, Origin::Step(_) | Origin::CloneOf(_));
    let mut seen: FxHashSet<BlockId> = blocks.iter().copied().collect();
    let mut sources: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
    let mut pending = blocks.clone();
    while let Some(block) = pending.pop() {
        for &next in function.block(block).successors() {
            sources.entry(next).or_default().push(block);
            pending.extend(Some(next).filter(|&it| is_added(it) && seen.insert(it)));
        }
    }
    let (mut inside, mut next): (FxHashSet<BlockId>, _) = (blocks.iter().copied().collect(), 0);
    while let Some(block) = blocks.get(next) {
        let sources = sources.remove(block).unwrap_or_default();
        blocks.extend(sources.into_iter().filter(|source| inside.insert(*source)));
        next += 1;
    }
    blocks
}
