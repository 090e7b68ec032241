//! A run of one of the user's programs, and what can come of it.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::file::{MAX_BYTES, describe};

/// How many lines from each end of a failed tool's output are shown.
const SHOWN_LINES: usize = 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ToolError {
    #[error(
        "`{0}` was not found on PATH or in LLVM's usual folders, with or without a version suffix. Install it, or name it with --{0}"
    )]
    Missing(&'static str),
    #[error("this needs your `{0}`, and a web page cannot run programs. The desktop app can")]
    InPage(&'static str),
    #[error("`{}` could not be started: {}", .program.display(), describe(.cause))]
    Start { program: PathBuf, cause: io::Error },
    #[error("`{}` {ending}{}", .program.display(), quote(.output))]
    Failed { program: PathBuf, ending: Ending, output: String },
    #[error("the flags for {tool} have an unclosed quote: {flags}")]
    Flags { tool: &'static str, flags: String },
    #[error("cancelled")]
    Cancelled,
}

/// How a run went wrong.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Ending {
    #[error("failed with exit status {0}")]
    Status(i32),
    #[error("crashed ({0})")]
    Crash(String),
    #[error("did not finish within the time limit of {} s, and was stopped", .0.as_secs_f64())]
    Timeout(Duration),
    #[error("wrote more than the limit of {} GiB, and was stopped", MAX_BYTES >> 30)]
    Flood,
}

/// A program under its plain name, and as its highest `name-N`.
pub(crate) struct Installed {
    pub(crate) plain: Option<PathBuf>,
    pub(crate) versioned: Option<(u32, PathBuf)>,
}

/// The arguments go to the program as they are, with no shell.
pub(crate) struct Invocation<'a> {
    pub(crate) program: &'a Path,
    pub(crate) arguments: &'a [OsString],
    pub(crate) input: &'a [u8],
    pub(crate) delivery: Delivery,
    pub(crate) limit: Duration,
}

/// How a program gets its input.
#[derive(Clone, Copy)]
pub(crate) enum Delivery {
    StandardInput,
    /// In a temporary `.ll` file, whose path is one more argument.
    File,
}

pub(crate) struct Output {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// The start and the end of a tool's output, indented.
fn quote(output: &str) -> String {
    let count = output.trim_end().lines().count();
    let mut quoted = String::from(if count == 0 { ", with no output" } else { ". Its output:" });
    for (index, line) in output.trim_end().lines().enumerate() {
        if index < SHOWN_LINES || index + SHOWN_LINES >= count {
            quoted += &format!("\n    {line:.300}");
        } else if index == SHOWN_LINES {
            quoted += &format!("\n    ({} more lines)", count - 2 * SHOWN_LINES);
        }
    }
    quoted
}
