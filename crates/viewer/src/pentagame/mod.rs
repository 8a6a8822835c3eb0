//! Pentagame in the viewer. Its spots are the stops.

mod scene;

use tdlab_core::game::{Game, Side};
use tdlab_games::pentagame::{Move, Pentagame, Phase, Position};

use super::scene::Viewable;
use super::spots::{SpotEntry, Spotted};

impl Viewable for Pentagame {
    type Scene = scene::Pentagram;
    type Entry = SpotEntry<Self>;

    fn seconds(&self, _: &Position, mv: Move) -> f32 {
        if matches!(mv, Move::Lift(_) | Move::Leave) {
            0.4
        } else {
            1.1
        }
    }

    fn standing(&self, position: &Position, side: Side) -> String {
        format!("{} of 3 out", position.exits(side))
    }
}

impl Spotted for Pentagame {
    fn clicks(&self, position: &Position, mv: Move) -> Vec<Vec<u8>> {
        let mover = self.turn(position).side().unwrap_or(Side::First);
        let stop = |side, colour: u8| {
            position
                .piece(side, colour.into())
                .expect("a piece that moves is on the board")
        };
        match mv {
            Move::Go { colour, to } => vec![vec![stop(mover, colour), to]],
            Move::Swap {
                colour,
                side,
                other,
            } => {
                let [from, to] = [stop(mover, colour), stop(side, other)];
                [vec![from, to]]
                    .into_iter()
                    .chain((side == mover).then(|| vec![to, from]))
                    .collect()
            }
            Move::Exit { colour } => vec![vec![stop(mover, colour)]],
            Move::Place(stop) | Move::Lift(stop) => vec![vec![stop]],
            Move::Leave => vec![Vec::new()],
        }
    }

    fn prompt(&self, position: &Position, clicked: usize) -> &'static str {
        match (position.phase(), clicked) {
            (Phase::Piece, 0) => "Click or drag one of the ringed pieces.",
            (Phase::Piece, _) => "Click a stop, a block, or a piece to swap with.",
            (Phase::Black, _) => "Put the black block on an empty stop.",
            (Phase::Lift, _) => "Click a grey block to move, or let them stay.",
            (Phase::Grey(_), _) => "Put the grey block on an empty stop.",
        }
    }
}
