//! Whether a run has ended with a dead network: one whose weights are finite, but which tells no
//! positions apart.

use tdlab_core::{Result, fault};
use tdlab_games::GameKind;
use tdlab_learn::diagnostics::diagnose;

use super::column::Column;
use crate::store::status::State;
use crate::store::stored_run::StoredRun;

/// Strong networks reach 0.8, and some that still learn 0.97.
const DEAD_SHARE: f64 = 0.99;
/// A TD error of this many times the largest result cannot come from sensible values.
const RUNAWAY_FACTOR: f64 = 10.0;
/// For a run that has stored no diagnostics.
const DIAGNOSTIC_GAMES: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Death {
    /// Nearly all the units of the first layer pass no gradient.
    Saturated,
    /// An unsquashed output has grown far past any result.
    BlownUp,
    /// It gives every position the same value, as when its output or a later layer is saturated.
    Stuck,
}

impl Death {
    /// `None` if the network is alive, if the run is not over, or if what it has stored cannot
    /// tell.
    pub fn of(game: &GameKind, run: &StoredRun) -> Option<Self> {
        if !matches!(run.status.state, State::Finished | State::Paused) {
            return None;
        }
        let death = fault::catch_in_game(game.facts.name, || Self::examine(game, run));
        death.ok().flatten()
    }

    fn examine(game: &GameKind, run: &StoredRun) -> Result<Option<Self>> {
        let td_error = run.metrics.last(Column::TD_ERROR);
        let network = game.load_network(&run.folder.checkpoint_path(run.status.progress.games));
        // Any other model may have a way round its first activation.
        let is_plain = match &network {
            Ok(network) => network.weights.architecture.dense_layers().is_some(),
            Err(_) => run.config.network.has_usual_model(),
        };
        let telling = |saturated: Option<f64>| saturated.filter(|_| is_plain);
        let saturated = telling(run.metrics.last(Column::SATURATED_UNITS));
        if let Some(death) = td_error.and_then(|error| Self::by_signs(game, error, saturated)) {
            return Ok(Some(death));
        }
        let network = network?;
        if td_error.is_none() {
            let (encoded, learner) = (game.encoded(&network.config)?, &run.config.learner);
            let signs = diagnose(&*encoded, &network, learner, DIAGNOSTIC_GAMES, run.seed)?;
            let saturated = telling(signs.saturated_units);
            if let Some(death) = Self::by_signs(game, signs.td_error, saturated) {
                return Ok(Some(death));
            }
        }
        Ok(game.is_stuck(&network)?.then_some(Self::Stuck))
    }

    fn by_signs(game: &GameKind, td_error: f64, saturated_share: Option<f64>) -> Option<Self> {
        if td_error > RUNAWAY_FACTOR * f64::from(game.facts.max_points) {
            return Some(Self::BlownUp);
        }
        (saturated_share? >= DEAD_SHARE).then_some(Self::Saturated)
    }
}

#[cfg(test)]
mod tests {
    use tdlab_core::registry::Kind;

    use super::*;

    #[test]
    fn no_champion_is_called_dead() {
        for game in GameKind::built_in() {
            let champion = game.champion_network().unwrap();
            let encoded = game.encoded(&champion.config).unwrap();
            let learner = Default::default();
            let signs = diagnose(&*encoded, &champion, &learner, DIAGNOSTIC_GAMES, 1).unwrap();
            let death = Death::by_signs(&game, signs.td_error, signs.saturated_units);
            let is_stuck = game.is_stuck(&champion).unwrap();
            assert_eq!((death, is_stuck), (None, false), "{}", game.name());
        }
    }
}
