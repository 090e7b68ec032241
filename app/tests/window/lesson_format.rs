//! Lesson files of every version.

use std::fs;

use super::{Window, fixture};
use crate::state::LessonMessage;

#[test]
fn the_lessons_that_came_with_version_1_open_unchanged() {
    let files = Vec::from_iter(fs::read_dir(fixture("lessons-1")).unwrap());
    assert_eq!(files.len(), 11);
    for file in files {
        let window = Window::new(None, &[&file.unwrap().path()]);
        assert_eq!(window.notice(), "");
        assert!(window.0.state().state.player.is_some());
    }
}

#[test]
fn the_text_of_version_1_is_not_read_as_markdown() {
    let mut window = Window::new(None, &[&fixture("lesson-1-symbols.ron")]);
    window.assert_shows(
        "# of funclets: a*b*c, _x_, __shared__ and <b>vector<int></b> &amp; [1](2).\n- *p stays code",
    );
    window.assert_shows("    1. set in");
    window.assert_shows("Is *this* <it>?");
    window.click("Show me");
    window.assert_shows("#1 is _it_.");
}

#[test]
fn a_lesson_of_version_2_plays_a_recorded_pipeline_with_its_program() {
    let mut window = Window::new(None, &[&fixture("lesson-2.ron")]);
    assert_eq!(window.notice(), "");
    for text in ["At first, r lives in memory:", "<b>%join</b> loads it.", "if (c) r = 1;"] {
        window.assert_shows(text);
    }
    window.click_item(window.block("join"));
    window.assert_shows("Two values of r meet in %join.");
    assert_eq!(window.session().view.step, 1);

    window.click("Continue");
    assert_eq!(window.drawn().panes.len(), 2);
    window.click("The edge that was taken");
    window.assert_shows("Right.");

    window.send(LessonMessage::TurnTo(3));
    assert!(window.drawn().request.prepared.rival.is_some());
}

#[test]
fn a_mistake_in_version_2_is_reported_on_its_line() {
    let text = fs::read_to_string(fixture("lesson-2.ron")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.ron");
    let mistakes = [
        ("File(\"pick.c\")", "File(\"other.c\")", "one of pick.c, pick.log"),
        ("lines: [2]", "lines: [6]", "which has 5"),
        ("Block(\"join\")", "Block(\"meet\")", "it has no Block(\"meet\")"),
        ("Step(1)", "Step(2)", "a step from 0 to 1"),
        (", click: [PhiEntry(phi: \"%r.0\", from: \"yes\")]", "", "one with an answer"),
        ("View(show: Behaviour)", "View(show: Behaviour, ir: \"\")", "one with no IR"),
        ("View(show: Behaviour)", "View(show: Behaviour, function: \"nil\")", "a function"),
        ("View(show: Behaviour)", "View(show: Behaviour), show: Input", "either `show` or `view`"),
    ];
    for (right, wrong, expected) in mistakes {
        let line = text.lines().position(|line| line.contains(right)).unwrap() + 1;
        fs::write(&path, text.replace(right, wrong)).unwrap();
        let window = Window::new(None, &[&path]);
        let notice = window.notice();
        assert!(
            notice.contains(&format!("mine.ron:{line}:")) && notice.contains(expected),
            "{notice}"
        );
    }
}
