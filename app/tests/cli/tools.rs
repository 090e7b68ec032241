//! Finding and running LLVM's tools. Shell scripts stand in for them.

use std::os::unix::fs::PermissionsExt;

use crate::{MODULE, Outcome, Scratch, command, execute};

const BITCODE: &[u8] = b"BC\xC0\xDE\x35\x14";

impl Scratch {
    /// Installed by another process: a program cannot start while a thread of this one has it open for writing.
    pub(crate) fn tool(&self, name: &str, script: &str) -> String {
        let draft = self.file("draft", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(&draft, std::fs::Permissions::from_mode(0o755))
            .expect("the draft is ours");
        execute(std::process::Command::new("cp").args([draft, self.path(name)]), "").exits(0);
        self.path(name)
    }

    fn disassembler(&self, name: &str, version: u32) {
        let module = format!("echo 'define void @from{version}() {{ ret void }}'");
        self.tool(
            name,
            &format!(
                "if [ $1 = --version ]; then echo LLVM version {version}.0; else {module}; fi"
            ),
        );
    }

    /// With nothing on `PATH` but this folder, which is also Homebrew's.
    fn run(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
        let folders = ["PATH", "HOMEBREW_PREFIX"].map(|variable| (variable, self.path("")));
        execute(command(arguments).envs(folders), input)
    }
}

#[test]
fn the_newest_tool_is_chosen_with_or_without_a_suffix() {
    let scratch = Scratch::new();
    scratch
        .run(&["list", "-"], BITCODE)
        .exits(2)
        .says("`llvm-dis` was not found")
        .says("--llvm-dis");
    for (name, version, chosen) in [("-9", 9, 9), ("", 14, 14), ("-21", 21, 21), ("-19", 19, 21)] {
        scratch.disassembler(&format!("llvm-dis{name}"), version);
        scratch.run(&["list", "-"], BITCODE).exits(0).prints(&format!("from{chosen}"));
    }
    scratch.run(&["list", "-", "--llvm-dis", &scratch.path("llvm-dis-9")], BITCODE).prints("from9");
}

#[test]
fn homebrews_newest_keg_is_found_unless_a_tool_is_on_the_path() {
    let scratch = Scratch::new();
    for (folder, version) in
        [("opt/llvm@9/bin", 9), ("opt/llvm@18/bin", 18), ("opt/llvm/bin", 22), (".", 14)]
    {
        std::fs::create_dir_all(scratch.path(folder)).unwrap();
        scratch.disassembler(&format!("{folder}/llvm-dis"), version);
        scratch.run(&["list", "-"], BITCODE).exits(0).prints(&format!("from{version}"));
    }
}

#[test]
fn a_tool_may_be_named_in_quotes() {
    let scratch = Scratch::new();
    scratch.disassembler("my llvm-dis", 20);
    let quoted = format!("\"{}\"", scratch.path("my llvm-dis"));
    execute(command(&["list", "-"]).env("CFGSCOPE_LLVM_DIS", quoted), BITCODE).prints("from20");
}

#[test]
fn a_tool_that_goes_wrong_is_reported_with_its_output() {
    let scratch = Scratch::new();
    for (ending, message) in [
        ("exit 3", "exit status 3"),
        ("kill -SEGV $$", "crashed"),
        ("exec /bin/sleep 60", "time limit"),
    ] {
        scratch.tool("opt", &format!("echo last words >&2; {ending}"));
        let outcome = scratch.run(&["list", "-", "--pipeline", "gvn", "--timeout", "2"], MODULE);
        outcome.exits(2).says(message).says("last words");
    }
}

#[test]
fn clang_gets_each_flag_as_one_argument() {
    let scratch = Scratch::new();
    scratch.tool("clang", r#"printf '[%s]' "$@" >&2; exit 1"#);
    let outcome = scratch.run(
        &["list", &scratch.file("a b.cpp", "int x;"), "--clang-flags", "-O2 '-DX=$(a b)'"],
        "",
    );
    outcome.says("[--target=x86_64-pc-windows-msvc][-O2][-DX=$(a b)]").says("a b.cpp]");
}

#[test]
fn a_run_line_starts_nothing() {
    let scratch = Scratch::new();
    scratch.tool("opt", &format!("echo > {}", scratch.path("ran")));
    scratch.run(&["run", "-"], format!("; RUN: opt -S %s\n{MODULE}")).exits(0);
    assert!(!scratch.0.path().join("ran").exists());
}

/// Arguments that wait for a slow `opt`, which then fails.
fn slow_failure(scratch: &Scratch) -> [String; 6] {
    let (opt, input) = (scratch.tool("opt", "/bin/sleep 1; exit 3"), scratch.file("a.ll", MODULE));
    ["list", &input, "--pipeline", "gvn", "--opt", &opt].map(str::to_owned)
}

#[test]
fn progress_stays_out_of_a_pipe() {
    let scratch = Scratch::new();
    let outcome = execute(command(&[]).args(slow_failure(&scratch)), "").exits(2);
    assert!(outcome.stderr.starts_with("error: ") && !outcome.stderr.contains('\r'), "{outcome:?}");
}

#[test]
#[ignore = "needs util-linux's `script`, for a terminal"]
fn a_terminal_shows_progress_until_there_is_something_to_say() {
    let scratch = Scratch::new();
    let arguments = slow_failure(&scratch);
    let words =
        [env!("CARGO_BIN_EXE_cfgscope")].into_iter().chain(arguments.iter().map(|it| &**it));
    let line = shlex::try_join(words).expect("no word has a NUL");
    let mut script = std::process::Command::new("script");
    let outcome = execute(script.args(["-qec", &line, "/dev/null"]), "").exits(2);
    outcome.prints("\rWaiting for opt: 0 s").prints("    \rerror: ");
}
