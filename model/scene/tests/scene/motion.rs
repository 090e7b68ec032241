//! Only what a step changes moves, and blocks never pass through each other.

use cfgscope_diagram::{Frame, Picture, Shape, Style, export};
use cfgscope_ir::Function;
use cfgscope_passes::Pass;
use cfgscope_scene::{Changes, Focus, Fold, Options, Room, Scene, Sequence};
use cfgscope_testing::functions::{function, sample};
use cfgscope_testing::{cfg, eh};
use kurbo::{Rect, Vec2};

use crate::sweep::samples;
use crate::{step_of, traced};

fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("CFGSCOPE_CASES").ok().and_then(|count| count.parse().ok()).unwrap_or(default)
}

fn random_handlers(count: u64) -> impl Iterator<Item = Function> {
    seeds(count).map(|seed| function(&eh::module([seed])))
}

/// The farthest that a node of both pictures moves.
fn farthest(before: &Picture, after: &Picture) -> f64 {
    let shifts = after.diagram().nodes.iter().filter_map(|node| {
        let places = before.diagram().nodes.iter().find(|it| it.item == node.item);
        Some(before.rect_of(places?.item)?.origin().distance(after.rect_of(node.item)?.origin()))
    });
    shifts.fold(0.0, f64::max)
}

/// How far things move in each step of cloning that is not the first of its funclet's.
fn shifts(scene: &Scene, options: impl Fn(usize) -> Options) -> Vec<f64> {
    let steps = scene.trace().steps().iter().enumerate().filter(|(_, it)| it.reason.continues());
    let picture = |step| scene.picture(step, &options(step));
    steps.map(|(step, _)| farthest(&picture(step - 1), &picture(step))).collect()
}

#[test]
fn retargeting_and_pruning_move_no_block() {
    let mut count = 0;
    for function in samples().chain(random_handlers(24)) {
        let shifts = shifts(&traced(&function, Pass::Funclets), |_| Options::default());
        assert!(shifts.iter().all(|&shift| shift == 0.0), "{}: {shifts:?}", function.name());
        count += shifts.len();
    }
    assert!(count > 200, "{count}");
}

#[test]
fn nor_do_they_with_other_options() {
    for name in ["two-catchrets.ll", "shared-loop.ll"] {
        let scene = traced(&sample(name), Pass::Funclets);
        let blocks: Vec<_> = scene.trace().input().block_ids().collect();
        let fold = Fold { label: "start".into(), blocks: blocks[..2].to_vec() };
        let options = |step: usize| {
            [
                Options { compact: true, ..Options::default() },
                Options { style: Style::Curved, ..Options::default() },
                Options { folds: vec![fold.clone()], ..Options::default() },
                Options {
                    focus: Some(Focus { block: blocks[2], radius: 2 }),
                    ..Options::default()
                },
                Options { changes: Changes::Since(step - 1), ..Options::default() },
                Options { changes: Changes::Since(0), ..Options::default() },
            ]
        };
        for index in 0..options(1).len() {
            let shifts = shifts(&scene, |step| options(step)[index].clone());
            assert!(shifts.iter().all(|&shift| shift == 0.0), "{name}, {index}: {shifts:?}");
        }
    }
}

#[test]
fn nor_do_they_in_an_outline_that_fits_a_room() {
    let room = Room { width: 1000, height: Some(800) };
    for name in ["two-catchrets.ll", "shared-loop.ll", "shared-unreachable.ll"] {
        let scene = traced(&sample(name), Pass::Funclets);
        let options = |step| {
            let plain = [(step, Options::default())];
            let subjects = scene.subject_blocks(step, &plain[0].1);
            let detail = scene.steady_detail(step, &plain, &subjects, |pictures, subjects| {
                scene.fit_outline(pictures, room, subjects)
            });
            Options { detail, ..Options::default() }
        };
        let shifts = shifts(&scene, options);
        assert!(!shifts.is_empty() && shifts.iter().all(|&it| it == 0.0), "{name}: {shifts:?}");
    }
}

#[test]
fn a_catchret_swings_over_to_a_clone_on_its_own_side() {
    let scene = traced(&sample("two-catchrets.ll"), Pass::Funclets);
    let step = step_of(&scene, "retarget");
    let [before, after] = [step - 1, step].map(|step| scene.still(step, &Options::default()));
    assert_eq!((farthest(&before, &after), before.bounds()), (0.0, after.bounds()));
    let x = |title| after.rect_of(crate::node(&after, title).item).unwrap().center().x;
    assert_eq!(x("recovered") < x("inner"), x("join.for.entry") < x("join"));
}

#[test]
fn a_still_keeps_no_place_for_clones_to_come() {
    let scene = traced(&sample("shared-loop.ll"), Pass::Funclets);
    let (step, options) = (step_of(&scene, "clone"), Options::default());
    let [still, moving] = [scene.still(step, &options), scene.picture(step, &options)];
    assert!(still.bounds().area() < moving.bounds().area());
}

#[test]
fn blocks_that_cannot_go_straight_go_round_a_corner() {
    let scene = traced(&sample("if-else-loop.ll"), Pass::Structurize);
    for step in 1..=scene.trace().last_index() {
        let [before, after] = [step - 1, step].map(|step| scene.picture(step, &Options::default()));
        let staying = before.diagram().nodes.len().min(after.diagram().nodes.len());
        assert!(painted_blocks(&before, &after, 0.5).len() >= staying, "step {step}");
    }
}

fn assert_apart(blocks: &[Rect], moment: impl Fn() -> String) {
    for (index, a) in blocks.iter().enumerate() {
        let met = blocks[..index].iter().find(|b| a.inflate(-0.5, -0.5).overlaps(**b));
        assert!(met.is_none(), "{}: {a:?} meets {met:?}", moment());
    }
}

/// The outlines of the nodes that can be seen at all.
fn painted_blocks(before: &Picture, after: &Picture, t: f64) -> Vec<Rect> {
    let visible = before.bounds().union(after.bounds());
    let frame = Frame { previous: Some(before), t, visible, zoom: 0.4, selection: &[] };
    let outline = |shape| match shape {
        Shape::Rect { rect, corners, fill, stroke: Some(_) }
            if [0.0, 7.0].contains(&corners.top) && fill.a > 0 =>
        {
            Some(rect)
        }
        _ => None,
    };
    after.paint(&frame).into_iter().filter_map(outline).collect()
}

#[test]
fn blocks_never_pass_through_each_other() {
    let branches = seeds(4).map(|seed| function(&cfg::module(seed)));
    let (mut random, mut count) = (fastrand::Rng::with_seed(0), 0);
    for function in samples().chain(random_handlers(5)).chain(branches) {
        for &pass in Pass::ALL {
            let scene = traced(&function, pass);
            let steps = scene.trace().steps();
            let changes = (1..steps.len()).filter(|&step| steps[step].changes_ir).take(25);
            let leap = [(); 2].map(|()| random.usize(..steps.len()));
            for pair in changes.map(|step| [step - 1, step]).chain([leap]) {
                let [before, after] = pair.map(|step| scene.picture(step, &Options::default()));
                for t in (1..12).map(|twelfths| f64::from(twelfths) / 12.0) {
                    let blocks = painted_blocks(&before, &after, t);
                    assert_apart(&blocks, || format!("{} {pass:?} {pair:?} {t}", function.name()));
                    count += blocks.len();
                }
            }
        }
    }
    assert!(count > 10_000, "{count}");
}

/// An element's animated numbers at a share of the loop. Easing is the same for all, so it is left out.
fn animated(element: roxmltree::Node<'_, '_>, attribute: &str, time: f64) -> Option<Vec<f64>> {
    let numbers = |text: &str| -> Vec<f64> {
        text.split([' ', ',', ';', '(', ')']).filter_map(|it| it.parse().ok()).collect()
    };
    let Some(keys) = element.children().find(|it| it.attribute("attributeName") == Some(attribute))
    else {
        return element.attribute(attribute).map(numbers);
    };
    let times = numbers(keys.attribute("keyTimes")?);
    assert!(times.is_sorted());
    let values: Vec<_> = keys.attribute("values")?.split(';').map(numbers).collect();
    let next = times.partition_point(|&it| it <= time);
    let share = (time - times[next - 1]) / (times[next] - times[next - 1]);
    Some(values[next - 1].iter().zip(&values[next]).map(|(a, b)| a + (b - a) * share).collect())
}

#[test]
fn nor_do_they_in_an_exported_animation() {
    for (name, pass) in [
        ("two-catchrets.ll", Pass::Funclets),
        ("shared-loop.ll", Pass::Funclets),
        ("if-else-loop.ll", Pass::Structurize),
        ("several-exits.ll", Pass::Structurize),
    ] {
        let frames = traced(&sample(name), pass).frames(Sequence::Filmstrip, &Options::default());
        let text = export::animation(&frames);
        let svg = roxmltree::Document::parse(&text).expect("well-formed XML");
        let sprites = svg.descendants().filter(|it| it.has_attribute("transform"));
        let sprites: Vec<_> = sprites.collect();
        for time in (0..frames.len() * 40).map(|it| it as f64 / (frames.len() * 40) as f64) {
            let is_seen = |it: &roxmltree::Node<'_, '_>| {
                it.ancestors().all(|it| animated(it, "opacity", time).is_none_or(|it| it[0] > 0.0))
            };
            let blocks = sprites.iter().filter_map(|sprite| {
                let outlines = sprite.descendants().filter(|it| it.attribute("rx") == Some("7"));
                let rects = outlines.filter(is_seen).map(|it| {
                    let number = |key| animated(it, key, time).map_or(0.0, |it| it[0]);
                    Rect::new(0.0, 0.0, number("width"), number("height"))
                });
                let place = animated(*sprite, "transform", time)?;
                Some(rects.reduce(|a, b| a.union(b))? + Vec2::new(place[0], place[1]))
            });
            let blocks: Vec<_> = blocks.collect();
            assert!(time > 0.0 || blocks.len() == frames[0].diagram().nodes.len(), "{name}");
            assert_apart(&blocks, || format!("{name} at {time}"));
        }
    }
}
