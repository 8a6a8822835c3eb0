//! A position as other programs paste it, with its cube and its score.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use tdlab_core::game::Side;

use crate::backgammon::rules::{BAR, OFF, Phase, Position, mirror};

impl Position {
    /// eXtreme Gammon's ID. White is its bottom player.
    #[doc(hidden)]
    pub fn xgid(&self) -> String {
        let letter = |place: u8| {
            let white = self.checkers(Side::First, place);
            let black = self.checkers(Side::Second, mirror(place));
            match (white, black) {
                (1.., _) if place != OFF => char::from(b'A' + white - 1),
                (_, 1..) if place != BAR => char::from(b'a' + black - 1),
                _ => '-',
            }
        };
        let board: String = (OFF..=BAR).map(letter).collect();
        let dice = match self.phase {
            Phase::ToPlay(dice) => dice.to_string(),
            Phase::Doubled => "D".into(),
            _ => "00".into(),
        };
        let owner = self.cube.owner.map_or(0, Side::sign);
        let (doublings, turn) = (self.cube.doublings, self.on_roll.sign());
        let terms = self.terms;
        let (length, [white, black]) = (terms.length, terms.score);
        let rules = u8::from(terms.is_crawford_game || terms.has_jacoby_rule)
            + 2 * u8::from(terms.allows_beavers);
        // eXtreme Gammon's usual limit of 1024 stands for none, until the cube comes near it.
        let usual_limit = if doublings < 6 { 10 } else { 12 };
        let limit = terms.cube_limit.unwrap_or(usual_limit);
        format!(
            "XGID={board}:{doublings}:{owner}:{turn}:{dice}:{white}:{black}:{rules}:{length}:{limit}"
        )
    }

    /// GNU Backgammon's Position ID and Match ID. White is its player 1, who sits at the bottom.
    #[doc(hidden)]
    pub fn gnu_id(&self) -> String {
        let player = |side: Side| u8::from(side == Side::First);
        let (nobody, being_played) = (3, 1);
        let values_and_first_bits = [
            (self.cube.doublings, 0),
            (self.cube.owner.map_or(nobody, player), 4),
            (player(self.on_roll), 6),
            (u8::from(self.terms.is_crawford_game), 7),
            (being_played, 8),
            (player(self.decider()), 11),
            (u8::from(self.is_doubled()), 12),
            (self.dice().map_or(0, |dice| dice.high()), 15),
            (self.dice().map_or(0, |dice| dice.low()), 18),
            (self.terms.length, 21),
            (self.terms.score[1], 36),
            (self.terms.score[0], 51),
            (u8::from(!self.terms.has_jacoby_rule), 66),
        ];
        let mut bits = 0;
        for (value, first_bit) in values_and_first_bits {
            bits += u128::from(value) << first_bit;
        }
        let match_id = STANDARD_NO_PAD.encode(&u128::to_le_bytes(bits)[..9]);
        format!("{}:{match_id}", self.id())
    }
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::{Game, Playable, Side};

    use crate::backgammon::rules::{Backgammon, Move, Position};
    use crate::testing::table_of;

    #[test]
    fn the_opening_31_has_the_ids_that_other_programs_give_it() {
        let roll = Move::Roll(Side::First, "31".parse().unwrap());
        let rolled = Backgammon.after(&Backgammon.start(), roll);
        assert_eq!(rolled.gnu_id(), "4HPwATDgc/ABMA:cIkFAAAAAAAE");
        let xgid = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10";
        assert_eq!(rolled.xgid(), xgid);
    }

    #[test]
    fn a_set_up_start_reads_back_with_either_side_on_roll() {
        let id = "XGID=----abF-B--BbB-Bacbd----A-:1:1:1:62:6:2:0:9:10";
        let position = Position::from_any_id(id).unwrap();
        for side in Side::BOTH {
            let start = position.seen_by(side);
            for start in [start.with_cube(), start.bare()] {
                let text = Backgammon.write_start(&start).unwrap();
                assert_eq!(Backgammon.read_start(&text).unwrap(), start, "{text}");
            }
        }
    }

    #[test]
    fn both_ids_read_back_with_the_side_on_roll_as_white() {
        let mut table = table_of(&Backgammon, ["champion"; 2]);
        let mut takes = 0;
        let all_terms = [
            "money",
            "money, Jacoby rule",
            "match to 9, 2-5",
            "match to 3, 0-2, Crawford game",
        ];
        for (game, terms) in (0..12).zip(all_terms.iter().cycle()) {
            table.start = Backgammon.read_start(terms).unwrap();
            let start = table.start;
            let mut check = |position: &Position, mv| {
                takes += usize::from(mv == Move::Take);
                if *position == start {
                    return;
                }
                for id in [position.xgid(), position.gnu_id()] {
                    let mut read = Position::from_any_id(&id).unwrap();
                    read.terms.cube_limit = None;
                    assert_eq!(read, position.seen_by(position.on_roll));
                }
            };
            table.play(1, game, &mut check).unwrap();
        }
        assert!(takes > 0);
    }
}
