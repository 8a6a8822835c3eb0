//! Runs that were trained with a champion which a release has replaced since.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_games::GameKind;
use tdlab_net::{SavedNetwork, checkpoint};
use tdlab_play::CHAMPION;

use super::parent::is_champion;
use crate::store::folder::RunFolder;
use crate::store::renaming::is_earlier;
use crate::store::status::Parent;
use crate::store::stored_run::StoredRun;

impl StoredRun {
    pub fn started_from_an_earlier_champion(&self, game: &GameKind) -> bool {
        let mut parents = self.config.start_from.iter().zip(&self.status.parent);
        parents.any(|(path, parent)| is_champion(path) && is_earlier(game, Some(&parent.weights)))
    }

    pub fn trained_against_an_earlier_champion(&self, game: &GameKind) -> bool {
        let opponent = self.config.contents.get("learner.opponent");
        opponent.is_some_and(|it| it.starts_with(CHAMPION) && is_earlier(game, Some(it)))
    }
}

/// What is left of it in an experiment that started from it.
#[derive(Clone)]
pub struct EarlierChampion {
    pub parent: Parent,
    /// The first checkpoint of a run that did not grow it. It is kept in memory, since that run may
    /// yet be moved or thinned.
    copy: Option<Arc<SavedNetwork>>,
}

impl EarlierChampion {
    /// It takes a run whose `network.hidden` is among `sizes`, though any run may hold the copy.
    pub fn in_experiment(
        game: &GameKind,
        root: &Path,
        sizes: &HashSet<Vec<usize>>,
    ) -> Option<Self> {
        let child_in = |folder: RunFolder| {
            let run = folder.read_as_it_is().ok()?;
            let is_child = sizes.contains(&run.config.network.hidden)
                && run.started_from_an_earlier_champion(game);
            is_child.then_some(run)
        };
        let configurations = RunFolder::configurations_in(root).ok()?;
        // One seed speaks for the rest, so that a cluster's task need not read every run.
        let mut one_seed_each = configurations
            .iter()
            .flat_map(|it| RunFolder::any_seed_in(it));
        let parent = one_seed_each.find_map(child_in)?.status.parent?;
        let folders = configurations.iter().flat_map(|it| RunFolder::seeds_in(it));
        let mut firsts = folders.flatten().map(|run| run.checkpoint_path(0));
        let copy = firsts
            .find(|first| checkpoint::fingerprint(first).is_ok_and(|it| it == parent.weights))
            .and_then(|first| game.load_network(&first).ok().map(Arc::new));
        Some(Self { parent, copy })
    }

    pub fn network(&self) -> Result<&SavedNetwork> {
        let Some(copy) = &self.copy else {
            refuse!(
                "this experiment started from the champion of an earlier tdlab, and has no copy of \
                 it left for a new run; set `start_from` to its file, which CHANGELOG.md locates, \
                 or use another `name` to start from today's"
            );
        };
        Ok(copy)
    }
}
