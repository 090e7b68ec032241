//! The files that a session came from.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Workers;
use crate::formats;
use crate::host::{Guard, Host, Language, Stamp};

/// Made before the files are read, so that a save in the meantime is not missed.
#[derive(Default)]
pub(crate) struct Watched {
    files: Vec<WatchedFile>,
    /// Every file that went into the session, watched or not. No output may replace one.
    pub(super) inputs: Vec<PathBuf>,
    has_changed: Arc<AtomicBool>,
    /// The file as the editor last saved it.
    own_save: Option<Stamp>,
}

struct WatchedFile {
    host: Arc<dyn Host>,
    /// As the user gave it.
    given: PathBuf,
    absolute: PathBuf,
    _watch: Guard,
}

impl WatchedFile {
    fn stamp(&self) -> Option<Stamp> {
        self.host.stamp(&self.absolute)
    }

    /// A relative path leads nowhere once the working folder has been deleted and made again.
    fn path(&self) -> PathBuf {
        let is_stale = self.stamp().is_some_and(|it| self.host.stamp(&self.given) != Some(it));
        if is_stale { self.absolute.clone() } else { self.given.clone() }
    }
}

impl Watched {
    /// `-` is standard input.
    pub(super) fn new(paths: Vec<PathBuf>, workers: &Workers) -> Self {
        let (stdin, paths): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|it| it == Path::new("-"));
        let has_changed = Arc::new(AtomicBool::new(false));
        let watch = |given: PathBuf| {
            let (has_changed, Workers { host, waker }) = (has_changed.clone(), workers.clone());
            let absolute = host.absolute(&given);
            let on_change = move || {
                has_changed.store(true, Ordering::Relaxed);
                waker();
            };
            WatchedFile {
                _watch: host.watch(&absolute, Box::new(on_change)),
                host,
                given,
                absolute,
            }
        };
        let files = Vec::from_iter(paths.into_iter().map(watch));
        let inputs = files.iter().map(|file| file.absolute.clone()).chain(stdin).collect();
        Self { files, inputs, has_changed, own_save: None }
    }

    /// The same inputs, with nothing to watch or reload.
    pub(super) fn unwatched(&self) -> Self {
        Self { inputs: self.inputs.clone(), ..Self::default() }
    }

    /// Where to read the files.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(WatchedFile::path).collect()
    }

    /// The file that the editor's text was read from, as far as its name tells.
    pub(super) fn edited_file(&self) -> Option<PathBuf> {
        let [file] = &self.files[..] else { return None };
        let path = file.path();
        let is_bitcode = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("bc"));
        let is_text = !is_bitcode && Language::of(&path).is_none() && !formats::is_stored(&path);
        (is_text && file.host.is_file(&path)).then_some(path)
    }

    /// Where edits are saved without asking.
    pub(crate) fn home_of_edits(&self) -> Option<PathBuf> {
        self.edited_file().filter(|_| !self.has_changed())
    }

    /// Since they were last read, and not just by the editor.
    pub(crate) fn has_changed(&self) -> bool {
        self.has_changed.load(Ordering::Relaxed) && !self.is_own_save()
    }

    /// Whether the file is as the editor left it.
    pub(super) fn is_own_save(&self) -> bool {
        self.own_save.is_some() && self.own_save == self.stamp()
    }

    pub(super) fn note_own_save(&mut self) {
        self.own_save = self.stamp();
    }

    pub(super) fn take_change(&self) -> bool {
        self.has_changed.swap(false, Ordering::Relaxed)
    }

    fn stamp(&self) -> Option<Stamp> {
        self.files.first()?.stamp()
    }
}
