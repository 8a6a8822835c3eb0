//! GNU Backgammon's Position ID: 80 bits in Base64.
//!
//! For the side not on roll and then the side on roll, each of its points from 1 to the bar gives a
//! one for every checker and then a zero.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::Side;

use crate::backgammon::rules::{
    BAR, CHECKERS, Checkers, HOME_POINTS, OFF, Phase, Position, mirror,
};

const ID_BYTES: usize = 10;
const ID_CHARACTERS: usize = 14;

impl Position {
    /// The Position ID, which leaves out the dice and the colours.
    pub fn id(&self) -> String {
        let (mut bits, mut length) = (0u128, 0);
        for checkers in [self.opposing(), self.own()] {
            for point in 1..=BAR {
                bits |= ((1 << checkers[point]) - 1) << length;
                length += checkers[point] + 1;
            }
        }
        STANDARD_NO_PAD.encode(&bits.to_le_bytes()[..ID_BYTES])
    }

    /// Reads a Position ID, with White to roll. Positions that no game can reach are refused.
    pub fn from_id(id: &str) -> Result<Self> {
        let id = id.trim();
        decode(id).or_else(|problem| refuse!("`{id}` is not a possible position: {problem}"))
    }
}

fn decode(id: &str) -> Result<Position, String> {
    let length = id.chars().count();
    if length != ID_CHARACTERS {
        return Err(format!(
            "a Position ID has {ID_CHARACTERS} characters, and this has {length}"
        ));
    }
    let mut bytes = [0; 16];
    STANDARD_NO_PAD
        .decode_slice(id, &mut bytes)
        .map_err(|_| "a Position ID holds letters, digits, + and /, and ends in A, Q, g or w")?;
    let mut bits = u128::from_le_bytes(bytes);
    let opposing = take_side(&mut bits).ok_or("the side not on roll has more than 15 checkers")?;
    let own = take_side(&mut bits).ok_or("the side on roll has more than 15 checkers")?;
    if bits != 0 {
        return Err("checkers are left over after both bars".into());
    }
    validate(own, opposing)
}

/// The position with White to roll, unless no game can reach it.
pub(super) fn validate(own: Checkers, opposing: Checkers) -> Result<Position, String> {
    if let Some(point) = (1..BAR).find(|&point| own[point] > 0 && opposing[mirror(point)] > 0) {
        return Err(format!(
            "both sides have checkers on the {point} point of the side on roll"
        ));
    }
    if own[OFF] == CHECKERS {
        return Err("the side on roll has no checkers left".into());
    }
    let shuts_out =
        |a: &Checkers, b: &Checkers| b[BAR] > 0 && (1..=HOME_POINTS).all(|point| a[point] > 1);
    if shuts_out(&own, &opposing) && shuts_out(&opposing, &own) {
        return Err("both sides are on the bar against closed boards".into());
    }
    // Ending Black's turn notices a game that it has just won.
    let mut position = Position {
        sides: [own, opposing],
        on_roll: Side::Second,
        phase: Phase::ToRoll,
        ..Position::start()
    };
    position.end_turn();
    Ok(position)
}

fn take_side(bits: &mut u128) -> Option<Checkers> {
    let mut checkers = Checkers::all_off();
    for point in 1..=BAR {
        checkers[point] = bits.trailing_ones() as u8;
        checkers[OFF] = checkers[OFF].checked_sub(checkers[point])?;
        *bits >>= checkers[point] + 1;
    }
    Some(checkers)
}
