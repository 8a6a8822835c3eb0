//! A position as players paste it: a GNU Position ID, with or without a Match ID, or an XGID.

use std::str::FromStr;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::cube::Owner;
use super::position::{CHECKERS, Checkers, Phase, mirror};
use super::position_id::validate;
use super::{BAR, Cube, Dice, OFF, Position};
use crate::{Error, Result};

/// The side on roll is White. A match's score is not kept: advice is for money.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Situation {
    /// Before the roll.
    pub position: Position,
    pub dice: Option<Dice>,
    pub owner: Owner,
    /// How often the cube has been turned.
    doublings: u8,
    /// Whether the side on roll has doubled, and waits for the answer.
    is_doubled: bool,
    pub is_match_play: bool,
    /// For money: gammons count only once the cube has been turned.
    pub has_jacoby_rule: bool,
}

impl Situation {
    /// What the ID holds that would change the advice, and is ignored.
    pub fn caveat(&self) -> Option<&'static str> {
        if self.is_match_play {
            Some("this advice is for money, and ignores the match's score")
        } else {
            (self.has_jacoby_rule && self.owner == Owner::Nobody)
                .then_some("this advice counts gammons, and ignores the Jacoby rule")
        }
    }

    /// The position with its cube, and with any dice rolled or double offered.
    #[cfg_attr(not(any(test, feature = "viewer")), expect(dead_code, reason = "only the viewer plays on"))]
    pub fn state(&self) -> Position {
        let roller = self.position.on_roll;
        let owner = match self.owner {
            Owner::Nobody => None,
            Owner::Roller => Some(roller),
            Owner::Opponent => Some(roller.opponent()),
        };
        let position = Position { cube: Cube { doublings: self.doublings, owner }, ..self.position };
        match (self.dice, position.phase) {
            (Some(dice), Phase::ToRoll) => Position { phase: Phase::ToPlay(dice), ..position },
            (None, Phase::ToRoll) if self.is_doubled => Position { phase: Phase::Doubled, ..position },
            _ => position,
        }
    }
}

impl FromStr for Situation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let refusal = |kind: &'static str| {
            move |problem: String| Error::Input(format!("`{text}` is not a possible {kind}: {problem}"))
        };
        let xgid = text
            .split_at_checked(5)
            .filter(|(tag, _)| tag.eq_ignore_ascii_case("XGID="))
            .map(|(_, rest)| rest);
        match (xgid, &text.split(':').collect::<Vec<_>>()[..]) {
            (Some(xgid), _) => read_xgid(xgid).map_err(refusal("XGID")),
            (None, [id]) => Ok(Self {
                position: Position::from_id(id)?,
                dice: None,
                owner: Owner::Nobody,
                doublings: 0,
                is_doubled: false,
                is_match_play: false,
                has_jacoby_rule: false,
            }),
            (None, [id, match_id]) => {
                read_match_id(Position::from_id(id)?, match_id.trim()).map_err(refusal("position"))
            }
            (None, _) => read_xgid(text).map_err(refusal("XGID")),
        }
    }
}

fn read_match_id(position: Position, id: &str) -> Result<Situation, String> {
    let mut bytes = [0; 16];
    if id.len() != 12 || STANDARD_NO_PAD.decode_slice(id, &mut bytes).is_err() {
        return Err("a Match ID is 12 letters, digits, + or /".into());
    }
    let field =
        |first_bit: u32, bits: u32| (u128::from_le_bytes(bytes) >> first_bit) as u32 & ((1 << bits) - 1);
    let owner = match field(4, 2) {
        3 => Owner::Nobody,
        2 => return Err("its Match ID gives the cube to no one".into()),
        player if player == field(6, 1) => Owner::Roller,
        _ => Owner::Opponent,
    };
    let dice = read_dice(&format!("{}{}", field(15, 3), field(18, 3)))?;
    let is_match_play = field(21, 15) > 0;
    let has_jacoby_rule = !is_match_play && field(66, 1) == 0;
    let (doublings, is_doubled) = (field(0, 4) as u8, field(12, 1) == 1);
    Ok(Situation { position, dice, owner, doublings, is_doubled, is_match_play, has_jacoby_rule })
}

/// Zeros, or a letter for a cube action, mean that the dice have not been rolled.
fn read_dice(text: &str) -> Result<Option<Dice>, String> {
    let is_unrolled = matches!(text, "00" | "D" | "B" | "R");
    (!is_unrolled).then(|| text.parse().map_err(|_| format!("its dice are `{text}`"))).transpose()
}

fn read_xgid(text: &str) -> Result<Situation, String> {
    let [board, cube, owner, turn, dice, _, _, rules, length, ..] =
        text.split(':').map(str::trim).collect::<Vec<_>>()[..]
    else {
        return Err("it needs the board and at least eight more fields, with colons between".into());
    };
    if board.len() != 26 {
        return Err(format!("its board has {} characters instead of 26", board.chars().count()));
    }
    let [mut bottom, mut top] = [Checkers::default(); 2];
    (bottom[OFF], top[OFF]) = (CHECKERS, CHECKERS);
    for (place, letter) in (0..).zip(board.bytes()) {
        let (side, point, count) = match letter {
            b'-' => continue,
            b'A'..=b'O' if place != OFF => (&mut bottom, place, letter - b'A' + 1),
            b'a'..=b'o' if place != BAR => (&mut top, mirror(place), letter - b'a' + 1),
            _ => return Err(format!("character {} of its board cannot be there", place + 1)),
        };
        side[point] = count;
        side[OFF] = side[OFF].checked_sub(count).ok_or("a side has more than 15 checkers")?;
    }
    let position = match turn {
        "1" => validate(bottom, top)?,
        "-1" => validate(top, bottom)?,
        _ => return Err(format!("its turn is `{turn}` instead of 1 or -1")),
    };
    let owner = match owner {
        "0" => Owner::Nobody,
        "1" | "-1" if owner == turn => Owner::Roller,
        "1" | "-1" => Owner::Opponent,
        _ => return Err(format!("its cube's owner is `{owner}` instead of 0, 1 or -1")),
    };
    let Ok(doublings @ ..16) = cube.parse() else {
        return Err(format!("its cube is `{cube}` instead of a number from 0 to 15"));
    };
    // For money, the field adds 1 for the Jacoby rule and 2 for beavers.
    let (is_match_play, has_jacoby_rule) = (length != "0", length == "0" && matches!(rules, "1" | "3"));
    let (dice, is_doubled) = (read_dice(dice)?, dice == "D");
    Ok(Situation { position, dice, owner, doublings, is_doubled, is_match_play, has_jacoby_rule })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> (String, Option<String>, Owner, bool) {
        let Situation { position, dice, owner, is_match_play, .. } = text.parse().unwrap();
        (position.id(), dice.map(|dice| dice.to_string()), owner, is_match_play)
    }

    #[test]
    fn ids_read_as_gnubg_reads_them() {
        let start = || "4HPwATDgc/ABMA".to_owned();
        assert_eq!(read("4HPwATDgc/ABMA:QYkqASAAIAAA"), (start(), Some("52".into()), Owner::Opponent, true));
        assert_eq!(read(" 4HPwATDgc/ABMA:cIkFAAAAAAAE "), (start(), Some("31".into()), Owner::Nobody, false));
        let board = "----abF-B--BbB-Bacbd----A-";
        assert_eq!(
            read(&format!("XGID={board}:1:1:1:00:0:0:0:0:10")),
            ("4O3CgAXgZ8wMIA".into(), None, Owner::Roller, false)
        );
        assert_eq!(
            read(&format!("{board}:1:1:-1:26:0:0:0:7:10")),
            ("4GfMDCDg7cKABQ".into(), Some("62".into()), Owner::Opponent, true)
        );
    }

    #[test]
    fn the_jacoby_rule_is_noted_while_it_matters() {
        let is_noted =
            |id: &str| id.parse::<Situation>().unwrap().caveat().is_some_and(|text| text.contains("Jacoby"));
        let xgid = |fields| format!("XGID=-b----E-C---eE---c-e----B-:{fields}:10");
        assert!(is_noted(&xgid("0:0:1:00:0:0:3:0")) && is_noted("4HPwATDgc/ABMA:cIkFAAAAAAAA"));
        for fields in ["0:0:1:00:0:0:2:0", "1:1:1:00:0:0:1:0", "0:0:1:00:0:6:1:7"] {
            assert!(!is_noted(&xgid(fields)), "{fields}");
        }
        assert!(!is_noted("4HPwATDgc/ABMA:cIkFAAAAAAAE"));
    }

    #[test]
    fn wrong_ids_are_refused_by_cause() {
        for (text, cause) in [
            ("4HPwATDgc/ABMA:short", "12 letters"),
            ("XGID=-b----E-C---eE---c-e----B-:0:0:1", "eight more fields"),
            ("XGID=-b----O-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10", "more than 15"),
            ("XGID=A-----E-C---eE---c-e------:0:0:1:00:0:0:0:0:10", "character 1"),
            ("XGID=-b----E-C---eE---c-e----B-:0:0:1:70:0:0:0:0:10", "its dice"),
            ("XGID=-b----E-C---eE---c-e----B-:x:0:1:00:0:0:0:0:10", "its cube"),
            ("XGID=-b----E-C---eE---c-e----é:0:0:1:00:0:0:0:0:10", "character 25"),
        ] {
            let message = text.parse::<Situation>().unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
