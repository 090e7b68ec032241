//! Playing a lesson.

use std::sync::Arc;

use cfgscope_diagram::Item;
use cfgscope_scene::Level;
use cfgscope_trace::Progress;

use super::choices::meanings;
use super::essentials::COMFORT;
use super::navigate::CameraAim;
use super::opening::Purpose;
use super::{Choices, Error, Essentials, LessonMessage, Session, State};
use crate::document::Document;
use crate::formats::lesson::{COURSE, Lesson, Page, Question, ResolvedPage};
use crate::host::Tools;
use crate::view::{Absence, Asked, View, prose};

/// At this zoom, code has 9.6 pixels.
const LEGIBLE_ZOOM: f64 = 0.8;
/// The height of the canvas in a window of 720 pixels. Presenting keeps to what is legible there,
/// since a projector with more pixels is no nearer.
const PRESENTED_HEIGHT: f64 = 606.0;

pub(crate) struct LessonPlayer {
    pub lesson: Arc<Lesson>,
    pub page: usize,
    /// By page.
    pub grades: Vec<Option<Grade>>,
    /// The possible answers, while they can be given. One in words is the `Node` with its number.
    pub choices: Choices,
    pages: Vec<PlayedPage>,
    /// Whether the session has yet to be set to the page.
    is_due: bool,
}

pub(crate) struct PlayedPage {
    pub resolved: ResolvedPage,
    /// With their labels.
    pub possible_answers: Vec<(Item, String)>,
    /// What the page is about, before its question is answered and after.
    subjects: [Vec<Item>; 2],
    /// What its words name and its step does not have.
    pub absent: Vec<Absence>,
    pub wrong_answers: Vec<Item>,
    /// What there is to say of the last try, in Markdown.
    pub reply: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grade {
    Right,
    /// So far. The question stays open.
    Wrong,
    /// The learner asked to be shown.
    Passed,
}

/// What the window shows, as against the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Whereabouts {
    OnPage,
    /// Another step, tab or function.
    Elsewhere,
    EditedIr,
}

impl PlayedPage {
    fn new(page: &Page, resolved: ResolvedPage) -> Self {
        let ResolvedPage { prepared, view, focus, reveal, answers, .. } = &resolved;
        let unasked = Question::default();
        let question = page.question.as_ref().unwrap_or(&unasked);
        let named = prepared.mentions(view.step, &format!("{}\n\n{}", question.ask, page.text));
        let explained = prepared.mentions(*reveal, &question.explanation).items;
        let in_words = question.choices.iter().map(|choice| prose::plain_text(&choice.text));
        let mut possible_answers = Vec::from_iter((0..).map(Item::Node).zip(in_words));
        if !answers.is_empty() {
            let items = prepared.possible_answers(view.step, answers).into_iter();
            possible_answers.extend(items.map(|item| (item, prepared.label(view.step, item))));
        }
        let before = Vec::from_iter(focus.iter().copied().chain(named.items));
        // What was drawn for the question stays, so that only the step's change moves.
        let after =
            answers.first().copied().into_iter().chain(explained).chain(before.clone()).collect();
        Self {
            possible_answers,
            subjects: [before, after],
            absent: named.absent,
            wrong_answers: Vec::new(),
            reply: String::new(),
            resolved,
        }
    }

    /// Takes what lay under a click, or the one thing that was chosen. With nothing of the sort that
    /// is asked for, there is no grade.
    fn judge(&mut self, question: &Question, clicked: &[Item]) -> Option<Grade> {
        let ResolvedPage { prepared, view, reveal, answers, .. } = &self.resolved;
        if let ([Item::Node(index)], true) = (clicked, answers.is_empty()) {
            let choice = question.choices.get(*index)?;
            self.reply.clone_from(&choice.why);
            self.wrong_answers.extend((!choice.right).then_some(clicked[0]));
            return Some(if choice.right { Grade::Right } else { Grade::Wrong });
        }
        let sort = |item: &Item| prepared.sort_of(*item);
        let meant = |answer: &Item| meanings(clicked).find(|item| sort(item) == sort(answer));
        if answers.iter().filter_map(meant).any(|item| answers.contains(&item)) {
            self.reply.clear();
            return Some(Grade::Right);
        }
        let Some(item) = answers.iter().find_map(meant) else {
            self.reply =
                format!("The answer is {}, and that is not one.", sort(answers.first()?).noun());
            return None;
        };
        let asked = Asked { shown: view.step, about: *reveal, expected: question.answer };
        self.reply = prose::as_markdown(&prepared.why_not(asked, item));
        self.wrong_answers.push(item);
        Some(Grade::Wrong)
    }
}

impl LessonPlayer {
    pub(super) fn new(
        lesson: Arc<Lesson>,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let pages = lesson.pages.iter().zip(lesson.resolved_pages(tools, progress)?);
        let pages = Vec::from_iter(pages.map(|(page, resolved)| PlayedPage::new(page, resolved)));
        let (grades, choices) = (vec![None; pages.len()], Choices::default());
        Ok(Self { lesson, page: 0, grades, choices, pages, is_due: true })
    }

    pub(super) fn document(&self) -> &Arc<Document> {
        &self.played().resolved.document
    }

    pub(crate) fn current(&self) -> &Page {
        &self.lesson.pages[self.page]
    }

    pub(crate) fn played(&self) -> &PlayedPage {
        &self.pages[self.page]
    }

    fn is_answered(&self, page: usize) -> bool {
        matches!(self.grades[page], Some(Grade::Right | Grade::Passed))
    }

    /// The question that awaits an answer.
    pub(crate) fn open_question(&self) -> Option<&Question> {
        self.current().question.as_ref().filter(|_| !self.is_answered(self.page))
    }

    /// The first page whose question still does.
    pub(crate) fn first_open_page(&self) -> Option<usize> {
        let mut pages = self.lesson.pages.iter().enumerate();
        pages.position(|(index, page)| page.question.is_some() && !self.is_answered(index))
    }

    pub(crate) fn answers(&self) -> &[Item] {
        &self.played().resolved.answers
    }

    /// Whether a click in the picture is an answer.
    pub(crate) fn awaits_click(&self) -> bool {
        !self.choices.items().is_empty() && !self.answers().is_empty()
    }

    fn step(&self) -> usize {
        let ResolvedPage { view, reveal, .. } = &self.played().resolved;
        if self.is_answered(self.page) { *reveal } else { view.step }
    }

    pub(crate) fn whereabouts(&self, session: &Session) -> Whereabouts {
        let (own, View { function, mode, step, .. }) =
            (&self.played().resolved.view, &session.view);
        if session.has_unsaved_edits() || !Arc::ptr_eq(&session.document, self.document()) {
            Whereabouts::EditedIr
        } else if (mode, *step) == (&own.mode, self.step())
            && (own.function.is_none() || *function == own.function)
        {
            Whereabouts::OnPage
        } else {
            Whereabouts::Elsewhere
        }
    }

    fn show_page(&self, session: &mut Session) {
        let ResolvedPage { document, view, split, focus, answers, .. } = &self.played().resolved;
        session.reloaded(document.clone());
        session.view = View { step: self.step(), ..view.clone() };
        // Only an outline is a level that a page can be about. Another could hide a possible answer.
        let is_asking = self.open_question().is_some() && !answers.is_empty();
        session.view.appearance.level.take_if(|level| is_asking && *level != Level::Outline);
        session.split = *split;
        let answer = answers.first().copied().filter(|_| self.is_answered(self.page));
        session.selection = answer.or(*focus);
        session.given_selection = session.selection;
        session.playback.is_playing = false;
        session.navigation.aim = Some(CameraAim::Afresh);
    }

    /// Offers the possible answers, and has them and the page's subjects drawn legibly.
    fn follow(&mut self, session: &mut Session, is_presenting: bool) {
        let is_on_page = self.whereabouts(session) == Whereabouts::OnPage;
        let page = &self.pages[self.page];
        let is_asking = is_on_page && self.open_question().is_some();
        let offered = page.possible_answers.iter().map(|it| it.0).filter(|_| is_asking);
        self.choices.offer(&Vec::from_iter(offered));
        let subjects = &page.subjects[usize::from(self.is_answered(self.page))];
        let mut choices = Vec::from_iter(self.choices.items().iter().copied().enumerate());
        choices.retain(|_| self.awaits_click());
        let right = choices.iter().position(|it| self.answers().contains(&it.1)).unwrap_or(0);
        choices.sort_by_key(|it| it.0.abs_diff(right));
        let height = session.navigation.cameras[0].size().height;
        let scale = if is_presenting { (height / PRESENTED_HEIGHT).clamp(0.67, 1.0) } else { 1.0 };
        session.essentials = Some(Essentials {
            subjects: if is_on_page { subjects.clone() } else { Vec::new() },
            choices: choices.into_iter().map(|it| it.1).collect(),
            answers: if is_asking { self.answers().to_vec() } else { Vec::new() },
            zoom: LEGIBLE_ZOOM * scale,
            wanted_zoom: LEGIBLE_ZOOM * scale * if is_presenting { COMFORT } else { 1.0 },
        });
    }
}

impl State {
    pub(super) fn update_lesson(&mut self, message: LessonMessage) {
        match message {
            LessonMessage::TurnTo(page) => self.turn_to(page),
            LessonMessage::Answer(clicked) => self.answer(&clicked),
            LessonMessage::AnswerPointed => {
                match self.player.as_ref().and_then(|player| player.choices.pointed()) {
                    Some(item) => self.answer(&[item]),
                    None => self.point(1),
                }
            }
            LessonMessage::End => self.player = None,
        }
    }

    pub(super) fn turn_to(&mut self, page: usize) {
        let Some(player) = &mut self.player else { return };
        (player.page, player.is_due) = (page.min(player.pages.len() - 1), true);
        if self.opening.key() == Some(&Purpose::Edit) {
            self.opening.abandon();
        }
    }

    /// Sets the session to the page that is due, and records a lesson that is done.
    pub(super) fn play_lesson(&mut self) {
        let Some(session) = &mut self.session else { return };
        let Some(player) = &mut self.player else { return session.essentials = None };
        let is_due = std::mem::take(&mut player.is_due);
        if is_due {
            player.show_page(session);
        }
        player.follow(session, self.is_presenting);
        if is_due && player.page + 1 == player.pages.len() && player.first_open_page().is_none() {
            self.record_completion();
        }
    }

    /// The open lesson's place among the built-in ones, if it is one of them.
    pub(crate) fn place_in_course(&self) -> Option<usize> {
        let open = &self.player.as_ref()?.lesson;
        self.lessons.iter().position(|lesson| lesson == open)
    }

    pub(crate) fn has_completed(&self, place: usize) -> bool {
        self.settings.completed_lessons.contains(COURSE[place].name)
    }

    fn record_completion(&mut self) {
        let Some(place) = self.place_in_course() else { return };
        if self.settings.completed_lessons.insert(COURSE[place].name.into()) {
            self.save_settings();
        }
    }

    /// An empty answer asks to be shown.
    pub(super) fn answer(&mut self, clicked: &[Item]) {
        let Some(player) = self.player.as_mut().filter(|it| !it.choices.items().is_empty()) else {
            return;
        };
        let (lesson, page) = (player.lesson.clone(), &mut player.pages[player.page]);
        let Some(question) = &lesson.pages[player.page].question else { return };
        let grade = if clicked.is_empty() {
            page.reply.clear();
            Some(Grade::Passed)
        } else {
            page.judge(question, clicked)
        };
        player.grades[player.page] = grade;
        if player.is_answered(player.page) {
            player.choices.offer(&[]);
            player.is_due = true;
        }
    }

    /// Moves among the possible answers. The camera follows, if they are not all in sight.
    pub(super) fn point(&mut self, stride: isize) {
        let (Some(player), Some(session)) = (&mut self.player, &mut self.session) else { return };
        player.choices.move_pointer(stride);
        let Some(item) = player.choices.pointed().filter(|_| player.awaits_click()) else { return };
        session.with_cameras(|camera, picture| {
            let unseen = picture.rect_of(item).filter(|it| !camera.visible().contains_rect(*it));
            unseen.into_iter().for_each(|target| camera.reveal(target));
        });
    }
}
