//! From the scores of a decision's moves to a choice among them, or to their ranking.

use tdlab_core::game::{Game, Judgement, Player, drop_stalling_moves, first_best};
use tdlab_core::random::Purpose;
use tdlab_core::{Result, Stream};

/// The move that `choose` picks from all of them or, if that one [stalls](Game::stalls), from those
/// that do not.
#[inline]
pub(super) fn without_stalling<G: Game>(
    game: &G,
    state: &G::State,
    moves: &[G::Move],
    mut choose: impl FnMut(&[G::Move]) -> Result<usize>,
) -> Result<usize> {
    let favourite = choose(moves)?;
    if !game.stalls(state, moves[favourite]) {
        return Ok(favourite);
    }
    let mut others = moves.to_vec();
    drop_stalling_moves(game, state, &mut others);
    let chosen = others[choose(&others)?];
    Ok(moves
        .iter()
        .position(|&mv| mv == chosen)
        .expect("it is one of the moves"))
}

/// Any of the moves with the top score.
pub(super) fn any_best(scores: &[f32], stream: &mut Stream) -> usize {
    let top = scores[first_best(scores.iter().copied())];
    let tied: Vec<usize> = (0..scores.len())
        .filter(|&at| scores[at].total_cmp(&top).is_eq())
        .collect();
    tied[stream.below(tied.len())]
}

/// Every legal move with its judgement: the deepest searched first, and among those the best. Among
/// equals, the move that the player would make leads. `wanted` is searched as deeply as any.
pub fn judged_moves<G: Game>(
    game: &G,
    player: &mut dyn Player<G>,
    state: &G::State,
    wanted: Option<G::Move>,
) -> Result<Vec<(G::Move, Judgement)>> {
    let mut moves = Vec::new();
    game.moves(state, &mut moves);
    let order =
        |a: &Judgement, b: &Judgement| b.plies.cmp(&a.plies).then(b.score.total_cmp(&a.score));
    let mut ranked: Vec<_> = moves
        .iter()
        .copied()
        .zip(player.judge(state, &moves, wanted)?)
        .collect();
    ranked.sort_by(|a, b| order(&a.1, &b.1));
    if ranked.get(1).is_some_and(|second| second.1 == ranked[0].1) {
        let chosen =
            moves[player.choose(state, &moves, &mut Stream::new(0, Purpose::Choices, 0))?];
        ranked.sort_by(|a, b| order(&a.1, &b.1).then((a.0 != chosen).cmp(&(b.0 != chosen))));
    }
    Ok(ranked)
}

/// The same, with the scores alone.
pub fn ranked_moves<G: Game>(
    game: &G,
    player: &mut dyn Player<G>,
    state: &G::State,
) -> Result<Vec<(G::Move, f32)>> {
    Ok(judged_moves(game, player, state, None)?
        .into_iter()
        .map(|(mv, judged)| (mv, judged.score))
        .collect())
}
