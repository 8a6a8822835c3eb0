//! 792 inputs from the side to move, with the ranks turned over for Black.
//!
//! They are each piece on each square (768), the castling rights (4), the file of a pawn that has
//! just moved two squares (8), how many of each piece there are beyond those at the start (10), the
//! plies since a capture or a pawn move ÷ 100, and whether the position has occurred before.

use cozy_chess::{Color, Piece};
use tdlab_core::game::{Candidate, Candidates, Encoder, Game, Input, Side, Turn, switch};

use super::{Chess, Move, Position, side_of};

const RIGHTS: usize = 768;
const COUNTS: usize = RIGHTS + 12;
const CLOCK: usize = COUNTS + 10;
const REPEATED: usize = CLOCK + 1;
const AT_THE_START: [f32; 5] = [8.0, 2.0, 2.0, 2.0, 1.0];

pub struct Pieces;

#[derive(Default)]
struct Features {
    /// Own pieces and then opposing ones, from pawn to king.
    squares: [u64; 12],
    rights: u16,
}

impl Features {
    #[inline]
    fn of(Position { board, .. }: &Position, viewpoint: Color) -> Self {
        let colours = [viewpoint, !viewpoint];
        let squares = std::array::from_fn(|at| {
            let squares = board.colored_pieces(colours[at / 6], Piece::ALL[at % 6]);
            if viewpoint == Color::White {
                squares.0
            } else {
                squares.flip_ranks().0
            }
        });
        let [own, opposing] = colours.map(|colour| {
            let rights = board.castle_rights(colour);
            u16::from(rights.short.is_some()) | u16::from(rights.long.is_some()) << 1
        });
        Self {
            squares,
            rights: own | opposing << 2 | board.en_passant().map_or(0, |file| 16 << file as usize),
        }
    }

    /// Appends what turns `before` into these.
    #[inline]
    fn switch_from(&self, before: &Self, out: &mut Vec<Input>) {
        for (at, (&old, &new)) in before.squares.iter().zip(&self.squares).enumerate() {
            if old != new {
                switch(64 * at, old, new, out);
                let gained = new.count_ones() as f32 - old.count_ones() as f32;
                if at % 6 < 5 && gained != 0.0 {
                    out.push(Input::new(COUNTS + at - at / 6, gained));
                }
            }
        }
        switch(RIGHTS, before.rights, self.rights, out);
    }

    fn encode(&self, out: &mut Vec<Input>) {
        for (at, &squares) in self.squares.iter().enumerate() {
            switch(64 * at, 0, squares, out);
            let usual = AT_THE_START.get(at % 6);
            let surplus = usual.map_or(0.0, |usual| squares.count_ones() as f32 - usual);
            out.extend((surplus != 0.0).then(|| Input::new(COUNTS + at - at / 6, surplus)));
        }
        switch(RIGHTS, 0, self.rights, out);
    }
}

#[inline]
fn encode_history(position: &Position, out: &mut Vec<Input>) {
    let plies = position.board.halfmove_clock();
    out.extend((plies > 0).then(|| Input::new(CLOCK, f32::from(plies) / 100.0)));
    out.extend((position.repeats > 0).then(|| Input::on(REPEATED)));
}

impl Encoder<Chess> for Pieces {
    fn is_trusted(&self) -> bool {
        true
    }

    fn inputs(&self) -> usize {
        REPEATED + 1
    }

    fn viewpoint(&self, _: &Chess, position: &Position) -> Side {
        side_of(position.board.side_to_move())
    }

    fn encode(&self, _: &Chess, position: &Position, out: &mut Vec<Input>) {
        Features::of(position, position.board.side_to_move()).encode(out);
        encode_history(position, out);
    }

    fn encode_moves(
        &self,
        game: &Chess,
        position: &Position,
        moves: &[Move],
        out: &mut Candidates,
    ) {
        let viewpoint = !position.board.side_to_move();
        let before = Features::of(position, viewpoint);
        out.begin_decision(|shared| before.encode(shared));
        for &mv in moves {
            let next = game.after(position, mv);
            match game.turn(&next) {
                Turn::Over(points) => out.push(Candidate::Over(points), |_| ()),
                _ => out.push(Candidate::Open(side_of(viewpoint)), |changes| {
                    Features::of(&next, viewpoint).switch_from(&before, changes);
                    encode_history(&next, changes);
                }),
            }
        }
    }
}
