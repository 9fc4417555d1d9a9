//! Where helper threads may run, and at what priority: as the process's main thread does, whichever thread starts them.
//!
//! On Linux both belong to a thread, and a new one inherits them. On Windows a new thread gets those of the process.

pub use system::{Priority, Processors};

/// One for each core that the process may use.
pub fn core_count() -> usize {
    let count = || std::thread::available_parallelism().map_or(1, usize::from);
    let wanted = Processors::of_main_thread();
    if wanted == Processors::of_this_thread() {
        return count();
    }
    // The standard library also knows a container's limits, but answers only for the thread that asks.
    let asker = std::thread::Builder::new().spawn(move || {
        wanted.adopt();
        count()
    });
    asker.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(count)
}

#[cfg(target_os = "linux")]
mod system {
    const THIS_THREAD: libc::pid_t = 0;

    fn main_thread() -> libc::pid_t {
        std::process::id() as libc::pid_t
    }

    /// A bit for each. None is set if the system does not say.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Processors([u64; 16]);

    impl Processors {
        pub fn of_main_thread() -> Self {
            Self::of(main_thread())
        }

        pub fn of_this_thread() -> Self {
            Self::of(THIS_THREAD)
        }

        fn of(thread: libc::pid_t) -> Self {
            let mut mask = [0; 16];
            // SAFETY: the size is that of `mask`.
            unsafe { libc::sched_getaffinity(thread, size_of_val(&mask), mask.as_mut_ptr().cast()) };
            Self(mask)
        }

        pub fn adopt(&self) {
            // SAFETY: the size is that of the mask. An empty one is refused, which changes nothing.
            unsafe { libc::sched_setaffinity(THIS_THREAD, size_of_val(&self.0), self.0.as_ptr().cast()) };
        }
    }

    /// The greater yields more to other threads.
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Priority {
        only_when_idle: bool,
        nice: i32,
    }

    impl Priority {
        pub fn of_main_thread() -> Self {
            Self::of(main_thread())
        }

        pub fn of_this_thread() -> Self {
            Self::of(THIS_THREAD)
        }

        fn of(thread: libc::pid_t) -> Self {
            // SAFETY: neither call takes a pointer.
            let (policy, nice) =
                unsafe { (libc::sched_getscheduler(thread), libc::getpriority(libc::PRIO_PROCESS, thread as _)) };
            Self { only_when_idle: policy == libc::SCHED_IDLE, nice }
        }

        /// A helper is never a real-time thread. Without privileges, it cannot rise above the thread that started it.
        pub fn adopt(&self) {
            let policy = if self.only_when_idle { libc::SCHED_IDLE } else { libc::SCHED_OTHER };
            // SAFETY: zeros are a valid `sched_param`, and it outlives the call.
            unsafe {
                libc::sched_setscheduler(THIS_THREAD, policy, &std::mem::zeroed());
                libc::setpriority(libc::PRIO_PROCESS, THIS_THREAD as _, self.nice);
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub struct LeftToTheSystem;

    pub type Priority = LeftToTheSystem;
    pub type Processors = LeftToTheSystem;

    impl LeftToTheSystem {
        pub fn of_main_thread() -> Self {
            Self
        }

        pub fn of_this_thread() -> Self {
            Self
        }

        pub fn adopt(&self) {}
    }
}
