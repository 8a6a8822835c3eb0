//! Work on another thread, so that the window never waits.

use std::thread;
use std::thread::JoinHandle;

use tdlab_core::{Error, Result, fault};

/// A result that is on its way, or nothing. Replacing a task abandons its work.
pub struct Task<T>(Option<JoinHandle<Result<T>>>);

impl<T> Default for Task<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Task<T> {
    pub fn spawn(work: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        Self(Some(thread::spawn(|| fault::catch(work))))
    }

    pub fn is_busy(&self) -> bool {
        self.0.is_some()
    }

    /// The result, once, if it has come.
    pub fn poll(&mut self) -> Option<Result<T>> {
        if self.0.as_ref()?.is_finished() {
            self.wait()
        } else {
            None
        }
    }

    pub fn wait(&mut self) -> Option<Result<T>> {
        Some(
            self.0
                .take()?
                .join()
                .unwrap_or_else(|_| Err(Error::Failed("a background task crashed".into()))),
        )
    }
}
