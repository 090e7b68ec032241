//! Small tools that several crates share. None of them knows IR, graphs or pictures.

mod count;
mod lists;
mod memo;
mod recent;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use count::count;
pub use lists::Lists;
pub use memo::Memo;
pub use recent::Recent;

/// Locks something, such as a cache, that is still sound after a panic elsewhere.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
