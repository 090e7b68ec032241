//! What to show of a document, and the pictures that come of it. The window, the command line,
//! saved views and lessons all describe a picture as a [`View`].

mod anchor;
mod appearance;
mod board;
mod candidates;
mod case;
mod detail;
mod drawing;
mod export;
mod extras;
mod fitted;
mod follow;
pub(crate) mod markdown;
mod mentions;
mod mistake;
mod names;
mod phases;
mod prepared;
pub(crate) mod prose;
mod source;
mod steps;
pub(crate) mod tabs;
mod target;

pub(crate) use anchor::{Anchor, Expected, Miss};
pub(crate) use appearance::{Appearance, Focus, Mark, NamedFold, Note, curved_refusal};
pub(crate) use board::BoardView;
pub(crate) use candidates::label;
pub(crate) use case::{Case, CaseError, CaseRequest};
use cfgscope_ir::Name;
pub(crate) use detail::{PartChoice, is_small};
pub(crate) use export::{
    Colors, ExportError, ExportOptions, Exported, FIT_SIDES, Form, Format, export, patch, png_note,
};
pub(crate) use extras::{Split, WindowExtras};
pub(crate) use follow::Follower;
pub(crate) use mentions::Absence;
pub(crate) use mistake::Asked;
pub(crate) use names::{NamedIn, Names, Pick, Spot, follow_edge};
pub(crate) use phases::Chapter;
pub(crate) use prepared::{Notice, PreparedView};
pub(crate) use source::StepSource;
pub(crate) use steps::Rival;
pub(crate) use tabs::{Action, Control, ControlKind, Mode};
pub(crate) use target::Target;

/// The last step, however many there are.
pub(crate) const LAST_STEP: usize = usize::MAX;

/// Plain data that names things as the IR does, so that it outlives a reload or an edit.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct View {
    /// With none, the function in which most happens.
    pub function: Option<Name>,
    pub mode: Mode,
    /// Any number past the end means the last step.
    pub step: usize,
    pub appearance: Appearance,
}
