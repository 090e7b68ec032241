//! The host on a desktop: the disk, threads, and the programs that are installed.

mod file;
mod installed;
#[cfg(target_os = "macos")]
pub(crate) mod macos;
mod process;
pub(crate) mod threads;
mod watch;
#[cfg(windows)]
pub(crate) mod windows;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use cfgscope_trace::Progress;

use super::file::{ReadError, read_from};
use super::{FileDialog, Guard, Host, Installed, Invocation, Output, Stamp, ToolError};

/// With glibc's allocator, a quarter of a short run goes to page faults.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pub(crate) struct Native;

impl Host for Native {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        file::read(path)
    }

    fn read_stdin(&self) -> Result<Vec<u8>, ReadError> {
        read_from(io::stdin().lock(), 0)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        file::write(path, bytes)
    }

    fn make_folder(&self, path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(path)
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_same(&self, path: &Path, input: &Path) -> bool {
        file::is_same(path, input)
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        std::path::absolute(path).unwrap_or_else(|_| path.into())
    }

    fn lock(&self, path: &Path) -> io::Result<Guard> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        Ok(Box::new(file::lock(path)))
    }

    fn settings_path(&self) -> Option<PathBuf> {
        let usual = || {
            let folders = directories::ProjectDirs::from("", "", "cfgscope")?;
            Some(folders.config_dir().join("settings.ron"))
        };
        self.variable("CFGSCOPE_SETTINGS").map(PathBuf::from).or_else(usual)
    }

    fn choose_file(&self, dialog: FileDialog<'_>) -> Option<PathBuf> {
        let beside = |path: &Path| {
            rfd::FileDialog::new().set_directory(path.parent().unwrap_or(Path::new(".")))
        };
        match dialog {
            FileDialog::Open => rfd::FileDialog::new().pick_file(),
            FileDialog::OpenBeside(path) => beside(path).pick_file(),
            FileDialog::SaveAs(path) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                beside(path).set_file_name(name).save_file()
            }
        }
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        watch::stamp(path)
    }

    fn watch(&self, path: &Path, on_change: Box<dyn Fn() + Send>) -> Guard {
        Box::new(watch::Watch::new(path.into(), on_change))
    }

    fn spawn(&self, job: Box<dyn FnOnce() + Send>) {
        _ = threads::worker().spawn(job);
    }

    fn now(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    fn variable(&self, name: &str) -> Option<OsString> {
        std::env::var_os(name)
    }

    fn find_program(&self, name: &str) -> Option<Installed> {
        installed::find(name)
    }

    fn run(&self, invocation: Invocation<'_>, progress: &Progress) -> Result<Output, ToolError> {
        process::run(invocation, progress)
    }
}
