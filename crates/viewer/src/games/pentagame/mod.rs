//! Pentagame in the viewer. Its spots are the stops.

mod scene;

use tdlab_core::game::{Game, Side};
use tdlab_games::pentagame::{Move, Pentagame, Phase, Position};

use crate::games::spots::{SpotEntry, Spotted};
use crate::scene::Viewable;
use crate::terms::Plain;

impl Viewable for Pentagame {
    type Scene = scene::Pentagram;
    type Entry = SpotEntry<Self>;
    type Terms = Plain;
    const RULES: Option<&'static str> = Some(
        "Be first to bring three pieces from their corners to the goals of their colours.\n\
         A piece goes any distance along free stops. It may end on a black block, which you then \
         put on any empty stop; on a grey block, which leaves the board; or on another piece, with \
         which it swaps places.\n\
         On its goal a piece goes out, and you place a grey block. Both sides get the same number of \
         turns.",
    );

    fn seconds(&self, _: &Position, mv: Move) -> f32 {
        match mv {
            Move::Lift(_) | Move::Leave => 0.4,
            _ => 1.1,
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
            let stop = position.piece(side, colour.into());
            stop.expect("a piece that moves is on the board")
        };
        match mv {
            Move::Go { colour, to } => vec![vec![stop(mover, colour), to]],
            Move::Swap {
                colour,
                side,
                other,
            } => {
                let (from, to) = (stop(mover, colour), stop(side, other));
                let mut ways = vec![vec![from, to]];
                ways.extend((side == mover).then(|| vec![to, from]));
                ways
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
