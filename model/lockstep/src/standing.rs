//! Where the threads of one run are at one step.

use std::sync::Arc;

use cfgscope_interpreter::{Meeting, Threads, Wave, WaveStep};
use cfgscope_ir::{BlockId, Function};

use crate::Run;

#[derive(Clone)]
pub(crate) struct Standing {
    run: Arc<Run>,
    /// How many of the wave's steps are over.
    done: usize,
    /// Whether the last of those ended just now, so that its threads are on their edges.
    has_moved: bool,
    /// Whether the next is under way.
    is_running: bool,
}

/// Threads that left one block together, for the same one.
pub(crate) struct Party {
    pub threads: Threads,
    /// The block that they run next.
    pub block: BlockId,
    /// Whether they did not just arrive there.
    pub has_waited: bool,
}

impl Standing {
    /// One for the start, one for each turn, in which it may or may not run a block, and one for the end.
    pub(crate) fn through(run: &Arc<Run>, turns: impl Iterator<Item = bool>) -> Vec<Self> {
        let mut now = Self { run: run.clone(), done: 0, has_moved: false, is_running: false };
        let mut all = vec![now.clone()];
        for is_running in turns.chain([false]) {
            now.done += usize::from(now.is_running);
            (now.has_moved, now.is_running) = (now.is_running, is_running);
            all.push(now.clone());
        }
        all
    }

    pub(crate) fn function(&self) -> &Function {
        &self.run.function
    }

    pub(crate) fn wave(&self) -> &Wave {
        &self.run.wave
    }

    pub(crate) fn past(&self) -> &[WaveStep] {
        &self.wave().steps[..self.done]
    }

    pub(crate) fn current(&self) -> Option<&WaveStep> {
        self.wave().steps.get(self.done).filter(|_| self.is_running)
    }

    /// The step whose threads have just left their block.
    pub(crate) fn previous(&self) -> Option<&WaveStep> {
        self.past().last().filter(|_| self.has_moved)
    }

    /// All threads that have not ended, the latest to have moved first.
    fn parties(&self) -> Vec<Party> {
        let (mut parties, mut unseen) = (Vec::new(), self.wave().threads);
        for (age, step) in self.past().iter().rev().enumerate() {
            if unseen.is_empty() {
                break;
            }
            let ways = self.ways(step).into_iter().map(|(block, threads)| Party {
                threads: threads & unseen,
                block,
                has_waited: age > 0,
            });
            parties.extend(ways.filter(|party| !party.threads.is_empty()));
            unseen = unseen - step.threads;
        }
        let entry = self.function().entry().filter(|_| !unseen.is_empty());
        parties.extend(entry.map(|block| Party { threads: unseen, block, has_waited: false }));
        parties
    }

    /// The blocks that a step's threads go to.
    pub(crate) fn ways(&self, step: &WaveStep) -> Vec<(BlockId, Threads)> {
        let target = |&(edge, threads)| Some((self.function().target(edge)?, threads));
        by_block(step.left.iter().filter_map(target))
    }

    /// Those that make up the current step's threads. With more than one, it is a join.
    pub(crate) fn joiners(&self) -> Vec<Party> {
        let running = self.running();
        let mut parties = self.parties();
        parties.retain(|party| !(party.threads & running).is_empty());
        parties
    }

    pub(crate) fn running(&self) -> Threads {
        self.current().map(|step| step.threads).unwrap_or_default()
    }

    pub(crate) fn waiting(&self) -> Vec<(BlockId, Threads)> {
        let waiting = self.parties().into_iter().map(|it| (it.block, it.threads - self.running()));
        by_block(waiting.filter(|(_, threads)| !threads.is_empty()))
    }

    /// A barrier of the current step, by preference one that some threads miss.
    pub(crate) fn barrier(&self) -> Option<&Meeting> {
        let barriers = self.current()?.meetings.iter().filter(|it| it.is_barrier);
        barriers.min_by_key(|it| it.threads.len())
    }

    pub(crate) fn is_missed(&self, meeting: &Meeting) -> bool {
        meeting.is_barrier && meeting.threads != self.wave().threads
    }
}

fn by_block(all: impl Iterator<Item = (BlockId, Threads)>) -> Vec<(BlockId, Threads)> {
    let mut merged: Vec<(BlockId, Threads)> = Vec::new();
    for (block, threads) in all {
        match merged.iter_mut().find(|known| known.0 == block) {
            Some(known) => known.1 |= threads,
            None => merged.push((block, threads)),
        }
    }
    merged
}
