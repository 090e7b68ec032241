//! What to show of a document, and the pictures that come of it. The window, the command line,
//! saved views and lessons all describe a picture as a [`View`].

mod anchor;
mod appearance;
mod diagrams;
mod export;
mod extras;
mod follow;
mod names;
mod phases;
mod prepared;
mod reel;

use cfgscope_ir::Name;
use cfgscope_passes::{Options, Pass};

pub(crate) use anchor::{Anchor, Expected, Miss};
pub(crate) use appearance::{Appearance, Focus, Mark, NamedFold, Note, curved_refusal};
pub(crate) use export::{Exported, Form, Format, export, png_note};
pub(crate) use extras::{Split, WindowExtras};
pub(crate) use follow::Follower;
pub(crate) use names::{NamedIn, Names, Pick, Spot, follow_edge};
pub(crate) use phases::Chapter;
pub(crate) use prepared::{Notice, PreparedView, default_function};
pub(crate) use reel::Rival;

use crate::document::{Kind, Request};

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Trace(Request),
    /// One run of the interpreter.
    Run {
        seed: u64,
        /// Chosen inputs, such as `%n=3`, separated by spaces or commas.
        choices: String,
    },
    /// A run on which the two versions of a pair differ.
    Behaviour,
    Symbols {
        calls_only: bool,
        /// The raw name of the symbol whose chain is shown.
        chosen: Option<String>,
    },
    Captures,
}

impl Default for Mode {
    fn default() -> Self {
        Self::Trace(Request::Input)
    }
}

impl Mode {
    pub(crate) fn of_pass(pass: Pass) -> Self {
        Self::Trace(Request::Pass(pass, Options::default()))
    }

    /// Where to start: at the outcome if the steps only lead up to it, or else at the beginning.
    pub(crate) fn opening_step(&self, kind: Kind) -> usize {
        match self {
            Self::Symbols { .. } | Self::Trace(Request::AgainstLlvm(..)) => LAST_STEP,
            Self::Trace(Request::Changes) if kind == Kind::Pair => LAST_STEP,
            _ => 0,
        }
    }

    /// The pass whose steps are shown.
    pub(crate) fn pass(&self) -> Option<(Pass, Options)> {
        match self {
            Self::Trace(Request::Pass(pass, options)) => Some((*pass, *options)),
            _ => None,
        }
    }
}
