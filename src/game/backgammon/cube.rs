//! The doubling cube in money play, with no Jacoby rule and no beavers, by Rick Janowski's model: a blend of the equity
//! with a dead cube and that with a cube that can always be turned at just the right moment.

use serde::Serialize;

use super::{Backgammon, Position};
use crate::game::{Game, Oracle, Side, Turn};

/// Who may double next, as the side on roll sees it.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Owner {
    Nobody,
    Roller,
    Opponent,
}

impl Owner {
    pub fn of(position: &Position) -> Self {
        match position.cube.owner {
            None => Self::Nobody,
            Some(owner) if owner == position.on_roll => Self::Roller,
            Some(_) => Self::Opponent,
        }
    }
}

/// One side's equity, in units of the cube, for each place that the cube could be in.
#[derive(Clone, Copy, Default, Debug)]
struct Ownership {
    centred: f32,
    owned: f32,
    opponents: f32,
}

/// The roller's equities for its choices, in units of the cube as it stands.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Equities {
    pub no_double: f32,
    pub double_take: f32,
    pub double_pass: f32,
    owner: Owner,
}

impl Equities {
    pub fn doubles(&self) -> bool {
        self.owner != Owner::Opponent && self.double_take.min(self.double_pass) > self.no_double
    }

    pub fn takes(&self) -> bool {
        self.double_take < self.double_pass
    }

    pub fn action(&self) -> &'static str {
        match (self.doubles(), self.takes()) {
            _ if self.owner == Owner::Opponent => "no double: the opponent owns the cube",
            (true, true) => "double, take",
            (true, false) => "double, pass",
            (false, true) => "no double, take",
            (false, false) => "too good to double, pass",
        }
    }
}

impl Ownership {
    fn settled(points: f32) -> Self {
        Self { centred: points, owned: points, opponents: points }
    }

    fn decision(self, owner: Owner) -> Equities {
        let no_double = match owner {
            Owner::Nobody => self.centred,
            Owner::Roller => self.owned,
            Owner::Opponent => self.opponents,
        };
        Equities { no_double, double_take: 2.0 * self.opponents, double_pass: 1.0, owner }
    }

    /// The equities once the roller has doubled wherever that is right.
    fn with_best_action(self) -> Self {
        let doubled = (2.0 * self.opponents).min(1.0);
        Self { centred: self.centred.max(doubled), owned: self.owned.max(doubled), ..self }
    }

    fn for_opponent(self) -> Self {
        Self { centred: -self.centred, owned: -self.opponents, opponents: -self.owned }
    }

    fn add(&mut self, weight: f32, other: Self) {
        self.centred += weight * other.centred;
        self.owned += weight * other.owned;
        self.opponents += weight * other.opponents;
    }
}

/// The equities of the side that is about to roll. Each ply averages over the rolls, played as is best without the cube.
pub fn equities(net: &mut dyn Oracle<Backgammon>, position: &Position, owner: Owner, plies: u32) -> Equities {
    let outputs = net.outputs(position);
    without_doubling(net, position, outputs, plies).decision(owner)
}

/// The roller's equity for each place of the cube, if it does not double now. `outputs` are White's in `position`.
fn without_doubling(
    net: &mut dyn Oracle<Backgammon>,
    position: &Position,
    outputs: [f32; 5],
    plies: u32,
) -> Ownership {
    let roller = position.on_roll;
    if plies == 0 {
        let [win, gammon, backgammon, lose_gammon, lose_backgammon] = outputs;
        let blacks = [1.0 - win, lose_gammon, lose_backgammon, gammon, backgammon];
        return janowski(position, if roller == Side::First { outputs } else { blacks });
    }
    let (mut rolls, mut plays, mut mean) = (Vec::new(), Vec::new(), Ownership::default());
    Backgammon.chances(position, &mut rolls);
    for (roll, ways) in rolls {
        let rolled = Backgammon.after(position, roll);
        Backgammon.moves(&rolled, &mut plays);
        let (play, outputs) = net.best(&rolled, &plays);
        let next = Backgammon.after(&rolled, play);
        let after = match Backgammon.turn(&next) {
            Turn::Over(points) => Ownership::settled((points * roller.sign()).into()),
            _ => without_doubling(net, &next, outputs, plies - 1).with_best_action().for_opponent(),
        };
        mean.add(ways as f32 / 36.0, after);
    }
    mean
}

/// The roller's equities if it does not double now, from its five cumulative probabilities without the cube.
fn janowski(
    position: &Position,
    [win, gammon, backgammon, lose_gammon, lose_backgammon]: [f32; 5],
) -> Ownership {
    // How alive the cube is. These are GNU Backgammon's values: a long race has time for a well-timed double.
    let race_pips = position.is_race().then(|| position.pips(position.on_roll()) as f32);
    let life = race_pips.map_or(0.68, |pips| (0.55 + 0.00125 * pips).clamp(0.6, 0.7));
    let mean_size = |chance: f32, extra: f32| 1.0 + (extra / chance.max(1e-6)).min(2.0);
    let won = mean_size(win, gammon + backgammon);
    let lost = mean_size(1.0 - win, lose_gammon + lose_backgammon);
    let take_point = (lost - 0.5) / (won + lost + 0.5);
    let cash_point = (lost + 1.0) / (won + lost + 0.5);

    // With a live cube, equity is linear between the chances at which the game ends.
    let live = |corners: &[(f32, f32)]| {
        let last = corners.len() - 1;
        let right = corners[1..last].iter().take_while(|corner| corner.0 < win).count() + 1;
        let ((x0, y0), (x1, y1)) = (corners[right - 1], corners[right]);
        y0 + (y1 - y0) * (win - x0) / (x1 - x0)
    };
    let hopeless = (0.0, -lost);
    let doubled_out = (take_point, -1.0);
    let cashed = (cash_point, 1.0);
    let certain = (1.0, won);
    let blend = |corners: &[(f32, f32)]| life * live(corners) + (1.0 - life) * (win * (won + lost) - lost);
    Ownership {
        centred: blend(&[hopeless, doubled_out, cashed, certain]),
        owned: blend(&[hopeless, cashed, certain]),
        opponents: blend(&[hopeless, doubled_out, certain]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_take_point_follows_janowskis_formula() {
        // Without gammons the taker needs (L − 0.5) / (W + L + 0.5·x) = 0.5 / 2.34 of the games.
        let start = Position::start();
        let doubler = janowski(&start, [1.0 - 0.5 / 2.34, 0.0, 0.0, 0.0, 0.0]).decision(Owner::Nobody);
        assert!((doubler.double_take - 1.0).abs() < 1e-5, "{doubler:?}");
        let level = janowski(&start, [0.5, 0.14, 0.01, 0.14, 0.01]);
        assert!(
            level.centred.abs() < 1e-6 && level.owned > 0.1 && (level.owned + level.opponents).abs() < 1e-6
        );
    }
}
