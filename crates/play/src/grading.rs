//! How much decisions give away: a player's, on its game's reference decisions.

use tdlab_core::Result;
use tdlab_core::game::{Playable, Player};
use tdlab_core::random::{Purpose, Stream};

/// A player's mean loss on the game's reference decisions, in thousandths of a point.
pub fn reference_error<G: Playable>(game: &G, player: &mut dyn Player<G>) -> Result<f64> {
    let decisions = game.reference_decisions();
    let mut moves = Vec::new();
    let mut stream = Stream::new(0, Purpose::Choices, 0);
    let mut lost = 0.0;
    for decision in decisions {
        game.moves(&decision.state, &mut moves);
        lost += f64::from(decision.losses[player.choose(&decision.state, &moves, &mut stream)?]);
    }
    Ok(1000.0 * lost / decisions.len() as f64)
}
