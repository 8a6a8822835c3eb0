//! Timing the start of a run, and a few of its evaluation games, without its folder.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use tdlab_core::Result;
use tdlab_core::stop::thread_pool;
use tdlab_games::GameKind;
use tdlab_learn::Training;
use tdlab_net::Device;

use crate::plan::planned_run::PlannedRun;

/// How long a measurement takes.
#[derive(Clone, Copy)]
pub struct Timing {
    /// It goes on to the end of a batch.
    pub least: Duration,
    /// A batch that takes longer than this is cut short.
    pub patience: Duration,
}

#[derive(Clone, Copy)]
pub struct Speed {
    pub plies_per_second: f64,
    pub plies_per_game: f64,
    /// CPU time over elapsed time.
    pub cores: f64,
}

impl Speed {
    pub fn games_per_second(&self) -> f64 {
        self.plies_per_second / self.plies_per_game
    }
}

/// Of a run that trains outside a fleet.
pub(crate) fn training_speed(
    game: &GameKind,
    run: &PlannedRun,
    device: Device,
    threads: usize,
    timing: Timing,
) -> Result<Speed> {
    let (mut recipe, state) = run.first_state(game)?;
    recipe.total_games = u64::MAX;
    let mut training = Training::resume(recipe, device, &state)?;
    thread_pool(threads)?.install(|| {
        // A GPU compiles its kernels during the first batch.
        if device == Device::Wgpu {
            training.play_batch(Some(Instant::now() + timing.patience))?;
        }
        let games = training.games();
        let plies = training.plies();
        let clock = Instant::now();
        let cpu_clock = ProcessTime::now();
        while !training.is_finished()
            && (training.games() == games || clock.elapsed() < timing.least)
        {
            training.play_batch(Some(Instant::now() + timing.patience))?;
        }
        // Reading the weights waits for the device to finish.
        training.state()?;
        let seconds = clock.elapsed().as_secs_f64();
        let plies = (training.plies() - plies).max(1) as f64;
        Ok(Speed {
            plies_per_second: plies / seconds,
            plies_per_game: plies / (training.games() - games) as f64,
            cores: cpu_clock.elapsed().as_secs_f64() / seconds,
        })
    })
}

/// Of the untrained network's games against an opponent, on one thread of the processor.
pub(crate) fn match_speed(
    game: &GameKind,
    run: &PlannedRun,
    opponent: &str,
    time: Duration,
) -> Result<Speed> {
    let (recipe, state) = run.first_state(game)?;
    let net = game.network_player(&recipe.checkpoint(state), run.measures.look_ahead)?;
    let pace = game.time_games([&net, &game.player(opponent)?], run.seed, time)?;
    let plies = pace.plies.max(1) as f64;
    Ok(Speed {
        plies_per_second: plies / pace.time.as_secs_f64(),
        plies_per_game: plies / pace.games as f64,
        cores: 1.0,
    })
}
