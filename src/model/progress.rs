//! The caller's progress callback. It is not `Sync`, so it stays on the calling thread.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::{Result, alloc, float_mode};
use crate::ensure;

pub const REPORT_EVERY: Duration = Duration::from_millis(20);
/// Serial code looks at the clock after so many items.
pub const ITEMS_PER_LOOK: usize = 1 << 16;

#[derive(Default)]
pub struct Progress<'a> {
    /// Takes the share done, and returns whether to go on.
    callback: Option<Box<dyn Fn(f64) -> bool + 'a>>,
    done: Cell<f64>,
    reported_at: Cell<Option<Instant>>,
    cancelled: Cell<bool>,
}

impl<'a> Progress<'a> {
    pub fn new(callback: impl Fn(f64) -> bool + 'a) -> Self {
        Self { callback: Some(Box::new(callback)), ..Self::default() }
    }

    pub fn is_watched(&self) -> bool {
        self.callback.is_some()
    }

    /// Reports a share in 0..=1, never less than the last one, and fails once the caller has cancelled.
    pub fn report(&self, share: f64) -> Result<()> {
        if let Some(callback) = self.callback.as_ref().filter(|_| !self.cancelled.get()) {
            self.done.set(share.min(1.0).max(self.done.get()));
            self.cancelled.set(!callback(self.done.get()));
            float_mode::reset();
            self.reported_at.set(Some(Instant::now()));
        }
        ensure!(!self.cancelled.get(), Cancelled, "the progress callback cancelled the call");
        Ok(())
    }

    /// The last step of every call: one that succeeds ends at 1.
    pub fn ending<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.and_then(|value| self.report(1.0).map(|()| value))
    }

    /// The whole call.
    pub fn stage(&'a self) -> Stage<'a> {
        Stage { progress: self, span: (0.0, 1.0) }
    }
}

/// A part of a call, whose own progress runs from 0 to 1.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    progress: &'a Progress<'a>,
    span: (f64, f64),
}

impl Stage<'_> {
    pub fn is_watched(&self) -> bool {
        self.progress.is_watched()
    }

    pub fn part(self, from: f64, to: f64) -> Self {
        Self { span: (self.overall(from), self.overall(to)), ..self }
    }

    /// The part for the items `from..to` of `count`.
    pub fn items(self, from: usize, to: usize, count: usize) -> Self {
        self.part(from as f64 / count.max(1) as f64, to as f64 / count.max(1) as f64)
    }

    fn overall(&self, share: f64) -> f64 {
        self.span.0 + share * (self.span.1 - self.span.0)
    }

    /// Fails if the caller cancels.
    pub fn report(&self, share: f64) -> Result<()> {
        self.progress.report(self.overall(share))
    }

    /// As `report`, unless the last one was a moment ago.
    pub fn report_if_due(&self, share: f64) -> Result<()> {
        let Progress { reported_at, cancelled, .. } = self.progress;
        let is_due = || cancelled.get() || reported_at.get().is_none_or(|time| time.elapsed() >= REPORT_EVERY);
        if self.is_watched() && is_due() { self.report(share) } else { Ok(()) }
    }

    /// Call it for item `index` of `count` in a tight loop.
    #[inline]
    pub fn passing(&self, index: usize, count: usize) -> Result<()> {
        match (index + 1) % ITEMS_PER_LOOK {
            0 => self.report_if_due(index as f64 / count as f64),
            _ => Ok(()),
        }
    }

    /// As `alloc::collect`, for at most `count` items. It has room for that many.
    pub fn collect<T>(&self, count: usize, mut items: impl Iterator<Item = T>) -> Result<Vec<T>> {
        let mut collected = alloc::with_capacity(count)?;
        loop {
            let before = collected.len();
            collected.extend(items.by_ref().take(ITEMS_PER_LOOK));
            if collected.len() - before < ITEMS_PER_LOOK {
                return Ok(collected);
            }
            self.report_if_due(collected.len() as f64 / count as f64)?;
        }
    }
}
