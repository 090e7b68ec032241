//! Runs several threads of a GPU function together, and judges two versions by such runs.

mod exchange;
mod group;
mod judge;
mod kernel;
mod lockstep;
mod order;
mod playback;
mod probe;
mod record;
mod role;
mod search;
mod threads;
mod watch;
mod wording;

pub(crate) use exchange::Member;
pub(crate) use group::{Group, Seat};
pub(crate) use kernel::Kernel;
pub(crate) use order::Order;
pub use playback::{Fate, Meeting, Values, Wave, WaveStep, lively, waves};
pub use probe::parts_at_a_barrier;
pub(crate) use role::Role;
pub(crate) use search::search;
pub(crate) use threads::Company;
pub use threads::{DEFAULT_THREADS, MAX_THREADS, Threads};
pub(crate) use watch::Watch;
