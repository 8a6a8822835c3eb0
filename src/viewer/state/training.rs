//! "Train AI": an ordinary run, on a thread of its own, in the user's data folder.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::{DataFolder, RunEntry, Task};
use crate::experiment::{Column, Config, Event, Experiment, Runner, State};
use crate::net::{Checkpoint, Device};
use crate::viewer::scene::Viewable;
use crate::{Error, Result};

const POINTS_ON_THE_CURVE: u64 = 25;

#[derive(Clone, Default)]
pub struct Progress {
    pub games: u64,
    pub curve: Vec<(f64, f64)>,
}

pub struct Training {
    pub total_games: u64,
    pub metric: Column,
    progress: Arc<Mutex<Progress>>,
    stop: Arc<AtomicBool>,
    /// Gives the finished run, or `None` if it was cancelled.
    pub task: Task<Option<RunEntry>>,
}

impl Training {
    /// `hidden` is the width of the first layer.
    pub fn start<G: Viewable>(
        game: &G,
        data: &DataFolder,
        games: u64,
        hidden: usize,
        seed: u64,
    ) -> Result<Self> {
        let mut widths = Config::defaults_of(game)?.network.hidden;
        widths[0] = hidden;
        let own = [
            format!("game={}", G::NAME),
            format!("name={}", data.next_run_name()),
            format!("games={games}"),
            format!("seeds=[{}]", seed % 1_000_000),
            format!("network.hidden={widths:?}"),
            format!("evaluation.every={}", games.div_ceil(POINTS_ON_THE_CURVE)),
        ];
        let overrides: Vec<String> = G::TRAINING.iter().map(|&setting| setting.into()).chain(own).collect();
        let experiment = Experiment::load(None, &overrides)?;
        let plan = experiment.plan(game, &data.folder)?;
        let metric = Column::choose(
            Some(if G::HAS_DRAWS { "score" } else { "win_rate" }),
            &Column::planned(&[&plan[0].config]),
        )?;
        let progress = Arc::new(Mutex::new(Progress::default()));
        let stop = Arc::new(AtomicBool::new(false));

        let game = game.clone();
        let data = data.clone();
        let column = metric.name.clone();
        let shared = progress.clone();
        let stopped = stop.clone();
        let task = Task::spawn(move || {
            let observe = &|_: &_, event: Event| match (event, &mut *shared.lock().expect("no holder panics"))
            {
                (Event::Played(games), progress) => progress.games = games,
                (Event::Measured(metrics), progress) => progress.curve = metrics.curve("games", &column),
                (Event::Note(_) | Event::Ended, _) => {}
            };
            let outcome = Runner { device: Device::Cpu, jobs: 1, runs_at_once: 1, stop: &stopped, observe }
                .train(&game, &plan)?
                .remove(0);
            let folder = experiment.checkpoints_folder(&data.folder);
            if let Some(error) = outcome.status.error {
                return Err(Error::Failed(error));
            }
            if outcome.status.state != State::Finished {
                std::fs::remove_dir_all(&folder).ok();
                return Ok(None);
            }
            Checkpoint::load(&game, &outcome.run.folder.path)?.save(data.opponent_path())?;
            Ok(RunEntry::find(&folder, G::NAME)?.pop())
        });
        Ok(Self { total_games: games, metric, progress, stop, task })
    }

    pub fn progress(&self) -> Progress {
        self.progress.lock().expect("no holder panics").clone()
    }

    /// The opponent from any earlier training stays as it was.
    pub fn cancel(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

/// Closing the window cancels, and leaves no half-trained run behind.
impl Drop for Training {
    fn drop(&mut self) {
        self.cancel();
        self.task.wait();
    }
}
