//! What people paste, and sources with more than one side. The inputs are in `pastes/`.

use crate::{Outcome, Scratch, cfgscope, piped};

fn on(file: &str, command: &str, flags: &[&str]) -> Outcome {
    cfgscope(&[&[command, &format!("app/tests/cli/pastes/{file}")], flags].concat())
}

#[test]
fn src_is_compared_with_tgt_and_both_stay_in_the_module() {
    let file = "src-tgt-one-file.ll";
    on(file, "compare", &["--behaviour"]).exits(1).prints("%len=8");
    on(file, "compare", &["--function", "tgt"]).exits(1).prints("%look was removed");
    on(file, "run", &[]).exits(0).prints("@src(").prints("@tgt(");
}

#[test]
fn alive2_s_printout_is_a_pair() {
    on("alive-transcript.txt", "check", &[]).exits(0);
    on("alive-transcript.txt", "compare", &[]).exits(1).prints("%join");
}

#[test]
fn a_demangled_pane_opens() {
    on("ce-demangled-pane.ll", "check", &[]).exits(0);
    on("ce-demangled-pane.ll", "run", &["--function", "raise_and_catch"])
        .exits(0)
        .prints("invoke void @\"util::raise(void*, int)\"(ptr");
}

#[test]
fn floats_have_their_values_in_any_spelling() {
    on("main-float-literals.ll", "check", &[]).exits(0);
    let returns = |value: &str| {
        format!("define i32 @f() {{\n  %bits = bitcast float {value} to i32\n  ret i32 %bits\n}}\n")
    };
    for (literal, bits) in
        [("+inf", 0x7F80_0000), ("0x1.8p3", 0x4140_0000), ("+snan(0x2)", 0x7F80_0002)]
    {
        for (offset, verdict) in [(0, "same"), (1, "differs")] {
            let folded = format!("define i32 @f() {{\n  ret i32 {}\n}}\n", bits + offset);
            let outcome = piped(&["compare", "-", "--behaviour"], returns(literal) + &folded);
            assert_eq!(outcome.stdout.contains("differs"), verdict == "differs", "{outcome:?}");
        }
    }
    piped(&["compare", "-"], returns("-inf") + &returns("0xFFF0000000000000")).exits(0);
}

#[cfg(unix)]
#[test]
fn the_deepest_input_needs_no_large_main_stack() {
    let nest = |open: &str, core: &str, close: &str| {
        [&open.repeat(120), core, &close.repeat(120)].concat()
    };
    let text = format!(
        "define void @\"?f@@YAX{}H@Z\"(ptr %p) {{\n  store {} zeroinitializer, ptr %p\n  store ptr {}, ptr %p\n  ret void\n}}\n",
        "PA".repeat(2000),
        nest("[1 x ", "i8", "]"),
        nest("getelementptr (i8, ptr ", "null", ", i64 1)"),
    );
    for command in ["list", "check", "types"] {
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            "ulimit -s 512 && exec \"$0\" \"$1\" -",
            env!("CARGO_BIN_EXE_cfgscope"),
            command,
        ]);
        crate::execute(&mut shell, &text).exits(0);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_capital_c_is_cpp() {
    let scratch = Scratch::new();
    cfgscope(&["list", &scratch.file("a.C", "namespace n { void f() {} }")])
        .exits(0)
        .prints("n::f");
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_gpu_source_has_both_of_its_sides() {
    on("host-only.cu", "why", &["recycle", "--clang-flags=--target=x86_64-pc-windows-msvc"])
        .exits(0)
        .prints("deleting destructor");
    let scratch = Scratch::new();
    for name in ["a.cu", "a.hip"] {
        let source =
            "extern \"C\" __attribute__((global)) void fill(int *p) { *p = 1; } int main() {}";
        let file = scratch.file(name, source);
        cfgscope(&["list", &file]).exits(0).prints("__device_stub__fill").prints("main");
        cfgscope(&["run", &file]).exits(0).prints("_kernel void @fill(");
        cfgscope(&["run", &file, "--function", "main"]).exits(0).prints("@main(");
    }
}
