use std::fs;
use std::path::Path;

use cfgscope_annotations::Subject;
use cfgscope_diagram::NodeKind;
use cfgscope_ir::{Edge, Name};
use cfgscope_passes::{Overlay, Pass};
use eframe::egui::{Event, Key, Modifiers};

use super::{Window, fixture};
use crate::state::{Message, Move, Navigate, Play, SessionMessage, Split};
use crate::view::{Focus, Form, Mode, NamedIn, Note, Spot};

/// The block that calls `@b` is `%3` and then `%2`, when `%3` returns.
const RENUMBERING_LOG: &str = "; *** IR Dump After A on f ***
define void @f(i1 %0) {
  br label %2
2:
  br i1 %0, label %3, label %4
3:
  call void @b()
  br label %4
4:
  ret void
}
; *** IR Dump After B on f ***
define void @f(i1 %0) {
  br i1 %0, label %2, label %3
2:
  call void @b()
  br label %3
3:
  ret void
}
";

impl Window {
    fn add_note(&mut self, block: &str, text: &str) {
        self.click_item(self.block(block));
        self.click("Add note");
        self.0.event(Event::Text(text.into()));
        self.click("Keep note");
    }

    pub(super) fn noted_blocks(&self) -> Vec<&str> {
        let diagram = self.drawn().picture().diagram();
        let leaders =
            diagram.edges.iter().filter(|it| diagram.nodes[it.to].kind == NodeKind::Callout);
        leaders.map(|edge| diagram.nodes[edge.from].title.as_str()).collect()
    }

    pub(super) fn saved_and_opened(&mut self, path: &Path) -> Self {
        self.send(Message::SaveView(path.to_owned()));
        Self::new(None, &[path])
    }
}

#[test]
fn a_saved_view_comes_back_with_its_ir_step_notes_and_camera() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("case.ron");
    let mut window = Window::on_sample("two-catchrets.ll");
    window.send(Play::GoTo(4));
    window.add_note("outer", "Look \"here\"# <b>\\");
    window.send(Navigate::Camera { pane: 0, motion: Move::Pan((30.0, 10.0).into()) });
    window.press_with(Modifiers::COMMAND, Key::S);
    window.fill("File path", &path.display().to_string());
    window.click("Save");

    let restored = Window::new(None, &[&path]);
    assert_eq!(restored.session().view, window.session().view);
    assert_eq!(restored.session().view.appearance.notes[0].text, "Look \"here\"# <b>\\");
    assert_eq!(
        restored.session().navigation.cameras[0].pose,
        window.session().navigation.cameras[0].pose
    );
    assert_eq!(
        restored.session().document.source().module.source(),
        window.session().document.source().module.source()
    );
}

#[test]
fn a_view_of_version_1_opens_whole() {
    let window = Window::new(None, &[&fixture("view-1.ron")]);
    let view = &window.session().view;
    let (pass, options) = view.mode.pass().unwrap();
    assert_eq!(
        (pass.name(), options.stop_after, options.catchswitch_only),
        ("funclets", Some("clone"), true)
    );
    assert_eq!((view.function.as_ref().unwrap().as_str(), view.step), ("two words", 2));
    assert!(
        view.appearance.compact
            && view.appearance.overlays.iter().eq(&[Overlay::Findings, Overlay::BackEdges])
    );
    assert_eq!(view.appearance.folds[0].blocks, ["tidy", "tidied"]);
    let version = NamedIn::Latest;
    assert_eq!(view.appearance.focus, Some(Focus { block: "entry".into(), version, radius: 3 }));
    let notes = [
        Note { spot: Spot::Block("stop".into()), version, text: "Shared.".into() },
        Note {
            spot: Spot::Edge { from: "entry".into(), slot: 1 },
            version,
            text: "Unwinds.".into(),
        },
    ];
    assert_eq!(view.appearance.notes, notes);
    assert_eq!(window.session().navigation.cameras[0].pose.zoom, 1.5);
}

#[test]
fn a_view_of_a_log_of_version_1_opens_whole() {
    let mut window = Window::new(None, &[&fixture("view-1-log.ron")]);
    assert_eq!(
        (window.titles(), window.noted_blocks()),
        (vec!["start", "2", "3", "Note"], vec!["2"])
    );
    assert_eq!(window.session().view.appearance.focus.as_ref().unwrap().version, NamedIn::Latest);
    assert!(matches!(window.session().selected_subject(), Some(Subject::Edge(it)) if it.slot == 1));
    assert_eq!(window.session().split, Split::PreviousStep);
    window.send(SessionMessage::ShowFunction(Name::named("g")));
    assert_eq!(window.noted_blocks(), ["only"]);
}

#[test]
fn a_view_from_a_later_version_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("later.ron");
    fs::write(&path, "\u{feff}// From the future.\r\nView(version: 7, hologram: Yes(depth: 3))")
        .unwrap();
    Window::new(None, &[&path])
        .assert_shows("has format version 7, and this cfgscope reads up to version 1");
}

#[test]
fn a_note_and_a_focus_follow_their_block_when_a_log_renumbers_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::on_text(RENUMBERING_LOG);
    window.add_note("3", "Calls b.");
    window.click("Focus");
    window.click("Narrower");
    window.press(Key::End);
    assert_eq!(window.noted_blocks(), ["2"]);
    assert!(window.titles().contains(&"1"));
    window.assert_shows("Edit note");

    let mut restored = window.saved_and_opened(&folder.path().join("log.ron"));
    assert_eq!(restored.noted_blocks(), ["2"]);
    restored.press(Key::Home);
    assert_eq!(restored.noted_blocks(), ["3"]);
    restored.click("Run");
    assert_eq!(restored.noted_blocks(), ["2"]);
}

/// The second version swaps the arms' places and numbers, and returns something else from one.
const SWAPPED: &str = "```
define i32 @f(i1 %0) {
  br i1 %0, label %2, label %3
2:
  call void @a()
  ret i32 1
3:
  store i8 0, ptr @b
  ret i32 2
}
```
```
define i32 @f(i1 %0) {
  br i1 %0, label %2, label %3
2:
  store i8 0, ptr @b
  ret i32 2
3:
  call void @a()
  ret i32 1
}
```";

#[test]
fn a_note_and_a_selection_stay_on_their_edge_when_a_branch_is_turned_round() {
    let mut window = Window::on_text(SWAPPED);
    window.press(Key::Home);
    let from = window.drawn().function().unwrap().entry().unwrap();
    let edge = |slot| Subject::Edge(Edge { from, slot }).into();
    window.send(Navigate::Select(Some(edge(0))));
    window.click("Add note");
    window.0.event(Event::Text("To a.".into()));
    window.click("Keep note");
    for (key, slot) in [(Key::End, 1), (Key::Home, 0)] {
        window.press(key);
        let mut edges = window.drawn().picture().diagram().edges.iter();
        let noted = edges.find(|it| it.chips.iter().any(|chip| chip.text == "To a.")).unwrap();
        assert_eq!((noted.item, window.session().selection), (edge(slot), Some(edge(slot))));
    }
}

#[test]
fn a_number_from_one_version_is_not_read_in_a_run_of_the_other() {
    let mut window = Window::on_text(SWAPPED);
    window.add_note("2", "Stores.");
    window.click("Behaviour");
    let panes = window.drawn().panes.iter();
    let nodes = panes.map(|pane| pane.picture.diagram().nodes.len());
    assert_eq!(Vec::from_iter(nodes), [3, 4]);
}

#[test]
fn notes_are_only_dropped_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::on_sample("two-catchrets.ll");
    window.add_note("outer", "Mine.");
    window.send(Message::Close);
    window.click("Stay");
    window.send(Message::Quit);
    window.click("Save view…");
    window.fill("File path", &folder.path().join("kept").display().to_string());
    window.click("Save");
    assert!(window.0.state().state.should_quit && folder.path().join("kept.ron").is_file());
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_saved_check_against_llvm_keeps_its_verdict_and_invents_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let text = fs::read_to_string(super::sample("switch-loop.ll")).unwrap();
    let mut window = Window::on_text(&(text + "define void @other() {\n  ret void\n}\n"));
    window.click("Structurize");
    window.click("Check against LLVM");
    let restored = window.saved_and_opened(&folder.path().join("check.ron"));
    let told = |window: &Window| {
        let diagram = window.drawn().picture().diagram();
        (diagram.caption.clone(), diagram.narration.clone())
    };
    assert!(told(&window).0.contains("LLVM"));
    assert_eq!(
        (told(&restored), restored.session().document.functions().len()),
        (told(&window), 1)
    );
}

#[test]
fn names_with_no_version_are_those_of_the_saved_step() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.ron");
    let notes = r#"[Note(block: "3", text: "Calls b.")]"#;
    let view = format!(
        r#"View(version: 1, name: "a.log", show: Changes, notes: {notes}, ir: {RENUMBERING_LOG:?})"#
    );
    fs::write(&path, view).unwrap();
    let mut window = Window::new(None, &[&path]);
    assert_eq!(window.noted_blocks(), ["3"]);
    window.press(Key::End);
    assert_eq!(window.noted_blocks(), ["2"]);
}

#[test]
fn a_saved_view_keeps_the_selection_the_split_and_other_functions_notes() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::on_text(
        "define void @first() {\none:\n  ret void\n}\ndefine void @second() {\ntwo:\n  ret void\n}\n",
    );
    window.click("first");
    window.add_note("one", "Here.");
    window.click("second");
    window.send(Navigate::Select(Some(window.block("two"))));
    window.send(SessionMessage::SetSplit(Split::Plain));

    let mut restored = window.saved_and_opened(&folder.path().join("two.ron"));
    assert_eq!(restored.session().selection, Some(restored.block("two")));
    assert_eq!(restored.drawn().panes.len(), 2);
    restored.send(SessionMessage::ShowFunction(Name::named("first")));
    assert_eq!(restored.noted_blocks(), ["one"]);
}

#[test]
fn a_view_and_a_picture_can_be_saved_before_the_trace_is_ready() {
    let folder = tempfile::tempdir().unwrap();
    let [view, picture] = ["early.ron", "early.svg"].map(|name| folder.path().join(name));
    let export = Message::Export { path: picture.clone(), options: Form::Step.into() };
    for (message, path) in [(Message::SaveView(view.clone()), view), (export, picture)] {
        let mut window = Window::on_sample("if-else-loop.ll");
        window
            .0
            .state_mut()
            .state
            .update(SessionMessage::SetMode(Mode::of_pass(Pass::Structurize)));
        window.send(message);
        assert!(path.is_file(), "{}", window.notice());
    }
}

#[test]
fn the_warning_is_about_the_file_that_would_be_written() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::on_sample("if-else-loop.ll");
    for (key, name) in [(Key::S, "kept.ron"), (Key::E, "kept.svg")] {
        fs::write(folder.path().join(name), "").unwrap();
        window.press_with(Modifiers::COMMAND, key);
        window.fill("File path", &folder.path().join("kept").display().to_string());
        window.assert_shows("This file exists");
        window.click("Cancel");
    }
}
