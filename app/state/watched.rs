//! The files that a session came from.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Waker;
use crate::formats;
use crate::host::{Language, Stamp, Watch};

/// Made before the files are read, so that a save in the meantime is not missed.
#[derive(Default)]
pub(crate) struct Watched {
    /// Each as the user gave it, and as an absolute path.
    paths: Vec<(PathBuf, PathBuf)>,
    /// Every file that went into the session, watched or not. No output may replace one.
    pub(super) inputs: Vec<PathBuf>,
    has_changed: Arc<AtomicBool>,
    /// The file as the editor last saved it.
    own_save: Option<Stamp>,
    _watches: Vec<Watch>,
}

impl Watched {
    /// `-` is standard input.
    pub(super) fn new(paths: Vec<PathBuf>, waker: &Waker) -> Self {
        let (stdin, paths): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|it| it == Path::new("-"));
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let paths = Vec::from_iter(paths.iter().map(|path| (path.clone(), absolute(path))));
        let has_changed = Arc::new(AtomicBool::new(false));
        let watch = |path: PathBuf| {
            let (has_changed, waker) = (has_changed.clone(), waker.clone());
            Watch::new(path, move || {
                has_changed.store(true, Ordering::Relaxed);
                waker();
            })
        };
        let files = paths.iter().map(|(_, absolute)| absolute.clone());
        Self {
            _watches: files.clone().map(watch).collect(),
            inputs: files.chain(stdin).collect(),
            paths,
            has_changed,
            own_save: None,
        }
    }

    /// The same inputs, with nothing to watch or reload.
    pub(super) fn unwatched(&self) -> Self {
        Self { inputs: self.inputs.clone(), ..Self::default() }
    }

    /// Where to read the files. A relative path leads nowhere once the working folder has been deleted and made again.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let usable = |(given, absolute): &(PathBuf, PathBuf)| {
            let is_stale = Stamp::of(absolute).is_some_and(|it| Stamp::of(given) != Some(it));
            if is_stale { absolute.clone() } else { given.clone() }
        };
        self.paths.iter().map(usable).collect()
    }

    /// The file that the editor's text was read from, as far as its name tells.
    pub(super) fn edited_file(&self) -> Option<PathBuf> {
        let [path] = <[PathBuf; 1]>::try_from(self.paths()).ok()?;
        let is_bitcode = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("bc"));
        let is_text = !is_bitcode && Language::of(&path).is_none() && !formats::is_stored(&path);
        (is_text && path.is_file()).then_some(path)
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
        Stamp::of(&self.paths.first()?.1)
    }
}
