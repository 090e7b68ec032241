use std::fs;
use std::path::Path;

use super::Window;

const FIXTURE: &str = include_str!("../../formats/fixtures/lesson-1.ron");

#[test]
fn a_teachers_lesson_of_version_1_opens_and_plays() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("app/formats/fixtures/lesson-1.ron");
    let mut window = Window::new(None, &[&path]);
    assert_eq!(window.session().selection, Some(window.block("stop")));
    window.click("Continue");
    window.click_item(window.block("stop"));
    window.assert_shows("Right.");
    window.click("Continue");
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
