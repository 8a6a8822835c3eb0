//! Whether a signal has asked the process to save its work and stop.
//!
//! Anything that can take long looks at this one flag, however deep it is: a game, a search, a wait for another program.
//! Only the commands that have something to save listen for signals, so for all others it is never set.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// How long a wait may last between two looks at the flag.
pub const POLL: Duration = Duration::from_millis(50);

pub static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

#[inline]
pub fn is_requested() -> bool {
    FLAG.load(Ordering::Relaxed)
}

/// Whether a stop was requested at least this long before, as far as calls to this have seen.
#[inline]
pub fn has_waited(time: Duration) -> bool {
    static FIRST_SEEN: LazyLock<Instant> = LazyLock::new(Instant::now);
    is_requested() && FIRST_SEEN.elapsed() >= time
}

/// An error once a stop has been requested.
#[inline]
pub fn check() -> Result<()> {
    if is_requested() {
        Err(Error::stopped())
    } else {
        Ok(())
    }
}

/// `None` in place of the error of work that a stop may have cut short.
pub fn unless_stopped<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(_) if is_requested() => Ok(None),
        result => result.map(Some),
    }
}
