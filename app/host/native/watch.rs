//! Noticing that a file has been saved.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::host::Stamp;

/// A save is several events. It is over when none has come for this long.
const QUIET: Duration = Duration::from_millis(100);

/// How often the file is looked at. No event tells of a folder that is made again, or of a link that is turned.
const POLL: Duration = Duration::from_millis(400);

/// Watches a file until it is dropped.
pub(super) struct Watch(Sender<Signal>);

enum Signal {
    Touched,
    Stop,
}

pub(super) fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    let (modified, length) = (metadata.modified().ok(), metadata.len());
    Some(Stamp { target: path.canonicalize().ok()?, modified, length })
}

impl Watch {
    /// Calls `on_change`, on another thread, once after each save, and when the file goes or comes back.
    pub(super) fn new(path: PathBuf, on_change: impl Fn() + Send + 'static) -> Self {
        let (sender, signals) = mpsc::channel();
        let watch = Self(sender.clone());
        let mut listening = (listen(&path, sender.clone()), stamp(&path));
        std::thread::spawn(move || {
            while wait_for_change(&path, &mut listening.1, &signals) {
                // The folder may be another one by now.
                listening.0 = listen(&path, sender.clone());
                on_change();
            }
            drop(listening);
        });
        watch
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.send(Signal::Stop).ok();
    }
}

/// Gives whether a change has come to its end, and not the watch.
fn wait_for_change(path: &Path, seen: &mut Option<Stamp>, signals: &Receiver<Signal>) -> bool {
    let mut has_changed = false;
    loop {
        match signals.recv_timeout(if has_changed { QUIET } else { POLL }) {
            Ok(Signal::Touched) => has_changed = true,
            Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return false,
            Err(RecvTimeoutError::Timeout) => {
                let is_still = std::mem::replace(seen, stamp(path)) == *seen;
                if is_still && has_changed {
                    return true;
                }
                has_changed |= !is_still;
            }
        }
        if has_changed {
            *seen = stamp(path);
        }
    }
}

/// Asks the system for the file's events. Where it has none to give, polling is left.
fn listen(path: &Path, sender: Sender<Signal>) -> Option<RecommendedWatcher> {
    let path = stamp(path)?.target;
    let name = path.file_name().map(ToOwned::to_owned);
    let on_event = move |event: notify::Result<Event>| {
        let Ok(event) = event else { return };
        if !event.kind.is_access()
            && event.paths.iter().any(|path| path.file_name() == name.as_deref())
        {
            sender.send(Signal::Touched).ok();
        }
    };
    let mut watcher = notify::recommended_watcher(on_event).ok()?;
    // Many editors save by renaming a new file over the old one, which would end a watch on the file itself.
    watcher.watch(path.parent()?, RecursiveMode::NonRecursive).ok()?;
    Some(watcher)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_save_by_rename_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.ll");
        std::fs::write(&path, "first").unwrap();
        let (sender, changes) = mpsc::channel();
        let _watch = Watch::new(path.clone(), move || sender.send(()).unwrap_or_default());
        for text in ["second", "third"] {
            super::super::file::write(&path, text.as_bytes()).unwrap();
            assert_eq!(changes.recv_timeout(Duration::from_secs(30)), Ok(()));
        }
    }
}
