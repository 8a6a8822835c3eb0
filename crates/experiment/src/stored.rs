//! A run as its folder holds it: reading that, with a check that its files agree, and writing it.

use std::path::{Path, PathBuf};

use tdlab_core::error::refuse;
use tdlab_core::{Error, Result, files};
use tdlab_net::checkpoint;
use tdlab_net::run_files::Newest;
use toml::Table;

use super::measures::Measures;
use super::metrics::COUNTERS;
use super::parent::Parent;
use super::settings::{Settings, nest};
use super::status::{FORMAT, State, Status};
use super::{Config, Experiment, Metrics, PlannedRun, RunFolder};

/// What [`StoredRun::code`] is called among a configuration's settings.
pub const CODE: &str = "code";

#[derive(Clone)]
pub struct StoredRun {
    pub folder: RunFolder,
    pub experiment: String,
    pub config: Config,
    pub seed: u64,
    pub status: Status,
    pub metrics: Metrics,
    /// Set by a report, where runs of the same settings come from more than one version of the
    /// code.
    pub code: Option<String>,
}

/// The runs at or below the folders, and a message for each one that cannot be read.
pub fn load_runs(folders: &[PathBuf]) -> Result<(Vec<StoredRun>, Vec<String>)> {
    let (mut runs, mut unreadable) = (Vec::new(), Vec::new());
    for folder in folders {
        let found = RunFolder::find_all(folder);
        if found.is_empty() {
            return Err(no_runs_in(folder));
        }
        for run in found {
            match run.and_then(|run| run.read()) {
                Ok(run) => runs.push(run),
                Err(error) => unreadable.push(error.to_string()),
            }
        }
    }
    if runs.is_empty() {
        Err(Error::Input(unreadable.join("\n")))
    } else {
        Ok((runs, unreadable))
    }
}

pub(super) fn no_runs_in(folder: &Path) -> Error {
    let problem = if folder.is_dir() {
        "no runs here"
    } else {
        "not a folder"
    };
    Error::in_file(
        folder,
        format!("{problem}; `tdlab run` puts its runs in checkpoints/NAME"),
    )
}

/// The one game that some runs are of.
pub fn game_of(runs: &[StoredRun]) -> Result<&str> {
    let game = &runs[0].config.game;
    if let Some(other) = runs.iter().find(|run| run.config.game != *game) {
        refuse!(
            "these are runs of both {game} and {}; name the folders of one game",
            other.config.game
        );
    }
    Ok(game)
}

impl StoredRun {
    /// What decides its weights, but for the seed. Runs of one identity are seeds of one
    /// configuration.
    pub fn identity(&self) -> Settings {
        let mut identity = self.config.training();
        if let Some(parent) = &self.status.parent {
            identity.insert("start_from".into(), parent.lineage.clone().into());
        }
        identity.extend(self.code.clone().map(|code| (CODE.into(), code.into())));
        identity
    }

    /// Refuses files that belong to different runs.
    pub(super) fn check_agreement(&self) -> Result<()> {
        let status = &self.status;
        if let Some(named) =
            RunFolder::seed_in_name(&self.folder.path).filter(|&named| named != self.seed)
        {
            return Err(Error::in_file(
                &self.folder.path,
                format!("it holds seed {}, and not seed {named}", self.seed),
            ));
        }
        let Some(key) = &status.key else {
            return Ok(());
        };
        if *key != self.config.run_key(self.seed, status.parent.as_ref()) {
            return Err(Error::in_file(
                &self.folder.config_path(),
                "damaged: this run was trained with other settings or another seed",
            ));
        }
        let plies = self.metrics.get(status.progress.games, "plies");
        if !status.has_failed() && plies.is_some_and(|plies| plies as u64 != status.progress.plies)
        {
            return Err(Error::in_file(
                &self.folder.metrics_path(),
                "damaged: these are the metrics of another run",
            ));
        }
        Ok(())
    }

    /// Whether it has reached its rung, and was killed before it could say so.
    pub(super) fn is_stuck_at_rung(&self, plan: &PlannedRun) -> bool {
        self.status.state == State::Unfinished && Some(self.status.progress.games) == plan.pause_at
    }

    /// The games after which it should have its newest checkpoint.
    pub(super) fn newest_on_record(&self) -> Option<u64> {
        let last = (self.status.state == State::Finished).then_some(self.status.progress.games);
        last.or(self.status.checkpoint.as_ref().map(|newest| newest.games))
    }

    pub(super) fn note_checkpoint(&mut self, games: u64) -> Result<()> {
        let fingerprint = checkpoint::fingerprint(&self.folder.checkpoint_path(games))?;
        self.status.checkpoint = Some(Newest { games, fingerprint });
        Ok(())
    }

    /// Writes the configuration with every default filled in, as an experiment file of this one
    /// run.
    pub(super) fn save_config(&self) -> Result<()> {
        let mut config = self.config.clone();
        config
            .learner
            .final_alpha
            .get_or_insert(self.config.learner.alpha);
        config
            .evaluation
            .final_games
            .get_or_insert(self.config.evaluation.games);
        let mut table = Table::from_iter([
            ("name".into(), self.experiment.clone().into()),
            ("seeds".into(), vec![self.seed as i64].into()),
        ]);
        table.extend(nest(&config.settings()));
        files::save(&self.folder.config_path(), table.to_string())
    }

    pub(super) fn save_status(&self) -> Result<()> {
        files::save_json(
            &self.folder.status_path(),
            &Status {
                format: FORMAT,
                ..self.status.clone()
            },
        )
    }

    /// Rewrites the metrics, and the copy of their counters from which lost rows can be made again.
    pub(super) fn save_metrics(&self) -> Result<()> {
        self.metrics
            .only(COUNTERS.map(String::from).into())
            .save(&self.folder.progress_path())?;
        self.metrics.save(&self.folder.metrics_path())
    }

    /// Adds the newest row to both files.
    pub(super) fn append_metrics(&self) -> Result<()> {
        let mut counters = Metrics::default();
        counters.set_counters(self.status.progress);
        counters.append_newest(&self.folder.progress_path())?;
        self.metrics.append_newest(&self.folder.metrics_path())
    }
}

impl RunFolder {
    /// Reads a run whose files agree, and whose metrics reach as far as its status says.
    pub fn read(&self) -> Result<StoredRun> {
        let run = self.read_as_it_is()?;
        run.check_agreement()?;
        if let Some(games) = run
            .newest_on_record()
            .filter(|&games| !run.metrics.has_row(games))
        {
            let problem = format!(
                "damaged: it has no row for {games} games; `tdlab run` restores what it can"
            );
            return Err(Error::in_file(&self.metrics_path(), problem));
        }
        let (played, planned) = (run.status.progress.games, run.config.games);
        if run.status.state == State::Finished && played != planned {
            let problem =
                format!("damaged: it says {planned} games, but the run finished after {played}");
            return Err(Error::in_file(&self.config_path(), problem));
        }
        Ok(run)
    }

    pub(super) fn read_as_it_is(&self) -> Result<StoredRun> {
        if !self.has_config() {
            return Err(Error::in_file(
                &self.config_path(),
                "it is missing; `tdlab run` restores what it can",
            ));
        }
        let experiment = Experiment::load(Some(&self.config_path()), &[])?;
        let config = experiment.config(&Table::new())?;
        self.read_with(experiment.name, config, experiment.seeds[0])
    }

    /// Reads all but `config.toml`.
    pub(super) fn read_with(
        &self,
        experiment: String,
        mut config: Config,
        seed: u64,
    ) -> Result<StoredRun> {
        let mut status = self.read_status()?;
        if status.format == 1 {
            status.measures = Measures::new(&config.evaluation, &[config.games]);
            // The first checkpoint of a run is a copy of its parent.
            status.parent = config
                .start_from
                .as_ref()
                .and_then(|_| Parent::shared(&self.checkpoint_path(0)).ok());
        }
        config.evaluation.look_ahead = status.measures.look_ahead;
        config.evaluation.diagnostic_games = status.measures.diagnostic_games;
        let metrics = Metrics::read(&self.metrics_path())?;
        Ok(StoredRun {
            folder: self.clone(),
            experiment,
            config,
            seed,
            status,
            metrics,
            code: None,
        })
    }

    pub(super) fn read_status(&self) -> Result<Status> {
        let path = self.status_path();
        files::parse_versioned(&path, &files::read_text(&path, 1)?, FORMAT)
    }
}
