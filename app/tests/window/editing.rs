use std::fs;
use std::path::PathBuf;

use eframe::egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use tempfile::TempDir;

use super::{Window, sample};
use crate::state::{EditMessage, Message, OpenRequest, Play, SessionMessage};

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
    let other = || Message::Open(OpenRequest::Files(vec![sample("shared-loop.ll")]));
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
    let text = window.session().editing.editor.as_ref().unwrap().text.clone();
    window.send(EditMessage::SetText(text.replacen("br label %", "br label %lost", 1)));
    assert_eq!(window.drawn().request.step, 0);
    window.send(EditMessage::SetText(text));
    assert_eq!(window.drawn().request.step, 3);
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

/// A window that is editing a file with these bytes.
fn editing(name: &str, bytes: &[u8]) -> (TempDir, PathBuf, Window) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    let mut window = Window::new(None, &[&path]);
    window.click("Edit");
    (folder, path, window)
}

impl Window {
    fn retype(&mut self, old: &str, new: &str) {
        let text = self.session().editing.editor.as_ref().unwrap().text.replace(old, new);
        self.fill("IR editor", &text);
    }

    fn save(&mut self) {
        self.press_with(Modifiers::COMMAND, Key::S);
    }

    fn asks_for_path(&self) -> bool {
        self.0.query_by_label("File path").is_some()
    }
}

#[test]
fn ctrl_s_changes_only_the_edited_bytes_and_asks_nothing() {
    let latin1: [&[u8]; 2] =
        [b"; caf\xE9\r\ndefine void @f() \"\xE9\" {\n", b":\r\n  ret void\r\n}"];
    let fenced: [&[u8]; 2] = [
        b"# Notes\nThis stays.\n```llvm\ndefine void @f() {\n",
        b":\n  ret void\n}\n```\nAnd this.\n",
    ];
    for [before, after] in [latin1, fenced] {
        let file = |label: &str| [before, label.as_bytes(), after].concat();
        let (_folder, path, mut window) = editing("a.ll", &file("first"));
        for (old, new) in [("first", "second"), ("second", "third")] {
            window.retype(old, new);
            window.save();
            assert_eq!(fs::read(&path).unwrap(), file(new));
            assert!(!window.asks_for_path() && !window.session().has_unsaved_edits());
        }
    }
}

#[test]
fn what_is_typed_in_the_frame_of_ctrl_s_is_saved() {
    let (_folder, path, mut window) = editing("a.ll", EDITED.as_bytes());
    window.retype("typed", "saved");
    let (key, modifiers) = (Key::S, Modifiers::COMMAND);
    let save = Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
    window.0.input_mut().events.extend([Event::Text("; late".into()), save]);
    window.settle();
    assert_eq!(fs::read_to_string(path).unwrap(), EDITED.replace("typed", "saved") + "; late");
}

#[test]
fn typing_goes_on_after_a_save() {
    let (_folder, _, mut window) = editing("a.ll", EDITED.as_bytes());
    window.retype("typed", "saved");
    window.save();
    // Only a document that was read from its file has a path.
    window.until(|window| window.session().document.path().is_some());
    window.settle();
    assert!(window.0.get_by_label("IR editor").is_focused());
    window.assert_shows("Saved");
}

#[test]
fn a_file_that_changed_on_disk_is_kept_and_the_edits_move_to_a_new_one() {
    let (folder, path, mut window) = editing("a.ll", EDITED.as_bytes());
    let (outside, copy) = (EDITED.replace("typed", "outside"), folder.path().join("b.ll"));
    window.retype("typed", "mine");
    fs::write(&path, &outside).unwrap();
    // As if the key had been pressed before the watch could tell.
    window.send(EditMessage::Save(path.clone()));
    assert!(window.notice().contains("changed on disk") && window.asks_for_path());
    window.fill("File path", &copy.display().to_string());
    window.click("Save");
    window.retype("mine", "more");
    window.save();
    assert_eq!(fs::read_to_string(copy).unwrap(), EDITED.replace("typed", "more"));
    assert_eq!(fs::read_to_string(path).unwrap(), outside);
}

#[test]
fn a_file_that_changed_on_disk_is_overwritten_only_by_name() {
    let (_folder, path, mut window) = editing("a.ll", EDITED.as_bytes());
    window.retype("typed", "mine");
    fs::write(&path, EDITED.replace("typed", "outside")).unwrap();
    window.until(|window| window.session().files.has_changed());
    window.save();
    window.assert_shows("under a new name");
    window.fill("File path", &path.display().to_string());
    window.click("Save");
    assert_eq!(fs::read_to_string(path).unwrap(), EDITED.replace("typed", "mine"));
}

#[test]
fn edits_never_replace_a_lesson() {
    let lesson = r#"Lesson(version: 1, title: "T", ir: Sample("shared-loop"), pages: [Page(text: "A", show: Input)])"#;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lesson.ron");
    fs::write(&path, lesson).unwrap();
    let mut window = Window::new(None, &[&path]);
    window.send(SessionMessage::SetEditing { is_editing: true });
    window.send(EditMessage::SetText(EDITED.into()));
    for message in [EditMessage::SaveAs(path.clone()).into(), Message::SaveView(path.clone())] {
        window.send(message);
        assert!(window.notice().contains("also an input"));
    }
    assert_eq!(fs::read_to_string(path).unwrap(), lesson);
}
