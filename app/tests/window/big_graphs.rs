use std::fmt::Write;

use cfgscope_passes::Overlay;
use cfgscope_scene::{Item, Style};
use eframe::egui::Key;
use egui_kittest::kittest::Queryable;

use super::Window;
use crate::state::{Message, Navigate};

/// A row of small loops.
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
    Window::on_text(&text)
}

fn is_in_view(window: &Window, item: Item) -> bool {
    window.session().cameras[0]
        .visible()
        .contains_rect(window.shot().picture().rect_of(item).unwrap())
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
    let mut look = window.session().view.look.clone();
    look.overlays.insert(Overlay::Loops);
    window.send(Message::SetLook(look));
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
fn the_curved_style_says_when_it_gives_way_to_lanes() {
    let mut window = loops(150);
    let mut look = window.session().view.look.clone();
    look.style = Style::Curved;
    window.send(Message::SetLook(look));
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
