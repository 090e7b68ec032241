//! The masks of a wave, at every zoom and in every export.

use std::sync::Arc;

use cfgscope_annotations::{Annotations, Lane, Mark, Mask, Tone};
use cfgscope_diagram::{Color, Frame, Picture, Shape, Theme, export, twins};
use cfgscope_ir::Edge;
use cfgscope_scene::{Fold, Options};
use kurbo::Rect;

use crate::{block, node, still, with_class};

const DIAMOND: &str = "define void @f(i1 %c) {
entry: br i1 %c, label %yes, label %no
yes: br label %join
no: br label %join
join: ret void
}";

/// The first three threads run `%yes`, and the others wait in `%no`.
fn parted(width: usize, options: Options) -> Arc<Picture> {
    let (scene, none) = (still(DIAMOND), Mask::new(width));
    let on = |name, mask| Mark::new(block(&scene, name), Tone::Info).mask(mask);
    let marks = vec![
        on("entry", none.with(Lane::Passed, u64::MAX)),
        on("yes", none.with(Lane::Running, 0b111)),
        on("no", none.with(Lane::Waiting, !0b111)),
        on("join", none),
        Mark::new(Edge { from: block(&scene, "entry"), slot: 1 }, Tone::Info)
            .mask(none.with(Lane::Passed, !0b111)),
    ];
    let annotations = Arc::new(Annotations { marks, ..Annotations::default() });
    scene.picture(0, &Options { annotations, ..options })
}

/// The cells that are solid in this colour, and those that only have a rim of it.
fn cells(picture: &Picture, zoom: f64, ink: Color) -> [Vec<Rect>; 2] {
    let frame = Frame { previous: None, t: 1.0, visible: picture.bounds(), zoom, selection: &[] };
    let mut cells = [Vec::new(), Vec::new()];
    for shape in picture.paint(&frame) {
        match shape {
            Shape::Rect { rect, fill, .. } if fill == ink => cells[0].push(rect),
            Shape::Rect { rect, stroke: Some(rim), .. } if rim.color == ink => cells[1].push(rect),
            _ => {}
        }
    }
    cells
}

#[test]
fn running_threads_are_solid_and_waiting_ones_hollow_at_every_zoom() {
    for (theme, width) in [(Theme::Light, 8), (Theme::Dark, 8), (Theme::Light, 64)] {
        let picture = parted(width, Options { theme, ..Options::default() });
        for zoom in [2.0, 0.5, 0.3, 0.1, 0.01] {
            let [solid, hollow] = cells(&picture, zoom, theme.lane(Lane::Running).fill);
            assert_eq!([solid.len(), hollow.len()], [3, width - 3], "{width} at {zoom}");
            assert!(solid.iter().all(|cell| cell.width() * zoom > 1.5), "{width} at {zoom}");
        }
    }
}

#[test]
fn a_fold_has_the_threads_of_all_its_blocks() {
    let blocks = ["yes", "no"].map(|name| block(&still(DIAMOND), name)).into();
    let folds = vec![Fold { label: "arms".into(), blocks }];
    let picture = parted(4, Options { folds, ..Options::default() });
    let both = Mask::new(4).with(Lane::Running, 0b0111).with(Lane::Waiting, 0b1000);
    assert_eq!(node(&picture, "arms").mask, Some(both));
    assert_eq!(picture.diagram().edges[0].mask, Some(Mask::new(4).with(Lane::Passed, 0b1000)));
}

#[test]
fn exports_say_where_each_thread_is() {
    let picture = parted(5, Options::default());
    let svg = export::svg(&picture);
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let (blocks, edges) = (with_class(&svg, "block"), with_class(&svg, "edge"));
    assert_eq!(blocks[1].attribute("data-running"), Some("0 1 2"));
    assert_eq!(blocks[2].attribute("data-waiting"), Some("3 4"));
    assert_eq!(edges[1].attribute("data-passed"), Some("3 4"));
    assert!(["■■■··", "···□□", "···▪▪"].iter().all(|it| export::dot(&picture).contains(it)));
}

#[test]
fn twins_keep_apart_and_keep_their_places() {
    let [small, large] = [4, 64].map(|width| parted(width, Options::default()));
    let frames = twins(&[[small.clone(), small.clone()], [large, small]], ["Left", "Right"]);
    assert_eq!(frames[0].layout.nodes[4..], frames[1].layout.nodes[4..]);
    for frame in frames {
        for (index, &item) in frame.nodes.items.iter().enumerate() {
            let rect = frame.rect_of(item).unwrap();
            assert!(frame.layout.clusters[index / 4].contains_rect(rect), "{item:?}");
        }
    }
}

#[test]
fn in_an_animation_threads_come_to_a_block_late_and_leave_it_early() {
    let scene = still("define void @f() {\nentry: ret void\n}");
    let frames = [Lane::Off, Lane::Waiting, Lane::Passed].map(|lane| {
        let mark = Mark::new(block(&scene, "entry"), Tone::Info).mask(Mask::new(2).with(lane, 1));
        let annotations = Arc::new(Annotations { marks: vec![mark], ..Annotations::default() });
        scene.picture(0, &Options { annotations, ..Options::default() })
    });
    let svg = export::animation(&frames);
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let fade = svg.descendants().find(|it| it.attribute("values") == Some("0;0;1;1;0;0")).unwrap();
    // Each frame stands for 1.6 s, and then moves for 0.9 s.
    let share = |time: &str| (time.parse::<f64>().unwrap() * 7.5 % 2.5 - 1.6) / 0.9;
    let shares = Vec::from_iter(fade.attribute("keyTimes").unwrap().split(';').map(share));
    assert!(shares[1] > 0.6 && shares[4] < 0.2, "{shares:?}");
}
