//! Noticing that a file has been saved.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// A save is several events. It is over when none has come for this long.
const QUIET: Duration = Duration::from_millis(100);

/// Watches a file until it is dropped.
pub(crate) struct Watch {
    _watcher: RecommendedWatcher,
}

impl Watch {
    /// Calls `on_change`, on another thread, once after each save.
    pub(crate) fn new(path: &Path, on_change: impl Fn() + Send + 'static) -> notify::Result<Self> {
        let path = path.canonicalize()?;
        let name = path.file_name().map(ToOwned::to_owned);
        let (sender, changes) = mpsc::channel();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let Ok(event) = event else { return };
            if !event.kind.is_access()
                && event.paths.iter().any(|path| path.file_name() == name.as_deref())
            {
                sender.send(()).ok();
            }
        })?;
        // Many editors save by renaming a new file over the old one, which would end a watch on the file itself.
        watcher.watch(path.parent().unwrap_or(&path), RecursiveMode::NonRecursive)?;
        std::thread::spawn(move || {
            while changes.recv().is_ok() {
                while changes.recv_timeout(QUIET).is_ok() {}
                on_change();
            }
        });
        Ok(Self { _watcher: watcher })
    }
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
        let _watch = Watch::new(&path, move || sender.send(()).unwrap_or_default()).unwrap();
        for text in ["second", "third"] {
            crate::host::file::write(&path, text.as_bytes()).unwrap();
            assert_eq!(changes.recv_timeout(Duration::from_secs(30)), Ok(()));
        }
    }
}
