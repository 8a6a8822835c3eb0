//! Counting the ways in which a game can go on.

use super::{Game, Turn};

/// The number of sequences of exactly `depth` moves and events from a state, to compare with a published count.
pub fn perft<G: Game>(game: &G, state: &G::State, depth: u32) -> u64 {
    match depth {
        0 => 1,
        1 => listed(game, state).len() as u64,
        _ => listed(game, state)
            .into_iter()
            .map(|mv| perft(game, &game.after(state, mv), depth - 1))
            .sum(),
    }
}

/// The moves or events that can come next.
pub fn listed<G: Game>(game: &G, state: &G::State) -> Vec<G::Move> {
    let (mut moves, mut chances) = (Vec::new(), Vec::new());
    match game.turn(state) {
        Turn::Decide(_) => game.moves(state, &mut moves),
        Turn::Chance(_) => game.chances(state, &mut chances),
        Turn::Over(_) => {}
    }
    moves.extend(chances.into_iter().map(|(event, _)| event));
    moves
}
