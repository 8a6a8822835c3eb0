//! A position as other programs paste it, with its cube and its score.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use tdlab_core::game::Side;

use super::position::{Phase, mirror};
use super::{BAR, OFF, Position, Terms};

impl Position {
    /// eXtreme Gammon's ID. White is its bottom player.
    #[doc(hidden)]
    pub fn xgid(&self) -> String {
        let letter = |place: u8| {
            let white = if place == OFF {
                0
            } else {
                self.checkers(Side::First, place)
            };
            let black = if place == BAR {
                0
            } else {
                self.checkers(Side::Second, mirror(place))
            };
            match (white, black) {
                (1.., _) => char::from(b'A' + white - 1),
                (_, 1..) => char::from(b'a' + black - 1),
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
        let Terms {
            length,
            score: [white, black],
            is_crawford_game,
            has_jacoby_rule,
            ..
        } = self.terms;
        let rules =
            u8::from(is_crawford_game || has_jacoby_rule) + 2 * u8::from(self.terms.allows_beavers);
        // eXtreme Gammon's usual limit of 1024 stands for none, until the cube comes near it.
        let limit = self
            .terms
            .cube_limit
            .unwrap_or(if doublings < 6 { 10 } else { 12 });
        format!(
            "XGID={board}:{doublings}:{owner}:{turn}:{dice}:{white}:{black}:{rules}:{length}:{limit}"
        )
    }

    /// GNU Backgammon's Position ID and Match ID. White is its player 1, who sits at the bottom.
    #[doc(hidden)]
    pub fn gnu_id(&self) -> String {
        let player = |side: Side| u8::from(side == Side::First);
        let is_doubled = self.phase == Phase::Doubled;
        let to_decide = if is_doubled {
            self.on_roll.opponent()
        } else {
            self.on_roll
        };
        let (nobody, being_played) = (3, 1);
        let Terms {
            length,
            score: [white, black],
            is_crawford_game,
            has_jacoby_rule,
            ..
        } = self.terms;
        let values_and_first_bits = [
            (self.cube.doublings, 0),
            (self.cube.owner.map_or(nobody, player), 4),
            (player(self.on_roll), 6),
            (u8::from(is_crawford_game), 7),
            (being_played, 8),
            (player(to_decide), 11),
            (u8::from(is_doubled), 12),
            (self.dice().map_or(0, |dice| dice.high()), 15),
            (self.dice().map_or(0, |dice| dice.low()), 18),
            (length, 21),
            (black, 36),
            (white, 51),
            (u8::from(!has_jacoby_rule), 66),
        ];
        let bits: u128 = values_and_first_bits
            .iter()
            .map(|&(value, first)| u128::from(value) << first)
            .sum();
        format!(
            "{}:{}",
            self.id(),
            STANDARD_NO_PAD.encode(&bits.to_le_bytes()[..9])
        )
    }
}

#[cfg(test)]
mod tests {
    use tdlab_core::game::{Game, Playable, Side};
    use tdlab_play::{Table, load_player};

    use crate::backgammon::{Backgammon, Move, Position};

    #[test]
    fn the_opening_31_has_the_ids_that_other_programs_give_it() {
        let rolled = Backgammon.after(
            &Backgammon.start(),
            Move::Roll(Side::First, "31".parse().unwrap()),
        );
        assert_eq!(rolled.gnu_id(), "4HPwATDgc/ABMA:cIkFAAAAAAAE");
        assert_eq!(
            rolled.xgid(),
            "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10"
        );
    }

    #[test]
    fn both_ids_read_back_with_the_side_on_roll_as_white() {
        let champion = load_player(&Backgammon, "champion").unwrap();
        let mut table = Table::new(&Backgammon, [&*champion; 2]);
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
                for id in [position.xgid(), position.gnu_id()]
                    .iter()
                    .filter(|_| *position != start)
                {
                    let mut read = Position::from_any_id(id).unwrap();
                    read.terms.cube_limit = None;
                    assert_eq!(read, position.seen_by(position.on_roll));
                }
            };
            table.play(1, game, &mut check).unwrap();
        }
        assert!(takes > 0);
    }
}
