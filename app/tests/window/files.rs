use std::fs;
use std::path::Path;

use cfgscope_passes::Overlay;
use cfgscope_passes::check::{Code, Severity};
use eframe::egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::{Window, sample};
use crate::formats::settings::{Settings, ThemeChoice};
use crate::state::{Move, Navigate, Play};
use crate::view::{Focus, Spot};

fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("app/formats/fixtures").join(name)
}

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
    let pose = window.session().cameras[0].pose;

    fs::write(&path, text.replace("done", "finished")).unwrap();
    window.until(|window| window.titles().contains(&"finished"));
    window.settle();
    assert_eq!((window.shot().order.step, window.session().cameras[0].pose), (3, pose));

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
    assert_eq!(window.0.state().state.theme, cfgscope_scene::Theme::Light);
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
    let settings = Settings::load(&fixture("settings-1.ron")).unwrap();
    assert_eq!((settings.window_size, settings.theme), ((1200.0, 800.0), ThemeChoice::Dark));
    assert!(settings.reduced_motion && settings.recent_files == [Path::new("ir/a.ll")]);
    assert_eq!(settings.tools.opt.as_deref(), Some(Path::new("llvm/bin/opt")));
    assert_eq!(
        (settings.tools.flags(crate::host::Language::Cpp), settings.tools.time_limit_seconds),
        ("-O2", 45)
    );
}

#[test]
fn a_saved_view_comes_back_with_its_ir_step_notes_and_camera() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("case.ron");
    let mut window = Window::on_sample("two-catchrets.ll");
    window.send(Play::GoTo(4));
    window.click_item(window.block("outer"));
    window.click("Add note");
    window.0.event(Event::Text("Look \"here\"# <b>\\".into()));
    window.click("Keep note");
    window.send(Navigate::Camera { pane: 0, motion: Move::Pan((30.0, 10.0).into()) });
    window.press_with(Modifiers::COMMAND, Key::S);
    window.fill("File path", &path.display().to_string());
    window.click("Save");

    let restored = Window::new(None, &[&path]);
    assert_eq!(restored.session().view, window.session().view);
    assert_eq!(restored.session().view.look.notes[0].text, "Look \"here\"# <b>\\");
    assert_eq!(restored.session().cameras[0].pose, window.session().cameras[0].pose);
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
        view.look.compact && view.look.overlays.iter().eq(&[Overlay::Findings, Overlay::BackEdges])
    );
    assert_eq!(view.look.folds[0].blocks, ["tidy", "tidied"]);
    assert_eq!(view.look.focus, Some(Focus { block: "entry".into(), radius: 3 }));
    assert_eq!(view.look.note_at(&Spot::Block("stop".into())), Some("Shared."));
    assert_eq!(view.look.note_at(&Spot::Edge { from: "entry".into(), slot: 1 }), Some("Unwinds."));
    assert_eq!(window.session().cameras[0].pose.zoom, 1.5);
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
        let errors = window.shot().findings.iter().filter(|it| it.severity == Severity::Error);
        assert_eq!(errors.map(|it| it.code).collect::<Vec<_>>(), expected);
    }
}
