//! What each thread of a wave has to do with one block or edge.

use std::num::NonZeroU8;

/// A set of threads for each [`Lane`] state. Bit 0 stands for thread 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mask {
    width: NonZeroU8,
    running: u64,
    waiting: u64,
    passed: u64,
}

/// Where two fall on one thread, the later variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lane {
    Off,
    /// It has been here before.
    Passed,
    /// It is here, but switched off while others run elsewhere.
    Waiting,
    Running,
}

impl Lane {
    /// The states of a thread that is not off, the strongest first.
    pub const ON: [Self; 3] = [Self::Running, Self::Waiting, Self::Passed];
}

impl Mask {
    /// So many threads, from 1 to 64, all of them off.
    pub fn new(width: usize) -> Self {
        let width = NonZeroU8::new(width.min(u64::BITS as usize) as u8).unwrap_or(NonZeroU8::MIN);
        Self { width, running: 0, waiting: 0, passed: 0 }
    }

    #[must_use]
    pub fn with(mut self, lane: Lane, threads: u64) -> Self {
        let threads = threads & (u64::MAX >> (u64::BITS as usize - self.width()));
        match lane {
            Lane::Off => {}
            Lane::Passed => self.passed |= threads,
            Lane::Waiting => self.waiting |= threads,
            Lane::Running => self.running |= threads,
        }
        self.waiting &= !self.running;
        self.passed &= !(self.running | self.waiting);
        self
    }

    /// One mask for several things that are drawn as one. `None` if none of them has any.
    pub fn union(masks: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        masks.into_iter().flatten().reduce(|all, mask| {
            let all = all.with(Lane::Running, mask.running).with(Lane::Waiting, mask.waiting);
            all.with(Lane::Passed, mask.passed)
        })
    }

    pub fn width(self) -> usize {
        self.width.get().into()
    }

    /// The state of each thread, in order.
    pub fn lanes(self) -> impl Iterator<Item = Lane> {
        (0..self.width()).map(move |thread| {
            let sets = Lane::ON.into_iter().zip([self.running, self.waiting, self.passed]);
            let mut sets = sets.filter(|(_, set)| (set >> thread) & 1 == 1);
            sets.next().map_or(Lane::Off, |(lane, _)| lane)
        })
    }

    pub fn threads(self, lane: Lane) -> impl Iterator<Item = usize> {
        self.lanes().enumerate().filter(move |it| it.1 == lane).map(|(thread, _)| thread)
    }

    pub fn has(self, lane: Lane) -> bool {
        self.lanes().any(|it| it == lane)
    }

    /// Whether any thread is here now.
    pub fn is_occupied(self) -> bool {
        self.running | self.waiting != 0
    }
}
