//! `start_from`: the checkpoint that a run continues, known by its content and not by its path.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{RunFolder, State};
use crate::game::Playable;
use crate::net::{Checkpoint, TensorFile, checkpoint};
use crate::play::CHAMPION;
use crate::{Error, Result, files};

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Parent {
    /// The checkpoint's fingerprint.
    pub weights: String,
    /// What all the seeds of the child's configuration share: those weights or, if each seed continues its own
    /// parent, the parents' settings.
    pub lineage: String,
    /// The weights that all those seeds descend from, if there are such. Their luck is then in every seed alike.
    pub common_ancestor: Option<String>,
}

impl Parent {
    /// The parent of all of a configuration's seeds.
    pub(super) fn shared(checkpoint: &Path) -> Result<Self> {
        checkpoint::fingerprint(checkpoint).map(Self::of_all_seeds)
    }

    /// The same, from the checkpoint's fingerprint.
    pub(super) fn of_all_seeds(weights: String) -> Self {
        Self { lineage: weights.clone(), common_ancestor: Some(weights.clone()), weights }
    }

    /// The checkpoint that `start_from` names, and its fingerprint. `champion` is the game's, unless it is a path.
    pub(super) fn load<G: Playable>(game: &G, path: &Path) -> Result<(Checkpoint<G>, String)> {
        if path.as_os_str().eq_ignore_ascii_case(CHAMPION) && !path.exists() {
            let champion = Checkpoint::champion(game)?;
            let file = TensorFile::in_memory(CHAMPION, game.champion().unwrap_or_default());
            return Ok((champion, checkpoint::fingerprint_of(&file)?));
        }
        Ok((Checkpoint::load(game, path)?, checkpoint::fingerprint(path)?))
    }

    /// The parent of one seed alone.
    pub(super) fn own(run: &Path) -> Result<Self> {
        let stored = RunFolder::new(run.to_owned()).read()?;
        if stored.status.state != State::Finished {
            return Err(Error::in_file(run, "this run has not finished"));
        }
        Ok(Self {
            weights: checkpoint::fingerprint(run)?,
            lineage: files::fingerprint([stored.identity().to_string()]),
            common_ancestor: stored.status.parent.and_then(|parent| parent.common_ancestor),
        })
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
