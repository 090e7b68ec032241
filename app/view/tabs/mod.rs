//! The tabs. A new one is a file here with a [`Tab`], and a line in `modes!`.

mod captures;
mod compare;
mod control;
mod machine;
mod pass;
mod reduce;
mod run;
mod symbols;
mod unwind;
mod wave;

use std::ops::Deref;
use std::sync::Arc;

use cfgscope_passes::{Activity, Options, Pass};
use cfgscope_trace::{Progress, Trace};

pub(crate) use self::captures::CapturesTab;
pub(crate) use self::compare::{BehaviourTab, ChangesTab, SinceTab};
pub(crate) use self::control::{Action, Control, ControlKind};
pub(crate) use self::machine::{MachineTab, MachineTimeline};
pub(crate) use self::pass::{InputTab, LlvmCheckTab, PassTab};
pub(crate) use self::reduce::ReduceTab;
pub(crate) use self::run::RunTab;
pub(crate) use self::symbols::SymbolsTab;
pub(crate) use self::unwind::UnwindTab;
pub(crate) use self::wave::{Graphs, WaveTab};
use super::steps::TabContent;
use crate::document::{Document, Error, FunctionId, Kind, Request};
use crate::host::Tools;

/// All that the window and the command line know of a tab. Its value holds its switches.
pub(crate) trait Tab {
    /// Modes with the same title share a place in the toolbar. One with none has no place.
    fn title(&self, kind: Kind) -> Option<&'static str>;

    /// The slow part, which runs off the window's thread.
    fn content(&self, input: &TabInput<'_>) -> Result<TabContent, Error>;

    /// From left to right.
    fn controls(&self, _document: &Document) -> Vec<Control> {
        Vec::new()
    }

    /// The document's trace that it shows, if it is one of those.
    fn request(&self) -> Option<Request> {
        None
    }

    fn function_choice(&self) -> FunctionChoice {
        FunctionChoice::Busiest
    }

    /// Steps that only lead up to an outcome open on it.
    fn opening_step(&self, _kind: Kind) -> usize {
        0
    }

    fn has_two_runs(&self) -> bool {
        false
    }

    /// Whether a picture of one of its runs would tell only half.
    fn exports_both_runs(&self) -> bool {
        false
    }

    /// The step to export if none is asked for, where that is neither the first nor the last.
    fn telling_step(&self, _trace: &Trace) -> Option<usize> {
        None
    }

    /// The mode once the user has picked this global, if that matters to it.
    fn choosing(&self, _symbol: &str) -> Option<Mode> {
        None
    }

    /// Its name for `export --view`, and what `--help` says of it.
    fn flag(&self) -> Option<(&'static str, &'static str)> {
        None
    }

    /// Whether `export`'s other flags ask for it, with no `--view`.
    fn is_implied_by(&self, _flags: &TabFlags) -> bool {
        false
    }

    /// The mode that those flags make of it, if it takes any.
    fn with_flags(&self, _flags: &TabFlags) -> Option<Mode> {
        None
    }
}

/// Each line gives a variant, its tab, and the forms in which the toolbar offers it.
macro_rules! modes {
    ($($variant:ident($tab:ty) = $offered:expr,)*) => {
        /// A tab, with its switches as they are set.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub(crate) enum Mode {
            $($variant($tab),)*
        }

        impl Mode {
            /// Every tab as it first opens, in the toolbar's order.
            pub(crate) fn all() -> Vec<Self> {
                let mut all = Vec::new();
                $(all.extend($offered.into_iter().map(Self::$variant));)*
                all
            }
        }

        impl Deref for Mode {
            type Target = dyn Tab;

            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$variant(tab) => tab,)*
                }
            }
        }

        $(impl From<$tab> for Mode {
            fn from(tab: $tab) -> Self {
                Self::$variant(tab)
            }
        })*
    };
}

modes! {
    Input(InputTab) = [],
    Pass(PassTab) = Pass::ALL.iter().copied().map(PassTab::of),
    LlvmCheck(LlvmCheckTab) = [],
    Wave(WaveTab) = [WaveTab::default()],
    Unwind(UnwindTab) = [UnwindTab::default()],
    Captures(CapturesTab) = [CapturesTab],
    Symbols(SymbolsTab) = [SymbolsTab::default()],
    Changes(ChangesTab) = [ChangesTab],
    Since(SinceTab) = [],
    Behaviour(BehaviourTab) = [BehaviourTab],
    Machine(MachineTab) = [MachineTab],
    Run(RunTab) = [RunTab::default()],
    Reduce(ReduceTab) = [ReduceTab::default()],
}

/// What a tab makes its steps of.
pub(crate) struct TabInput<'a> {
    pub document: &'a Arc<Document>,
    /// Always there, unless the tab is of the [whole module](FunctionChoice::WholeModule).
    pub function: Option<FunctionId>,
    pub tools: &'a Tools,
    pub progress: &'a Progress,
}

/// Which function a tab shows if the user names none.
#[derive(Clone, Copy)]
pub(crate) enum FunctionChoice {
    Busiest,
    MostActive(Activity),
    WholeModule,
}

/// The flags of `export` that set a tab's switches.
pub(crate) struct TabFlags {
    pub symbol: Option<String>,
    pub calls_only: bool,
    pub seed: u64,
    pub choices: Vec<String>,
    pub threads: Option<usize>,
    pub graphs: Option<Graphs>,
    pub from: Option<String>,
    pub thrown: Option<String>,
}

impl TabInput<'_> {
    fn id(&self) -> Result<FunctionId, Error> {
        self.function.map_or_else(|| self.document.busiest_function(&Request::Input), Ok)
    }

    fn trace(&self, request: &Request) -> Result<Trace, Error> {
        self.document.trace(self.id()?, request, self.tools, self.progress)
    }
}

impl Default for Mode {
    fn default() -> Self {
        InputTab.into()
    }
}

impl From<Request> for Mode {
    fn from(request: Request) -> Self {
        match request {
            Request::Input => InputTab.into(),
            Request::Pass(pass, options) => PassTab { pass, options }.into(),
            Request::Changes => ChangesTab.into(),
            Request::AgainstLlvm(pass, options) => LlvmCheckTab(PassTab { pass, options }).into(),
        }
    }
}

impl Mode {
    pub(crate) fn of_pass(pass: Pass) -> Self {
        PassTab::of(pass).into()
    }

    /// The pass whose steps are shown.
    pub(crate) fn pass(&self) -> Option<(Pass, Options)> {
        if let Self::Pass(PassTab { pass, options }) = self {
            Some((*pass, *options))
        } else {
            None
        }
    }

    pub(crate) fn starts_a_tool(&self) -> bool {
        matches!(self.request(), Some(Request::AgainstLlvm(..)))
    }

    pub(crate) fn default_function(&self, document: &Document) -> Result<FunctionId, Error> {
        let most_active = match self.function_choice() {
            FunctionChoice::MostActive(activity) => document.most_active(activity),
            FunctionChoice::Busiest | FunctionChoice::WholeModule => None,
        };
        let request = self.request().unwrap_or(Request::Input);
        most_active.map_or_else(|| document.busiest_function(&request), Ok)
    }
}
