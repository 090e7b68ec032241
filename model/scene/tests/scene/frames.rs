//! Display lists: animation, culling and level of detail.

use cfgscope_diagram::{Frame, Item, Picture, Shape, TextRun};
use cfgscope_passes::Pass;
use cfgscope_scene::Options;
use kurbo::{Point, Rect};

use crate::{SHARED_JOIN, argument, parse, shared_join, step_of, still, traced};

const EVERYTHING: Rect = Rect::new(-1e7, -1e7, 1e7, 1e7);

fn frame<'a>(previous: Option<&'a Picture>, t: f64) -> Frame<'a> {
    Frame { previous, t, visible: EVERYTHING, zoom: 1.0, selection: &[] }
}

fn runs<'a>(shapes: &'a [Shape<'a>]) -> impl Iterator<Item = &'a TextRun<'a>> {
    shapes.iter().filter_map(|shape| if let Shape::Text(run) = shape { Some(run) } else { None })
}

fn place_of(shapes: &[Shape<'_>], text: &str) -> Point {
    runs(shapes).find(|run| run.text == text).expect(text).left_center
}

#[test]
fn a_clone_appears_where_it_will_stay() {
    let scene = shared_join();
    let picture = |step| scene.picture(step, &Options::default());
    let step = step_of(&scene, "clone");
    let [before, after, pruned] = [step - 1, step, step_of(&scene, "prune")].map(picture);
    let place = |shapes: Vec<Shape<'_>>| place_of(&shapes, "join.for.entry");
    assert_eq!(
        place(after.paint(&frame(Some(&before), 0.8))),
        place(pruned.paint(&frame(None, 1.0)))
    );
}

#[test]
fn many_steps_of_colouring_are_a_wave_from_the_top() {
    let scene = shared_join();
    let steps = [step_of(&scene, "assign"), step_of(&scene, "finish-colouring")];
    let [before, after] = steps.map(|step| scene.picture(step, &Options::default()));
    let is_colored = |t, chip: &str| {
        let shapes = after.paint(&frame(Some(&before), t));
        runs(&shapes).filter(|run| run.size < 11.0).any(|run| run.text == chip)
    };
    let chips = ["outer", "inner"].map(|head| crate::node(&after, head).chips[0].text.to_string());
    let first = chips.map(|chip| (1..50).find(|&t| is_colored(f64::from(t) / 50.0, &chip)));
    assert!(first[0] > Some(1) && first[0] < first[1], "{first:?}");
}

#[test]
fn stepping_back_is_the_same_animation_reversed() {
    let scene = shared_join();
    for step in 1..=scene.trace().last_index() {
        let [before, after] = [step - 1, step].map(|step| scene.picture(step, &Options::default()));
        assert_eq!(
            after.paint(&frame(Some(&before), 0.25)),
            before.paint(&frame(Some(&after), 0.75))
        );
        assert_eq!(after.paint(&frame(Some(&before), 1.0)), after.paint(&frame(None, 0.0)));
    }
}

#[test]
fn a_colour_travels_along_its_edge() {
    let scene = shared_join();
    let picture = |step| scene.picture(step, &Options::default());
    let step = (1..20)
        .find(|&step| picture(step).diagram().edges.iter().any(|edge| edge.token.is_some()))
        .unwrap();
    let (before, after) = (picture(step - 1), picture(step));
    let heights = [0.2, 0.4, 0.6].map(|t| {
        let is_dot = |rect: &Rect| (rect.width() - 13.0).abs() < 0.01;
        let shapes = after.paint(&frame(Some(&before), t));
        shapes.iter().find_map(|shape| {
            if let Shape::Rect { rect, .. } = shape {
                is_dot(rect).then_some(rect.y0)
            } else {
                None
            }
        })
    });
    assert!(heights[0].is_some() && heights.is_sorted() && heights[0] < heights[2], "{heights:?}");
}

#[test]
fn selecting_a_value_highlights_each_use() {
    let scene = still(SHARED_JOIN);
    let picture = scene.picture(0, &Options::default());
    let highlights = |selection: &[Item]| {
        let shapes = picture.paint(&Frame { selection, ..frame(None, 1.0) });
        shapes.iter().filter(|shape| matches!(shape, Shape::Rect { fill, .. } if *fill == picture.theme().highlight())).count()
    };
    assert_eq!([highlights(&[]), highlights(&[argument(&scene)])], [0, 2]);
}

#[test]
fn a_frame_holds_only_what_can_be_seen() {
    let chain: String =
        (0..3000).map(|index| format!("b{index}:\n br label %b{}\n", index + 1)).collect();
    let picture = still(&format!("define void @f() {{\n{chain}b3000:\n ret void\n}}"))
        .picture(0, &Options::default());
    let at = |zoom: f64| {
        let visible =
            Rect::from_center_size(picture.bounds().center(), (1600.0 / zoom, 900.0 / zoom));
        picture.paint(&Frame { visible, zoom, ..frame(None, 1.0) })
    };
    let (near, middle, far) = (at(1.0), at(0.3), at(900.0 / picture.bounds().height()));
    assert!(near.len() < 120 && runs(&near).any(|run| run.text.starts_with("br label")));
    assert!(runs(&middle).count() > 10 && runs(&middle).all(|run| !run.text.contains(' ')));
    let tiles = far.iter().map(|shape| {
        if let Shape::Tiles(tiles) = shape { tiles.len() } else { panic!("{shape:?}") }
    });
    assert!((100..1000).contains(&tiles.sum::<usize>()));
}

#[test]
fn a_view_holds_each_block_that_passes_through_it() {
    let forks: String = (0..120)
        .map(|n| format!("b{n}:\n br i1 %c, label %l{n}, label %r{n}\nl{n}:\n br label %b{0}\nr{n}:\n br label %b{0}\n", n + 1))
        .collect();
    let function = parse(&format!("define void @f(i1 %c) {{\n{forks}b120:\n ret void\n}}"));
    let scene = traced(&function, Pass::Structurize);
    let [before, after] = [0, usize::MAX].map(|step| scene.picture(step, &Options::default()));
    for t in [0.2, 0.5, 0.8] {
        let visible = Rect::from_center_size(before.bounds().center(), (900.0, 900.0));
        let texts = |view: Rect| -> Vec<_> {
            let shapes = after.paint(&Frame { visible: view, ..frame(Some(&before), t) });
            let seen = runs(&shapes).filter(|run| visible.contains(run.left_center));
            seen.map(|run| (run.text.to_string(), run.left_center)).collect()
        };
        assert!(texts(visible).len() > 10);
        assert_eq!(texts(visible), texts(EVERYTHING), "at {t}");
    }
}
