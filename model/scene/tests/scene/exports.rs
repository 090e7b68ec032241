//! The exported files.

use std::sync::Arc;

use cfgscope_annotations::{Annotations, Group, Mark, Row, Table, Tone};
use cfgscope_diagram::export;
use cfgscope_passes::Pass;
use cfgscope_scene::{Callout, Options, Scene, Sequence};
use roxmltree::Document;

use crate::{SHARED_JOIN, block, parse, shared_join, still, traced, with_class};

/// Every SVG, and then the page and the DOT file.
fn all(scene: &Scene, options: &Options) -> [String; 6] {
    let [before, after] = scene.before_after(0, scene.trace().last_index(), options);
    [
        export::svg(&scene.picture(0, options)),
        export::side_by_side(&before, &after),
        export::filmstrip(&scene.frames(Sequence::Filmstrip, options)),
        export::animation(&scene.frames(Sequence::Animation, options)),
        export::html(&scene.frames(Sequence::Html, options), 0),
        export::dot(&after),
    ]
}

#[test]
fn the_svg_has_the_promised_structure() {
    let text = export::svg(&still(SHARED_JOIN).picture(0, &Options::default()));
    let svg = Document::parse(&text).unwrap();
    let join = with_class(&svg, "block")
        .into_iter()
        .find(|it| it.attribute("data-name") == Some("join"))
        .unwrap();
    assert_eq!(join.attribute("data-funclets"), Some("entry outer"));
    let kinds: Vec<_> =
        with_class(&svg, "edge").iter().map(|edge| edge.attribute("data-kind").unwrap()).collect();
    assert_eq!(
        kinds,
        ["normal", "unwind", "handler", "normal", "unwind", "catchret", "handler", "catchret"]
    );
    assert!(
        svg.descendants()
            .filter(|it| it.has_tag_name("text"))
            .all(|it| it.has_attribute("textLength"))
    );
    assert!(!text.contains("transform") && with_class(&svg, "legend").len() == 1);
}

#[test]
fn back_edges_keep_their_kind_and_are_flagged() {
    let text = export::svg(
        &still("define void @f() {\n br label %1\n1:\n br label %1\n}")
            .picture(0, &Options::default()),
    );
    assert!(text.contains(r#"data-from="0" data-to="1" data-kind="branch" d="#));
    assert!(text.contains(r#"data-from="1" data-to="1" data-kind="branch" data-back="true""#));
}

#[test]
fn exports_do_not_depend_on_the_run_or_on_what_was_drawn_before() {
    let used = shared_join();
    (0..used.trace().last_index()).rev().for_each(|step| {
        drop(used.picture(step, &Options { compact: true, ..Options::default() }))
    });
    assert_eq!(all(&used, &Options::default()), all(&shared_join(), &Options::default()));
}

#[test]
fn users_text_stays_text() {
    let hostile = "<script>&\"'\\]]></style>\u{1}é日本";
    let spelled = r#""<script>&\22'\5C]]></style>\01é日本""#;
    let text = SHARED_JOIN
        .replace("%join", &format!("%{spelled}"))
        .replace("join:", &format!("{spelled}:"));
    let scene = traced(&parse(&text.replace("@f(", &format!("@{spelled}("))), Pass::Funclets);
    let subject = block(&scene, hostile);
    let annotations = Annotations {
        marks: vec![Mark::new(subject, Tone::Note).label(hostile)],
        groups: vec![Group {
            label: hostile.into(),
            tone: Tone::Info,
            parent: None,
            blocks: vec![subject],
        }],
        tables: vec![Table::new(hostile, &[hostile], [Row::new([hostile])])],
    };
    let callouts = vec![Callout { subject: subject.into(), text: hostile.into() }];
    let [svgs @ .., html, dot] = all(
        &scene,
        &Options {
            annotations: Arc::new(annotations),
            callouts,
            tables: true,
            ..Options::default()
        },
    );
    let shown = hostile.replace('\u{1}', "\\01");
    for text in &svgs {
        let svg = Document::parse(text).unwrap();
        assert!(svg.descendants().any(|node| node.text() == Some(&shown)));
        assert!(!text.contains("<script") && !text.contains("foreignObject"));
    }
    assert_eq!([html.matches("<script").count(), html.matches("</style>").count()], [1, 1]);
    assert!(dot.contains(r#"<script>&amp;\"'\\]]></style>\\01é日本"#));
}

#[test]
fn a_pair_marks_each_side() {
    let text = &all(&shared_join(), &Options::default())[1];
    let svg = Document::parse(text).unwrap();
    let marks = |side: usize| {
        let nodes = with_class(&svg, "graph")[side].children();
        nodes
            .filter_map(|node| Some((node.attribute("data-name")?, node.attribute("data-mark")?)))
            .collect::<Vec<_>>()
    };
    assert!(
        marks(0).contains(&("join", "changed")) && marks(0).iter().all(|mark| mark.1 != "added"),
        "{:?}",
        marks(0)
    );
    assert!(marks(1).contains(&("join.for.entry", "added")), "{:?}", marks(1));
}

#[test]
fn a_long_trace_is_sampled_from_end_to_end() {
    let chain: String =
        (0..300).map(|index| format!("b{index}:\n br label %b{}\n", index + 1)).collect();
    let scene = traced(
        &parse(&SHARED_JOIN.replace("done:\n", &format!("done:\n br label %b0\n{chain}b300:\n"))),
        Pass::Funclets,
    );
    let steps: Vec<_> = scene
        .frames(Sequence::Animation, &Options::default())
        .iter()
        .map(|it| it.diagram().position)
        .collect();
    assert!(steps.is_sorted() && steps.len() * 300 <= Sequence::Animation.limits().1);
    assert_eq!([steps[0], steps[steps.len() - 1]], [0, scene.trace().last_index()]);
}

#[test]
fn a_png_is_twice_the_size_or_scaled_to_the_limit() {
    let size = |width: u32, height: u32| {
        let png = export::png(&format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"/>"#
        ))
        .unwrap();
        [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()))
    };
    assert_eq!([size(30, 20), size(128, 1 << 20)], [[60, 40], [2, export::PNG_SIDE_LIMIT]]);
}

#[test]
fn a_raster_leaves_out_text_only_where_it_is_too_small_to_read() {
    let is_blank = |side| {
        let svg = "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"400\" height=\"400\">\n\
                   <text x=\"20\" y=\"200\" font-size=\"12\">WWWWWW</text>\n</svg>";
        export::raster(svg, side).unwrap().rgba.iter().all(|&byte| byte == 0)
    };
    assert_eq!([400, 60, 40].map(is_blank), [false, false, true]);
}
