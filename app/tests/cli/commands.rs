//! Each subcommand's contract.

use crate::{CATCHRETS, MODULE, Scratch, cfgscope, piped};

#[test]
fn help_version_and_completions() {
    cfgscope(&["--version"]).exits(0).prints(concat!("cfgscope ", env!("CARGO_PKG_VERSION")));
    cfgscope(&["--help"]).exits(0).prints("Examples:");
    cfgscope(&["completions", "bash"]).exits(0).prints("--stop-after");
}

#[test]
fn bad_usage_is_status_2_and_says_what_is_right() {
    for (arguments, message) in [
        (&["lsit", CATCHRETS][..], "neither a file nor a subcommand"),
        (&["trace", CATCHRETS], "--pass funclets"),
        (&["run", CATCHRETS, "--pass", "inline"], "structurize"),
        (&["run", CATCHRETS, "--stop-after", "clone"], "needs --pass"),
        (&["run", CATCHRETS, "--pass", "funclets", "--stop-after", "lunch"], "clone, demote"),
        (
            &["run", CATCHRETS, "--pass", "funclets", "--replay", "backedge"],
            "needs --pass structurize",
        ),
    ] {
        assert_eq!(cfgscope(arguments).exits(2).says(message).stdout, "");
    }
}

#[test]
fn list_gives_both_names_and_the_counts() {
    piped(&["list", "-"], MODULE)
        .exits(0)
        .prints("     3         0  _ZN4Pool4takeEi  Pool::take(int)\n");
}

#[test]
fn a_function_is_found_by_any_of_its_names() {
    for name in [
        "_ZN4Pool4takeEi",
        "@\"_ZN4Pool4takeEi\"",
        "Pool::take(int)",
        "Pool::take( int )",
        "take(int)",
    ] {
        assert_eq!(
            piped(&["list", "-", "--json", "--function", name], MODULE).exits(0).json()[0]["blocks"],
            3
        );
    }
    piped(&["list", "-", "--function", "Pool::take"], MODULE)
        .exits(2)
        .says("any of 2")
        .says("_ZN4Pool4takeEv");
    piped(&["list", "-", "--function", "Pool::tkae"], MODULE).exits(2).says("Pool::take(int)");
}

#[test]
fn run_with_no_pass_prints_the_module() {
    let printed = piped(&["run", "-"], MODULE).exits(0).stdout;
    let code = |text: &str| {
        text.lines().map(|line| line.split(';').next().unwrap().trim()).collect::<String>()
    };
    assert_eq!(code(&printed), code(MODULE));
}

#[test]
fn check_reports_on_standard_output_and_fails_only_for_an_error() {
    piped(&["check", "-"], MODULE).exits(0).prints("No findings in 2 functions.");
    assert_eq!(piped(&["check", "-", "--json"], MODULE).exits(0).stdout, "[]\n");
    cfgscope(&["check", "samples/vanishing-handler.ll"]).exits(0).prints("warning[");

    let broken = MODULE.replace(", [ %n, %entry ]", "");
    piped(&["check", "-"], &broken).exits(1).prints("<stdin>:14:").prints("^");
    let finding = &piped(&["check", "-", "--json"], &broken).exits(1).json()[0];
    let place = ["severity", "function", "block", "line"].map(|key| finding[key].to_string());
    assert_eq!(place, [r#""error""#, r#""_ZN4Pool4takeEi""#, r#""done""#, "14"]);
    assert!(finding["code"].is_string() && finding["message"].is_string());
}

#[test]
fn compare_ignores_names_and_reports_changes() {
    let scratch = Scratch::new();
    let before = scratch.file("before.ll", MODULE);
    piped(&["compare", &before, "-"], MODULE.replace("clamp", "other"))
        .exits(0)
        .prints("No difference");
    let changed = MODULE.replace("sgt", "ugt");
    piped(&["compare", &before, "-"], &changed)
        .exits(1)
        .prints("ugt")
        .prints("1 of 2 functions changed");
    piped(&["compare", &before, "-", "--function", "Pool::take()"], &changed).exits(0);
    let report = piped(&["compare", &before, "-", "--json"], &changed).exits(1).json();
    assert_eq!(report["functions"][1]["changes"][0]["kind"], "instruction-changed");
    cfgscope(&["compare", &before]).exits(2).says("second file");
}

#[test]
fn compare_takes_a_patch_as_both_sides() {
    let patch =
        "--- a\n+++ b\n@@ -1,3 +1,3 @@\n define i32 @f() {\n-  ret i32 1\n+  ret i32 2\n }\n";
    piped(&["compare", "-"], patch).exits(1).prints("ret i32 2");
}

#[test]
fn run_prints_the_module_after_the_pass() {
    let cloned = cfgscope(&["run", CATCHRETS, "--pass", "funclets", "--stop-after", "clone"])
        .exits(0)
        .prints(".for.");
    piped(&["check", "-"], cloned.stdout).exits(0).prints("No findings");
}

#[test]
fn a_function_that_a_pass_cannot_handle_is_printed_unchanged_with_the_reason() {
    let outcome = piped(&["run", "-", "--pass", "funclets"], MODULE)
        .exits(0)
        .says("warning: ")
        .says("personality");
    assert_eq!(outcome.stdout, MODULE);
    let broken = MODULE.replace(", [ %n, %entry ]", "");
    assert_eq!(
        piped(&["run", "-", "--pass", "structurize"], &broken).exits(1).says("cannot run").stdout,
        broken
    );
}

#[test]
fn a_long_trace_is_told_in_order_with_each_phase_named_once() {
    let block = |n: usize| format!("b{n}:\n  br label %b{}\n", n + 1);
    let blocks: String = (0..17_000).map(block).collect();
    let text = format!(
        "define void @f() personality ptr @__CxxFrameHandler3 {{\n{blocks}b17000:\n  ret void\n}}\n"
    );
    let output = piped(&["trace", "-", "--pass", "funclets"], text).exits(0).stdout;
    let (steps, headings): (Vec<_>, Vec<_>) =
        output.lines().filter(|line| !line.is_empty()).partition(|line| line.starts_with(' '));
    assert_eq!(headings, ["f", "17004 steps", "input", "colour", "cleanup", "verify"]);
    let numbers = steps.iter().map(|line| line.split('.').next()?.trim().parse().ok());
    assert!(numbers.eq((0..=17_004).map(Some)));
}

#[test]
fn trace_tells_each_step_and_a_replay_leaves_some_out() {
    let kinds = |flags: &[&str]| {
        let trace = cfgscope(&[&["trace", CATCHRETS, "--json"], flags].concat()).exits(0).json();
        trace["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| step["kind"].to_string())
            .collect::<String>()
    };
    assert!(kinds(&["--pass", "funclets"]).contains("retarget-catchret"));
    assert_ne!(kinds(&["--replay", "catchret"]), kinds(&["--pass", "funclets"]));
    cfgscope(&["trace", CATCHRETS, "--pass", "funclets"]).prints("0. Input").prints("catchret");
}

#[test]
fn types_prints_rows_with_tabs() {
    let module = "define void @f(ptr %p) {\n  %q = select i1 true, ptr %p, ptr %p\n  store i32 0, ptr %q\n  ret void\n}";
    piped(&["types", "-"], module).exits(0).prints("@f\t%p\ti8*\n").prints("@f\t%q\ti32*\n");
    piped(&["types", "-", "--mode", "flow"], module).prints("-\t@f\tvoid (i32*)*\n");
    assert_eq!(piped(&["types", "-", "--json"], module).json()[1]["bytes"], "no evidence");
}

#[test]
fn with_behaviour_only_a_run_that_differs_counts() {
    let scratch = Scratch::new();
    let before = scratch.file("before.ll", MODULE);
    let behaviour =
        |from, to| piped(&["compare", &before, "-", "--behaviour"], MODULE.replace(from, to));
    behaviour("sgt i32 %n, 9", "sge i32 %n, 10").exits(0).prints("no difference in 1000 runs");
    behaviour("sgt i32 %n, 9", "sgt i32 %n, 10")
        .exits(1)
        .prints("differs")
        .prints("n=10")
        .prints("entry → clamp → done");
}

#[test]
fn why_prints_the_chain_root_first() {
    let module = "@table = internal constant ptr @_Z4leafv\n\
        define internal void @_Z4leafv() {\n  ret void\n}\ndefine ptr @root() {\n  ret ptr @table\n}\n";
    let chain = piped(&["why", "-", "leaf"], module).exits(0).stdout;
    assert!(
        chain
            .lines()
            .zip(["root", "table", "leaf()"])
            .filter(|(line, name)| line.contains(name))
            .count()
            == 3,
        "{chain}"
    );
    assert_eq!(
        piped(&["why", "-", "leaf", "--json"], module).json()[0]["chain"][1]["via"],
        "address"
    );
    piped(&["why", "-", "leef"], module).exits(2).says("_Z4leafv  leaf()");
}
