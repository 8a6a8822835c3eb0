//! Inputs that are each on or off, from the side that made the latest decision.

use tdlab_core::game::{Candidate, Candidates, Encoder, Game, Input, Side, Turn, switch};

use super::board::STOPS;
use super::position::OUT;
use super::{Move, Pentagame, Phase, Position};

/// A piece is out, or has 0, 1, 2, or 3 or more obstacles on its way.
const COSTS: usize = 5;
/// The phase (4), the grey blocks owed (0 to 2), and whether this side moves second (2).
const TURN_INPUTS: usize = 9;
const COST_INPUTS: usize = TURN_INPUTS + 10 * COSTS;
const PER_PIECE: usize = OUT as usize + 1;
const BLOCKS: usize = COST_INPUTS + 10 * PER_PIECE;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    /// 59 inputs: the turn, and each side's five costs from the lowest up. Colours play no part, so
    /// a lesson about one piece serves them all.
    Routes,
    /// 1,269 inputs: the turn, each piece's cost and stop by colour, and the stops of the black and
    /// the grey blocks.
    Stops,
}

/// One input from each of several groups in which exactly one is on.
type Choices = [u16; 23];

impl Encoding {
    #[inline]
    fn choices(self, position: &Position, viewpoint: Side) -> Choices {
        let phase = match position.phase {
            Phase::Piece => 0,
            Phase::Black => 1,
            Phase::Lift => 2,
            Phase::Grey(_) => 3,
        };
        let mut choices = Choices::default();
        let (owed, seat) = (u16::from(position.owed), viewpoint.index() as u16);
        choices[..3].copy_from_slice(&[phase, 4 + owed, 7 + seat]);
        let mut costs = position.costs();
        if self == Self::Routes {
            for costs in costs.iter_mut() {
                costs.sort_unstable();
            }
        }
        for piece in 0..10 {
            let (side, colour) = (viewpoint.index() ^ (piece / 5), piece % 5);
            let cost = usize::from(costs[side][colour]).min(COSTS - 1);
            choices[3 + piece] = (TURN_INPUTS + piece * COSTS + cost) as u16;
            choices[13 + piece] =
                (COST_INPUTS + piece * PER_PIECE) as u16 + u16::from(position.pieces[side][colour]);
        }
        choices
    }

    fn groups(self) -> usize {
        if self == Self::Routes { 13 } else { 23 }
    }

    #[inline]
    fn switch_blocks(self, before: [u128; 2], after: &Position, out: &mut Vec<Input>) {
        if self == Self::Stops {
            switch(BLOCKS, before[0], after.black, out);
            switch(BLOCKS + usize::from(STOPS), before[1], after.grey, out);
        }
    }

    fn encode_for(self, position: &Position, viewpoint: Side, out: &mut Vec<Input>) -> Choices {
        let choices = self.choices(position, viewpoint);
        let chosen = &choices[..self.groups()];
        out.extend(chosen.iter().map(|&index| Input::on(index.into())));
        self.switch_blocks([0; 2], position, out);
        choices
    }
}

impl Encoder<Pentagame> for Encoding {
    fn is_trusted(&self) -> bool {
        true
    }

    fn inputs(&self) -> usize {
        match self {
            Self::Routes => COST_INPUTS,
            Self::Stops => BLOCKS + 2 * usize::from(STOPS),
        }
    }

    fn viewpoint(&self, _: &Pentagame, position: &Position) -> Side {
        position.last_mover()
    }

    fn encode(&self, _: &Pentagame, position: &Position, out: &mut Vec<Input>) {
        self.encode_for(position, position.last_mover(), out);
    }

    fn encode_moves(
        &self,
        game: &Pentagame,
        position: &Position,
        moves: &[Move],
        out: &mut Candidates,
    ) {
        let mut before = Choices::default();
        out.begin_decision(|shared| before = self.encode_for(position, position.mover, shared));
        for &mv in moves {
            let next = game.after(position, mv);
            match game.turn(&next) {
                Turn::Over(points) => out.push(Candidate::Over(points), |_| ()),
                _ => out.push(Candidate::Open(position.mover), |changes| {
                    let after = self.choices(&next, position.mover);
                    let pairs = before.into_iter().zip(after).take(self.groups());
                    for (old, new) in pairs.filter(|(old, new)| old != new) {
                        changes.extend([Input::new(old.into(), -1.0), Input::on(new.into())]);
                    }
                    self.switch_blocks([position.black, position.grey], &next, changes);
                }),
            }
        }
    }
}
