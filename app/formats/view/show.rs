//! The saved form of each tab.

use cfgscope_passes::{Options, Pass, Replay, pointers};
use serde::{Deserialize, Serialize};

use crate::formats::Error;
use crate::view::tabs::{
    BehaviourTab, CapturesTab, ChangesTab, Graphs, PassTab, RunTab, SinceTab, SymbolsTab,
    UnwindTab, WaveTab,
};
use crate::view::{self, Mode};

/// Nothing here starts a tool: a view of LLVM's output holds that output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Show {
    Input,
    Pass {
        name: String,
        stop_after: Option<String>,
        replay: Option<String>,
        #[serde(default)]
        catchswitch_only: bool,
        #[serde(default)]
        flow: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        number_states: bool,
    },
    Changes,
    Since {
        step: usize,
    },
    Run {
        seed: u64,
        choices: String,
    },
    Wave {
        #[serde(default = "usual_threads")]
        threads: usize,
        #[serde(default)]
        graphs: Graphs,
        #[serde(default)]
        seed: u64,
        #[serde(default)]
        choices: String,
    },
    Throw {
        from: String,
        thrown: String,
    },
    Behaviour,
    Symbols {
        calls_only: bool,
        chosen: Option<String>,
    },
    Captures,
    Machine,
    Reduction {
        finding: String,
    },
}

fn usual_threads() -> usize {
    WaveTab::default().threads
}

impl Show {
    pub(super) fn of(mode: &Mode) -> Self {
        match mode.clone() {
            Mode::Input(_) => Self::Input,
            Mode::Pass(PassTab { pass, options }) => Self::Pass {
                name: pass.name().into(),
                stop_after: options.stop_after.map(Into::into),
                replay: options.replay.map(|replay| replay.name().into()),
                catchswitch_only: options.catchswitch_only,
                number_states: options.number_states,
                flow: options.pointer_mode == pointers::Mode::Flow,
            },
            Mode::Changes(_) | Mode::LlvmCheck(_) => Self::Changes,
            Mode::Since(SinceTab { step }) => Self::Since { step },
            Mode::Run(RunTab { seed, choices }) => Self::Run { seed, choices },
            Mode::Wave(WaveTab { threads, graphs, run: RunTab { seed, choices } }) => {
                Self::Wave { threads, graphs, seed, choices }
            }
            Mode::Unwind(UnwindTab { from, thrown }) => Self::Throw { from, thrown },
            Mode::Behaviour(_) => Self::Behaviour,
            Mode::Symbols(SymbolsTab { calls_only, chosen }) => {
                Self::Symbols { calls_only, chosen }
            }
            Mode::Machine(_) => Self::Machine,
            Mode::Captures(_) => Self::Captures,
            Mode::Reduce(tab) if tab.pipeline.is_empty() => {
                Self::Reduction { finding: tab.finding }
            }
            Mode::Reduce(_) => Self::Input,
        }
    }

    pub(super) fn mode(self) -> Result<Mode, Error> {
        Ok(match self {
            Self::Input => Mode::default(),
            Self::Pass { name, stop_after, replay, catchswitch_only, flow, number_states } => {
                let pass = named("pass", Pass::ALL, &name, Pass::name)?;
                let options = Options {
                    stop_after: stop_after
                        .map(|stop| named("phase", pass.stops(), &stop, |it| it))
                        .transpose()?,
                    replay: replay
                        .map(|bug| named("replay", Replay::ALL, &bug, Replay::name))
                        .transpose()?,
                    catchswitch_only,
                    number_states,
                    pointer_mode: if flow { pointers::Mode::Flow } else { pointers::Mode::Dxil },
                };
                Mode::Pass(PassTab { pass, options })
            }
            Self::Changes => Mode::Changes(ChangesTab),
            Self::Since { step } => Mode::Since(SinceTab { step }),
            Self::Run { seed, choices } => Mode::Run(RunTab { seed, choices }),
            Self::Wave { threads, graphs, seed, choices } => {
                Mode::Wave(WaveTab { threads, graphs, run: RunTab { seed, choices } })
            }
            Self::Throw { from, thrown } => Mode::Unwind(UnwindTab { from, thrown }),
            Self::Behaviour => Mode::Behaviour(BehaviourTab),
            Self::Symbols { calls_only, chosen } => {
                Mode::Symbols(SymbolsTab { calls_only, chosen })
            }
            Self::Machine => view::tabs::MachineTab.into(),
            Self::Captures => Mode::Captures(CapturesTab),
            Self::Reduction { finding } => {
                Mode::Reduce(view::tabs::ReduceTab { finding, ..Default::default() })
            }
        })
    }
}

pub(super) fn named<T: Copy>(
    what: &'static str,
    all: &[T],
    name: &str,
    name_of: impl Fn(T) -> &'static str,
) -> Result<T, Error> {
    let found = all.iter().copied().find(|it| name_of(*it) == name);
    found.ok_or_else(|| Error::Unknown { what, name: name.into() })
}
