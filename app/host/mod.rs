//! The outside world: files, watching, jobs, the clock and the user's LLVM tools, all behind [`Host`].

#[cfg(target_family = "wasm")]
pub(crate) mod browser;
mod clang;
pub(crate) mod encoding;
pub(crate) mod file;
mod llvm;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod native;
#[cfg(not(target_family = "wasm"))]
mod parallel;
mod program;
mod release;
mod tools;
mod trial;
mod typed_path;
mod verifier;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

#[cfg(target_family = "wasm")]
pub(crate) use browser::{give_way, map_in_parallel};
use cfgscope_trace::Progress;
pub(crate) use clang::Language;
#[cfg(not(target_family = "wasm"))]
pub(crate) use native::Native;
#[cfg(not(target_family = "wasm"))]
pub(crate) use parallel::{give_way, map_in_parallel};
pub(crate) use program::{Ending, Installed, Invocation, Output, ToolError};
pub(crate) use release::Release;
pub(crate) use tools::{ToolSettings, Tools};
pub(crate) use typed_path::{pasted_file, typed_path};

use self::file::ReadError;

/// All that the program asks of the platform that it runs on.
pub(crate) trait Host: Send + Sync {
    /// A file's bytes, as [`file::read_from`] lets them through.
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError>;

    fn read_stdin(&self) -> Result<Vec<u8>, ReadError>;

    /// Replaces the file in one step, or leaves it whole. [`file::write`] also spares the inputs.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// With any folders above it that are missing. One that is there is left as it is.
    fn make_folder(&self, path: &Path) -> io::Result<()>;

    fn exists(&self, path: &Path) -> bool;

    /// Whether it is an ordinary file, and not a folder, a device or a pipe.
    fn is_file(&self, path: &Path) -> bool;

    /// Whether both lead to one ordinary file, by whatever links. An `input` of `-` is standard input.
    fn is_same(&self, path: &Path, input: &Path) -> bool;

    /// The path from the root, or as it is if that cannot be found.
    fn absolute(&self, path: &Path) -> PathBuf;

    /// Makes the file's folder, and keeps waiting any other window that asks for the same lock.
    fn lock(&self, path: &Path) -> io::Result<Guard>;

    /// Where settings are kept, if anywhere.
    fn settings_path(&self) -> Option<PathBuf>;

    /// `None` if the user cancels, and at once if there is no such dialog.
    fn choose_file(&self, dialog: FileDialog<'_>) -> Option<PathBuf>;

    /// `None` unless there is an ordinary file.
    fn stamp(&self, path: &Path) -> Option<Stamp>;

    /// Calls `on_change` once after each save, and when the file goes or comes back.
    fn watch(&self, path: &Path, on_change: Box<dyn Fn() + Send>) -> Guard;

    /// Does the job on another thread, in turns with the window, or before it returns.
    /// A job that cannot be started is dropped.
    fn spawn(&self, job: Box<dyn FnOnce() + Send>);

    /// For one job to report to.
    fn new_progress(&self) -> Progress {
        Progress::default()
    }

    /// The time since some fixed moment.
    fn now(&self) -> Duration;

    /// An environment variable.
    fn variable(&self, name: &str) -> Option<OsString>;

    fn find_program(&self, name: &str) -> Option<Installed>;

    /// Waits until the program ends, runs out of time or is cancelled.
    fn run(&self, invocation: Invocation<'_>, progress: &Progress) -> Result<Output, ToolError>;

    /// The web page that the window is in, if it is in one.
    fn page(&self) -> Option<&dyn Page> {
        None
    }
}

/// A page runs no programs, and knows no paths: it reads what the user hands it, and writes downloads.
pub(crate) trait Page {
    /// Returns at once, and calls back only if a file is chosen.
    fn pick_file(&self, on_picked: Box<dyn FnOnce(PathBuf)>);

    /// Makes this the fragment of the page's address, and gives the whole address.
    fn link_to(&self, fragment: &str) -> String;
}

/// Keeps up a watch or a lock until it is dropped.
pub(crate) type Guard = Box<dyn Send>;

#[derive(Clone, Copy)]
pub(crate) enum FileDialog<'a> {
    Open,
    /// Starts in this file's folder.
    OpenBeside(&'a Path),
    /// Suggests this path.
    SaveAs(&'a Path),
}

/// What tells one version of a file from the next without reading it.
#[derive(PartialEq, Eq)]
pub(crate) struct Stamp {
    /// Where any links lead.
    pub(crate) target: PathBuf,
    pub(crate) modified: Option<SystemTime>,
    pub(crate) length: u64,
}
