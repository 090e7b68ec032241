//! Everything besides the trace and the step that a picture depends on.

use std::sync::Arc;

use cfgscope_annotations::{Annotations, Subject};
use cfgscope_diagram::Theme;
use cfgscope_ir::BlockId;
use cfgscope_layout::Style;

use super::Detail;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub theme: Theme,
    pub style: Style,
    /// Overlays and findings, drawn as well as the step's own facts.
    pub annotations: Arc<Annotations>,
    pub changes: Changes,
    /// Do not single out what the step is about.
    pub hides_subjects: bool,
    /// Show only PHIs, pads, terminators and marked lines.
    pub compact: bool,
    pub detail: Detail,
    /// Give the diagram the step's and the annotations' tables, which exports draw under the graph.
    pub tables: bool,
    /// Where folds overlap, the larger one wins.
    pub folds: Vec<Fold>,
    pub focus: Option<Focus>,
    pub callouts: Vec<Callout>,
    pub gone_notes: Vec<GoneNote>,
    /// Draw the function's lines of this file beside the graph.
    pub source: Option<Arc<super::SourceText>>,
}

/// Which differences a picture marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Changes {
    /// What this step did. What it removed is still there, struck through or ghosted.
    #[default]
    Step,
    /// What has been added or changed since that earlier step: the "after" of a pair.
    Since(usize),
    /// What will be removed or changed by that later step: the "before" of a pair.
    Until(usize),
    Unmarked,
}

/// Blocks drawn as one node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    pub label: String,
    pub blocks: Vec<BlockId>,
}

/// Show only what lies within `radius` edges of a block, in either direction. At a step that lacks
/// the block, its original or its nearest neighbour stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Focus {
    pub block: BlockId,
    pub radius: usize,
}

/// A user's note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callout {
    pub subject: Subject,
    pub text: String,
}

/// A user's note on something that the function no longer has. It is in every picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GoneNote {
    /// What it was on, such as `block %3`.
    pub place: String,
    pub text: String,
}

impl GoneNote {
    pub fn title(&self) -> String {
        format!("Note: the old {} is gone", self.place)
    }
}
