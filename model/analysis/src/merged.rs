//! Disjoint sets in which the caller chooses each set's representative.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Lets a finished loop or region stand for everything inside it.
pub struct Merged<T>(FxHashMap<T, T>);

impl<T> Default for Merged<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Copy + Eq + Hash> Merged<T> {
    /// Makes `owner` stand for all that `member` stood for. Both must be representatives.
    pub fn merge(&mut self, member: T, owner: T) {
        if member != owner {
            self.0.insert(member, owner);
        }
    }

    pub fn representative(&mut self, mut item: T) -> T {
        while let Some(&owner) = self.0.get(&item) {
            let Some(&next) = self.0.get(&owner) else { return owner };
            self.0.insert(item, next);
            item = next;
        }
        item
    }
}
