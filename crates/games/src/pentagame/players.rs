//! The hand-written players.

use tdlab_core::game::{Baseline, Game, Pick, Side};

use super::{Move, Pentagame, Phase, Position};

pub fn all() -> Vec<Baseline<Pentagame>> {
    vec![
        Baseline::new("racer", race).picking(Pick::AnyBest),
        // Uniform over complete moves, which favours those that take a block or go out.
        Baseline::new("random", |game: &Pentagame, position, mv| {
            game.after(position, mv).completions() as f32
        })
        .picking(Pick::InProportion),
        Baseline::new("phase-random", |_, _, _| 0.0).picking(Pick::AnyBest),
    ]
}

/// The cost of a side's three cheapest pieces.
fn distance(mut costs: [u8; 5]) -> f32 {
    costs.sort_unstable();
    costs[..3].iter().sum::<u8>().into()
}

/// The mover's lead in distance after the best way to finish the turn.
fn race(game: &Pentagame, position: &Position, mv: Move) -> f32 {
    let next = game.after(position, mv);
    if next.phase == Phase::Piece {
        let [first, second] = next.costs().map(distance);
        return match position.mover {
            Side::First => second - first,
            Side::Second => first - second,
        };
    }
    let mut moves = Vec::new();
    game.moves(&next, &mut moves);
    let leads = moves.into_iter().map(|mv| race(game, &next, mv));
    leads.fold(f32::NEG_INFINITY, f32::max)
}
