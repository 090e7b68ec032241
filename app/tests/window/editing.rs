use std::fs;

use eframe::egui::{Key, Modifiers};

use super::{Window, sample};
use crate::state::{Message, Play, Source};

const EDITED: &str = "define void @two_catchrets() {\ntyped:\n  ret void\n}\n";

fn edited_window() -> Window {
    let mut window = Window::on_sample("two-catchrets.ll");
    window.click("Edit");
    window.fill("IR editor", EDITED);
    window
}

#[test]
fn the_graph_follows_typing_and_undo() {
    let mut window = edited_window();
    assert_eq!(window.titles(), ["typed"]);
    window.press_with(Modifiers::COMMAND, Key::Z);
    assert!(window.titles().contains(&"join") && !window.session().has_unsaved_edits());
}

#[test]
fn unsaved_edits_are_only_dropped_on_request() {
    let mut window = edited_window();
    let other = || Message::Open(Source::Files(vec![sample("shared-loop.ll")]));
    window.send(other());
    window.click("Keep editing");
    assert_eq!(window.titles(), ["typed"]);
    window.send(other());
    window.click("Discard edits");
    assert!(window.session().document.name().ends_with("shared-loop.ll"));
}

#[test]
fn saving_the_edits_lets_the_window_quit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.ll");
    let mut window = edited_window();
    window.send(Message::Quit);
    assert!(!window.0.state().state.should_quit);
    window.click("Save edits…");
    window.fill("File path", &path.display().to_string());
    window.click("Save");
    assert_eq!(fs::read_to_string(path).unwrap(), EDITED);
    assert!(window.0.state().state.should_quit);
}

#[test]
fn the_step_comes_back_once_an_error_is_mended() {
    let mut window = Window::on_sample("if-else-loop.ll");
    window.click("Structurize");
    window.send(Play::GoTo(3));
    window.click("Edit");
    let text = window.session().editor.as_ref().unwrap().text.clone();
    window.send(Message::Edit(text.replacen("br label %", "br label %lost", 1)));
    assert_eq!(window.shot().order.step, 0);
    window.send(Message::Edit(text));
    assert_eq!(window.shot().order.step, 3);
}

#[test]
fn a_change_on_disk_is_warned_of_until_revert_takes_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("both.ll");
    fs::write(&path, EDITED.replace("typed", "first")).unwrap();
    let mut window = Window::new(None, &[&path]);
    window.click("Edit");
    window.fill("IR editor", EDITED);
    fs::write(&path, EDITED.replace("typed", "outside")).unwrap();
    window.until(|window| window.session().files.has_changed());
    window.fill("IR editor", &EDITED.replace("typed", "more"));
    window.assert_shows("changed on disk");
    window.click("Revert");
    window.until(|window| window.titles() == ["outside"]);
}
