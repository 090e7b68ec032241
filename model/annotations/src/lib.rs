//! The one vocabulary in which passes, overlays and findings point at things on the graph.

mod mask;

use std::sync::Arc;

use cfgscope_ids::BlockId;
pub use cfgscope_ids::Subject;
pub use mask::{Lane, Mask};
use smol_str::SmolStr;

/// What a mark means. Where two fall on one subject, the later variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tone {
    /// A quiet label, with no highlight.
    Info,
    /// Dimmed: about to disappear, or never reached.
    Ghost,
    Note,
    /// Can differ between a GPU's threads.
    Divergent,
    /// Supports what is in focus: a path, a use, a dominator.
    Evidence,
    Changed,
    Added,
    Removed,
    Focus,
    Warning,
    Error,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Annotations {
    pub marks: Vec<Mark>,
    pub groups: Vec<Group>,
    pub tables: Vec<Table>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mark {
    pub subject: Subject,
    pub tone: Tone,
    /// A word or two: after a value's line, as a block's chip, or beside an edge.
    pub label: Option<SmolStr>,
    /// A sentence, shown on hover.
    pub detail: Option<Arc<str>>,
    /// The threads of a wave, on a block or an edge.
    pub mask: Option<Mask>,
}

/// A box around blocks. A parent comes before its children.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    pub label: String,
    pub tone: Tone,
    /// An index into [`Annotations::groups`].
    pub parent: Option<usize>,
    /// The blocks that are in no child group.
    pub blocks: Vec<BlockId>,
}

/// State that is shown beside the graph, such as a worklist.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Table {
    pub title: String,
    /// Empty for a table with no header row.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    pub cells: Vec<String>,
    /// What a click on the row selects.
    pub subject: Option<Subject>,
    pub tone: Tone,
}

impl Mark {
    pub fn new(subject: impl Into<Subject>, tone: Tone) -> Self {
        Self { subject: subject.into(), tone, label: None, detail: None, mask: None }
    }

    #[must_use]
    pub fn label(self, label: impl Into<SmolStr>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    #[must_use]
    pub fn detail(self, detail: impl Into<Arc<str>>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    #[must_use]
    pub fn mask(self, mask: Mask) -> Self {
        Self { mask: Some(mask), ..self }
    }
}

impl Table {
    pub fn new(
        title: impl Into<String>,
        columns: &[&str],
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        let columns = columns.iter().map(|column| (*column).to_owned()).collect();
        Self { title: title.into(), columns, rows: rows.into_iter().collect() }
    }
}

impl Row {
    pub fn new(cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { cells: cells.into_iter().map(Into::into).collect(), subject: None, tone: Tone::Info }
    }

    #[must_use]
    pub fn about(self, subject: impl Into<Subject>) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    #[must_use]
    pub fn tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}

impl Annotations {
    /// Adds `other`. Boxes of two families could cross, so the first family of groups stays.
    pub fn merge(&mut self, other: Self) {
        self.marks.extend(other.marks);
        self.tables.extend(other.tables);
        if self.groups.is_empty() {
            self.groups = other.groups;
        }
    }

    /// All blocks of a group, those of its descendants included.
    pub fn blocks_within(&self, group: usize) -> Vec<BlockId> {
        let mut is_inside = Vec::with_capacity(self.groups.len());
        let mut blocks = Vec::new();
        for (index, candidate) in self.groups.iter().enumerate() {
            let inherits =
                candidate.parent.is_some_and(|parent| is_inside.get(parent) == Some(&true));
            is_inside.push(index == group || inherits);
            if is_inside[index] {
                blocks.extend(&candidate.blocks);
            }
        }
        blocks
    }
}
