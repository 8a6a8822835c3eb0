//! Timing the start of a run, and a few of its evaluation games, without its folder.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use tdlab_core::Result;
use tdlab_core::stop::thread_pool;
use tdlab_games::GameKind;
use tdlab_learn::{Recipe, Training};
use tdlab_net::Device;

use super::PlannedRun;
use super::run::first_state;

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

/// Of a run that has a trainer of its own.
pub(super) fn training_speed(
    game: &GameKind,
    run: &PlannedRun,
    device: Device,
    threads: usize,
    timing: Timing,
) -> Result<Speed> {
    let (recipe, state) = first_state(game, run)?;
    let mut trainer = Training::resume(
        Recipe {
            total_games: u64::MAX,
            ..recipe
        },
        device,
        &state,
    )?;
    thread_pool(threads)?.install(|| {
        // A GPU compiles its kernels during the first batch.
        if device == Device::Wgpu {
            trainer.play_batch(Some(Instant::now() + timing.patience))?;
        }
        let games = trainer.games();
        let plies = trainer.plies();
        let clock = Instant::now();
        let cpu_clock = ProcessTime::now();
        while !trainer.is_finished() && (trainer.games() == games || clock.elapsed() < timing.least)
        {
            trainer.play_batch(Some(Instant::now() + timing.patience))?;
        }
        // Reading the weights waits for the device to finish.
        trainer.state()?;
        let seconds = clock.elapsed().as_secs_f64();
        let plies = (trainer.plies() - plies).max(1) as f64;
        Ok(Speed {
            plies_per_second: plies / seconds,
            plies_per_game: plies / (trainer.games() - games) as f64,
            cores: cpu_clock.elapsed().as_secs_f64() / seconds,
        })
    })
}

/// Of the untrained network's games against an opponent, on one thread of the processor.
pub(super) fn match_speed(
    game: &GameKind,
    run: &PlannedRun,
    opponent: &str,
    time: Duration,
) -> Result<Speed> {
    let (recipe, state) = first_state(game, run)?;
    let net = game.network_player(&recipe.checkpoint(state), run.measures.look_ahead)?;
    let pace = game.time_games([&net, &game.player(opponent)?], run.seed, time)?;
    let plies = pace.plies.max(1) as f64;
    Ok(Speed {
        plies_per_second: plies / pace.time.as_secs_f64(),
        plies_per_game: plies / pace.games as f64,
        cores: 1.0,
    })
}
