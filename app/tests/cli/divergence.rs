//! `divergence`, its overlay, and `check` on barriers.

use serde_json::json;

use crate::{MODULE, cfgscope, piped, shared_folder};

const KERNEL: &str = "\
define ptx_kernel void @k(i1 %mode) {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br i1 %mode, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %tid
  br i1 %more, label %loop, label %after
after:
  %long = icmp ugt i32 %i, 3
  br i1 %long, label %wait, label %end
wait:
  call void @llvm.nvvm.barrier0()
  br label %end
end:
  ret void
}
";

#[test]
fn json_names_the_divergent_values_and_branches() {
    let expected = json!([{"function": "k", "values": ["tid", "more", "long"], "branches": ["loop", "after"]}]);
    assert_eq!(piped(&["divergence", "-", "--json"], KERNEL).exits(0).json(), expected);
}

#[test]
fn text_follows_each_branch_back_to_the_thread_id() {
    piped(&["divergence", "-"], KERNEL)
        .exits(0)
        .prints("NVPTX: 2 divergent branches, 3 divergent values")
        .prints("%loop: threads leave a loop at different times, and join again at %after")
        .prints(
            "  %after: threads part, and join again at %end
    the branch in %after uses %long
    %long uses a value from loop %loop, which the branch in %loop lets threads leave at different times
    the branch in %loop uses %more
    %more uses %tid
    %tid is a thread id
",
        );
}

#[test]
fn a_function_that_is_not_for_a_gpu_is_said_to_be_so() {
    piped(&["divergence", "-"], MODULE).exits(0).prints("not for a GPU").says("2 functions");
    piped(&["export", "-", "--overlay", "divergence", "-o", "-"], MODULE)
        .exits(0)
        .prints("Nothing says");
}

#[test]
fn the_overlay_tells_why_for_a_value_a_branch_and_a_block() {
    for (selected, said) in [
        ("long", "Why %long is divergent"),
        ("after", "Why the branch in %after is divergent"),
        ("wait", "Why only some threads may reach %wait"),
        ("end", "Why threads join at %end"),
        ("next", "Uniform"),
    ] {
        let arguments = ["export", "-", "--overlay", "divergence", "--select", selected, "-o", "-"];
        piped(&arguments, KERNEL)
            .exits(0)
            .prints(said)
            .prints("divergent exit")
            .prints("joins %after");
    }
}

#[test]
fn a_divergent_barrier_is_a_warning_that_can_be_denied() {
    piped(&["check", "-"], KERNEL).exits(0).prints("divergent-barrier").prints("branch in %after");
    piped(&["check", "-", "--deny", "divergent-barrier"], KERNEL).exits(1);
}

#[test]
#[ignore = "needs clang-22 and the shared cases"]
fn of_three_hip_kernels_only_one_has_a_bad_barrier_at_any_level() {
    let file = shared_folder().join("cases/programs/kernels.hip").display().to_string();
    for flags in ["--clang-flags=-O0", "--clang-flags=-O1", "--clang-flags=-O3"] {
        let findings = cfgscope(&["check", &file, flags, "--json"]).exits(0).json();
        let findings = findings.as_array().expect("a list").iter();
        let found = Vec::from_iter(findings.map(|it| json!([it["function"], it["code"]])));
        assert_eq!(found, [json!(["badbarrier", "divergent-barrier"])], "{flags}");
    }
}
