//! How slow work is going.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use cfgscope_basics::lock;

/// Lets another thread watch and cancel slow work.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    is_cancelled: AtomicBool,
    is_interrupted: AtomicBool,
    awaited: Mutex<Option<String>>,
    give_way: Option<fn(&Self)>,
}

impl Progress {
    /// For work that shares a thread with its watcher, which gets its turns in `give_way`.
    pub fn giving_way(give_way: fn(&Self)) -> Self {
        Self { give_way: Some(give_way), ..Self::default() }
    }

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

    /// Cancels behind the back of whoever waits for the work, who must then distrust its result.
    pub fn interrupt(&self) {
        self.is_interrupted.store(true, Ordering::Relaxed);
        self.cancel();
    }

    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted.load(Ordering::Relaxed)
    }

    /// Other work may take a turn on this thread meanwhile, so hold no lock, and fill no `OnceLock`.
    pub fn is_cancelled(&self) -> bool {
        if let Some(give_way) = self.give_way {
            give_way(self);
        }
        self.is_cancelled.load(Ordering::Relaxed)
    }
}
