//! Playing a lesson.

use std::sync::Arc;

use cfgscope_diagram::Item;
use cfgscope_scene::{Level, SourceText};
use cfgscope_trace::Progress;

use super::navigate::CameraAim;
use super::{Error, LessonMessage, State};
use crate::document::Document;
use crate::formats::lesson::{Lesson, Page, Question, ResolvedPage};
use crate::host::Tools;
use crate::view::View;

pub(crate) struct LessonPlayer {
    pub lesson: Arc<Lesson>,
    pub page: usize,
    /// By page.
    pub grades: Vec<Option<Grade>>,
    resolved_pages: Vec<ResolvedPage>,
    /// Whether the session has yet to be set to the page.
    is_due: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grade {
    Right,
    Wrong,
    /// The learner asked to be shown.
    Passed,
}

impl LessonPlayer {
    pub(super) fn new(
        lesson: Arc<Lesson>,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let resolved_pages = lesson.resolved_pages(tools, progress)?;
        Ok(Self {
            grades: vec![None; resolved_pages.len()],
            lesson,
            page: 0,
            resolved_pages,
            is_due: true,
        })
    }

    pub(super) fn document(&self) -> &Arc<Document> {
        &self.resolved_pages[self.page].document
    }

    pub(crate) fn current(&self) -> &Page {
        &self.lesson.pages[self.page]
    }

    /// The question that awaits an answer.
    pub(crate) fn open_question(&self) -> Option<&Question> {
        self.current().question.as_ref().filter(|_| self.grades[self.page].is_none())
    }

    pub(crate) fn program(&self) -> Option<&SourceText> {
        self.resolved_pages[self.page].program.as_deref()
    }

    pub(crate) fn answers(&self) -> &[Item] {
        &self.resolved_pages[self.page].answers
    }
}

impl State {
    pub(super) fn update_lesson(&mut self, message: LessonMessage) {
        match message {
            LessonMessage::TurnTo(page) => self.turn_to(page),
            LessonMessage::Answer(clicked) => self.answer(&clicked),
            LessonMessage::Choose(choice) => self.choose(choice),
            LessonMessage::End => self.player = None,
        }
    }

    pub(super) fn turn_to(&mut self, page: usize) {
        if let Some(player) = &mut self.player {
            (player.page, player.is_due) = (page.min(player.resolved_pages.len() - 1), true);
        }
    }

    pub(super) fn show_lesson_page(&mut self) {
        let (Some(player), Some(session)) = (&mut self.player, &mut self.session) else { return };
        if !std::mem::take(&mut player.is_due) {
            return;
        }
        let (resolved, is_answered) =
            (&player.resolved_pages[player.page], player.grades[player.page].is_some());
        let is_new_picture = session.view.mode != resolved.view.mode
            || !Arc::ptr_eq(&session.document, &resolved.document);
        session.reloaded(resolved.document.clone());
        session.view = View {
            step: if is_answered { resolved.reveal } else { resolved.view.step },
            ..resolved.view.clone()
        };
        // The answer may be any line or edge, and drawing only that in full would give it away.
        if player.open_question().is_some_and(|question| question.choices.is_empty()) {
            session.view.appearance.level = Some(Level::Code);
        }
        session.split = resolved.split;
        session.selection =
            if is_answered { resolved.answers.first().copied() } else { resolved.focus };
        session.playback.is_playing = false;
        if is_new_picture || player.open_question().is_some() {
            session.navigation.aim = Some(CameraAim::Afresh);
        } else if let Some(focus) = session.selection {
            session.navigation.aim = Some(CameraAim::Toward(focus));
        }
    }

    fn choose(&mut self, choice: usize) {
        let Some(player) = &mut self.player else { return };
        if let Some(choice) = player.open_question().and_then(|it| it.choices.get(choice)) {
            player.grades[player.page] =
                Some(if choice.right { Grade::Right } else { Grade::Wrong });
            player.is_due = true;
        }
    }

    /// An empty answer asks to be shown.
    fn answer(&mut self, clicked: &[Item]) {
        let Some(player) = self.player.as_mut().filter(|player| player.open_question().is_some())
        else {
            return;
        };
        player.grades[player.page] = Some(match clicked {
            [] => Grade::Passed,
            _ if clicked.iter().any(|item| player.answers().contains(item)) => Grade::Right,
            _ => Grade::Wrong,
        });
        player.is_due = true;
    }
}
