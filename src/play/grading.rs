//! How much decisions give away: a player's on the reference decisions, and those of a recorded game.

use super::{Player, judged_moves};
use crate::Result;
use crate::game::{Game, Playable, Side, Turn, cube};
use crate::random::{Purpose, Stream};

/// The loss, in points, from which a move is called a blunder.
pub const BLUNDER: f32 = 0.08;

/// A player's mean loss on the game's reference decisions, in thousandths of a point.
pub fn reference_error<G: Playable>(game: &G, player: &mut dyn Player<G>) -> Result<Option<f64>> {
    let decisions = game.reference_decisions();
    let mut moves = Vec::new();
    let mut stream = Stream::new(0, Purpose::Choices, 0);
    let mut lost = 0.0;
    for decision in decisions {
        game.moves(&decision.state, &mut moves);
        lost += f64::from(decision.losses[player.choose(&decision.state, &moves, &mut stream)?]);
    }
    Ok((!decisions.is_empty()).then(|| 1000.0 * lost / decisions.len() as f64))
}

/// One play that had more than one legal move.
pub struct Grade<G: Game> {
    /// From 1, forced turns included.
    pub turn: usize,
    pub side: Side,
    pub state: G::State,
    pub played: G::Move,
    pub best: G::Move,
    /// In the judge's scores.
    pub loss: f32,
}

pub fn grade<G: Game>(game: &G, judge: &mut dyn Player<G>, moves: &[G::Move]) -> Result<Vec<Grade<G>>> {
    let (mut state, mut turn, mut grades) = (game.start(), 0, Vec::new());
    for &played in moves {
        if let Turn::Decide(side) = game.turn(&state) {
            turn += 1;
            let ranked = if cube::is_answer(game, &state) {
                Vec::new()
            } else {
                judged_moves(game, judge, &state, Some(played))?
            };
            if let ([(best, top), _, ..], Some((_, own))) =
                (&ranked[..], ranked.iter().find(|(mv, _)| *mv == played))
            {
                grades.push(Grade {
                    turn,
                    side,
                    state: state.clone(),
                    played,
                    best: *best,
                    loss: top.score - own.score,
                });
            }
        }
        game.apply(&mut state, played);
    }
    Ok(grades)
}
