//! `reduce` and `extract`. Shell scripts stand in for tests, and for an `opt` with a fault.

use std::fs::read_to_string;
use std::process::Command;

use crate::{MODULE, Scratch, cfgscope, command, execute, piped, shared_folder};

const SERVER: &str = include_str!("../../../model/reduce/tests/reduce/server.ll");

fn without_a_bundle() -> String {
    SERVER.replace("@audit(i32 %code) [ \"funclet\"(token %inner) ]", "@audit(i32 %code)")
}

impl Scratch {
    /// Reduces `module` into `out.ll`, and gives that with the outcome.
    fn reduce(&self, module: &str, arguments: &[&str]) -> (crate::Outcome, String) {
        let (input, output) = (self.file("in.ll", module), self.path("out.ll"));
        let outcome = cfgscope(&[&["reduce", &input, "-o", &output], arguments].concat());
        assert_eq!(read_to_string(input).expect("the input stays"), module);
        (outcome, read_to_string(output).unwrap_or_default())
    }

    /// `opt-22`, with `sed` run over its output.
    fn faulty_opt(&self, script: &str) -> String {
        self.tool(
            "faulty-opt",
            &format!("out=$(opt-22 \"$@\") || exit; printf '%s\\n' \"$out\" | sed -E '{script}'"),
        )
    }

    /// Whether lit passes `out.ll`, with this program as `opt`.
    fn passes_lit(&self, opt: &str) -> bool {
        let tools = [("opt", opt), ("FileCheck", "FileCheck-22")];
        for (name, program) in tools {
            self.tool(name, &format!("exec {program} \"$@\""));
        }
        self.file(
            "lit.cfg",
            "import lit.formats, os\nconfig.name = 'x'\nconfig.suffixes = ['.ll']\n\
             config.test_format = lit.formats.ShTest()\n\
             config.environment['PATH'] = os.path.dirname(__file__) + ':' + os.environ['PATH']\n",
        );
        let outcome = execute(Command::new("lit-22").args(["-v", &self.path("out.ll")]), "");
        assert!(
            outcome.stdout.contains("Passed: 1") || outcome.stdout.contains("Failed: 1"),
            "{outcome:?}"
        );
        outcome.status == 0
    }
}

#[test]
fn a_finding_needs_no_llvm() {
    let arguments = ["reduce", "-", "-o", "-", "--finding", "missing-bundle", "--json"];
    let report = execute(
        command(&arguments).envs([("PATH", ""), ("HOMEBREW_PREFIX", "")]),
        without_a_bundle(),
    )
    .exits(0)
    .json();
    assert_eq!(
        (&report["before"]["blocks"], &report["after"]["instructions"]),
        (&13.into(), &5.into())
    );
    assert_eq!(report["function"], "serve");
    piped(&["check", "-"], report["module"].as_str().expect("the module")).prints("missing-bundle");
}

#[test]
fn nothing_is_written_unless_the_question_holds() {
    let scratch = Scratch::new();
    let (outcome, output) = scratch.reduce(SERVER, &["--finding", "missing-bundle"]);
    outcome.exits(2).says("has no `missing-bundle` finding");
    assert_eq!(output, "");
    let never = scratch.tool("never", "echo dull; exit 1");
    scratch.reduce(SERVER, &["--test", &never]).0.exits(2).says("status 0").says("dull");
    scratch.reduce(SERVER, &[]).0.exits(2).says("--finding");
    scratch.reduce(SERVER, &["--finding", "missing-bundel"]).0.exits(2).says("missing-bundle");
}

#[test]
fn the_output_is_never_the_input_or_the_test() {
    let scratch = Scratch::new();
    let (input, test) = (scratch.file("in.ll", SERVER), scratch.tool("test", "exit 0"));
    for output in [&input, &test] {
        let before = read_to_string(output).expect("it is there");
        cfgscope(&["reduce", &input, "-o", output, "--test", &test]).exits(2).says("also an input");
        assert_eq!(read_to_string(output).expect("it stays"), before);
    }
    cfgscope(&["extract", &input, "-f", "serve", "-o", &input]).exits(2).says("also an input");
}

#[test]
fn a_test_gets_its_arguments_as_they_are_and_then_the_file() {
    let scratch = Scratch::new();
    let test = scratch.tool("test", "[ \"$1\" = '$x; y' ] && [ $# = 3 ] && grep -q \"$2\" \"$3\"");
    let arguments = ["--test", &test, "--test-arg", "$x; y", "--test-arg=call void @audit"];
    let (outcome, output) =
        scratch.reduce(SERVER, &[&arguments[..], &["--opt", "/missing"]].concat());
    outcome.exits(0).prints("to 2 instructions in 1 block");
    assert!(output.contains("call void @audit()"), "{output}");
}

#[test]
fn stopping_leaves_the_best_so_far() {
    let scratch = Scratch::new();
    let script = "grep -q 'call void @audit' \"$1\" || exit 1\n\
                  grep -q catchpad \"$1\" || { rm \"$1\"; kill -KILL $PPID; }";
    let (outcome, output) =
        scratch.reduce(SERVER, &["--test", &scratch.tool("test", script), "--opt", "/missing"]);
    assert_eq!(outcome.status, -1);
    assert!(output.contains("call void @audit") && !output.contains("%work"), "{output}");
    piped(&["check", "-"], output).exits(0);
}

#[test]
fn a_crash_does_not_slip_to_another() {
    let scratch = Scratch::new();
    let script = "module=$(cat); case \"$1 $module\" in\n\
                  *=verify*) ;;\n\
                  *'= icmp'*) echo \"Assertion \\`first' failed.\" >&2; kill -ABRT $$;;\n\
                  *define*) echo \"Assertion \\`second' failed.\" >&2; kill -ABRT $$;; esac";
    let (outcome, output) = scratch
        .reduce(MODULE, &["--pipeline", "gvn", "--opt", &scratch.tool("opt", script), "--lit"]);
    outcome.exits(0).prints("to 2 instructions").prints("`first'");
    assert!(output.starts_with("; RUN: opt -S -passes=gvn %s | FileCheck %s\n"), "{output}");
    assert!(output.contains("= icmp") && output.contains("is not known"), "{output}");
}

#[test]
fn extract_takes_a_function_by_any_of_its_names() {
    let outcome = piped(&["extract", "-", "-f", "Lock::~Lock"], SERVER).exits(0);
    let outcome =
        outcome.prints("= comdat any").prints("declare void @unlock(ptr) #0").prints("!3 = ");
    assert!(!outcome.stdout.contains("@serve"), "{}", outcome.stdout);
    piped(&["extract", "-"], SERVER).exits(2).says("--function");
    let pasted = "define void @f() {\n  %a = alloca %T\n  call void @g(ptr %a)\n  ret void\n}\n";
    piped(&["extract", "-", "-f", "f"], pasted).exits(1).prints("declare void @g(ptr)").says("%T");
}

#[test]
#[ignore = "needs opt-22"]
fn extract_takes_a_function_as_it_stood_at_a_dump() {
    let at = |dump| {
        piped(
            &["extract", "-", "-f", "take(int)", "--pipeline", "simplifycfg", "--dump", dump],
            MODULE,
        )
    };
    at("1").exits(0).prints("phi i32");
    let last = piped(&["extract", "-", "-f", "take(int)", "--pipeline", "simplifycfg"], MODULE);
    execute(Command::new("opt-22").arg("-S"), last.exits(0).prints("select").stdout).exits(0);
}

#[test]
#[ignore = "needs clang-22, opt-22 and the shared cases"]
fn opt_accepts_a_function_from_any_dump_of_a_log_of_functions() {
    let (scratch, source) = (Scratch::new(), shared_folder().join("cases/programs/filter.c"));
    let flags = "-O2 -g -mllvm -print-changed -S -o /dev/null".split(' ');
    let log = execute(Command::new("clang-22").args(flags).arg(source), "").exits(0).stderr;
    let log = scratch.file("changes.log", log);
    for dump in (1..40).step_by(3) {
        let outcome = cfgscope(&["extract", &log, "-f", "filt", "--dump", &dump.to_string()]);
        let verdict =
            execute(Command::new("opt-22").arg("-disable-output"), outcome.exits(0).stdout);
        assert_eq!(verdict.exits(0).stderr, "", "dump {dump}");
    }
}

#[test]
#[ignore = "needs opt-22"]
fn a_pipeline_is_not_blamed_for_a_misspelling_or_a_broken_input() {
    let scratch = Scratch::new();
    scratch.reduce(SERVER, &["--pipeline", "gvm"]).0.exits(2).says("unknown pass");
    scratch.reduce(SERVER, &["--pipeline", "gvn"]).0.exits(2).says("does not crash");
    let broken = SERVER.replace("ret i32 %result", "ret i32 %i.next");
    scratch.reduce(&broken, &["--pipeline", "gvn"]).0.exits(2).says("rejects the input");
}

#[test]
#[ignore = "needs opt-22, lit-22 and FileCheck-22"]
fn a_lit_test_fails_until_the_fault_is_fixed() {
    let drops_bundles = "/call void @audit/s/ \\[ \"funclet\".*\\]//";
    let faults: [(&str, &[&str], bool); 3] = [
        (drops_bundles, &["--finding", "missing-bundle"], true),
        ("s/= add /= sub /", &["--behaviour"], false),
        ("s/= add /= sub /", &["--behaviour", "--good-opt", "opt-22"], true),
    ];
    for (script, arguments, is_known) in faults {
        let scratch = Scratch::new();
        let opt = scratch.faulty_opt(script);
        let common = ["--pipeline", "function(instsimplify)", "--opt", &opt, "--lit"];
        let (outcome, test) = scratch.reduce(SERVER, &[&common, arguments].concat());
        outcome.exits(0);
        assert_eq!(!test.contains("is not known"), is_known, "{test}");
        assert!(!scratch.passes_lit(&opt) && scratch.passes_lit("opt-22"), "{test}");
    }
}

#[test]
#[ignore = "needs clang-22, opt-22, lit-22 and the shared cases"]
fn the_bundle_that_sanitizer_coverage_drops_becomes_a_test() {
    let (scratch, source) = (Scratch::new(), shared_folder().join("cases/programs/server.cpp"));
    let flags = "--target=x86_64-pc-windows-msvc -std=c++23 -O2 -S -emit-llvm -o -";
    let module =
        execute(Command::new("clang-22").args(flags.split(' ')).arg(source), "").exits(0).stdout;
    let coverage = "--opt-flags=-sanitizer-coverage-level=3 -sanitizer-coverage-trace-pc-guard";
    let arguments =
        ["--pipeline", "sancov-module", coverage, "--finding", "missing-bundle", "--lit"];
    let (outcome, test) = scratch.reduce(&module, &arguments);
    outcome.exits(0);
    assert!(test.lines().filter(|it| it.starts_with("  ")).count() <= 10, "{test}");
    assert!(!scratch.passes_lit("opt-22"), "{test}");
}
