//! The view of changes, and the export dialog.

use std::fs;

use eframe::egui::{Key, Modifiers, OutputCommand};
use egui_kittest::kittest::Queryable;

use super::Window;

/// A window on two versions of a chain, whose blocks `b5` and `b25` differ.
fn window(folder: &tempfile::TempDir) -> Window {
    let paths = [("old.ll", false), ("new.ll", true)].map(|(name, flag)| {
        let block = |at: usize| {
            let flag = flag && at % 20 == 5;
            format!("b{at}:\n  call void @g(i32 {at}, i1 {flag})\n  br label %b{}\n", at + 1)
        };
        let blocks = String::from_iter((0..30).map(block));
        let text =
            format!("declare void @g(i32, i1)\ndefine void @f() {{\n{blocks}b30:\n  ret void\n}}");
        fs::write(folder.path().join(name), text).expect("a file");
        folder.path().join(name)
    });
    Window::new(None, &[&paths[0], &paths[1]])
}

fn marked(window: &Window) -> Vec<String> {
    let picture = window.session().drawn.as_ref().expect("a picture").picture();
    let nodes = picture.diagram().nodes.iter().filter(|node| node.tone.is_some());
    nodes.map(|node| node.title.to_string()).collect()
}

#[test]
fn keys_go_from_change_to_change_and_a_saved_view_keeps_the_choice() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = window(&folder);
    window.press(Key::D);
    assert_eq!(marked(&window), ["b5"]);
    for _ in 0..2 {
        window.press(Key::N);
        assert_eq!(marked(&window), ["b25"]);
    }
    window.click("Previous change");
    assert_eq!(marked(&window), ["b5"]);
    assert_eq!(marked(&window.saved_and_opened(&folder.path().join("view.ron"))), ["b5"]);
}

#[test]
fn the_dialog_starts_on_the_changes_and_copies_them_as_markdown() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = window(&folder);
    let path = folder.path().join("my change.svg");
    let wait = |window: &mut Window| window.until(|it| it.0.query_by_label("Preview").is_some());
    window.press_with(Modifiers::COMMAND, Key::E);
    wait(&mut window);
    window.fill("File path", &path.display().to_string());
    window.0.get_by_label("Copy as Markdown").click_accesskit();
    window.0.step();
    let commands = &window.0.output().platform_output.commands;
    let [OutputCommand::CopyText(text)] = &commands[..] else { panic!("{commands:?}") };
    assert!(
        text.starts_with("![@f: 2 blocks changed") && text.contains("](my%20change.svg)"),
        "{text}"
    );
    assert!(text.contains("<details>") && text.contains("+  call void @g(i32 25, i1 true)"));

    window.click("The reader's theme");
    window.click("Save picture");
    let svg = fs::read_to_string(&path).unwrap();
    assert!(svg.contains("Change 2 of 2") && svg.contains("prefers-color-scheme"));

    window.press(Key::D);
    window.press_with(Modifiers::COMMAND, Key::E);
    window.click("What I see now");
    wait(&mut window);
    window.fill("File path", &path.display().to_string());
    window.click("Save picture");
    let svg = fs::read_to_string(&path).unwrap();
    assert!(svg.contains(">b5<") && !svg.contains(">b25<"));
}
