//! What a path stands for, where it is not of the kind that a command reads.

use std::path::{Path, PathBuf};

use tdlab_core::{Error, Result, files};
use tdlab_experiment::{Experiment, GameKind, RunFolder};

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|name| own.eq_ignore_ascii_case(name))
}

/// The run's folder that a path lies directly in.
fn run_around(path: &Path) -> Option<RunFolder> {
    let folder = RunFolder::new(path.parent()?.to_owned());
    folder.has_run().ok()?.then_some(folder)
}

/// An experiment's file stands for the folder of its runs, and a run's own file or folder for that
/// run. Any other path stands for itself.
pub fn runs_meant(path: &Path) -> Result<PathBuf> {
    let may_be_a_runs =
        path.is_dir() || has_extension(path, &["toml", "csv"]) || path.ends_with("status.json");
    if let Some(run) = run_around(path).filter(|_| may_be_a_runs) {
        return Ok(run.path);
    }
    if !(path.is_file() && has_extension(path, &["toml"])) {
        return Ok(path.to_owned());
    }
    let folder = Experiment::load(Some(path), &[])?.checkpoints_folder(Path::new(""));
    if !folder.is_dir() {
        let folder = folder.display();
        let problem = format!("this experiment has no runs in {folder} yet; `run` trains them");
        return Err(Error::in_file(path, problem));
    }
    Ok(folder)
}

/// `A/plots/B` for `A/checkpoints/B`.
pub fn mirrored_in_plots(folder: &Path) -> Option<PathBuf> {
    let mut above = folder.ancestors().skip(1);
    let checkpoints = above.find(|folder| folder.ends_with("checkpoints"))?;
    let below = folder.strip_prefix(checkpoints).ok()?;
    let stays_below = below.iter().all(|part| part != "..");
    stays_below.then(|| checkpoints.with_file_name("plots").join(below))
}

/// The files of games that some paths stand for. A folder stands for the game files in it, a run
/// for the games that it recorded last, an experiment for those of each run, and a run's checkpoint
/// for its own.
pub fn game_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for path in paths {
        let found = games_at(path)?;
        if found.is_empty() {
            let problem = "there are no recorded games here; `show` and `view` have a network play fresh ones";
            return Err(Error::in_file(path, problem));
        }
        all.extend(found);
    }
    Ok(all)
}

fn games_of_checkpoint(path: &Path) -> Option<Vec<PathBuf>> {
    let games = path.file_stem()?.to_str()?.parse().ok()?;
    Some(run_around(path.parent()?)?.records(games))
}

fn games_at(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_file() && RunFolder::is_checkpoint(path) {
        return Ok(games_of_checkpoint(path).unwrap_or_default());
    }
    let meant = if path.ends_with("games") {
        path.to_owned()
    } else {
        runs_meant(path)?
    };
    if !meant.is_dir() {
        return Ok(vec![meant]);
    }
    let customary = GameKind::customary_extensions();
    let mut inside = files::list(&meant)?;
    let runs: Vec<RunFolder> = Result::from_iter(RunFolder::find_all(&meant))?;
    // A folder of one's own games may well have an experiment somewhere below it.
    let has_own_games = meant == path && inside.iter().any(|file| has_extension(file, &customary));
    let is_run = runs.first().is_some_and(|run| run.path == meant);
    if runs.is_empty() || has_own_games && !is_run {
        let extensions = [&customary[..], &["json", "txt"]].concat();
        inside.retain(|file| has_extension(file, &extensions));
        return Ok(inside);
    }
    let mut found = Vec::new();
    for run in runs {
        let newest_first = run.checkpoints()?.into_iter().rev();
        let mut records = newest_first.map(|games| run.records(games));
        found.extend(records.find(|files| !files.is_empty()).unwrap_or_default());
    }
    Ok(found)
}
