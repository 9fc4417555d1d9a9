//! The only place that starts threads for work.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::scheduling::{Priority, Processors, core_count};
use crate::model::float_mode;
use crate::model::progress::REPORT_EVERY;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A context's helper threads, started on first use.
///
/// Threads do not survive `fork`, so the helpers belong to one process id, and a child process hangs its own on `next`.
pub struct Pool {
    /// 0 means one for each core that the process may use.
    threads: usize,
    process: u32,
    state: Mutex<State>,
    next: OnceLock<Box<Pool>>,
}

#[derive(Default)]
struct State {
    /// The count of cores, and the processors that it was made for.
    cores: Option<(Processors, usize)>,
    helpers: Option<Arc<Helpers>>,
}

impl Pool {
    pub fn new(threads: usize) -> Self {
        Self { threads, process: std::process::id(), state: Mutex::default(), next: OnceLock::new() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        match self.process == std::process::id() {
            true => lock(&self.state),
            false => self.next.get_or_init(|| Box::new(Self::new(self.threads))).state(),
        }
    }

    /// The calling one included.
    pub fn threads(&self) -> usize {
        if self.threads > 0 {
            return self.threads;
        }
        let (processors, mut state) = (Processors::of_main_thread(), self.state());
        state.cores.take_if(|cores| cores.0 != processors);
        state.cores.get_or_insert_with(|| (processors, core_count())).1
    }

    /// Runs `own` on this thread, and `shared` on as many of `count` helpers as come free before `own` ends.
    ///
    /// It then waits for those alone, calling `waiting` now and then. A panic on any thread resumes here after that.
    pub fn share(&self, count: usize, shared: &(dyn Fn() + Sync), own: impl FnOnce(), mut waiting: impl FnMut()) {
        let helpers = self.helpers();
        // SAFETY: a helper uses the reference only while it counts as `working`. The offer is withdrawn, and that count
        // is 0, before this function returns or unwinds.
        let work = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(shared) };
        let offer = Arc::new(Offer {
            terms: Mutex::new(Terms { work: Some(work), working: 0, panic: None }),
            left: Condvar::new(),
        });
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            for pool in std::iter::repeat_n(&helpers.pool, count).flatten() {
                let offer = offer.clone();
                pool.spawn(move || offer.take_up());
            }
            own();
            offer.withdraw(&mut waiting);
        }));
        offer.withdraw(&mut || ());
        if let Some(payload) = outcome.err().or_else(|| lock(&offer.terms).panic.take()) {
            panic::resume_unwind(payload);
        }
    }

    /// They are replaced when the main thread's settings have changed, or when this caller can start better ones.
    fn helpers(&self) -> Arc<Helpers> {
        let wanted = Settings {
            count: self.threads() - 1,
            processors: Processors::of_main_thread(),
            priority: Priority::of_main_thread(),
        };
        let mut state = self.state();
        let _replaced = state.helpers.take_if(|helpers| !helpers.serve(&wanted));
        state.helpers.get_or_insert_with(|| Arc::new(Helpers::start(wanted))).clone()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            // In a forked child the threads are gone, and their locks may be held for ever.
            std::mem::forget(std::mem::take(&mut self.state));
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Settings {
    count: usize,
    processors: Processors,
    priority: Priority,
}

struct Helpers {
    wanted: Settings,
    /// That of the thread that started them, which they may have been unable to rise above.
    inherited: Priority,
    /// `None` where the system refuses more threads: the calling thread then does all the work.
    pool: Option<ThreadPool>,
    handles: Vec<JoinHandle<()>>,
}

impl Helpers {
    fn start(wanted: Settings) -> Self {
        let mut handles = Vec::new();
        let builder = ThreadPoolBuilder::new().num_threads(wanted.count.max(1)).spawn_handler(|helper| {
            handles.push(std::thread::Builder::new().name("medvox".into()).spawn(move || {
                wanted.processors.adopt();
                wanted.priority.adopt();
                float_mode::reset();
                helper.run();
            })?);
            Ok(())
        });
        let pool = builder.build().ok();
        Self { wanted, inherited: Priority::of_this_thread(), pool, handles }
    }

    fn serve(&self, wanted: &Settings) -> bool {
        self.wanted == *wanted && (self.inherited <= wanted.priority || self.inherited <= Priority::of_this_thread())
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        self.pool = None;
        self.handles.drain(..).for_each(|handle| drop(handle.join()));
    }
}

/// Work that helpers may join. One that is busy with another call finds it withdrawn, and nobody has waited for it.
struct Offer {
    terms: Mutex<Terms>,
    left: Condvar,
}

struct Terms {
    work: Option<&'static (dyn Fn() + Sync)>,
    working: usize,
    panic: Option<Box<dyn Any + Send>>,
}

impl Offer {
    fn take_up(&self) {
        let mut terms = lock(&self.terms);
        let Some(work) = terms.work else { return };
        terms.working += 1;
        drop(terms);
        let outcome = panic::catch_unwind(AssertUnwindSafe(work));
        let mut terms = lock(&self.terms);
        terms.working -= 1;
        terms.panic = terms.panic.take().or(outcome.err());
        self.left.notify_one();
    }

    /// Returns once no helper is at the work.
    fn withdraw(&self, waiting: &mut dyn FnMut()) {
        loop {
            let mut terms = lock(&self.terms);
            terms.work = None;
            let waited = self.left.wait_timeout_while(terms, REPORT_EVERY, |terms| terms.working > 0);
            if waited.unwrap_or_else(PoisonError::into_inner).0.working == 0 {
                return;
            }
            waiting();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_call_does_not_wait_for_a_helper_that_is_busy_with_another() {
        let (pool, busy, released) = (Pool::new(2), Barrier::new(2), Barrier::new(2));
        let long_work = || {
            busy.wait();
            released.wait();
        };
        let short_call = || {
            busy.wait();
            pool.share(1, &|| panic!("the offer was withdrawn"), || (), || ());
            released.wait();
        };
        pool.share(1, &long_work, short_call, || ());
    }
}
