//! The game, whose rules are those of its positions.

use tdlab_core::game::{Game, Turn};

use super::position::{Move, Phase, Position};

/// The rules of Pentagame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pentagame;

impl Game for Pentagame {
    type State = Position;
    type Move = Move;
    const RANDOM_OPENING: u32 = 2;

    fn start(&self) -> Position {
        Position::start()
    }

    #[inline]
    fn turn(&self, position: &Position) -> Turn {
        let mover = position.mover;
        position.result.map_or(Turn::Decide(mover), Turn::Over)
    }

    fn moves(&self, position: &Position, out: &mut Vec<Move>) {
        out.clear();
        position.list_moves(out);
    }

    #[inline]
    fn apply(&self, position: &mut Position, mv: Move) {
        position.play(mv);
    }

    /// A move stalls if it brings about a board for the third time within a few turns.
    fn stalls(&self, position: &Position, mv: Move) -> bool {
        let next = self.after(position, mv);
        next.phase == Phase::Piece && next.occurrences() > 2
    }
}
