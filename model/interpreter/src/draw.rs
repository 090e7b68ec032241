//! Random picks that are the same at every pointer width. `Rng::usize` and `Rng::choice` are not.

use fastrand::Rng;

pub(super) trait Draw {
    /// `limit` is not 0.
    fn below(&mut self, limit: usize) -> usize;

    fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        (!items.is_empty()).then(|| &items[self.below(items.len())])
    }
}

impl Draw for Rng {
    fn below(&mut self, limit: usize) -> usize {
        self.u64(..limit as u64) as usize
    }
}
