//! What trains a run between its checkpoints: a trainer of its own, or a fleet.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use tdlab_core::{Error, Result, stop};
use tdlab_fleet::{Stops, Ticket, Update};
use tdlab_learn::{Log, Recipe, TrainerState, Training};
use tdlab_net::Device;

use super::memory::Need;
use super::run::Resources;
use super::status::Progress;

/// Training between two looks at the clock, the progress and the weights' health.
const STRETCH: Duration = Duration::from_millis(100);

pub(super) struct Engine {
    /// As of the latest stretch.
    pub state: TrainerState,
    source: Source,
}

enum Source {
    Own(Box<Training>),
    /// The fleet trains ahead, while the run measures and saves what it has been sent.
    Fleet {
        reports: Ticket<Update>,
        reported_at: Instant,
    },
}

impl Engine {
    pub fn start(
        recipe: Recipe,
        state: TrainerState,
        stops: Stops,
        resources: &Resources,
    ) -> Result<Self> {
        let source = match resources.fleet {
            Some(fleet) => {
                let training = tdlab_fleet::Training::new(
                    state.clone(),
                    &recipe.learner,
                    recipe.total_games,
                    recipe.seed,
                );
                Source::Fleet {
                    reports: fleet.train(training, stops),
                    reported_at: Instant::now(),
                }
            }
            None => {
                Need::of(&recipe, resources.device)?.check()?;
                Source::Own(Box::new(Training::resume(
                    recipe,
                    resources.device,
                    &state,
                )?))
            }
        };
        Ok(Self { state, source })
    }

    /// Trains for a short while, but not past `until`, which is the next stop. `progress` follows
    /// even if that fails.
    pub fn train_a_stretch(
        &mut self,
        until: u64,
        resources: &Resources,
        progress: &mut Progress,
    ) -> Result<()> {
        match &mut self.source {
            Source::Own(trainer) => {
                let Resources { device, pool, .. } = resources;
                let cpu_time = || {
                    pool.broadcast(|_| ThreadTime::now().as_duration())
                        .into_iter()
                        .sum::<Duration>()
                };
                let (cpu_before, clock) = (cpu_time(), Instant::now());
                let trained = pool.install(|| {
                    while trainer.games() < until
                        && !trainer.is_finished()
                        && clock.elapsed() < STRETCH
                    {
                        trainer.play_batch(None)?;
                    }
                    Ok(())
                });
                // A stop that cuts a batch short leaves the state as it was.
                if stop::unless_stopped(trained)?.is_none() {
                    return Ok(());
                }
                let elapsed = clock.elapsed();
                let cost = if *device == Device::Wgpu {
                    elapsed
                } else {
                    cpu_time() - cpu_before
                };
                progress.add(trainer.games(), trainer.plies(), elapsed, cost);
                self.state = trainer.state()?;
            }
            Source::Fleet {
                reports,
                reported_at,
            } => {
                let Some(Update { state, share }) = reports.wait()? else {
                    return Ok(());
                };
                progress.add(state.games, state.plies, reported_at.elapsed(), share);
                *reported_at = Instant::now();
                if !state.is_finite() {
                    return Err(Error::Diverged { games: state.games });
                }
                self.state = state;
            }
        }
        Ok(())
    }

    /// What the rule has logged since this was last called.
    pub fn take_log(&mut self) -> Log {
        if let Source::Own(trainer) = &mut self.source {
            trainer.clear_log();
        }
        std::mem::take(&mut self.state.log)
    }
}
