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
}

impl Split {
    pub(crate) fn suiting(mode: &Mode) -> Self {
        if mode.has_two_runs() { Self::Rival } else { Self::Off }
    }
}
