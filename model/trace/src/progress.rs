//! How slow work is going.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use cfgscope_basics::lock;

/// Lets another thread watch and cancel slow work.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    is_cancelled: AtomicBool,
    awaited: Mutex<Option<String>>,
}

impl Progress {
    /// Counts one more unit of work, such as a step.
    pub fn advance(&self) {
        self.done.fetch_add(1, Ordering::Relaxed);
    }

    pub fn done(&self) -> usize {
        self.done.load(Ordering::Relaxed)
    }

    /// Lets a watcher know that nothing will advance during `wait`, and whom that depends on.
    pub fn waiting_for<T>(&self, name: &str, wait: impl FnOnce() -> T) -> T {
        *lock(&self.awaited) = Some(name.to_owned());
        let result = wait();
        *lock(&self.awaited) = None;
        result
    }

    pub fn awaited(&self) -> Option<String> {
        lock(&self.awaited).clone()
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}
