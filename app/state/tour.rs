//! Playing a lesson.

use std::sync::Arc;

use cfgscope_diagram::Item;
use cfgscope_trace::Progress;

use super::session::Aim;
use super::{Split, State};
use crate::document::Document;
use crate::formats::lesson::{Cue, Lesson, Page, Question};
use crate::host::Tools;
use crate::view::View;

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

impl Tour {
    pub(super) fn plan(
        lesson: Arc<Lesson>,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, String> {
        let cues = lesson.cues(tools, progress)?;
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
