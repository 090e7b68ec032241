//! Plays the input in the order of the structurized graph.
//!
//! The input does not say which of two arms runs first, and structurizing decides that. So the
//! input's steps are taken as the other run gets to them. Each thread's own steps keep their order.

use std::collections::VecDeque;

use cfgscope_interpreter::{MAX_THREADS, WaveStep};

use crate::Run;

/// Whether the input runs a block, and whether the structurized graph does.
pub(crate) type Turn = [bool; 2];

/// Puts the follower's steps in their new order.
pub(crate) fn line_up(follower: &mut Run, leader: &Run) -> Vec<Turn> {
    let mut agenda = Agenda::of(follower, follower.wave.race.is_some());
    let mut turns = Vec::new();
    for step in &leader.wave.steps {
        if follower.function.contains(step.block) {
            step.threads.iter().for_each(|thread| agenda.owed[thread] += 1);
        }
        let due = std::iter::from_fn(|| agenda.take_due()).count();
        turns.push([due > 0, true]);
        turns.extend(std::iter::repeat_n([true, false], due.saturating_sub(1)));
    }
    // The leader may have stopped early, or have taken other ways after a race.
    agenda.owed.fill(usize::MAX);
    turns.extend(std::iter::from_fn(|| agenda.take_due()).map(|()| [true, false]));
    let mut places = agenda.places.into_iter();
    let mut steps = Vec::from_iter(follower.wave.steps.drain(..).map(|it| (places.next(), it)));
    steps.sort_by_key(|(place, _)| *place);
    follower.wave.steps.extend(steps.into_iter().map(|(_, step)| step));
    turns
}

struct Agenda<'a> {
    steps: &'a [WaveStep],
    /// By thread, the steps that it has yet to take.
    pending: Vec<VecDeque<usize>>,
    /// By thread, how many more of the input's blocks it has run on the other graph than here.
    owed: [usize; MAX_THREADS],
    /// Where the order could change what a thread reads, it stays.
    keeps_order: bool,
    /// By step, its place in the new order.
    places: Vec<usize>,
    taken: usize,
}

impl<'a> Agenda<'a> {
    fn of(run: &'a Run, keeps_order: bool) -> Self {
        let (steps, mut pending) = (&run.wave.steps[..], vec![VecDeque::new(); MAX_THREADS]);
        for (index, step) in steps.iter().enumerate() {
            step.threads.iter().for_each(|thread| pending[thread].push_back(index));
        }
        let places = vec![0; steps.len()];
        Self { steps, pending, owed: [0; MAX_THREADS], keeps_order, places, taken: 0 }
    }

    /// Takes the first step that is the next of all its threads, and that they have all run on the
    /// other graph.
    fn take_due(&mut self) -> Option<()> {
        let is_due = |&index: &usize| {
            let is_ready = |thread: usize| {
                self.owed[thread] > 0 && self.pending[thread].front() == Some(&index)
            };
            (!self.keeps_order || index == self.taken)
                && self.steps[index].threads.iter().all(is_ready)
        };
        let index =
            self.pending.iter().filter_map(|it| it.front().copied()).filter(is_due).min()?;
        for thread in self.steps[index].threads.iter() {
            self.pending[thread].pop_front();
            self.owed[thread] -= 1;
        }
        self.places[index] = self.taken;
        self.taken += 1;
        Some(())
    }
}
