//! Playing with the cube: for money, or in a match.

use tdlab_games::backgammon::cube::Equities;
use tdlab_games::backgammon::match_play::stakes::Stakes;
use tdlab_games::backgammon::{Backgammon, Position, Terms};

use crate::scene::{Prospect, Prospects};

impl crate::terms::Terms<Backgammon> for Stakes {
    const MENU: &[Self] = &[
        Self::NoCube,
        Self::Money,
        Self::MatchTo(1),
        Self::MatchTo(3),
        Self::MatchTo(5),
        Self::MatchTo(7),
        Self::MatchTo(9),
        Self::MatchTo(11),
        Self::MatchTo(13),
        Self::MatchTo(15),
        Self::MatchTo(21),
        Self::MatchTo(25),
    ];
    fn asked_for(length: Option<u8>) -> Option<Self> {
        Some(length.map_or(Self::Money, Self::MatchTo))
    }

    fn of(position: &Position, has_cube: bool) -> Self {
        if position.terms.is_match() {
            Self::MatchTo(position.terms.length)
        } else if has_cube {
            Self::Money
        } else {
            Self::NoCube
        }
    }

    /// A set-up position keeps any score or Jacoby rule that it has, and with them the cube.
    fn begin(self, _: &Backgammon, set_up: Option<Position>) -> (Position, bool) {
        let start = set_up.unwrap_or_else(|| match self {
            Self::MatchTo(length) => Position::start().under(Terms::match_to(length)),
            Self::NoCube | Self::Money => Position::start(),
        });
        let has_cube =
            self != Self::NoCube || start.terms.is_match() || start.terms.has_jacoby_rule;
        (if has_cube { start.with_cube() } else { start }, has_cube)
    }

    fn name(self) -> String {
        match self {
            Self::NoCube => "No cube".into(),
            Self::Money => "Money".into(),
            Self::MatchTo(length) => format!("Match to {length}"),
        }
    }

    fn short_name(self) -> String {
        self.name().replace("Match to", "To")
    }
}

pub fn cube_hint(advisor: &str, equities: Equities) -> Prospects {
    let doubles = equities.should_double();
    let action = if doubles { "double" } else { "not double" };
    let (taken, passed) = (equities.taken, equities.passed);
    let row = |name, points, is_right| Prospect {
        name,
        points,
        is_right,
    };
    Prospects {
        title: format!("{advisor} would {action}. Your equities:"),
        rows: vec![
            row("No double", equities.no_double, !doubles),
            row("Double, take", taken, doubles && taken <= passed),
            row("Double, pass", passed, doubles && passed < taken),
        ],
    }
}
