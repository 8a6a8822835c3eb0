//! Work on another thread, so that the window never waits.

use std::any::Any;
use std::marker::PhantomData;
use std::thread::{self, JoinHandle};

use tdlab_core::{Error, Result, fault};

/// The result's type is erased, so that the code for threads is compiled once.
type AnyResult = Result<Box<dyn Any + Send>>;

/// A result that is on its way, or nothing. Replacing one abandons its work.
pub struct Background<T>(Option<JoinHandle<AnyResult>>, PhantomData<fn() -> T>);

impl<T> Default for Background<T> {
    fn default() -> Self {
        Self(None, PhantomData)
    }
}

fn start(work: Box<dyn FnOnce() -> AnyResult + Send>) -> JoinHandle<AnyResult> {
    thread::spawn(|| fault::catch(work))
}

fn finish(thread: JoinHandle<AnyResult>) -> AnyResult {
    let crashed = |_| Error::Failed("a background task crashed".into());
    thread.join().map_err(crashed)?
}

impl<T: Send + 'static> Background<T> {
    pub fn spawn(work: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        Self(Some(start(Box::new(|| Ok(Box::new(work()?))))), PhantomData)
    }

    pub fn is_busy(&self) -> bool {
        self.0.is_some()
    }

    /// The result, once, if it has come.
    pub fn poll(&mut self) -> Result<Option<T>> {
        match &self.0 {
            Some(thread) if thread.is_finished() => self.wait(),
            _ => Ok(None),
        }
    }

    pub fn wait(&mut self) -> Result<Option<T>> {
        let Some(thread) = self.0.take() else {
            return Ok(None);
        };
        Ok(Some(*finish(thread)?.downcast().expect("its own type")))
    }
}
