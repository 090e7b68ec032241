//! Versions of a function as a trace.

use std::sync::Arc;

use cfgscope_annotations::Tone;
use cfgscope_compare::{Strictness, timeline};
use cfgscope_interpreter::{Inputs, behaviour, follow};
use cfgscope_ir::Origin;
use cfgscope_testing::functions::function;
use cfgscope_testing::{cfg, eh};
use cfgscope_trace::{Outcome, Progress, Trace};

const FIRST: &str = "define i32 @f(i32 %n) {
entry:
  call void @start()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  call void @finish(i32 %n)
  ret i32 0
}";

fn trace_of(versions: &[&str], progress: &Progress) -> Trace {
    let versions =
        versions.iter().zip(0..).map(|(text, number)| (format!("pass {number}"), function(text)));
    timeline(versions, Strictness::Exact, progress).expect("a version")
}

#[test]
fn ids_carry_over_and_unchanged_blocks_are_shared() {
    let second = FIRST.replace("entry:", "; moved down\nentry:").replace("ult", "ne");
    let trace = trace_of(&[FIRST, &second, &second], &Progress::default());
    let [before, after] = [0, 1].map(|step| trace.step(step).function.blocks().collect::<Vec<_>>());
    let is_shared: Vec<_> =
        before.iter().zip(&after).map(|(old, new)| Arc::ptr_eq(old, new)).collect();
    assert_eq!(is_shared, [true, false, true]);
    let label = trace.output().block_span(after[2].id).expect("a label");
    assert!(second[label.range()].starts_with("exit"));
    assert_eq!(before[1].insts[2].id, after[1].insts[2].id);
    assert_eq!(trace.step(1).subjects(), [after[1].insts[2].id.into()]);
    assert_eq!(trace.step(1).narration().title, "pass 1");
    assert_eq!(
        trace.steps().iter().map(|step| step.changes_ir).collect::<Vec<_>>(),
        [false, true, false]
    );
}

#[test]
fn a_clone_knows_its_original() {
    let second = FIRST
        .replace("br label %loop", "br i1 true, label %loop, label %exit.copy")
        .replace('}', "exit.copy:\n  call void @finish(i32 %n)\n  ret i32 0\n}");
    let trace = trace_of(&[FIRST, &second], &Progress::default());
    let copy = trace.output().block_named("exit.copy").expect("the copy");
    let original = trace.input().block_named("exit").expect("the original");
    assert_eq!(trace.output().block(copy).origin, Origin::CloneOf(original));
    let marks = trace.step(1).facts().marks;
    assert!(marks.iter().any(|mark| mark.subject == copy.into() && mark.tone == Tone::Added));
}

#[test]
fn a_fragment_loses_no_ids_and_reports_only_its_own_changes() {
    let second = FIRST.replace("add", "add nuw");
    let fragment =
        &second[second.find("loop:").expect("the loop")..second.find("exit:").expect("the exit")];
    let trace = trace_of(&[FIRST, fragment, &second], &Progress::default());
    assert_eq!(trace.step(1).function.entry(), trace.input().block_named("loop"));
    for step in &trace.steps()[1..] {
        assert_eq!(step.facts().tables[0].rows.len(), 1, "{:?}", step.narration());
    }
    assert!(trace.output().blocks().map(|it| it.id).eq(trace.input().blocks().map(|it| it.id)));
}

#[test]
fn cancelling_keeps_the_steps_so_far() {
    let progress = Progress::default();
    progress.cancel();
    let trace = trace_of(&[FIRST, FIRST], &progress);
    assert_eq!((trace.steps().len(), trace.outcome()), (1, &Outcome::Cancelled));
}

#[test]
fn damaged_versions_can_be_compared_narrated_and_run() {
    let progress = Progress::default();
    for seed in 0..cfgscope_testing::llvm::case_count(60) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let whole = if seed % 2 == 0 { cfg::function("f", seed) } else { eh::module([seed]) };
        let mut damage = || {
            let mut words: Vec<_> = whole.split(' ').collect();
            let first = words.iter().position(|word| word.contains("{\n")).unwrap_or(0) + 1;
            for _ in 0..rng.usize(1..6) {
                let (to, from) = (rng.usize(first..words.len()), rng.usize(first..words.len()));
                words[to] = words[from];
            }
            words.join(" ")
        };
        let trace = trace_of(&[&whole, &damage(), &damage(), &whole], &progress);
        for step in trace.steps() {
            assert!(
                step.facts().marks.iter().all(|mark| mark.subject.block(&step.function).is_some())
            );
            let run = follow(&step.function, &Inputs::seeded(seed));
            assert!(
                !step.narration().text.is_empty()
                    && !run.step(usize::MAX).narration().text.is_empty()
            );
            behaviour(trace.input(), &step.function, 3, &progress);
        }
    }
}

#[test]
fn a_step_says_that_it_repeats_a_fragment_and_which_numbers_are_old() {
    let whole = |body: &str| format!("define void @f() {{\n br label %1\n{body}\n ret void\n}}");
    let texts = [
        whole("1:\n call void @a()\n br label %2\n2:\n store i8 0, ptr null"),
        "2:\n store i8 1, ptr null\n ret void".to_owned(),
        whole("1:\n store i8 1, ptr null"),
    ];
    let versions = texts.iter().map(|text| (String::new(), function(text)));
    let trace = timeline(versions, Strictness::Exact, &Default::default()).unwrap();
    let [fragment, last] = [1, 2].map(|step| trace.step(step).narration().text);
    assert!(!fragment.contains("last whole dump") && last.contains("last whole dump"), "{last}");
    assert!(last.contains("leads to %1 instead of the former %1"), "{last}");
}

#[test]
fn a_fragment_s_new_block_is_not_taken_for_the_block_that_it_leads_to() {
    let whole = "define void @f(i1 %c) {\nA:\n br i1 %c, label %B, label %C\nB:\n call void @b()\n br label %C\n\
                 C:\n %p = phi i8 [ 0, %A ], [ 1, %B ]\n store i8 %p, ptr null\n br label %D\nD:\n ret void\n}";
    let region = "A:\n br i1 %c, label %B, label %C\nB:\n call void @b()\n br label %C\n\
                  C:\n %q = phi i8 [ 0, %A ], [ 1, %B ]\n br label %D";
    for [before, after] in
        [[["a", "b", "exit", "end"], ["a", "b", "Flow", "exit"]], [["0", "1", "2", "3"]; 2]]
    {
        let label = |text: &str, names: [&str; 4]| {
            let holes = ['A', 'B', 'C', 'D'].into_iter().zip(names);
            holes.fold(text.to_owned(), |text, (hole, name)| text.replace(hole, name))
        };
        let trace = trace_of(&[&label(whole, before), &label(region, after)], &Progress::default());
        let text = trace.step(1).narration().text;
        assert!(text.contains("block added") && !text.contains("removed"), "{text}");
    }
}
