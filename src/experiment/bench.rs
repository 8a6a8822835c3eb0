//! Timing the start of a run, without its folder.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use super::PlannedRun;
use super::run::{first_state, thread_pool};
use crate::Result;
use crate::game::Playable;
use crate::learn::{Recipe, Trainer};
use crate::net::Device;

pub struct Speed {
    pub plies_per_second: f64,
    pub games_per_second: f64,
    /// CPU time over elapsed time.
    pub cores: f64,
}

/// Trains whole batches for about `time`.
pub fn measure<G: Playable>(
    game: &G,
    run: &PlannedRun,
    device: Device,
    threads: usize,
    time: Duration,
) -> Result<Speed> {
    let (recipe, state) = first_state(game, run)?;
    let mut trainer = Trainer::resume(Recipe { total_games: u64::MAX, ..recipe }, device, &state)?;
    thread_pool(threads)?.install(|| {
        // A GPU compiles its kernels during the first batch.
        if device == Device::Wgpu {
            trainer.play_wave();
        }
        let games = trainer.games();
        let plies = trainer.plies();
        let clock = Instant::now();
        let cpu_clock = ProcessTime::now();
        while !trainer.is_finished() && (trainer.games() == games || clock.elapsed() < time) {
            trainer.play_wave();
        }
        // Reading the weights waits for the device to finish.
        trainer.checkpoint()?;
        let seconds = clock.elapsed().as_secs_f64();
        Ok(Speed {
            plies_per_second: (trainer.plies() - plies) as f64 / seconds,
            games_per_second: (trainer.games() - games) as f64 / seconds,
            cores: cpu_clock.elapsed().as_secs_f64() / seconds,
        })
    })
}
