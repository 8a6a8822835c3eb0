//! What has gone wrong on the GPU. Runs share it, so this is kept for all of them to see.

use std::panic;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use tdlab_core::{Error, Result};

static FAILURES: Mutex<Vec<String>> = Mutex::new(Vec::new());
static LOSS: OnceLock<String> = OnceLock::new();

pub(super) fn watch(device: &wgpu::Device) {
    device.on_uncaptured_error(Arc::new(|error| note(&error.to_string())));
    device.set_device_lost_callback(|_, cause| give_up(&format!("its driver says: {cause}")));
    // wgpu and CubeCL panic when they touch a lost device. The loss is all that there is to tell.
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if LOSS.get().is_none() {
            usual(panic);
        }
    }));
}

/// Keeps the message up to its first backtrace, on one line. The same cause follows for every
/// launch that failed.
pub(super) fn note(message: &str) {
    let first_cause = message.split("Backtrace").next().unwrap_or(message);
    let cause = first_cause.split_whitespace().collect::<Vec<_>>().join(" ");
    locked().push(format!("the wgpu device could not do its work: {cause}"));
}

/// From now on, this process trusts the GPU with nothing.
pub(super) fn give_up(cause: &str) {
    LOSS.get_or_init(|| format!("the GPU was lost ({cause})"));
}

/// How many failures there have been so far.
pub fn count() -> usize {
    locked().len()
}

/// An error if the GPU is lost, or if it has had more failures than these.
pub fn check_since(earlier: usize) -> Result<()> {
    let cause = LOSS.get().cloned();
    match cause.or_else(|| locked().get(earlier).cloned()) {
        Some(cause) => Err(Error::Failed(cause)),
        None => Ok(()),
    }
}

pub fn check_for_loss() -> Result<()> {
    check_since(usize::MAX)
}

fn locked() -> MutexGuard<'static, Vec<String>> {
    FAILURES.lock().unwrap_or_else(PoisonError::into_inner)
}
