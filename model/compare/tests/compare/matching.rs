//! What `Comparison` takes for a change, and what it does not.

use cfgscope_annotations::{Subject, Tone};
use cfgscope_compare::{Comparison, Strictness, pair_functions, timeline};
use cfgscope_ir::Module;
use cfgscope_passes::{Options, Pass};
use cfgscope_testing::functions::{function, sample, scrambled};
use cfgscope_testing::{cfg, llvm};
use cfgscope_trace::Progress;

use crate::module_changes;

const BASE: &str = "@0 = global i32 1
@1 = global i32 2
define i32 @f(i32 %n, ptr %p) {
entry:
  %x = load i32, ptr @0, align 4, !range !0
  %sum = add nuw nsw i32 %n, %x
  %small = icmp slt i32 %sum, 10
  br i1 %small, label %left, label %right
left:
  call void @first(i32 noundef %sum) #0
  store i32 %x, ptr %p
  br label %join
right:
  %y = fadd double 1.0, 2.0
  br label %join
join:
  %r = phi i32 [ %sum, %left ], [ 7, %right ]
  ret i32 %r
}
attributes #0 = { cold nounwind }
attributes #1 = { hot }
!0 = !{i32 0, i32 5}
!1 = !{i32 0, i32 6}
";

fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(BASE.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

fn kinds(before: &str, after: &str) -> Vec<&'static str> {
    module_changes(before, after).iter().map(|change| change.kind.name()).collect()
}

/// The changes must be of the same kinds whether or not names are there to help.
#[track_caller]
fn check(edits: &[(&str, &str)], expected: &[&str]) {
    let mut expected = expected.to_vec();
    assert_eq!(kinds(BASE, &edited(edits)), expected, "{edits:?}");
    expected.sort_unstable();
    let mut nameless = kinds(&scrambled(BASE, 1), &scrambled(&edited(edits), 3));
    nameless.sort_unstable();
    assert_eq!(nameless, expected, "{edits:?} without names");
}

#[test]
fn scrambled_copies_show_no_difference() {
    let samples = llvm::ll_files(&llvm::samples()).into_iter().map(|path| llvm::read(&path));
    for (text, seed) in samples.chain((0..60).map(cfg::module)).zip(0..) {
        assert_eq!(module_changes(&text, &scrambled(&text, seed)), [], "{text}");
    }
}

#[test]
fn other_ways_to_write_the_same_are_no_change() {
    check(&[("nuw nsw", "nsw nuw"), ("1.0,", "0x3FF0000000000000,"), (", align 4", "")], &[]);
    check(&[("%sum, 10", "%sum, u0xA")], &[]);
    check(&[("[ %sum, %left ], [ 7, %right ]", "[ 7, %right ], [ %sum, %left ]")], &[]);
    check(&[("#0", "#7"), ("!0", "!9"), ("@1", "@5"), ("@0", "@4")], &[]);
    check(&[("%sum) #0", "%sum) nounwind cold"), ("ret i32 %r", "ret i32 %r, !dbg !1")], &[]);
}

#[test]
fn each_real_change_to_an_instruction_shows() {
    for edit in [
        ("%n, %x", "%n, %n"),
        ("nuw nsw", "nuw"),
        ("slt", "sle"),
        ("%sum, 10", "%sum, 11"),
        ("@first", "@second"),
        ("noundef ", ""),
        ("%sum) #0", "%sum) #1"),
        ("ptr @0", "ptr @1"),
        ("align 4", "align 2"),
        ("!range !0", "!range !1"),
        ("store", "store volatile"),
        ("1.0,", "1.5,"),
        ("[ %sum, %left ], [ 7, %right ]", "[ 7, %left ], [ %sum, %right ]"),
    ] {
        check(&[edit], &["instruction-changed"]);
    }
}

#[test]
fn a_node_written_in_place_is_compared_by_what_it_says() {
    let with = |attachment: &str| {
        let nodes = "!2 = !{!\"branch_weights\", i32 1, i32 9}\n!3 = !{!0, null}\n";
        edited(&[("label %right\n", &format!("label %right, {attachment}\n"))]) + nodes
    };
    for (numbered, same, other) in [
        (
            "!prof !2",
            r#"!prof !{!"branch_weights", i32 1, i32 9}"#,
            r#"!prof !{!"branch_weights", i32 9, i32 1}"#,
        ),
        ("!own !3", "!own !{!0, null}", "!own !{!1, null}"),
        ("!own !3", "!own !{!{i32 0, i32 5}, null}", "!own !{!{i64 0, i64 5}, null}"),
    ] {
        assert_eq!(kinds(&with(numbered), &with(same)), [""; 0], "{same}");
        for before in [numbered, same] {
            assert_eq!(kinds(&with(before), &with(other)), ["instruction-changed"], "{other}");
        }
    }
    check(&[("!range !0", "!range !{i32 0, i32 5}")], &[]);
    check(&[("!range !0", "!range !{i32 0, i32 6}")], &["instruction-changed"]);
}

#[test]
fn changes_of_order_edges_and_signature_show() {
    let store = "  store i32 %x, ptr %p\n";
    check(&[(store, "")], &["instruction-removed"]);
    check(&[(store, ""), ("left:\n", &format!("left:\n{store}"))], &["instruction-moved"]);
    check(&[(store, ""), ("  br i1", &format!("{store}  br i1"))], &["instruction-moved"]);
    check(&[("%left, label %right", "%right, label %left")], &["edge-retargeted"; 2]);
    check(&[("ptr %p)", "ptr noalias %p)")], &["signature-changed"]);
}

#[test]
fn splits_merges_and_clones_are_recognized() {
    let split = [("  %small", "  br label %rest\nrest:\n  %small")];
    let found = kinds(BASE, &edited(&split));
    assert_eq!(found, ["instruction-added", "block-split"]);
    assert_eq!(kinds(&edited(&split), BASE), ["instruction-removed", "block-merged"]);
    let copy = "copy:\n  call void @first(i32 noundef %sum) #0\n  store i32 %x, ptr %p\n  br label %join\njoin:";
    let edits = [
        ("2.0\n  br label %join", "2.0\n  br label %copy"),
        ("join:", copy),
        ("7, %right", "7, %copy"),
    ];
    check(&edits, &["edge-retargeted", "block-cloned", "instruction-changed"]);
}

#[test]
fn flow_blocks_are_recognized_with_or_without_names() {
    let [before, after] = ["before", "after"]
        .map(|it| llvm::read(&llvm::samples().join(format!("miscompile-{it}.ll"))));
    let flows = |before: &str, after: &str| {
        kinds(before, after).iter().filter(|it| **it == "flow-block-added").count()
    };
    assert_eq!(flows(&before, &after), after.matches("\nFlow").count());
    assert!(flows(&scrambled(&before, 1), &scrambled(&after, 1)) >= 2);
}

#[test]
fn the_numbers_of_flow_blocks_do_not_steer_their_pairing() {
    for seed in 0..10 {
        let trace = Pass::Structurize.trace(
            &function(&cfg::module(seed)),
            &Options::default(),
            &Progress::default(),
        );
        let before = trace.output().to_string();
        // One real change keeps the two from being recognized as copies.
        let after = before.replace("  ret ", "  call void @more()\n  ret ");
        let mut renumbered = function(&after);
        let flows = renumbered.blocks().filter(|block| block.name.as_str().starts_with("Flow"));
        let (ids, names): (Vec<_>, Vec<_>) =
            flows.map(|block| (block.id, block.name.clone())).unzip();
        for (id, name) in ids.into_iter().rev().zip(names) {
            renumbered.block_mut(id).name = name;
        }
        assert_eq!(kinds(&before, &renumbered.to_string()), kinds(&before, &after), "seed {seed}");
    }
}

#[test]
fn funclet_clones_are_traced_to_their_originals() {
    let before = sample("shared-loop.ll");
    let options = Options { stop_after: Some("clone"), ..Options::default() };
    let after = function(
        &Pass::Funclets.trace(&before, &options, &Progress::default()).output().to_string(),
    );
    let comparison = Comparison::of(&before, &after, Strictness::Exact);
    let clones = comparison.changes().iter().filter(|change| change.kind.name() == "block-cloned");
    assert!(after.block_count() > before.block_count());
    assert_eq!(clones.clone().count(), after.block_count() - before.block_count());
    for change in clones {
        let Some(Subject::Block(original)) = change.before else { panic!("{change:?}") };
        let name = change.block.as_ref().expect("a name").as_str();
        assert_eq!(name.split(".for.").next(), Some(before.block(original).name.as_str()));
    }
}

#[test]
fn lenient_comparison_overlooks_what_opt_adds_or_reorders() {
    let after = edited(&[
        ("align 4", "align 8"),
        ("noundef ", ""),
        ("  store i32 %x, ptr %p\n", ""),
        ("left:\n", "left:\n  store i32 %x, ptr %p\n"),
    ]);
    assert!(Comparison::of(&function(BASE), &function(&after), Strictness::Lenient).is_same());
    let compare =
        |edit| Comparison::of(&function(BASE), &function(&edited(&[edit])), Strictness::Lenient);
    let changed = compare(("slt", "sgt"));
    assert!(!changed.is_same() && changed.has_same_graph());
    assert!(!compare(("label %right", "label %left")).has_same_graph());
}

#[test]
fn changes_are_worded_and_marked_on_both_sides() {
    let (before, after) = (
        function(BASE),
        function(&edited(&[("slt", "sle"), ("  %y = fadd double 1.0, 2.0\n", "")])),
    );
    let comparison = Comparison::of(&before, &after, Strictness::Exact);
    let messages: Vec<_> = comparison.changes().iter().map(|change| &change.message).collect();
    assert_eq!(
        messages,
        [
            "In %entry, `%small = icmp slt i32 %sum, 10` became `%small = icmp sle i32 %sum, 10`.",
            "`%y = fadd double 1.0, 2.0` was removed from %right."
        ]
    );
    assert_eq!(comparison.summary(), "1 instruction removed, 1 instruction changed.");
    let versions = [("before".to_owned(), before), ("after".to_owned(), after)];
    let trace = timeline(versions, Strictness::Exact, &Progress::default()).expect("a version");
    let tones = |step| Vec::from_iter(trace.step(step).facts().marks.iter().map(|mark| mark.tone));
    assert_eq!(tones(0), [Tone::Changed, Tone::Removed, Tone::Changed, Tone::Changed]);
    assert_eq!(tones(1), [Tone::Changed; 3]);
}

#[test]
fn functions_are_paired_by_name_or_for_want_of_any_other() {
    let module = |names: &[&str]| {
        Module::parse(
            &names
                .iter()
                .map(|name| format!("define void @{name}() {{\n ret void\n}}\n"))
                .collect::<String>(),
        )
    };
    let sides = |before: &[&str], after: &[&str]| -> Vec<_> {
        let pairs = pair_functions(&module(before), &module(after));
        pairs
            .iter()
            .map(|pair| [pair.before, pair.after].map(|id| id.map(|id| id.index())))
            .collect()
    };
    assert_eq!(
        sides(&["a", "b"], &["c", "a"]),
        [[Some(0), Some(1)], [Some(1), None], [None, Some(0)]]
    );
    assert_eq!(sides(&["src"], &["tgt"]), [[Some(0), Some(0)]]);
    assert_eq!(sides(&["a", "3"], &["0", "a"]), [[Some(0), Some(1)], [Some(1), Some(0)]]);
}

#[test]
fn one_change_in_a_long_chain_of_identical_blocks_is_found() {
    let chain = |odd: usize| {
        let block =
            |i: usize| format!("{i}:\n  call void @g(i1 {})\n  br label %{}\n", i == odd, i + 1);
        format!(
            "define void @f() {{\n{}7000:\n  ret void\n}}",
            (0..7000).map(block).collect::<String>()
        )
    };
    assert_eq!(kinds(&chain(usize::MAX), &chain(4321)), ["instruction-changed"]);
}

#[test]
fn where_a_loop_is_in_the_source_is_no_difference() {
    let module = |attached: &str, members: &str| {
        format!(
            "define void @f() {{\n br label %l\nl:\n br label %l{attached}\n}}\n\
             !0 = distinct !{{!0{members}}}\n!1 = !DILocation(line: 1, scope: !3)\n\
             !2 = !{{!\"llvm.loop.mustprogress\"}}\n"
        )
    };
    let with = |members| module(", !llvm.loop !0", members);
    assert!(crate::module_changes(&with(", !2"), &with(", !1, !1, !2")).is_empty());
    assert!(crate::module_changes(&module("", ""), &with(", !1, !1")).is_empty());
    assert_eq!(crate::module_changes(&with(", !1"), &with(", !1, !2")).len(), 1);
}
