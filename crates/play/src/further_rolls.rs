//! Where a roll leads when more rolls follow it before anyone decides.
//!
//! A network values only the positions after moves, so search and luck must see through such rolls.
//! There may be no end to them: in Pig a 1 passes the turn to an opponent who must roll, and who
//! may roll a 1.

use tdlab_core::Stream;
use tdlab_core::game::{Game, Turn, draw, total_weight};

/// A line of rolls that is rarer than this goes on by one event drawn at random, and not by all of
/// them.
const RAREST_BRANCHING: f32 = 1e-3;

/// The decisions and the ends of games that chance leads to from `state`, each with its probability
/// from there.
///
/// `state` follows the event numbered `event` of a roll, which had this `probability`. The draws
/// depend on nothing else, so a search gives the same value every time, and luck keeps its mean of
/// zero.
pub fn outcomes<G: Game>(
    game: &G,
    state: G::State,
    event: usize,
    probability: f32,
) -> Vec<(G::State, f32)> {
    let mut stream = Stream::from_seed(event as u64);
    let mut open = vec![(state, 1.0)];
    let mut outcomes = Vec::new();
    let mut chances = Vec::new();
    while let Some((state, share)) = open.pop() {
        if !matches!(game.turn(&state), Turn::Chance(_)) {
            outcomes.push((state, share));
            continue;
        }
        game.chances(&state, &mut chances);
        if probability * share < RAREST_BRANCHING {
            open.push((game.after(&state, draw(&chances, &mut stream)), share));
            continue;
        }
        let total = total_weight(&chances) as f32;
        for &(event, weight) in &chances {
            open.push((game.after(&state, event), share * weight as f32 / total));
        }
    }
    outcomes
}
