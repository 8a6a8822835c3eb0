//! `start_from`: the checkpoint that a run continues, known by its content and not by its path.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tdlab_core::{Error, Result, files};
use tdlab_games::GameKind;
use tdlab_net::{SavedNetwork, TensorFile, checkpoint, run_files};
use tdlab_play::CHAMPION;

use super::{RunFolder, StoredRun};

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Parent {
    /// The checkpoint's fingerprint.
    pub weights: String,
    /// What all the seeds of the child's configuration share: those weights or, if each seed
    /// continues its own parent, the parents' settings.
    pub lineage: String,
    /// The weights that all those seeds descend from, if there are such. Their luck is then in
    /// every seed alike.
    pub common_ancestor: Option<String>,
}

impl Parent {
    /// The parent of all of a configuration's seeds.
    pub(super) fn shared(checkpoint: &Path) -> Result<Self> {
        checkpoint::fingerprint(checkpoint).map(Self::of_all_seeds)
    }

    /// The same, from the checkpoint's fingerprint.
    pub(super) fn of_all_seeds(weights: String) -> Self {
        Self {
            lineage: weights.clone(),
            common_ancestor: Some(weights.clone()),
            weights,
        }
    }

    /// The checkpoint that `start_from` names, and its fingerprint. `champion` is the game's,
    /// unless it is a path.
    pub(super) fn load(game: &GameKind, path: &Path) -> Result<(SavedNetwork, String)> {
        if path.as_os_str().eq_ignore_ascii_case(CHAMPION) && !path.exists() {
            let (champion, bytes) = game.champion_network()?;
            let file = TensorFile::in_memory(CHAMPION, bytes);
            return Ok((champion, checkpoint::fingerprint_of(&file)?));
        }
        run_files::check_finished(path)?;
        Ok((game.load_network(&path)?, checkpoint::fingerprint(path)?))
    }

    /// The parent of one seed alone: a run as it was after so many games.
    pub(super) fn own(run: &Path, games: u64, weights: String) -> Result<Self> {
        let mut stored = RunFolder::new(run.to_owned()).read()?;
        stored.config.games = games;
        Ok(Self {
            weights,
            lineage: files::fingerprint([stored.identity().to_string()]),
            common_ancestor: stored
                .status
                .parent
                .and_then(|parent| parent.common_ancestor),
        })
    }

    /// If the run that `child` started from has since been made longer, the games that it had
    /// played then.
    pub(super) fn earlier_end(start_from: &Path, child: &StoredRun) -> Option<u64> {
        let run = RunFolder::new(
            Self::run_of_seed(start_from, child.seed)
                .ok()?
                .unwrap_or(start_from.into()),
        );
        let weights = &child.status.parent.as_ref()?.weights;
        let is_it = |&games: &u64| {
            checkpoint::fingerprint(&run.checkpoint_path(games)).is_ok_and(|it| it == *weights)
        };
        let games = run.checkpoints().ok()?.into_iter().rev().find(is_it)?;
        let was_named_as_a_folder = child
            .config
            .start_from
            .as_ref()
            .is_some_and(|path| !path.is_file());
        (was_named_as_a_folder && games < run.read_as_it_is().ok()?.config.games).then_some(games)
    }

    /// The run that `seed` continues, if `start_from` is a configuration's folder.
    pub(super) fn run_of_seed(start_from: &Path, seed: u64) -> Result<Option<PathBuf>> {
        let own = RunFolder::of_seed(start_from, seed).path;
        if own.is_dir() {
            Ok(Some(own))
        } else if RunFolder::seeds_in(start_from)?.is_empty() {
            Ok(None)
        } else {
            Err(Error::in_file(
                start_from,
                format!("no run here has seed {seed}, and each seed continues its own"),
            ))
        }
    }
}
