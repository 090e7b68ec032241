//! Runs the real program, as outside scripts do.

mod blame;
mod check;
mod commands;
mod comparing;
mod divergence;
mod export;
mod inputs;
mod lessons;
mod logs;
mod machine;
mod outline;
mod outputs;
mod pastes;
mod programs;
#[cfg(unix)]
mod reduce;
mod reviews;
mod shared;
mod source;
#[cfg(unix)]
mod tools;
mod unwind;
mod wave;
#[cfg(windows)]
mod windows;

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

const CATCHRETS: &str = "samples/two-catchrets.ll";

/// A module whose second function is the busier.
const MODULE: &str = "\
define void @_ZN4Pool4takeEv() {
  ret void
}

define i32 @_ZN4Pool4takeEi(i32 %n) {
entry:
  %big = icmp sgt i32 %n, 9
  br i1 %big, label %clamp, label %done

clamp:
  br label %done

done:
  %r = phi i32 [ 9, %clamp ], [ %n, %entry ]
  ret i32 %r
}
";

#[derive(Debug)]
struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Outcome {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).expect("the output is JSON")
    }
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cfgscope"));
    command
        .args(arguments)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY");
    command
}

fn execute(command: &mut Command, input: impl AsRef<[u8]>) -> Outcome {
    let mut stdin = tempfile::tempfile().expect("a temporary file can be made");
    stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).expect("it can be written");
    let output = command.stdin(stdin).output().expect("the program starts");
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Outcome {
        status: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

fn cfgscope(arguments: &[&str]) -> Outcome {
    piped(arguments, "")
}

fn piped(arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    execute(&mut command(arguments), input)
}

/// A folder that is removed when the test ends.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder can be made"))
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), contents).expect("the file can be written");
        self.path(name)
    }
}

fn shared_folder() -> PathBuf {
    std::env::var_os("CFGSCOPE_SHARED")
        .expect("CFGSCOPE_SHARED names the folder of shared material")
        .into()
}
