//! The IR and the programs that a lesson's pages show.

use std::sync::Arc;

use cfgscope_ir::SourceFile;
use cfgscope_scene::SourceText;
use serde::{Deserialize, Serialize};

use super::{Lesson, Page};
use crate::document::Document;
use crate::formats::{Error, without_folders};
use crate::samples;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Content {
    Text(String),
    /// A built-in module's file name without `.ll`, or a built-in program's whole name.
    Sample(String),
    /// One of the lesson's `files`.
    File(String),
}

/// Pages with equal origins share a document.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Origin<'a> {
    pub ir: &'a Content,
    pub before: Option<&'a Content>,
    pub checked_against: Option<&'a str>,
}

impl Lesson {
    /// The page's own, or else the lesson's, unless the page has IR of its own.
    pub(super) fn inherited<'a, T>(
        page: &Page,
        own: &'a Option<T>,
        usual: &'a Option<T>,
    ) -> Option<&'a T> {
        own.as_ref().or(usual.as_ref().filter(|_| page.ir.is_none()))
    }

    pub(super) fn origin(&self, index: usize) -> Result<Origin<'_>, Error> {
        let page = &self.pages[index];
        let ir = Self::inherited(page, &page.ir, &self.ir);
        Ok(Origin {
            ir: ir
                .ok_or_else(|| self.mistake(Some(index), "Page", "`ir` here or in the lesson"))?,
            before: page.before.as_ref(),
            checked_against: page.view.as_ref().and_then(|view| view.checked_against.as_deref()),
        })
    }

    /// No tool is started: a log or a check against LLVM is stored as its text.
    pub(super) fn document(&self, index: usize) -> Result<Document, Error> {
        let Origin { ir, before, checked_against } = self.origin(index)?;
        let place = self.pages[index].ir.as_ref().and(Some(index));
        let find = |content: &Content, place| {
            let text = self.text_of(content, place, samples::modules())?;
            let name = match content {
                Content::Text(_) => format!("{}.ll", self.title),
                Content::Sample(name) => format!("{name}.ll"),
                Content::File(name) => without_folders(name).to_owned(),
            };
            Ok::<_, Error>((name, text.to_owned()))
        };
        let read = |(name, text)| {
            Document::from_text(name, text)
                .map_err(|error| self.mistake(place, "ir", &format!("IR. {error}")))
        };
        let (name, text) = find(ir, place)?;
        Ok(match (before.map(|it| find(it, Some(index))).transpose()?, checked_against) {
            (Some((_, ours)), Some(llvm)) => Document::of_llvm_check(&name, ours, llvm, text),
            (Some(before), None) => Document::pair(&read(before)?, &read((name, text))?),
            (None, _) => read((name, text))?,
        })
    }

    pub(super) fn program(
        &self,
        index: usize,
        content: &Content,
    ) -> Result<Arc<SourceText>, Error> {
        let place = self.pages[index].program.as_ref().and(Some(index));
        let text = self.text_of(content, place, samples::SOURCES.iter().copied())?;
        let file = SourceFile { name: content.program_name().into(), ..SourceFile::default() };
        Ok(SourceText::new(file, text))
    }

    pub(super) fn text_of<'a>(
        &'a self,
        content: &'a Content,
        page: Option<usize>,
        samples: impl Iterator<Item = (&'static str, &'static str)>,
    ) -> Result<&'a str, Error> {
        let (name, what, known): (_, _, Vec<(&str, &str)>) = match content {
            Content::Text(text) => return Ok(text),
            Content::Sample(name) => (name, "a sample", samples.collect()),
            Content::File(name) => {
                let files = self.files.iter().map(|(name, text)| (name.as_str(), text.as_str()));
                (name, "a name in `files`", files.collect())
            }
        };
        known.iter().find(|it| it.0 == name).map(|it| it.1).ok_or_else(|| {
            let expected = match Vec::from_iter(known.iter().map(|it| it.0)).join(", ") {
                names if names.is_empty() => what.to_owned(),
                names => format!("{what}: one of {names}"),
            };
            self.mistake(page, &format!("\"{name}\""), &expected)
        })
    }
}

impl Content {
    pub(super) fn program_name(&self) -> &str {
        match self {
            Self::Text(_) => "program",
            Self::Sample(name) | Self::File(name) => without_folders(name),
        }
    }
}
