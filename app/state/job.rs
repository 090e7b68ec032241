//! Slow work that the host does, cached by its inputs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use cfgscope_trace::Progress;

use super::Error;
use crate::host::Host;

/// Asks the window for another frame, from any thread.
pub(crate) type Waker = Arc<dyn Fn() + Send + Sync>;

type Mailbox<T> = Receiver<Result<T, Error>>;

/// Where work is done, and how the window hears that it has ended.
#[derive(Clone)]
pub(crate) struct Workers {
    pub host: Arc<dyn Host>,
    pub waker: Waker,
}

impl Workers {
    pub(super) fn wake(&self) {
        (self.waker)();
    }
}

/// At most one running piece of work, and the key that it was started for.
pub(crate) struct Job<K, T> {
    key: Option<K>,
    running: Option<(Arc<Progress>, Mailbox<T>)>,
}

impl<K, T> Default for Job<K, T> {
    fn default() -> Self {
        Self { key: None, running: None }
    }
}

impl<K, T> Drop for Job<K, T> {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl<K, T> Job<K, T> {
    /// The key of the latest work, whether or not it has finished.
    pub(crate) fn key(&self) -> Option<&K> {
        self.key.as_ref()
    }

    pub(crate) fn progress(&self) -> Option<&Progress> {
        self.running.as_ref().map(|(progress, _)| &**progress)
    }

    pub(crate) fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Asks the work to stop early. What it has by then still arrives.
    pub(crate) fn cancel(&self) {
        if let Some(progress) = self.progress() {
            progress.cancel();
        }
    }

    /// Stops waiting for the work.
    pub(crate) fn abandon(&mut self) {
        self.cancel();
        self.running = None;
    }

    /// Counts the work for this key as done.
    pub(crate) fn skip(&mut self, key: K) {
        self.abandon();
        self.key = Some(key);
    }

    /// The result, once.
    pub(crate) fn poll(&mut self) -> Option<Result<T, Error>> {
        let result = match self.running.as_ref()?.1.try_recv() {
            Ok(result) => result,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(Error::Fault),
        };
        self.running = None;
        Some(result)
    }
}

impl<K, T: Send + 'static> Job<K, T> {
    /// Starts work in place of any that is running.
    pub(crate) fn start(
        &mut self,
        key: K,
        workers: &Workers,
        work: impl FnOnce(&Progress) -> Result<T, Error> + Send + 'static,
    ) {
        self.cancel();
        let (sender, receiver) = channel();
        let (progress, waker) = (Arc::new(workers.host.new_progress()), workers.waker.clone());
        self.key = Some(key);
        self.running = Some((progress.clone(), receiver));
        // If the job cannot be started, the sender is dropped, which `poll` reports.
        workers.host.spawn(Box::new(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&progress)));
            let result =
                if progress.is_interrupted() { Ok(Err(Error::Interrupted)) } else { result };
            // Nobody listens if the work has been replaced since.
            if sender.send(result.unwrap_or(Err(Error::Fault))).is_ok() {
                waker();
            }
        }));
    }
}
