//! Outlines and fitted pictures of random functions, whole and damaged, in the middle of passes.

use std::collections::BTreeSet;

use cfgscope_analysis::{PartKind, Parts};
use cfgscope_annotations::Subject;
use cfgscope_diagram::{Item, NodeKind, Picture, measure};
use cfgscope_ir::{Function, Module};
use cfgscope_passes::{Overlay, Pass};
use cfgscope_scene::{Changes, Detail, Fold, Level, Options, Room};
use cfgscope_testing::{cfg, eh, functions};
use kurbo::{ParamCurve, Rect};

use crate::{parse, shared_join, step_of, still, traced};

const ROOM: Room = Room { width: 900, height: Some(600) };

fn random_functions(count: u64) -> impl Iterator<Item = (Function, Pass)> {
    (0..count).flat_map(|seed| {
        let texts = [(eh::module([seed]), Pass::Funclets), (cfg::module(seed), Pass::Structurize)];
        let damaged = texts.clone().map(|(text, pass)| (functions::scrambled(&text, seed), pass));
        texts.into_iter().chain(damaged).filter_map(|(text, pass)| {
            Some((Module::parse(&text).bodies().max_by_key(Function::block_count)?, pass))
        })
    })
}

/// A chain of diamonds.
fn chain(diamonds: usize) -> String {
    let diamond = |n: usize| {
        format!(
            "a{n}:\n  br i1 %c, label %b{n}, label %a{0}\nb{n}:\n  call void @g{n}()\n  br label %a{0}\n",
            n + 1
        )
    };
    let body = String::from_iter((0..diamonds).map(diamond));
    format!("define void @f(i1 %c) {{\n{body}a{diamonds}:\n  ret void\n}}\n")
}

fn assert_sound(picture: &Picture, function: &Function) {
    let (diagram, layout) = (picture.diagram(), &picture.layout);
    let mut names = Vec::new();
    for node in &diagram.nodes {
        let is_block = matches!(node.kind, NodeKind::Block | NodeKind::Scaffold);
        names.extend(is_block.then(|| node.title.to_string()));
        names.extend(node.body.folded().iter().map(ToString::to_string));
    }
    let mut expected = Vec::from_iter(function.blocks().map(|it| it.name.raw().into_owned()));
    names.sort();
    expected.sort();
    assert_eq!(names, expected);
    for (index, (rect, node)) in layout.nodes.iter().zip(&diagram.nodes).enumerate() {
        assert!(layout.nodes[..index].iter().all(|other| rect.intersect(*other).is_zero_area()));
        assert!(node.cluster.is_none_or(|cluster| layout.clusters[cluster].contains_rect(*rect)));
    }
    for (edge, route) in diagram.edges.iter().zip(&layout.edges) {
        let points =
            route.path.segments().flat_map(|it| (0..=8).map(move |n| it.eval(f64::from(n) / 8.0)));
        let points = Vec::from_iter(points);
        let holds = |rect: &Rect, margin, point| rect.inflate(margin, margin).contains(point);
        assert!(holds(&layout.nodes[edge.from], 1.0, points[0]));
        assert!(holds(&layout.nodes[edge.to], 1.0, points[points.len() - 1]));
        assert!(points.iter().all(|&point| !layout.nodes.iter().any(|it| holds(it, -1.0, point))));
    }
}

#[test]
fn every_block_is_one_leaf_and_each_catch_follows_its_try() {
    for (function, _) in random_functions(60) {
        let parts = Parts::of(&function);
        let leaves = parts.all().iter().filter(|part| part.kind == PartKind::Block);
        let mut leaves = Vec::from_iter(leaves.map(|leaf| leaf.id.head));
        leaves.sort();
        assert_eq!(leaves, Vec::from_iter(BTreeSet::from_iter(function.block_ids())));
        for (index, part) in parts.all().iter().enumerate() {
            assert_eq!(parts.find(part.id), Some(index));
            let inner =
                Vec::from_iter(part.children.iter().flat_map(|&it| parts.blocks(it)).copied());
            assert!(part.kind == PartKind::Block || inner == parts.blocks(index));
            let guarded = part.guarded.map(|it| (parts[it].kind, parts[it].parent));
            assert!(guarded.is_none_or(|it| it == (PartKind::Try, part.parent)));
        }
    }
}

#[test]
fn a_fitted_step_is_readable_and_draws_its_subject() {
    for (function, pass) in random_functions(5) {
        let scene = traced(&function, pass);
        let last = scene.trace().last_index();
        for step in BTreeSet::from([0, last / 3, 2 * last / 3, last]) {
            let subjects = scene.subject_blocks(step, &Options::default());
            let detail = scene.fit(&[(step, Options::default())], ROOM, &subjects);
            let picture = scene.picture(step, &Options { detail, ..Options::default() });
            assert!(measure::is_readable(picture.bounds().size(), ROOM.size()));
            assert_sound(&picture, &scene.trace().step(step).function);
            let main = subjects.first().map(|&block| Item::from(Subject::Block(block)));
            assert!(main.is_none_or(|item| picture.nodes.position(item).is_some()));
        }
    }
}

#[test]
fn the_outline_gives_way_before_the_subjects_code_does() {
    let scene = still(&chain(40));
    let subject = scene.trace().input().block_ids().nth(61).unwrap();
    for (width, height) in (400..900).step_by(50).flat_map(|it| [(it, 200), (it, 300), (it, 400)]) {
        let detail =
            scene.fit(&[(0, Options::default())], Room { width, height: Some(height) }, &[subject]);
        assert!(detail.level_of(subject) >= Level::Compact, "{width}x{height}");
    }
}

#[test]
fn a_long_chain_wraps_to_use_the_width() {
    let scene = still(&chain(12));
    let detail = scene.fit(&[(0, Options::default())], ROOM, &[]);
    assert_eq!(detail.level, Level::Summary);
    let picture = scene.picture(0, &Options { detail, ..Options::default() });
    assert!(picture.bounds().width() > 450.0 && picture.bounds().height() < 670.0);
}

#[test]
fn a_room_with_no_height_limits_only_the_width() {
    let room = Room { width: 900, height: None };
    assert_eq!(still(&chain(12)).fit(&[(0, Options::default())], room, &[]), Detail::default());
}

#[test]
fn two_pictures_share_one_choice() {
    let scene = shared_join();
    let (after, room) = (step_of(&scene, "clone"), Room { width: 440, height: Some(700) });
    let marked = |changes| Options { changes, ..Options::default() };
    let pair = [(0, marked(Changes::Until(after))), (after, marked(Changes::Since(0)))];
    let detail = scene.fit(&pair, room, &scene.subject_blocks(after, &pair[1].1));
    for (step, options) in pair {
        let picture = scene.picture(step, &Options { detail: detail.clone(), ..options });
        assert!(measure::is_readable(picture.bounds().size(), room.size()));
    }
}

#[test]
fn folds_notes_and_overlays_hold_in_an_outline() {
    let (scene, function) = (still(&chain(60)), parse(&chain(60)));
    let block = |name| function.block_named(name).expect(name);
    let options = Options {
        folds: vec![Fold { label: "mine".into(), blocks: vec![block("a3"), block("b3")] }],
        callouts: vec![cfgscope_scene::Callout {
            subject: block("b40").into(),
            text: "here".into(),
        }],
        annotations: Overlay::Regions.annotate(&function, None).into(),
        ..Options::default()
    };
    let detail = scene.fit(&[(0, options.clone())], ROOM, &scene.subject_blocks(0, &options));
    assert_eq!((detail.level, detail.level_of(block("b40"))), (Level::Outline, Level::Code));
    let picture = scene.picture(0, &Options { detail, ..options });
    assert_sound(&picture, &function);
    assert!([Item::Fold(0), Item::Callout(0)].iter().all(|&it| picture.rect_of(it).is_some()));
}

#[test]
fn loops_nested_by_the_thousand_make_a_shallow_tree() {
    let heads = (0..3000).map(|n| format!("h{n}:\n  br label %h{}\n", n + 1));
    let latches = (1..3000).rev().map(|n| format!("  br i1 %c, label %h{n}, label %l{n}\nl{n}:\n"));
    let body = String::from_iter(heads) + "h3000:\n" + &String::from_iter(latches);
    let parts = Parts::of(&parse(&format!("define void @f(i1 %c) {{\n{body}  ret void\n}}\n")));
    assert!(parts.all().iter().all(|part| part.depth < 80));
}
