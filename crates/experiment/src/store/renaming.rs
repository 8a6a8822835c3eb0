//! Giving a stored run's opponents their right names, in memory alone.

use tdlab_games::GameKind;
use tdlab_play::{CHAMPION, names};

use super::measures::Opponent;
use super::stored_run::StoredRun;

/// What the champion is called in scores from before a release replaced it.
const EARLIER_CHAMPION: &str = "earlier-champion";

/// An opponent or a metric as files call it, which is without the word "earlier".
pub fn stored_name(shown: &str) -> String {
    shown.replace(EARLIER_CHAMPION, CHAMPION)
}

impl Opponent {
    pub fn is_an_earlier_champion(&self) -> bool {
        names::split_suffix(&self.name).0 == EARLIER_CHAMPION
    }
}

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
                && is_earlier(&game, opponent.fingerprint.as_deref())
            {
                self.rename_opponent(place, name.replace(CHAMPION, EARLIER_CHAMPION));
            }
        }
    }
}

/// Whether a stored fingerprint of the champion, as a parent or a player, has other weights in it
/// than today's.
pub(crate) fn is_earlier(game: &GameKind, fingerprint: Option<&str>) -> bool {
    match fingerprint {
        Some(then) => (game.champion_fingerprint()).is_ok_and(|today| !then.contains(&today)),
        // Format 1 did not record its opponents, and its champions did not record their runs.
        None => (game.champion_network()).is_ok_and(|today| today.run_key.is_some()),
    }
}

#[test]
fn the_backgammon_champion_of_format_1_is_an_earlier_one() {
    assert!(is_earlier(&GameKind::named("backgammon").unwrap(), None));
}
