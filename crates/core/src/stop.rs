//! Asking work to save what it has and stop.
//!
//! Anything that can take long asks [`is_requested`], however deep it is: a game, a search, a wait
//! for another program. The answer comes from its thread's [`Flag`]. That is the process's own,
//! which a signal raises, unless the thread has adopted another, as the viewer's training does.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

/// How long a wait may last between two looks at the flag.
pub const POLL: Duration = Duration::from_millis(50);

static OF_THE_PROCESS: LazyLock<Flag> = LazyLock::new(Flag::default);

thread_local! {
    static ADOPTED: OnceCell<Flag> = const { OnceCell::new() };
}

#[derive(Clone, Default)]
pub struct Flag {
    /// A signal's handler sets this.
    pub is_raised: Arc<AtomicBool>,
    first_seen: Arc<OnceLock<Instant>>,
}

impl Flag {
    pub fn of_this_thread() -> Self {
        with_flag(Self::clone)
    }

    /// Makes this the flag of the calling thread, which must be a new one.
    pub fn adopt(&self) {
        ADOPTED.with(|adopted| adopted.set(self.clone()).ok());
    }

    pub fn raise(&self) {
        self.is_raised.store(true, Ordering::Relaxed);
    }
}

#[inline]
fn with_flag<T>(look: impl FnOnce(&Flag) -> T) -> T {
    ADOPTED.with(|adopted| look(adopted.get().unwrap_or(&OF_THE_PROCESS)))
}

#[inline]
pub fn is_requested() -> bool {
    with_flag(|flag| flag.is_raised.load(Ordering::Relaxed))
}

/// Whether a stop was requested at least this long before, as far as calls to this have seen.
#[inline]
pub fn has_waited(time: Duration) -> bool {
    is_requested() && with_flag(|flag| flag.first_seen.get_or_init(Instant::now).elapsed() >= time)
}

/// An error once a stop has been requested.
#[inline]
pub fn check() -> Result<()> {
    if is_requested() {
        return Err(Error::stopped());
    }
    Ok(())
}

/// `None` in place of the error of work that a stop may have cut short.
pub fn unless_stopped<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(_) if is_requested() => Ok(None),
        result => result.map(Some),
    }
}

/// Threads that stop when the calling one does. Idle threads spin, so a pool never has many more
/// than there are cores.
pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    const MOST_FOR_A_CORE: usize = 4;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = threads.min(MOST_FOR_A_CORE * cores);
    let flag = Flag::of_this_thread();
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .start_handler(move |_| flag.adopt());
    pool.build()
        .map_err(|cause| Error::Failed(format!("cannot start {threads} threads: {cause}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_stops_its_thread_and_that_threads_pools_and_no_others() {
        let flag = Flag::default();
        flag.raise();
        let adopter = std::thread::spawn(move || {
            flag.adopt();
            let in_its_pool = thread_pool(2).unwrap().broadcast(|_| is_requested());
            (is_requested(), in_its_pool)
        });
        assert_eq!(adopter.join().unwrap(), (true, vec![true; 2]));
        assert!(!is_requested() && !thread_pool(1).unwrap().install(is_requested));
    }
}
