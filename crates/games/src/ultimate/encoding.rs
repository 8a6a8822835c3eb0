//! 226 inputs, each on or off, from the side to move.
//!
//! Each board has 23: own and opposing marks (18) and whether each side has a threat (2) while it
//! is open, and whether it is won, lost or full (3). Then come the forced board or a free choice
//! (10), and the playable boards in which the mover has a threat (9).

use tdlab_core::game::{Candidate, Candidates, Encoder, Game, Input, Side, Turn, members, switch};

use super::rules::{Position, Ultimate, has};

const PER_BOARD: usize = 23;
const FORCED: usize = 9 * PER_BOARD;
const CAN_WIN: usize = FORCED + 10;

pub struct Threats;

#[inline]
fn board_inputs(position: &Position, viewpoint: Side, board: usize) -> u32 {
    let sides = [viewpoint, viewpoint.opponent()];
    if has(position.closed, board) {
        let owns = |side: &Side| has(position.owned[side.index()], board);
        let owner = sides.iter().position(owns);
        return 1 << (20 + owner.unwrap_or(2));
    }
    let [own, opposing] = sides.map(|side| u32::from(position.marks[side.index()][board]));
    let [threatens, is_threatened] =
        sides.map(|side| u32::from(position.threats(side, board) != 0));
    own | opposing << 9 | threatens << 18 | is_threatened << 19
}

#[inline]
fn encode_boards(position: &Position, viewpoint: Side, out: &mut Vec<Input>) {
    for board in 0..9 {
        let inputs = board_inputs(position, viewpoint, board);
        switch(PER_BOARD * board, 0, inputs, out);
    }
}

#[inline]
fn encode_turn(position: &Position, out: &mut Vec<Input>) {
    let forced = usize::from(position.forced.unwrap_or(9));
    out.push(Input::on(FORCED + forced));
    let winnable =
        members(position.playable()).filter(|&board| position.threats(position.mover, board) != 0);
    out.extend(winnable.map(|board| Input::on(CAN_WIN + board)));
}

impl Encoder<Ultimate> for Threats {
    fn is_trusted(&self) -> bool {
        true
    }

    fn inputs(&self) -> usize {
        CAN_WIN + 9
    }

    fn viewpoint(&self, _: &Ultimate, position: &Position) -> Side {
        position.mover
    }

    fn encode(&self, _: &Ultimate, position: &Position, out: &mut Vec<Input>) {
        encode_boards(position, position.mover, out);
        encode_turn(position, out);
    }

    fn encode_moves(
        &self,
        game: &Ultimate,
        position: &Position,
        moves: &[u8],
        out: &mut Candidates,
    ) {
        let viewpoint = position.mover.opponent();
        out.begin_decision(|shared| encode_boards(position, viewpoint, shared));
        for &mv in moves {
            let (next, board) = (game.after(position, mv), usize::from(mv / 9));
            match game.turn(&next) {
                Turn::Over(points) => out.push(Candidate::Over(points), |_| ()),
                _ => out.push(Candidate::Open(viewpoint), |changes| {
                    let before = board_inputs(position, viewpoint, board);
                    let after = board_inputs(&next, viewpoint, board);
                    switch(PER_BOARD * board, before, after, changes);
                    encode_turn(&next, changes);
                }),
            }
        }
    }
}
