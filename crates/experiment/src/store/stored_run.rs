//! A run as its folder holds it: reading that, with a check that its files agree, and writing it.

use std::path::{Path, PathBuf};

use tdlab_core::error::refuse;
use tdlab_core::{Error, Result, files};
use tdlab_net::checkpoint;
use tdlab_net::run_files::Newest;
use toml::Table;

use super::folder::RunFolder;
use super::measures::Measures;
use super::metrics::{COUNTERS, Metrics};
use super::status::{FORMAT, Parent, State, Status};
use crate::config::experiment::Experiment;
use crate::config::run_config::{Config, Contents};
use crate::config::settings::{CODE, Settings, nest};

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
        return Err(Error::Input(unreadable.join("\n")));
    }
    Ok((runs, unreadable))
}

pub fn no_runs_in(folder: &Path) -> Error {
    let advice = "`tdlab run` puts its runs in checkpoints/NAME";
    if folder.join("slurm").is_dir() {
        let problem =
            "no run has begun; if its Slurm tasks have ended, their logs in slurm/ say why";
        Error::in_file(folder, problem)
    } else if folder.is_dir() {
        Error::in_file(folder, format!("no runs here; {advice}"))
    } else {
        Error::in_file(folder, format!("not a folder; {advice}"))
    }
}

/// The one game that some runs are of.
pub fn game_of(runs: &[StoredRun]) -> Result<&str> {
    let game = &runs[0].config.game;
    let mut games = runs.iter().map(|run| &run.config.game);
    if let Some(other) = games.find(|&other| other != game) {
        refuse!("these are runs of both {game} and {other}; name the folders of one game");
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

    /// Its configuration's, and the lineage of its `start_from`.
    pub fn contents(&self) -> Contents {
        let mut contents = self.config.contents.clone();
        if let Some(parent) = &self.status.parent {
            contents.insert("start_from".into(), parent.lineage.clone());
        }
        contents
    }

    /// The key that its files ought to carry.
    pub(crate) fn key(&self) -> String {
        let weights = self.status.parent.as_ref().map(|parent| &*parent.weights);
        self.config.run_key(self.seed, weights)
    }

    /// Refuses files that belong to different runs.
    pub(crate) fn check_agreement(&self) -> Result<()> {
        let (folder, status, seed) = (&self.folder, &self.status, self.seed);
        if let Some(named) = RunFolder::seed_in_name(&folder.path).filter(|&named| named != seed) {
            let problem = format!("it holds seed {seed}, and not seed {named}");
            return Err(Error::in_file(&folder.path, problem));
        }
        let Some(key) = &status.key else {
            return Ok(());
        };
        if *key != self.key() {
            let problem = "damaged: this run was trained with other settings or another seed";
            return Err(Error::in_file(&folder.config_path(), problem));
        }
        let plies = self.metrics.get(status.progress.games, "plies");
        if !status.has_failed() && plies.is_some_and(|it| it as u64 != status.progress.plies) {
            let problem = "damaged: these are the metrics of another run";
            return Err(Error::in_file(&folder.metrics_path(), problem));
        }
        Ok(())
    }

    /// Whether it has reached this rung, and was killed before it could say so.
    pub(crate) fn is_stuck_at(&self, rung: Option<u64>) -> bool {
        self.status.state == State::Unfinished && Some(self.status.progress.games) == rung
    }

    /// The games after which it should have its newest checkpoint.
    pub(crate) fn newest_on_record(&self) -> Option<u64> {
        let noted = self.status.checkpoint.as_ref().map(|newest| newest.games);
        self.status.finished_after().or(noted)
    }

    pub(crate) fn note_checkpoint(&mut self, games: u64) -> Result<()> {
        let fingerprint = checkpoint::fingerprint(&self.folder.checkpoint_path(games))?;
        self.status.checkpoint = Some(Newest { games, fingerprint });
        Ok(())
    }

    /// Writes the configuration with every default filled in, as an experiment file of this one
    /// run.
    pub(crate) fn save_config(&self) -> Result<()> {
        let mut config = self.config.clone();
        config
            .learner
            .final_alpha
            .get_or_insert(config.learner.alpha);
        config.evaluation.final_games = Some(config.evaluation.games_at_end());
        let mut table = Table::from_iter([
            ("name".into(), self.experiment.clone().into()),
            ("seeds".into(), vec![self.seed as i64].into()),
        ]);
        table.extend(nest(&config.settings()));
        files::save(&self.folder.config_path(), table.to_string())
    }

    pub(crate) fn save_status(&self) -> Result<()> {
        let mut status = self.status.clone();
        status.format = FORMAT;
        status.contents.clone_from(&self.config.contents);
        files::save_json(&self.folder.status_path(), &status)
    }

    /// Rewrites the metrics, and the copy of their counters from which lost rows can be made again.
    pub(crate) fn save_metrics(&self) -> Result<()> {
        let counters = self.metrics.only(COUNTERS.map(String::from).into());
        counters.save(&self.folder.progress_path())?;
        self.metrics.save(&self.folder.metrics_path())
    }

    /// Adds the newest row to both files.
    pub(crate) fn append_metrics(&self) -> Result<()> {
        let mut counters = Metrics::default();
        counters.set_counters(self.status.progress);
        counters.append_newest(&self.folder.progress_path())?;
        self.metrics.append_newest(&self.folder.metrics_path())
    }
}

impl RunFolder {
    /// Reads a run to show it. Its opponents may have other names than in its files.
    pub fn read(&self) -> Result<StoredRun> {
        let mut run = self.read_to_change()?;
        run.name_earlier_champions();
        Ok(run)
    }

    /// Reads a run whose files agree, and whose metrics reach as far as its status says.
    pub(crate) fn read_to_change(&self) -> Result<StoredRun> {
        let run = self.read_as_it_is()?;
        run.check_agreement()?;
        if let Some(games) = run.newest_on_record()
            && !run.metrics.has_row(games)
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

    pub(crate) fn read_as_it_is(&self) -> Result<StoredRun> {
        if !self.has_config() {
            let problem = "it is missing; `tdlab run` restores what it can";
            return Err(Error::in_file(&self.config_path(), problem));
        }
        let experiment = Experiment::load(Some(&self.config_path()), &[])?;
        let config = experiment.config(experiment.first_stage(), &Table::new())?;
        self.read_with(experiment.name, config, experiment.seeds[0])
    }

    /// Reads all but `config.toml`.
    pub(crate) fn read_with(
        &self,
        experiment: String,
        mut config: Config,
        seed: u64,
    ) -> Result<StoredRun> {
        let mut status = self.read_status()?;
        if status.format == 1 {
            status.measures = Measures::new(&config.evaluation, &[config.games]);
            // The first checkpoint of a run is a copy of its parent.
            status.parent = config.start_from.as_ref().and_then(|_| {
                let weights = checkpoint::fingerprint(&self.checkpoint_path(0));
                weights.ok().map(Parent::of_all_seeds)
            });
        }
        config.contents.clone_from(&status.contents);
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

    pub(crate) fn read_status(&self) -> Result<Status> {
        let path = self.status_path();
        files::parse_versioned(&path, &files::read_text(&path, 1)?, FORMAT)
    }
}
