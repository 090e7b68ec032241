//! One-to-one pairings, and the two ways in which they are extended.

use std::hash::Hash;

use cfgscope_ir::{BlockId, ValueId};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub(super) struct Matching {
    pub blocks: Pairs<BlockId>,
    pub values: Pairs<ValueId>,
}

#[derive(Clone, Debug)]
pub(super) struct Pairs<Id> {
    /// In the order in which they were made.
    list: Vec<(Id, Id)>,
    afters: FxHashMap<Id, Id>,
    befores: FxHashMap<Id, Id>,
}

/// What to do when several things on one side have the same key.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ties {
    Skip,
    InOrder,
}

impl<Id> Default for Pairs<Id> {
    fn default() -> Self {
        Self { list: Vec::new(), afters: FxHashMap::default(), befores: FxHashMap::default() }
    }
}

impl<Id: Copy + Eq + Hash> Pairs<Id> {
    pub(super) fn after(&self, before: Id) -> Option<Id> {
        self.afters.get(&before).copied()
    }

    pub(super) fn before(&self, after: Id) -> Option<Id> {
        self.befores.get(&after).copied()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Id, Id)> {
        self.list.iter().copied()
    }

    pub(super) fn nth(&self, index: usize) -> Option<(Id, Id)> {
        self.list.get(index).copied()
    }

    pub(super) fn are_free(&self, before: Id, after: Id) -> bool {
        self.after(before).is_none() && self.before(after).is_none()
    }

    /// Pairs two things, unless either is taken.
    pub(super) fn join(&mut self, before: Id, after: Id) {
        if self.are_free(before, after) {
            self.afters.insert(before, after);
            self.befores.insert(after, before);
            self.list.push((before, after));
        }
    }

    /// The pairs that equal keys make among things that are still free.
    pub(super) fn by_key(
        &self,
        before: impl IntoIterator<Item = (Id, u64)>,
        after: impl IntoIterator<Item = (Id, u64)>,
        ties: Ties,
    ) -> Vec<(Id, Id)> {
        let mut before: Vec<_> =
            before.into_iter().filter(|it| self.after(it.0).is_none()).collect();
        let mut after: Vec<_> =
            after.into_iter().filter(|it| self.before(it.0).is_none()).collect();
        before.sort_by_key(|(_, key)| *key);
        after.sort_by_key(|(_, key)| *key);
        let mut later = after.chunk_by(|a, b| a.1 == b.1).peekable();
        let mut found = Vec::new();
        for old in before.chunk_by(|a, b| a.1 == b.1) {
            while later.next_if(|new| new[0].1 < old[0].1).is_some() {}
            let Some(new) = later.next_if(|new| new[0].1 == old[0].1) else { continue };
            if ties == Ties::InOrder || (old.len(), new.len()) == (1, 1) {
                found.extend(std::iter::zip(old, new).map(|(old, new)| (old.0, new.0)));
            }
        }
        found
    }

    pub(super) fn join_by_key(
        &mut self,
        before: impl IntoIterator<Item = (Id, u64)>,
        after: impl IntoIterator<Item = (Id, u64)>,
        ties: Ties,
    ) {
        for (old, new) in self.by_key(before, after, ties) {
            self.join(old, new);
        }
    }

    /// Like [`Self::join_by_key`], but only between things that follow the same pair.
    pub(super) fn join_in_gaps(&mut self, before: &[(Id, u64)], after: &[(Id, u64)]) {
        let anchored = |items: &[(Id, u64)], pair_of: &dyn Fn(Id) -> Option<Id>| -> Vec<_> {
            let mut anchor = None;
            let key = |&(id, key): &(Id, u64)| {
                anchor = pair_of(id).or(anchor);
                (id, super::hash((anchor, key)))
            };
            items.iter().map(key).collect()
        };
        let before = anchored(before, &|id| self.after(id));
        let after = anchored(after, &|id| self.before(id).map(|_| id));
        self.join_by_key(before, after, Ties::InOrder);
    }
}
