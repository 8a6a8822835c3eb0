//! The checkpoints in a run's folder, and which of them the folder stands for as a player or a
//! parent.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tdlab_core::{Error, Result, files};

use super::header::fingerprint_of;
use crate::TensorFile;

const EXTENSION: &str = "safetensors";
const RUN_SUBFOLDER: &str = "checkpoints";
pub const RUN_STATUS: &str = "status.json";

/// Where a run folder keeps its checkpoint after `games` games.
pub fn path_in_run(run: &Path, games: u64) -> PathBuf {
    run.join(RUN_SUBFOLDER)
        .join(format!("{games:010}.{EXTENSION}"))
}

/// The numbers of games after which a run folder has checkpoints, in order.
pub fn saved_in_run(run: &Path) -> Result<Vec<u64>> {
    let paths = files::list(&run.join(RUN_SUBFOLDER))?;
    let number = |path: &PathBuf| path.file_stem()?.to_str()?.parse().ok();
    let is_checkpoint = |path: &&PathBuf| path.extension() == Some(EXTENSION.as_ref());
    let mut games: Vec<u64> = paths
        .iter()
        .filter(is_checkpoint)
        .filter_map(number)
        .collect();
    games.sort_unstable();
    Ok(games)
}

/// A run's newest checkpoint, as its status records it.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Newest {
    pub games: u64,
    pub fingerprint: String,
}

/// Refuses a checkpoint that cannot be read, or that is not the one on record.
pub fn check_weights(path: &Path, recorded: Option<&Newest>) -> Result<()> {
    let found = fingerprint_of(&TensorFile::open(path)?)?;
    if recorded.is_some_and(|recorded| recorded.fingerprint != found) {
        let problem = "damaged: these are not the weights that the run saved";
        return Err(Error::in_file(path, problem));
    }
    Ok(())
}

/// As much of a run's status as says which checkpoint its folder stands for.
#[derive(Deserialize)]
struct RunStatus {
    state: String,
    games: u64,
    checkpoint: Option<Newest>,
}

fn status_of(run: &Path) -> Result<Option<RunStatus>> {
    let path = run.join(RUN_STATUS);
    if !path.exists() {
        return Ok(None);
    }
    files::parse_versioned(&path, &files::read_text(&path, 1)?, u32::MAX).map(Some)
}

/// A file stands for itself, and a run's folder for its newest checkpoint. A run that diverged
/// stands for nothing, since its checkpoints are from before that.
pub fn locate(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    if status_of(path)?.is_some_and(|status| status.state == "diverged") {
        let problem = "this run diverged, so it has no network; \
                       for an earlier one, name a file in its checkpoints/";
        return Err(Error::in_file(path, problem));
    }
    newest_in_run(path)
}

/// The newest checkpoint of a run that has yet to finish. `None` for any other path.
pub fn newest_if_unfinished(path: &Path) -> Option<PathBuf> {
    match status_of(path) {
        Ok(Some(status)) if status.state != "finished" => locate(path).ok(),
        _ => None,
    }
}

/// Refuses such a run where an experiment is to depend on it, since its weights will yet change.
pub fn check_finished(path: &Path) -> Result<()> {
    let Some(newest) = newest_if_unfinished(path) else {
        return Ok(());
    };
    let newest = newest.display();
    let problem = format!("this run is unfinished; finish it, or name {newest}");
    Err(Error::in_file(path, problem))
}

/// Never an earlier checkpoint or a stray one.
pub fn newest_in_run(run: &Path) -> Result<PathBuf> {
    let status = status_of(run)?;
    // Folders of format 1 name no checkpoint, but a finished one has its last.
    let finished = status.as_ref().filter(|status| status.state == "finished");
    let last = finished.map(|status| status.games);
    let on_record = status.and_then(|status| status.checkpoint);
    let expected = on_record.as_ref().map(|newest| newest.games).max(last);
    let newest = saved_in_run(run)?.pop();
    if let Some(games) = expected
        && newest < expected
    {
        let problem = "the run's newest checkpoint is missing; `tdlab run` restores what it can";
        return Err(Error::in_file(&path_in_run(run, games), problem));
    }
    let Some(games) = last.or(newest) else {
        let advice = "name a run's folder, such as checkpoints/NAME/default/seed-1; \
                      `start_from` and `match` also take the folder above that, for all its seeds";
        return Err(Error::in_file(run, format!("no checkpoint here; {advice}")));
    };
    let file = path_in_run(run, games);
    check_weights(&file, on_record.as_ref().filter(|own| own.games == games))?;
    Ok(file)
}
