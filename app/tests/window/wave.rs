//! The Wave tab.

use cfgscope_annotations::Lane;
use cfgscope_ir::Name;
use eframe::egui::Key;

use super::Window;
use crate::state::{Play, SessionMessage};

impl Window {
    fn on_wave() -> Self {
        let mut window = Self::on_sample("lockstep.ll");
        window.send(SessionMessage::ShowFunction(Name::named("collatz")));
        window.click("Wave");
        window
    }

    /// In each pane, the blocks that have threads in this state, and how many.
    fn lanes(&self, lane: Lane) -> Vec<(&str, usize)> {
        let nodes = self.drawn().panes.iter().flat_map(|pane| &pane.picture.diagram().nodes);
        let counts =
            nodes.filter_map(|node| Some((node.title.as_str(), node.mask?.threads(lane).count())));
        counts.filter(|(_, count)| *count > 0).collect()
    }
}

#[test]
fn both_graphs_play_and_nothing_moves_but_the_threads() {
    let mut window = Window::on_wave();
    let places = |window: &Window| {
        Vec::from_iter(window.drawn().panes.iter().map(|pane| pane.picture.layout.nodes.clone()))
    };
    window.send(Play::GoTo(2));
    let before = places(&window);
    assert_eq!(window.lanes(Lane::Waiting), [("if.else", 4), ("Flow", 4)]);
    window.press(Key::ArrowRight);
    assert_eq!(window.lanes(Lane::Running), [("Flow", 8)]);
    window.assert_shows("Threads join at");
    assert_eq!(places(&window), before);
}

#[test]
fn a_saved_view_keeps_the_threads_the_graph_and_the_inputs() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), Window::on_wave());
    window.fill("Threads", "5");
    window.press(Key::Enter);
    window.fill("Inputs, such as n=3", "save=0");
    window.press(Key::Enter);
    window.click("Structurized");
    window.press(Key::End);
    let restored = window.saved_and_opened(&folder.path().join("wave.ron"));
    assert_eq!(
        restored.lanes(Lane::Passed),
        [("entry", 5), ("if.then", 2), ("Flow", 5), ("if.else", 3), ("if.end", 5), ("if.end4", 5)]
    );
}
