//! Getting to what matters in a long trace.

use cfgscope_annotations::Tone;
use cfgscope_passes::Pass;
use eframe::egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::{NodeT, Queryable};

use super::Window;
use crate::state::{Landmark, Navigate, Pace, Play};

/// A long row of invokes with a cleanup each. The last cleanup shares a block with the body.
fn cleanups(count: usize) -> Window {
    let mut text = "define void @f() personality ptr @__CxxFrameHandler3 {\n".to_owned();
    for n in 0..count {
        let end = match n + 1 == count {
            true => format!("br label %b{count}"),
            false => format!("cleanupret from %p{n} unwind to caller"),
        };
        text += &format!(
            "b{n}:\n invoke void @a_function_with_a_name_so_long_that_its_call_runs_off_the_pane() \
             to label %b{} unwind label %c{n}\nc{n}:\n %p{n} = cleanuppad within none []\n {end}\n",
            n + 1
        );
    }
    Window::on_text(&format!(
        "{text}b{count}:\n unreachable\n}}\ndeclare i32 @__CxxFrameHandler3(...)\n\
         declare void @a_function_with_a_name_so_long_that_its_call_runs_off_the_pane()\n"
    ))
}

/// The kinds of the steps that playing stops at.
fn played(window: &mut Window) -> Vec<&'static str> {
    window.send(Play::SetSpeed(10.0));
    window.0.key_press(Key::Space);
    let (mut kinds, mut step) = (Vec::new(), window.drawn().request.step);
    while step < window.drawn().request.prepared.last_step() {
        window.until(|window| window.drawn().request.step != step);
        step = window.drawn().request.step;
        kinds.push(window.step_kind());
    }
    kinds
}

#[test]
fn a_key_goes_to_the_next_change_and_a_switch_makes_the_arrows_do_so() {
    let mut window = Window::on_sample("two-catchrets.ll");
    assert_eq!(window.session().pace(), Pace::EveryStep);
    window.press(Key::N);
    assert_eq!(window.step_kind(), "clone-block");
    window.press_with(Modifiers::SHIFT, Key::N);
    assert_eq!(window.drawn().request.step, 0);
    window.click("Skip to changes");
    window.press(Key::ArrowRight);
    assert_eq!(window.step_kind(), "clone-block");
    window.press(Key::K);
    window.press(Key::ArrowLeft);
    assert_eq!(window.step_kind(), "finish-colouring");
}

#[test]
fn a_large_function_skips_by_default_and_plays_its_colouring_as_one_wave() {
    let mut window = cleanups(30);
    window.press(Key::ArrowRight);
    assert_eq!(window.step_kind(), "clone-block");
    window.press(Key::Home);
    assert_eq!(
        played(&mut window)[..4],
        ["assign-colour", "finish-colouring", "clone-block", "remap-block"]
    );
}

#[test]
fn playing_every_step_still_takes_plain_colouring_in_one_go() {
    let mut window = Window::on_sample("shared-loop.ll");
    let last = window.drawn().request.prepared.last_step();
    // The cleanup's colour spreads to three blocks in a row, and then the body's to a fourth.
    assert_eq!(played(&mut window).len(), last - 3);
}

#[test]
fn the_minimap_knows_changes_and_findings() {
    let mut window = cleanups(30);
    let landmarks = |window: &Window, wanted: fn(Landmark) -> bool| {
        let all = window.drawn().landmarks(window.drawn().picture());
        Vec::from_iter(all.into_iter().filter(|it| wanted(it.1)).map(|it| it.0))
    };
    let center = |window: &Window, name| {
        window.drawn().picture().rect_of(window.block(name)).unwrap().center()
    };
    assert!(
        landmarks(&window, |it| it == Landmark::ChangeElsewhere).contains(&center(&window, "b29"))
    );
    window.press(Key::N);
    assert_eq!(
        landmarks(&window, |it| it == Landmark::Change(Tone::Added)),
        [center(&window, "b30.for.b0")]
    );

    let window = Window::on_text("define void @f() {\na:\n br label %b\nb:\n ret i32 %x\n}");
    assert!(
        landmarks(&window, |it| it == Landmark::Finding(Tone::Error))
            .contains(&center(&window, "b"))
    );
}

#[test]
fn the_changed_part_of_a_long_line_is_in_view() {
    let mut window = cleanups(2);
    (0..2).for_each(|_| window.press(Key::N));
    let row = window.0.query_all_by_label_contains("invoke ").find_map(|row| {
        let label = row.accesskit_node().value().or(row.accesskit_node().label())?;
        label.contains("%b2.for.b0").then_some((label, row.rect()))
    });
    let (label, rect) = row.expect("the changed row");
    let end = label.find(" unwind").unwrap() as f32 * 7.3;
    assert!(label.contains('…') && rect.left() + end < 1440.0, "{label}");
}

#[test]
fn a_module_opens_on_the_pass_that_suits_it() {
    let pass = |text: &str| Window::on_text(text).session().view.mode.pass().unwrap().0;
    let body = "void @k() {\n ret void\n}";
    assert_eq!(pass(&format!("define amdgpu_kernel {body}")), Pass::Structurize);
    assert_eq!(
        pass(&format!("target triple = \"nvptx64-nvidia-cuda\"\ndefine {body}")),
        Pass::Structurize
    );
    assert_eq!(pass(&format!("define {body}")), Pass::Funclets);
}

#[test]
fn the_sidebar_s_panes_are_resized_and_follow_the_selection() {
    let mut window = cleanups(30);
    let divider = |window: &Window| window.0.get_by_label("Resize funclets").rect().center();
    let start = divider(&window);
    window.0.hover_at(start);
    window.0.drag_at(start);
    window.settle();
    window.0.hover_at(start + vec2(0.0, 90.0));
    window.settle();
    window.0.drop_at(start + vec2(0.0, 90.0));
    window.settle();
    assert!((divider(&window).y - start.y - 90.0).abs() < 2.0, "{start} {}", divider(&window));

    let is_listed = |window: &Window| {
        let mut rows = window.0.query_all_by_label_contains("%c27").map(|row| row.rect());
        rows.any(|row| row.left() < start.x && row.bottom() < divider(window).y)
    };
    assert!(!is_listed(&window));
    window.send(Navigate::Select(Some(window.block("c27"))));
    assert!(is_listed(&window));
}
