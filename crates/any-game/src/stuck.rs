//! Whether a network gives every position the same value.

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
    let mut first_values = [[None; 2]; 2];
    let mut positions = 0;
    for _ in 0..RANDOM_GAMES {
        for (state, mv) in random_game(game, &mut stream).take(MOST_STEPS) {
            let next = game.after(&state, mv);
            let next_side = game.turn(&next).side();
            let (Turn::Decide(mover), Some(next_side)) = (game.turn(&state), next_side) else {
                continue;
            };
            let value = network.expected_points(&next)?;
            let first: f32 = *first_values[mover.index()][next_side.index()].get_or_insert(value);
            let is_sure = first.abs() > SURE_VALUE;
            let spread = if is_sure { STUCK_SPREAD } else { ROUNDING };
            if (value - first).abs() > spread {
                return Ok(false);
            }
            positions += 1;
        }
    }
    let cases = first_values.as_flattened().iter().flatten().count();
    Ok(positions > RANDOM_GAMES * cases)
}
