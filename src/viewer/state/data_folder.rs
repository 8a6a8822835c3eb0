//! What there is to open: runs, and the opponent that the user has trained.

use std::path::{Path, PathBuf};

use crate::experiment::{Column, RunFolder, Stage, StoredRun, load_runs};
use crate::report::Group;
use crate::{Error, Result, files};

const OPPONENT: &str = "your-ai.safetensors";

#[derive(Clone)]
pub struct RunEntry {
    /// Its experiment and configuration.
    pub group: String,
    pub run: StoredRun,
    pub metric: Column,
}

impl RunEntry {
    /// The runs at or below `folder` that have a checkpoint.
    pub fn find(folder: &Path, game: &str) -> Result<Vec<Self>> {
        let (mut runs, _) = load_runs(&[folder.to_owned()])?;
        runs.retain(|run| {
            run.config.game == game && run.folder.checkpoints().is_ok_and(|saved| !saved.is_empty())
        });
        let shelf = |run: &StoredRun| (run.experiment.clone(), run.status.stage == Stage::Tuning);
        runs.sort_by_key(shelf);
        let mut entries = Vec::new();
        for group in runs.chunk_by(|a, b| shelf(a) == shelf(b)).flat_map(|runs| Group::all(runs.to_vec())) {
            for run in group.runs {
                let mut name =
                    run.experiment.clone() + if run.status.stage == Stage::Tuning { " (tuning)" } else { "" };
                if group.label != run.experiment {
                    name = format!("{name}: {}", group.label);
                }
                entries.push(Self { group: name, metric: Column::first_of(&Column::shared(&[&run])), run });
            }
        }
        if entries.is_empty() {
            Err(Error::in_file(folder, format!("no run here has a {game} checkpoint")))
        } else {
            Ok(entries)
        }
    }

    pub fn title(&self) -> String {
        format!("{}, seed {}", self.group, self.run.seed)
    }

    pub fn score(&self) -> Option<String> {
        Some(self.metric.show(self.metric.score(&self.run)?))
    }
}

/// One game's part of the user's data folder.
#[derive(Clone)]
pub struct DataFolder {
    pub folder: PathBuf,
}

impl DataFolder {
    pub fn for_game(game: &str) -> Self {
        Self { folder: crate::library::data_folder().join(game) }
    }

    pub fn opponent_path(&self) -> PathBuf {
        self.folder.join(OPPONENT)
    }

    /// The trained opponent as a player's name, if there is one.
    pub fn opponent(&self) -> Option<String> {
        Some(self.opponent_path())
            .filter(|path| path.exists())
            .map(|path| path.to_string_lossy().into_owned())
    }

    pub fn next_run_name(&self) -> String {
        let runs = self.folder.join("checkpoints");
        let mut names =
            (files::list(&runs).map_or(0, |runs| runs.len()) + 1..).map(|number| format!("your-ai-{number}"));
        names.find(|name| !runs.join(name).exists()).expect("some number is free")
    }
}

/// A player's name, short enough for a panel.
pub fn player_title(name: &str) -> String {
    let path = Path::new(name);
    let run = path.ancestors().take(3).find_map(|folder| RunFolder::new(folder.to_owned()).read().ok());
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    match run {
        _ if path.ends_with(OPPONENT) => "your AI".into(),
        Some(run) => {
            let games = stem.parse().unwrap_or(run.status.progress.games);
            format!("{}, seed {}, {} games", run.experiment, run.seed, crate::report::thousands(games))
        }
        None if path.is_file() => stem.into_owned(),
        None => name.into(),
    }
}
