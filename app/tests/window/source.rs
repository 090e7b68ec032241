//! Handlers by name, and the source pane.

use std::fs;

use cfgscope_annotations::Tone;
use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::{Window, sample};
use crate::samples;
use crate::state::{Message, OpenRequest, SessionMessage};
use crate::view::Form;

const INLINED: &str = include_str!("../../../model/scene/tests/scene/fixtures/funclets.ll");

impl Window {
    fn lit_lines(&self) -> Vec<u32> {
        self.drawn().source.as_ref().unwrap().lines.iter().map(|it| it.line).collect()
    }
}

#[test]
fn a_line_marks_its_blocks_and_a_block_its_lines() {
    let mut window = Window::on_sample("try-states.ll");
    window.click("try-states.cpp:17 step(3);");
    assert_eq!(window.session().selection, Some(window.block("catch")));
    let nodes = &window.drawn().picture().diagram().nodes;
    let marked = nodes
        .iter()
        .filter(|node| node.body.lines().iter().any(|it| it.tone == Some(Tone::Evidence)));
    assert_eq!(Vec::from_iter(marked.map(|node| node.title.as_str())), ["catch"]);

    window.click("catch (...) %catch4");
    assert_eq!((window.session().picked_line(), window.lit_lines()), (None, vec![19, 20]));
    window.assert_shows("try-states.cpp:20 step(4);");
}

#[test]
fn the_compiled_samples_have_their_source_built_in() {
    for (index, it) in samples::ALL.iter().enumerate() {
        if fs::read_to_string(sample(&format!("{}.ll", it.name))).unwrap().contains("!DIFile") {
            let mut window = Window::new(None, &[]);
            window.send(Message::Open(OpenRequest::Sample(index)));
            let file = &window.session().source_file().expect(it.name).file;
            let found = window.session().source.text_of(file).unwrap().as_ref().unwrap();
            assert_eq!((&found.path, found.has_changed), (&None, false), "{}", it.name);
        }
    }
}

#[test]
fn a_missing_file_leaves_its_lines_and_the_inlined_calls() {
    let mut window = Window::on_text(INLINED);
    window.assert_shows("a.cpp was not found");
    window.click("a.cpp:14");
    assert_eq!(window.session().selection, Some(window.block("timeout")));
    window.click("~String %inlined");
    window.assert_shows("a.cpp:12 in cxx");
    window.click("string.h:3 in ~String");
    window.assert_shows("string.h was not found");
}

#[test]
fn search_knows_lines_and_handlers() {
    let mut window = Window::on_sample("try-states.ll");
    for (query, start) in [
        ("try-states.cpp:20", "%catch4: invoke"),
        (":17", "%catch: invoke"),
        ("catch (int", "catch (int) %catch · try-states.cpp:"),
    ] {
        window.send(SessionMessage::Search(query.into()));
        let found = &window.session().search.matches[0].text;
        assert!(found.starts_with(start), "{found}");
    }
    window.send(SessionMessage::Search("other.cpp:20".into()));
    assert!(window.session().search.matches.is_empty());
}

#[test]
fn source_text_leaves_the_window_only_when_asked() {
    let folder = tempfile::tempdir().unwrap();
    let [view, picture] = ["a.view.ron", "a.svg"].map(|name| folder.path().join(name));
    let mut window = Window::on_sample("try-states.ll");
    let holds_source = |window: &mut Window| {
        window.send(Message::SaveView(view.clone()));
        window.send(Message::Export { path: picture.clone(), options: Form::Step.into() });
        [&view, &picture].map(|path| fs::read_to_string(path).unwrap().contains("Guard inner;"))
    };
    assert_eq!(holds_source(&mut window), [false; 2]);
    window.press_with(Modifiers::COMMAND, Key::S);
    window.click("Include the text of try-states.cpp");
    window.press(Key::Escape);
    assert_eq!(holds_source(&mut window), [true; 2]);
    Window::new(None, &[&view]).assert_shows("try-states.cpp:10 Guard outer;");
}

#[test]
fn a_file_that_has_changed_since_it_was_compiled_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let [ir, source] = ["try-states.ll", "try-states.cpp"].map(|name| folder.path().join(name));
    fs::copy(sample("try-states.ll"), &ir).unwrap();
    let text = fs::read_to_string(sample("try-states.cpp")).unwrap().replace('\r', "");
    for (text, warnings) in [(text.replace('\n', "\r\n"), 0), (format!("\n{text}"), 1)] {
        fs::write(&source, text).unwrap();
        let window = Window::new(None, &[&ir]);
        assert_eq!(window.0.query_all_by_label_contains("has changed since").count(), warnings);
    }
}

#[test]
fn like_findings_are_one_until_they_are_opened() {
    let uses = String::from_iter((0..5).map(|n| format!("  %v{n} = add i32 %lost{n}, 1\n")));
    let mut window = Window::on_text(&format!("define void @f() {{\n{uses}  ret void\n}}\n"));
    assert!(window.0.query_by_label_contains("%lost1 is").is_none());
    window.click("Show 4 more like this");
    window.assert_shows("%lost1 is");
    window.assert_shows("Hide 4 more like this");
}
