//! Spreads work on a module's functions over the processor's cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::native::threads;

/// Like `map`, and in the same order. Where there are no threads, the caller does all the work.
pub(crate) fn map_in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_items = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let cores = thread::available_parallelism().map_or(1, usize::from).min(items.len());
    let mut results = thread::scope(|scope| {
        let spawn = |_| threads::worker().spawn_scoped(scope, take_items).ok();
        let helpers: Vec<_> = (1..cores).filter_map(spawn).collect();
        let mut results = take_items();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Marks a place in long work where the window may take a turn. With threads, it needs none.
pub(crate) fn give_way() {}
