//! From the scores of a decision's moves to a choice among them, or to their ranking.

use tdlab_core::game::{Game, Judgement, Pick, Player, draw, drop_stalling_moves, first_best};
use tdlab_core::random::Purpose;
use tdlab_core::{Result, Stream};

/// The move that `choose` picks from all of them or, if that one [stalls](Game::stalls), from those
/// that do not.
#[inline]
pub fn without_stalling<G: Game>(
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
    let index = moves.iter().position(|&mv| mv == chosen);
    Ok(index.expect("it is one of the moves"))
}

/// The index of the move that these scores lead to.
pub fn pick(pick: Pick, scores: &[f32], stream: &mut Stream) -> usize {
    match pick {
        Pick::FirstBest => first_best(scores.iter().copied()),
        Pick::AnyBest => {
            let top = scores[first_best(scores.iter().copied())];
            let mut tied: Vec<usize> = (0..scores.len()).collect();
            tied.retain(|&at| scores[at].total_cmp(&top).is_eq());
            tied[stream.below(tied.len())]
        }
        Pick::InProportion => {
            let weights = scores.iter().map(|&score| score as u32);
            draw(&weights.enumerate().collect::<Vec<_>>(), stream)
        }
    }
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
    let mut judged = player.judge(state, &moves, wanted)?;
    judged.truncate(moves.len());
    let mut order = ranking(&judged, None);
    if order.len() > 1 && judged[order[0]] == judged[order[1]] {
        let mut stream = Stream::new(0, Purpose::Choices, 0);
        let chosen = player.choose(state, &moves, &mut stream)?;
        order = ranking(&judged, Some(chosen));
    }
    Ok(order.iter().map(|&at| (moves[at], judged[at])).collect())
}

fn ranking(judged: &[Judgement], chosen: Option<usize>) -> Vec<usize> {
    let mut order: Vec<usize> = (0..judged.len()).collect();
    order.sort_by(|&a, &b| {
        let by_depth = judged[b].plies.cmp(&judged[a].plies);
        let by_score = judged[b].score.total_cmp(&judged[a].score);
        let by_choice = (Some(b) == chosen).cmp(&(Some(a) == chosen));
        by_depth.then(by_score).then(by_choice)
    });
    order
}
