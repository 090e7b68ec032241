//! Short names for the views that lessons use most.

use cfgscope_passes::{Options, Pass, Replay};
use serde::{Deserialize, Serialize};

use crate::view::Mode;
use crate::view::tabs::{CapturesTab, PassTab, SymbolsTab, UnwindTab};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Show {
    Input,
    Funclets,
    CatchretBug,
    Structurize,
    BackedgeBug,
    Pointers,
    PointerFlow,
    Captures,
    Symbols,
    Calls,
    /// The chain that keeps this symbol alive.
    Why(String),
    /// Funclet preparation, and then the numbering of states.
    States,
    Throw {
        #[serde(default)]
        from: String,
        #[serde(default, rename = "type")]
        thrown: String,
    },
}

impl Show {
    pub(super) fn mode(&self) -> Mode {
        let mut options = Options::default();
        let symbols = |calls_only, chosen| Mode::Symbols(SymbolsTab { calls_only, chosen });
        let pass = match self {
            Self::Input => return Mode::default(),
            Self::Captures => return Mode::Captures(CapturesTab),
            Self::Symbols => return symbols(false, None),
            Self::Calls => return symbols(true, None),
            Self::Why(symbol) => return symbols(false, Some(symbol.clone())),
            Self::Throw { from, thrown } => {
                return Mode::Unwind(UnwindTab { from: from.clone(), thrown: thrown.clone() });
            }
            Self::States => {
                options.number_states = true;
                Pass::Funclets
            }
            Self::Funclets => Pass::Funclets,
            Self::Structurize => Pass::Structurize,
            Self::Pointers => Pass::Pointers,
            Self::CatchretBug => options.replay.insert(Replay::Catchret).pass(),
            Self::BackedgeBug => options.replay.insert(Replay::Backedge).pass(),
            Self::PointerFlow => {
                options.pointer_mode = cfgscope_passes::pointers::Mode::Flow;
                Pass::Pointers
            }
        };
        Mode::Pass(PassTab { pass, options })
    }
}
