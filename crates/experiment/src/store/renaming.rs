//! Giving a stored run's opponents their right names, in memory alone.

use tdlab_games::GameKind;
use tdlab_play::{CHAMPION, names};

use super::stored_run::StoredRun;

/// What the champion is called in scores from before a release replaced it.
pub const EARLIER_CHAMPION: &str = "earlier-champion";

impl StoredRun {
    /// Renames the opponent at this place of `status.measures`, and its columns.
    pub fn rename_opponent(&mut self, place: usize, name: String) {
        let opponent = &mut self.status.measures.opponents[place];
        let old_columns = opponent.all_columns();
        opponent.name = name;
        for (old, new) in old_columns.into_iter().zip(opponent.all_columns()) {
            let columns = self.metrics.columns.iter_mut();
            for column in columns.filter(|column| **column == old) {
                column.clone_from(&new);
            }
        }
    }

    /// Keeps the scores against an earlier release's champion from passing for today's.
    pub(crate) fn name_earlier_champions(&mut self) {
        for (place, opponent) in self.status.measures.opponents.clone().iter().enumerate() {
            let name = opponent.name.trim().to_lowercase();
            if names::split_suffix(&name).0 == CHAMPION
                && let Ok(game) = GameKind::named(&self.config.game)
                && has_replaced(&game, &name, opponent.fingerprint.as_ref())
            {
                self.rename_opponent(place, name.replace(CHAMPION, EARLIER_CHAMPION));
            }
        }
    }
}

fn has_replaced(game: &GameKind, champion: &str, then: Option<&String>) -> bool {
    match then {
        Some(_) => (game.player_fingerprint(champion)).is_ok_and(|now| now.as_ref() != then),
        // Format 1 did not record its opponents, and its champions did not record their runs.
        None => (game.champion_network()).is_ok_and(|(now, _)| now.run_key.is_some()),
    }
}
