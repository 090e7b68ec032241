//! A lesson: pages of text and questions, each about a view of some IR.

mod built_in;
mod content;
mod editing;
mod resolved;
mod show;

use std::collections::BTreeMap;

pub(crate) use built_in::{COURSE, built_in};
use cfgscope_passes::Overlay;
pub(crate) use resolved::ResolvedPage;
use serde::{Deserialize, Serialize};

use self::content::Content;
use self::show::Show;
use super::view::SavedView;
use super::{Error, is_default};
use crate::view::{Anchor, Expected, Miss, Target, prose};

/// Version 1 has only some of these fields, and its text is not Markdown.
const VERSION: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lesson {
    version: u32,
    pub title: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary: String,
    /// With `program` and `function`, what holds for each page that has no IR of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    ir: Option<Content>,
    #[serde(default, skip_serializing_if = "is_default")]
    program: Option<Content>,
    /// A raw name. With none, the function in which most happens.
    #[serde(default, skip_serializing_if = "is_default")]
    function: Option<String>,
    pub pages: Vec<Page>,
    /// Texts that pages share, by name. They are not looked for on disk.
    #[serde(default, skip_serializing_if = "is_default")]
    files: BTreeMap<String, String>,
    /// The file's name and text, for placing mistakes.
    #[serde(skip)]
    source: (String, String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Page {
    /// Markdown, as are the texts of a question.
    pub text: String,
    /// A module or a pass log.
    #[serde(default, skip_serializing_if = "is_default")]
    ir: Option<Content>,
    /// The earlier side of a comparison.
    #[serde(default, skip_serializing_if = "is_default")]
    before: Option<Content>,
    /// What the IR was compiled from.
    #[serde(default, skip_serializing_if = "is_default")]
    program: Option<Content>,
    /// The program's lines to mark, from 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lines: Vec<u32>,
    /// Whether the page opens on its tables, and not on its program.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tables: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    function: Option<String>,
    /// With neither this nor `view`, the input.
    #[serde(default, skip_serializing_if = "is_default")]
    show: Option<Show>,
    #[serde(default, skip_serializing_if = "is_default")]
    view: Option<SavedView>,
    /// With none, the step before the one that the question is about, or else the view's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Anchor>,
    #[serde(default, skip_serializing_if = "is_default")]
    overlays: Vec<String>,
    /// A block to select and bring into view.
    #[serde(default, skip_serializing_if = "is_default")]
    focus: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub question: Option<Question>,
}

/// It has one of `answer`, `click` and `choices`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Question {
    pub ask: String,
    /// The step that is played after the answer. With none, the page's own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub about: Option<Anchor>,
    /// What to click, as the trace has it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub answer: Option<Expected>,
    /// What to click, by name. Any one is right.
    #[serde(default, skip_serializing_if = "is_default")]
    pub click: Vec<Target>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub choices: Vec<Choice>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub explanation: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Choice {
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub right: bool,
    /// What to tell a learner who chooses it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub why: String,
}

impl Lesson {
    /// Checks what can be checked without running a pass.
    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let mut lesson =
            Self { source: (name.into(), text.into()), ..super::from_text(name, text, VERSION)? };
        if lesson.version < 2 {
            lesson.pages.iter_mut().for_each(Page::migrate_text);
        }
        lesson.version = VERSION;
        if lesson.pages.is_empty() {
            return Err(lesson.mistake(None, "pages", "at least one page"));
        }
        for (index, page) in lesson.pages.iter().enumerate() {
            page.check().map_err(|miss| lesson.mistake(Some(index), &miss.word, &miss.expected))?;
        }
        Ok(lesson)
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
    /// From version 1.
    fn migrate_text(&mut self) {
        let asked = self.question.iter_mut().flat_map(|it| [&mut it.ask, &mut it.explanation]);
        asked.chain([&mut self.text]).for_each(|text| *text = prose::as_markdown(text));
    }

    fn check(&self) -> Result<(), Miss> {
        let miss =
            |word: &str, expected: &str| Err(Miss { word: word.into(), expected: expected.into() });
        if let Some(unknown) = self.overlays.iter().find(|name| Overlay::from_name(name).is_none())
        {
            let known = Vec::from_iter(Overlay::ALL.iter().map(|it| it.name())).join(", ");
            return miss(&format!("\"{unknown}\""), &format!("an overlay: one of {known}"));
        }
        match (&self.view, self.question.as_ref().and_then(Question::lack)) {
            (Some(_), _) if self.show.is_some() => miss("view", "either `show` or `view`"),
            (Some(view), _) if view.has_ir() => {
                miss("view", "one with no IR, which the page gives")
            }
            (_, Some(lack)) => miss("question", &format!("one with {lack}")),
            _ => Ok(()),
        }
    }
}

impl Question {
    /// What it needs before it can be asked.
    pub(crate) fn lack(&self) -> Option<&'static str> {
        let ways = [self.answer.is_some(), !self.click.is_empty(), !self.choices.is_empty()];
        match ways.into_iter().filter(|&is_given| is_given).count() {
            0 => Some("an answer"),
            2.. => Some("only one of `answer`, `click` and `choices`"),
            _ if self.answer.is_some() && self.about.is_none() => Some("a step that it is `about`"),
            _ if self.choices.is_empty() => None,
            _ if self.choices.len() < 2 => Some("at least two choices"),
            _ if self.choices.iter().any(|it| it.text.trim().is_empty()) => {
                Some("text in every choice")
            }
            _ if !self.choices.iter().any(|choice| choice.right) => Some("a choice that is right"),
            _ => None,
        }
    }
}
