//! Folds, focus and notes, as the text changes under them.

use std::fs;
use std::path::PathBuf;

use cfgscope_annotations::Subject;
use cfgscope_ir::{Edge, Name};
use eframe::egui::{Event, Key};
use tempfile::TempDir;

use super::Window;
use crate::state::{EditMessage, Message, Navigate, SessionMessage};
use crate::view::{Form, NamedFold, NamedIn, Spot};

/// A switch to a block for each callee. The blocks are numbered from `first`.
fn function(name: &str, first: usize, callees: &[&str]) -> String {
    let numbered = || (first..).zip(callees);
    let padding: String = (2..first).map(|n| format!("  %{n} = add i8 %0, {n}\n")).collect();
    let case = |(n, callee): (usize, &&str)| format!("i8 {}, label %{n} ", callee.as_bytes()[0]);
    let cases: String = numbered().skip(1).map(case).collect();
    let blocks: String = numbered()
        .map(|(n, callee)| format!("{n}:\n  call void @{callee}()\n  ret void\n"))
        .collect();
    format!(
        "define void @{name}(i8 %0) {{\n{padding}  switch i8 %0, label %{first} [ {cases}]\n{blocks}}}\n"
    )
}

struct Watching {
    window: Window,
    paths: Vec<PathBuf>,
    folder: TempDir,
}

impl Watching {
    fn new(texts: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let paths = Vec::from_iter((0..texts.len()).map(|n| folder.path().join(format!("{n}.ll"))));
        paths.iter().zip(texts).for_each(|(path, text)| fs::write(path, text).unwrap());
        let window = Window::new(None, &Vec::from_iter(paths.iter().map(PathBuf::as_path)));
        Self { window, paths, folder }
    }

    /// Replaces the first file.
    fn save(&mut self, text: &str) -> &mut Window {
        fs::write(&self.paths[0], text).unwrap();
        self.window.send(Message::Reload);
        &mut self.window
    }
}

impl Window {
    fn note(&mut self, block: &str, text: &str) {
        self.note_on(self.block(block).subject().unwrap(), text);
    }

    fn note_on(&mut self, subject: Subject, text: &str) {
        self.send(Navigate::Select(Some(subject.into())));
        self.click("Add note");
        self.0.event(Event::Text(text.into()));
        self.click("Keep note");
    }

    fn gone_notes(&self) -> Vec<&str> {
        self.titles().into_iter().filter(|title| title.ends_with("is gone")).collect()
    }

    fn show(&mut self, function: &str) {
        self.send(SessionMessage::ShowFunction(Name::named(function)));
    }
}

#[test]
fn the_marks_of_every_function_follow_their_blocks() {
    let module = |first| ["f", "g"].map(|name| function(name, first, &["a", "b", "c"])).concat();
    let mut file = Watching::new(&[&module(2)]);
    for name in ["f", "g"] {
        let window = &mut file.window;
        window.show(name);
        window.note("3", "Calls b.");
        window.click("Focus");
        let mut appearance = window.session().view.appearance.clone();
        let blocks = vec!["2".into(), "4".into()];
        appearance.folds.push(NamedFold {
            label: "loop %4".into(),
            blocks,
            version: NamedIn::Latest,
        });
        window.send(SessionMessage::SetAppearance(appearance));
    }
    let window = file.save(&module(3));
    for name in ["g", "f"] {
        window.show(name);
        assert_eq!(window.titles(), ["1", "loop %5", "4", "Note"]);
        assert_eq!(window.noted_blocks(), ["4"]);
        assert_eq!(window.session().view.appearance.focus.as_ref().unwrap().block, "4");
    }
}

#[test]
fn a_note_whose_block_is_gone_is_listed_until_it_returns_or_is_deleted() {
    let [whole, less] = [&["a", "b", "c"][..], &["a", "c"]].map(|it| function("f", 2, it));
    let mut file = Watching::new(&[&whole]);
    let folder = file.folder.path().to_owned();
    file.window.note("3", "Calls b.");
    let window = file.save(&less);
    assert_eq!(window.gone_notes(), ["Note: the old block %3 is gone"]);
    assert!(window.noted_blocks().is_empty());
    for name in ["a.svg", "a.html", "a.dot"] {
        window.send(Message::Export { path: folder.join(name), options: Form::Step.into() });
        let text = fs::read_to_string(folder.join(name)).unwrap();
        assert!(text.contains("Calls b.") && text.contains("%3 is gone"), "{name}");
    }

    let mut restored = window.saved_and_opened(&folder.join("view.ron"));
    assert_eq!(restored.session().view.appearance, window.session().view.appearance);
    restored.click("Delete note");
    assert!(restored.gone_notes().is_empty());

    let window = file.save(&function("f", 4, &["a", "b", "c"]));
    assert_eq!((window.noted_blocks(), window.gone_notes()), (vec!["5"], vec![]));
}

#[test]
fn a_note_on_an_edge_stays_with_its_target() {
    let mut file = Watching::new(&[&function("f", 2, &["a", "b", "c"])]);
    let from = file.window.drawn().function().unwrap().entry().unwrap();
    file.window.note_on(Edge { from, slot: 1 }.into(), "To b.");
    file.window.note_on(Edge { from, slot: 2 }.into(), "To c.");
    let appearance = &file.save(&function("f", 2, &["a", "c"])).session().view.appearance;
    assert_eq!(appearance.notes[0].spot, Spot::Edge { from: "1".into(), slot: 1 });
    assert_eq!((&*appearance.notes[0].text, &*appearance.gone_notes[0].text), ("To c.", "To b."));
}

#[test]
fn marks_outlast_whatever_is_typed_on_the_way() {
    let other = function("g", 2, &["x"]);
    let module = |first| other.clone() + &function("f", first, &["a", "b", "c"]);
    let mut window = Window::on_text(&module(2));
    window.show("f");
    window.note("3", "Calls b.");
    window.click("Focus");
    window.click("Edit");
    let last = module(3);
    for length in (other.len()..last.len()).step_by(23) {
        window.send(EditMessage::SetText(last[..length].into()));
        let appearance = &window.session().view.appearance;
        assert_eq!(appearance.notes.len() + appearance.gone_notes.len(), 1, "{}", &last[..length]);
    }
    window.send(EditMessage::SetText(last));
    assert_eq!((window.noted_blocks(), window.gone_notes()), (vec!["4"], vec![]));
    assert_eq!(window.session().view.appearance.focus.as_ref().unwrap().block, "4");
}

#[test]
fn a_note_on_the_earlier_side_of_a_pair_follows() {
    let mut file =
        Watching::new(&[&function("f", 2, &["a", "b", "c"]), &function("f", 2, &["a", "c"])]);
    file.window.press(Key::Home);
    file.window.note("3", "Calls b.");
    assert_eq!(file.save(&function("f", 3, &["a", "b", "c"])).noted_blocks(), ["4"]);
}

#[test]
fn notes_follow_when_a_log_gains_passes() {
    let dump = |pass: &str, first, callees: &[&str]| {
        format!("; *** IR Dump After {pass} on f ***\n{}", function("f", first, callees))
    };
    let mut file = Watching::new(&[&(dump("B", 2, &["a", "b", "c"]) + &dump("C", 2, &["a", "c"]))]);
    file.window.note("3", "Calls b.");
    file.window.note("4", "Calls c.");
    let log = [
        dump("A", 2, &["a"]),
        dump("B", 3, &["a", "b", "c"]),
        dump("C", 3, &["a", "c"]),
        dump("D", 3, &["a"]),
    ];
    let window = file.save(&log.concat());
    window.press(Key::ArrowRight);
    assert_eq!((window.noted_blocks(), window.gone_notes()), (vec!["4", "5"], vec![]));
}

#[test]
fn a_note_on_a_block_that_a_pass_makes_follows_from_any_tab() {
    let module = |names: &[&str]| {
        let diamond = |n: &&str| {
            format!(
                "  br i1 %c, label %a.{n}, label %b.{n}\na.{n}:\n  call void @a.{n}()\n  br label %end.{n}\n\
                 b.{n}:\n  call void @b.{n}()\n  br label %end.{n}\nend.{n}:\n  call void @end.{n}()\n"
            )
        };
        format!(
            "define void @f(i1 %c) {{\n{}  ret void\n}}\n",
            String::from_iter(names.iter().map(diamond))
        )
    };
    let flow_to = |window: &Window, name: &str| {
        let function = window.drawn().function().unwrap();
        let end = function.block_named(name).unwrap();
        let mut flows = function.blocks().filter(|it| it.name.as_str().starts_with("Flow"));
        flows.find(|it| it.successors().contains(&end)).unwrap().name.raw().into_owned()
    };
    let mut file = Watching::new(&[&module(&["x"])]);
    file.window.click("Structurize");
    file.window.press(Key::End);
    file.window.note("Flow", "Before the end of x.");
    file.window.click("Funclets");
    let window = file.save(&module(&["w", "x", "y"]));
    window.click("Structurize");
    window.press(Key::End);
    assert_ne!(flow_to(window, "end.x"), "Flow");
    assert_eq!(window.noted_blocks(), [flow_to(window, "end.x")]);
}

#[test]
fn a_reload_waits_for_a_note_that_is_being_written() {
    let mut file = Watching::new(&[&function("f", 2, &["a", "b"])]);
    let window = &mut file.window;
    window.send(Navigate::Select(Some(window.block("3"))));
    window.click("Add note");
    window.0.event(Event::Text("Calls b.".into()));
    fs::write(&file.paths[0], function("f", 3, &["a", "b"])).unwrap();
    window.until(|window| window.session().files.has_changed());
    window.click("Keep note");
    window.until(|window| window.titles().contains(&"4"));
    assert_eq!(window.noted_blocks(), ["4"]);
}
