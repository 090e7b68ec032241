//! Every subcommand names the same passes for a version of a log.

use std::process::Command;

use serde_json::json;

use crate::{MODULE, Scratch, cfgscope, execute, piped, shared_folder};

/// A pass with no dump may have broken the second function.
fn ambiguous_log() -> String {
    let broken = MODULE.replace(", [ %n, %entry ]", "");
    let function = &broken[broken.find("define i32").expect("the second function")..];
    format!(
        "*** IR Dump At Start ***\n; ModuleID = 'm'\n{MODULE}\
         *** IR Dump After LCSSAPass on _ZN4Pool4takeEi omitted because no change ***\n\
         *** IR Pass LoopFullUnrollPass invalidated ***\n\
         *** IR Dump After GVNPass on _ZN4Pool4takeEi ***\n{function}"
    )
}

#[test]
fn candidates_are_named_wherever_a_pass_is() {
    let (log, title) = (ambiguous_log(), "After LoopFullUnrollPass or GVNPass");
    let listed = piped(&["list", "-", "--json"], &log).json();
    let checked = piped(&["check", "-", "--json"], &log).exits(1).json();
    for origin in [&listed[1]["dumps"][1], &checked[0]["first_seen"]] {
        assert_eq!(origin["pass"], "LoopFullUnrollPass or GVNPass");
        assert_eq!(origin["passes"], json!(["LoopFullUnrollPass", "GVNPass"]));
        assert_eq!((&origin["title"], &origin["certain"]), (&json!(title), &json!(false)));
    }
    for command in ["list", "trace"] {
        piped(&[command, "-"], &log).prints(title).prints("cannot tell");
    }
    piped(&["check", "-"], &log).prints(title);
    let scratch = Scratch::new();
    piped(&["export", "-", "--step", "1", "-o", &scratch.path("a.svg")], &log).exits(0);
    assert!(std::fs::read_to_string(scratch.path("a.svg")).unwrap().contains(title));
}

#[test]
fn unrelated_fragments_show_no_changes() {
    let banner = "*** IR Dump After Structurize control flow (structurizecfg) ***";
    let log = format!(
        "{banner}\na:\n  store i8 0, ptr %p\n  br label %b\n\
         {banner}\na:\n  br label %c\nc:\n  br label %d\n"
    );
    let trace = piped(&["trace", "-"], log).exits(0).prints("not compared");
    assert!(!trace.stdout.contains("store"), "{}", trace.stdout);
}

#[test]
#[ignore = "needs opt-22"]
fn a_pipeline_that_fails_keeps_its_timeline() {
    let module = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n";
    for (pass, says) in [
        ("trigger-crash-function", "crashed in trigger-crash-function"),
        ("trigger-verifier-error", "TriggerVerifierErrorPass broke the IR.\n    Terminator found"),
    ] {
        let pipeline = format!("function(instcombine,{pass},gvn)");
        piped(&["trace", "-", "--opt", "opt-22", "--pipeline", &pipeline], module)
            .exits(2)
            .prints("After InstCombinePass:")
            .prints("The log ends here")
            .says(says);
    }
}

#[test]
#[ignore = "needs clang-22, opt-22 and the shared folder"]
fn a_pipeline_tells_unswitching_and_unrolling_from_the_passes_after_them() {
    let source = crate::shared_folder().join("cases/programs/filter.c");
    cfgscope(&[
        "list",
        &source.display().to_string(),
        "--clang=clang-22",
        "--clang-flags=-O3 -Xclang -disable-llvm-passes",
        "--opt=opt-22",
        "--pipeline=default<O3>",
    ])
    .exits(0)
    .prints(": After SimpleLoopUnswitchPass\n")
    .prints(": After LoopFullUnrollPass\n");
}

/// llc's log of the kernels, with or without names for their values.
fn log_of_kernels(names: &str) -> String {
    let clang = Command::new("clang-22")
        .args("-x hip --cuda-device-only -nogpulib -nogpuinc --offload-arch=gfx90a".split(' '))
        .args(["-O2", "-S", "-emit-llvm", "-o", "-", names])
        .arg(shared_folder().join("cases/programs/kernels.hip"))
        .output();
    let flags = ["-print-after-all", "-stop-after=si-annotate-control-flow", "-o", "-"];
    execute(Command::new("llc-22").args(flags), clang.expect("clang-22 runs").stdout)
        .exits(0)
        .stderr
}

#[test]
#[ignore = "needs clang-22, llc-22 and the shared folder"]
fn llc_s_structurizer_is_one_pass_whose_result_llvm_accepts() {
    for names in ["-fdiscard-value-names", "-fno-discard-value-names"] {
        let log = log_of_kernels(names);
        let listed = piped(&["list", "-", "-f", "spmv", "--json"], &log).json();
        let is_its =
            |dump: &&serde_json::Value| dump["pass"].to_string().contains("structurizecfg");
        let dumps = Vec::from_iter(listed[0]["dumps"].as_array().unwrap().iter().filter(is_its));
        let [dump] = dumps[..] else { panic!("{dumps:#?}") };
        assert_eq!((&dump["certain"], &dump["fragment"]), (&json!(true), &json!(false)));
        assert!(dump["regions"].as_u64() > Some(10), "{dump}");
        piped(&["check", "-", "-f", "spmv"], &log).exits(0);
        piped(&["trace", "-", "-f", "spmv"], &log)
            .prints("wait for each other at Flow blocks")
            .prints("`amdgcn.else` swaps them");
    }
}
