//! How a function is drawn, whatever the step.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfgscope_analysis::Coloring;
use cfgscope_annotations::{Annotations, Subject};
use cfgscope_diagram::{CURVED_LIMIT, Style};
use cfgscope_ir::{BlockId, Function, Name};
use cfgscope_passes::Overlay;
use cfgscope_scene::{self as scene, Callout, GoneNote, Level, SourceText};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::renumber;
use super::{NamedIn, Names, PartChoice, Spot};

/// Blocks go by their raw names. A name that a step does not have is passed over, except in a focus.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Appearance {
    pub overlays: BTreeSet<Overlay>,
    pub style: Style,
    pub compact: bool,
    /// In the window. With none, the most that can be read there.
    pub level: Option<Level>,
    pub parts: Vec<PartChoice>,
    pub folds: Vec<NamedFold>,
    pub focus: Option<Focus>,
    pub notes: Vec<Note>,
    pub gone_notes: Vec<GoneNote>,
    /// Source text that the user has asked to have in exports and saved views.
    pub source: Option<Arc<SourceText>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NamedFold {
    /// Any block that it names is named as in `version`.
    pub label: String,
    pub blocks: Vec<String>,
    pub version: NamedIn,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Focus {
    pub block: String,
    pub version: NamedIn,
    pub radius: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Note {
    pub spot: Spot,
    pub version: NamedIn,
    pub text: String,
}

/// A part of an appearance that belongs to one function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Fold(NamedFold),
    Part(PartChoice),
    Focus(Focus),
    Note(Note),
    Gone(GoneNote),
}

impl Mark {
    /// What is left of it without its blocks, or without its whole function if that is given.
    pub(crate) fn remains(&self, function: Option<&Name>) -> Option<Self> {
        let Note { spot, text, .. } = match self {
            Self::Fold(_) | Self::Part(_) | Self::Focus(_) => return None,
            Self::Gone(_) => return Some(self.clone()),
            Self::Note(note) => note,
        };
        let mut place = match spot {
            Spot::Block(block) => format!("block %{block}"),
            Spot::Edge { from, .. } => format!("edge from %{from}"),
        };
        place.extend(function.map(|name| format!(" of @{name}")));
        Some(Self::Gone(GoneNote { place, text: text.clone() }))
    }
}

impl NamedFold {
    /// One of an overlay's boxes.
    pub(crate) fn of_group(names: Names<'_>, overlay: &Annotations, index: usize) -> Self {
        Self::of(names, &overlay.groups[index].label, overlay.blocks_within(index))
    }

    pub(crate) fn of_funclet(names: Names<'_>, head: BlockId) -> Self {
        let (function, coloring) = (names.function(), Coloring::at(names.trace.step(names.step)));
        let blocks = function.blocks().map(|block| block.id);
        let members = blocks.filter(|id| coloring.colors(*id).contains(&head));
        Self::of(names, &format!("funclet {}", function.show_block(head)), members)
    }

    fn of(names: Names<'_>, label: &str, blocks: impl IntoIterator<Item = BlockId>) -> Self {
        let blocks = Vec::from_iter(blocks);
        let (version, home) = names.home_of(&blocks);
        let name = |id| home.block(id).name.raw().into_owned();
        let label = renumber(label, names.function(), home);
        Self { label, blocks: blocks.into_iter().map(name).collect(), version }
    }
}

impl Note {
    fn shares_spot(&self, other: &Self) -> bool {
        (&self.spot, self.version) == (&other.spot, other.version)
    }
}

impl Focus {
    pub(crate) fn on(names: Names<'_>, block: BlockId, radius: usize) -> Self {
        let (version, home) = names.home_of(&[block]);
        Self { block: home.block(block).name.raw().into_owned(), version, radius }
    }
}

impl Appearance {
    pub(crate) fn marks(&self) -> impl Iterator<Item = Mark> {
        (self.folds.iter().cloned().map(Mark::Fold))
            .chain(self.parts.iter().cloned().map(Mark::Part))
            .chain(self.focus.clone().map(Mark::Focus))
            .chain(self.notes.iter().cloned().map(Mark::Note))
            .chain(self.gone_notes.iter().cloned().map(Mark::Gone))
    }

    pub(crate) fn clear_marks(&mut self) {
        (self.folds, self.parts, self.focus, self.notes, self.gone_notes) = Default::default();
    }

    /// The first focus stays, and two notes on one spot become one.
    pub(crate) fn add_mark(&mut self, mark: Mark) {
        match mark {
            Mark::Fold(fold) => self.folds.push(fold),
            Mark::Part(part) => self.parts.push(part),
            Mark::Focus(focus) => _ = self.focus.get_or_insert(focus),
            Mark::Note(note) => match self.notes.iter_mut().find(|old| old.shares_spot(&note)) {
                Some(old) => old.text += &format!("\n{}", note.text),
                None => self.notes.push(note),
            },
            Mark::Gone(note) => self.gone_notes.push(note),
        }
    }

    /// The note on a subject's edge or block, or an empty one that would go there.
    pub(crate) fn note_on(&self, names: Names<'_>, subject: Subject) -> Option<Note> {
        let (spot, version) = names.spot_of(subject)?;
        let place = names.spot(&spot, version);
        let known = self.notes.iter().find(|note| names.spot(&note.spot, note.version) == place);
        Some(known.cloned().unwrap_or(Note { spot, version, text: String::new() }))
    }

    /// Replaces the note at its spot. An empty one removes it.
    pub(crate) fn set_note(&mut self, note: Note) {
        self.notes.retain(|old| !old.shares_spot(&note));
        self.notes.extend(Some(note).filter(|note| !note.text.trim().is_empty()));
    }

    /// The scene's options for one step, less the annotations.
    pub(super) fn options(&self, names: Names<'_>) -> scene::Options {
        let fold = |NamedFold { label, blocks, version }: &NamedFold| {
            let blocks = Vec::from_iter(blocks.iter().map(String::as_str));
            let blocks = names.blocks(&blocks, *version).into_iter();
            let (here, gone): (Vec<_>, _) = blocks.partition(|&id| names.function().contains(id));
            let here = with_added_blocks(names.function(), here, |id| names.is_added(id, *version));
            scene::Fold { label: names.reworded(label, *version), blocks: [here, gone].concat() }
        };
        let callout = |note: &Note| {
            let subject = names.spot(&note.spot, note.version)?;
            Some(Callout { subject, text: note.text.clone() })
        };
        scene::Options {
            style: self.style,
            compact: self.compact,
            folds: self.folds.iter().map(fold).collect(),
            focus: self.focus.as_ref().and_then(|focus| {
                let block = names.block_anywhere(&focus.block, focus.version)?;
                Some(scene::Focus { block, radius: focus.radius })
            }),
            callouts: self.notes.iter().filter_map(callout).collect(),
            gone_notes: self.gone_notes.clone(),
            ..scene::Options::default()
        }
    }
}

/// What to say when the curved style was asked for and lanes were drawn.
pub(crate) fn curved_refusal() -> String {
    format!(
        "The curved style is for up to {CURVED_LIMIT} blocks with no boxes around them, so this is drawn in lanes."
    )
}

/// Adds the blocks that a pass has put between two of these. Left outside a fold, they would seem
/// to form a loop with it.
pub(super) fn with_added_blocks(
    function: &Function,
    mut blocks: Vec<BlockId>,
    is_added: impl Fn(BlockId) -> bool,
) -> Vec<BlockId> {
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
