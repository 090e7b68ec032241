use std::fmt::Write;

use cfgscope_annotations::Tone;
use cfgscope_diagram::{Item, Style};
use cfgscope_passes::{Overlay, Pass};
use cfgscope_scene::Level;
use cfgscope_trace::Outcome;
use eframe::egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, pos2, vec2};
use egui_kittest::kittest::Queryable;

use super::Window;
use crate::state::{Message, Move, Navigate, Play, SessionMessage};
use crate::view::{Mode, NamedFold, NamedIn};

/// A row of small loops in full code, seen from its start.
fn loops(count: usize) -> Window {
    let mut text = "define void @big(i1 %c) {\nentry:\n  br label %head0\n".to_owned();
    for index in 0..count {
        let next = index + 1;
        write!(text, "head{index}:\n  %v{index} = add i32 1, {index}\n  br label %latch{index}\n")
            .unwrap();
        write!(text, "latch{index}:\n  br i1 %c, label %head{index}, label %head{next}\n").unwrap();
    }
    write!(text, "head{count}:\n  ret void\n}}\ndefine void @small() {{\n  ret void\n}}\n")
        .unwrap();
    let mut window = Window::on_text(&text);
    window.send(Navigate::SetLevel(Level::Code));
    let entry = window.block("entry");
    center_on(&mut window, entry, (0.0, 0.0));
    window
}

fn is_in_view(window: &Window, item: Item) -> bool {
    window.session().navigation.cameras[0]
        .visible()
        .contains_rect(window.drawn().picture().rect_of(item).unwrap())
}

#[test]
fn search_jumps_to_a_block_and_back_returns() {
    let mut window = loops(150);
    let (entry, far) = (window.block("entry"), window.block("latch120"));
    assert!(is_in_view(&window, entry) && !is_in_view(&window, far));
    window.press(Key::Slash);
    window.fill("Search blocks, values and text", "latch120");
    window.press(Key::Enter);
    assert!(window.session().selection == Some(far) && is_in_view(&window, far));
    window.click("Back");
    assert!(is_in_view(&window, entry));
}

#[test]
fn the_minimap_moves_the_camera() {
    let mut window = loops(150);
    window.click_at(window.0.get_by_label("Minimap").rect().center());
    assert!(is_in_view(&window, window.block("head75")));
}

#[test]
fn a_loop_folds_into_one_node_and_opens_again() {
    let mut window = loops(3);
    let mut appearance = window.session().view.appearance.clone();
    appearance.overlays.insert(Overlay::Loops);
    window.send(SessionMessage::SetAppearance(appearance));
    window.send(Navigate::Select(Some(window.block("latch1"))));
    window.0.get_by_label_contains("Fold ").click();
    window.settle();
    assert!(!window.titles().contains(&"latch1") && window.titles().contains(&"latch2"));
    window.send(Navigate::Activate(Item::Fold(0)));
    assert!(window.titles().contains(&"latch1"));
}

#[test]
fn focus_shows_only_the_neighbourhood() {
    let mut window = loops(50);
    window.send(Navigate::Select(Some(window.block("head20"))));
    window.click("Focus");
    assert!(window.titles().contains(&"head21") && !window.titles().contains(&"head30"));
    window.click("Leave focus");
    assert!(window.titles().contains(&"head30"));
}

#[test]
fn a_step_outside_the_focus_says_so_and_leads_there() {
    let mut window = loops(50);
    window.send(SessionMessage::SetMode(Mode::of_pass(Pass::Structurize)));
    window.send(Navigate::Select(Some(window.block("head20"))));
    window.click("Focus");
    assert!(window.0.query_by_label("Go there").is_none());
    let trace = window.drawn().request.prepared.trace().unwrap();
    let latch = trace.input().block_named("latch40").unwrap();
    let step = trace.steps().iter().position(|it| it.subjects().first() == Some(&latch.into()));
    window.send(Play::GoTo(step.unwrap()));
    window.assert_shows("outside the focus");
    window.click("Go there");
    assert!(window.titles().contains(&"latch40") && window.0.query_by_label("Go there").is_none());
}

#[test]
fn the_curved_style_says_when_it_gives_way_to_lanes() {
    let mut window = loops(150);
    let mut appearance = window.session().view.appearance.clone();
    appearance.style = Style::Curved;
    window.send(SessionMessage::SetAppearance(appearance));
    window.assert_shows("drawn in lanes");
}

#[test]
fn the_function_list_filters_and_switches() {
    let mut window = loops(2);
    window.fill("Filter functions", "SMA");
    assert!(window.0.query_by_label("big").is_none());
    window.click("small");
    assert_eq!(window.titles(), ["0"]);
}

fn fold(window: &mut Window, blocks: &[&str]) {
    let mut appearance = window.session().view.appearance.clone();
    let blocks = blocks.iter().map(|name| name.to_string()).collect();
    appearance.folds.push(NamedFold { label: "folded".into(), blocks, version: NamedIn::Latest });
    window.send(SessionMessage::SetAppearance(appearance));
}

fn center_on(window: &mut Window, item: Item, offset: (f64, f64)) {
    let center = window.drawn().picture().rect_of(item).unwrap().center() + offset;
    window.send(Navigate::Camera { pane: 0, motion: Move::CenterOn(center) });
}

fn search(window: &mut Window, text: &str) {
    window.press(Key::Slash);
    window.fill("Search blocks, values and text", text);
    window.press(Key::Enter);
}

#[test]
fn the_first_right_click_opens_a_menu() {
    let mut window = loops(150);
    let (block, middle) = (window.block("head9"), window.0.get_by_label("Graph").rect().center());
    center_on(&mut window, block, (0.0, 0.0));
    window.press_at(middle, PointerButton::Secondary);
    assert_eq!(window.0.query_all_by_label("Focus").count(), 2, "the inspector's and the menu's");
    window.press(Key::Escape);
    fold(&mut window, &["head9", "latch9"]);
    center_on(&mut window, Item::Fold(0), (0.0, 0.0));
    window.press_at(middle, PointerButton::Secondary);
    window.click("Unfold");
    assert!(window.titles().contains(&"latch9"));
}

#[test]
fn the_view_and_the_way_back_outlast_a_new_layout() {
    let mut window = loops(150);
    let block = window.block("head100");
    center_on(&mut window, block, (250.0, 0.0));
    fold(&mut window, &["head3", "latch3"]);
    search(&mut window, "latch140");
    window.press(Key::Escape);
    assert!(window.0.query_by_label("Close").is_none() && window.session().selection.is_some());
    let heads: Vec<_> = (10..60).flat_map(|n| [format!("head{n}"), format!("latch{n}")]).collect();
    fold(&mut window, &Vec::from_iter(heads.iter().map(String::as_str)));
    window.press(Key::Backspace);
    assert!(is_in_view(&window, block));
    window.click("Unfold all");
    assert!(is_in_view(&window, block));
}

#[test]
fn a_jump_opens_a_fold_or_moves_the_focus_until_it_is_taken_back() {
    let mut window = loops(50);
    fold(&mut window, &["head30", "latch30"]);
    window.send(Navigate::JumpTo(window.block("latch30")));
    assert!(window.titles().contains(&"latch30") && is_in_view(&window, window.block("latch30")));
    window.press(Key::Backspace);
    assert!(window.titles().contains(&"folded"));

    window.send(Navigate::Select(Some(window.block("head20"))));
    window.click("Focus");
    window.send(Navigate::JumpTo(window.block("head40")));
    assert!(!window.titles().contains(&"head20"));
    window.press(Key::Backspace);
    assert!(is_in_view(&window, window.block("head20")));
}

#[test]
fn a_match_in_an_elided_line_is_shown() {
    let adds: String = (0..100).map(|n| format!("  %v{n} = add i32 1, 1\n")).collect();
    let mut window = Window::on_text(&format!("define void @f() {{\n{adds}  ret void\n}}\n"));
    let shows_it = |window: &Window| {
        let lines = window.drawn().picture().diagram().nodes[0].body.lines();
        lines.iter().any(|line| line.text.as_str().starts_with("%v50 "))
    };
    assert!(!shows_it(&window));
    search(&mut window, "%v50");
    assert!(shows_it(&window));
}

#[test]
fn a_fold_takes_in_what_a_pass_adds_inside_it() {
    let mut window = Window::on_text(
        "define void @f(i1 %c) {\ntop:\n  br i1 %c, label %a, label %b\na:\n  call void @a()\n  br label %end\n\
         b:\n  call void @b()\n  br label %end\nend:\n  ret void\n}\n",
    );
    window.send(SessionMessage::SetMode(Mode::of_pass(Pass::Structurize)));
    window.press(Key::End);
    assert!(window.titles().contains(&"Flow"));
    fold(&mut window, &["top", "a", "b"]);
    assert_eq!(window.titles(), ["folded", "end"]);
}

#[test]
fn a_click_on_an_empty_part_of_the_minimap_goes_to_the_nearest_block() {
    let mut window = loops(150);
    window.click_at(window.0.get_by_label("Minimap").rect().left_center() + vec2(2.0, 0.0));
    assert!(is_in_view(&window, window.block("head75")));
}

#[test]
fn findings_out_of_sight_come_into_it_by_scrolling() {
    let uses: String = (0..20).map(|n| format!("  %v{n} = add i32 %lost{n}, 1\n")).collect();
    let mut window = Window::on_text(&format!("define void @f() {{\n{uses}  ret void\n}}\n"));
    window.click("Show 19 more like this");
    let shows_line = |window: &Window, line: usize| {
        window.0.query_all_by_label_contains(&format!(":{line}:")).next().is_some()
    };
    assert!(shows_line(&window, 2) && !shows_line(&window, 21));
    window.0.hover_at(pos2(100.0, 500.0));
    window.0.event(Event::MouseWheel {
        unit: MouseWheelUnit::Point,
        delta: vec2(0.0, -9000.0),
        phase: TouchPhase::Move,
        source: eframe::egui::MouseWheelSource::Unknown,
        modifiers: Modifiers::NONE,
    });
    window.until(|window| shows_line(window, 21));
    assert!(!shows_line(&window, 2));
}

#[test]
fn a_cancelled_trace_can_be_run_again() {
    let mut window = loops(600);
    let state = &mut window.0.state_mut().state;
    state.update(SessionMessage::SetMode(Mode::of_pass(Pass::Structurize)));
    state.tick(0.0);
    window.send(Message::Cancel);
    let outcome =
        |window: &Window| window.drawn().request.prepared.trace().unwrap().outcome().clone();
    // The trace may win the race with the click.
    if outcome(&window) == Outcome::Cancelled {
        window.click("Run again");
    }
    assert_eq!(outcome(&window), Outcome::Finished);
}

#[test]
fn a_jump_shows_its_change_even_beyond_where_the_text_ended_before() {
    let cases: String = (0..60).map(|n| format!(" i32 {}, label %case{n}", 3 * n)).collect();
    let blocks: String = (0..60).map(|n| format!("case{n}:\n  br label %end\n")).collect();
    let mut window = Window::on_text(&format!(
        "define void @f(i32 %n) {{\n  switch i32 %n, label %end [{cases} ]\n{blocks}end:\n  ret void\n}}\n"
    ));
    window.send(SessionMessage::SetMode(Mode::of_pass(Pass::Structurize)));
    let prepared = window.drawn().request.prepared.clone();
    let listings =
        (0..prepared.last_step()).map(|step| (step, prepared.scene().unwrap().listing(step)));
    let (step, listing) = listings.max_by_key(|(_, listing)| listing.first_change()).unwrap();
    window.send(Play::GoTo(step));
    window.assert_shows(listing.row(listing.first_change().unwrap()).text.as_str().trim());
}

#[test]
fn the_editor_opens_at_the_selection() {
    let mut window = loops(150);
    window.send(Navigate::JumpTo(window.block("head100")));
    window.click("Edit");
    let (text, editor) = (
        &window.session().editing.editor.as_ref().unwrap().text,
        window.0.get_by_label("IR editor").rect(),
    );
    let line = text.lines().position(|line| line == "head100:").unwrap();
    let y = editor.top() + editor.height() * line as f32 / text.lines().count() as f32;
    let top = window.0.get_by_label("Edit").rect().bottom();
    assert!((top - 20.0..top + 100.0).contains(&y), "{y} against {top}");
}

#[test]
fn a_table_shows_the_row_of_the_step() {
    let tests: String = (0..40)
        .map(|n| format!("b{n}:\n  br i1 %c, label %b{}, label %b{}\n", n + 1, n + 2))
        .collect();
    let mut window = Window::on_text(&format!(
        "define void @f(i1 %c) {{\n{tests}b40:\n  br label %b41\nb41:\n  ret void\n}}\n"
    ));
    window.send(SessionMessage::SetMode(Mode::of_pass(Pass::Structurize)));
    let prepared = window.drawn().request.prepared.clone();
    let current = |step: usize| {
        let rows = prepared.trace().unwrap().step(step).facts().tables.into_iter().next()?.rows;
        rows.into_iter().enumerate().find(|(index, row)| row.tone == Tone::Focus && *index > 25)
    };
    let (step, (_, row)) =
        (0..prepared.last_step()).find_map(|it| Some((it, current(it)?))).unwrap();
    window.send(Play::GoTo(step));
    window.assert_shows(&row.cells.join("   "));
}

#[test]
fn the_camera_shows_a_block_that_the_step_changes() {
    let mut window = loops(40);
    window.send(SessionMessage::SetMode(Mode::of_pass(Pass::Structurize)));
    window.send(Navigate::Camera { pane: 0, motion: Move::Pan((1.0, 0.0).into()) });
    let prepared = window.drawn().request.prepared.clone();
    let changing =
        (1..prepared.last_step()).filter(|&it| prepared.trace().unwrap().step(it).changes_ir);
    for step in changing.step_by(17).take(6) {
        window.send(Play::GoTo(step));
        let nodes = &window.drawn().picture().diagram().nodes;
        let mut changed =
            nodes.iter().filter(|node| matches!(node.tone, Some(Tone::Added | Tone::Changed)));
        assert!(changed.any(|node| is_in_view(&window, node.item)), "step {step}");
    }
}

#[test]
fn search_finds_a_line_as_the_graph_abridges_it() {
    let mut window =
        Window::on_text("define void @f() {\n  call void @h(i32 noundef 4)\n  ret void\n}\n");
    search(&mut window, "h(i32 4)");
    assert_eq!(window.session().search.matches.len(), 1);
}

#[test]
fn enter_waits_for_the_matches_of_what_was_typed() {
    let mut window = Window::on_sample("two-catchrets.ll");
    search(&mut window, "outer");
    window.press_with(eframe::egui::Modifiers::COMMAND, Key::A);
    let modifiers = eframe::egui::Modifiers::NONE;
    let enter = eframe::egui::Event::Key {
        key: Key::Enter,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers,
    };
    window.0.input_mut().events.extend([eframe::egui::Event::Text("join".into()), enter]);
    window.settle();
    assert_eq!(window.session().selection, Some(window.block("join")));
}
