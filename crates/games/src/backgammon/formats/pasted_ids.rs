//! Reads a position from a GNU Position ID, with or without a Match ID, or an XGID.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use tdlab_core::Result;
use tdlab_core::error::refuse;

use super::position_id::validate;
use crate::backgammon::rules::{BAR, Checkers, Cube, Dice, OFF, Phase, Position, Terms, mirror};
use crate::sides::first_if;

impl Position {
    /// The side on roll becomes White. A bare Position ID says nothing of the cube, and is played
    /// without it.
    #[doc(hidden)]
    pub fn from_any_id(text: &str) -> Result<Self> {
        let text = text.trim();
        let tag = text.get(..5).unwrap_or_default();
        let (kind, read) = match text.split(':').collect::<Vec<_>>()[..] {
            _ if tag.eq_ignore_ascii_case("XGID=") => ("XGID", read_xgid(&text[5..])),
            [id] => return Self::from_id(id),
            [id, match_id] => ("ID", read_match_id(Self::from_id(id)?, match_id.trim())),
            _ => ("XGID", read_xgid(text)),
        };
        read.or_else(|problem| refuse!("the {kind} `{text}` cannot be used: {problem}"))
    }

    /// A game that is over stays so.
    fn with_turn(mut self, dice: Option<Dice>, is_doubled: bool) -> Result<Self, String> {
        match (dice, self.phase) {
            (Some(dice), Phase::ToRoll) => self.phase = Phase::ToPlay(dice),
            (None, Phase::ToRoll) if is_doubled && !self.could_double() => {
                return Err("it has a double by a side that may not double there".into());
            }
            (None, Phase::ToRoll) if is_doubled => self.phase = Phase::Doubled,
            _ => {}
        }
        Ok(self)
    }

    /// With these dice in place of any that its ID has.
    #[doc(hidden)]
    pub fn with_dice(mut self, dice: Dice) -> Result<Self> {
        match self.phase {
            Phase::Doubled => refuse!(
                "the ID has a double waiting for its answer, so there is no {dice} to play yet"
            ),
            Phase::Over(_) => {}
            _ => self.phase = Phase::ToPlay(dice),
        }
        Ok(self)
    }
}

fn read_match_id(mut position: Position, id: &str) -> Result<Position, String> {
    let mut bytes = [0; 16];
    if id.len() != 12 || STANDARD_NO_PAD.decode_slice(id, &mut bytes).is_err() {
        return Err("a Match ID is 12 letters, digits, + or /".into());
    }
    let all_bits = u128::from_le_bytes(bytes);
    let field = |first_bit: u32, bits: u32| (all_bits >> first_bit) as u32 & ((1 << bits) - 1);
    if matches!(field(8, 3), 2..=4) {
        return Err("its Match ID says that the game is over".into());
    }
    if field(13, 2) != 0 {
        let problem = "a resignation waiting for its answer, which tdlab does not judge";
        return Err(format!("its Match ID has {problem}"));
    }
    let roller = field(6, 1);
    position.cube.doublings = field(0, 4) as u8;
    position.cube.owner = match field(4, 2) {
        3 => None,
        2 => return Err("its Match ID gives the cube to no one".into()),
        player => Some(first_if(player == roller)),
    };
    let score = [roller, 1 - roller].map(|player| field(36 + 15 * player, 15));
    position.terms = Terms::stated(field(21, 15), score, field(7, 1) == 1)?;
    position.terms.has_jacoby_rule = field(21, 15) == 0 && field(66, 1) == 0;
    let dice = read_dice(&format!("{}{}", field(15, 3), field(18, 3)))?;
    position.with_turn(dice, field(12, 1) == 1)
}

/// Zeros, or the `D` of a double, mean that the dice have not been rolled.
fn read_dice(text: &str) -> Result<Option<Dice>, String> {
    match text {
        "00" | "D" => Ok(None),
        "B" | "R" => Err(format!(
            "its dice are `{text}`, for a beaver or a raccoon, whose answer tdlab does not judge; \
             put `D` for the double before it"
        )),
        _ => text
            .parse()
            .map(Some)
            .map_err(|_| format!("its dice are `{text}`")),
    }
}

/// The checkers of the bottom player and of the top one.
fn read_board(board: &str) -> Result<[Checkers; 2], String> {
    if board.len() != 26 {
        let length = board.chars().count();
        return Err(format!("its board has {length} characters instead of 26"));
    }
    let mut sides = [Checkers::all_off(); 2];
    for (place, letter) in (0..).zip(board.bytes()) {
        let misplaced = || format!("character {} of its board cannot be there", place + 1);
        let (side, point, count) = match letter {
            b'-' => continue,
            b'A'..=b'O' if place != OFF => (&mut sides[0], place, letter - b'A' + 1),
            b'a'..=b'o' if place != BAR => (&mut sides[1], mirror(place), letter - b'a' + 1),
            _ => return Err(misplaced()),
        };
        side[point] = count;
        let left = side[OFF].checked_sub(count);
        side[OFF] = left.ok_or("a side has more than 15 checkers")?;
    }
    Ok(sides)
}

fn read_xgid(text: &str) -> Result<Position, String> {
    let fields: Vec<&str> = text.split(':').map(str::trim).collect();
    let [board, cube, owner, turn, dice, _, _, rules, length, ..] = fields[..] else {
        return Err(
            "it needs the board and at least eight more fields, with colons between".into(),
        );
    };
    let wrong =
        |found: &str, text, expected| Err(format!("its {found} `{text}` instead of {expected}"));
    let [bottom, top] = read_board(board)?;
    let mut position = match turn {
        "1" => validate(bottom, top)?,
        "-1" => validate(top, bottom)?,
        _ => return wrong("turn is", turn, "1 or -1"),
    };
    let owner = match owner {
        "0" => None,
        "1" | "-1" => Some(first_if(owner == turn)),
        _ => return wrong("cube's owner is", owner, "0, 1 or -1"),
    };
    let Ok(doublings @ ..16) = cube.parse() else {
        return wrong("cube is", cube, "a number from 0 to 15");
    };
    position.cube = Cube { doublings, owner };
    let number =
        |name: &str, text: &str| text.parse().map_err(|_| format!("its {name} is `{text}`"));
    // The bottom player's comes first.
    let mut score = [number("score", fields[5])?, number("score", fields[6])?];
    if turn == "-1" {
        score.reverse();
    }
    let Ok(rules @ ..4u8) = rules.parse() else {
        return wrong("rules are", rules, "a number from 0 to 3");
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
    position
        .under(terms)
        .with_turn(read_dice(&dice)?, dice == "D")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::rows;

    fn read(text: &str) -> String {
        let position = Position::from_any_id(text).unwrap();
        let dice = position.dice().map_or("00".into(), |dice| dice.to_string());
        let (id, owner) = (position.id(), position.cube.owner);
        format!("{id} {dice} {owner:?}; {}", position.terms)
    }

    #[test]
    fn ids_read_as_gnubg_reads_them() {
        let gnu_ids = "
            4HPwATDgc/ABMA              | 00 None; money, no cube
            4HPwATDgc/ABMA:QYkqASAAIAAA | 52 Some(Second); match to 9, 4-2
            4HPwATDgc/ABMA:cIkFAAAAAAAE | 31 None; money
            4HPwATDgc/ABMA:cIkFAAAAAAAA | 31 None; money, Jacoby rule";
        for [id, expected] in rows(gnu_ids) {
            assert_eq!(read(id), format!("4HPwATDgc/ABMA {expected}"));
            assert_eq!(read(&format!(" {id} ")), read(id));
        }
        let xgids = "
            XGID= | 1:1:1:00:3:0:2:0  | 4O3CgAXgZ8wMIA 00 Some(First); money
            XGID= | 0:0:1:00:0:0:3:0  | 4O3CgAXgZ8wMIA 00 None; money, Jacoby rule
            XGID= | 0:0:-1:26:6:2:1:7 | 4GfMDCDg7cKABQ 62 None; match to 7, 2-6, Crawford game
                  | 1:1:-1:26:6:2:0:7 | 4GfMDCDg7cKABQ 62 Some(Second); match to 7, 2-6";
        for [tag, fields, expected] in rows(xgids) {
            let id = format!("{tag}----abF-B--BbB-Bacbd----A-:{fields}:10");
            assert_eq!(read(&id), expected, "{id}");
        }
    }

    #[test]
    fn wrong_ids_are_refused_by_cause() {
        let table = "
            4HPwATDgc/ABMA:short                                      | 12 letters
            XGID=-b----E-C---eE---c-e----B-:0:0:1                     | eight more fields
            XGID=-b----O-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10       | more than 15
            XGID=A-----E-C---eE---c-e------:0:0:1:00:0:0:0:0:10       | character 1
            XGID=-b----E-C---eE---c-e----B-:0:0:1:70:0:0:0:0:10       | its dice
            XGID=-b----E-C---eE---c-e----B-:x:0:1:00:0:0:0:0:10       | its cube
            XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:5:0:5:10       | a match to 5 is over
            XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:-1:0:5:10      | its score
            XGID=-b----E-C---eE---c-e----é:0:0:1:00:0:0:0:0:10        | character 25
            XGID=-b----E-C---eE---c-e----B-:1:-1:1:B:0:0:2:0:10       | a beaver
            XGID=-b----E-C---eE---c-e----B-:1:-1:1:D:0:0:0:0:10       | may not double
            XGID=-b----E-C---eE---c-e----B-:0:0:1:D:1:4:1:5:10        | may not double
            XGID=-b----E-C---eE---c-e----B-:2:1:1:D:0:0:0:0:2         | may not double
            XGID=-b----E-C---eE---c-e----B-:0:0:1:00:290:299:0:300:10 | limit of 255
            4HPwATDgc/ABMA:cCkAAAAAAAAE                               | a resignation";
        for [text, cause] in rows(table) {
            let message = Position::from_any_id(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
