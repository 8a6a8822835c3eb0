//! Jan Suchanek's Pentagame for two: a race of five pieces each across a pentagram, past movable
//! blocks.
//!
//! A turn can be played in over 100,000 ways, so it is split into phases, each a decision of the
//! same player: move a piece, put back any black block that it took, and set a grey block for each
//! piece that has gone out. Three pieces out win, once the round is complete. The game is drawn if
//! both get there, or after 500 turns.

#[doc(hidden)]
pub mod board;
mod diagram;
mod encoding;
mod players;
mod position;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use position::{COLOURS, Move, Phase, Position};
use tdlab_core::game::{Baseline, Encoder, Game, Playable, Side, Turn};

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

impl Playable for Pentagame {
    const NAME: &'static str = "pentagame";
    const IS_BUILT_IN: bool = true;
    const SIDES: [&'static str; 2] = ["Stars", "Moons"];
    const DEFAULTS: &'static str = include_str!("defaults.toml");
    const MATCH_GAMES: u64 = 400;

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![
            ("routes", Arc::new(encoding::Encoding::Routes)),
            ("stops", Arc::new(encoding::Encoding::Stops)),
        ]
    }

    fn baselines(&self) -> Vec<Baseline<Self>> {
        players::all()
    }

    fn champion(&self) -> Option<&'static [u8]> {
        Some(include_bytes!("champion.safetensors"))
    }

    fn write_move(&self, position: &Position, mv: Move) -> String {
        let name = |colour: u8| COLOURS[usize::from(colour)];
        let stop_of = |side: Side, colour: u8| position.pieces[side.index()][usize::from(colour)];
        let piece =
            |colour, to| format!("{} {}-{to}", name(colour), stop_of(position.mover, colour));
        match mv {
            Move::Go { colour, to } => piece(colour, to),
            Move::Swap {
                colour,
                side,
                other,
            } => {
                let is_own = side == position.mover;
                let whose = if is_own { "own" } else { "opposing" };
                let moved = piece(colour, stop_of(side, other));
                format!("{moved} for {whose} {}", name(other))
            }
            Move::Exit { colour } => format!("{} out", name(colour)),
            Move::Place(stop) if position.phase == Phase::Black => format!("black on {stop}"),
            Move::Place(stop) => format!("grey on {stop}"),
            Move::Lift(stop) => format!("grey from {stop}"),
            Move::Leave => "greys stay".into(),
        }
    }

    fn diagram(&self, position: &Position) -> String {
        diagram::draw(position)
    }

    fn branching(&self, position: &Position, moves: &[Move]) -> Option<u64> {
        let completions = |&mv: &Move| self.after(position, mv).completions();
        (position.phase == Phase::Piece).then(|| moves.iter().map(completions).sum())
    }
}
