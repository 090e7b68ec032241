//! Finds a lesson's anchors in the real traces.

use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_diagram::Item;
use cfgscope_trace::Progress;

use super::{Lesson, Page};
use crate::document::{Document, Input};
use crate::formats::Error;
use crate::host::Tools;
use crate::view::{Appearance, Miss, PreparedView, View};

/// What a page shows, and the answers to its question.
pub(crate) struct ResolvedPage {
    pub document: Arc<Document>,
    pub view: View,
    pub focus: Option<Item>,
    /// The step that the question is about.
    pub reveal: usize,
    pub answers: Vec<Item>,
}

impl Lesson {
    /// Runs each page's pass, so that any mistake in the lesson is reported before it starts.
    pub(crate) fn resolved_pages(
        &self,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Vec<ResolvedPage>, Error> {
        // Pages on one text share a document, so that going from one to the next is animated.
        let mut documents: Vec<(Input, Arc<Document>)> = Vec::new();
        let mut resolved_pages = Vec::new();
        for (index, page) in self.pages.iter().enumerate() {
            let input = self.input_of(index)?;
            let document = match documents.iter().find(|(known, _)| *known == input) {
                Some((_, document)) => document.clone(),
                None => {
                    let document = Document::open(input.clone(), tools, progress)
                        .map_err(|error| self.mistake(None, "ir", &format!("IR. {error}")))?;
                    documents.push_mut((input, Arc::new(document))).1.clone()
                }
            };
            let function = self.function_of(index).map(|name| match document.find_function(name) {
                Ok(id) => Ok(&document.function(id).name),
                Err(error) => {
                    Err(self.mistake(None, &format!("\"{name}\""), &format!("a function. {error}")))
                }
            });
            let on_page = |word: &str, expected: &str| self.mistake(Some(index), word, expected);
            let prepared = PreparedView::build(
                &document,
                function.transpose()?,
                &page.mode(),
                tools,
                progress,
            )
            .map_err(|error| on_page("show", &format!("something to show. {error}")))?;
            resolved_pages.push(
                ResolvedPage::of(page, &prepared)
                    .map_err(|miss| on_page(&miss.word, &miss.expected))?,
            );
        }
        Ok(resolved_pages)
    }
}

impl ResolvedPage {
    fn of(page: &Page, prepared: &PreparedView) -> Result<Self, Miss> {
        let question = page.question.as_ref();
        let reveal = question.map_or(Ok(0), |question| prepared.find(&question.about))?;
        let step = page.at.as_ref().map_or(Ok(reveal.saturating_sub(1)), |at| prepared.find(at))?;
        let answers = question.map_or(Vec::new(), |it| prepared.answers(step, reveal, it.answer));
        if let Some(question) = question.filter(|_| answers.is_empty()) {
            let expected = "a kind of answer that this step is about".into();
            return Err(Miss { word: format!("{:?}", question.answer), expected });
        }
        let focus = page.focus.as_ref().map(|name| {
            let block =
                prepared.trace().and_then(|trace| trace.step(step).function.block_named(name));
            block.map(|block| Subject::Block(block).into()).ok_or_else(|| Miss {
                word: format!("\"{name}\""),
                expected: "a block of this step".into(),
            })
        });
        let function = prepared.function.map(|id| prepared.document.function(id).name.clone());
        let appearance =
            Appearance { overlays: page.overlays().collect(), ..Appearance::default() };
        Ok(Self {
            document: prepared.document.clone(),
            view: View { function, mode: page.mode(), step, appearance },
            focus: focus.transpose()?,
            reveal,
            answers,
        })
    }
}
