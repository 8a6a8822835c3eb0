//! Reads a position from a GNU Position ID, with or without a Match ID, or an XGID.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use tdlab_core::error::refuse;
use tdlab_core::game::Side;
use tdlab_core::{Error, Result};

use super::position::{CHECKERS, Checkers, Phase, mirror};
use super::position_id::validate;
use super::{BAR, Cube, Dice, OFF, Position, Terms};

impl Position {
    /// The side on roll becomes White. A bare Position ID says nothing of the cube, and is played
    /// without it.
    #[doc(hidden)]
    pub fn from_any_id(text: &str) -> Result<Self> {
        let text = text.trim();
        let refusal = |kind: &'static str| {
            move |problem: String| {
                Error::Input(format!("the {kind} `{text}` cannot be used: {problem}"))
            }
        };
        let xgid = text
            .split_at_checked(5)
            .filter(|(tag, _)| tag.eq_ignore_ascii_case("XGID="))
            .map(|(_, rest)| rest);
        match (xgid, &text.split(':').collect::<Vec<_>>()[..]) {
            (Some(xgid), _) => read_xgid(xgid).map_err(refusal("XGID")),
            (None, [id]) => Self::from_id(id),
            (None, [id, match_id]) => {
                read_match_id(Self::from_id(id)?, match_id.trim()).map_err(refusal("ID"))
            }
            (None, _) => read_xgid(text).map_err(refusal("XGID")),
        }
    }

    /// A game that is over stays so.
    fn at(self, dice: Option<Dice>, is_doubled: bool) -> Result<Self, String> {
        match (dice, self.phase) {
            (Some(dice), Phase::ToRoll) => Ok(Self {
                phase: Phase::ToPlay(dice),
                ..self
            }),
            (None, Phase::ToRoll)
                if is_doubled && !self.terms.lets_double(self.on_roll, self.cube) =>
            {
                Err("it has a double by a side that may not double there".into())
            }
            (None, Phase::ToRoll) if is_doubled => Ok(Self {
                phase: Phase::Doubled,
                ..self
            }),
            _ => Ok(self),
        }
    }

    /// With these dice in place of any that its ID has.
    #[doc(hidden)]
    pub fn with_dice(self, dice: Dice) -> Result<Self> {
        match self.phase {
            Phase::Doubled => {
                refuse!(
                    "the ID has a double waiting for its answer, so there is no {dice} to play yet"
                )
            }
            Phase::Over(_) => Ok(self),
            _ => Ok(Self {
                phase: Phase::ToPlay(dice),
                ..self
            }),
        }
    }
}

fn read_match_id(position: Position, id: &str) -> Result<Position, String> {
    let mut bytes = [0; 16];
    if id.len() != 12 || STANDARD_NO_PAD.decode_slice(id, &mut bytes).is_err() {
        return Err("a Match ID is 12 letters, digits, + or /".into());
    }
    let field = |first_bit: u32, bits: u32| {
        (u128::from_le_bytes(bytes) >> first_bit) as u32 & ((1 << bits) - 1)
    };
    if matches!(field(8, 3), 2..=4) {
        return Err("its Match ID says that the game is over".into());
    }
    if field(13, 2) != 0 {
        return Err(
            "its Match ID has a resignation waiting for its answer, which tdlab does not judge"
                .into(),
        );
    }
    let roller = field(6, 1);
    let owner = match field(4, 2) {
        3 => None,
        2 => return Err("its Match ID gives the cube to no one".into()),
        player => Some(if player == roller {
            Side::First
        } else {
            Side::Second
        }),
    };
    let cube = Cube {
        doublings: field(0, 4) as u8,
        owner,
    };
    let score = [roller, 1 - roller].map(|player| field(36 + 15 * player, 15));
    let mut terms = Terms::stated(field(21, 15), score, field(7, 1) == 1)?;
    terms.has_jacoby_rule = field(21, 15) == 0 && field(66, 1) == 0;
    let dice = read_dice(&format!("{}{}", field(15, 3), field(18, 3)))?;
    Position {
        cube,
        terms,
        ..position
    }
    .at(dice, field(12, 1) == 1)
}

/// Zeros, or the `D` of a double, mean that the dice have not been rolled.
fn read_dice(text: &str) -> Result<Option<Dice>, String> {
    if matches!(text, "B" | "R") {
        return Err(format!(
            "its dice are `{text}`, for a beaver or a raccoon, whose answer tdlab does not judge; put `D` for the double \
             before it"
        ));
    }
    let is_unrolled = matches!(text, "00" | "D");
    (!is_unrolled)
        .then(|| text.parse().map_err(|_| format!("its dice are `{text}`")))
        .transpose()
}

fn read_xgid(text: &str) -> Result<Position, String> {
    let fields: Vec<&str> = text.split(':').map(str::trim).collect();
    let [
        board,
        cube,
        owner,
        turn,
        dice,
        bottoms_score,
        tops_score,
        rules,
        length,
        ..,
    ] = fields[..]
    else {
        return Err(
            "it needs the board and at least eight more fields, with colons between".into(),
        );
    };
    if board.len() != 26 {
        return Err(format!(
            "its board has {} characters instead of 26",
            board.chars().count()
        ));
    }
    let [mut bottom, mut top] = [Checkers::default(); 2];
    (bottom[OFF], top[OFF]) = (CHECKERS, CHECKERS);
    for (place, letter) in (0..).zip(board.bytes()) {
        let (side, point, count) = match letter {
            b'-' => continue,
            b'A'..=b'O' if place != OFF => (&mut bottom, place, letter - b'A' + 1),
            b'a'..=b'o' if place != BAR => (&mut top, mirror(place), letter - b'a' + 1),
            _ => {
                return Err(format!(
                    "character {} of its board cannot be there",
                    place + 1
                ));
            }
        };
        side[point] = count;
        side[OFF] = side[OFF]
            .checked_sub(count)
            .ok_or("a side has more than 15 checkers")?;
    }
    let position = match turn {
        "1" => validate(bottom, top)?,
        "-1" => validate(top, bottom)?,
        _ => return Err(format!("its turn is `{turn}` instead of 1 or -1")),
    };
    let owner = match owner {
        "0" => None,
        "1" | "-1" => Some(if owner == turn {
            Side::First
        } else {
            Side::Second
        }),
        _ => {
            return Err(format!(
                "its cube's owner is `{owner}` instead of 0, 1 or -1"
            ));
        }
    };
    let Ok(doublings @ ..16) = cube.parse() else {
        return Err(format!(
            "its cube is `{cube}` instead of a number from 0 to 15"
        ));
    };
    let number =
        |name: &str, text: &str| text.parse().map_err(|_| format!("its {name} is `{text}`"));
    let mut score = [
        number("score", bottoms_score)?,
        number("score", tops_score)?,
    ];
    if turn == "-1" {
        score.reverse();
    }
    let Ok(rules @ ..4u8) = rules.parse() else {
        return Err(format!(
            "its rules are `{rules}` instead of a number from 0 to 3"
        ));
    };
    // In a match, the field marks the Crawford game. For money, it adds 1 for the Jacoby rule and 2
    // for beavers.
    let mut terms = Terms::stated(number("match length", length)?, score, rules & 1 != 0)?;
    terms.has_jacoby_rule = !terms.is_match() && rules & 1 != 0;
    terms.allows_beavers = !terms.is_match() && rules & 2 != 0;
    if let Some(limit) = fields.get(9).filter(|limit| !limit.is_empty()) {
        terms.cube_limit = Some(number("cube's limit", limit)?.min(15) as u8);
    }
    let dice = dice.to_ascii_uppercase();
    Position {
        cube: Cube { doublings, owner },
        terms,
        ..position
    }
    .at(read_dice(&dice)?, dice == "D")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let position = Position::from_any_id(text).unwrap();
        let dice = position.dice().map_or("00".into(), |dice| dice.to_string());
        format!(
            "{} {dice} {:?}; {}",
            position.id(),
            position.cube.owner,
            position.terms
        )
    }

    #[test]
    fn ids_read_as_gnubg_reads_them() {
        let xgid = |fields| format!("XGID=----abF-B--BbB-Bacbd----A-:{fields}:10");
        for (id, expected) in [
            (
                "4HPwATDgc/ABMA".into(),
                "4HPwATDgc/ABMA 00 None; money, no cube",
            ),
            (
                "4HPwATDgc/ABMA:QYkqASAAIAAA".into(),
                "4HPwATDgc/ABMA 52 Some(Second); match to 9, 4-2",
            ),
            (
                " 4HPwATDgc/ABMA:cIkFAAAAAAAE ".into(),
                "4HPwATDgc/ABMA 31 None; money",
            ),
            (
                "4HPwATDgc/ABMA:cIkFAAAAAAAA".into(),
                "4HPwATDgc/ABMA 31 None; money, Jacoby rule",
            ),
            (
                xgid("1:1:1:00:3:0:2:0"),
                "4O3CgAXgZ8wMIA 00 Some(First); money",
            ),
            (
                xgid("0:0:1:00:0:0:3:0"),
                "4O3CgAXgZ8wMIA 00 None; money, Jacoby rule",
            ),
            (
                xgid("0:0:-1:26:6:2:1:7"),
                "4GfMDCDg7cKABQ 62 None; match to 7, 2-6, Crawford game",
            ),
            (
                xgid("1:1:-1:26:6:2:0:7")[5..].into(),
                "4GfMDCDg7cKABQ 62 Some(Second); match to 7, 2-6",
            ),
        ] {
            assert_eq!(read(&id), expected, "{id}");
        }
    }

    #[test]
    fn wrong_ids_are_refused_by_cause() {
        for (text, cause) in [
            ("4HPwATDgc/ABMA:short", "12 letters"),
            ("XGID=-b----E-C---eE---c-e----B-:0:0:1", "eight more fields"),
            (
                "XGID=-b----O-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10",
                "more than 15",
            ),
            (
                "XGID=A-----E-C---eE---c-e------:0:0:1:00:0:0:0:0:10",
                "character 1",
            ),
            (
                "XGID=-b----E-C---eE---c-e----B-:0:0:1:70:0:0:0:0:10",
                "its dice",
            ),
            (
                "XGID=-b----E-C---eE---c-e----B-:x:0:1:00:0:0:0:0:10",
                "its cube",
            ),
            (
                "XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:5:0:5:10",
                "a match to 5 is over",
            ),
            (
                "XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:-1:0:5:10",
                "its score",
            ),
            (
                "XGID=-b----E-C---eE---c-e----é:0:0:1:00:0:0:0:0:10",
                "character 25",
            ),
            (
                "XGID=-b----E-C---eE---c-e----B-:1:-1:1:B:0:0:2:0:10",
                "a beaver",
            ),
            (
                "XGID=-b----E-C---eE---c-e----B-:1:-1:1:D:0:0:0:0:10",
                "may not double",
            ),
            (
                "XGID=-b----E-C---eE---c-e----B-:0:0:1:D:1:4:1:5:10",
                "may not double",
            ),
            (
                "XGID=-b----E-C---eE---c-e----B-:2:1:1:D:0:0:0:0:2",
                "may not double",
            ),
            (
                "XGID=-b----E-C---eE---c-e----B-:0:0:1:00:290:299:0:300:10",
                "limit of 255",
            ),
            ("4HPwATDgc/ABMA:cCkAAAAAAAAE", "a resignation"),
        ] {
            let message = Position::from_any_id(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
