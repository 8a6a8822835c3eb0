//! Whether a run has ended with a dead network: one whose weights are finite, but which tells no
//! positions apart.

use tdlab_core::fault;
use tdlab_games::GameKind;
use tdlab_learn::diagnostics::diagnose;

use super::{Column, State, StoredRun};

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
        let td_error = run.metrics.last(Column::TD_ERROR);
        let saturated = run.metrics.last(Column::SATURATED_UNITS);
        if let Some(death) =
            td_error.and_then(|td_error| Self::by_diagnostics(game, td_error, saturated))
        {
            return Some(death);
        }
        let by_checkpoint = || {
            let checkpoint =
                game.load_network(&run.folder.checkpoint_path(run.status.progress.games))?;
            if td_error.is_none() {
                let signs = diagnose(
                    &*game.encoded(&checkpoint.config)?,
                    &checkpoint,
                    &run.config.learner,
                    DIAGNOSTIC_GAMES,
                    run.seed,
                )?;
                if let Some(death) =
                    Self::by_diagnostics(game, signs.td_error, signs.saturated_units)
                {
                    return Ok(Some(death));
                }
            }
            Ok(game.is_stuck(&checkpoint)?.then_some(Self::Stuck))
        };
        fault::catch_in_game(game.facts.name, by_checkpoint)
            .ok()
            .flatten()
    }

    fn by_diagnostics(
        game: &GameKind,
        td_error: f64,
        saturated_share: Option<f64>,
    ) -> Option<Self> {
        if td_error > RUNAWAY_FACTOR * f64::from(game.facts.max_points) {
            Some(Self::BlownUp)
        } else {
            saturated_share
                .is_some_and(|share| share >= DEAD_SHARE)
                .then_some(Self::Saturated)
        }
    }
}

#[cfg(test)]
mod tests {
    use tdlab_core::registry::Kind;

    use super::*;

    #[test]
    fn no_champion_is_called_dead() {
        for game in GameKind::built_in() {
            let (champion, _) = game.champion_network().unwrap();
            let encoded = game.encoded(&champion.config).unwrap();
            let signs = diagnose(
                &*encoded,
                &champion,
                &Default::default(),
                DIAGNOSTIC_GAMES,
                1,
            )
            .unwrap();
            let death = Death::by_diagnostics(&game, signs.td_error, signs.saturated_units);
            assert_eq!(
                (death, game.is_stuck(&champion).unwrap()),
                (None, false),
                "{}",
                game.name()
            );
        }
    }
}
