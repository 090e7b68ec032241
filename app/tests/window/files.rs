use std::fs;
use std::path::Path;

use cfgscope_check::{Code, Severity};
use eframe::egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::{Window, fixture, sample};
use crate::formats::settings::{Settings, ThemeChoice};
use crate::host::Native;
use crate::state::{LessonMessage, Message, Move, Navigate, OpenRequest, Play};

#[test]
fn the_path_field_opens_a_file_and_names_a_missing_one() {
    let mut window = Window::new(None, &[]);
    window.fill("Path to a file", "no-such-file.ll");
    window.press(Key::Enter);
    window.assert_shows("no-such-file.ll: ");
    window.fill("Path to a file", &format!("\"{}\"", sample("shared-loop.ll").display()));
    window.click("Open");
    assert!(window.titles().contains(&"entry") && window.notice().is_empty());
}

#[test]
fn a_paste_with_prose_around_it_opens() {
    let mut window = Window::new(None, &[]);
    window.0.event(Event::Paste(
        "Look at this:\n```\ndefine void @f() {\nonly:\n  ret void\n}\n```\nThanks!".into(),
    ));
    window.settle();
    assert_eq!(window.titles(), ["only"]);
    window.assert_shows("personality");
}

#[test]
fn broken_ir_is_drawn_with_its_place_and_a_caret() {
    let window = Window::on_text("define void @f() {\ntop:\n  br label %gone\n}\n");
    assert!(window.titles().contains(&"top"));
    window.assert_shows(":3:12\nbr label %gone\n         ^");
}

#[test]
fn the_export_dialog_previews_and_writes_the_step() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("step.svg");
    let mut window = Window::on_sample("two-catchrets.ll");
    window.press_with(Modifiers::SHIFT, Key::ArrowRight);
    window.press_with(Modifiers::SHIFT, Key::ArrowRight);
    window.press_with(Modifiers::COMMAND, Key::E);
    window.until(|window| window.0.query_by_label("Preview").is_some());
    window.fill("File path", &path.display().to_string());
    window.click("Save picture");
    assert!(fs::read_to_string(&path).unwrap().contains(r#"data-name="join.for.entry""#));
    window.assert_shows("Saved");
}

#[test]
fn a_changed_file_reloads_in_place_and_a_broken_one_keeps_the_picture() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) =
        (folder.path().join("watched.ll"), fs::read_to_string(sample("two-catchrets.ll")).unwrap());
    fs::write(&path, &text).unwrap();
    let mut window = Window::new(None, &[&path]);
    window.send(Play::GoTo(3));
    window.send(Navigate::Camera { pane: 0, motion: Move::Pan((40.0, 25.0).into()) });
    let pose = window.session().navigation.cameras[0].pose;

    fs::write(&path, text.replace("done", "finished")).unwrap();
    window.until(|window| window.titles().contains(&"finished"));
    window.settle();
    assert_eq!(
        (window.drawn().request.step, window.session().navigation.cameras[0].pose),
        (3, pose)
    );

    fs::write(&path, text.replace("ret void", "ret void void")).unwrap();
    window.until(|window| window.notice().contains("last good version"));
    assert!(window.titles().contains(&"finished") && window.notice().contains("watched.ll:"));
}

#[test]
fn the_theme_and_recent_files_are_there_in_the_next_run() {
    let folder = tempfile::tempdir().unwrap();
    let settings = folder.path().join("new/settings.ron");
    let mut window = Window::new(Some(settings.clone()), &[&sample("shared-loop.ll")]);
    window.click("View ▾");
    window.click("Light");

    let mut window = Window::new(Some(settings), &[]);
    assert_eq!(window.0.state().state.theme, cfgscope_diagram::Theme::Light);
    assert_eq!(window.0.state().state.settings.window_size, (1440.0, 900.0));
    window.click("shared-loop.ll");
    assert!(window.titles().contains(&"entry"));
}

#[test]
fn settings_of_a_later_version_are_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (path, later) =
        (folder.path().join("settings.ron"), "Settings(version: 2, theme: Sepia(warmth: 3))");
    fs::write(&path, later).unwrap();
    let window = Window::new(Some(path.clone()), &[]);
    window.assert_shows("format version 2");
    Window::new(Some(path.clone()), &[&sample("shared-loop.ll")]);
    assert_eq!(fs::read_to_string(path).unwrap(), later);
}

#[test]
fn settings_of_version_1_open_whole() {
    let settings = Settings::load(&Native, &fixture("settings-1.ron")).unwrap();
    assert_eq!((settings.window_size, settings.theme), ((1200.0, 800.0), ThemeChoice::Dark));
    assert!(settings.reduced_motion && settings.recent_files == [Path::new("ir/a.ll")]);
    assert_eq!(settings.tools.opt.as_deref(), Some(Path::new("llvm/bin/opt")));
    assert_eq!(
        (settings.tools.flags(crate::host::Language::Cpp), settings.tools.time_limit_seconds),
        ("-O2", 45)
    );
}

#[test]
fn a_fragment_lists_what_cannot_be_read_and_not_what_it_is_bound_to_lack() {
    let deep = format!("alloca {}i8{}", "[1 x ".repeat(5_000), "]".repeat(5_000));
    for (instruction, expected) in [
        ("add i32 %outside, 1", &[][..]),
        ("add i32 %outside,", &[Code::Syntax]),
        (&deep, &[Code::TooDeep]),
    ] {
        let window = Window::on_text(&format!(
            "a:\n  %x = {instruction}\n  br label %b\nb:\n  br i1 %c, label %a, label %out\n"
        ));
        let errors = window.drawn().findings.iter().filter(|it| it.severity == Severity::Error);
        assert_eq!(errors.map(|it| it.code).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_lesson_follows_its_file_and_stays_on_its_page() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lesson.ron");
    let lesson = |text: &str| {
        let pages =
            format!(r#"[Page(text: "One.", show: Input), Page(text: "{text}", show: Input)]"#);
        format!(r#"Lesson(version: 1, title: "T", ir: Sample("shared-loop"), pages: {pages})"#)
    };
    fs::write(&path, lesson("Draft.")).unwrap();
    let mut window = Window::new(None, &[&path]);
    window.send(LessonMessage::TurnTo(1));
    fs::write(&path, lesson("Final.")).unwrap();
    window.until(|it| it.0.state().state.player.as_ref().unwrap().current().text == "Final.");
}

#[test]
fn a_save_just_after_the_file_was_read_is_not_missed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("racing.ll");
    let text = |block: &str| format!("define void @f() {{\n{block}:\n  ret void\n}}\n");
    fs::write(&path, text("old")).unwrap();
    let (sender, woken) = std::sync::mpsc::channel();
    let mut window = Window::new(None, &[]);
    let state = &mut window.0.state_mut().state;
    state.workers.waker = std::sync::Arc::new(move || _ = sender.send(()));
    state.update(Message::Open(OpenRequest::Files(vec![path.clone()])));
    woken.recv().unwrap();
    fs::write(&path, text("new")).unwrap();
    window.settle();
    window.until(|window| window.titles() == ["new"]);
}

#[test]
fn a_check_that_fails_returns_to_the_step_that_was_shown() {
    let mut window = Window::on_sample("two-catchrets.ll");
    let mut settings = window.0.state().state.settings.clone();
    settings.tools.opt = Some("no/such/opt".into());
    window.send(Message::SetSettings(Box::new(settings)));
    window.send(Play::GoTo(3));
    let view = window.session().view.clone();
    window.click("Check against LLVM");
    assert!(window.notice().contains("opt"));
    assert_eq!((&window.session().view, window.drawn().request.step), (&view, 3));
}

#[test]
fn watching_outlasts_the_folder() {
    let root = tempfile::tempdir().unwrap();
    let (build, path) = (root.path().join("build"), root.path().join("build/ir/a.ll"));
    let save = |block: &str| {
        fs::create_dir_all(build.join("ir")).unwrap();
        fs::write(&path, format!("define void @f() {{\n{block}:\n  ret void\n}}\n")).unwrap();
    };
    save("first");
    let mut window = Window::new(None, &[&path]);
    fs::remove_dir_all(&build).unwrap();
    window.until(|window| window.notice().contains("no such file"));
    for block in ["second", "third"] {
        save(block);
        window.until(|window| window.titles() == [block]);
    }
    fs::rename(&build, root.path().join("old")).unwrap();
    save("fourth");
    window.until(|window| window.titles() == ["fourth"]);
}

#[test]
fn two_windows_keep_each_other_s_settings() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.ron");
    let files = ["shared-loop.ll", "two-catchrets.ll"].map(sample);
    let [mut first, mut second] = files.each_ref().map(|it| Window::new(Some(path.clone()), &[it]));
    first.click("View ▾");
    first.click("Light");
    let mut settings = second.0.state().state.settings.clone();
    settings.tools.time_limit_seconds = 7;
    second.send(Message::SetSettings(Box::new(settings)));
    // As each does when it closes.
    for window in [&mut second, &mut first] {
        window.0.state_mut().state.save_settings();
    }
    let stored = Settings::load(&Native, &path).unwrap();
    assert_eq!((stored.theme, stored.tools.time_limit_seconds), (ThemeChoice::Light, 7));
    assert!(stored.recent_files.iter().eq(files.iter().rev()));
}

#[test]
fn damaged_settings_are_reported_however_the_window_starts() {
    let folder = tempfile::tempdir().unwrap();
    let (path, damaged) = (folder.path().join("settings.ron"), "Settings(theme: Da");
    fs::write(&path, damaged).unwrap();
    let (sound, missing) = (sample("shared-loop.ll"), sample("missing.ll"));
    for files in [&[][..], &[sound.as_path()], &[missing.as_path()]] {
        Window::new(Some(path.clone()), files).assert_shows("settings.ron:1:");
    }
    assert_eq!(fs::read_to_string(path).unwrap(), damaged);
}

#[test]
fn an_export_never_replaces_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let [input, alias] = ["a.ll", "a.svg"].map(|name| folder.path().join(name));
    let text = "define void @f() {\n  ret void\n}\n";
    fs::write(&input, text).unwrap();
    fs::hard_link(&input, &alias).unwrap();
    let mut window = Window::on_sample("shared-loop.ll");
    for open in
        [Message::CompareWith(input.clone()), Message::Open(OpenRequest::Files(vec![input]))]
    {
        window.send(open);
        window
            .send(Message::Export { path: alias.clone(), options: crate::view::Form::Step.into() });
        assert!(window.notice().contains("also an input"));
    }
    assert_eq!(fs::read_to_string(alias).unwrap(), text);
}
