//! What is divergent, and why.

use cfgscope_analysis::gpu::{self, Axis, Builtin, Scope, Target};
use cfgscope_analysis::{Cause, Cfg, Cycles, Divergence, Source};
use cfgscope_check::{self as check, Code};
use cfgscope_ir::Function;
use cfgscope_passes::Overlay;
use cfgscope_testing::functions::{first_function, function};
use cfgscope_testing::kernels;

/// `%odd` is divergent, and `%n` and `%some` are not.
fn kernel(body: &str) -> Function {
    function(&format!(
        "{}declare void @llvm.amdgcn.s.barrier()
define amdgpu_kernel void @f(i32 %n) {{
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %tid to i1
  %some = icmp ne i32 %n, 0
{body}
}}",
        kernels::PRELUDE
    ))
}

fn values(function: &Function) -> String {
    let divergence = Divergence::of(function).expect("a GPU target");
    Vec::from_iter(divergence.values().iter().map(|it| function.show_local(*it))).join(" ")
}

/// The kinds of cause from the last divergent value back to its source.
fn last_chain(function: &Function) -> Vec<&'static str> {
    let divergence = Divergence::of(function).expect("a GPU target");
    let last = divergence.values().last().expect("a divergent value");
    divergence.chain(*last).map(|(_, cause)| cause.label()).collect()
}

#[test]
fn a_phi_is_divergent_only_where_parted_threads_meet_with_different_values() {
    let diamond = |condition| {
        kernel(&format!(
            "br i1 {condition}, label %then, label %join
then: br label %join
join:
  %same = phi i32 [ %n, %entry ], [ %n, %then ]
  %way = phi i32 [ 0, %entry ], [ 1, %then ]
  ret void"
        ))
    };
    assert_eq!(values(&diamond("%some")), "%tid %odd");
    let parted = diamond("%odd");
    assert_eq!(values(&parted), "%tid %odd %way");
    assert_eq!(last_chain(&parted), ["control", "data", "data", "thread id"]);
    let divergence = Divergence::of(&parted).expect("a GPU target");
    assert_eq!(divergence.branches(), parted.entry().as_slice());
    assert_eq!(divergence.rejoin(divergence.branches()[0]), parted.block_named("join"));
}

#[test]
fn a_counter_is_uniform_in_its_loop_and_divergent_after_it() {
    let function = kernel(
        "br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %tid
  br i1 %more, label %loop, label %after
after:
  %turns = add i32 %i, 1
  ret void",
    );
    assert_eq!(values(&function), "%tid %odd %more %turns");
    assert_eq!(last_chain(&function), ["loop", "data", "data", "thread id"]);
    let exits = Divergence::of(&function).expect("a GPU target").loop_exits().to_vec();
    assert_eq!(
        Vec::from_iter(exits.iter().map(|it| function.target(*it))),
        [function.block_named("after")]
    );
}

#[test]
fn threads_that_enter_a_cycle_in_two_places_are_out_of_step() {
    let function = kernel(
        "br i1 %odd, label %a, label %b
a:
  %x = add i32 %n, 1
  br label %b
b: br i1 %some, label %a, label %end
end: ret void",
    );
    assert_eq!(last_chain(&function), ["cycle", "data", "data", "thread id"]);
}

/// In each, threads come to `%seen` together with different values, and LLVM 22 calls it uniform.
pub(crate) fn missed_by_llvm() -> [Function; 3] {
    let by_two_edges = "br label %head
head:
  %i = phi i32 [ 0, %entry ], [ 1, %latch ]
  %again = icmp eq i32 %i, 1
  br i1 %again, label %end, label %latch
latch: br i1 %odd, label %end, label %head
end:
  %seen = phi i32 [ 1, %head ], [ 2, %latch ]
  ret void";
    let while_others_wait_at_the_header = "br label %head
head:
  %i = load volatile i32, ptr addrspace(3) null
  %skips = icmp ult i32 %i, %tid
  br i1 %skips, label %head, label %test
test: br i1 %some, label %end, label %head
end:
  %seen = add i32 %i, 1
  ret void";
    let into_another_loop = "br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  br label %inner
inner:
  %way = sub i32 %tid, %i
  switch i32 %way, label %latch [ i32 0, label %later
                                  i32 -1, label %inner ]
latch: br label %outer
later:
  %seen = add i32 %i, 1
  br i1 %some, label %end, label %later
end: ret void";
    [by_two_edges, while_others_wait_at_the_header, into_another_loop].map(kernel)
}

#[test]
fn every_way_to_leave_a_loop_at_different_times_counts() {
    for function in missed_by_llvm() {
        assert!(values(&function).ends_with("%seen"), "{function}");
    }
}

#[test]
fn a_chain_leads_through_the_stack_to_a_thread_id() {
    let function = kernel(
        "%slot = alloca i32, addrspace(5)
  store i32 %n, ptr addrspace(5) %slot
  %early = load i32, ptr addrspace(5) %slot
  store i32 %tid, ptr addrspace(5) %slot
  %late = load i32, ptr addrspace(5) %slot
  ret void",
    );
    let divergence = Divergence::of(&function).expect("a GPU target");
    let &[tid, _, early, late] = divergence.values() else { panic!("{}", values(&function)) };
    assert_eq!(divergence.cause(early), Some(Cause::Source(Source::PrivateMemory)));
    assert_eq!(divergence.cause(late), Some(Cause::Stored(tid)));
}

#[test]
fn shaders_diverge_by_their_thread_ids() {
    for (triple, family) in
        [("spirv-unknown-vulkan-compute", "spv"), ("dxil-pc-shadermodel6.3-compute", "dx")]
    {
        let function = function(&format!(
            "target triple = \"{triple}\"
define void @f() \"hlsl.shader\"=\"compute\" {{
  %slot = alloca i32
  %group = call i32 @llvm.{family}.group.id(i32 0)
  %tid = call i32 @llvm.{family}.thread.id.in.group(i32 0)
  %sum = call i32 @llvm.{family}.wave.reduce.sum.i32(i32 %tid)
  store i32 %group, ptr %slot
  %kept = load i32, ptr %slot
  %both = add i32 %tid, %kept
  ret void
}}"
        ));
        assert_eq!(values(&function), "%tid %both");
    }
}

#[test]
fn a_target_is_taken_only_from_what_the_text_says() {
    let plain = "define void @f(i32 %x) {\n  ret void\n}\n";
    for (before, target) in [
        ("", None),
        ("target triple = \"x86_64-linux\"\ndeclare i32 @llvm.amdgcn.workitem.id.x()", None),
        ("target triple = \"nvptx64-nvidia-cuda\"", Some(Target::Nvptx)),
        ("; RUN: llc -mtriple=amdgcn < %s", Some(Target::Amdgpu)),
        ("declare i32 @dx.op.threadId.i32(i32, i32)", Some(Target::Dxil)),
        ("declare spir_func void @g()", Some(Target::Spirv)),
    ] {
        assert_eq!(Target::of(&function(&format!("{before}\n{plain}"))), target, "{before}");
    }
    let listed =
        format!("{plain}!nvvm.annotations = !{{!0}}\n!0 = !{{ptr @f, !\"kernel\", i32 1}}\n");
    assert!(gpu::is_kernel(&function(&listed)) && !gpu::is_kernel(&function(plain)));
}

#[test]
fn builtins_are_known_in_every_spelling() {
    let barrier = Some(Builtin::Barrier(Scope::Group));
    for (text, expected) in [
        ("call i32 @llvm.amdgcn.workitem.id.y()", Some(Builtin::ThreadId(Axis::Y))),
        ("call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()", Some(Builtin::GroupSize(Axis::X))),
        ("call i64 @_Z13get_global_idj(i32 2)", Some(Builtin::GlobalId(Axis::Z))),
        ("call i64 @__ockl_get_group_id(i32 %x)", Some(Builtin::GroupId(Axis::Unknown))),
        ("call i32 @dx.op.threadIdInGroup.i32(i32 95, i32 1)", Some(Builtin::ThreadId(Axis::Y))),
        (
            "call i64 @_Z32__spirv_BuiltInLocalInvocationIdi(i32 0)",
            Some(Builtin::ThreadId(Axis::X)),
        ),
        ("load <3 x i64>, ptr @__spirv_BuiltInWorkgroupId", Some(Builtin::GroupId(Axis::All))),
        ("call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)", Some(Builtin::LaneId)),
        ("call i32 @llvm.amdgcn.mbcnt.lo(i32 %x, i32 0)", Some(Builtin::PerThread)),
        ("call void @_Z7barrierj(i32 1)", barrier),
        ("call void @llvm.nvvm.barrier0()", barrier),
        ("call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)", barrier),
        ("call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 0)", barrier),
        ("call void @dx.op.barrier(i32 80, i32 9)", barrier),
        ("call void @dx.op.barrier(i32 80, i32 8)", None),
        ("call void @llvm.amdgcn.sched.barrier(i32 0)", None),
        ("call void @barrier_count()", None),
    ] {
        let function = first_function(&format!("define void @f(i32 %x) {{\n{text}\nret void\n}}"));
        let (_, inst) = function.insts().next().expect("an instruction");
        assert_eq!(gpu::builtin(inst), expected, "{text}");
    }
}

#[test]
fn random_kernels_are_valid_and_every_chain_ends_in_the_thread_id() {
    for seed in 0..100 {
        let function = function(&kernels::module(seed));
        assert_eq!(check::function(&function), [], "seed {seed}");
        let is_irreducible =
            Cycles::of(&Cfg::of(&function)).all().iter().any(|it| !it.is_reducible());
        assert_eq!(is_irreducible, kernels::is_irreducible(seed));
        let divergence = Divergence::of(&function).expect("a GPU target");
        let branches = divergence.branches().iter().filter_map(|it| divergence.branch(*it));
        for value in branches.chain(divergence.values().iter().copied()) {
            let end = divergence.chain(value).last().map(|(_, cause)| cause);
            assert_eq!(end, Some(Cause::Source(Source::ThreadId)), "seed {seed}");
        }
    }
}

#[test]
fn thousands_of_early_returns_are_followed_in_full() {
    const SIZE: usize = 20_000;
    let rung = |n: usize| format!("b{n}: br i1 %odd, label %end, label %b{}\n", n + 1);
    let function = kernel(&format!(
        "br label %b0\n{}b{SIZE}:
  call void @llvm.amdgcn.s.barrier()
  br i1 %some, label %then, label %join
then: br label %join
join:
  %way = phi i32 [ 0, %b{SIZE} ], [ 1, %then ]
  br label %end
end: ret void",
        String::from_iter((0..SIZE).map(rung))
    ));
    assert_eq!(values(&function), "%tid %odd");
    let codes = Vec::from_iter(check::function(&function).iter().map(|it| it.code));
    assert_eq!(codes, [Code::DivergentBarrier]);
}

#[test]
fn the_overlay_marks_only_what_is_there_even_in_a_broken_function() {
    let broken = [
        "br i1 %odd, label %nowhere, label %entry",
        "br i1 %unknown, label %a, label %a\na: %x = frobnicate i32 %tid\ndead: br i1 %odd, label %dead, label %a",
        "%slot = alloca i1\nstore i1 %odd, ptr %slot\nbr i1 %odd, label %entry, label %a\na: %x = add i32 %x, %tid",
    ];
    let random = (0..8).map(|seed| function(&kernels::module(seed)));
    for function in broken.map(kernel).into_iter().chain(random) {
        let values = function.insts().map(|(_, inst)| inst.id.into());
        for selection in values.chain(function.block_ids().map(Into::into)).step_by(3) {
            let marks = Overlay::Divergence.annotate(&function, Some(selection)).marks;
            assert!(
                !marks.is_empty() && marks.iter().all(|it| it.subject.block(&function).is_some())
            );
        }
    }
}

#[test]
fn past_the_limit_on_work_what_could_differ_is_assumed_to() {
    const SIZE: usize = 4_000;
    let rung = |n: usize| format!("b{n}: br i1 %odd, label %b{}, label %b{}\n", n + 1, n / 2);
    let function = kernel(&format!(
        "br label %b0\n{}b{SIZE}: br i1 %some, label %then, label %join
then: br label %join
join:
  %way = phi i32 [ 0, %b{SIZE} ], [ 1, %then ]
  ret void",
        String::from_iter((0..SIZE).map(rung))
    ));
    assert_eq!(values(&function), "%tid %odd %way");
    assert_eq!(last_chain(&function), ["assumed"]);
}
