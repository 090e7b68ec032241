//! On a GPU function, the story speaks of threads, and of what llc does differently.

use cfgscope_passes::Pass;
use cfgscope_testing::traces::story;
use cfgscope_testing::{kernels, llvm};

use crate::{parse, sample, trace};

/// Three returns, and a switch, that all depend on `subject`.
fn kernel(triple: &str, subject: &str) -> String {
    let store = |name, value| {
        format!("{name}:\n  store volatile i32 {value}, ptr addrspace(1) %p\n  ret void\n")
    };
    format!(
        "target triple = \"{triple}\"
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {{
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  switch i32 {subject}, label %c [ i32 1, label %a  i32 5, label %b ]
{}{}{}}}\n",
        store("a", 1),
        store("b", 2),
        store("c", 3)
    )
}

const AMDGPU: &str = "amdgcn-amd-amdhsa";
const LEFT_ALONE: &str = "llc leaves these exits alone";
const MERGED: &str = "llc merges the exits, because threads can part at";

#[test]
fn the_story_says_where_threads_part_and_wait() {
    let divergent = story(&trace(&parse(&kernel(AMDGPU, "%tid"))));
    for words in
        ["always lowers switches", MERGED, "Threads that skip wait at %Flow", "threads join"]
    {
        assert!(divergent.contains(words), "{words}\n{divergent}");
    }
    let uniform = story(&trace(&parse(&kernel(AMDGPU, "%n"))));
    assert!(uniform.contains(LEFT_ALONE) && uniform.contains("no threads part"), "{uniform}");
    assert!(!uniform.contains(" wait "), "{uniform}");
}

#[test]
fn the_warnings_say_what_llc_does() {
    let warnings = |triple, subject| {
        let findings = Pass::Structurize.extra_findings(&parse(&kernel(triple, subject)));
        Vec::from_iter(findings.into_iter().map(|finding| finding.message)).join("\n")
    };
    assert!(warnings(AMDGPU, "%n").contains(LEFT_ALONE));
    assert!(warnings(AMDGPU, "%n").contains("always lowers switches"));
    assert!(warnings(AMDGPU, "%tid").contains(&format!("{MERGED} %entry")));
    assert!(warnings("nvptx64-nvidia-cuda", "%n").contains("llc runs no structurizer"));
}

#[test]
fn a_function_for_a_cpu_has_no_threads() {
    let told = story(&trace(&sample("several-exits"))).to_lowercase();
    assert!(!told.contains("thread") && !told.contains("llc"), "{told}");
}

#[test]
#[ignore = "needs llc-22"]
fn llc_does_with_exits_and_switches_what_the_story_says() {
    let made_up = ["%n", "%tid"].map(|subject| kernel(AMDGPU, subject));
    let case = llvm::read(&llvm::shared("cases/gpu/uniform-exits.ll"));
    let mut verdicts = [0, 0];
    for text in made_up.into_iter().chain([case]).chain((0..40).map(kernels::module)) {
        let told = story(&trace(&parse(&text)));
        if !told.contains(LEFT_ALONE) && !told.contains(MERGED) {
            continue;
        }
        let flags = ["-O0", "-stop-after=structurizecfg", "-o", "-"];
        let result = llvm::run("llc-22", &flags, &text).unwrap();
        let is_merged = result.matches("  ret void").count() == 1;
        assert_eq!(is_merged, told.contains(MERGED), "{text}\n{result}");
        assert!(!result.contains("  switch i"), "{result}");
        verdicts[usize::from(is_merged)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 0), "{verdicts:?}");
}
