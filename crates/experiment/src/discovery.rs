//! Finding the run folders below a path.

use std::fs;
use std::path::{Path, PathBuf};

use tdlab_core::{Result, files};
use tdlab_net::run_files::RUN_STATUS;

use super::folder::{CONFIG, METRICS, PROGRESS, RESUME, SET_ASIDE};
use super::plan::TUNING_FOLDER;
use super::{PlanRecord, RunFolder};

/// How far below a folder runs are looked for:
/// `checkpoints/published/NAME/tuning/CONFIGURATION/SEED` and a spare.
const SEARCH_DEPTH: usize = 7;

impl RunFolder {
    /// The seeds' folders in a configuration's.
    pub fn seeds_in(configuration: &Path) -> Result<Vec<Self>> {
        Ok(files::list(configuration)?
            .into_iter()
            .filter(|path| Self::is_named_for_a_seed(path))
            .map(Self::new)
            .collect())
    }

    /// Any one run in a configuration's folder, found without listing them all.
    pub(super) fn any_seed_in(configuration: &Path) -> Option<Self> {
        let paths = fs::read_dir(configuration)
            .ok()?
            .flatten()
            .map(|entry| entry.path());
        paths
            .filter(|path| Self::is_named_for_a_seed(path))
            .map(Self::new)
            .find(Self::has_config_and_status)
    }

    /// Every folder that may hold seeds of an experiment, those that have been set aside too.
    pub(super) fn configurations_in(experiment: &Path) -> Result<Vec<PathBuf>> {
        let mut configurations = Vec::new();
        for shelf in [experiment.to_owned()]
            .into_iter()
            .chain(files::list(&experiment.join(SET_ASIDE))?)
        {
            configurations.extend(files::list(&shelf)?);
            configurations.extend(files::list(&shelf.join(TUNING_FOLDER))?);
        }
        Ok(configurations)
    }

    /// The runs in an experiment's `set-aside/`.
    pub fn set_aside_in(experiment: &Path) -> Vec<Self> {
        Self::find_all(&experiment.join(SET_ASIDE))
            .into_iter()
            .flatten()
            .collect()
    }

    /// The run folders at or below `path`, but for any `set-aside/` below it, and an error for each
    /// folder that cannot be looked into.
    pub fn find_all(path: &Path) -> Vec<Result<Self>> {
        let mut level = vec![path.to_owned()];
        let mut found = Vec::new();
        for _ in 0..SEARCH_DEPTH {
            for folder in std::mem::take(&mut level) {
                match files::list(&folder) {
                    Ok(inside) if Self::are_a_runs_files(&inside) => {
                        found.push(Ok(Self::new(folder)))
                    }
                    // A link that leads nowhere, or round in a circle, is no folder, but may have
                    // been a run.
                    Ok(inside) => {
                        let is_set_aside =
                            |path: &Path| path.ends_with(SET_ASIDE) && PlanRecord::is_in(&folder);
                        level.extend(
                            inside
                                .into_iter()
                                .filter(|path| !path.is_file() && !is_set_aside(path)),
                        );
                    }
                    Err(unreadable) => found.push(Err(unreadable)),
                }
            }
        }
        found
    }

    /// Whether training has begun here, whatever has been deleted since.
    pub fn has_run(&self) -> Result<bool> {
        Ok(Self::are_a_runs_files(&files::list(&self.path)?))
    }

    fn are_a_runs_files(inside: &[PathBuf]) -> bool {
        let has = |name: &str| inside.iter().any(|path| path.ends_with(name));
        let holds_files = |folder: &PathBuf| {
            files::list(folder).is_ok_and(|all| all.iter().any(|it| it.is_file()))
        };
        let has_checkpoints = || {
            inside
                .iter()
                .filter(|path| path.ends_with("checkpoints"))
                .any(holds_files)
        };
        // Other programs write files of these names too, so it takes two, or a seed's folder.
        let is_seeds = inside
            .first()
            .and_then(|path| path.parent())
            .is_some_and(Self::is_named_for_a_seed);
        has(RESUME)
            || has(RUN_STATUS) && (has(CONFIG) || has(METRICS))
            || is_seeds && (has(RUN_STATUS) || has(METRICS) || has(PROGRESS) || has_checkpoints())
    }

    fn is_named_for_a_seed(path: &Path) -> bool {
        Self::seed_in_name(path).is_some()
    }

    fn has_config_and_status(&self) -> bool {
        self.has_config() && self.status_path().exists()
    }
}
