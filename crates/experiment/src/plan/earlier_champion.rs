//! Runs that were trained with a champion which a release has replaced since.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use tdlab_games::GameKind;
use tdlab_net::{SavedNetwork, checkpoint};
use tdlab_play::CHAMPION;

use super::parent::is_champion;
use crate::store::folder::RunFolder;
use crate::store::status::Parent;
use crate::store::stored_run::StoredRun;

impl StoredRun {
    pub fn started_from_an_earlier_champion(&self, game: &GameKind) -> bool {
        let mut parents = self.config.start_from.iter().zip(&self.status.parent);
        parents.any(|(path, parent)| is_champion(path) && is_earlier(game, &parent.weights))
    }

    pub fn trained_against_an_earlier_champion(&self, game: &GameKind) -> bool {
        let opponent = self.config.contents.get("learner.opponent");
        let champion = opponent.and_then(|it| it.strip_prefix(CHAMPION)?.split_once('@'));
        champion.is_some_and(|(weights, _plies)| is_earlier(game, weights))
    }
}

/// A champion's fingerprint as a player has that of its weights in it.
fn is_earlier(game: &GameKind, weights: &str) -> bool {
    let today = game.player_fingerprint(CHAMPION).ok().flatten();
    today.is_some_and(|today| !today.contains(weights))
}

/// What is left of it in an experiment that started from it.
#[derive(Clone)]
pub struct EarlierChampion {
    pub parent: Parent,
    /// The first checkpoint of a run that did not grow it. It is kept in memory, since that run may
    /// yet be moved or thinned.
    pub copy: Option<Arc<SavedNetwork>>,
}

impl EarlierChampion {
    /// Only the runs whose `network.hidden` is among `sizes` count.
    pub fn in_experiment(
        game: &GameKind,
        root: &Path,
        sizes: &HashSet<Vec<usize>>,
    ) -> Option<Self> {
        let configurations = RunFolder::configurations_in(root).ok()?;
        let folders = configurations.iter().flat_map(|it| RunFolder::seeds_in(it));
        let mut found = None;
        for run in folders.flatten().flat_map(|folder| folder.read_as_it_is()) {
            if sizes.contains(&run.config.network.hidden)
                && run.started_from_an_earlier_champion(game)
            {
                let (first, parent) = (run.folder.checkpoint_path(0), run.status.parent?);
                let is_copy = checkpoint::fingerprint(&first).is_ok_and(|it| it == parent.weights);
                let copy = is_copy.then(|| game.load_network(&first).ok().map(Arc::new));
                found = Some(Self {
                    parent,
                    copy: copy.flatten(),
                });
                if is_copy {
                    break;
                }
            }
        }
        found
    }
}
