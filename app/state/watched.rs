//! The files that a session came from.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Waker;
use crate::host::Watch;

/// Made before the files are read, so that a save in the meantime is not missed.
#[derive(Default)]
pub(crate) struct Watched {
    pub paths: Vec<PathBuf>,
    has_changed: Arc<AtomicBool>,
    _watches: Vec<Watch>,
}

impl Watched {
    pub(super) fn new(paths: Vec<PathBuf>, waker: &Waker) -> Self {
        let has_changed = Arc::new(AtomicBool::new(false));
        let watch = |path: &PathBuf| {
            let (has_changed, waker) = (has_changed.clone(), waker.clone());
            let on_change = move || {
                has_changed.store(true, Ordering::Relaxed);
                waker();
            };
            // A file that cannot be watched can still be reloaded by hand.
            Watch::new(path, on_change).ok()
        };
        Self { _watches: paths.iter().filter_map(watch).collect(), paths, has_changed }
    }

    /// Since they were last read.
    pub(crate) fn has_changed(&self) -> bool {
        self.has_changed.load(Ordering::Relaxed)
    }

    pub(super) fn take_change(&self) -> bool {
        self.has_changed.swap(false, Ordering::Relaxed)
    }
}
