//! The merged picture of a change.

use std::fmt::Write;
use std::sync::Arc;

use cfgscope_annotations::Tone;
use cfgscope_compare::{self as compare, Strictness};
use cfgscope_diagram::{Ink, Item, Line, NodeKind, Panels, Theme, export};
use cfgscope_scene::{Callout, Focus, Options, REVIEW_ROOM, Scene};
use cfgscope_trace::Progress;

use crate::{block, node, parse, shared_join, texts, with_class};

pub(crate) fn versions(texts: &[&str]) -> Scene {
    let versions = texts.iter().enumerate().map(|(at, text)| (format!("v{at}"), parse(text)));
    Scene::new(Arc::new(
        compare::timeline(versions, Strictness::Exact, &Progress::default()).expect("versions"),
    ))
}

fn changes(texts: &[&str]) -> Panels {
    versions(texts).changes(0, texts.len() - 1, &Options::default(), REVIEW_ROOM)
}

pub(crate) fn pixels(svg: &str) -> [f64; 2] {
    let document = roxmltree::Document::parse(svg).expect("valid");
    ["width", "height"]
        .map(|side| document.root_element().attribute(side).expect("valid").parse().expect("valid"))
}

/// In pixels, at the size that the SVG asks for.
pub(crate) fn smallest_text(svg: &str) -> f64 {
    let document = roxmltree::Document::parse(svg).expect("valid");
    let units = document.root_element().attribute("viewBox").expect("valid").split(' ').skip(2);
    let scales =
        units.zip(pixels(svg)).map(|(units, pixels)| pixels / units.parse::<f64>().expect("valid"));
    let sizes = document.descendants().filter_map(|it| it.attribute("font-size")?.parse().ok());
    sizes.fold(f64::MAX, f64::min) * scales.fold(f64::MAX, f64::min)
}

fn marked(line: &Line, tone: Tone) -> String {
    let spans = line.text.spans().iter().filter(|span| span.ink == Ink::Marked(tone));
    spans.map(|span| &line.text.as_str()[span.bytes.clone()]).collect::<String>().trim().to_owned()
}

/// A chain of blocks, each of which passes its own number, or what `argument` says, to a call.
fn chain(length: usize, argument: impl Fn(usize) -> usize) -> String {
    let mut text = String::from("declare void @g(i32, i32)\ndefine void @f() {\n");
    for at in 0..length {
        let call = format!("call void @g(i32 {at}, i32 {})", argument(at));
        writeln!(text, "b{at}:\n  {call}\n  br label %b{}", at + 1).expect("valid");
    }
    text + &format!("b{length}:\n  ret void\n}}\n")
}

const LOOP: &str = "
define i32 @f(i1 %c, i32 %n) {
entry:
  br i1 %c, label %head, label %out
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %twice = mul i32 %n, 2
  %next = add i32 %i, %twice
  %more = icmp slt i32 %next, %n
  br i1 %more, label %head, label %out
out:
  ret i32 %n
}";

fn with_preheader(code: &str) -> String {
    LOOP.replace("%c, label %head", "%c, label %pre")
        .replace("head:", &format!("pre:\n{code}  br label %head\nhead:"))
        .replace("0, %entry", "0, %pre")
}

#[test]
fn old_and_new_edges_are_drawn_together_and_only_the_changed_words_are_marked() {
    let panels = changes(&[LOOP, &with_preheader("")]);
    let [picture] = &panels.pictures[..] else { panic!("one panel") };
    assert_eq!(
        picture.diagram().narration,
        "%pre is a new preheader of the loop at %head. 1 phi changed in %head."
    );
    assert_eq!(panels.summary, "1 block added and 2 changed: from 3 blocks to 4.");
    let branch = &node(picture, "entry").body.lines()[0];
    assert_eq!([Tone::Removed, Tone::Added].map(|it| marked(branch, it)), ["%head", "%pre"]);
    let phi = node(picture, "head").body.lines().iter().take(3);
    assert_eq!(Vec::from_iter(phi.map(|line| line.tone)), [None, Some(Tone::Changed), None]);
    assert!(texts(node(picture, "out")).is_empty());

    let svg = export::panels(&panels);
    let document = roxmltree::Document::parse(&svg).unwrap();
    let ends =
        |class| {
            let edges =
                with_class(&document, class).into_iter().filter(|it| it.has_attribute("data-mark"));
            Vec::from_iter(edges.map(|it| {
                ["data-from", "data-to", "data-mark"].map(|key| it.attribute(key).unwrap())
            }))
        };
    assert_eq!(ends("edge"), [["entry", "pre", "changed"], ["pre", "head", "added"]]);
    assert_eq!(ends("gone"), [["entry", "head", "removed"]]);
}

#[test]
fn a_hoisted_instruction_says_where_it_went() {
    let line = "  %twice = mul i32 %n, 2\n";
    let hoisted = with_preheader("").replace(line, "").replace("pre:\n", &format!("pre:\n{line}"));
    let panels = changes(&[&with_preheader(""), &hoisted]);
    assert_eq!(
        panels.pictures[0].diagram().narration,
        "1 mul moved out of a loop, from %head to %pre."
    );
    assert_eq!(node(&panels.pictures[0], "pre").body.lines()[0].chips[0].text, "from %head");
}

#[test]
fn far_changes_have_a_panel_each_and_the_rest_is_folded() {
    let panels = changes(&[&chain(60, |_| 0), &chain(60, |at| usize::from(at == 10 || at == 40))]);
    let titles = |at: usize| {
        Vec::from_iter(panels.pictures[at].diagram().nodes.iter().map(|it| it.title.as_str()))
    };
    assert_eq!(panels.pictures.len(), 2);
    assert_eq!(titles(0), ["9 blocks from the entry", "b9", "b10", "b11", "the other 49 blocks"]);
    assert_eq!(titles(1)[2], "b40");
}

#[test]
fn any_number_of_changes_keeps_to_the_width() {
    let switch = |shift: usize| {
        let cases = String::from_iter(
            (0..120).map(|at| format!("i32 {at}, label %c{}\n", (at + shift) % 120)),
        );
        let blocks = String::from_iter((0..120).map(|at| format!("c{at}:\n  ret i32 {at}\n")));
        format!(
            "define i32 @f(i32 %n) {{\nentry:\n  switch i32 %n, label %c0 [\n{cases}]\n{blocks}}}"
        )
    };
    for texts in [[chain(80, |_| 0), chain(80, |_| 1)], [switch(0), switch(1)]] {
        let panels = changes(&[&texts[0], &texts[1]]);
        let svg = export::panels(&panels);
        assert!(
            panels.pictures.len() > 1 && pixels(&svg)[0] <= 900.0 && smallest_text(&svg) >= 9.0
        );
    }
}

#[test]
fn renumbering_is_no_change_and_a_lost_number_is_told_from_its_heir() {
    let before =
        "define i32 @f(i32 %0) {\n  %2 = add i32 %0, 0\n  %3 = mul i32 %2, 7\n  ret i32 %3\n}";
    let after = "define i32 @f(i32 %0) {\n  %2 = mul i32 %0, 7\n  ret i32 %2\n}";
    let patch = versions(&[before, after]).patch(0, 1);
    let lines = [
        " 1:",
        "-  %old.2 = add i32 %0, 0",
        "-  %2 = mul i32 %old.2, 7",
        "+  %2 = mul i32 %0, 7",
        "   ret i32 %2",
    ];
    assert_eq!(Vec::from_iter(patch.lines()), lines);
}

#[test]
fn changes_that_a_block_would_hide_are_shown() {
    let text = |result: &str, align: &str, group: &str| {
        format!(
            "declare void @g()\ndefine {result}i32 @f(ptr %p) {{\nentry:\n  %v = load i32, ptr %p, align {align}\n  \
             call void @g() #0\n  ret i32 %v\n}}\nattributes #0 = {{ {group} }}"
        )
    };
    let panels = changes(&[&text("", "1", "cold"), &text("noundef ", "4", "nounwind")]);
    let card = &panels.pictures[0].diagram().nodes[0];
    assert_eq!(
        (card.kind, marked(&card.body.lines()[0], Tone::Added)),
        (NodeKind::Card, "noundef".into())
    );
    let lines = texts(node(&panels.pictures[1], "entry"));
    assert_eq!(lines[0], "%v = load i32, ptr %p, align 1 4");
    assert!(lines[2].contains("attributes"), "{lines:?}");
}

#[test]
fn a_change_that_is_undone_within_a_stretch_is_none() {
    let panels = changes(&[LOOP, &LOOP.replace("%n, 2", "%n, 3"), LOOP]);
    assert!(panels.pictures.is_empty() && panels.summary.starts_with("Nothing changed"));
}

#[test]
fn every_step_of_a_pass_has_a_picture_that_fits() {
    let scene = shared_join();
    for (index, step) in scene.trace().steps().iter().enumerate().skip(1) {
        let panels = scene.changes(index - 1, index, &Options::default(), REVIEW_ROOM);
        assert_eq!(!panels.pictures.is_empty(), step.changes_ir, "{index}");
        assert_eq!(
            pixels(&export::panels(&panels)),
            <[f64; 2]>::from(<(f64, f64)>::from(export::panels_size(&panels)))
        );
    }
}

#[test]
fn one_svg_has_the_colours_of_both_themes() {
    let scene = shared_join();
    let [light, dark] = [Theme::Light, Theme::Dark].map(|theme| {
        export::panels(&scene.changes(
            0,
            usize::MAX,
            &Options { theme, ..Options::default() },
            REVIEW_ROOM,
        ))
    });
    let both = export::following_scheme(&light, &dark);
    let [both, dark] = [&both, &dark].map(|svg| roxmltree::Document::parse(svg).unwrap());
    let sheet = both.descendants().find(|it| it.has_tag_name("style")).unwrap().text().unwrap();
    for (own, twin) in both.descendants().zip(dark.descendants()) {
        for property in ["fill", "stroke"] {
            let Some(color) = twin.attribute(property).filter(|it| *it != "none") else { continue };
            let exception = format!("data-dark-{property}");
            let key =
                if own.has_attribute(exception.as_str()) { exception.as_str() } else { property };
            assert!(sheet.contains(&format!(
                "[{key}=\"{}\"] {{ {property}: {color} }}",
                own.attribute(key).unwrap()
            )));
        }
    }
}

#[test]
fn with_a_focus_both_sides_show_the_same_blocks() {
    let scene = versions(&[LOOP, &with_preheader("")]);
    let focus = Some(Focus { block: block(&scene, "head"), radius: 1 });
    let [before, after] = scene.before_after(0, 1, &Options { focus, ..Options::default() });
    assert_eq!([&before, &after].map(|it| node(it, "entry").tone), [Some(Tone::Changed); 2]);
}

#[test]
fn a_pair_marks_only_the_phi_entries_that_changed_and_has_a_plain_caption() {
    let scene = versions(&[LOOP, &LOOP.replace("0, %entry", "1, %entry")]);
    let [before, after] = scene.before_after(0, 1, &Options::default());
    for picture in [&before, &after, &scene.picture(1, &Options::default())] {
        let tones = node(picture, "head").body.lines().iter().take(3).map(|line| line.tone);
        assert_eq!(Vec::from_iter(tones), [None, Some(Tone::Changed), None]);
    }
    assert_eq!(after.diagram().gist.as_deref(), Some("1 instruction changed."));
    assert!(!export::side_by_side(&before, &after).contains('`'));
}

#[test]
fn a_note_stands_beside_its_block_even_in_a_loop() {
    let scene =
        crate::still(&chain(6, |_| 0).replace("br label %b6", "br i1 undef, label %b1, label %b6"));
    let note = |name| Callout { subject: block(&scene, name).into(), text: "word ".repeat(30) };
    let options = Options { callouts: vec![note("b2"), note("b3")], ..Options::default() };
    let picture = scene.picture(0, &options);
    for (index, name) in ["b2", "b3"].into_iter().enumerate() {
        let [host, note] = [node(&picture, name).item, Item::Callout(index)]
            .map(|it| picture.rect_of(it).unwrap());
        assert!(note.y0 == host.y0 && (10.0..40.0).contains(&(note.x0 - host.x1)));
        assert_eq!(picture.layout.nodes.iter().filter(|rect| rect.overlaps(note)).count(), 1);
    }
}

#[test]
fn a_removed_value_says_what_replaced_it_in_the_panel_of_its_far_user() {
    let text = |code: &str, used: &str| {
        let text = chain(20, |_| 0).replace("b1:\n", &format!("b1:\n  %a = freeze i32 1\n{code}"));
        text.replace("(i32 15, i32 0)", &format!("(i32 15, i32 {used})"))
    };
    let panels = changes(&[&text("  %b = add i32 %a, 0\n", "%b"), &text("", "%a")]);
    let [picture] = &panels.pictures[..] else { panic!("one panel") };
    assert_eq!(node(picture, "b1").body.lines()[1].chips[0].text, "now %a");
}
