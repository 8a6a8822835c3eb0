//! Stopping at a signal, with nothing lost.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use tdlab_core::{Error, Result, stop};

/// The first Ctrl-C or SIGTERM asks the work to save and stop. A second Ctrl-C ends the process at
/// once.
pub fn stop_on_signals() -> Result<()> {
    let stop = stop::Flag::of_this_thread().is_raised;
    flag::register_conditional_shutdown(SIGINT, 1, stop.clone())
        .and_then(|_| flag::register(SIGINT, stop.clone()))
        .and_then(|_| flag::register(SIGTERM, stop.clone()))
        .map_err(|cause| Error::Failed(format!("cannot listen for signals: {cause}")))?;
    Ok(())
}
