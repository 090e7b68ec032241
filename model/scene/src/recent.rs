//! A small cache.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Enough for two canvases that each step back and forth.
const KEPT: usize = 6;

/// The last few results of something slow. The lock is not held while one is made.
#[derive(Debug)]
pub(crate) struct Recent<T>(Mutex<VecDeque<T>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Recent<T> {
    pub(crate) fn get(&self, fits: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> T {
        let known = {
            let mut all = lock(&self.0);
            all.iter().position(fits).and_then(|index| all.remove(index))
        };
        let result = known.unwrap_or_else(make);
        let mut all = lock(&self.0);
        all.truncate(KEPT - 1);
        all.push_front(result.clone());
        result
    }
}

/// A cache is still sound after a panic elsewhere.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
