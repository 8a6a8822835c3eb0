//! Starting only as many runs as fit in memory.

use tdlab_core::Result;
use tdlab_learn::footprint::Footprint;
use tdlab_learn::room::{Room, SMALL, THREAD};
use tdlab_learn::{Recipe, room};
use tdlab_net::Device;

use crate::store::folder::RunFolder;

/// A file is written from a copy of the state, by way of its tensors' bytes and then its own.
const COPIES_TO_SAVE: f64 = 3.0;
/// Copies of the state come and go on two threads, and leave gaps in both heaps. Measured, those
/// hold up to this many.
const GAPS: f64 = 6.0;
/// The same for copies of the weights alone.
const GAPS_OF_WEIGHTS: f64 = 16.0;

/// What a run needs, in bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Need {
    /// Without its trainer, which is all that grows with the batch.
    to_start: f64,
    /// At its peak, but for its networks in matches.
    peak: f64,
    /// As much of that as is gaps, and the unused room of lists.
    spare: f64,
    /// For each thread that plays its matches.
    each_thread: f64,
}

impl Need {
    pub fn of(recipe: &Recipe, device: Device) -> Result<Self> {
        let footprint = Footprint::of(recipe, device)?;
        let Footprint { vector, state, .. } = footprint;
        // Beside its trainer's state, the run has the latest copy and the next. A second, narrow
        // trainer shows what the run's code does.
        let gaps = GAPS * state + GAPS_OF_WEIGHTS * vector;
        let to_start = (2.0 + COPIES_TO_SAVE) * state + footprint.narrow_trainer + gaps;
        Ok(Self {
            to_start,
            peak: to_start + footprint.trainer + COPIES_TO_SAVE * footprint.replay,
            spare: footprint.spare + gaps,
            each_thread: vector,
        })
    }

    fn on_threads(self, threads: usize) -> f64 {
        self.peak + threads as f64 * self.each_thread
    }

    /// Refuses a run that has no room to train, measure and save.
    pub fn check(self) -> Result<()> {
        room::require(self.on_threads(1), self.spare)
    }

    /// Refuses to try a stored run's code where there is no room for that.
    pub fn check_without_trainer(self) -> Result<()> {
        room::require(self.to_start, 0.0)
    }

    /// Like [`Need::check`], but only if it has no room even without its trainer. A run that gets
    /// further records its own refusal.
    pub fn check_start(self, folder: &RunFolder) -> Result<()> {
        let saved = folder.resume_path().metadata();
        let saved = saved.map_or(0.0, |file| file.len() as f64);
        room::require(self.to_start.max(COPIES_TO_SAVE * saved), 0.0).or_else(|_| self.check())
    }
}

/// How the threads are shared out.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Sharing {
    pub runs_at_once: usize,
    pub threads_a_run: usize,
}

impl Sharing {
    /// As many runs at once as memory allows, up to `most_runs`, on up to `jobs` threads in all.
    pub fn of(needs: impl Iterator<Item = Need>, most_runs: usize, jobs: usize) -> Self {
        // A run that will be refused gets no further than its start.
        let needs = needs.map(|mut need| {
            if need.check().is_err() {
                need.peak = need.to_start;
                need.each_thread = 0.0;
            }
            need
        });
        match needs.max_by(|a, b| a.peak.total_cmp(&b.peak)) {
            Some(largest) if largest.peak >= SMALL => {
                Self::within(&room::AT_FIRST, largest, most_runs, jobs)
            }
            _ => Self {
                runs_at_once: most_runs,
                threads_a_run: jobs / most_runs,
            },
        }
    }

    fn within(room: &Room, largest: Need, most_runs: usize, jobs: usize) -> Self {
        let fits = |runs: usize, threads: usize| {
            // Each thread has a heap of its own, which may keep all that a run has freed there.
            let address_space = THREAD + threads as f64 * (THREAD + largest.on_threads(1));
            runs as f64 * largest.on_threads(threads) <= room.free
                && runs as f64 * address_space <= room.address_space
        };
        let runs_at_once = (1..=most_runs).rfind(|&runs| fits(runs, 1)).unwrap_or(1);
        let threads = (1..=jobs / runs_at_once).rfind(|&threads| fits(runs_at_once, threads));
        Self {
            runs_at_once,
            threads_a_run: threads.unwrap_or(1),
        }
    }
}

#[cfg(test)]
mod tests {
    use tdlab_learn::room::MIB;

    use super::*;

    #[test]
    fn as_many_runs_start_as_the_tighter_limit_holds() {
        let need = Need {
            peak: 1000.0 * MIB,
            ..Need::default()
        };
        for (free, address_space, runs_at_once, threads_a_run) in [
            (9000.0, f64::INFINITY, 4, 2),
            (3100.0, f64::INFINITY, 3, 2),
            (500.0, f64::INFINITY, 1, 1),
            // Three runs would fit, but not with their threads.
            (9000.0, 3100.0, 2, 1),
            (1500.0, 3500.0, 1, 3),
        ] {
            let room = Room {
                installed: f64::INFINITY,
                free: free * MIB,
                address_space: address_space * MIB,
            };
            let sharing = Sharing::within(&room, need, 4, 8);
            assert_eq!(sharing.runs_at_once, runs_at_once);
            assert_eq!(sharing.threads_a_run, threads_a_run);
        }
    }
}
