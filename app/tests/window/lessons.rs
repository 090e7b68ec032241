use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::Window;
use crate::formats::lesson::{self, Lesson};

use crate::state::{Grade, LessonPlayer, Message, OpenRequest};

const FIXTURE: &str = include_str!("../../formats/fixtures/lesson-1.ron");

fn player(window: &Window) -> &LessonPlayer {
    window
        .0
        .state()
        .state
        .player
        .as_ref()
        .unwrap_or_else(|| panic!("no lesson is open: {}", window.notice()))
}

/// Plays to the last page, clicking on the canvas at each question. Gives how many there were.
fn play(window: &mut Window, wanted: Grade) -> usize {
    let mut questions = 0;
    loop {
        if let Some(question) = player(window).open_question().cloned() {
            let (answers, picture) = (player(window).answers(), window.drawn().picture());
            let mut nodes = picture.diagram().nodes.iter().map(|node| node.item);
            let wrong = nodes.find(|item| !answers.contains(item)).unwrap();
            window.click_item(if wanted == Grade::Right { answers[0] } else { wrong });
            assert_eq!(
                player(window).grades[player(window).page],
                Some(wanted),
                "{}",
                question.ask
            );
            window.assert_shows(if wanted == Grade::Right { "Right." } else { "Not that one." });
            questions += 1;
        }
        assert_eq!(window.notice(), "");
        if player(window).page + 1 == player(window).lesson.pages.len() {
            return questions;
        }
        window.click("Continue");
    }
}

#[test]
fn every_lesson_plays_to_its_end_with_right_and_wrong_answers() {
    let lessons: Vec<Lesson> = lesson::built_in().collect::<Result<_, _>>().unwrap();
    assert!(lessons.len() >= 10);
    let mut window = Window::new(None, &[]);
    window.0.state_mut().state.settings.reduced_motion = true;
    for lesson in lessons.into_iter().map(Arc::new) {
        for grade in [Grade::Right, Grade::Wrong] {
            window.send(Message::Open(OpenRequest::Lesson(lesson.clone())));
            assert_eq!(window.notice(), "");
            assert!(play(&mut window, grade) > 0, "{} asks nothing", lesson.title);
        }
    }
}

#[test]
fn a_teachers_lesson_of_version_1_opens_and_plays() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("app/formats/fixtures/lesson-1.ron");
    let mut window = Window::new(None, &[&path]);
    assert_eq!(window.session().selection, Some(window.block("stop")));
    assert_eq!(play(&mut window, Grade::Right), 1);
    assert!(window.titles().contains(&"stop.for.entry"));
}

#[test]
fn a_mistake_in_a_lesson_is_reported_with_its_line_and_what_was_expected() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.ron");
    let mistakes = [
        ("answer: Block", "answer: Blok", "`Target`"),
        ("Last(phase: \"clone\")", "Last(phase: \"cloning\")", "one of \"cleanup\", \"clone\""),
        ("focus: \"stop\"", "focus: \"halt\"", "a block of this step"),
        ("[\"findings\"]", "[\"finding\"]", "one of findings, states"),
        ("explanation:", "explain:", "`explanation`"),
        ("function: \"two words\"", "function: \"one\"", "a function"),
    ];
    for (right, wrong, expected) in mistakes {
        let line = FIXTURE.lines().position(|line| line.contains(right)).unwrap() + 1;
        fs::write(&path, FIXTURE.replace(right, wrong)).unwrap();
        let window = Window::new(None, &[&path]);
        let notice = window.notice();
        assert!(
            notice.contains(&format!("mine.ron:{line}:")) && notice.contains(expected),
            "{wrong}: {notice}"
        );
    }
}
