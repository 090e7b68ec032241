//! A reduction plays as any trace does.

use eframe::egui::Key;

use super::Window;
use crate::formats::view::SavedView;
use crate::state::SessionMessage;
use crate::view::tabs::ReduceTab;

const SERVER: &str = include_str!("../../../model/reduce/tests/reduce/server.ll");

#[test]
fn a_function_shrinks_to_its_finding() {
    let mut window = Window::on_text(&SERVER.replace(" [ \"funclet\"(token %inner) ]", ""));
    window.click("Reduce");
    window.assert_shows("to 5 instructions in 3 blocks");
    assert_eq!(window.drawn().function().unwrap().block_count(), 12);
    window.press(Key::End);
    assert_eq!(window.drawn().function().unwrap().block_count(), 3);
    window.assert_shows("That leaves 5 instructions");

    window.fill("Finding to keep", "wrong-bundle");
    window.press(Key::Enter);
    window.assert_shows("The input has no");
}

#[test]
fn a_saved_view_holds_no_pipeline_to_run() {
    let mut window = Window::on_text(SERVER);
    window.click("Reduce");
    window.assert_shows("no error or warning");
    let tab = ReduceTab { finding: "unknown".into(), pipeline: "gvn".into(), is_behaviour: false };
    window.send(SessionMessage::SetMode(tab.into()));
    let session = window.session();
    let saved = SavedView::new(&session.document, &session.view, Default::default(), None);
    assert!(saved.to_text().unwrap().contains("show: Input"));
}
