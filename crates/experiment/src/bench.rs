//! Timing the start of a run, and a few of its evaluation games, without its folder.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use tdlab_core::game::{Playable, Turn};
use tdlab_core::{Result, fault};
use tdlab_learn::{Recipe, Trainer};
use tdlab_net::Device;
use tdlab_play::{NetPlayer, Table, load_player, looking_ahead};

use super::PlannedRun;
use super::run::{first_state, thread_pool};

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
pub(super) fn training_speed<G: Playable>(
    game: &G,
    run: &PlannedRun,
    device: Device,
    threads: usize,
    timing: Timing,
) -> Result<Speed> {
    let (recipe, state) = first_state(game, run)?;
    let mut trainer = Trainer::resume(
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
            trainer.play_batch_for_timing(timing.patience);
        }
        let games = trainer.games();
        let plies = trainer.plies();
        let clock = Instant::now();
        let cpu_clock = ProcessTime::now();
        while !trainer.is_finished() && (trainer.games() == games || clock.elapsed() < timing.least)
        {
            trainer.play_batch_for_timing(timing.patience);
        }
        // Reading the weights waits for the device to finish.
        trainer.checkpoint()?;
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
pub(super) fn match_speed<G: Playable>(
    game: &G,
    run: &PlannedRun,
    opponent: &str,
    time: Duration,
) -> Result<Speed> {
    let (recipe, state) = first_state(game, run)?;
    let net = NetPlayer::new(game, &recipe.checkpoint(state)?);
    let players = [
        looking_ahead(game, net, run.measures.look_ahead),
        load_player(game, opponent)?,
    ];
    let mut table = Table::new(game, [&*players[0], &*players[1]]);
    let (mut games, mut plies) = (0, 0u64);
    let clock = Instant::now();
    while games == 0 || clock.elapsed() < time {
        let count =
            |state: &G::State, _| plies += u64::from(matches!(game.turn(state), Turn::Decide(_)));
        fault::catch(|| table.play(run.seed, games, count))??;
        games += 1;
    }
    let plies = plies.max(1) as f64;
    let plies_per_second = plies / clock.elapsed().as_secs_f64();
    Ok(Speed {
        plies_per_second,
        plies_per_game: plies / games as f64,
        cores: 1.0,
    })
}
