//! `blame`, and what goes with it: `--opt-flags` and `check --deny`.

use serde_json::{Value, json};

use crate::{Outcome, Scratch, cfgscope, execute, piped, shared_folder};

const PLANTED: &str = "app/tests/planted-in-simplifycfg.txt";

const CLEANUP: &str = "\
define void @f() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @work() to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  call void @close() [ \"funclet\"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}
";

fn without_bundle(function: &str) -> String {
    function.replacen(" [ \"funclet\"(token %pad) ]", "", 1)
}

/// A `-print-changed` log, from a module and the sections that follow it.
fn log(module: &str, sections: &[(&str, &str)]) -> String {
    let sections = sections.iter().map(|(banner, ir)| format!("*** IR {banner} ***\n{ir}"));
    format!("*** IR Dump At Start ***\n; ModuleID = 'm'\n{module}{}", String::from_iter(sections))
}

/// The function, the problem and the passes of each entry.
fn culprits(outcome: &Outcome) -> Vec<Value> {
    let brief = |it: &Value| json!([it["function"], it["problem"], it["passes"]]);
    outcome.json().as_array().expect("a list").iter().map(brief).collect()
}

fn blame(log: &str) -> Outcome {
    piped(&["blame", "-", "--json", "--runs", "50"], log)
}

fn calling(linkage: &str, body: &str) -> String {
    format!("define {linkage} i32 @f(i32 %x) {{\n{body}\n}}\n")
}

#[test]
fn a_miscompile_is_blamed_on_its_pass_with_the_run() {
    let blamed = cfgscope(&["blame", PLANTED, "--json"]).exits(1);
    assert_eq!(culprits(&blamed), [json!(["grade", "behaviour", ["SimplifyCFGPass"]])]);
    let entry = &blamed.json()[0];
    assert_eq!((&entry["dump"], &entry["title"]), (&json!(3), &json!("After SimplifyCFGPass")));
    assert_eq!(entry["run"]["after"]["blocks"], json!(["entry"]));
    let verdict = "SimplifyCFGPass is to blame (dump 3).";
    cfgscope(&["blame", PLANTED]).prints(verdict).prints("The input is %k=");
    cfgscope(&["compare", PLANTED, "--behaviour"]).exits(1).prints(verdict);
    cfgscope(&["trace", PLANTED]).prints("The branch on %big became a select.");

    let right = std::fs::read_to_string(PLANTED).unwrap().replace("i32 0, i32 %d", "i32 %d, i32 0");
    piped(&["blame", "-"], right).exits(0).prints("No difference in behaviour in 3 changes.");
}

#[test]
fn a_fault_that_a_later_pass_hides_is_still_found() {
    let [right, wrong] = ["  ret i32 1", "  ret i32 2"].map(|body| calling("", body));
    let log =
        log(&right, &[("Dump After GVNPass on f", &wrong), ("Dump After DSEPass on f", &right)]);
    assert_eq!(culprits(&blame(&log)), [json!(["f", "behaviour", ["GVNPass"]])]);
}

#[test]
fn every_candidate_is_named_where_the_log_cannot_tell() {
    let sections = [
        ("Dump After LCSSAPass on f omitted because no change", ""),
        ("Pass LoopDeletionPass invalidated", ""),
        ("Dump After GVNPass on f", &without_bundle(CLEANUP)),
    ];
    let blamed = piped(&["blame", "-", "--json", "--runs=0"], log(CLEANUP, &sections)).exits(1);
    let passes = ["LoopDeletionPass", "GVNPass"];
    assert_eq!(culprits(&blamed), [json!(["f", "missing-bundle", passes])]);
    assert_eq!(blamed.json()[0]["certain"], false);
}

#[test]
fn a_finding_that_the_code_came_with_is_no_pass_s_fault() {
    let faulty = without_bundle(CLEANUP);
    let findings = |log: String| piped(&["blame", "-", "--json", "--runs=0"], log);
    let renamed = faulty.replace("%cleanup", "%other").replace("cleanup:", "other:");
    findings(log(&faulty, &[("Dump After GVNPass on f", &renamed)]))
        .exits(0)
        .says("no pass is blamed for missing-bundle");

    let caller = "define void @g() {\n  call void @f()\n  ret void\n}\n";
    let inlined = faulty.replace("@f(", "@g(");
    findings(log(&(faulty.clone() + caller), &[("Dump After InlinerPass on (g)", &inlined)]))
        .exits(0);
    let inlined = findings(log(
        &(CLEANUP.to_owned() + caller),
        &[("Dump After InlinerPass on (g)", &inlined)],
    ));
    assert_eq!(culprits(&inlined), [json!(["g", "missing-bundle", ["InlinerPass"]])]);
}

#[test]
fn only_a_callee_that_the_log_does_not_show_excuses_the_inliner() {
    let before = calling("", "  %y = call i32 @g(i32 %x)\n  ret i32 %y");
    let inlined = calling("", "  ret i32 %x");
    let defined = before.clone() + "define i32 @g(i32 %x) {\n  ret i32 %x\n}\n";
    blame(&log(&defined, &[("Dump After InlinerPass on (f)", &inlined)])).exits(0);
    let wrong = calling("", "  ret i32 0");
    blame(&log(&defined, &[("Dump After InlinerPass on (f)", &wrong)])).exits(1);
    blame(&log(&before, &[("Dump After InlinerPass on (f)", &inlined)]))
        .exits(3)
        .says("f: no verdict on dump 2 (After InlinerPass)");

    let (declared, wrong) =
        (before.clone() + "declare i32 @g(i32)\n", before.replace("%x)\n", "7)\n"));
    let blamed = blame(&log(&declared, &[("Dump After InlinerPass on (f)", &wrong)]));
    assert_eq!(culprits(&blamed), [json!(["f", "behaviour", ["InlinerPass"]])]);
}

#[test]
fn a_pass_may_use_what_it_knows_of_a_local_function_s_callers() {
    let module = |body| {
        let caller = "define i32 @main() {\n  %y = call i32 @f(i32 4)\n  ret i32 %y\n}\n";
        calling("internal", body) + caller
    };
    let after = format!("; ModuleID = 'm'\n{}", module("  ret i32 %x"));
    blame(&log(
        &module("  %low = and i32 %x, 7\n  ret i32 %low"),
        &[("Dump After IPSCCPPass on [module]", &after)],
    ))
    .exits(3)
    .says("no caller gets there");
}

#[test]
fn a_function_s_dump_is_run_with_the_types_and_constants_of_its_module() {
    let globals = "%pair = type { i32, i32 }\n@table = constant %pair { i32 3, i32 5 }\n";
    let load = "  %p = getelementptr %pair, ptr @table, i32 0, i32 1\n  %y = load i32, ptr %p\n  ret i32 %y";
    let module = globals.to_owned() + &calling("", load);
    for (folded, status) in [("  ret i32 5", 0), ("  ret i32 3", 1)] {
        blame(&log(&module, &[("Dump After GVNPass on f", &calling("", folded))])).exits(status);
    }
}

#[test]
fn blame_needs_a_log() {
    piped(&["blame", "-"], CLEANUP).exits(2).says("add --pipeline");
}

#[test]
fn a_denied_finding_fails_the_check() {
    let faulty = without_bundle(CLEANUP);
    for (denied, status) in
        [("warnings", 1), ("wrong-bundle,missing-bundle", 1), ("wrong-bundle", 0), ("mising", 2)]
    {
        piped(&["check", "-", "--deny", denied], &faulty).exits(status);
    }
    piped(&["check", "-", "--deny", "warnings"], CLEANUP).exits(0);
}

#[test]
#[ignore = "needs opt-22"]
fn a_pipeline_takes_flags_and_may_fail() {
    let module = calling("", "  %y = add i32 %x, 0\n  ret i32 %y");
    let run = |command, pipeline, flags| {
        let arguments =
            [command, "-", "--opt=opt-22", "--pipeline", pipeline, "--opt-flags", flags];
        piped(&arguments, &module)
    };
    run("blame", "instcombine", "-print-module-scope").exits(0).prints("in 1 change.");
    run("blame", "instcombine", "-opt-bisect-limit=0").exits(0).prints("in 0 changes.");
    run("blame", "instcombine", "'-open").exits(2).says("flags for opt have an unclosed quote");
    let crashing = "function(instcombine,trigger-crash-function)";
    run("check", crashing, "").exits(2);
    run("blame", crashing, "").exits(1).prints("crash: The compiler crashed in trigger-crash");
}

/// One of the shared programs, or a file by its whole path.
fn compile(program: &str, flags: &str) -> String {
    let mut clang = std::process::Command::new("clang-22");
    clang.args("--target=x86_64-pc-windows-msvc -S -emit-llvm -o -".split(' '));
    clang.args(["-Xclang", "-disable-llvm-passes"]).args(flags.split(' '));
    execute(clang.arg(shared_folder().join("cases/programs").join(program)), "").exits(0).stdout
}

fn log_of(module: &str, flags: &str) -> String {
    let mut opt = std::process::Command::new("opt-22");
    execute(opt.arg("-disable-output").args(flags.split(' ')), module).exits(0).stderr
}

/// Spoils `function` from each of its dumps on, and asks who did it.
fn plant_at_each_dump(module: &str, function: &str, problem: &str, spoil: fn(&str) -> String) {
    let cases = std::env::var("CFGSCOPE_CASES").map_or(4, |it| it.parse().expect("a number"));
    let runs = if problem == "behaviour" { "--runs=30" } else { "--runs=0" };
    for scope in ["", " -print-module-scope"] {
        let log = log_of(module, &format!("-O2 -print-after-all{scope}"));
        let banners = Vec::from_iter(log.match_indices("; *** IR Dump After ").map(|it| it.0));
        // The first dump has nothing before it.
        let mut places =
            Vec::from_iter(banners[1..].array_windows().filter_map(|&[start, end]| {
                let (banner, dump) = log[start..end].split_once('\n')?;
                let (pass, target) = banner["; *** IR Dump After ".len()..].split_once(" on ")?;
                let is_about_it = target.contains(function) || target.starts_with("[module]");
                (is_about_it
                    && !pass.contains("Analysis")
                    && !pass.contains("Verifier")
                    && spoil(dump) != dump)
                    .then_some((start, pass))
            }));
        assert!(places.len() > 60, "only {} dumps", places.len());
        fastrand::Rng::with_seed(1).shuffle(&mut places);
        for (start, pass) in places.into_iter().take(cases) {
            let planted = log[..start].to_owned() + &spoil(&log[start..]);
            let blamed = piped(&["blame", "-", "--json", runs, "-f", function], planted);
            let entries = blamed.json();
            let entry =
                entries.as_array().and_then(|all| all.iter().find(|it| it["problem"] == problem));
            let passes =
                entry.and_then(|it| it["passes"].as_array()).map_or(&[][..], Vec::as_slice);
            let is_right = passes.contains(&json!(pass)) && (scope.is_empty() || passes.len() == 1);
            assert!(is_right, "{pass} at byte {start}{scope}: {passes:?}\n{}", blamed.stderr);
        }
    }
}

#[test]
#[ignore = "needs clang-22, opt-22 and the shared folder"]
fn a_wrong_callee_is_blamed_on_the_pass_at_which_it_is_planted() {
    let module = compile("filter.c", "-O2")
        + "declare void @other(i32 noundef)\n@keep = global ptr @other\n";
    plant_at_each_dump(&module, "filt", "behaviour", |log| {
        log.replace("call void @ext(", "call void @other(")
    });
}

#[test]
#[ignore = "needs clang-22, opt-22 and the shared folder"]
fn a_dropped_bundle_is_blamed_on_the_pass_at_which_it_is_planted() {
    let source = "struct Lock { ~Lock(); }; int work(int);
        extern \"C\" int guarded(int *p, int n) {
            int r = 0;
            for (int i = 0; i < n; i++) { Lock lock; r += work(p[i]); }
            return r;
        }";
    let scratch = Scratch::new();
    let module = compile(&scratch.file("guarded.cpp", source), "-O2");
    plant_at_each_dump(&module, "guarded", "missing-bundle", |log| {
        let strip = |line: &str| match line.split_once(" [ \"funclet\"(") {
            Some((call, _)) if line.contains("call void") => format!("{call}\n"),
            _ => line.to_owned(),
        };
        log.split_inclusive('\n').map(strip).collect()
    });
}

#[test]
#[ignore = "needs clang-22, opt-22 and the shared folder"]
fn right_passes_are_not_blamed_and_each_says_what_it_did() {
    let module = compile("filter.c", "-O3 -fno-discard-value-names");
    for flags in ["-O3 -print-after-all", "-O3 -print-changed -print-module-scope"] {
        piped(&["blame", "-", "--runs=30"], log_of(&module, flags)).exits(0);
    }
    piped(&["trace", "-", "-f", "filt", "--opt=opt-22", "--pipeline=default<O3>"], module)
        .prints("InlinerPass: @clampi was inlined.")
        .prints("LoopRotatePass: The loop at %for.cond was rotated")
        .prints("LICMPass: %sub and %tobool.not moved out of the loop at %for.body.")
        .prints("UnswitchPass: The loop at %for.body was unswitched on %flag")
        .prints("LoopFullUnrollPass: The loop at %for.body11 was fully unrolled.");
}

#[test]
#[ignore = "needs clang-22, opt-22 and the shared folder"]
fn the_two_faults_of_llvm_22_in_the_server_are_blamed_on_their_passes() {
    let scratch = Scratch::new();
    let coverage = "-sanitizer-coverage-level=3 -sanitizer-coverage-trace-pc-guard";
    for (flags, pipeline, opt_flags, problem, pass) in [
        ("", "default<O1>,sancov-module", coverage, "missing-bundle", "SanitizerCoveragePass"),
        (" -fasync-exceptions", "default<O1>", "", "unwind-mismatch", "CoroSplitPass"),
    ] {
        let file =
            scratch.file("server.ll", compile("server.cpp", &format!("-std=c++23 -O1{flags}")));
        let tools = ["--opt=opt-22", "--pipeline", pipeline, "--opt-flags", opt_flags];
        let blamed =
            cfgscope(&[&["blame", &file, "--json", "--runs=0"], &tools[..]].concat()).exits(1);
        for culprit in culprits(&blamed) {
            assert_eq!((&culprit[1], &culprit[2]), (&json!(problem), &json!([pass])));
        }
    }
}

#[test]
fn a_barrier_that_is_copied_into_both_arms_is_blamed_with_its_threads() {
    let barrier = "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)";
    let kernel = |lead: &str, rest: &str, join: &str| {
        format!(
            "define ptx_kernel void @f(ptr %out) {{
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is.lead = icmp eq i32 %tid, 0
  br i1 %is.lead, label %lead, label %rest
lead:
  store i32 1, ptr %out
  {lead}
  br label %join
rest:
  {rest}
  br label %join
join:
  {join}
  ret void
}}
"
        )
    };
    let right = kernel("", "", barrier);
    let sections = [
        ("Dump After InstCombinePass on f", &*right.replace("eq i32 %tid, 0", "ult i32 %tid, 1")),
        ("Dump After JumpThreadingPass on f", &*kernel(barrier, barrier, "")),
    ];
    let log = log(&right, &sections);
    let blamed = blame(&log).exits(1);
    let entries = blamed.json();
    let entry = entries.as_array().unwrap().iter().find(|it| it["problem"] == "behaviour").unwrap();
    assert_eq!(
        (&entry["passes"], &entry["run"]["thread"]),
        (&json!(["JumpThreadingPass"]), &json!(0))
    );
    piped(&["compare", "-", "--behaviour"], log)
        .exits(1)
        .prints("A convergent call was duplicated.")
        .prints("thread 0 is alone at a copy in %lead and threads 1–7 meet at a copy in %rest.")
        .prints("thread: 0");
}

#[test]
fn a_pass_that_only_brings_a_divergent_barrier_to_light_is_not_blamed() {
    let kernel = |id: &str| {
        format!(
            "define ptx_kernel void @f() {{\nentry:\n{id}\n%low = icmp ult i32 %id, 100\nbr i1 %low, label %sync, label %end
sync:\ncall void @llvm.nvvm.barrier0()\nbr label %end\nend:\nret void\n}}\n"
        )
    };
    let read = "%id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()";
    let helper = format!("define i32 @id() {{\n{read}\nret i32 %id\n}}\n");
    let module = helper + &kernel("%id = call i32 @id()");
    let blamed = blame(&log(&module, &[("Dump After InlinerPass on (f)", &kernel(read))])).exits(0);
    assert!(culprits(&blamed).is_empty());

    let uniform = kernel("%id = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()");
    let blamed = blame(&log(&uniform, &[("Dump After GVNPass on f", &kernel(read))])).exits(1);
    assert!(culprits(&blamed).contains(&json!(["f", "divergent-barrier", ["GVNPass"]])));
}

#[test]
#[ignore = "needs clang-22, opt-22 and the shared folder"]
fn a_lost_barrier_is_blamed_on_its_pass_and_right_passes_are_not() {
    let mut clang = std::process::Command::new("clang-22");
    clang
        .args("-x hip --cuda-device-only -nogpulib -nogpuinc --offload-arch=gfx90a -O2".split(' '));
    clang.args("-Xclang -disable-llvm-passes -S -emit-llvm -o -".split(' '));
    let module =
        execute(clang.arg(shared_folder().join("cases/programs/kernels.hip")), "").exits(0).stdout;
    for flags in ["-O2 -print-after-all", "-O2 -print-changed -print-module-scope"] {
        piped(&["blame", "-", "--runs=60", "-f", "spmv"], log_of(&module, flags)).exits(0);
    }
    let inlined = log_of(&module, "-passes=inline -print-after=inline -print-module-scope");
    let inlined = &inlined[inlined.rfind("; ModuleID").expect("a module")..];
    plant_at_each_dump(inlined, "spmv", "behaviour", |log| {
        let is_kept = |line: &&str| !line.contains("call void @llvm.amdgcn.s.barrier()");
        log.split_inclusive('\n').filter(is_kept).collect()
    });
}
