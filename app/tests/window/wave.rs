//! The Wave tab.

use cfgscope_annotations::{Lane, Mask};
use cfgscope_diagram::NodeKind;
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

#[test]
fn in_a_large_kernel_the_threads_stay_in_sight_and_the_outline_seldom_changes() {
    let diamond = |n: usize| {
        format!(
            "top{n}:\n br i1 %odd, label %a{n}, label %b{n}\na{n}:\n br label %top{next}\nb{n}:\n br label %top{next}\n",
            next = n + 1
        )
    };
    let mut window = Window::on_text(&format!(
        "define amdgpu_kernel void @f() {{\nentry:\n %id = call i32 @llvm.amdgcn.workitem.id.x()\n\
         %odd = trunc i32 %id to i1\n br label %top0\n{}top30:\n ret void\n}}\n\
         declare i32 @llvm.amdgcn.workitem.id.x()\n",
        String::from_iter((0..30).map(diamond))
    ));
    window.click("Wave");
    let mut outlines = Vec::new();
    for step in 16..24 {
        window.send(Play::GoTo(step));
        let nodes = &window.drawn().panes[1].picture.diagram().nodes;
        let mut occupied = nodes.iter().filter(|node| node.mask.is_some_and(Mask::is_occupied));
        assert!(nodes.len() < 40 && occupied.all(|node| node.kind != NodeKind::Fold), "{step}");
        assert!(window.session().navigation.cameras.iter().all(|it| it.is_fitted()), "{step}");
        outlines.push(Vec::from_iter(nodes.iter().map(|node| node.item)));
    }
    outlines.dedup();
    assert!(outlines.len() <= 2, "{outlines:?}");
}
