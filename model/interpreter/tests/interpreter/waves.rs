//! Several threads run together.

use cfgscope_analysis::Divergence;
use cfgscope_interpreter::{Inputs, Threads, Wave, lively, waves};
use cfgscope_ir::{BlockId, Function};
use cfgscope_passes::{Options, Pass};
use cfgscope_testing::functions::function;
use cfgscope_testing::{kernels, llvm};
use cfgscope_trace::Progress;

const PRELUDE: &str = "target triple = \"amdgcn-amd-amdhsa\"
@tile = internal addrspace(3) global [64 x i32] undef
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier() convergent nounwind
declare void @llvm.amdgcn.wave.barrier() convergent nounwind
declare i32 @llvm.amdgcn.ballot.i32(i1) convergent nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) convergent nounwind willreturn memory(none)
declare float @_Z4sqrtf(float) convergent nounwind willreturn memory(none)
declare void @printf(ptr) convergent
define void @sync() convergent {
entry:
  call void @llvm.amdgcn.s.barrier()
  ret void
}
";

/// A kernel whose instructions are separated by `;`.
pub(crate) fn kernel(body: &str) -> Function {
    let body = body.replace(';', "\n").replace("BARRIER", "call void @llvm.amdgcn.s.barrier()");
    function(&format!(
        "{PRELUDE}define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %n) {{
        entry:
          %tid = call i32 @llvm.amdgcn.workitem.id.x()
          %odd = trunc i32 %tid to i1
          %own = getelementptr i32, ptr addrspace(1) %out, i32 %tid
          %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %tid
          %other = xor i32 %tid, 1
          %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
          {body}\n}}"
    ))
}

fn wave(function: &Function, threads: usize) -> Wave {
    waves(&[(function, Threads::first(threads))], &Inputs::seeded(0)).remove(0)
}

pub(crate) fn structurized(function: &Function) -> Function {
    Pass::Structurize.trace(function, &Options::default(), &Progress::default()).output().clone()
}

/// Each step as its block and mask, then those who wait.
fn steps(function: &Function, threads: usize) -> Vec<String> {
    let show = |(block, threads): (BlockId, Threads)| {
        let mask = String::from_iter(threads.iter().map(|it| it.to_string()));
        format!("{} {mask}", function.block(block).name.raw())
    };
    let steps = wave(function, threads).steps.into_iter();
    steps
        .map(|it| {
            Vec::from_iter([(it.block, it.threads)].into_iter().chain(it.waiting).map(show))
                .join(" / ")
        })
        .collect()
}

fn last_deeds(wave: &Wave) -> Vec<&str> {
    wave.fates.iter().map(|it| it.deeds.last().map_or("", String::as_str)).collect()
}

#[test]
fn threads_part_wait_at_a_flow_block_and_join() {
    let diamond = kernel(
        "br i1 %odd, label %a, label %b; a: br label %join; b: br label %join; join: ret void",
    );
    assert_eq!(steps(&diamond, 4), ["entry 0123", "b 02 / a 13", "a 13 / join 02", "join 0123"]);
    assert_eq!(
        steps(&structurized(&diamond), 4),
        ["entry 0123", "b 02 / Flow 13", "Flow 0123", "a 13 / join 02", "join 0123"]
    );
    let played = wave(&diamond, 4);
    assert!(played.steps[0].parts() && !played.steps[1].parts());
    assert_eq!(
        Vec::from_iter(played.steps[3].arrived.iter().map(|it| it.1.to_string())),
        ["threads 1 and 3", "threads 0 and 2"]
    );
    assert_eq!(played.steps[0].values[0].each[3], (3, "3".to_owned()));
}

#[test]
fn a_loop_starts_its_next_turn_together_and_is_left_together() {
    let two_latches = kernel(
        "br label %head; head: %i = phi i32 [0, %entry], [%j, %body], [%j, %late]; %j = add i32 %i, 1
        %done = icmp uge i32 %i, %tid; br i1 %done, label %exit, label %body
        body: br i1 %odd, label %head, label %late; late: br label %head; exit: ret void",
    );
    let expected = [
        "entry 012",
        "head 012",
        "body 12 / exit 0",
        "late 2 / head 1 / exit 0",
        "head 12 / exit 0",
        "body 2 / exit 01",
        "late 2 / exit 01",
        "head 2 / exit 01",
        "exit 012",
    ];
    assert_eq!(steps(&two_latches, 3), expected);
}

#[test]
fn threads_share_memory_and_meet_inside_callees() {
    let swap = |between: &str| {
        wave(&kernel(&format!(
            "store i32 %tid, ptr addrspace(3) %mine; {between}; %v = load i32, ptr addrspace(3) %theirs
            store i32 %v, ptr addrspace(1) %own; ret void"
        )), 2)
    };
    let synced = swap("call void @sync()");
    assert_eq!(last_deeds(&synced), ["stores 1 to %out", "stores 0 to %out+4"]);
    let meeting = &synced.steps[0].meetings[0];
    assert_eq!(
        (&*meeting.callee, meeting.threads, meeting.is_barrier),
        ("@llvm.amdgcn.s.barrier", Threads::first(2), true)
    );
    assert_eq!(synced.race, None);
    let race = "There is a data race: thread 0 writes @tile and thread 1 uses it, with no barrier between.";
    assert_eq!(swap("").race.as_deref(), Some(race));
}

#[test]
fn a_wave_operation_sees_the_threads_that_are_there() {
    let played = wave(&kernel(
        "br i1 %odd, label %a, label %b; a: %m = call i32 @llvm.amdgcn.ballot.i32(i1 true); br label %join
        b: %up = add i32 %tid, 50; %l = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %up); br label %join
        join: %v = phi i32 [%m, %a], [%l, %b]; store i32 %v, ptr addrspace(1) %own; ret void",
    ), 4);
    assert_eq!(
        last_deeds(&played),
        ["stores 50 to %out", "stores 10 to %out+4", "stores 50 to %out+8", "stores 10 to %out+12"]
    );
}

#[test]
fn a_wave_that_cannot_end_says_why() {
    let stopped = |body: &str| wave(&kernel(body), 64).stopped.expect("it stops");
    assert_eq!(
        stopped("br label %a; a: br label %a"),
        "The wave is still running after 2000 blocks."
    );
    assert_eq!(
        stopped("%d = sub i32 %tid, 5; %q = udiv i32 1, %d; ret void"),
        "Thread 5 divides by zero, which is undefined behaviour."
    );
    assert!(
        stopped("call void @f(ptr addrspace(1) %out, i32 0); ret void")
            .starts_with("Thread 0 calls a function with the wrong")
    );
    assert!(stopped("br label %nowhere").contains("%nowhere"));
    let fill = "call void @llvm.memset.p1.i64(ptr addrspace(1) %own, i8 0, i64 300000, i1 false); ret void";
    assert!(stopped(fill).contains("past the limit of 262144 bytes"));
    let recursive =
        function(&format!("{PRELUDE}define void @f() {{\ncall void @f()\nret void\n}}"));
    assert!(wave(&recursive, 8).stopped.is_some_and(|it| it.contains("still running")));
}

#[test]
fn masks_read_as_ranges() {
    assert_eq!(Threads::from_iter([0, 2, 3, 5, 6, 7]).to_string(), "threads 0, 2, 3 and 5–7");
    assert_eq!([0, 1, 64, 999].map(|count| Threads::first(count).len()), [1, 1, 64, 64]);
}

#[test]
fn lively_inputs_part_the_wave_and_keep_what_was_chosen() {
    let guarded = kernel(
        "%in = icmp slt i32 %tid, %n; br i1 %in, label %a, label %b; a: br label %b; b: ret void",
    );
    let (all, mut chosen) = (Threads::first(8), Inputs::seeded(0));
    let play =
        |inputs: &Inputs| waves(&[(&guarded, all)], &lively(&guarded, inputs, all)).remove(0);
    assert!((0..10).all(|seed| play(&Inputs::seeded(seed)).steps[0].parts()));
    chosen.choose(&guarded, "n=3").unwrap();
    assert_eq!(play(&chosen).steps[1].threads, Threads::first(3));
}

#[test]
fn a_uniform_branch_never_parts_a_wave_and_each_thread_does_as_it_would_alone() {
    let (all, cases) = (Threads::first(8), llvm::case_count(1000) as usize);
    let (mut uniform, mut parted) = (0, 0);
    for seed in (0..).filter(|seed| kernels::is_irreducible(*seed)).take(cases) {
        let input = function(&kernels::module(seed));
        let versions = [structurized(&input), input];
        let masks = || std::iter::once(all).chain(all.iter().map(Threads::only));
        let launches: Vec<_> =
            versions.iter().flat_map(|it| masks().map(move |mask| (it, mask))).collect();
        let played = waves(&launches, &Inputs::seeded(seed));
        for (version, played_so) in versions.iter().zip(played.chunks(1 + all.len())) {
            let (together, alone) = played_so.split_first().unwrap();
            assert_eq!(together.stopped, None, "seed {seed}");
            assert!(together.fates.iter().eq(alone.iter().map(|it| &it.fates[0])), "seed {seed}");
            assert_eq!(together.fates, played[0].fates, "seed {seed}");
            assert!(together.fates.iter().all(|it| it.deeds.len() == 1));
            let divergence = Divergence::of(version).expect("it is for a GPU");
            for step in &together.steps {
                let is_uniform = !divergence.is_divergent_branch(step.block);
                assert!(
                    !(is_uniform && step.parts()),
                    "seed {seed}: {}",
                    version.show_block(step.block)
                );
                uniform +=
                    usize::from(is_uniform && version.block(step.block).successors().len() > 1);
                parted += usize::from(step.parts());
            }
        }
    }
    println!(
        "{cases} kernels: {uniform} uniform branches were run, and {parted} others parted a wave"
    );
    assert!(uniform > cases && parted > cases);
}
