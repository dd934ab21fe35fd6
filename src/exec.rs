//! The threads, cancellation and progress of one call.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Waking a thread costs about as much as this many simple operations.
const COST_PER_THREAD: usize = 50_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub stage: &'static str,
    pub done: usize,
    /// Zero where the amount of work is not known beforehand.
    pub total: usize,
}

/// Hears of progress on the calling thread, and returns whether to go on.
pub type Watcher<'a> = &'a (dyn Fn(Progress) -> bool + Sync);

pub struct Context<'a> {
    threads: usize,
    watcher: Watcher<'a>,
    caller: ThreadId,
    last_poll: Mutex<Instant>,
    cancelled: AtomicBool,
    stage: Mutex<(&'static str, usize)>,
    done: AtomicUsize,
}

impl<'a> Context<'a> {
    pub fn new(threads: usize) -> Self {
        Self::watched(threads, &|_| true)
    }

    pub fn watched(threads: usize, watcher: Watcher<'a>) -> Self {
        Self {
            threads: threads.max(1),
            watcher,
            caller: thread::current().id(),
            last_poll: Mutex::new(Instant::now()),
            cancelled: AtomicBool::new(false),
            stage: Mutex::default(),
            done: AtomicUsize::new(0),
        }
    }

    /// How many threads a job of about `cost` simple operations deserves.
    pub fn threads_for(&self, cost: usize) -> usize {
        (cost / COST_PER_THREAD).clamp(1, self.threads)
    }

    pub fn begin(&self, stage: &'static str, total: usize) {
        *self.stage.lock().unwrap() = (stage, total);
        self.done.store(0, Relaxed);
    }

    pub fn progress(&self) -> Progress {
        let (stage, total) = *self.stage.lock().unwrap();
        Progress { stage, done: self.done.load(Relaxed), total }
    }

    /// Counts finished work of the current stage, and fails if the call was cancelled.
    pub fn advance(&self, work: usize) -> Result<()> {
        self.done.fetch_add(work, Relaxed);
        self.check()
    }

    /// Fails if the call was cancelled. Long loops call this once a block.
    pub fn check(&self) -> Result<()> {
        if thread::current().id() == self.caller && !self.cancelled.load(Relaxed) {
            let mut last_poll = self.last_poll.lock().unwrap();
            if last_poll.elapsed() >= POLL_INTERVAL {
                self.cancelled.store(!(self.watcher)(self.progress()), Relaxed);
                *last_poll = Instant::now();
            }
        }
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Runs `work` on every task. The results, or the first error, come in the tasks' order.
    pub fn map<T: Send, R: Send>(
        &self,
        cost: usize,
        tasks: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.map_with(cost, tasks, || (), |(), task| work(task))
    }

    /// As [`Self::map`], with one `scratch` value for each thread.
    pub fn map_with<T: Send, R: Send, S>(
        &self,
        cost: usize,
        tasks: impl IntoIterator<Item = T>,
        scratch: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let tasks: Vec<T> = tasks.into_iter().collect();
        let mut results: Vec<Option<Result<R>>> = tasks.iter().map(|_| None).collect();
        let threads = self.threads_for(cost).min(tasks.len());
        let queue = Mutex::new(tasks.into_iter().zip(&mut results));
        let next = || queue.lock().unwrap().next();
        self.on_threads(threads, &|| {
            let mut scratch = scratch();
            while let Some((task, slot)) = next() {
                if slot.insert(self.check().and_then(|()| work(&mut scratch, task))).is_err() {
                    queue.lock().unwrap().by_ref().for_each(drop);
                }
            }
        });
        drop(queue);
        results.into_iter().flatten().collect()
    }

    /// Runs `job` on this thread and on helpers, and keeps polling until they all return.
    fn on_threads(&self, threads: usize, job: &(dyn Fn() + Sync)) {
        let parallel = threads > 1 && thread::current().id() == self.caller;
        let Some(pool) = parallel.then(|| helper_pool(self.threads - 1)).flatten() else {
            return job();
        };
        pool.in_place_scope(|scope| {
            let (running, finished) = mpsc::channel::<()>();
            for running in std::iter::repeat_n(running, threads - 1) {
                scope.spawn(move |_| {
                    job();
                    drop(running);
                });
            }
            job();
            while finished.recv_timeout(POLL_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                // The helpers see a cancellation at their next check, and report it.
                let _ = self.check();
            }
        });
    }
}

/// The calling thread's own pool. Rayon's global one would hang in a forked child.
fn helper_pool(helpers: usize) -> Option<Rc<ThreadPool>> {
    struct Cached {
        process: u32,
        pool: Rc<ThreadPool>,
    }
    impl Drop for Cached {
        fn drop(&mut self) {
            // A forked child has none of these threads, and their locks may be held.
            if self.process != std::process::id() {
                std::mem::forget(Rc::clone(&self.pool));
            }
        }
    }
    thread_local!(static CACHED: RefCell<Option<Cached>> = const { RefCell::new(None) });

    CACHED.with_borrow_mut(|cached| {
        let process = std::process::id();
        let fits = |c: &Cached| c.process == process && c.pool.current_num_threads() == helpers;
        if !cached.as_ref().is_some_and(fits) {
            let pool = Rc::new(ThreadPoolBuilder::new().num_threads(helpers).build().ok()?);
            *cached = Some(Cached { process, pool });
        }
        cached.as_ref().map(|c| Rc::clone(&c.pool))
    })
}

/// Cuts a range into consecutive blocks of `size`; the last may be shorter.
pub fn blocks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let (end, size) = (range.end, size.max(1));
    range.step_by(size).map(move |start| start..end.min(start + size))
}

/// Cuts a slice into consecutive parts of the given lengths.
pub fn split<T>(
    mut items: &mut [T],
    lengths: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lengths.into_iter().map(move |len| items.split_off_mut(..len).expect("the lengths fit"))
}

/// Turns `parts[i][j]` into `parts[j][i]`, to hand each task its piece of every output.
pub fn regroup<T>(parts: impl IntoIterator<Item = impl IntoIterator<Item = T>>) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for part in parts {
        for (j, item) in part.into_iter().enumerate() {
            if j == groups.len() {
                groups.push(Vec::new());
            }
            groups[j].push(item);
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_the_tasks() {
        let squares = Context::new(3).map(usize::MAX, 0..1000, |i| Ok(i * i));
        assert_eq!(squares, Ok((0..1000).map(|i| i * i).collect()));
    }

    #[test]
    fn the_earliest_error_wins() {
        let fail_from_seven = |i| if i < 7 { Ok(()) } else { Err(Error::Invalid(format!("{i}"))) };
        let result = Context::new(3).map(usize::MAX, 0..1000, fail_from_seven);
        assert_eq!(result, Err(Error::Invalid("7".into())));
    }

    #[test]
    fn the_watcher_stops_endless_work() {
        let ctx = Context::watched(2, &|_| false);
        let endless = |_| -> Result<()> {
            loop {
                ctx.check()?;
            }
        };
        assert_eq!(ctx.map(usize::MAX, 0..4, endless), Err(Error::Cancelled));
    }
}
