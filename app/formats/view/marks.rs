//! The saved form of an appearance: the level, folds, focus, notes and source text.

use std::sync::Arc;

use cfgscope_ir::SourceFile;
use cfgscope_scene as scene;
use serde::{Deserialize, Serialize};

use crate::view::{self, NamedIn};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct OtherFunction {
    pub function: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    pub folds: Vec<SavedFold>,
    pub focus: Option<Focus>,
    pub notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gone_notes: Vec<GoneNote>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Level {
    /// The most that can be read in the window.
    Fitted,
    Outline,
    Summaries,
    Compact,
    Code,
}

/// A part of the outline that was opened or closed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Part {
    /// Its first block.
    block: String,
    /// How many parts around it start there too.
    rank: usize,
    open: bool,
    named_in: NamedIn,
}

/// Here and below, names with no `named_in` are those of the view's step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Fold")]
pub(super) struct SavedFold {
    label: String,
    blocks: Vec<String>,
    named_in: Option<NamedIn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Focus {
    block: String,
    radius: usize,
    named_in: Option<NamedIn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Note {
    block: String,
    /// For a note on an edge: which of the block's successors it leads to.
    successor: Option<usize>,
    text: String,
    named_in: Option<NamedIn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct GoneNote {
    /// In words, since the name may now be another block's.
    was_on: String,
    text: String,
}

/// A source file, under the name that the IR's debug information gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Source {
    name: String,
    directory: String,
    text: String,
}

impl Level {
    pub(super) fn of(level: Option<scene::Level>) -> Self {
        match level {
            None => Self::Fitted,
            Some(scene::Level::Outline) => Self::Outline,
            Some(scene::Level::Summary) => Self::Summaries,
            Some(scene::Level::Compact) => Self::Compact,
            Some(scene::Level::Code) => Self::Code,
        }
    }

    pub(super) fn restore(self) -> Option<scene::Level> {
        scene::Level::ALL.into_iter().find(|&level| Self::of(Some(level)) == self)
    }
}

impl Part {
    pub(super) fn of(view::PartChoice { block, version, rank, is_open }: view::PartChoice) -> Self {
        Self { block, rank, open: is_open, named_in: version }
    }

    pub(super) fn restore(self) -> view::PartChoice {
        let Self { block, rank, open, named_in } = self;
        view::PartChoice { block, version: named_in, rank, is_open: open }
    }
}

impl SavedFold {
    pub(super) fn of(view::NamedFold { label, blocks, version }: view::NamedFold) -> Self {
        Self { label, blocks, named_in: Some(version) }
    }

    pub(super) fn restore(self, usual: NamedIn) -> view::NamedFold {
        let version = self.named_in.unwrap_or(usual);
        view::NamedFold { label: self.label, blocks: self.blocks, version }
    }
}

impl Focus {
    pub(super) fn of(view::Focus { block, version, radius }: view::Focus) -> Self {
        Self { block, radius, named_in: Some(version) }
    }

    pub(super) fn restore(self, usual: NamedIn) -> view::Focus {
        let version = self.named_in.unwrap_or(usual);
        view::Focus { block: self.block, version, radius: self.radius }
    }
}

impl Note {
    pub(super) fn of(view::Note { spot, version, text }: view::Note) -> Self {
        let (block, successor) = match spot {
            view::Spot::Block(block) => (block, None),
            view::Spot::Edge { from, slot } => (from, Some(slot)),
        };
        Self { block, successor, text, named_in: Some(version) }
    }

    pub(super) fn restore(self, usual: NamedIn) -> view::Note {
        let spot = match self.successor {
            None => view::Spot::Block(self.block),
            Some(slot) => view::Spot::Edge { from: self.block, slot },
        };
        view::Note { spot, version: self.named_in.unwrap_or(usual), text: self.text }
    }
}

impl GoneNote {
    pub(super) fn of(scene::GoneNote { place, text }: scene::GoneNote) -> Self {
        Self { was_on: place, text }
    }

    pub(super) fn restore(self) -> scene::GoneNote {
        scene::GoneNote { place: self.was_on, text: self.text }
    }
}

impl Source {
    pub(super) fn of(source: &scene::SourceText) -> Self {
        let SourceFile { name, directory } = &source.file;
        Self {
            name: name.to_string(),
            directory: directory.to_string(),
            text: source.as_str().into(),
        }
    }

    pub(super) fn restore(self) -> Arc<scene::SourceText> {
        let file = SourceFile { name: self.name.into(), directory: self.directory.into() };
        scene::SourceText::new(file, &self.text)
    }
}
