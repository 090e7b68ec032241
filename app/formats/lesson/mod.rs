//! A lesson: pages of text and questions about one piece of IR.

mod built_in;
mod resolved;

pub(crate) use built_in::built_in;
use cfgscope_passes::{Options, Overlay, Pass, Replay};
pub(crate) use resolved::ResolvedPage;
use serde::Deserialize;

use super::Error;
use crate::document::Input;
use crate::samples;
use crate::view::tabs::{CapturesTab, PassTab, SymbolsTab, UnwindTab};
use crate::view::{Anchor, Expected, Mode};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lesson {
    version: u32,
    pub title: String,
    #[serde(default)]
    pub summary: String,
    ir: Ir,
    /// A raw name. With none, the function in which most happens.
    function: Option<String>,
    pub pages: Vec<Page>,
    /// The file's name and text, for placing mistakes.
    #[serde(skip)]
    source: (String, String),
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
enum Ir {
    Text(String),
    /// A built-in sample's file name, without `.ll`.
    Sample(String),
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Page {
    pub text: String,
    /// Other IR than the lesson's, for this page alone.
    ir: Option<Ir>,
    show: Show,
    /// With none, the step before the one that the question is about, or else the start.
    at: Option<Anchor>,
    #[serde(default)]
    overlays: Vec<String>,
    /// A block to select and bring into view.
    focus: Option<String>,
    pub question: Option<Question>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
enum Show {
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

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Question {
    pub ask: String,
    pub about: Anchor,
    pub answer: Expected,
    #[serde(default)]
    pub explanation: String,
}

impl Lesson {
    /// Checks what can be checked without running a pass.
    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let lesson =
            Self { source: (name.into(), text.into()), ..super::from_text(name, text, VERSION)? };
        if lesson.pages.is_empty() {
            return Err(lesson.mistake(None, "pages", "at least one page"));
        }
        for (index, page) in lesson.pages.iter().enumerate() {
            if let Some(unknown) =
                page.overlays.iter().find(|name| Overlay::from_name(name).is_none())
            {
                let known =
                    Vec::from_iter(Overlay::ALL.iter().map(|overlay| overlay.name())).join(", ");
                return Err(lesson.mistake(
                    Some(index),
                    &format!("\"{unknown}\""),
                    &format!("an overlay: one of {known}"),
                ));
            }
        }
        Ok(lesson)
    }

    /// The IR of the page, if it has its own, or else the lesson's.
    fn input_of(&self, page: usize) -> Result<Input, Error> {
        let own = self.pages[page].ir.as_ref();
        match own.unwrap_or(&self.ir) {
            Ir::Text(text) => {
                Ok(Input::Text { name: format!("{}.ll", self.title), text: text.clone() })
            }
            Ir::Sample(name) => samples::ALL
                .iter()
                .find(|it| it.name == name)
                .map(samples::Sample::input)
                .ok_or_else(|| {
                    let known =
                        Vec::from_iter(samples::ALL.iter().map(|sample| sample.name)).join(", ");
                    self.mistake(
                        own.and(Some(page)),
                        &format!("\"{name}\""),
                        &format!("a sample: one of {known}"),
                    )
                }),
        }
    }

    /// The lesson's function, unless the page has IR of its own.
    fn function_of(&self, page: usize) -> Option<&str> {
        self.function.as_deref().filter(|_| self.pages[page].ir.is_none())
    }

    /// A message on the line where `word` first stands, in the given page if there is one.
    fn mistake(&self, page: Option<usize>, word: &str, expected: &str) -> Error {
        let (name, text) = &self.source;
        let start =
            page.and_then(|page| text.match_indices("Page(").nth(page)).map_or(0, |(at, _)| at);
        let at = start + text[start..].find(word).unwrap_or(0);
        let line = text[..at].matches('\n').count() + 1;
        Error::Mistake { name: name.clone(), line, word: word.into(), expected: expected.into() }
    }
}

impl Page {
    fn overlays(&self) -> impl Iterator<Item = Overlay> {
        self.overlays.iter().filter_map(|name| Overlay::from_name(name))
    }

    fn mode(&self) -> Mode {
        let mut options = Options::default();
        let symbols = |calls_only, chosen| Mode::Symbols(SymbolsTab { calls_only, chosen });
        let pass = match &self.show {
            Show::Input => return Mode::default(),
            Show::Captures => return Mode::Captures(CapturesTab),
            Show::Symbols => return symbols(false, None),
            Show::Calls => return symbols(true, None),
            Show::Why(symbol) => return symbols(false, Some(symbol.clone())),
            Show::Throw { from, thrown } => {
                return Mode::Unwind(UnwindTab { from: from.clone(), thrown: thrown.clone() });
            }
            Show::States => {
                options.number_states = true;
                Pass::Funclets
            }
            Show::Funclets => Pass::Funclets,
            Show::Structurize => Pass::Structurize,
            Show::Pointers => Pass::Pointers,
            Show::CatchretBug => options.replay.insert(Replay::Catchret).pass(),
            Show::BackedgeBug => options.replay.insert(Replay::Backedge).pass(),
            Show::PointerFlow => {
                options.pointer_mode = cfgscope_passes::pointers::Mode::Flow;
                Pass::Pointers
            }
        };
        Mode::Pass(PassTab { pass, options })
    }
}
