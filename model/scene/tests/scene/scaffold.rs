//! Flow and guard blocks look different from the program's own.

use cfgscope_diagram::{Color, Frame, NodeKind, Picture, Shape, Theme};
use cfgscope_passes::Pass;
use cfgscope_scene::{Detail, Level, Options, Scene};

use crate::{node, parse, still, traced};

fn structurized() -> Scene {
    let diamond = "define void @f(i1 %c) {
    entry: br i1 %c, label %yes, label %no
    yes: br label %join
    no: br label %join
    join: ret void
    }";
    traced(&parse(diamond), Pass::Structurize)
}

/// The radius and the colour of the first shape that covers a block.
fn look(picture: &Picture, name: &str, zoom: f64) -> (f64, Color) {
    let center = picture.rect_of(node(picture, name).item).expect(name).center();
    let is_at = |rect: kurbo::Rect| rect.center().distance(center) < 0.01;
    let frame = Frame { previous: None, t: 1.0, visible: picture.bounds(), zoom, selection: &[] };
    let found = picture.paint(&frame).into_iter().find_map(|shape| match shape {
        Shape::Rect { rect, corners, fill, .. } if is_at(rect) && fill.a > 0 => {
            Some((corners.top, fill))
        }
        Shape::Tiles(tiles) => tiles.into_iter().find(|it| is_at(it.0)).map(|it| (0.0, it.1)),
        _ => None,
    });
    found.expect(name)
}

#[test]
fn a_flow_block_differs_at_every_zoom_and_level() {
    let scene = structurized();
    let last = scene.trace().last_index();
    for theme in [Theme::Light, Theme::Dark] {
        for level in Level::ALL {
            let open = scene.parts(last).all().iter().map(|part| part.id).collect();
            let detail = Detail { open, ..Detail::at(level) };
            let picture = scene.picture(last, &Options { theme, detail, ..Options::default() });
            for zoom in [1.0, 0.3, 0.1, 0.035] {
                let [flow, own] = ["Flow", "yes"].map(|name| look(&picture, name, zoom));
                assert_ne!(flow.1, own.1, "{level:?} at {zoom}");
                assert!(flow.0 == 0.0 && (own.0 > 0.0 || zoom < 0.3), "{level:?} at {zoom}");
            }
        }
    }
}

#[test]
fn a_block_that_does_work_is_no_scaffold_whatever_its_name() {
    let scene = still(
        "define void @f(ptr %p) {
        Flow3: br label %Flow
        Flow: store i8 0, ptr %p
          br label %Flower
        Flower: br label %irr.guard
        irr.guard: br label %Flow
        }",
    );
    let picture = scene.picture(0, &Options::default());
    let nodes = picture.diagram().nodes.iter().filter(|node| node.kind == NodeKind::Scaffold);
    assert_eq!(Vec::from_iter(nodes.map(|node| node.title.as_str())), ["Flow3", "irr.guard"]);
}
