//! Chess in the viewer. Its spots are the squares, from a1 to h8.

mod pieces;
mod scene;

use cozy_chess::{Color, Piece};
use tdlab_core::game::{Playable, Side};
use tdlab_games::chess::{Chess, Move, Position};

use crate::games::spots::{SpotEntry, Spotted};
use crate::scene::Viewable;
use crate::terms::Plain;

impl Viewable for Chess {
    type Scene = scene::ChessScene;
    type Entry = SpotEntry<Self>;
    type Terms = Plain;
    const OPPONENT: &'static str = "champion@2";

    fn caption(&self, position: &Position, mv: Move) -> String {
        let is_white = position.board.side_to_move() == Color::White;
        let dots = if is_white { "." } else { "…" };
        let number = position.board.fullmove_number();
        format!("{number}{dots} {}", self.write_move(position, mv))
    }

    fn standing(&self, position: &Position, side: Side) -> String {
        match position.lead(Color::ALL[side.index()]) {
            lead @ 1.. => format!("+{lead}"),
            _ => String::new(),
        }
    }

    fn verdict(&self, position: &Position, points: i8) -> String {
        match position.draw() {
            Some(rule) => format!("Drawn by {rule}"),
            None => format!("{} wins by checkmate", Self::SIDES[usize::from(points < 0)]),
        }
    }
}

impl Spotted for Chess {
    /// To castle, the king goes to its square or to the rook's.
    fn clicks(&self, position: &Position, mv: Move) -> Vec<Vec<u8>> {
        let way = |to| vec![mv.0.from as u8, to];
        let mut ways = vec![
            way(mv.destination(&position.board) as u8),
            way(mv.0.to as u8),
        ];
        ways.dedup();
        ways
    }

    fn prompt(&self, position: &Position, clicked: usize) -> &'static str {
        match clicked {
            0 if position.board.checkers().is_empty() => "Click or drag a piece.",
            0 => "Check! Click or drag a piece.",
            _ => "Click where it goes.",
        }
    }

    fn button(&self, _: &Position, mv: Move) -> String {
        match mv.0.promotion {
            Some(Piece::Knight) => "♘ Knight",
            Some(Piece::Bishop) => "♗ Bishop",
            Some(Piece::Rook) => "♖ Rook",
            _ => "♕ Queen",
        }
        .into()
    }
}
