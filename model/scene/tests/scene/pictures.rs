//! What a step's picture and listing hold.

use std::sync::Arc;

use cfgscope_annotations::{Annotations, Group, Mark, Subject, Tone};
use cfgscope_compare::{self as compare, Strictness, timeline};
use cfgscope_diagram::{Ink, Item, NodeKind, Picture};
use cfgscope_ir::Edge;
use cfgscope_scene::{Callout, Focus, Fold, Options, Scene};
use cfgscope_trace::Progress;

use crate::{SHARED_JOIN, argument, block, node, parse, shared_join, step_of, still, texts};

fn titles(picture: &Picture) -> Vec<&str> {
    picture.diagram().nodes.iter().map(|node| node.title.as_str()).collect()
}

fn marked(marks: Vec<Mark>) -> Options {
    Options {
        annotations: Arc::new(Annotations { marks, ..Annotations::default() }),
        ..Options::default()
    }
}

#[test]
fn lines_lose_their_attributes_and_hover_shows_them() {
    let picture = still(SHARED_JOIN).picture(0, &Options::default());
    let entry = node(&picture, "entry");
    assert_eq!(
        texts(entry),
        ["invoke void @Pool::work(i32 %n)", "to label %done", "unwind label %dispatch"]
    );
    assert_eq!(
        texts(node(&picture, "join"))[..4],
        [
            "%code = phi i32",
            "[ 1, %back ],",
            "[ %n, %inner ]",
            "store volatile i32 %code, ptr null"
        ]
    );

    let line = entry.body.lines()[0].item.unwrap();
    let hit = picture.hit(picture.rect_of(line).unwrap().center(), 1.0).unwrap();
    assert_eq!((hit.item, hit.node), (line, Some(entry.item)));
    assert!(hit.detail.unwrap().contains("(i32 noundef signext %n) #0 to label %done"));
    let whole = node(&picture, "done").body.lines()[0].item.unwrap();
    assert_eq!(picture.hit(picture.rect_of(whole).unwrap().center(), 1.0).unwrap().detail, None);
}

#[test]
fn a_phi_of_any_type_is_split_at_its_entries() {
    for ty in [
        "[2 x i32]",
        "nnan [2 x float]",
        "{ i8, [1 x i8] }",
        "ptr addrspace(1)",
        "i8*",
        "%T",
        "bfloat",
        "x86_mmx",
    ] {
        let text = format!(
            "%T = type i8\ndefine void @f() {{\na:\n %p = phi {ty} [ undef, %a ], [ poison, %a ]\n br label %a\n}}"
        );
        let picture = still(&text).picture(0, &Options::default());
        assert_eq!(
            texts(node(&picture, "a"))[..3],
            [&format!("%p = phi {ty}"), "[ undef, %a ],", "[ poison, %a ]"]
        );
    }
}

#[test]
fn edges_and_phi_entries_can_be_hit() {
    let scene = still(SHARED_JOIN);
    let picture = scene.picture(0, &Options::default());
    let entry = node(&picture, "join").body.lines()[1].item.unwrap();
    assert!(
        matches!(entry, Item::Subject(Subject::PhiEntry { from, .. }) if from == block(&scene, "back"))
    );
    assert_eq!(
        picture.hit(picture.rect_of(entry).unwrap().center(), 1.0).unwrap().line,
        Some(entry)
    );

    let edge = Subject::Edge(Edge { from: block(&scene, "dispatch"), slot: 0 }).into();
    let hit = picture.hit(picture.rect_of(edge).unwrap().center(), 1.0).unwrap();
    assert_eq!((hit.item, hit.detail.as_deref()), (edge, Some("dispatch → outer (handler)")));
}

#[test]
fn a_catchret_has_the_colour_that_it_returns_to() {
    let picture = still(SHARED_JOIN).picture(0, &Options::default());
    let catchrets = picture.diagram().edges.iter().filter(|edge| edge.kind.name == "catchret");
    let inks = ["entry", "outer"].map(|head| Some(Ink::Family(node(&picture, head).families[0])));
    assert_eq!(catchrets.map(|edge| edge.ink).collect::<Vec<_>>(), inks);
}

#[test]
fn colouring_does_not_move_anything() {
    let scene = shared_join();
    let places = |step| {
        scene
            .picture(step, &Options::default())
            .minimap(1.0)
            .iter()
            .map(|it| it.0)
            .collect::<Vec<_>>()
    };
    let phase = scene.trace().step(step_of(&scene, "colo")).phase();
    let steps = scene.trace().steps().iter().enumerate().filter(|(_, step)| step.phase() == phase);
    let layouts: Vec<_> = steps.map(|(index, _)| places(index)).collect();
    assert!(layouts.len() > 8 && layouts.iter().all(|layout| *layout == layouts[0]));
}

#[test]
fn a_pruned_entry_is_struck_through_and_then_gone() {
    let scene = shared_join();
    let step = step_of(&scene, "prune");
    let Subject::PhiEntry { phi, from } = scene.trace().step(step).subjects()[0] else {
        panic!("not about an entry")
    };
    let tone_at = |step| {
        let picture = scene.picture(step, &Options::default());
        let mut lines = picture.diagram().nodes.iter().flat_map(|node| node.body.lines());
        lines
            .find(|line| line.item == Some(Subject::PhiEntry { phi, from }.into()))
            .map(|line| line.tone)
    };
    assert_eq!([tone_at(step), tone_at(step + 1)], [Some(Some(Tone::Removed)), None]);

    let listing = scene.listing(step);
    let rows =
        (0..listing.row_count()).map(|index| listing.row(index)).filter(|row| row.tone.is_some());
    let entries: Vec<_> =
        rows.map(|row| (row.tone.unwrap(), row.text.as_str().matches('[').count())).collect();
    assert_eq!(entries, [(Tone::Removed, 2), (Tone::Changed, 1)]);
    assert_eq!(listing.row_of(Subject::Value(phi)), listing.first_change().map(|row| row + 1));
}

#[test]
fn a_changed_row_says_which_part_changed() {
    let scene = shared_join();
    let listing = scene.listing(step_of(&scene, "retarget"));
    let parts = (0..listing.row_count()).filter_map(|row| {
        Some(listing.row(row).text.as_str()[listing.changed_bytes(row)?].to_owned())
    });
    assert_eq!(Vec::from_iter(parts), ["%join", "%join.for.entry"]);

    let row = listing.first_change().unwrap() + 1;
    let elided = |limit| {
        let (text, part) =
            listing.row(row).text.elided_before(listing.changed_bytes(row).unwrap(), limit);
        assert_eq!(&text.as_str()[part], "%join.for.entry");
        text.as_str().to_owned()
    };
    assert_eq!(elided(80), listing.row(row).text.as_str());
    assert_eq!(elided(32), "  catchr… label %join.for.entry");
}

#[test]
fn the_listing_is_the_function() {
    let scene = still(SHARED_JOIN);
    let listing = scene.listing(0);
    let rows: Vec<_> =
        (0..listing.row_count()).map(|index| listing.row(index).text.as_str().to_owned()).collect();
    assert_eq!(rows.join("\n"), scene.trace().input().to_string());
    assert!(listing.row(0).text.spans().iter().any(|span| span.item == Some(argument(&scene))));
}

#[test]
fn a_long_block_keeps_its_ends_and_its_marked_lines() {
    let adds: String = (0..500).map(|index| format!("%v{index} = add i32 1, 1\n")).collect();
    let scene = still(&format!("define void @f() {{\na:\n{adds}ret void\n}}"));
    let value = |index: usize| {
        Subject::Value(scene.trace().input().block(block(&scene, "a")).insts[index].id)
    };
    let picture = scene.picture(0, &marked(vec![Mark::new(value(250), Tone::Error)]));
    let lines = texts(node(&picture, "a"));
    assert_eq!(
        lines[19..24],
        [
            "%v19 = add i32 1, 1",
            "⋯ 230 more",
            "%v250 = add i32 1, 1",
            "⋯ 240 more",
            "%v491 = add i32 1, 1"
        ]
    );
    assert_eq!(picture.rect_of(value(100).into()), picture.rect_of(node(&picture, "a").item));
}

#[test]
fn labels_go_on_arguments_blocks_and_edges() {
    let scene = still(SHARED_JOIN);
    let (entry, value) = (block(&scene, "entry"), argument(&scene).subject().unwrap());
    let subjects = [value, entry.into(), Edge { from: entry, slot: 1 }.into()];
    let picture = scene
        .picture(0, &marked(subjects.map(|it| Mark::new(it, Tone::Info).label("here")).into()));
    let edge = picture.diagram().edges.iter().find(|edge| edge.item == subjects[2].into()).unwrap();
    for chips in [
        node(&picture, "arguments").body.lines()[0].chips.as_slice(),
        &node(&picture, "entry").chips,
        &edge.chips,
    ] {
        assert_eq!(chips.last().unwrap().text, "here");
    }
}

#[test]
fn folds_focus_groups_and_callouts() {
    let scene = still(SHARED_JOIN);
    let blocks = |names: &[&str]| names.iter().map(|name| block(&scene, name)).collect::<Vec<_>>();
    let fold =
        Fold { label: "handler".into(), blocks: blocks(&["outer", "back", "nested", "inner"]) };
    let folded = scene.picture(0, &Options { folds: vec![fold], ..Options::default() });
    assert_eq!(titles(&folded), ["entry", "dispatch", "handler", "join", "done"]);
    assert_eq!(
        folded.rect_of(Subject::Block(block(&scene, "inner")).into()),
        folded.rect_of(Item::Fold(0))
    );

    let group = |label: &str, names| Group {
        label: label.into(),
        tone: Tone::Info,
        parent: None,
        blocks: blocks(names),
    };
    let focused = scene.picture(
        0,
        &Options {
            focus: Some(Focus { block: block(&scene, "join"), radius: 1 }),
            callouts: vec![Callout { subject: block(&scene, "join").into(), text: "Why?".into() }],
            annotations: Arc::new(Annotations {
                groups: vec![group("out", &["done"]), group("in", &["back"])],
                ..Default::default()
            }),
            ..Options::default()
        },
    );
    assert_eq!(titles(&focused), ["back", "inner", "join", "Note"]);
    assert_eq!(node(&focused, "back").chips.last().unwrap().text, "1 more in");
    assert_eq!(focused.diagram().clusters.iter().map(|it| &*it.title).collect::<Vec<_>>(), ["in"]);
}

#[test]
fn an_undefined_label_is_drawn_as_absent() {
    let picture = still("define void @f() {\na:\n br label %nowhere\nb:\n %x = add i32 1, 1\n}")
        .picture(0, &Options::default());
    assert_eq!(
        (node(&picture, "nowhere").kind, picture.diagram().edges.len()),
        (NodeKind::Absent, 1)
    );
}

#[test]
fn each_version_shows_its_own_names() {
    let names = [["n", "x", "end"], ["n", "y", "end"], ["m", "y", "end"], ["m", "y", "exit"]];
    let versions = names.map(|[argument, value, label]| {
        let text = format!(
            "define i32 @f(i32 %{argument}) {{\nentry:\n %{value} = add i32 %{argument}, 1\n \
             br label %{label}\n{label}:\n ret i32 %{value}\n}}"
        );
        (String::new(), parse(&text))
    });
    let trace = timeline(versions, Strictness::Exact, &Progress::default()).unwrap();
    let scene = Scene::new(Arc::new(trace));
    for step in [1, 3, 2, 0] {
        let (picture, [argument, value, label]) =
            (scene.picture(step, &Options::default()), names[step]);
        assert_eq!(
            texts(node(&picture, "entry")),
            [format!("%{value} = add i32 %{argument}, 1"), format!("br label %{label}")]
        );
        assert_eq!(texts(node(&picture, label)), [format!("ret i32 %{value}")]);
    }
}

#[test]
fn the_same_inputs_give_the_same_picture_on_any_thread() {
    let scene = shared_join();
    let elsewhere = std::thread::scope(|scope| {
        scope.spawn(|| scene.picture(3, &Options::default())).join().unwrap()
    });
    assert!(Arc::ptr_eq(&elsewhere, &scene.picture(3, &Options::default())));
}

#[test]
fn raw_text_is_highlighted_byte_for_byte() {
    let text = "a:\tbr label %é ; ü\n";
    let spans = cfgscope_scene::highlight(text);
    assert_eq!(spans.iter().map(|span| &text[span.0.clone()]).collect::<String>(), text);
    assert_eq!(spans[..2], [(0..2, Ink::Label), (2..5, Ink::Keyword)]);
}

#[test]
fn what_a_loop_s_dump_leaves_out_is_neither_removed_nor_added_again() {
    let looping = "loop:\n %i = phi i32 [ 0, %entry ], [ %j, %loop ]\n %j = add i32 %i, 1\n br i1 %c, label %loop, label %exit\n";
    let whole = |body: &str| {
        format!("define void @f(i1 %c) {{\nentry:\n br label %loop\n{body}exit:\n ret void\n}}")
    };
    let changed = looping.replace("add", "add nuw");
    let versions = [whole(looping), changed.clone(), whole(&changed)];
    let versions = versions.iter().map(|text| (String::new(), crate::parse(text)));
    let trace = compare::timeline(versions, compare::Strictness::Exact, &Default::default());
    let scene = cfgscope_scene::Scene::new(trace.unwrap().into());
    for step in [1, 2] {
        let (picture, listing) = (scene.picture(step, &Options::default()), scene.listing(step));
        let marked = picture.diagram().nodes.iter().filter(|node| node.tone.is_some());
        assert_eq!(Vec::from_iter(marked.map(|node| node.title.as_str())), ["loop"], "{step}");
        let rows = (0..listing.row_count()).map(|row| listing.row(row));
        let marked = rows.filter(|row| row.tone.is_some()).map(|row| row.text);
        assert_eq!(Vec::from_iter(marked.map(|text| text.as_str().contains("%j ="))), [true; 2]);
    }
    for (before, after, expected) in [(0, 1, &["loop"][..]), (1, 2, &[]), (0, 2, &["loop"])] {
        for picture in scene.before_after(before, after, &Options::default()) {
            let nodes = picture.diagram().nodes.iter();
            let marked = nodes.filter(|node| node.tone.is_some()).map(|node| node.title.as_str());
            assert!(marked.clone().all(|title| title == "loop"), "{before} and {after}");
            assert!(marked.count() >= expected.len());
        }
    }
}
