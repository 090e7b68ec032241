//! Playing a lesson.

use std::sync::Arc;

use cfgscope_passes::{Progress, Subject};
use cfgscope_scene::Item;

use super::session::Aim;
use super::{Split, State};
use crate::document::{Document, Input};
use crate::formats::lesson::{Lesson, Page, Question};
use crate::host::Tools;
use crate::view::{Anchor, Look, Stage, View};

pub(crate) struct Tour {
    pub lesson: Arc<Lesson>,
    pub page: usize,
    /// By page.
    pub verdicts: Vec<Option<Verdict>>,
    cues: Vec<Cue>,
    /// Whether the session has yet to be set to the page.
    is_due: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Right,
    Wrong,
    /// The learner asked to be shown.
    Passed,
}

/// A page's anchors, found in the real trace.
struct Cue {
    document: Arc<Document>,
    view: View,
    focus: Option<Item>,
    /// The step that the question is about.
    reveal: usize,
    answers: Vec<Item>,
}

impl Tour {
    /// Runs each page's pass, so that any mistake in the lesson is reported before it starts.
    pub(super) fn plan(
        lesson: Arc<Lesson>,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, String> {
        // Pages on one text share a document, so that going from one to the next is animated.
        let mut documents: Vec<(Input, Arc<Document>)> = Vec::new();
        let mut cues = Vec::new();
        for (index, page) in lesson.pages.iter().enumerate() {
            let input = lesson.input(index)?;
            let document = match documents.iter().find(|(known, _)| *known == input) {
                Some((_, document)) => document.clone(),
                None => Arc::new(
                    Document::open(input.clone(), tools, progress)
                        .map_err(|error| lesson.mistake(None, "ir", &format!("IR. {error}")))?,
                ),
            };
            let function = lesson.function(index).map(|name| match document.find_function(name) {
                Ok(id) => Ok(&document.function(id).name),
                Err(error) => Err(lesson.mistake(
                    None,
                    &format!("\"{name}\""),
                    &format!("a function. {error}"),
                )),
            });
            let stage =
                Stage::build(&document, function.transpose()?, &page.mode(), tools, progress)
                    .map_err(|error| {
                        lesson.mistake(Some(index), "show", &format!("something to show. {error}"))
                    })?;
            cues.push(
                Cue::of(page, &stage)
                    .map_err(|(word, expected)| lesson.mistake(Some(index), &word, &expected))?,
            );
            documents.push((input, document));
        }
        Ok(Self { verdicts: vec![None; cues.len()], lesson, page: 0, cues, is_due: true })
    }

    pub(super) fn document(&self) -> &Arc<Document> {
        &self.cues[self.page].document
    }

    pub(crate) fn current(&self) -> &Page {
        &self.lesson.pages[self.page]
    }

    /// The question that awaits an answer.
    pub(crate) fn open_question(&self) -> Option<&Question> {
        self.current().question.as_ref().filter(|_| self.verdicts[self.page].is_none())
    }

    pub(crate) fn answers(&self) -> &[Item] {
        &self.cues[self.page].answers
    }
}

impl Cue {
    /// The error is a word of the page, and what was expected in its place.
    fn of(page: &Page, stage: &Stage) -> Result<Self, (String, String)> {
        let find = |anchor: &Anchor| stage.find(anchor).map_err(|miss| (miss.word, miss.expected));
        let reveal = page.question.as_ref().map_or(Ok(0), |question| find(&question.about))?;
        let step = page.at.as_ref().map_or(Ok(reveal.saturating_sub(1)), find)?;
        let answers = page
            .question
            .iter()
            .flat_map(|question| stage.answers(step, reveal, question.answer))
            .collect::<Vec<_>>();
        if let Some(question) = page.question.as_ref().filter(|_| answers.is_empty()) {
            return Err((
                format!("{:?}", question.answer),
                "a kind of answer that this step is about".into(),
            ));
        }
        let focus = page.focus.as_ref().map(|name| {
            let block = stage.trace().and_then(|trace| trace.step(step).function.block_named(name));
            block
                .map(|block| Subject::Block(block).into())
                .ok_or_else(|| (format!("\"{name}\""), "a block of this step".to_owned()))
        });
        let function = stage.function.map(|id| stage.document.function(id).name.clone());
        let look = Look { overlays: page.overlays().collect(), ..Look::default() };
        Ok(Self {
            document: stage.document.clone(),
            view: View { function, mode: page.mode(), step, look },
            focus: focus.transpose()?,
            reveal,
            answers,
        })
    }
}

impl State {
    pub(super) fn turn_to(&mut self, page: usize) {
        if let Some(tour) = &mut self.tour {
            (tour.page, tour.is_due) = (page.min(tour.cues.len() - 1), true);
        }
    }

    pub(super) fn cue_lesson(&mut self) {
        let (Some(tour), Some(session)) = (&mut self.tour, &mut self.session) else { return };
        if !std::mem::take(&mut tour.is_due) {
            return;
        }
        let (cue, is_answered) = (&tour.cues[tour.page], tour.verdicts[tour.page].is_some());
        let is_new_picture =
            session.view.mode != cue.view.mode || !Arc::ptr_eq(&session.document, &cue.document);
        session.reloaded(cue.document.clone());
        session.view =
            View { step: if is_answered { cue.reveal } else { cue.view.step }, ..cue.view.clone() };
        session.split = Split::suiting(&cue.view.mode);
        session.selection = if is_answered { cue.answers.first().copied() } else { cue.focus };
        session.playback.is_playing = false;
        if is_new_picture || tour.open_question().is_some() {
            session.aim = Some(Aim::Afresh);
        } else if let Some(focus) = session.selection {
            session.aim = Some(Aim::Toward(focus));
        }
    }

    /// An empty answer asks to be shown.
    pub(super) fn answer(&mut self, clicked: &[Item]) {
        let Some(tour) = self.tour.as_mut().filter(|tour| tour.open_question().is_some()) else {
            return;
        };
        tour.verdicts[tour.page] = Some(match clicked {
            [] => Verdict::Passed,
            _ if clicked.iter().any(|item| tour.answers().contains(item)) => Verdict::Right,
            _ => Verdict::Wrong,
        });
        tour.is_due = true;
    }
}
