//! The judge on what LLVM 22 and our own structurizer make of kernels.

use std::fmt::Write;

use cfgscope_interpreter::{Verdict, behaviour};
use cfgscope_ir::Function;
use cfgscope_testing::functions::{bodies, function};
use cfgscope_testing::{kernels, llvm};
use cfgscope_trace::Progress;

use crate::against_llvm::Tally;
use crate::waves::structurized;

const STRUCTURIZE: &str =
    "function(lower-switch,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg)";
const PIPELINES: [&str; 5] = [
    "default<O2>",
    "default<O3>",
    "cgscc(inline),function(sroa,simplifycfg<hoist-common-insts;sink-common-insts;no-keep-loops>)",
    "function(sroa,loop(loop-rotate),loop-unroll<runtime;partial>,jump-threading,gvn,sink)",
    STRUCTURIZE,
];

const HIP: &str = "-x hip --offload-arch=gfx90a";
const CUDA: &str = "-x cuda --offload-arch=sm_80 --cuda-feature=+ptx70";
/// What makes a HIP program into a CUDA one.
const AS_CUDA: [(&str, &str); 8] = [
    ("__syncthreads", "block_sync"),
    ("__builtin_amdgcn_s_barrier", "__syncthreads"),
    ("__builtin_amdgcn_fence", "(void)sizeof"),
    ("__builtin_amdgcn_workitem_id_x", "__nvvm_read_ptx_sreg_tid_x"),
    ("__builtin_amdgcn_workgroup_id_x", "__nvvm_read_ptx_sreg_ctaid_x"),
    ("__builtin_amdgcn_exp2f", "__nvvm_ex2_approx_f"),
    ("__builtin_amdgcn_sqrtf", "__nvvm_sqrt_rn_f"),
    ("__builtin_amdgcn_s_sleep", "(void)"),
];

const DECLARATIONS: &str = "declare void @llvm.amdgcn.wave.barrier() convergent nounwind willreturn
declare i32 @llvm.amdgcn.ballot.i32(i1) convergent nounwind willreturn memory(none)\n";
const MEET: &str = "  call void @llvm.amdgcn.wave.barrier()\n";

/// A random kernel with convergent calls in some blocks, the last among them.
fn with_meetings(name: &str, seed: u64) -> String {
    let (mut rng, mut text) = (fastrand::Rng::with_seed(seed), String::new());
    for line in kernels::function(name, seed).lines() {
        let mixing = line.strip_prefix("  %k").and_then(|it| it.split_once(' ')).map(|it| it.0);
        match (mixing, rng.u8(..6)) {
            (Some(block), 0) => {
                let ballot = "call i32 @llvm.amdgcn.ballot.i32";
                writeln!(
                    text,
                    "  %e{block} = icmp slt i32 %v{block}, 0\n  %w{block} = {ballot}(i1 %e{block})"
                )
                .expect("a string");
                text += &line.replace("mul", "xor").replace(", 31", &format!(", %w{block}\n"));
                continue;
            }
            (Some(_), 1) => text += MEET,
            _ if line == "  ret void" => text += MEET,
            _ => {}
        }
        writeln!(text, "{line}").expect("a string");
    }
    text
}

fn module(functions: &str) -> String {
    format!("{}{DECLARATIONS}{functions}", kernels::PRELUDE)
}

fn optimized(pipeline: &str, text: &str) -> String {
    llvm::opt(&["-passes", pipeline], text).expect("opt runs")
}

/// Our own kernels and the shared ones, for AMDGPU and NVPTX, before any pass.
fn programs() -> Vec<String> {
    let (own, hip) =
        (include_str!("kernels.cu"), llvm::read(&llvm::shared("cases/programs/kernels.hip")));
    let cuda = AS_CUDA.iter().fold(hip.clone(), |text, (old, new)| text.replace(old, new));
    let compile = |(source, target): (&str, &str)| {
        let flags = "--cuda-device-only -nogpulib -nogpuinc -O2 -Xclang -disable-llvm-passes -S -emit-llvm -w -o- -";
        llvm::run("clang-22", &Vec::from_iter(target.split(' ').chain(flags.split(' '))), source)
            .expect("clang runs")
    };
    [(own, HIP), (own, CUDA), (&hip, HIP), (&cuda, CUDA)].map(compile).into()
}

fn judged(before: &Function, after: &Function) -> Verdict {
    behaviour(before, after, 100, &Progress::default())
}

#[test]
fn our_structurizer_keeps_who_meets_and_a_deleted_meeting_is_found() {
    let mut tally = Tally::default();
    for seed in 0..llvm::case_count(40) {
        let text = module(&with_meetings("f", seed));
        let before = function(&text);
        tally.add(&format!("seed {seed}"), judged(&before, &structurized(&before)));
        let deleted = structurized(&function(&text.replace(&format!("{MEET}  ret"), "  ret")));
        assert!(!matches!(judged(&before, &deleted), Verdict::NoDifference { .. }), "seed {seed}");
    }
    tally.assert_quiet(50);
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_kernels_raise_no_alarm() {
    let (mut tally, seeds) = (Tally::default(), || 0..llvm::case_count(40));
    for pipeline in PIPELINES {
        // LLVM's `fix-irreducible` really does mishandle PHIs.
        let seeds =
            seeds().filter(|seed| pipeline != STRUCTURIZE || !kernels::is_irreducible(*seed));
        let text =
            module(&String::from_iter(seeds.map(|seed| with_meetings(&format!("f{seed}"), seed))));
        for (before, after) in bodies(&text).iter().zip(&bodies(&optimized(pipeline, &text))) {
            tally.add(&format!("{pipeline}, @{}", before.name()), judged(before, after));
        }
    }
    tally.assert_quiet(40);
}

#[test]
#[ignore = "needs LLVM 22 and shared/"]
fn real_kernels_raise_no_alarm() {
    let mut tally = Tally::default();
    for (index, text) in programs().iter().enumerate() {
        for pipeline in PIPELINES {
            tally.add_modules(
                &format!("program {index}, {pipeline}"),
                [text, &optimized(pipeline, text)],
            );
        }
        let text = optimized(PIPELINES[0], text);
        tally.add_modules(
            &format!("program {index}, structurized"),
            [&text, &optimized(STRUCTURIZE, &text)],
        );
    }
    tally.assert_quiet(15);
}

#[test]
#[ignore = "needs LLVM 22 and shared/"]
fn each_barrier_of_a_real_kernel_is_missed() {
    let mut found = 0;
    for text in programs().iter().map(|text| optimized(PIPELINES[0], text)) {
        let is_barrier =
            |line: &&str| line.contains("call void @llvm.") && line.contains("barrier");
        for barrier in text.lines().filter(is_barrier) {
            let at = barrier.as_ptr() as usize - text.as_ptr() as usize;
            let index = text[..at].matches("\ndefine ").count() - 1;
            let without = format!("{}{}", &text[..at], &text[at + barrier.len()..]);
            let [before, after] = [&text, &without].map(|text| bodies(text).remove(index));
            match behaviour(&before, &after, 1000, &Progress::default()) {
                Verdict::Differs(it) if it.message.starts_with("A convergent call was deleted") => {
                    found += 1
                }
                Verdict::Unsupported(why) if before.name().as_str() == "badbarrier" => {
                    assert!(why.contains("undefined use of a barrier"))
                }
                verdict => panic!("@{}: {verdict:?}", before.name()),
            }
        }
    }
    println!("{found} deleted barriers found");
    assert!(found >= 30);
}
