//! Playing a lesson as a learner does, and judging each page's picture.

use std::sync::Arc;

use cfgscope_diagram::Item;
use eframe::egui::{Key, vec2};
use egui_kittest::kittest::Queryable;

use super::Window;
use crate::formats::lesson::{COURSE, Lesson};
use crate::state::{
    Grade, LessonMessage, LessonPlayer, Message, OpenRequest, State, extent, is_drawn,
};
use crate::view::prose;

/// The least size of code on the screen, in pixels.
const LEGIBLE: f64 = 9.5;

impl Window {
    pub(super) fn small(is_presenting: bool) -> Self {
        let mut window = Self::new(None, &[]);
        window.0.state_mut().state.settings.reduced_motion = true;
        window.0.set_size(vec2(1280.0, 720.0));
        window.start_at("ssa", 1);
        window.send(Message::SetPresenting { is_presenting });
        let zoom = window.0.ctx.zoom_factor();
        window.0.set_size(vec2(1280.0, 720.0) / zoom);
        window.settle();
        assert_eq!(zoom > 1.0, is_presenting);
        window
    }

    pub(super) fn app(&self) -> &State {
        &self.0.state().state
    }

    pub(super) fn playing(&self) -> &LessonPlayer {
        self.app().player.as_ref().unwrap_or_else(|| panic!("no lesson: {}", self.notice()))
    }

    pub(super) fn start(&mut self, lesson: Lesson) {
        self.send(Message::Open(OpenRequest::Lesson(Arc::new(lesson))));
        assert_eq!(self.notice(), "");
    }

    pub(super) fn start_at(&mut self, name: &str, page: usize) {
        let place = COURSE.iter().position(|entry| entry.name == name).unwrap();
        self.start((*self.app().lessons[place]).clone());
        self.send(LessonMessage::TurnTo(page - 1));
    }

    pub(super) fn grade(&self) -> Option<Grade> {
        self.playing().grades[self.playing().page]
    }

    pub(super) fn possible(&self, label: &str) -> Item {
        let all = &self.playing().played().possible_answers;
        all.iter().find(|it| it.1 == label).unwrap_or_else(|| panic!("{label} in {all:?}")).0
    }

    fn choose_by_keys(&mut self, item: Item) {
        for _ in 0..self.playing().choices.items().len() {
            if self.playing().choices.pointed() != Some(item) {
                self.0.key_press(Key::ArrowDown);
                self.0.step();
            }
        }
        self.press(Key::Enter);
    }

    /// What is wrong with the picture that goes with these words.
    fn faults_of(&self, words: &str, more: &[Item]) -> Vec<String> {
        let (drawn, mut faults) = (self.drawn(), Vec::new());
        let (prepared, step) = (&drawn.request.prepared, drawn.request.step);
        let named = prepared.mentions(step, words);
        faults.extend(named.absent.iter().map(|it| format!("{} does not exist", it.name)));
        let scale = f64::from(self.0.ctx.zoom_factor());
        for (index, pane) in drawn.panes.iter().enumerate() {
            let camera = &self.session().navigation.cameras[index];
            let (size, code) = (camera.size() * scale, 12.0 * camera.pose.zoom * scale);
            if code < LEGIBLE || size.width < 390.0 || size.height < 480.0 {
                faults.push(format!("pane {index} is {size:?}, and its code has {code:.1} pixels"));
            }
            for &item in named.items.iter().chain(more) {
                let place = extent(&pane.picture, item).filter(|_| is_drawn(&pane.picture, item));
                let is_seen = place.map(|it| camera.visible().inflate(1.0, 1.0).contains_rect(it));
                if !is_seen.unwrap_or(index != drawn.main) {
                    faults.push(format!(
                        "{} is not seen in pane {index}",
                        prepared.label(step, item)
                    ));
                }
            }
        }
        let words = words.to_lowercase();
        if words.contains("region") && drawn.picture().diagram().clusters.is_empty() {
            faults.push("it speaks of a region that has no box".into());
        }
        if words.contains("on the left") && drawn.panes.len() < 2 {
            faults.push("it speaks of two sides".into());
        }
        faults
    }

    pub(super) fn assert_on_screen(&self, text: &str) {
        let screen = self.0.ctx.content_rect();
        let mut labels = self.0.query_all_by_label_contains(text);
        assert!(labels.any(|it| screen.contains_rect(it.rect())), "{text:?} is not on the screen");
    }

    /// Gives each wrong answer and then a right one. Gives what is wrong with the pictures.
    fn play_page(&mut self) -> Vec<String> {
        let (page, answers) = (self.playing().current().clone(), self.playing().answers().to_vec());
        let Some(question) = page.question else { return self.faults_of(&page.text, &[]) };
        let choices = self.playing().choices.items().to_vec();
        let in_picture = if answers.is_empty() { &[] } else { &choices[..] };
        let mut faults = self.faults_of(&format!("{}\n\n{}", page.text, question.ask), in_picture);
        self.assert_on_screen(&prose::plain_text(&question.ask));
        let is_right = |item: &Item| match item {
            Item::Node(index) if answers.is_empty() => question.choices[*index].right,
            _ => answers.contains(item),
        };
        let (right, wrong): (Vec<Item>, Vec<Item>) = choices.into_iter().partition(is_right);
        assert!(!wrong.is_empty(), "{} has no wrong answer", question.ask);
        let can_click = !answers.is_empty() && faults.is_empty();
        for (index, &item) in wrong.iter().enumerate() {
            if index == 0 && can_click {
                self.click_item(item)
            } else {
                self.choose_by_keys(item)
            }
            let played = self.playing().played();
            assert_eq!(
                (self.grade(), played.wrong_answers.last()),
                (Some(Grade::Wrong), Some(&item))
            );
            assert!(played.reply.len() > 20, "{}: {}", question.ask, played.reply);
            self.assert_on_screen("Not that one.");
            self.assert_shows(&prose::plain_text(&played.reply));
        }
        if can_click {
            self.click_item(right[0])
        } else {
            self.choose_by_keys(right[0])
        }
        assert_eq!(self.grade(), Some(Grade::Right), "{}", question.ask);
        self.assert_on_screen("Right.");
        let picture = self.drawn().picture();
        let answer =
            Vec::from_iter(answers.into_iter().take(1).filter(|it| picture.rect_of(*it).is_some()));
        let answered = self.faults_of(&question.explanation, &answer);
        faults.extend(answered.into_iter().map(|fault| format!("after the answer, {fault}")));
        faults
    }

    pub(super) fn play_lesson(&mut self) -> Vec<String> {
        let (lesson, mut faults) = (self.playing().lesson.clone(), Vec::new());
        for page in 1..=lesson.pages.len() {
            assert_eq!((self.playing().page + 1, self.notice()), (page, ""));
            let place = format!("{}, page {page}", lesson.title);
            faults.extend(self.play_page().into_iter().map(|fault| format!("{place}: {fault}")));
            if page < lesson.pages.len() {
                self.press(Key::Enter);
            }
        }
        faults
    }
}
