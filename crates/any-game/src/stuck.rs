//! Whether a network gives every position the same value.

use std::collections::HashMap;

use tdlab_core::game::{Game, Turn, random_game};
use tdlab_core::{Result, Stream};
use tdlab_play::NetPlayer;

const RANDOM_GAMES: usize = 5;
const MOST_STEPS: usize = 400;
/// Values within this many points of each other are stuck, if they are all as sure as
/// [`SURE_VALUE`]. Nearer to zero they may be those of a network that has only just begun, so there
/// they must be the same within rounding.
const STUCK_SPREAD: f32 = 0.02;
const SURE_VALUE: f32 = 0.9;
const ROUNDING: f32 = 1e-6;

/// The games are random, since a network that has solved its game rightly values its own play alike
/// throughout. A live network shows itself within a few moves.
pub fn is_stuck<G: Game>(game: &G, network: &mut NetPlayer<G>) -> Result<bool> {
    let mut stream = Stream::from_seed(1);
    // A stuck output may be for the side that has moved or for the one to move, so each case has
    // its own value.
    let mut first_values = HashMap::new();
    let mut positions = 0;
    for _ in 0..RANDOM_GAMES {
        for (state, mv) in random_game(game, &mut stream).take(MOST_STEPS) {
            let next = game.after(&state, mv);
            let (Turn::Decide(mover), Some(next_side)) =
                (game.turn(&state), game.turn(&next).side())
            else {
                continue;
            };
            let value = network.expected_points(&next)?;
            let first: f32 = *first_values.entry((mover, next_side)).or_insert(value);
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
    Ok(positions > RANDOM_GAMES * first_values.len())
}
