//! What only Windows has: cmd, install folders that are not on `PATH`, and its ways to write a path.

use std::os::windows::process::CommandExt;
use std::process::Command;

use crate::{MODULE, Scratch, cfgscope, command, execute};

#[test]
fn cmd_waits_for_the_program_and_gets_its_output_and_status() {
    let scratch = Scratch::new();
    std::fs::copy(env!("CARGO_BIN_EXE_cfgscope"), scratch.path("cfgscope.exe")).unwrap();
    scratch.file("a.ll", MODULE);
    let lines = [
        "@echo off",
        "type a.ll | cfgscope list - > listed.txt",
        "type listed.txt",
        "cfgscope check missing.ll",
        "echo status %errorlevel%",
    ];
    scratch.file("script.bat", lines.join("\r\n"));
    let mut cmd = Command::new("cmd");
    let outcome = execute(cmd.raw_arg("/c script.bat").current_dir(&scratch.0), "");
    outcome.prints("Pool::take(int)").says("no such file").prints("status 2");
}

#[test]
fn the_newest_llvm_in_a_usual_folder_is_found() {
    let scratch = Scratch::new();
    for folder in [
        r"Microsoft Visual Studio\2019\Community\VC\Tools\Llvm\x64\bin",
        r"Microsoft Visual Studio\2022\Community\VC\Tools\Llvm\x64\bin",
        r"LLVM-18\bin",
        r"LLVM\bin",
    ] {
        // Any program will do: its failure names it.
        let tool = scratch.path(&format!(r"{folder}\llvm-dis.exe"));
        std::fs::create_dir_all(scratch.path(folder)).unwrap();
        std::fs::copy(env!("CARGO_BIN_EXE_cfgscope"), &tool).unwrap();
        let mut list = command(&["list", "-"]);
        // Windows sets the first of these from the second.
        for variable in ["ProgramFiles", "ProgramW6432", "LOCALAPPDATA", "USERPROFILE", "PATH"] {
            list.env(variable, scratch.0.path());
        }
        execute(&mut list, b"BC\xC0\xDE\x35\x14").exits(2).says(&tool);
    }
}

#[test]
fn a_path_may_be_long_and_have_spaces_and_any_letters() {
    let scratch = Scratch::new();
    let folder = r"Übung 1 関数\".repeat(30);
    std::fs::create_dir_all(scratch.path(&folder)).unwrap();
    let input = scratch.file(&format!("{folder}a.ll"), MODULE);
    let output = scratch.path(&format!("{folder}a.svg"));
    cfgscope(&["export", &input, "-o", &output]).exits(0);
    assert!(std::fs::read_to_string(output).unwrap().contains("clamp"));
}
