//! A saved view: the IR itself and how it was shown, in one file.

use std::sync::Arc;

use cfgscope_diagram::Style;
use cfgscope_ir::{Name, SourceFile};
use cfgscope_passes::{Options, Overlay, Pass, Replay, pointers};
use cfgscope_scene as scene;
use serde::{Deserialize, Serialize};

use super::Error;
use crate::document::Document;
use crate::view::tabs::{
    BehaviourTab, CapturesTab, ChangesTab, PassTab, RunTab, SinceTab, SymbolsTab, UnwindTab,
};
use crate::view::{self, Appearance, Mode, NamedIn, Pick, Split, View, WindowExtras};

const VERSION: u32 = 1;

/// These types mirror those of [`view`], so that those are free to change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "View")]
pub(crate) struct SavedView {
    version: u32,
    /// The file that the IR came from.
    name: String,
    /// As IR spells it, without the `@`.
    function: Option<String>,
    show: Show,
    #[serde(default)]
    step: usize,
    #[serde(default)]
    overlays: Vec<String>,
    #[serde(default)]
    curved: bool,
    #[serde(default)]
    compact: bool,
    /// A view with none is from before there were levels, and its camera looks at the full code.
    #[serde(default)]
    level: Option<Level>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part>,
    #[serde(default)]
    folds: Vec<SavedFold>,
    focus: Option<Focus>,
    #[serde(default)]
    notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    gone_notes: Vec<GoneNote>,
    #[serde(default)]
    other_functions: Vec<OtherFunction>,
    selection: Option<Pick>,
    split: Option<Split>,
    pub camera: Option<Camera>,
    /// Where `before` is our result and `ir` is LLVM's: its version and command.
    checked_against: Option<String>,
    /// Only if the user asked for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    source: Option<Source>,
    /// The earlier module of a comparison.
    before: Option<String>,
    /// A module, or a whole pass log.
    ir: String,
}

/// Nothing here starts a tool: a view of LLVM's output holds that output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Show {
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct OtherFunction {
    function: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part>,
    folds: Vec<SavedFold>,
    focus: Option<Focus>,
    notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    gone_notes: Vec<GoneNote>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Level {
    /// The most that can be read in the window.
    Fitted,
    Outline,
    Summaries,
    Compact,
    Code,
}

/// A part of the outline that was opened or closed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Part {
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
struct SavedFold {
    label: String,
    blocks: Vec<String>,
    named_in: Option<NamedIn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Focus {
    block: String,
    radius: usize,
    named_in: Option<NamedIn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Note {
    block: String,
    /// For a note on an edge: which of the block's successors it leads to.
    successor: Option<usize>,
    text: String,
    named_in: Option<NamedIn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct GoneNote {
    /// In words, since the name may now be another block's.
    was_on: String,
    text: String,
}

/// A source file, under the name that the IR's debug information gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Source {
    name: String,
    directory: String,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Camera {
    pub x: f64,
    pub y: f64,
    pub zoom: f64,
}

impl SavedView {
    pub(crate) fn new(
        document: &Document,
        view: &View,
        extras: WindowExtras,
        camera: Option<Camera>,
    ) -> Self {
        let Appearance {
            overlays,
            style,
            compact,
            level,
            parts,
            folds,
            focus,
            notes,
            gone_notes,
            source,
        } = view.appearance.clone();
        let other = |(name, appearance): (Name, Appearance)| OtherFunction {
            function: name.to_string(),
            parts: appearance.parts.into_iter().map(Part::of).collect(),
            folds: appearance.folds.into_iter().map(SavedFold::of).collect(),
            focus: appearance.focus.map(Focus::of),
            notes: appearance.notes.into_iter().map(Note::of).collect(),
            gone_notes: appearance.gone_notes.into_iter().map(GoneNote::of).collect(),
        };
        Self {
            version: VERSION,
            // The folders on the writer's machine are nobody else's business.
            name: document.name().rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
            function: view.function.as_ref().map(Name::to_string),
            show: Show::of(&view.mode),
            step: view.step,
            overlays: overlays.iter().map(|overlay| overlay.name().to_owned()).collect(),
            curved: style == Style::Curved,
            compact,
            level: Some(Level::of(level)),
            parts: parts.into_iter().map(Part::of).collect(),
            folds: folds.into_iter().map(SavedFold::of).collect(),
            focus: focus.map(Focus::of),
            notes: notes.into_iter().map(Note::of).collect(),
            gone_notes: gone_notes.into_iter().map(GoneNote::of).collect(),
            other_functions: extras
                .other_appearances
                .into_iter()
                .filter(|(_, appearance)| appearance.marks().next().is_some())
                .map(other)
                .collect(),
            selection: extras.selection,
            split: extras.split,
            camera,
            checked_against: document.checked_against().map(Into::into),
            source: source.as_deref().map(Source::of),
            before: document.companion().map(|before| before.module.source().to_owned()),
            ir: (document.machine_text().or(document.log().map(|log| log.text())))
                .unwrap_or_else(|| document.source().module.source())
                .to_owned(),
        }
    }

    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, Error> {
        super::from_text(name, text, VERSION)
    }

    pub(crate) fn to_text(&self) -> Result<String, Error> {
        super::to_text(self)
    }

    pub(crate) fn restore(self) -> Result<(Arc<Document>, View, WindowExtras), Error> {
        let read = |text| Document::from_text(self.name.clone(), text);
        let document = match (self.before, &self.checked_against) {
            (Some(ours), Some(llvm)) => Document::of_llvm_check(&self.name, ours, llvm, self.ir),
            (Some(before), None) => Document::pair(&read(before)?, &read(self.ir)?),
            (None, _) => read(self.ir)?,
        };
        let version = if matches!(self.show, Show::Changes | Show::Since { .. }) {
            NamedIn::Step(self.step)
        } else {
            NamedIn::Latest
        };
        let marked = |folds: Vec<SavedFold>,
                      focus: Option<Focus>,
                      notes: Vec<Note>,
                      gone: Vec<GoneNote>| Appearance {
            folds: folds.into_iter().map(|fold| fold.restore(version)).collect(),
            focus: focus.map(|focus| focus.restore(version)),
            notes: notes.into_iter().map(|note| note.restore(version)).collect(),
            gone_notes: gone.into_iter().map(GoneNote::restore).collect(),
            ..Appearance::default()
        };
        let overlay = |name: &String| named("overlay", Overlay::ALL, name, Overlay::name);
        let appearance = Appearance {
            overlays: self.overlays.iter().map(overlay).collect::<Result<_, _>>()?,
            style: if self.curved { Style::Curved } else { Style::Lanes },
            compact: self.compact,
            level: self.level.map_or(self.camera.map(|_| scene::Level::Code), Level::restore),
            parts: self.parts.into_iter().map(Part::restore).collect(),
            source: self.source.map(Source::restore),
            ..marked(self.folds, self.focus, self.notes, self.gone_notes)
        };
        let name = |spelling: String| Name::from_spelling(spelling.into());
        let other = |it: OtherFunction| {
            let parts = it.parts.into_iter().map(Part::restore).collect();
            (
                name(it.function),
                Appearance { parts, ..marked(it.folds, it.focus, it.notes, it.gone_notes) },
            )
        };
        let other_appearances = self.other_functions.into_iter().map(other).collect();
        let extras =
            WindowExtras { selection: self.selection, split: self.split, other_appearances };
        let (function, mode) = (self.function.map(name), self.show.mode()?);
        Ok((Arc::new(document), View { function, mode, step: self.step, appearance }, extras))
    }
}

impl Level {
    fn of(level: Option<scene::Level>) -> Self {
        match level {
            None => Self::Fitted,
            Some(scene::Level::Outline) => Self::Outline,
            Some(scene::Level::Summary) => Self::Summaries,
            Some(scene::Level::Compact) => Self::Compact,
            Some(scene::Level::Code) => Self::Code,
        }
    }

    fn restore(self) -> Option<scene::Level> {
        scene::Level::ALL.into_iter().find(|&level| Self::of(Some(level)) == self)
    }
}

impl Part {
    fn of(view::PartChoice { block, version, rank, is_open }: view::PartChoice) -> Self {
        Self { block, rank, open: is_open, named_in: version }
    }

    fn restore(self) -> view::PartChoice {
        let Self { block, rank, open, named_in } = self;
        view::PartChoice { block, version: named_in, rank, is_open: open }
    }
}

impl SavedFold {
    fn of(view::NamedFold { label, blocks, version }: view::NamedFold) -> Self {
        Self { label, blocks, named_in: Some(version) }
    }

    fn restore(self, usual: NamedIn) -> view::NamedFold {
        let version = self.named_in.unwrap_or(usual);
        view::NamedFold { label: self.label, blocks: self.blocks, version }
    }
}

impl Focus {
    fn of(view::Focus { block, version, radius }: view::Focus) -> Self {
        Self { block, radius, named_in: Some(version) }
    }

    fn restore(self, usual: NamedIn) -> view::Focus {
        let version = self.named_in.unwrap_or(usual);
        view::Focus { block: self.block, version, radius: self.radius }
    }
}

impl Note {
    fn of(view::Note { spot, version, text }: view::Note) -> Self {
        let (block, successor) = match spot {
            view::Spot::Block(block) => (block, None),
            view::Spot::Edge { from, slot } => (from, Some(slot)),
        };
        Self { block, successor, text, named_in: Some(version) }
    }

    fn restore(self, usual: NamedIn) -> view::Note {
        let spot = match self.successor {
            None => view::Spot::Block(self.block),
            Some(slot) => view::Spot::Edge { from: self.block, slot },
        };
        view::Note { spot, version: self.named_in.unwrap_or(usual), text: self.text }
    }
}

impl GoneNote {
    fn of(scene::GoneNote { place, text }: scene::GoneNote) -> Self {
        Self { was_on: place, text }
    }

    fn restore(self) -> scene::GoneNote {
        scene::GoneNote { place: self.was_on, text: self.text }
    }
}

impl Source {
    fn of(source: &scene::SourceText) -> Self {
        let SourceFile { name, directory } = &source.file;
        Self {
            name: name.to_string(),
            directory: directory.to_string(),
            text: source.as_str().into(),
        }
    }

    fn restore(self) -> Arc<scene::SourceText> {
        let file = SourceFile { name: self.name.into(), directory: self.directory.into() };
        scene::SourceText::new(file, &self.text)
    }
}

impl Show {
    fn of(mode: &Mode) -> Self {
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

    fn mode(self) -> Result<Mode, Error> {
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

fn named<T: Copy>(
    what: &'static str,
    all: &[T],
    name: &str,
    name_of: impl Fn(T) -> &'static str,
) -> Result<T, Error> {
    let found = all.iter().copied().find(|it| name_of(*it) == name);
    found.ok_or_else(|| Error::Unknown { what, name: name.into() })
}
