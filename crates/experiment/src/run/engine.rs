//! What trains a run between its checkpoints: a training of its own, or a fleet.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use tdlab_core::{Error, Result, stop};
use tdlab_fleet::{Ticket, Update};
use tdlab_learn::{Log, Recipe, Stops, TrainerState, Training};
use tdlab_net::Device;

use super::resources::{Event, Resources};
use crate::memory::Need;
use crate::store::metrics::Progress;

/// Training between two looks at the clock, the progress and the weights' health.
const LEAST_STRETCH: Duration = Duration::from_millis(100);
const MOST_STRETCH: Duration = Duration::from_secs(10);
/// Each look copies the whole state, so a large one gets stretches this many times as long as that.
const STRETCH_PER_COPY: u32 = 50;

pub(crate) struct Engine {
    /// As of the latest stretch.
    pub state: TrainerState,
    source: Source,
    stretch: Duration,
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
        let source = if let Some(fleet) = resources.fleet {
            let (learner, games) = (&recipe.learner, recipe.total_games);
            let training = tdlab_fleet::FleetRun::new(&state, learner, games, recipe.seed);
            Source::Fleet {
                reports: fleet.train(training, stops),
                reported_at: Instant::now(),
            }
        } else {
            Need::of(&recipe, resources.device)?.check()?;
            let training = Training::resume(recipe, resources.device, &state)?;
            if resources.device == Device::Wgpu {
                let tell = |note| (resources.notify)(Event::Note(note));
                let proved = training.recipe.proof_through_burn().require(&tell);
                // After a stop, the run trains nothing.
                stop::unless_stopped(proved)?;
            }
            Source::Own(Box::new(training))
        };
        Ok(Self {
            state,
            source,
            stretch: LEAST_STRETCH,
        })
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
            Source::Own(training) => {
                let Resources { device, pool, .. } = resources;
                let cpu_time = || {
                    let times = pool.broadcast(|_| ThreadTime::now().as_duration());
                    times.iter().sum::<Duration>()
                };
                let (cpu_before, clock) = (cpu_time(), Instant::now());
                let trained: Result<()> = pool.install(|| {
                    while training.games() < until
                        && !training.is_finished()
                        && clock.elapsed() < self.stretch
                        && !stop::is_requested()
                    {
                        training.play_batch(None)?;
                    }
                    Ok(())
                });
                // A stop that cuts a batch short leaves the state as it was.
                if trained.is_err() && stop::is_requested() {
                    return Ok(());
                }
                let elapsed = clock.elapsed();
                let cost = if *device == Device::Wgpu {
                    elapsed
                } else {
                    cpu_time() - cpu_before
                };
                progress.add(training.games(), training.plies(), elapsed, cost);
                trained?;
                let copying = ThreadTime::now();
                self.state = training.state()?;
                self.stretch =
                    (STRETCH_PER_COPY * copying.elapsed()).clamp(LEAST_STRETCH, MOST_STRETCH);
            }
            Source::Fleet {
                reports,
                reported_at,
            } => {
                let Some(update) = reports.wait()? else {
                    return Ok(());
                };
                let state = &mut self.state;
                update.apply_to(state);
                progress.add(
                    state.games,
                    state.plies,
                    reported_at.elapsed(),
                    update.share,
                );
                *reported_at = Instant::now();
                if !state.is_finite() {
                    return Err(Error::Diverged { games: state.games });
                }
            }
        }
        Ok(())
    }

    /// What the rule has logged since this was last called.
    pub fn take_log(&mut self) -> Log {
        if let Source::Own(training) = &mut self.source {
            training.clear_log();
        }
        std::mem::take(&mut self.state.log)
    }
}
