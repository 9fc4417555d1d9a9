//! Shares a call's work among threads. The calling thread works too, and alone reports progress.

use std::ops::Range;
use std::sync::Mutex;

use super::pool::{Pool, lock};
use crate::model::{Error, Progress, Result, Stage, alloc};

/// The threads of one call. Items go to whichever thread is free, so a result must not depend on who got which.
#[derive(Clone, Copy)]
pub struct Workers<'a> {
    pool: &'a Pool,
    threads: usize,
    /// The part of the call's progress that they cover.
    pub progress: Stage<'a>,
}

struct Queue<I> {
    items: I,
    taken: usize,
    /// The failure of the earliest item, so that the message does not depend on timing.
    failure: Option<(usize, Error)>,
}

/// `0..length` in consecutive ranges of `size`.
pub fn ranges(length: usize, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> + Send + Clone {
    (0..length).step_by(size).map(move |start| start..length.min(start.saturating_add(size)))
}

impl<'a> Workers<'a> {
    pub fn new(pool: &'a Pool, progress: &'a Progress<'a>) -> Self {
        Self { pool, threads: pool.threads(), progress: progress.stage() }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// At most `threads`, and at least one. Waking a thread costs about as much as reading 256 KiB.
    pub fn at_most(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, self.threads), ..self }
    }

    /// The same threads, reporting progress in the part `from..to` of this stage.
    pub fn stage(self, from: f64, to: f64) -> Self {
        Self { progress: self.progress.part(from, to), ..self }
    }

    pub fn reporting_to(self, progress: Stage<'a>) -> Self {
        Self { progress, ..self }
    }

    /// Reports a share of this stage from serial code, and fails if the caller cancels.
    pub fn report(&self, share: f64) -> Result<()> {
        self.progress.report(share)
    }

    pub fn for_each<I: Iterator + Send>(&self, items: I, work: impl Fn(I::Item) -> Result<()> + Sync) -> Result<()> {
        self.fold(items, || Ok(()), |(), item| work(item)).map(drop)
    }

    /// The results, in the order of the items.
    pub fn map<I: Iterator + Send, R: Send>(
        &self,
        items: I,
        work: impl Fn(I::Item) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.map_with(items, || Ok(()), |(), item| work(item))
    }

    /// As [`Self::map`], with scratch for each thread.
    pub fn map_with<I: Iterator + Send, S: Send, R: Send>(
        &self,
        items: I,
        scratch: impl Fn() -> Result<S> + Sync,
        work: impl Fn(&mut S, I::Item) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let parts = self.fold(
            items.enumerate(),
            || Ok((scratch()?, Vec::new())),
            |(scratch, results), (index, item)| alloc::push(results, (index, work(scratch, item)?)),
        )?;
        let mut results = alloc::collect(parts.into_iter().flat_map(|part| part.1))?;
        results.sort_unstable_by_key(|result| result.0);
        alloc::collect(results.into_iter().map(|result| result.1))
    }

    /// Each thread that gets an item makes a state with `start`, and works its items into it, in ascending order.
    pub fn fold<I: Iterator + Send, S: Send>(
        &self,
        items: I,
        start: impl Fn() -> Result<S> + Sync,
        work: impl Fn(&mut S, I::Item) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let (least, most) = items.size_hint();
        let queue = Mutex::new(Queue { items, taken: 0, failure: None });
        let states = Mutex::new(Vec::new());
        let drain = |before_item: &mut dyn FnMut(usize) -> Result<()>| {
            let mut state = None;
            loop {
                let mut guard = lock(&queue);
                let Some(item) = guard.failure.is_none().then(|| guard.items.next()).flatten() else { break };
                let index = guard.taken;
                guard.taken += 1;
                drop(guard);
                let outcome = before_item(index).and_then(|()| match &mut state {
                    Some(state) => Ok(state),
                    empty => Ok(empty.insert(start()?)),
                });
                if let Err(error) = outcome.and_then(|state| work(state, item)) {
                    let failure = &mut lock(&queue).failure;
                    if failure.as_ref().is_none_or(|earlier| index < earlier.0) {
                        *failure = Some((index, error));
                    }
                }
            }
            lock(&states).extend(state);
        };
        self.run(most.unwrap_or(usize::MAX), most.unwrap_or(least), &drain)?;
        let failure = lock(&queue).failure.take();
        failure.map_or_else(|| Ok(std::mem::take(&mut *lock(&states))), |(_, error)| Err(error))
    }

    /// Runs `drain` on up to `threads` threads. A panic on any of them resumes here once all have stopped.
    fn run(&self, threads: usize, items: usize, drain: &Drain) -> Result<()> {
        self.report(0.0)?;
        let own = || drain(&mut |index| self.progress.report_if_due(index as f64 / items.max(index + 1) as f64));
        let mut outcome = Ok(());
        match threads.min(self.threads) {
            0 | 1 => own(),
            threads => self.pool.share(threads - 1, &|| drain(&mut |_| Ok(())), own, || {
                outcome = self.progress.report_if_due(0.0);
            }),
        }
        outcome
    }
}

type Drain<'a> = dyn Fn(&mut dyn FnMut(usize) -> Result<()>) + Sync + 'a;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error;

    #[test]
    fn map_keeps_the_order_and_reports_the_earliest_failure() {
        let (pool, progress) = (Pool::new(5), Progress::default());
        let workers = Workers::new(&pool, &progress);
        assert_eq!(workers.map(0..1000, |i| Ok(i * 2)).unwrap(), (0..1000).map(|i| i * 2).collect::<Vec<_>>());
        let failed = workers.for_each(0..1000, |i| if i >= 400 { Err(error!(Argument, "{i}")) } else { Ok(()) });
        assert_eq!(failed.unwrap_err().message, "400");
    }
}
