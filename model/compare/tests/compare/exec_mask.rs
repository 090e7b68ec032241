//! The calls that switch a wave's threads off and on are paired in every version that has them.

use cfgscope_annotations::{Subject, Tone};
use cfgscope_compare::{Strictness, timeline};
use cfgscope_testing::functions::function;
use cfgscope_trace::{Progress, Trace};

/// A loop in the else arm of an if. The loop's mask leaves it through a PHI.
const KERNEL: &str = "define void @f(i1 %c) {
entry:
  %if = call { i1, i64 } @llvm.amdgcn.if.i64(i1 %c)
  %any = extractvalue { i1, i64 } %if, 0
  %saved = extractvalue { i1, i64 } %if, 1
  br i1 %any, label %then, label %Flow
then:
  br label %Flow
Flow:
  %else = call { i1, i64 } @llvm.amdgcn.else.i64.i64(i64 %saved)
  %rest = extractvalue { i1, i64 } %else, 0
  %swapped = extractvalue { i1, i64 } %else, 1
  br i1 %rest, label %body, label %join
body:
  %before = phi i64 [ 0, %Flow ], [ %left, %body ]
  %left = call i64 @llvm.amdgcn.if.break.i64(i1 %c, i64 %before)
  %done = call i1 @llvm.amdgcn.loop.i64(i64 %left)
  br i1 %done, label %after, label %body
after:
  %lcssa = phi i64 [ %left, %body ]
  call void @llvm.amdgcn.end.cf.i64(i64 %lcssa)
  br label %join
join:
  call void @llvm.amdgcn.end.cf.i64(i64 %swapped)
  ret void
}";

fn log_of(text: &str) -> Trace {
    timeline([(String::new(), function(text))], Strictness::Exact, &Progress::default())
        .expect("a version")
}

/// Each label after the name of its block.
fn labels(text: &str) -> Vec<String> {
    let trace = log_of(text);
    let function = trace.input();
    let labels = trace.step(0).facts().marks.into_iter().filter_map(|mark| {
        Some(format!("{} {}", function.show_block(mark.subject.block(function)?), mark.label?))
    });
    labels.collect()
}

#[test]
fn the_calls_of_one_construct_share_a_number() {
    assert_eq!(
        labels(KERNEL),
        [
            "%entry if 1",
            "%Flow else 1",
            "%join end 1",
            "%body break 2",
            "%body loop 2",
            "%after end 2"
        ]
    );
}

#[test]
fn a_call_whose_partner_is_missing_stands_alone() {
    let broken = KERNEL.replace("end.cf.i64(i64 %swapped)", "end.cf.i64(i64 %nowhere)");
    assert_eq!(labels(&broken).last().map(String::as_str), Some("%join end 3"));
}

#[test]
fn selecting_one_call_shows_its_partners_and_where_threads_wait() {
    let trace = log_of(KERNEL);
    let function = trace.input();
    let join = function.block(function.block_named("join").expect("a block"));
    let about = trace.step(0).reason.explain(function, Subject::Value(join.insts[0].id));
    assert_eq!(about.marks.iter().filter(|mark| mark.tone == Tone::Evidence).count(), 3);
    let rows = Vec::from_iter(about.tables[0].rows.iter().map(|row| &row.cells[0]));
    assert!(rows[0].ends_with("They get their turn at %Flow."), "{rows:?}");
    assert!(rows[2].ends_with("They have waited since %Flow."), "{rows:?}");
}
