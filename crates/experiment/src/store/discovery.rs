//! Finding the run folders below a path.

use std::fs;
use std::path::{Path, PathBuf};

use tdlab_core::{Result, files};
use tdlab_net::run_files::RUN_STATUS;

use super::folder::{CONFIG, METRICS, PLAN, PROGRESS, RESUME, RunFolder, SET_ASIDE, TUNING};

/// How far below a folder runs are looked for:
/// `checkpoints/published/NAME/tuning/CONFIGURATION/SEED` and a spare.
const SEARCH_DEPTH: usize = 7;

impl RunFolder {
    /// The seeds' folders in a configuration's.
    pub fn seeds_in(configuration: &Path) -> Result<Vec<Self>> {
        let mut paths = files::list(configuration)?;
        paths.retain(|path| is_named_for_a_seed(path));
        Ok(paths.into_iter().map(Self::new).collect())
    }

    /// Any one run in a configuration's folder, found without listing them all.
    pub(crate) fn any_seed_in(configuration: &Path) -> Option<Self> {
        let entries = fs::read_dir(configuration).ok()?.flatten();
        let mut runs = entries.map(|entry| Self::new(entry.path()));
        runs.find(|run| {
            is_named_for_a_seed(&run.path) && run.has_config() && run.status_path().exists()
        })
    }

    /// Every folder that may hold seeds of an experiment, those that have been set aside too.
    pub(crate) fn configurations_in(experiment: &Path) -> Result<Vec<PathBuf>> {
        let mut configurations = Vec::new();
        let mut parents = vec![experiment.to_owned()];
        parents.extend(files::list(&experiment.join(SET_ASIDE))?);
        for parent in parents {
            configurations.extend(files::list(&parent)?);
            configurations.extend(files::list(&parent.join(TUNING))?);
        }
        Ok(configurations)
    }

    /// The runs in an experiment's `set-aside/`.
    pub fn set_aside_in(experiment: &Path) -> Vec<Self> {
        let found = Self::find_all(&experiment.join(SET_ASIDE));
        found.into_iter().flatten().collect()
    }

    /// The run folders at or below `path`, but for any `set-aside/` below it, and an error for each
    /// folder that cannot be looked into.
    pub fn find_all(path: &Path) -> Vec<Result<Self>> {
        let mut level = vec![path.to_owned()];
        let mut found = Vec::new();
        for _ in 0..SEARCH_DEPTH {
            for folder in std::mem::take(&mut level) {
                match files::list(&folder) {
                    Ok(inside) if are_a_runs_files(&inside) => found.push(Ok(Self::new(folder))),
                    Ok(mut inside) => {
                        // A link that leads nowhere, or round in a circle, is no folder, but may
                        // have been a run.
                        inside.retain(|path| !path.is_file());
                        inside
                            .retain(|it| !(it.ends_with(SET_ASIDE) && folder.join(PLAN).exists()));
                        level.extend(inside);
                    }
                    Err(unreadable) => found.push(Err(unreadable)),
                }
            }
        }
        found
    }

    /// Whether training has begun here, whatever has been deleted since.
    pub fn has_run(&self) -> Result<bool> {
        Ok(are_a_runs_files(&files::list(&self.path)?))
    }
}

fn are_a_runs_files(inside: &[PathBuf]) -> bool {
    let has = |name: &str| inside.iter().any(|path| path.ends_with(name));
    let holds_checkpoints = |folder: &PathBuf| {
        folder.ends_with("checkpoints")
            && files::list(folder).is_ok_and(|all| all.iter().any(|it| it.is_file()))
    };
    let has_checkpoints = || inside.iter().any(holds_checkpoints);
    // Other programs write files of these names too, so it takes two, or a seed's folder.
    let folder = inside.first().and_then(|path| path.parent());
    let is_seeds = folder.is_some_and(is_named_for_a_seed);
    has(RESUME)
        || has(RUN_STATUS) && (has(CONFIG) || has(METRICS))
        || is_seeds && (has(RUN_STATUS) || has(METRICS) || has(PROGRESS) || has_checkpoints())
}

fn is_named_for_a_seed(path: &Path) -> bool {
    RunFolder::seed_in_name(path).is_some()
}
