//! A saved view: the IR itself and how it was being looked at, in one file.

use std::sync::Arc;

use cfgscope_ir::Name;
use cfgscope_passes::{Options, Overlay, Pass, Replay, pointers};
use cfgscope_scene::Style;
use serde::{Deserialize, Serialize};

use crate::document::{Document, Request};
use crate::view::{self, Look, Mode, View};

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
    #[serde(default)]
    folds: Vec<Fold>,
    focus: Option<Focus>,
    #[serde(default)]
    notes: Vec<Note>,
    pub camera: Option<Camera>,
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
    },
    Changes,
    Run {
        seed: u64,
        choices: String,
    },
    Behaviour,
    Symbols {
        calls_only: bool,
        chosen: Option<String>,
    },
    Captures,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Fold {
    label: String,
    blocks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Focus {
    block: String,
    radius: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Note {
    block: String,
    /// For a note on an edge: which of the block's successors it leads to.
    successor: Option<usize>,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Camera {
    pub x: f64,
    pub y: f64,
    pub zoom: f64,
}

impl SavedView {
    pub(crate) fn new(document: &Document, view: &View, camera: Option<Camera>) -> Self {
        let Look { overlays, style, compact, folds, focus, notes } = view.look.clone();
        let note = |view::Note { spot, text }| match spot {
            view::Spot::Block(block) => Note { block, successor: None, text },
            view::Spot::Edge { from, slot } => Note { block: from, successor: Some(slot), text },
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
            folds: folds
                .into_iter()
                .map(|view::Fold { label, blocks }| Fold { label, blocks })
                .collect(),
            focus: focus.map(|view::Focus { block, radius }| Focus { block, radius }),
            notes: notes.into_iter().map(note).collect(),
            camera,
            before: document.before().map(|before| before.module.source().to_owned()),
            ir: document
                .log()
                .map_or_else(|| document.source().module.source(), |log| log.text())
                .to_owned(),
        }
    }

    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, String> {
        super::from_text(name, text, VERSION)
    }

    pub(crate) fn to_text(&self) -> Result<String, String> {
        super::to_text(self)
    }

    pub(crate) fn restore(self) -> Result<(Arc<Document>, View), String> {
        let read =
            |text| Document::from_text(self.name.clone(), text).map_err(|error| error.to_string());
        let document = match self.before {
            Some(before) => Document::pair(&read(before)?, &read(self.ir)?),
            None => read(self.ir)?,
        };
        let note = |Note { block, successor, text }| match successor {
            None => view::Note { spot: view::Spot::Block(block), text },
            Some(slot) => view::Note { spot: view::Spot::Edge { from: block, slot }, text },
        };
        let overlay = |name: &String| named("overlay", Overlay::ALL, name, Overlay::name);
        let look = Look {
            overlays: self.overlays.iter().map(overlay).collect::<Result<_, _>>()?,
            style: if self.curved { Style::Curved } else { Style::Lanes },
            compact: self.compact,
            folds: self
                .folds
                .into_iter()
                .map(|Fold { label, blocks }| view::Fold { label, blocks })
                .collect(),
            focus: self.focus.map(|Focus { block, radius }| view::Focus { block, radius }),
            notes: self.notes.into_iter().map(note).collect(),
        };
        let function = self.function.map(|name| Name::from_spelling(name.into()));
        Ok((Arc::new(document), View { function, mode: self.show.mode()?, step: self.step, look }))
    }
}

impl Show {
    fn of(mode: &Mode) -> Self {
        match mode.clone() {
            Mode::Trace(Request::Input) => Self::Input,
            Mode::Trace(Request::Pass(pass, options)) => Self::Pass {
                name: pass.name().into(),
                stop_after: options.stop_after.map(Into::into),
                replay: options.replay.map(|replay| replay.name().into()),
                catchswitch_only: options.catchswitch_only,
                flow: options.pointer_mode == pointers::Mode::Flow,
            },
            Mode::Trace(_) => Self::Changes,
            Mode::Run { seed, choices } => Self::Run { seed, choices },
            Mode::Behaviour => Self::Behaviour,
            Mode::Symbols { calls_only, chosen } => Self::Symbols { calls_only, chosen },
            Mode::Captures => Self::Captures,
        }
    }

    fn mode(self) -> Result<Mode, String> {
        Ok(match self {
            Self::Input => Mode::default(),
            Self::Pass { name, stop_after, replay, catchswitch_only, flow } => {
                let pass = named("pass", Pass::ALL, &name, Pass::name)?;
                let mut options = Options::default();
                options.stop_after = stop_after
                    .map(|stop| named("phase", pass.stops(), &stop, |it| it))
                    .transpose()?;
                options.replay = replay
                    .map(|bug| named("replay", Replay::ALL, &bug, Replay::name))
                    .transpose()?;
                options.catchswitch_only = catchswitch_only;
                options.pointer_mode =
                    if flow { pointers::Mode::Flow } else { pointers::Mode::Dxil };
                Mode::Trace(Request::Pass(pass, options))
            }
            Self::Changes => Mode::Trace(Request::Changes),
            Self::Run { seed, choices } => Mode::Run { seed, choices },
            Self::Behaviour => Mode::Behaviour,
            Self::Symbols { calls_only, chosen } => Mode::Symbols { calls_only, chosen },
            Self::Captures => Mode::Captures,
        })
    }
}

fn named<T: Copy>(
    what: &str,
    all: &[T],
    name: &str,
    name_of: impl Fn(T) -> &'static str,
) -> Result<T, String> {
    let found = all.iter().copied().find(|it| name_of(*it) == name);
    found.ok_or_else(|| format!("The view uses the {what} \"{name}\", which this cfgscope lacks. A later version may have it."))
}
