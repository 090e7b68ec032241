//! A small cache.

use std::collections::VecDeque;
use std::sync::Mutex;

use crate::lock;

/// Enough for two views that each step back and forth.
const KEPT: usize = 6;

/// The last few results of something slow. The lock is not held while one is made.
#[derive(Debug)]
pub struct Recent<T>(Mutex<VecDeque<T>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Recent<T> {
    pub fn get(&self, fits: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> T {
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
