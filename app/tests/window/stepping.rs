use cfgscope_annotations::Tone;
use cfgscope_passes::{Options, Pass};
use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::Window;
use crate::state::{Message, Navigate, Play, SessionMessage};
use crate::view::Mode;
use crate::view::tabs::PassTab;

#[test]
fn keys_and_buttons_move_through_the_steps() {
    let mut window = Window::on_sample("two-catchrets.ll");
    let last = window.drawn().request.prepared.last_step();
    window.press(Key::ArrowRight);
    window.click("Next step");
    assert_eq!(window.drawn().request.step, 2);
    window.assert_shows(&format!("STEP 2 OF {last}"));
    window.press(Key::ArrowLeft);
    assert_eq!(window.drawn().request.step, 1);

    window.press_with(Modifiers::SHIFT, Key::ArrowRight);
    assert!(window.titles().contains(&"join.for.entry"), "the next phase starts with a clone");
    window.press(Key::End);
    assert_eq!(window.drawn().request.step, last);
    window.press(Key::Home);
    assert_eq!(window.drawn().request.step, 0);
}

#[test]
fn a_single_step_is_ready_at_once_and_is_the_picture_that_a_jump_gives() {
    let mut window = Window::on_sample("two-catchrets.ll");
    let drawn = |window: &Window| format!("{:?}", window.drawn().picture().diagram());
    let mut jumper = Window::on_sample("two-catchrets.ll");
    window.send(Play::GoTo(5));
    for step in [6, 7, 6, 5, 4] {
        let state = &mut window.0.state_mut().state;
        state.update(Play::GoTo(step));
        state.tick(0.0);
        assert_eq!(window.drawn().request.step, step);
        window.settle();
        jumper.send(Play::GoTo(0));
        jumper.send(Play::GoTo(step));
        assert_eq!(drawn(&window), drawn(&jumper));
    }
}

#[test]
fn the_step_just_left_is_not_made_again() {
    let mut window = Window::on_sample("two-catchrets.ll");
    let first = window.session().drawn.clone().unwrap();
    window.press(Key::ArrowRight);
    window.press(Key::ArrowLeft);
    assert!(std::ptr::eq(&*first, &**window.session().drawn.as_ref().unwrap()));
}

#[test]
fn the_timeline_scrubs_from_end_to_end() {
    let mut window = Window::on_sample("two-catchrets.ll");
    let bar = window.0.get_by_label("Timeline").rect();
    window.0.drag_at(bar.left_center() + [2.0, 0.0].into());
    let mut steps = Vec::new();
    for tenth in 0..=10 {
        window.0.hover_at(bar.lerp_inside([tenth as f32 / 10.0, 0.5]));
        window.settle();
        steps.push(window.drawn().request.step);
    }
    assert!(steps.is_sorted() && steps[5] > 0, "{steps:?}");
    assert_eq!((steps[0], steps[10]), (0, window.drawn().request.prepared.last_step()));
}

#[test]
fn playing_animates_to_the_end_and_then_asks_for_no_repaint() {
    let mut window = Window::on_sample("two-catchrets.ll");
    window.send(Play::SetSpeed(2.0));
    window.0.key_press(Key::Space);
    window.until(|window| {
        window.session().playback.previous.is_some() && window.session().playback.t < 1.0
    });
    window.settle();
    assert_eq!(window.drawn().request.step, window.drawn().request.prepared.last_step());
    window.0.run();
    assert!(!window.0.ctx.has_requested_repaint());
}

#[test]
fn reduced_motion_skips_the_animation() {
    let mut window = Window::on_sample("two-catchrets.ll");
    window.click("View ▾");
    window.click("Reduce motion");
    window.0.state_mut().state.update(Play::Next(None));
    window.until(|window| window.drawn().request.step == 1);
    assert!(window.session().playback.previous.is_none());
}

#[test]
fn a_retargeted_catchret_is_explained_and_marked_in_the_text() {
    let mut window = Window::on_sample("two-catchrets.ll");
    while window.step_kind() != "retarget-catchret" {
        window.press(Key::ArrowRight);
    }
    window.assert_shows("returns to the function body");
    let listing = window.drawn().listing.as_ref().unwrap();
    let changed = (0..listing.row_count())
        .map(|row| listing.row(row))
        .find(|row| row.tone == Some(Tone::Changed));
    assert_eq!(changed.unwrap().text.as_str().trim(), "catchret from %op to label %join.for.entry");
}

#[test]
fn selecting_a_block_shows_why_it_has_its_colours() {
    let mut window = Window::on_sample("two-catchrets.ll");
    let join = window.block("join");
    window.click_item(join);
    assert_eq!(window.session().selection, Some(join));
    window.assert_shows(
        "It belongs to the function body, to which the catchret in %recovered returns.",
    );
    assert!(
        window
            .drawn()
            .picture()
            .diagram()
            .edges
            .iter()
            .any(|edge| edge.tone == Some(Tone::Evidence))
    );
    window.press(Key::Escape);
    assert_eq!(window.session().selection, None);
}

#[test]
fn a_label_in_the_text_selects_its_block() {
    let mut window = Window::on_sample("two-catchrets.ll");
    window.click("outer:");
    assert_eq!(window.session().selection, Some(window.block("outer")));
}

#[test]
fn a_finding_leads_to_the_step_that_does_the_damage() {
    let mut window = Window::on_sample("vanishing-handler.ll");
    window.0.get_all_by_label("Go to the step where it happens").next().unwrap().click();
    window.settle();
    let prepared = &window.drawn().request.prepared;
    assert_eq!(
        prepared.segments[prepared.segment_at(window.drawn().request.step)].phase,
        "implausible"
    );
}

#[test]
fn a_replay_is_shown_beside_the_correct_run() {
    let mut window = Window::on_sample("two-catchrets.ll");
    window.click("Replay catchret bug");
    assert!(window.drawn().panes[0].title.contains("reconstruction"));
    window.click("Go there");
    window.assert_shows("first step at which the two runs part");
    let correct = window.drawn().request.prepared.rival.as_ref().unwrap().scene.trace();
    assert_eq!(correct.step(window.drawn().request.step).reason.kind(), "retarget-catchret");
}

#[test]
fn one_click_leads_from_a_lost_value_to_its_replay() {
    let mut window =
        Window::on_text(include_str!("../../../model/passes/tests/funclets/losses.ll"));
    window.send(SessionMessage::ShowFunction(cfgscope_ir::Name::named("only_feeds_another")));
    window.click("Replay what LLVM 22 does");
    assert!(window.drawn().panes[0].title.contains("LLVM 22"));
    window.assert_shows("first step at which the two runs part");
    window.assert_shows("becomes poison");
    window.click("Replay catchret bug");
    assert!(window.drawn().panes[0].title.contains("Historical"));
}

#[test]
fn the_compare_view_lists_what_changed_outside_the_functions() {
    let folder = tempfile::tempdir().unwrap();
    let files = [1, 2].map(|number| {
        let path = folder.path().join(format!("{number}.ll"));
        let text = format!("@k = global i32 {number}\ndefine void @f() {{\n  ret void\n}}\n");
        std::fs::write(&path, text).unwrap();
        path
    });
    let window = Window::new(None, &[&files[0], &files[1]]);
    window.assert_shows("1 change outside its functions");
    window.assert_shows("The initializer of @k changed");
}

#[test]
fn presenting_hides_the_side_panels() {
    let mut window = Window::on_sample("two-catchrets.ll");
    window.send(Message::SetPresenting { is_presenting: true });
    assert!(window.0.query_by_label_contains("FINDINGS").is_none());
    assert!(window.0.ctx.zoom_factor() > 1.0);
    window.press(Key::Escape);
    window.assert_shows("FINDINGS");
}

#[test]
fn the_step_is_kept_for_the_return_from_another_tab() {
    let mut window = Window::on_sample("two-catchrets.ll");
    window.send(Play::GoTo(3));
    window.click("Pointers");
    assert_eq!(window.drawn().request.step, 0);
    window.click("Funclets");
    assert_eq!(window.drawn().request.step, 3);
}

#[test]
fn back_returns_from_a_finding_to_the_step() {
    let mut window = Window::on_sample("switch-loop.ll");
    window.click("Structurize");
    window.send(Play::GoTo(1));
    window.send(Navigate::ShowFinding(Box::new(window.drawn().findings[0].clone())));
    assert_eq!(window.drawn().request.step, 0);
    window.press(Key::Backspace);
    assert_eq!(window.drawn().request.step, 1);
}

#[test]
fn a_narrow_window_has_its_tabs_in_a_menu() {
    let mut window = Window::on_sample("two-catchrets.ll");
    window.0.set_size([780.0, 500.0].into());
    window.settle();
    window.click("Funclets ▾");
    window.click("Pointers");
    window.assert_shows("DXIL rules");
}

#[test]
fn a_finding_offers_its_step_from_any_tab_but_only_if_the_pass_gets_there() {
    const OFFER: &str = "Go to the step where it happens";
    let mut window = Window::on_sample("vanishing-handler.ll");
    let options = Options { stop_after: Some("clone"), ..Options::default() };
    window.send(SessionMessage::SetMode(Mode::Pass(PassTab { pass: Pass::Funclets, options })));
    let (findings, damage) = (&window.drawn().findings, &window.session().analyses.damage);
    let offers = findings.iter().filter_map(|finding| damage.of(finding)).count();
    assert!(offers < findings.len());
    assert_eq!(window.0.query_all_by_label(OFFER).count(), offers);

    window.click("Pointers");
    window.0.get_all_by_label(OFFER).next().unwrap().click();
    window.settle();
    let prepared = &window.drawn().request.prepared;
    assert_eq!(
        prepared.segments[prepared.segment_at(window.drawn().request.step)].phase,
        "implausible"
    );
}
