//! Whether a run has ended with a dead network: one whose weights are finite, but which tells no positions apart.

use std::collections::HashMap;

use tdlab_core::game::{Game, Playable, Turn};
use tdlab_core::{Result, Stream, fault};
use tdlab_learn::diagnostics::diagnose;
use tdlab_net::Checkpoint;
use tdlab_play::NetPlayer;

use super::{Column, State, StoredRun};

/// Strong networks reach 0.8, and some that still learn 0.97.
const DEAD_SHARE: f64 = 0.99;
/// A TD error of this many times the largest result cannot come from sensible values.
const RUNAWAY_FACTOR: f64 = 10.0;
/// For a run that has stored no diagnostics.
const DIAGNOSTIC_GAMES: u64 = 2;

const RANDOM_GAMES: usize = 5;
const MOST_STEPS: usize = 400;
/// Values within this many points of each other are stuck, if they are all as sure as [`SURE_VALUE`]. Nearer to zero
/// they may be those of a network that has only just begun, so there they must be the same within rounding.
const STUCK_SPREAD: f32 = 0.02;
const SURE_VALUE: f32 = 0.9;
const ROUNDING: f32 = 1e-6;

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
    /// `None` if the network is alive, if the run is not over, or if what it has stored cannot tell.
    pub fn of<G: Playable>(game: &G, run: &StoredRun) -> Option<Self> {
        if !matches!(run.status.state, State::Finished | State::Paused) {
            return None;
        }
        let td_error = run.metrics.last(Column::TD_ERROR);
        let saturated = run.metrics.last(Column::SATURATED_UNITS);
        if let Some(death) =
            td_error.and_then(|td_error| Self::by_diagnostics::<G>(td_error, saturated))
        {
            return Some(death);
        }
        let by_checkpoint = || {
            let checkpoint =
                Checkpoint::load(game, run.folder.checkpoint_path(run.status.progress.games))?;
            if td_error.is_none() {
                let signs = diagnose(
                    game,
                    &checkpoint,
                    &run.config.learner,
                    DIAGNOSTIC_GAMES,
                    run.seed,
                )?;
                if let Some(death) =
                    Self::by_diagnostics::<G>(signs.td_error, signs.saturated_units)
                {
                    return Ok(Some(death));
                }
            }
            Ok(is_stuck(game, &checkpoint)?.then_some(Self::Stuck))
        };
        fault::catch_in_game(G::NAME, by_checkpoint).ok().flatten()
    }

    fn by_diagnostics<G: Game>(td_error: f64, saturated_share: Option<f64>) -> Option<Self> {
        if td_error > RUNAWAY_FACTOR * f64::from(G::MAX_POINTS) {
            Some(Self::BlownUp)
        } else {
            saturated_share
                .is_some_and(|share| share >= DEAD_SHARE)
                .then_some(Self::Saturated)
        }
    }
}

/// The games are random, since a network that has solved its game rightly values its own play alike throughout. A live
/// network shows itself within a few moves.
fn is_stuck<G: Game>(game: &G, checkpoint: &Checkpoint<G>) -> Result<bool> {
    let mut network = NetPlayer::new(game, checkpoint);
    let mut stream = Stream::from_seed(1);
    let (mut moves, mut chances) = (Vec::new(), Vec::new());
    // A stuck output may be for the side that has moved or for the one to move, so each case has its own value.
    let mut first_values = HashMap::new();
    let mut positions = 0;
    for _ in 0..RANDOM_GAMES {
        let mut state = game.start();
        for _ in 0..MOST_STEPS {
            let turn = game.turn(&state);
            let step = match turn {
                Turn::Over(_) => break,
                Turn::Chance(_) => game.draw_chance(&state, &mut stream, &mut chances),
                Turn::Decide(_) => {
                    game.moves(&state, &mut moves);
                    moves[stream.below(moves.len())]
                }
            };
            game.apply(&mut state, step);
            if let (Turn::Decide(mover), Some(next)) = (turn, game.turn(&state).side()) {
                let value = network.expected_points(&state)?;
                let first: f32 = *first_values.entry((mover, next)).or_insert(value);
                let spread = if first.abs() > SURE_VALUE {
                    STUCK_SPREAD
                } else {
                    ROUNDING
                };
                if (value - first).abs() > spread {
                    return Ok(false);
                }
                positions += 1;
            }
        }
    }
    Ok(positions > RANDOM_GAMES * first_values.len())
}

#[cfg(test)]
mod tests {
    use tdlab_games::backgammon::Backgammon;
    use tdlab_games::chess::Chess;
    use tdlab_games::pentagame::Pentagame;
    use tdlab_games::pong::Pong;
    use tdlab_games::ultimate::Ultimate;

    use super::*;

    fn assert_champion_lives<G: Playable>(game: &G) {
        let champion = Checkpoint::champion(game).unwrap();
        let signs = diagnose(game, &champion, &Default::default(), DIAGNOSTIC_GAMES, 1).unwrap();
        assert_eq!(
            Death::by_diagnostics::<G>(signs.td_error, signs.saturated_units),
            None,
            "{}",
            G::NAME
        );
        assert!(!is_stuck(game, &champion).unwrap(), "{}", G::NAME);
    }

    #[test]
    fn no_champion_is_called_dead() {
        assert_champion_lives(&Backgammon);
        assert_champion_lives(&Chess);
        assert_champion_lives(&Pentagame);
        assert_champion_lives(&Pong::default());
        assert_champion_lives(&Ultimate);
    }
}
