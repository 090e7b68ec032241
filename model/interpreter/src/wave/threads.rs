//! Sets of a wave's threads.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use cfgscope_analysis::prose;

pub const DEFAULT_THREADS: usize = 8;
pub const MAX_THREADS: usize = 64;

/// A mask. It displays as in `threads 0, 2 and 4–7`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Threads(u64);

/// Threads of a wave that need not start at its group's thread 0. They display by their ids.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Company {
    pub threads: Threads,
    pub first_id: usize,
}

impl Threads {
    /// At least one, and at most [`MAX_THREADS`].
    pub fn first(count: usize) -> Self {
        Self(u64::MAX >> (MAX_THREADS - count.clamp(1, MAX_THREADS)))
    }

    pub fn only(thread: usize) -> Self {
        Self(if thread < MAX_THREADS { 1 << thread } else { 0 })
    }

    pub fn contains(self, thread: usize) -> bool {
        self.0 & Self::only(thread).0 != 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// In rising order.
    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        (0..self.limit()).filter(move |thread| self.contains(*thread))
    }

    /// One more than the last.
    pub(super) fn limit(self) -> usize {
        MAX_THREADS - self.0.leading_zeros() as usize
    }
}

impl BitAnd for Threads {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Threads {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Threads {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Sub for Threads {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<usize> for Threads {
    fn from_iter<I: IntoIterator<Item = usize>>(threads: I) -> Self {
        threads.into_iter().map(Self::only).fold(Self::default(), BitOr::bitor)
    }
}

impl fmt::Display for Threads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Company { threads: *self, first_id: 0 }.fmt(f)
    }
}

impl fmt::Display for Company {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ids: Vec<_> = self.threads.iter().map(|thread| self.first_id + thread).collect();
        let words = ids.chunk_by(|a, b| a + 1 == *b).flat_map(|stretch| match stretch {
            [low, _, .., high] => vec![format!("{low}–{high}")],
            few => few.iter().map(usize::to_string).collect(),
        });
        match ids.len() {
            0 => f.write_str("no thread"),
            1 => write!(f, "thread {}", ids[0]),
            _ => write!(f, "threads {}", prose::list(words)),
        }
    }
}
