//! `start_from`: finding the checkpoint that a run continues.

use std::path::{Path, PathBuf};

use tdlab_core::{Error, Result, files};
use tdlab_games::GameKind;
use tdlab_net::{SavedNetwork, checkpoint, run_files};
use tdlab_play::CHAMPION;

use super::looks::name_of;
use crate::store::folder::RunFolder;
use crate::store::status::Parent;
use crate::store::stored_run::StoredRun;

/// `champion` is the game's, unless it is a path.
pub fn is_champion(start_from: &Path) -> bool {
    start_from.as_os_str().eq_ignore_ascii_case(CHAMPION) && !start_from.exists()
}

/// The checkpoint that `start_from` names, and its fingerprint.
pub fn load(game: &GameKind, path: &Path) -> Result<(SavedNetwork, String)> {
    if is_champion(path) {
        return Ok((game.champion_network()?, game.champion_fingerprint()?));
    }
    run_files::check_finished(path)?;
    let file = run_files::locate(path)?;
    Ok((game.load_network(&file)?, checkpoint::fingerprint(&file)?))
}

/// The parent of one seed alone: a run as it was after so many games.
pub fn of_one_seed(run: PathBuf, games: u64, weights: String) -> Result<Parent> {
    let stored = RunFolder::new(run).read_to_change()?;
    // Like a run's key, this stays the same when a later release adds a setting.
    let name = name_of(&stored.config, stored.status.parent.as_ref());
    Ok(Parent {
        weights,
        lineage: files::fingerprint([format!("{name} {games}")]),
        common_ancestor: stored.status.parent.and_then(|it| it.common_ancestor),
    })
}

/// If the run that `child` started from has since been made longer, the games that it had played
/// then.
pub fn earlier_end(start_from: &Path, child: &StoredRun) -> Option<u64> {
    let own = run_of_seed(start_from, child.seed).ok()?;
    let run = RunFolder::new(own.unwrap_or(start_from.into()));
    let weights = &child.status.parent.as_ref()?.weights;
    let is_it = |&games: &u64| {
        checkpoint::fingerprint(&run.checkpoint_path(games)).is_ok_and(|it| it == *weights)
    };
    let games = run.checkpoints().ok()?.into_iter().rfind(is_it)?;
    let was_named_as_a_folder = !child.config.start_from.as_ref()?.is_file();
    (was_named_as_a_folder && games < run.read_as_it_is().ok()?.config.games).then_some(games)
}

/// The run that `seed` continues, if `start_from` is a configuration's folder.
pub fn run_of_seed(start_from: &Path, seed: u64) -> Result<Option<PathBuf>> {
    let own = RunFolder::of_seed(start_from, seed).path;
    if own.is_dir() {
        Ok(Some(own))
    } else if RunFolder::seeds_in(start_from)?.is_empty() {
        Ok(None)
    } else {
        let problem = format!("no run here has seed {seed}, and each seed continues its own");
        Err(Error::in_file(start_from, problem))
    }
}
