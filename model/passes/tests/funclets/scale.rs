//! Very large functions, and the limits.

use cfgscope_passes::{Options, Pass};
use cfgscope_testing::llvm;
use cfgscope_trace::{Outcome, Progress, Trace};

use crate::{bodies, errors, has_one_color_per_block, sample, trace};

fn run(body: String) -> Trace {
    let text = format!("define void @f(i32 %x) personality ptr @__CxxFrameHandler3 {{\n{body}}}\n");
    trace(&bodies(&text)[0], &Options::default())
}

fn assert_sound(trace: &Trace, blocks: usize) {
    assert_eq!(trace.outcome(), &Outcome::Finished);
    assert_eq!(trace.output().block_count(), blocks);
    assert!(has_one_color_per_block(trace.output()));
    assert_eq!(errors(trace.output()), Vec::<String>::new());
}

/// The body and so many cleanups, which all go on to `%s0`.
fn cleanups(count: usize) -> String {
    let one = |n: usize| {
        format!(
            "b{n}:\n  invoke void @g() to label %b{} unwind label %c{n}\n\
             c{n}:\n  %p{n} = cleanuppad within none []\n  br label %s0\n",
            n + 1
        )
    };
    (0..count).map(one).collect::<String>() + &format!("b{count}:\n  br label %s0\n")
}

/// A line of blocks from `%s0` on, in which each value feeds the next.
fn chain(length: usize) -> String {
    let link =
        |n: usize| format!("s{n}:\n  %v{n} = add i32 %v{}, %v0\n  br label %s{}\n", n - 1, n + 1);
    let links: String = (1..length).map(link).collect();
    format!(
        "s0:\n  %v0 = load volatile i32, ptr @sink\n  br label %s1\n{links}\
         s{length}:\n  store volatile i32 %v{}, ptr @sink\n  unreachable\n",
        length - 1
    )
}

fn size() -> usize {
    llvm::case_count(2_000) as usize
}

#[test]
fn a_long_shared_chain_is_cloned_and_merged() {
    assert_sound(&run(cleanups(1) + &chain(size())), 3);
}

#[test]
fn many_funclets_share_one_block() {
    assert_sound(&run(cleanups(size()) + "s0:\n  unreachable\n"), 2 * size() + 1);
}

#[test]
fn many_handlers_lose_their_calls() {
    let trace = run(cleanups(size()) + "s0:\n  call void @g()\n  ret void\n");
    assert_sound(&trace, 2 * size() + 1);
}

#[test]
fn a_long_dead_block_goes_in_one_step() {
    let adds: String =
        (1..size()).map(|n| format!("  %v{n} = add i32 %v{}, %x\n", n - 1)).collect();
    let trace = run(format!("{}s0:\n  %v0 = add i32 %x, %x\n{adds}  unreachable\n", cleanups(1)));
    assert_sound(&trace, 3);
    assert!(trace.steps().len() < 20 && trace.output().insts().count() == 4);
}

#[test]
fn a_wide_phi_is_pruned_in_few_steps() {
    let count = 150;
    let entries: String = (0..count).map(|n| format!(", [ {n}, %c{n} ]")).collect();
    let shared = format!(
        "s0:\n  %v = phi i32 [ -1, %b{count} ]{entries}\n  store i32 %v, ptr @sink\n  unreachable\n"
    );
    let trace = run(cleanups(count) + &shared);
    assert_sound(&trace, 2 * count + 1);
    assert!(trace.steps().len() < 16 * count, "{} steps", trace.steps().len());
}

#[test]
fn each_step_that_adds_a_slot_has_its_own_entry_block() {
    let count = size();
    let one = |n: usize| {
        format!(
            "b{n}:\n  invoke void @g() to label %b{} unwind label %c{n}\n\
             c{n}:\n  %v{n} = phi i32 [ {n}, %b{n} ]\n  %p{n} = cleanuppad within none []\n\
             store i32 %v{n}, ptr @sink\n  unreachable\n",
            n + 1
        )
    };
    let pads: String = (0..count).map(one).collect();
    let trace = run(format!("  %a = alloca i32\n  br label %b0\n{pads}b{count}:\n  ret void\n"));
    assert_eq!(trace.outcome(), &Outcome::Finished);
    let steps: Vec<_> = trace.steps().iter().filter(|it| it.reason.kind() == "add-slot").collect();
    let entry = trace.input().entry().unwrap();
    assert!(steps.array_windows().all(|[a, b]| a.function.differs_in(&b.function, entry)));
    for n in [count - 1, 0, count / 2] {
        let function = &steps[n].function;
        let insts = &function.block(entry).insts;
        let names = [0, n + 1].map(|at| function.show_local(insts[at].id).to_string());
        assert_eq!(names, [format!("%v{n}.wineh.spillslot"), "%a".into()]);
        assert_eq!(insts.len(), n + 3);
    }
}

#[test]
fn cloning_past_a_limit_is_refused_before_it_starts() {
    let adds: String = (0..1_500).map(|n| format!("  %v{n} = add i32 %x, %x\n")).collect();
    let trace = run(format!("{}s0:\n{adds}  unreachable\n", cleanups(1_000)));
    assert!(
        matches!(trace.outcome(), Outcome::TooLarge(limit) if limit.contains("copied instructions"))
    );
    assert_eq!(trace.steps().len(), 1);
}

#[test]
fn a_run_can_be_cancelled() {
    let progress = Progress::default();
    progress.cancel();
    let trace = Pass::Funclets.trace(&sample("two-catchrets"), &Options::default(), &progress);
    assert_eq!(trace.outcome(), &Outcome::Cancelled);
}

#[test]
fn a_run_that_keeps_no_steps_ends_as_the_trace_does() {
    let (options, progress) = (Options::default(), Progress::default());
    for function in bodies(&cfgscope_testing::eh::module(0..llvm::case_count(30))) {
        for &pass in Pass::ALL {
            let trace = pass.trace(&function, &options, &progress);
            let expected = match trace.outcome() {
                Outcome::Finished => Ok(trace.changes_ir().then(|| trace.output().to_string())),
                outcome => Err(outcome.clone()),
            };
            let result = pass.run(&function, &options, &progress);
            assert_eq!(result.map(|output| output.map(|it| it.to_string())), expected);
        }
    }
}
