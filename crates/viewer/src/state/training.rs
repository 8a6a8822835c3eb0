//! "Train AI": an ordinary run, on a thread of its own, in the user's data folder.

use std::path::Path;
use std::sync::{Arc, Mutex};

use tdlab_core::registry::Kind;
use tdlab_core::{Error, Result, stop};
use tdlab_experiment::{Column, Config, Event, Experiment, RunFolder, Runner, State};
use tdlab_games::GameKind;
use tdlab_learn::RuleKind;
use tdlab_net::{Checkpoint, Device};

use super::{DataFolder, RunEntry, Task};
use crate::scene::Viewable;

const POINTS_ON_THE_CURVE: u64 = 25;

#[derive(Clone, Default)]
pub struct Progress {
    pub games: u64,
    pub curve: Vec<(f64, f64)>,
}

/// What the user may choose. All else is as in the game's usual recipe.
#[derive(Clone)]
pub struct Settings {
    pub games: u64,
    /// The width of the first layer.
    pub hidden: usize,
    pub rule: String,
    pub lambda: f64,
    /// The first step size. The last keeps its proportion to it.
    pub alpha: f64,
}

fn experiment<G: Viewable>(own: &[String]) -> Result<Experiment> {
    let usual = G::TRAINING.iter().map(|&setting| setting.to_owned());
    let overrides: Vec<String> = usual
        .chain([format!("game={}", G::NAME)])
        .chain(own.to_vec())
        .collect();
    Experiment::load(None, &overrides)
}

fn config<G: Viewable>(own: &[String]) -> Result<Config> {
    Ok(experiment::<G>(own)?
        .plan(&GameKind::named(G::NAME)?, Path::new(""))?
        .remove(0)
        .config)
}

impl Settings {
    pub fn usual<G: Viewable>() -> Result<Self> {
        let Config {
            games,
            network,
            learner,
            ..
        } = config::<G>(&[])?;
        let rule = learner.method;
        Ok(Self {
            games,
            hidden: network.hidden[0],
            rule,
            lambda: learner.lambda,
            alpha: learner.alpha,
        })
    }

    /// The learning rules that go with the rest of the game's recipe.
    pub fn rules<G: Viewable>() -> Vec<&'static str> {
        let fits = |name: &&str| config::<G>(&[format!("learner.method={name}")]).is_ok();
        RuleKind::all()
            .iter()
            .map(|rule| rule.name)
            .filter(fits)
            .collect()
    }

    fn overrides<G: Viewable>(&self) -> Result<Vec<String>> {
        let Config {
            mut network,
            learner,
            ..
        } = config::<G>(&[])?;
        network.hidden[0] = self.hidden;
        let mut overrides = vec![
            format!("games={}", self.games),
            format!("network.hidden={:?}", network.hidden),
            format!("learner.method={}", self.rule),
            format!("learner.lambda={:?}", self.lambda),
            format!("learner.alpha={:?}", self.alpha),
            format!(
                "evaluation.every={}",
                self.games.div_ceil(POINTS_ON_THE_CURVE)
            ),
        ];
        let scaled = |last: f64| {
            format!(
                "learner.final_alpha={:?}",
                last * (self.alpha / learner.alpha)
            )
        };
        overrides.extend(learner.final_alpha.map(scaled));
        Ok(overrides)
    }
}

pub struct Training {
    pub folder: RunFolder,
    pub total_games: u64,
    pub metric: Column,
    progress: Arc<Mutex<Progress>>,
    stop: stop::Flag,
    /// Gives the finished run, or `None` if it was cancelled.
    pub task: Task<Option<RunEntry>>,
}

impl Training {
    pub fn start<G: Viewable>(
        game: &G,
        data: &DataFolder,
        settings: &Settings,
        seed: u64,
    ) -> Result<Self> {
        let mut own = settings.overrides::<G>()?;
        own.extend([
            format!("name={}", data.next_run_name()),
            format!("seeds=[{}]", seed % 1_000_000),
        ]);
        let experiment = experiment::<G>(&own)?;
        let plan = experiment.plan(&GameKind::named(G::NAME)?, &data.folder)?;
        let metric = Column::choose(
            Some(if G::HAS_DRAWS { "score" } else { "win_rate" }),
            &Column::planned(&[&plan[0].config]),
        )?;
        let progress = Arc::new(Mutex::new(Progress::default()));
        let stop = stop::Flag::default();

        let run_folder = plan[0].folder.clone();
        let game = game.clone();
        let data = data.clone();
        let column = metric.name.clone();
        let shared = progress.clone();
        let stopped = stop.clone();
        let task = Task::spawn(move || {
            stopped.adopt();
            let observe = &|_: &_, event: Event| match (
                event,
                &mut *shared.lock().expect("no holder panics"),
            ) {
                (Event::Played(games), progress) => progress.games = games,
                (Event::Measured(metrics), progress) => {
                    progress.curve = metrics.curve("games", &column)
                }
                (Event::Note(_) | Event::Ended, _) => {}
            };
            let outcome = Runner {
                device: Device::Cpu,
                jobs: 1,
                runs_at_once: 1,

                observe,
            }
            .train(&GameKind::named(G::NAME)?, &plan)?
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
        Ok(Self {
            folder: run_folder,
            total_games: settings.games,
            metric,
            progress,
            stop,
            task,
        })
    }

    pub fn progress(&self) -> Progress {
        self.progress.lock().expect("no holder panics").clone()
    }

    /// The opponent from any earlier training stays as it was.
    pub fn cancel(&self) {
        self.stop.raise();
    }
}

/// Closing the window cancels, and leaves no half-trained run behind.
impl Drop for Training {
    fn drop(&mut self) {
        self.cancel();
        self.task.wait();
    }
}
