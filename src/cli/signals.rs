//! Stopping at a signal, with nothing lost.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use tdlab_core::{Error, Result};

/// The first Ctrl-C or SIGTERM asks the work to save and stop. A second Ctrl-C ends the process at once.
pub fn stop_on_signals() -> Result<Arc<AtomicBool>> {
    let stop = tdlab_core::stop::FLAG.clone();
    flag::register_conditional_shutdown(SIGINT, 1, stop.clone())
        .and_then(|_| flag::register(SIGINT, stop.clone()))
        .and_then(|_| flag::register(SIGTERM, stop.clone()))
        .map_err(|cause| Error::Failed(format!("cannot listen for signals: {cause}")))?;
    Ok(stop)
}
