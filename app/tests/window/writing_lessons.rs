//! A teacher writes a lesson in the window.

use std::fs;
use std::path::Path;

use cfgscope_annotations::Subject;
use cfgscope_passes::{Options, Overlay, Pass, Replay};
use cfgscope_scene::Level;
use eframe::egui::{Key, Modifiers};

use super::{Window, fixture, sample};
use crate::formats::lesson::Lesson;
use crate::state::{
    EditMessage, LessonMessage, Message, Navigate, OpenRequest, Play, SessionMessage, Split, State,
    Writer, WriterMessage,
};
use crate::view::tabs::{BehaviourTab, PassTab, ReduceTab, SinceTab};
use crate::view::{Appearance, Form, LAST_STEP, Mode, Target};

const TEXT: &str = "Text of the page, in Markdown";
const LOG: &str = include_str!("../../formats/fixtures/mem2reg.log");

fn state(window: &Window) -> &State {
    &window.0.state().state
}

fn writer(window: &Window) -> &Writer {
    state(window).writer.as_ref().expect("a lesson is being written")
}

fn texts(window: &Window) -> Vec<&str> {
    writer(window).lesson.pages.iter().map(|page| page.text.as_str()).collect()
}

fn open(window: &mut Window, paths: &[&Path]) {
    window.send(Message::Open(OpenRequest::Files(paths.iter().map(Into::into).collect())));
}

fn save_in(window: &mut Window, button: &str, path: &Path) {
    window.click(button);
    window.fill("File path", &path.display().to_string());
    window.click("Save");
}

/// With one page, on a sample.
fn writing() -> Window {
    let mut window = Window::on_sample("two-catchrets.ll");
    window.0.state_mut().state.settings.reduced_motion = true;
    window.click("Lessons ▾");
    window.click("Add this as a page");
    window.fill(TEXT, "One");
    window
}

#[test]
fn a_lesson_is_written_saved_opened_and_played() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::new(None, &[]);
    window.click("Lessons ▾");
    window.click("Write a new lesson");
    window.fill("Title", "PHIs");

    open(&mut window, &[&sample("try-states.ll")]);
    window.click("Add this as a page");
    window.fill(TEXT, "A *try* block, with `<b>`.");
    window.click("Offer choices");
    window.fill("The question", "How many handlers?");
    window.fill("Choice 1", "Just one");
    window.fill("Why choice 1 is wrong (optional)", "Look again.");
    window.fill("Choice 2", "A pair");
    window.click("Choice 2 is right");

    open(&mut window, &[&fixture("mem2reg.log")]);
    window.click("Add this as a page");
    window.fill(TEXT, "Before mem2reg.");
    window.click("Ask for a click");
    window.click_item(window.block("join"));
    window.fill("The question", "Which block gets a PHI?");
    window.fill("Explanation, shown after the answer", "Two values meet.");
    window.click("Play on after the answer");
    window.click("Move up");

    window.send(Play::GoTo(1));
    window.click("Add this as a page");
    window.fill(TEXT, "After it.");
    window.click("Ask for a click");
    let function = window.drawn().function().unwrap();
    let phi = function.insts().find(|(_, inst)| inst.is_phi()).unwrap().1.id;
    let entry = Subject::PhiEntry { phi, from: function.block_named("no").unwrap() };
    window.click_item(entry.into());
    window.fill("The question", "Which entry gives 2?");
    window.assert_shows("Answer: the entry for %no in %r.0");

    save_in(&mut window, "Save lesson…", &folder.path().join("phis"));
    assert!(!writer(&window).is_unsaved());
    let path = folder.path().join("phis.ron");
    let text = fs::read_to_string(&path).unwrap();
    assert_eq!(text.matches("IR Dump At Start").count(), 1, "two pages share the log");
    assert!(!text.contains(env!("CARGO_MANIFEST_DIR")));

    let mut window = Window::new(None, &[&path]);
    window.assert_shows("Before mem2reg.");
    window.click_item(window.block("join"));
    window.assert_shows("Right.");
    window.assert_shows("Two values meet.");
    assert_eq!(window.session().view.step, 1);
    window.click("Continue");
    window.click_item(entry.into());
    window.assert_shows("Right.");
    window.click("Continue");
    window.assert_shows("A try block, with <b>.");
    window.assert_shows("step(3);");
    window.click("A pair");
    window.assert_shows("Right.");
}

/// What each pane is a picture of. How much it shows of that depends on the room.
fn seen(window: &Window) -> Vec<String> {
    let panes = window.drawn().panes.iter().map(|pane| {
        let diagram = pane.picture.diagram();
        format!("{} {} {} {}", pane.title, diagram.title, diagram.caption, diagram.narration)
    });
    panes.collect()
}

#[test]
fn every_kind_of_view_comes_back_from_a_saved_lesson() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::new(None, &[]);
    window.0.state_mut().state.settings.reduced_motion = true;
    let mut expected = Vec::new();
    let mut add = |window: &mut Window| {
        window.send(WriterMessage::AddPage);
        expected.push((window.session().view.clone(), window.session().split, seen(window)));
        assert_eq!(writer(window).lesson.pages.len(), expected.len(), "{}", window.notice());
    };
    let halfway = |window: &mut Window| {
        window.send(Play::GoTo(window.drawn().request.prepared.last_step().div_ceil(2)))
    };

    open(&mut window, &[&sample("try-states.ll")]);
    for mode in Mode::all() {
        window.send(SessionMessage::SetMode(mode));
        halfway(&mut window);
        add(&mut window);
    }
    window.send(SessionMessage::SetMode(Mode::default()));
    let overlays = [Overlay::Findings, Overlay::States].into();
    window.send(SessionMessage::SetAppearance(Appearance { overlays, ..Appearance::default() }));
    window.send(Navigate::SetLevel(Level::Outline));
    add(&mut window);

    open(&mut window, &[&sample("two-catchrets.ll")]);
    let options = Options { replay: Some(Replay::Catchret), ..Options::default() };
    window.send(SessionMessage::SetMode(PassTab { pass: Pass::Funclets, options }.into()));
    halfway(&mut window);
    add(&mut window);

    open(&mut window, &[&sample("miscompile-before.ll"), &sample("miscompile-after.ll")]);
    window.send(SessionMessage::SetSplit(Split::Changes));
    add(&mut window);
    window.send(SessionMessage::SetMode(BehaviourTab.into()));
    add(&mut window);

    window.send(Message::Open(OpenRequest::Paste(LOG.into())));
    window.send(SessionMessage::SetMode(SinceTab { step: 0 }.into()));
    window.send(Play::GoTo(LAST_STEP));
    window.send(SessionMessage::SetSplit(Split::PreviousStep));
    add(&mut window);

    let [path, page] = ["all.ron", "all.html"].map(|name| folder.path().join(name));
    window.send(WriterMessage::Save(path.clone()));
    window.send(Message::ExportLesson(page.clone()));
    assert_eq!(
        fs::read_to_string(page).unwrap().matches("<section id=\"page-").count(),
        expected.len()
    );
    open(&mut window, &[&path]);
    for (page, (view, split, panes)) in expected.into_iter().enumerate() {
        window.send(LessonMessage::TurnTo(page));
        assert_eq!((&window.session().view, window.session().split), (&view, split));
        assert_eq!(seen(&window), panes, "page {page}");
    }
}

#[test]
fn every_step_has_an_anchor_that_leads_back_to_it() {
    for name in ["phi-demotion.ll", "if-else-loop.ll", "vtable-chain.ll"] {
        let window = Window::on_sample(name);
        let prepared = &window.drawn().request.prepared;
        for step in 0..=prepared.last_step() {
            assert_eq!(prepared.find(&prepared.anchor_of(step)).unwrap(), step);
        }
    }
}

#[test]
fn pages_are_moved_deleted_and_brought_back_with_their_pictures() {
    let mut window = writing();
    let first = window.session().document.clone();
    window.send(Play::GoTo(2));
    window.click("Add this as a page");
    window.fill(TEXT, "Two");
    window.click("1. One");
    assert_eq!(window.session().view.step, 0);
    assert!(std::sync::Arc::ptr_eq(&first, &window.session().document));

    window.click("Move down");
    assert_eq!(texts(&window), ["Two", "One"]);
    window.click("Delete page");
    assert_eq!(texts(&window), ["Two"]);
    window.click("Undo delete");
    assert_eq!(texts(&window), ["Two", "One"]);

    open(&mut window, &[&fixture("mem2reg.log")]);
    window.click("Use this picture");
    window.click("1. Two");
    assert_eq!(
        (window.session().document.name(), window.session().view.step),
        ("two-catchrets.ll", 2)
    );
    window.click("2. One");
    assert!(window.titles().contains(&"join"));
}

#[test]
fn a_preview_gives_back_what_was_open_with_its_edits() {
    let mut window = writing();
    window.send(SessionMessage::SetEditing { is_editing: true });
    let text = window.session().editing.editor.as_ref().unwrap().text.clone();
    window.send(EditMessage::SetText(text + "; mine\n"));
    for way_out in ["Back to writing", "Leave lesson"] {
        window.click("Preview");
        assert!(state(&window).player.is_some() && !state(&window).has_unsaved_edits());
        window.click(way_out);
        assert!(state(&window).player.is_none() && state(&window).has_unsaved_edits());
    }
    window.click("Preview");
    window.send(Message::Close);
    window.assert_shows("Your edits are not saved");
}

#[test]
fn a_draft_is_not_lost_without_asking() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = writing();
    window.send(Message::Close);
    window.send(Message::Open(OpenRequest::Lesson(state(&window).lessons[0].clone())));
    let [new, edit, close] = [WriterMessage::New, WriterMessage::Edit, WriterMessage::Close];
    for message in [Message::Quit, new.into(), edit.into(), close.into()] {
        window.send(message);
        window.assert_shows("Your pages are not saved");
        window.click("Keep writing");
        assert_eq!((texts(&window), state(&window).should_quit), (vec!["One"], false));
    }
    window.send(Message::Quit);
    save_in(&mut window, "Save the lesson…", &folder.path().join("no/such/folder.ron"));
    assert!(!state(&window).should_quit);
    save_in(&mut window, "Save the lesson…", &folder.path().join("kept.ron"));
    assert!(state(&window).should_quit && folder.path().join("kept.ron").exists());

    let mut window = writing();
    window.send(WriterMessage::New);
    window.click("Discard pages");
    assert!(texts(&window).is_empty());
}

#[test]
fn a_lesson_of_version_1_is_edited_and_saved_in_its_own_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.ron");
    fs::copy(fixture("lesson-1.ron"), &path).unwrap();
    let mut window = Window::new(None, &[&path]);
    window.click("Lessons ▾");
    window.click("Edit this lesson");
    window.fill(TEXT, "New words");
    window.press_with(Modifiers::COMMAND, Key::S);
    window.assert_shows("This file exists, and will be replaced.");
    window.click("Save");
    window.fill(TEXT, "Newer words");
    window.press_with(Modifiers::COMMAND, Key::S);
    assert!(!writer(&window).is_unsaved() && state(&window).player.is_none());

    let mut played = Window::new(None, &[&path]);
    played.assert_shows("Newer words");
    played.click("Continue");
    played.click_item(played.block("stop"));
    played.assert_shows("It has two colours.");

    fs::write(&path, "changed by something else").unwrap();
    window.press_with(Modifiers::COMMAND, Key::S);
    window.assert_shows("This file exists, and will be replaced.");
}

#[test]
fn what_would_not_play_is_refused_with_the_reason() {
    let mut window = writing();
    window.click("Offer choices");
    window.fill("Choice 1", "Kept");
    window.click("Preview");
    assert_eq!(window.notice(), "The question on page 1 still needs text in every choice.");
    window.click("Ask for a click");
    window.click_item(window.block("entry"));
    assert_eq!(
        writer(&window).current().unwrap().question.as_ref().unwrap().click,
        [Target::Block("entry".into())]
    );
    window.click("Offer choices");
    assert_eq!(
        writer(&window).current().unwrap().question.as_ref().unwrap().choices[0].text,
        "Kept"
    );

    let tab = ReduceTab {
        finding: "no-such-code".into(),
        pipeline: "verify".into(),
        is_behaviour: false,
    };
    window.send(SessionMessage::SetMode(tab.into()));
    window.click("Add this as a page");
    assert!(window.notice().starts_with("This view cannot be a page"));
}

#[test]
fn a_program_is_read_from_any_file_and_can_be_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let [program, path] = ["a.hip", "a.ron"].map(|name| folder.path().join(name));
    fs::write(&program, "\u{feff}int secret;\r\nint b;\r\n").unwrap();
    let mut window = writing();
    window.click("Add the program's source…");
    window.fill("File path", &program.display().to_string());
    window.click("Add program");
    window.click("Add this as a page");
    assert_eq!(writer(&window).lesson.program_of(1), Some(("a.hip", "int secret;\nint b;\n")));
    window.click("Leave it out");
    window.click("Show a.hip");
    assert!(writer(&window).lesson.program_of(1).is_some());
    window.click("Leave it out");
    window.click("1. One");
    window.click("Leave it out");
    window.send(WriterMessage::Save(path.clone()));
    assert!(!fs::read_to_string(path).unwrap().contains("secret"));
}

#[test]
#[ignore = "needs clang and opt"]
fn a_source_file_and_a_pipeline_on_it_are_stored_with_a_check_against_llvm() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ron");
    let mut window = Window::on_sample("phi-demotion.cpp");
    window.click("Check against LLVM");
    window.send(WriterMessage::AddPage);
    let check = seen(&window);
    window.send(Message::RunPipeline("reg2mem,mem2reg".into()));
    window.send(Play::GoTo(LAST_STEP));
    window.send(WriterMessage::AddPage);
    let pipeline = seen(&window);
    let program = writer(&window).lesson.program_of(1);
    assert_eq!(program.map(|it| it.0), Some("phi-demotion.cpp"));
    window.send(WriterMessage::Save(path.clone()));

    let mut window = Window::new(None, &[&path]);
    assert_eq!(seen(&window), check);
    window.click("Continue");
    assert_eq!(seen(&window), pipeline);
}

#[test]
fn any_text_is_saved_as_it_was_typed() {
    let mut window = writing();
    for text in ["a\\nb \\", "\"#a\"## r#\"", "é → λ\t\n\n  x ", "Page(text: 1), // /*"] {
        window.fill(TEXT, text);
        let saved = writer(&window).lesson.clone().into_text().unwrap();
        assert_eq!(Lesson::parse("a.ron", &saved).unwrap().pages[0].text, text);
    }
}

#[test]
fn the_export_of_a_lesson_as_html_is_all_of_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::new(None, &[&fixture("lesson-2.ron")]);
    window.send(Message::Export { path: folder.path().join("a.html"), options: Form::Step.into() });
    window.click("Export ▾");
    save_in(&mut window, "The whole lesson…", &folder.path().join("b"));
    for name in ["a.html", "b.html"] {
        let html = fs::read_to_string(folder.path().join(name)).unwrap();
        assert!(html.contains("So can a program be read."), "{name}");
    }
}
