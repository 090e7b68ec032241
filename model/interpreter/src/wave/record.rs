//! What a wave leaves behind.

use cfgscope_analysis::gpu::Scope;
use cfgscope_ir::{BlockId, Edge, Type, ValueId};

use super::watch::Taint;
use super::{Group, Role, Threads, Watch};
use crate::datum::{Address, Datum};
use crate::record::{End, Event, Run};

pub(super) struct WaveRun {
    pub group: Group,
    pub threads: Threads,
    /// By thread, as are the meetings.
    pub runs: Vec<Run>,
    pub meetings: Vec<Vec<Attendance>>,
    /// What ended it early, and in which thread.
    pub stop: Option<(usize, End)>,
    /// The first branch on a tainted value, and how many meetings came before it.
    pub steered: Option<(usize, Taint)>,
    /// The thread and the event of each opaque call with tainted arguments. `None` is the result.
    pub tainted: Vec<(usize, Option<usize>, Taint)>,
    pub watch: Watch,
    /// Kept only for playing.
    pub turns: Vec<Turn>,
    pub executed: usize,
}

/// One thread's part in a convergent call.
#[derive(Clone, Copy)]
pub(super) struct Attendance {
    /// How many meetings the wave had before.
    pub number: usize,
    pub thread: usize,
    pub event: usize,
    pub callee: Address,
    pub role: Role,
    pub threads: Threads,
    pub site: Site,
    /// Whether it may be deleted when nothing uses its result.
    pub is_optional: bool,
}

/// An instruction, with the calls that lead to it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Site {
    pub key: u64,
    pub is_in_cycle: bool,
    pub is_in_irreducible_cycle: bool,
}

/// A block of the function itself, run by some threads together.
pub(super) struct Turn {
    pub block: BlockId,
    pub threads: Threads,
    pub arrived: Vec<(Edge, Threads)>,
    pub left: Vec<(Edge, Threads)>,
    pub waiting: Vec<(BlockId, Threads)>,
    pub values: Vec<Defined>,
    pub meetings: Vec<Attendance>,
}

pub(super) struct Defined {
    pub id: ValueId,
    pub ty: Type,
    pub each: Vec<(usize, Datum)>,
}

impl WaveRun {
    pub(super) fn event(&self, attendance: &Attendance) -> &Event {
        &self.runs[attendance.thread].events[attendance.event]
    }

    pub(super) fn block(&self, attendance: &Attendance) -> Option<BlockId> {
        let visits = &self.runs[attendance.thread].visits;
        Some(visits.get(self.event(attendance).at.visit)?.block)
    }

    /// The meetings of a thread that a pass has to keep.
    pub(super) fn binding(&self, thread: usize) -> impl Iterator<Item = &Attendance> + Clone {
        self.meetings[thread].iter().filter(|it| !it.is_optional)
    }

    /// The first barrier that only some of the threads got to.
    pub(super) fn broken_barrier(&self) -> Option<&Attendance> {
        let barriers =
            self.meetings.iter().flatten().filter(|it| it.role == Role::Barrier(Scope::Group));
        barriers.filter(|it| it.threads != self.threads).min_by_key(|it| it.number)
    }

    pub(super) fn taint_of(&self, thread: usize, event: Option<usize>) -> Option<&Taint> {
        self.tainted.iter().find(|it| (it.0, it.1) == (thread, event)).map(|it| &it.2)
    }
}
