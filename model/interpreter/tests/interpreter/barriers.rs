//! Two versions of a kernel, judged as waves.

use cfgscope_interpreter::{Verdict, behaviour};
use cfgscope_trace::Progress;

use crate::waves::kernel;

const PUT: &str = "store i32 %tid, ptr addrspace(3) %mine";
const GET: &str = "%v = load i32, ptr addrspace(3) %theirs";
const END: &str = "store i32 %v, ptr addrspace(1) %own; ret void";
const BALLOT: &str = "call i32 @llvm.amdgcn.ballot.i32(i1 true)";

fn verdict(before: &str, after: &str) -> String {
    match behaviour(&kernel(before), &kernel(after), 400, &Progress::default()) {
        Verdict::Differs(difference) => difference.message,
        other => other.to_string(),
    }
}

#[track_caller]
fn assert_says(before: &str, after: &str, expected: &str) {
    let said = verdict(before, after);
    assert!(said.contains(expected), "{said}");
}

/// The odd threads run `a` and the even ones `b`.
fn arms(a: &str, b: &str, join: &str) -> String {
    format!(
        "br i1 %odd, label %a, label %b; a: {a}; br label %join; b: {b}; br label %join; join: {join}"
    )
}

#[test]
fn a_deleted_barrier_is_named() {
    let two = "BARRIER; br label %next; next: BARRIER; ret void";
    let deleted = "A convergent call was deleted. In the first version threads 0–7 meet at @llvm.amdgcn.s.barrier";
    assert_says(
        two,
        &two.replacen("BARRIER;", "", 1),
        &format!("{deleted} in %entry, but in the second they do not."),
    );
    assert_says(two, &two.replace("next: BARRIER", "next:"), &format!("{deleted} in %next,"));
    assert_says(
        "call void @sync(); ret void",
        "ret void",
        &format!("{deleted} inside @sync, reached from %entry"),
    );
    assert_says("ret void", "BARRIER; ret void", "A convergent call was added.");
    // Values that are not modelled do not hide it.
    let floats = "%x = uitofp i32 %tid to float; %y = fmul fast float %x, %x; store float %y, ptr addrspace(3) %mine";
    assert_says(&format!("{floats}; BARRIER; ret void"), &format!("{floats}; ret void"), deleted);
}

#[test]
fn a_barrier_that_is_copied_into_divergent_arms_names_who_meets_at_each() {
    assert_eq!(
        verdict(&arms("", "", "BARRIER; ret void"), &arms("BARRIER", "BARRIER", "ret void")),
        "A convergent call was duplicated. In the first version threads 0–7 meet at @llvm.amdgcn.s.barrier in %join, but in \
         the second threads 0, 2, 4 and 6 meet at a copy in %b and threads 1, 3, 5 and 7 meet at a copy in %a."
    );
    let uniform = |text: String| format!("%c = icmp eq i32 %n, 2; {}", text.replace("%odd", "%c"));
    let (once, twice) = (arms("", "", "BARRIER; ret void"), arms("BARRIER", "BARRIER", "ret void"));
    assert_says(&uniform(once), &uniform(twice), "no difference");
}

#[test]
fn a_moved_call_is_found_even_where_only_later_threads_part() {
    let (after_arms, in_arm) = (arms("", "", "BARRIER; ret void"), arms("BARRIER", "", "ret void"));
    assert_says(&after_arms, &in_arm, "has moved, so that other threads meet at it");
    assert_says(&after_arms, &in_arm, "in the second threads 1, 3, 5 and 7 meet at it in %a.");
    let low = |text: &str| format!("%c = icmp ult i32 %tid, 64; {}", text.replace("%odd", "%c"));
    assert_says(&low(&after_arms), &low(&in_arm), "threads 60–63 meet at it in %a.");

    let store = "store i32 %v, ptr addrspace(1) %own";
    let early = format!("%v = {BALLOT}; {}", arms(store, "", "ret void"));
    let sunk = arms(&format!("%v = {BALLOT}; {store}"), "", "ret void");
    assert_says(
        &early,
        &sunk,
        "threads 1, 3, 5 and 7 meet at it in %a. In thread 1, before it returns, the first version stores 255",
    );
}

#[test]
fn an_access_that_crosses_a_barrier_is_a_new_race() {
    let right = format!("{PUT}; BARRIER; {GET}; {END}");
    for wrong in [format!("{PUT}; {GET}; BARRIER; {END}"), format!("BARRIER; {PUT}; {GET}; {END}")]
    {
        assert_says(
            &right,
            &wrong,
            "Only the second version has a data race: thread 1 writes @tile+4 and thread 0 uses it",
        );
    }
    let speculated =
        format!("{PUT}; %unused = load i32, ptr addrspace(3) %theirs; BARRIER; {GET}; {END}");
    assert_says(&right, &speculated, "no difference");
}

#[test]
fn what_a_pass_may_do_is_no_difference() {
    assert_says("call void @sync(); ret void", "BARRIER; ret void", "no difference");
    assert_says(&format!("%v = {BALLOT}; ret void"), "ret void", "no difference");
    let first_lane =
        |of: &str| format!("%v = call i32 @llvm.amdgcn.readfirstlane.i32(i32 {of}); {END}");
    assert_says(&first_lane("%n"), &format!("%v = add i32 %n, 0; {END}"), "no difference");
    assert_says(
        &first_lane("%tid"),
        &format!("%v = add i32 %tid, 0; {END}"),
        "A convergent call was deleted.",
    );
}

#[test]
fn a_race_between_threads_far_apart_is_found() {
    let get = "%far = xor i32 %tid, 16; %from = getelementptr i32, ptr addrspace(3) @tile, i32 %far; %v = load i32, ptr addrspace(3) %from";
    assert_says(
        &format!("{PUT}; BARRIER; {get}; {END}"),
        &format!("{PUT}; {get}; BARRIER; {END}"),
        "Only the second version has a data race",
    );
}

#[test]
fn library_calls_that_a_target_rewrites_are_no_alarm() {
    let root = |callee: &str| {
        format!(
            "%x = uitofp i32 %tid to float; %y = call float @{callee}(float %x); store float %y, ptr addrspace(1) %own; ret void"
        )
    };
    assert_says(
        &root("_Z4sqrtf"),
        &root("llvm.sqrt.f32"),
        "unsupported: the runs that differ depend on @_Z4sqrtf",
    );
    assert_says(
        "call void @printf(ptr null); ret void",
        "call void @__printf_alloc(i32 8); ret void",
        "unsupported",
    );
}

#[test]
fn where_it_cannot_know_it_says_so() {
    let broken = arms("BARRIER", "", "ret void");
    assert_eq!(
        verdict(&broken, &arms("", "", "ret void")),
        "unsupported: the runs that differ depend on undefined use of a barrier in the first version: of threads 0–7, \
         @llvm.amdgcn.s.barrier in %a is reached only by threads 1, 3, 5 and 7"
    );
    assert_says(
        &broken,
        &broken,
        "unsupported: no run differs, but every wave has undefined use of a barrier",
    );

    let racy = arms(
        "store i32 1, ptr addrspace(1) %out",
        "store i32 2, ptr addrspace(1) %out",
        "ret void",
    );
    let swapped = racy.replace(
        "br i1 %odd, label %a, label %b",
        "%even = xor i1 %odd, true; br i1 %even, label %b, label %a",
    );
    assert_says(
        &racy,
        &swapped,
        "unsupported: the runs that differ depend on a data race in the first version",
    );
    // A race on something else does not excuse a missing barrier.
    assert_says(&format!("BARRIER; {racy}"), &racy, "was deleted");

    let leaves = |latch: &str| {
        format!(
            "br label %head; head: %i = phi i32 [0, %entry], [%j, %head], [%j, %found]; %j = add i32 %i, 1
            %low = and i32 %tid, 3; %hit = icmp eq i32 %i, %low; br i1 %hit, label %found, label %head
            found: call void @llvm.amdgcn.wave.barrier(); {latch}; exit: ret void"
        )
    };
    let (inside, outside) = (
        leaves("br i1 false, label %head, label %exit"),
        leaves("br label %exit").replace(", [%j, %found]", ""),
    );
    assert_says(
        &inside,
        &outside,
        "unsupported: the runs that differ depend on whether threads from different turns of a loop meet",
    );
}

#[test]
fn a_branch_that_is_in_doubt_does_not_hide_a_lost_or_split_barrier() {
    let steered = |a: &str, b: &str, join: &str| {
        let test = "%x = load float, ptr addrspace(1) %own; %c = fcmp fast ogt float %x, 0.0";
        format!("{test}; {}", arms(a, b, &format!("{join}; ret void")).replace("%odd", "%c"))
    };
    assert_says(&steered("", "", "BARRIER"), &steered("", "", ""), "was deleted");
    assert_says(&steered("", "", "BARRIER"), &steered("BARRIER", "BARRIER", ""), "was duplicated");
}

#[test]
fn a_store_through_a_pointer_that_is_not_modelled_gets_no_verdict() {
    let lowered = "%all = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
        %to = load ptr addrspace(1), ptr addrspace(4) %all; %at = getelementptr i32, ptr addrspace(1) %to, i32 %tid
        store i32 77, ptr addrspace(1) %at; ret void";
    assert_says(
        "store i32 77, ptr addrspace(1) %own; ret void",
        lowered,
        "unsupported: the runs that differ depend on @llvm.amdgcn.kernarg",
    );
}

#[test]
fn both_runs_end_where_the_barrier_is_missing() {
    let [before, after] = ["BARRIER", ""]
        .map(|it| kernel(&format!("br label %a; a: {PUT}; {it}; br label %b; b: {GET}; {END}")));
    let Verdict::Differs(difference) = behaviour(&before, &after, 100, &Progress::default()) else {
        panic!("no difference")
    };
    assert_eq!(difference.paths.each_ref().map(Vec::len), [2, 2]);
    assert_eq!(difference.inputs.last(), Some(&("group size".to_owned(), "8".to_owned())));
    let [first, _] = difference.traces(&before, &after);
    assert!(first.step(0).narration().text.ends_with("It follows thread 0."));
    assert!(first.step(2).narration().text.contains("The wave runs this block with threads 0–7."));
}
