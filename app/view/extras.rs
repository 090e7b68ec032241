//! What the window keeps around a view, and a saved view with it.

use std::collections::BTreeMap;

use cfgscope_ir::Name;
use serde::{Deserialize, Serialize};

use super::{Appearance, Mode, Pick};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WindowExtras {
    pub selection: Option<Pick>,
    /// With none, what suits the mode.
    pub split: Option<Split>,
    /// The folds, focus and notes of the functions that are not shown.
    pub other_appearances: BTreeMap<Name, Appearance>,
}

/// What the second canvas shows. Part of the saved view format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Split {
    #[default]
    Off,
    PreviousStep,
    Input,
    /// The last step.
    Result,
    /// The same step, with no overlays and nothing folded.
    Plain,
    /// The other run of a replay or of a behaviour comparison.
    Rival,
    /// One canvas, with only what the step changed.
    Changes,
    /// The same for all that has changed since the input.
    AllChanges,
}

impl Split {
    pub(crate) fn is_one_canvas(self) -> bool {
        matches!(self, Self::Off | Self::Changes | Self::AllChanges)
    }

    /// If only changes are shown, the step that those of this one start from.
    pub(crate) fn changes_since(self, step: usize) -> Option<usize> {
        match self {
            Self::Changes => Some(step.saturating_sub(1)),
            Self::AllChanges => Some(0),
            _ => None,
        }
    }

    pub(crate) fn suiting(mode: &Mode) -> Self {
        if mode.has_two_runs() { Self::Rival } else { Self::Off }
    }
}
