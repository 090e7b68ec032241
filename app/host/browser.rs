//! The host in a web page. The scripts in `web/site` do what touches the browser.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cfgscope_trace::Progress;
use wasm_bindgen::prelude::*;

use super::file::{ReadError, read_from};
use super::{FileDialog, Guard, Host, Installed, Invocation, Output, Page, Stamp, ToolError};

/// No file that the user hands over has such a name.
const SETTINGS: &str = "local storage/settings.ron";

#[wasm_bindgen(raw_module = "./files.js")]
extern "C" {
    fn handed_file(name: &str) -> Option<Vec<u8>>;
    async fn pick_file() -> JsValue;
    fn download(name: &str, bytes: &[u8]);
    fn stored_settings() -> Option<String>;
    fn store_settings(text: &str) -> bool;
    fn link_to(fragment: &str) -> String;
}

#[wasm_bindgen(raw_module = "./jobs.js")]
extern "C" {
    fn milliseconds() -> f64;
    /// Has [`run_job`] called once.
    fn schedule_job();
    fn is_turn_over() -> bool;
    /// Gives whether the user has stopped the job. A negative count says that it cannot be stopped.
    /// Only while its types need no glue code can the browser suspend a job in it.
    fn await_turn(steps: i32) -> bool;
}

thread_local! {
    static JOBS: RefCell<VecDeque<Box<dyn FnOnce() + Send>>> = RefCell::default();
}

#[wasm_bindgen]
#[allow(unreachable_pub, reason = "the scripts call it")]
pub fn run_job() {
    if let Some(job) = JOBS.with_borrow_mut(VecDeque::pop_front) {
        job();
    }
}

/// Lets the window and other jobs take a turn, if one is due. The caller must hold no lock.
pub(crate) fn give_way() {
    if is_turn_over() {
        await_turn(-1);
    }
}

/// With one thread, this is `map` with pauses.
pub(crate) fn map_in_parallel<T, R>(items: &[T], work: impl Fn(&T) -> R) -> Vec<R> {
    items.iter().inspect(|_| give_way()).map(work).collect()
}

pub(crate) struct Browser;

impl Host for Browser {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let bytes = match path.to_string_lossy().as_ref() {
            SETTINGS => stored_settings().map(String::into_bytes),
            name => handed_file(name),
        };
        let bytes = bytes.ok_or(ReadError::Missing)?;
        read_from(&bytes[..], bytes.len() as u64)
    }

    fn read_stdin(&self) -> Result<Vec<u8>, ReadError> {
        Err(ReadError::Empty)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if path != SETTINGS {
            download(&path.file_name().unwrap_or_default().to_string_lossy(), bytes);
        } else if !store_settings(&String::from_utf8_lossy(bytes)) {
            return Err(io::Error::other("the browser does not let this page store anything"));
        }
        Ok(())
    }

    fn make_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn exists(&self, path: &Path) -> bool {
        path == SETTINGS && stored_settings().is_some()
    }

    /// A download replaces nothing, and a file that was handed over cannot be written back.
    fn is_file(&self, _: &Path) -> bool {
        false
    }

    fn is_same(&self, _: &Path, _: &Path) -> bool {
        false
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn lock(&self, _: &Path) -> io::Result<Guard> {
        Ok(Box::new(()))
    }

    fn settings_path(&self) -> Option<PathBuf> {
        Some(SETTINGS.into())
    }

    fn choose_file(&self, _: FileDialog<'_>) -> Option<PathBuf> {
        None
    }

    fn stamp(&self, _: &Path) -> Option<Stamp> {
        None
    }

    fn watch(&self, _: &Path, _: Box<dyn Fn() + Send>) -> Guard {
        Box::new(())
    }

    fn spawn(&self, job: Box<dyn FnOnce() + Send>) {
        JOBS.with_borrow_mut(|jobs| jobs.push_back(job));
        schedule_job();
    }

    fn new_progress(&self) -> Progress {
        Progress::giving_way(|progress| {
            if is_turn_over() && await_turn(progress.done().try_into().unwrap_or(i32::MAX)) {
                progress.interrupt();
            }
        })
    }

    fn now(&self) -> Duration {
        Duration::from_secs_f64(milliseconds() / 1000.0)
    }

    fn variable(&self, _: &str) -> Option<OsString> {
        None
    }

    fn find_program(&self, _: &str) -> Option<Installed> {
        None
    }

    fn run(&self, _: Invocation<'_>, _: &Progress) -> Result<Output, ToolError> {
        Err(ToolError::InPage("LLVM"))
    }

    fn page(&self) -> Option<&dyn Page> {
        Some(self)
    }
}

impl Page for Browser {
    fn pick_file(&self, on_picked: Box<dyn FnOnce(PathBuf)>) {
        wasm_bindgen_futures::spawn_local(async {
            if let Some(name) = pick_file().await.as_string() {
                on_picked(name.into());
            }
        });
    }

    fn link_to(&self, fragment: &str) -> String {
        link_to(fragment)
    }
}
