//! Threads with a known amount of stack. The main thread's is up to the system, or on Windows to `build.rs`.

use std::thread::Builder;

/// Several times what the limits on nesting can use. Only the part that is used takes memory.
const STACK_BYTES: usize = 16 << 20;

/// For any thread that works on the user's input.
pub(in crate::host) fn worker() -> Builder {
    Builder::new().stack_size(STACK_BYTES)
}

/// Waits for a [`worker`] to do the work. The error is that no thread could be started.
pub(crate) fn on_worker<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let result = worker().spawn_scoped(scope, work)?.join();
        Ok(result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Does `work`, and `beside` meanwhile if a thread can be started for it. Waits for both.
pub(crate) fn alongside<T>(beside: impl FnOnce() + Send, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        Builder::new().spawn_scoped(scope, beside).ok();
        work()
    })
}
