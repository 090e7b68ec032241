//! What must hold for every picture, on the samples, on damaged IR and on the corpus.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cfgscope_analysis::input_trace;
use cfgscope_annotations::Subject;
use cfgscope_diagram::{Frame, Item, NodeKind, Picture, Style, export};
use cfgscope_ir::{Function, Module};
use cfgscope_passes::Pass;
use cfgscope_scene::{Options, Scene, Sequence};
use kurbo::{BezPath, ParamCurve, Rect};

use crate::{SHARED_JOIN, traced, with_class};

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths =
        std::fs::read_dir(folder).expect("a folder").map(|entry| entry.expect("an entry").path());
    let mut paths: Vec<_> =
        paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
    paths.sort();
    paths
}

fn functions(folder: &Path) -> impl Iterator<Item = Function> + use<> {
    let bodies = |path| {
        Module::parse(&String::from_utf8_lossy(&std::fs::read(path).expect("a file")))
            .bodies()
            .collect::<Vec<_>>()
    };
    files(folder).into_iter().flat_map(bodies)
}

pub(crate) fn samples() -> impl Iterator<Item = Function> {
    functions(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../samples"))
}

/// Reads the SVG as an outside script would.
fn check_svg(function: &Function, picture: &Picture) {
    let (text, name) = (export::svg(picture), function.name());
    let svg = roxmltree::Document::parse(&text).expect("well-formed XML");
    let number = |node: roxmltree::Node<'_, '_>, key| {
        node.attribute(key).and_then(|it| it.parse::<f64>().ok()).expect(key)
    };
    let outline = |group: &roxmltree::Node<'_, '_>| {
        let rect = group.descendants().find(|node| node.has_tag_name("rect")).expect("an outline");
        Rect::from_origin_size(
            (number(rect, "x"), number(rect, "y")),
            (number(rect, "width"), number(rect, "height")),
        )
    };
    let blocks: Vec<_> = with_class(&svg, "block")
        .iter()
        .map(|it| (it.attribute("data-name").expect("a name"), outline(it)))
        .collect();
    let page = Rect::new(
        0.0,
        0.0,
        number(svg.root_element(), "width"),
        number(svg.root_element(), "height"),
    );
    assert_eq!(blocks.len(), function.block_count(), "{name}");
    for (index, (block, rect)) in blocks.iter().enumerate() {
        assert!(page.contains_rect(*rect), "{name}: {block} is off the page");
        assert!(
            blocks[..index].iter().all(|(_, other)| rect.intersect(*other).is_zero_area()),
            "{name}: {block} overlaps"
        );
    }

    let edges = with_class(&svg, "edge");
    let wanted =
        function.blocks().flat_map(|block| block.successors().iter().map(|to| [block.id, *to]));
    assert_eq!(edges.len(), wanted.clone().count(), "{name}");
    let rect_of =
        |id| function.blocks().position(|block| block.id == id).map(|index| blocks[index]);
    for (edge, ends) in edges.iter().zip(wanted) {
        let data = edge.attribute("d").expect("a path");
        assert!(data.chars().all(|c| "MLQC0123456789.- ".contains(c)), "{data}");
        let path = BezPath::from_svg(data).expect("path data");
        let points: Vec<_> = path
            .segments()
            .flat_map(|it| (0..=8).map(move |t| it.eval(f64::from(t) / 8.0)))
            .collect();
        for ((id, key), point) in ends
            .into_iter()
            .zip(["data-from", "data-to"])
            .zip([points[0], points[points.len() - 1]])
        {
            let Some((block, rect)) = rect_of(id) else { continue };
            assert!(
                edge.attribute(key) == Some(block) && rect.inflate(0.5, 0.5).contains(point),
                "{name}: {data} misses {block}"
            );
        }
        for hop in points.windows(2).map(|pair| Rect::from_points(pair[0], pair[1])) {
            let crossed = blocks.iter().find(|(_, rect)| rect.inflate(-1.0, -1.0).overlaps(hop));
            assert!(crossed.is_none(), "{name}: {data} runs through {crossed:?}");
        }
    }
}

#[test]
fn every_step_of_the_samples_is_drawn_whole_and_in_a_steady_order() {
    for function in samples().filter(|function| function.block_count() <= 12) {
        for pass in [Pass::Funclets, Pass::Structurize] {
            let scene = traced(&function, pass);
            let mut before = scene.picture(0, &Options::default());
            for (index, step) in scene
                .trace()
                .steps()
                .iter()
                .enumerate()
                .filter(|(index, step)| *index == 0 || step.changes_ir)
            {
                let picture = scene.picture(index, &Options::default());
                check_svg(&step.function, &picture);
                check_order(&before, &picture);
                before = picture;
            }
        }
    }
}

#[test]
fn a_picture_does_not_depend_on_those_drawn_before_it() {
    let mut random = fastrand::Rng::with_seed(0);
    for function in samples().filter(|function| function.block_count() <= 12) {
        for &pass in Pass::ALL {
            let used = traced(&function, pass);
            for _ in 0..6 {
                let step = random.usize(..=used.trace().last_index());
                let options = Options { compact: random.u8(..4) == 0, ..Options::default() };
                let fresh = Scene::new(used.trace().clone());
                let [a, b] = [&used, &fresh].map(|it| export::svg(&it.picture(step, &options)));
                assert!(a == b, "{}, step {step} of {}", function.name(), pass.name());
            }
        }
    }
}

/// Unmarked blocks that are side by side in both pictures have not swapped.
fn check_order(before: &Picture, after: &Picture) {
    let untouched = after.diagram().nodes.iter().filter(|node| {
        matches!(node.kind, NodeKind::Block | NodeKind::Scaffold) && node.tone.is_none()
    });
    let places: Vec<_> = untouched
        .filter_map(|node| {
            Some((&node.title, [before.rect_of(node.item)?, after.rect_of(node.item)?]))
        })
        .collect();
    for (index, (name, a)) in places.iter().enumerate() {
        for (other, b) in &places[..index] {
            let has_swapped = (a[0].x0 < b[0].x0) != (a[1].x0 < b[1].x0);
            let are_level = a[0].y0 == b[0].y0 && a[1].y0 == b[1].y0;
            assert!(
                !(are_level && has_swapped),
                "{}, {}: {name} and {other}",
                after.diagram().title,
                after.diagram().caption
            );
        }
    }
}

#[test]
fn damaged_ir_still_draws() {
    let cases =
        std::env::var("CFGSCOPE_CASES").ok().and_then(|count| count.parse().ok()).unwrap_or(150);
    let mut drawn = 0;
    for seed in 0..cases {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut words: Vec<&str> = SHARED_JOIN.split_inclusive([' ', '\n']).collect();
        for _ in 0..random.usize(1..6) {
            let [a, b] = [(); 2].map(|()| random.usize(8..words.len()));
            match random.u8(0..3) {
                0 => words[a] = "",
                1 => words[a] = words[b],
                _ => words.swap(a, b),
            }
        }
        for function in Module::parse(&words.concat()).bodies() {
            exercise(&traced(&function, *random.choice(Pass::ALL).unwrap()), &mut random);
            drawn += 1;
        }
    }
    assert!(drawn > cases / 2);
}

fn exercise(scene: &Scene, random: &mut fastrand::Rng) {
    let style = if random.bool() { Style::Curved } else { Style::Lanes };
    let options = Options { style, compact: random.bool(), tables: true, ..Options::default() };
    let steps = [(); 2].map(|()| random.usize(..=scene.trace().last_index()));
    let [first, second] = steps.map(|step| scene.picture(step, &options));
    let selection: Vec<Item> = scene
        .trace()
        .input()
        .entry()
        .map(|entry| Subject::Block(entry).into())
        .into_iter()
        .collect();
    for zoom in [1.0, 0.2, 0.01] {
        second.paint(&Frame {
            previous: Some(&first),
            t: random.f64(),
            visible: second.bounds(),
            zoom,
            selection: &selection,
        });
        second.hit(second.bounds().center(), zoom);
    }
    let listing = scene.listing(steps[0]);
    assert_eq!(
        (0..listing.row_count())
            .map(|row| listing.row(row))
            .collect::<Vec<_>>()
            .last()
            .expect("rows")
            .text
            .as_str(),
        "}"
    );
    let [before, after] = scene.before_after(steps[0], steps[1], &options);
    for text in [export::side_by_side(&before, &after), export::animation(&[first, second])] {
        roxmltree::Document::parse(&text).expect("well-formed XML");
    }
}

#[test]
fn an_empty_function_draws() {
    let scene = crate::still("define void @f() {\n}");
    exercise(&scene, &mut fastrand::Rng::with_seed(0));
    assert!(export::html(&scene.frames(Sequence::Html, &Options::default()), 0).contains("@f"));
}

#[test]
#[ignore = "needs the corpus in CFGSCOPE_SHARED"]
fn the_corpus_is_drawn_whole_with_no_overlap_and_no_edge_through_a_block() {
    let shared = std::env::var_os("CFGSCOPE_SHARED").expect("CFGSCOPE_SHARED");
    let mut count = 0;
    for function in functions(&Path::new(&shared).join("corpus")) {
        check_svg(
            &function,
            &Scene::new(Arc::new(input_trace(&function))).picture(0, &Options::default()),
        );
        count += 1;
    }
    assert!(count > 1000, "only {count} functions");
}
