//! The outline, and zooming from it down to the code.

use std::path::Path;

use cfgscope_diagram::{Item, NodeKind};
use cfgscope_scene::Level;
use kurbo::{Rect, Vec2};

use super::Window;
use crate::state::{Message, Move, Navigate, OpenRequest, Play, SessionMessage, Split};

fn serve() -> Window {
    Window::new(None, &[&Path::new(env!("CARGO_MANIFEST_DIR")).join("app/tests/serve.ll")])
}

impl Window {
    fn level(&self) -> Level {
        self.drawn().detail.level
    }

    /// In pixels from the canvas's middle.
    fn on_screen(&self, item: Item) -> Rect {
        let pose = self.session().navigation.cameras[0].pose;
        let rect = self.drawn().picture().rect_of(item).expect("it is in the picture");
        (rect - pose.center.to_vec2()).scale_from_origin(pose.zoom)
    }

    fn part_titled(&self, words: [&str; 2]) -> Item {
        let mut nodes = self.drawn().picture().diagram().nodes.iter();
        let says = |node: &&cfgscope_diagram::Node| {
            node.title.contains(words[0]) && node.body.lines()[0].text.as_str().contains(words[1])
        };
        nodes.find(says).unwrap_or_else(|| panic!("no {words:?} in {:?}", self.titles())).item
    }

    fn shows_code_of(&self, block: Item) -> bool {
        let mut nodes = self.drawn().picture().diagram().nodes.iter();
        nodes.any(|node| node.item == block && node.body.lines().iter().any(|it| it.item.is_some()))
    }

    #[track_caller]
    fn assert_readable(&self) {
        for (camera, pane) in self.session().navigation.cameras.iter().zip(&self.drawn().panes) {
            assert!(
                camera.is_fitted() && camera.pose.zoom >= pane.picture.diagram().readable_scale()
            );
        }
    }
}

#[test]
fn a_large_function_opens_on_its_outline_with_each_handler_beside_its_try() {
    let mut window = serve();
    assert_eq!(window.level(), Level::Outline);
    window.assert_readable();
    let handler = window.part_titled(["Timeout", "server.cpp:79"]);
    let guarded = window.drawn().picture().diagram().boxed.iter().copied().nth(1);
    let guarded = guarded.unwrap_or_else(|| window.part_titled(["try", "server.cpp:34–76"]));
    assert!(window.on_screen(guarded).x1 < window.on_screen(handler).x0);

    window.click_item(handler);
    assert_eq!(window.session().selection, Some(window.block("213")));
}

#[test]
fn a_small_function_opens_on_its_code_and_keeps_it_at_any_zoom() {
    let mut window = Window::on_sample("two-catchrets.ll");
    for factor in [1.0, 8.0, 0.02] {
        window
            .send(Navigate::Camera { pane: 0, motion: Move::Zoom { factor, around: Vec2::ZERO } });
        assert_eq!(window.drawn().detail, Default::default());
    }
}

#[test]
fn zooming_goes_through_every_level_and_keeps_the_block_under_the_pointer() {
    let mut window = serve();
    let (block, mut levels) = (window.block("213"), vec![window.level()]);
    let around = window.on_screen(block).center().to_vec2();
    for (factor, last) in [(1.25, Level::Code), (0.8, Level::Outline)] {
        while window.level() != last {
            window.send(Navigate::Camera { pane: 0, motion: Move::Zoom { factor, around } });
            assert!(window.on_screen(block).contains(around.to_point()), "{:?}", window.level());
            levels.push(window.level());
            assert!(levels.len() < 40);
        }
    }
    levels.dedup();
    let [outline, summary, compact, code] = Level::ALL;
    assert_eq!(levels, [outline, summary, compact, code, compact, summary, outline]);

    window.click("Outline");
    window.click("Full code");
    assert_eq!(window.titles().len(), 132);
    window.click("Fit");
    assert_eq!(window.level(), Level::Outline);
    window.assert_readable();
}

#[test]
fn a_part_opens_in_place_and_a_saved_view_has_it_open() {
    let (mut window, folder) = (serve(), tempfile::tempdir().unwrap());
    let (handler, before) =
        (window.part_titled(["Timeout", "server.cpp:79"]), window.titles().len());
    window.send(Navigate::Activate(handler));
    assert!(window.drawn().picture().diagram().boxed.contains(&handler));
    let opened = Vec::from_iter(window.titles().into_iter().map(str::to_owned));
    assert!(opened.len() > before);
    window.send(Navigate::Activate(handler));
    assert_eq!(window.titles().len(), before);
    window.send(Navigate::Activate(handler));

    let path = folder.path().join("view.ron");
    window.send(Message::SaveView(path.clone()));
    assert_eq!(Window::new(None, &[&path]).titles(), opened);
}

#[test]
fn what_is_sought_and_what_a_step_changes_are_drawn_in_full() {
    let mut window = serve();
    let deep = window.block("167");
    window.send(Navigate::JumpTo(deep));
    assert!(window.shows_code_of(deep));
    window.assert_readable();
    window.send(Navigate::Back);
    assert!(!window.shows_code_of(deep));

    let prepared = window.drawn().request.prepared.clone();
    let steps = prepared.trace().unwrap().steps();
    let cloning = steps.iter().position(|step| step.function.block_count() > 132).unwrap();
    let clone = steps[cloning].function.blocks_since(&steps[0].function).next().unwrap().id;
    window.send(Play::GoTo(cloning));
    for split in [Split::Off, Split::PreviousStep] {
        window.send(SessionMessage::SetSplit(split));
        assert!(window.shows_code_of(Item::Subject(clone.into())));
        window.assert_readable();
    }
}

#[test]
fn a_long_chain_fills_the_width_of_the_canvas() {
    let blocks = (0..30).map(|n| format!("b{n}:\n  call void @g()\n  br label %b{}\n", n + 1));
    let text = format!("define void @f() {{\n{}b30:\n  ret void\n}}\n", String::from_iter(blocks));
    let mut window = Window::new(None, &[]);
    window.send(Message::Open(OpenRequest::Paste(text)));
    window.assert_readable();
    let (picture, camera) = (window.drawn().picture(), &window.session().navigation.cameras[0]);
    assert!(picture.diagram().nodes.iter().all(|node| node.kind == NodeKind::Block));
    assert!(picture.bounds().width() * camera.pose.zoom > camera.size().width / 2.0);
}
