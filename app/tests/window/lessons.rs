use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::Window;
use crate::formats::lesson::Lesson;
use crate::samples;
use crate::state::{Message, Source, Tour, Verdict};

const FIXTURE: &str = include_str!("../../formats/fixtures/lesson-1.ron");

fn tour(window: &Window) -> &Tour {
    window
        .0
        .state()
        .state
        .tour
        .as_ref()
        .unwrap_or_else(|| panic!("no lesson is open: {}", window.notice()))
}

/// Plays to the last page, clicking on the canvas at each question. Gives how many there were.
fn play(window: &mut Window, wanted: Verdict) -> usize {
    let mut questions = 0;
    loop {
        if let Some(question) = tour(window).open_question().cloned() {
            let (answers, picture) = (tour(window).answers(), window.shot().picture());
            let mut nodes = picture.diagram().nodes.iter().map(|node| node.item);
            let wrong = nodes.find(|item| !answers.contains(item)).unwrap();
            window.click_item(if wanted == Verdict::Right { answers[0] } else { wrong });
            assert_eq!(tour(window).verdicts[tour(window).page], Some(wanted), "{}", question.ask);
            window.assert_shows(if wanted == Verdict::Right { "Right." } else { "Not that one." });
            questions += 1;
        }
        assert_eq!(window.notice(), "");
        if tour(window).page + 1 == tour(window).lesson.pages.len() {
            return questions;
        }
        window.click("Continue");
    }
}

#[test]
fn every_lesson_plays_to_its_end_with_right_and_wrong_answers() {
    let lessons: Vec<Lesson> = samples::lessons().collect::<Result<_, _>>().unwrap();
    assert!(lessons.len() >= 10);
    let mut window = Window::new(None, &[]);
    window.0.state_mut().state.settings.reduced_motion = true;
    for lesson in lessons.into_iter().map(Arc::new) {
        for verdict in [Verdict::Right, Verdict::Wrong] {
            window.send(Message::Open(Source::Lesson(lesson.clone())));
            assert_eq!(window.notice(), "");
            assert!(play(&mut window, verdict) > 0, "{} asks nothing", lesson.title);
        }
    }
}

#[test]
fn a_teachers_lesson_of_version_1_opens_and_plays() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("app/formats/fixtures/lesson-1.ron");
    let mut window = Window::new(None, &[&path]);
    assert_eq!(window.session().selection, Some(window.block("stop")));
    assert_eq!(play(&mut window, Verdict::Right), 1);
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
