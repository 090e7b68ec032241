//! The window's state on a host with no disk, threads or programs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cfgscope_basics::lock;
use cfgscope_trace::Progress;

use crate::formats::settings::Settings;
use crate::host::file::{ReadError, read_from};
use crate::host::{FileDialog, Guard, Host, Installed, Invocation, Output, Page, Stamp, ToolError};
use crate::state::{EditMessage, Message, OpenRequest, Session, SessionMessage, State, Workers};
use crate::view::Form;

type Watcher = (PathBuf, Box<dyn Fn() + Send>);

#[derive(Default)]
pub(super) struct InMemory {
    /// With one, it is a web page.
    pub page: Option<super::page::Browser>,
    files: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
    watchers: Mutex<Vec<Watcher>>,
}

impl Host for InMemory {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        read_from(&lock(&self.files).get(path).ok_or(ReadError::Missing)?[..], 0)
    }

    fn read_stdin(&self) -> Result<Vec<u8>, ReadError> {
        Err(ReadError::Empty)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        lock(&self.files).insert(path.into(), bytes.into());
        lock(&self.watchers).iter().filter(|(it, _)| it == path).for_each(|(_, tell)| tell());
        Ok(())
    }

    fn make_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn exists(&self, path: &Path) -> bool {
        lock(&self.files).contains_key(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.exists(path)
    }

    fn is_same(&self, path: &Path, input: &Path) -> bool {
        path == input && self.exists(path)
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn lock(&self, _: &Path) -> io::Result<Guard> {
        Ok(Box::new(()))
    }

    fn settings_path(&self) -> Option<PathBuf> {
        Some("settings.ron".into())
    }

    fn choose_file(&self, _: FileDialog<'_>) -> Option<PathBuf> {
        None
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let length = lock(&self.files).get(path)?.len() as u64;
        Some(Stamp { target: path.into(), modified: None, length })
    }

    fn watch(&self, path: &Path, on_change: Box<dyn Fn() + Send>) -> Guard {
        lock(&self.watchers).push((path.into(), on_change));
        Box::new(())
    }

    fn spawn(&self, job: Box<dyn FnOnce() + Send>) {
        job();
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn variable(&self, _: &str) -> Option<OsString> {
        None
    }

    fn find_program(&self, _: &str) -> Option<Installed> {
        None
    }

    fn run(&self, invocation: Invocation<'_>, _: &Progress) -> Result<Output, ToolError> {
        let cause = io::ErrorKind::Unsupported.into();
        Err(ToolError::Start { program: invocation.program.into(), cause })
    }

    fn page(&self) -> Option<&dyn Page> {
        self.page.as_ref().map(|page| page as _)
    }
}

fn module(block: &str) -> String {
    format!("define void @f() {{\n{block}:\n  ret void\n}}\n")
}

fn open() -> State {
    let host = Arc::new(InMemory::default());
    host.write(Path::new("a.ll"), module("first").as_bytes()).unwrap();
    let mut state = State::new(host.settings_path(), Workers { host, waker: Arc::new(|| {}) });
    send(&mut state, Message::Open(OpenRequest::Files(vec!["a.ll".into()])));
    state
}

/// Jobs are done as they start, so a few frames finish them all, with no waiting.
fn settle(state: &mut State) {
    (0..8).for_each(|_| state.tick(1.0));
    assert!(!state.is_working());
}

fn send(state: &mut State, message: impl Into<Message>) {
    state.update(message);
    settle(state);
}

fn shows(state: &State, block: &str) -> bool {
    let Some(Session { drawn: Some(drawn), .. }) = &state.session else { return false };
    drawn.function().unwrap().block_named(block).is_some()
}

fn text_of(state: &State, path: &str) -> String {
    String::from_utf8(state.host().read(Path::new(path)).unwrap()).unwrap()
}

#[test]
fn a_file_is_opened_followed_edited_and_exported() {
    let mut state = open();
    assert!(shows(&state, "first"));
    let settings = Settings::load(state.host(), Path::new("settings.ron")).unwrap();
    assert_eq!(settings.recent_files, [Path::new("a.ll")]);

    state.host().write(Path::new("a.ll"), module("second").as_bytes()).unwrap();
    settle(&mut state);
    assert!(shows(&state, "second"));

    send(&mut state, SessionMessage::SetEditing { is_editing: true });
    send(&mut state, EditMessage::SetText(module("third")));
    send(&mut state, EditMessage::Save("a.ll".into()));
    assert_eq!(text_of(&state, "a.ll"), module("third"));

    send(&mut state, Message::Export { path: "a.svg".into(), options: Form::Step.into() });
    assert!(text_of(&state, "a.svg").contains(r#"data-name="third""#));
}

#[test]
fn what_needs_a_program_says_so_and_keeps_the_picture() {
    let mut state = open();
    send(&mut state, Message::RunPipeline("sroa".into()));
    assert!(state.notice.as_ref().unwrap().text.starts_with("a.ll: `opt` was not found"));
    assert!(shows(&state, "first"));
}
