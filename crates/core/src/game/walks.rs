//! Walking through a game without a player: along every path, or along one at random.

use super::{Game, Turn, list_moves};
use crate::Stream;

/// The number of sequences of exactly `depth` moves and events from a state, to compare with a
/// published count.
pub fn perft<G: Game>(game: &G, state: &G::State, depth: u32) -> u64 {
    let deeper = |mv| perft(game, &game.after(state, mv), depth - 1);
    match depth {
        0 => 1,
        1 => listed(game, state).len() as u64,
        _ => listed(game, state).into_iter().map(deeper).sum(),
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

/// Each move or event of one random game, with the state before it.
pub fn random_game<'a, G: Game>(
    game: &'a G,
    stream: &'a mut Stream,
) -> impl Iterator<Item = (G::State, G::Move)> + 'a {
    let (mut moves, mut chances) = (Vec::new(), Vec::new());
    let mut state = game.start();
    let next_step = move || {
        let mv = match game.turn(&state) {
            Turn::Over(_) => return None,
            Turn::Chance(_) => game.draw_chance(&state, stream, &mut chances),
            Turn::Decide(_) => {
                list_moves(game, &state, &mut moves);
                moves[stream.below(moves.len())]
            }
        };
        let next = game.after(&state, mv);
        Some((std::mem::replace(&mut state, next), mv))
    };
    std::iter::from_fn(next_step).take(G::LONGEST_GAME)
}
