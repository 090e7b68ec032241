//! A step says what its pass did only if the two versions bear that out.

use cfgscope_compare::{Strictness, TimelineEntry, timeline};
use cfgscope_testing::functions::function;
use cfgscope_trace::Progress;

const LOOP: &str = "define void @f(i32 %n, i1 %flag) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %twice = mul i32 %n, 2
  call void @work(i32 %twice)
  br i1 %flag, label %latch, label %exit
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %head, label %exit
exit:
  ret void
}";

fn told(passes: &[&str], after: &str) -> String {
    let versions = [LOOP, after].map(|text| TimelineEntry {
        passes: passes.iter().map(|pass| (*pass).to_owned()).collect(),
        ..TimelineEntry::from((String::new(), function(text)))
    });
    let trace = timeline(versions, Strictness::Exact, &Progress::default()).expect("two versions");
    trace.step(1).narration().text
}

#[test]
fn a_pass_s_name_alone_makes_no_sentence() {
    let after = LOOP.replace("%n, 2", "%n, 3").replace("%i, 1", "%i, 2");
    for pass in ["SimpleLoopUnswitch", "LoopFullUnroll", "LoopRotate", "LICM", "Inliner", "SROA"] {
        assert_eq!(told(&[pass], &after), "2 instructions changed.", "{pass}");
    }
}

#[test]
fn what_happened_to_a_loop_is_told() {
    let twice = "  %twice = mul i32 %n, 2\n";
    let hoisted = LOOP.replace(twice, "").replace("entry:\n", &format!("entry:\n{twice}"));
    let unswitched = LOOP
        .replace("br i1 %flag, label %latch, label %exit", "br label %latch")
        .replace("br label %head", "br i1 %flag, label %head, label %exit");
    let straight =
        LOOP.replace("br i1 %more, label %head, ", "br ").replace(", [ %next, %latch ]", "");
    for (passes, after, sentence) in [
        (&["LICMPass"][..], &hoisted, "%twice moved out of the loop at %head."),
        (&["SimpleLoopUnswitchPass"], &unswitched, "The loop at %head was unswitched on %flag."),
        (&["LoopFullUnrollPass"], &straight, "The loop at %head was fully unrolled."),
        (&["LoopFullUnrollPass", "GVNPass"], &straight, "The loop at %head is a loop no more."),
    ] {
        let told = told(passes, after);
        assert!(told.starts_with(sentence), "{told}");
    }
}
