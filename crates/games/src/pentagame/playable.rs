//! What Pentagame offers beyond its rules: inputs, players and notation.

use std::sync::Arc;

use tdlab_core::game::{Baseline, Encoder, Game, Picture, Playable, Side};

use super::encoding::Encoding;
use super::{COLOURS, Move, Pentagame, Phase, Position, diagram, picture, players};

impl Playable for Pentagame {
    const NAME: &'static str = "pentagame";
    const IS_BUILT_IN: bool = true;
    const SIDES: [&'static str; 2] = ["Stars", "Moons"];
    const DEFAULTS: &'static str = include_str!("defaults.toml");
    const MATCH_GAMES: u64 = 400;

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![
            ("routes", Arc::new(Encoding::Routes)),
            ("stops", Arc::new(Encoding::Stops)),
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

    fn picture(&self, position: &Position) -> Picture {
        picture::draw(position)
    }

    fn branching(&self, position: &Position, moves: &[Move]) -> Option<u64> {
        let completions = |&mv: &Move| self.after(position, mv).completions();
        (position.phase == Phase::Piece).then(|| moves.iter().map(completions).sum())
    }
}
