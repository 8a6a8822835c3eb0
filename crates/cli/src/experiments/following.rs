//! Keeping an experiment's page up to date while it runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use tdlab_core::{Result, fault};
use tdlab_report::{PAGE, Report, is_reloading};

use crate::terminal::output::say;

const SHORTEST_PAUSE: Duration = Duration::from_secs(3);
/// A large experiment's page is written less often, so that it takes this share of a core at most.
const SHARE_OF_A_CORE: f64 = 0.05;

pub struct Follower<'a> {
    folder: [PathBuf; 1],
    plots: PathBuf,
    metric: Option<&'a str>,
    /// Until the next page is due.
    pub pause: Duration,
    pub has_written: bool,
}

impl<'a> Follower<'a> {
    pub fn new(folder: &Path, plots: &Path, metric: Option<&'a str>) -> Self {
        Self {
            folder: [folder.into()],
            plots: plots.into(),
            metric,
            pause: SHORTEST_PAUSE,
            has_written: false,
        }
    }

    pub fn say_where(&self) {
        say(format!(
            "The curves so far will be in {}",
            self.plots.join(PAGE).display()
        ));
    }

    fn write(&self, refresh: Option<Duration>) -> Result<()> {
        Report::so_far(&self.folder, self.metric)?.save_page(&self.plots, refresh)
    }

    /// Writes a page that reloads itself.
    pub fn refresh(&mut self) -> Result<()> {
        let clock = Instant::now();
        let written = self.write(Some(self.pause));
        self.pause = clock.elapsed().div_f64(SHARE_OF_A_CORE).max(SHORTEST_PAUSE);
        self.has_written |= written.is_ok();
        written
    }

    /// Does `work`, and refreshes the page meanwhile.
    pub fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (working, ending) = channel::<()>();
        let follow = move || {
            while ending.recv_timeout(self.pause) == Err(RecvTimeoutError::Timeout) {
                // The training matters more. The report at its end says what is wrong, if anything
                // still is.
                fault::catch_all(|cause| cause, || self.refresh()).ok();
            }
        };
        std::thread::scope(|scope| {
            std::thread::Builder::new().spawn_scoped(scope, follow).ok();
            let done = work();
            drop(working);
            done
        })
    }
}

/// If no report has taken the page's place, tries to leave one that no longer reloads itself.
impl Drop for Follower<'_> {
    fn drop(&mut self) {
        let page = || fs::read_to_string(self.plots.join(PAGE));
        if self.has_written && page().is_ok_and(|page| is_reloading(&page)) {
            fault::catch_all(|cause| cause, || self.write(None)).ok();
        }
    }
}
