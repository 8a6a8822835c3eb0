//! "Train AI": an ordinary run, on a thread of its own, in the user's data folder.

use std::path::Path;
use std::sync::{Arc, Mutex};

use tdlab_core::registry::Kind;
use tdlab_core::{Error, Result, stop};
use tdlab_experiment::{Column, Config, Event, Experiment, RunFolder, Runner, State};
use tdlab_games::GameKind;
use tdlab_learn::RuleKind;
use tdlab_net::Device;

use super::{Background, DataFolder, RunEntry};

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
    /// The width of the first hidden layer, or 0 if the recipe has none.
    pub hidden: usize,
    pub rule: String,
    pub lambda: f64,
    /// The first step size. The last keeps its proportion to it.
    pub alpha: f64,
}

/// A game's usual way to train.
#[derive(Clone)]
pub struct UsualRecipe {
    pub game: GameKind,
    /// Of the default experiment.
    pub overrides: &'static [&'static str],
}

impl UsualRecipe {
    fn experiment(&self, own: &[String]) -> Result<Experiment> {
        let mut overrides: Vec<String> = self.overrides.iter().map(|&text| text.into()).collect();
        overrides.push(format!("game={}", self.game.facts.name));
        overrides.extend_from_slice(own);
        Experiment::load(None, &overrides)
    }

    fn config(&self, own: &[String]) -> Result<Config> {
        let mut plan = self.experiment(own)?.plan(&self.game, Path::new(""))?;
        Ok(plan.remove(0).config)
    }

    pub fn usual_settings(&self) -> Result<Settings> {
        let config = self.config(&[])?;
        Ok(Settings {
            games: config.games,
            hidden: config.network.hidden.first().copied().unwrap_or(0),
            rule: config.learner.method,
            lambda: config.learner.lambda,
            alpha: config.learner.alpha,
        })
    }

    /// What a training's curve shows.
    pub fn metric(&self) -> Result<Column> {
        let wanted = if self.game.facts.has_draws {
            "score"
        } else {
            "win_rate"
        };
        let planned = Column::planned(&[&self.config(&[])?]);
        Ok(Column::choose(Some(wanted), &planned).unwrap_or(Column::first_of(&planned)))
    }

    /// The learning rules that go with the rest of it.
    pub fn rules(&self) -> Vec<&'static str> {
        let mut names: Vec<_> = RuleKind::all().iter().map(|rule| rule.name).collect();
        names.retain(|name| self.config(&[format!("learner.method={name}")]).is_ok());
        names
    }

    fn overrides_for(&self, settings: &Settings) -> Result<Vec<String>> {
        let mut usual = self.config(&[])?;
        if let Some(first) = usual.network.hidden.first_mut() {
            *first = settings.hidden;
        }
        let every = settings.games.div_ceil(POINTS_ON_THE_CURVE);
        let mut overrides = vec![
            format!("games={}", settings.games),
            format!("network.hidden={:?}", usual.network.hidden),
            format!("learner.method={}", settings.rule),
            format!("learner.lambda={:?}", settings.lambda),
            format!("learner.alpha={:?}", settings.alpha),
            format!("evaluation.every={every}"),
        ];
        if let Some(last) = usual.learner.final_alpha {
            let scaled = last * (settings.alpha / usual.learner.alpha);
            overrides.push(format!("learner.final_alpha={scaled:?}"));
        }
        Ok(overrides)
    }
}

pub struct WindowRun {
    pub folder: RunFolder,
    pub name: String,
    pub config: Config,
    progress: Arc<Mutex<Progress>>,
    stop: stop::Flag,
    /// Gives the finished run, or `None` if it was cancelled.
    pub task: Background<Option<RunEntry>>,
}

impl WindowRun {
    pub fn start(
        recipe: &UsualRecipe,
        data: &DataFolder,
        settings: &Settings,
        seed: u64,
    ) -> Result<Self> {
        let mut own = recipe.overrides_for(settings)?;
        own.push(format!("name={}", data.next_run_name(settings.hidden)));
        own.push(format!("seeds=[{}]", seed % 1_000_000));
        let experiment = recipe.experiment(&own)?;
        let (game, data) = (recipe.game.clone(), data.clone());
        let plan = experiment.plan(&game, &data.folder)?;
        let (name, config) = (experiment.name.clone(), plan[0].config.clone());
        let progress = Arc::new(Mutex::new(Progress::default()));
        let stop = stop::Flag::default();

        let run_folder = plan[0].folder.clone();
        let (column, shared, stopped) = (recipe.metric()?.name, progress.clone(), stop.clone());
        let task = Background::spawn(move || {
            stopped.adopt();
            let observe = &|_: &_, event: Event| {
                let mut progress = shared.lock().expect("no holder panics");
                match event {
                    Event::Played(games) => progress.games = games,
                    Event::Measured(metrics) => progress.curve = metrics.curve("games", &column),
                    Event::Note(_) | Event::Ended { .. } => {}
                }
            };
            let runner = Runner {
                device: Device::Cpu,
                jobs: 1,
                runs_at_once: 1,
                observe,
            };
            let outcome = runner.train(&game, &plan)?.remove(0);
            let folder = experiment.checkpoints_folder(&data.folder);
            if let Some(error) = outcome.status.error {
                return Err(Error::Failed(error));
            }
            if outcome.status.state != State::Finished {
                std::fs::remove_dir_all(&folder).ok();
                return Ok(None);
            }
            let network = game.load_network(&outcome.run.folder.path)?;
            network.save(&data.opponent_path())?;
            Ok(RunEntry::find(&folder, game.facts.name)?.pop())
        });
        Ok(Self {
            folder: run_folder,
            name,
            config,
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
impl Drop for WindowRun {
    fn drop(&mut self) {
        self.cancel();
        self.task.wait().ok();
    }
}
