//! What a position is worth with the cube and the score. A network gives the chances some rolls
//! ahead, and the same chances then serve for every place that the cube could be in.

use tdlab_core::game::{Game, Oracle, Side, Turn};
use tdlab_core::{Result, stop};

use super::Chances;
use super::janowski::{Model, cube_life};
use crate::backgammon::rules::{Backgammon, Cube, Move, Position, Terms};

/// A play is searched if, without any search, it is among this many best and within this much
/// equity of the best.
const MOST_PLAYS_SEARCHED: usize = 6;
const SEARCH_MARGIN: f32 = 0.16;
/// As in the search that a network plays by without the cube.
const CUBELESS_SEARCH_MARGIN: f32 = 0.15;

type Net<'a> = dyn Oracle<Backgammon> + 'a;

/// How the game may go on from a position before a roll.
pub struct Outlook {
    roller: Side,
    /// White's.
    chances: Chances,
    future: Future,
}

enum Future {
    Over,
    /// The search ends here, and the cube is this alive.
    Estimated {
        cube_life: f32,
    },
    /// Each roll's probability, and what follows its best play.
    Rolls(Vec<(f32, Outlook)>),
}

impl Outlook {
    /// Each ply averages over the rolls, played as is best at the score if the cube stayed where it
    /// is.
    pub fn of(net: &mut Net, position: &Position, plies: u32) -> Self {
        let position = counting_gammons(position);
        let outputs = net.outputs(&position);
        Self::from_outputs(net, &position, outputs, plies)
    }

    /// What follows each play.
    pub fn after_each(net: &mut Net, rolled: &Position, plays: &[Move], plies: u32) -> Vec<Self> {
        let rolled = counting_gammons(rolled);
        let outputs = net.outputs_after(&rolled, plays);
        let after = |(&play, outputs)| {
            Self::from_outputs(net, &Backgammon.after(&rolled, play), outputs, plies)
        };
        plays.iter().zip(outputs).map(after).collect()
    }

    fn from_outputs(net: &mut Net, position: &Position, outputs: [f32; 5], plies: u32) -> Self {
        let (chances, future) = match Backgammon.turn(position) {
            Turn::Over(points) => (Chances::of_result(points), Future::Over),
            _ if plies == 0 => {
                let cube_life = cube_life(position);
                (outputs.into(), Future::Estimated { cube_life })
            }
            _ => Self::over_all_rolls(net, position, plies),
        };
        Self {
            roller: position.on_roll,
            chances,
            future,
        }
    }

    fn over_all_rolls(net: &mut Net, position: &Position, plies: u32) -> (Chances, Future) {
        let (mut rolls, mut branches, mut mean) = (Vec::new(), Vec::new(), [0.0; 5]);
        Backgammon.chances(position, &mut rolls);
        for (roll, ways) in rolls {
            let rolled = Backgammon.after(position, roll);
            let (play, outputs) = best_with_dead_cube(net, &rolled);
            let played = Backgammon.after(&rolled, play);
            let next = Self::from_outputs(net, &played, outputs, plies - 1);
            let probability = ways as f32 / 36.0;
            for (sum, chance) in mean.iter_mut().zip(next.chances.to_array()) {
                *sum += probability * chance;
            }
            branches.push((probability, next));
        }
        (mean.into(), Future::Rolls(branches))
    }

    pub fn chances(&self, side: Side) -> Chances {
        self.chances.of(side)
    }

    /// The roller's worth if it does not double now.
    pub fn without_doubling(&self, terms: Terms, cube: Cube) -> f32 {
        let chances = self.chances;
        let model = Model { terms, chances };
        match &self.future {
            Future::Over => model.with_dead_cube(self.roller, cube),
            Future::Estimated { cube_life } => model.worth(self.roller, cube, *cube_life),
            Future::Rolls(branches) => branches
                .iter()
                .map(|(probability, next)| -probability * next.worth(terms, cube))
                .sum(),
        }
    }

    /// The roller's worth, if it doubles wherever that is right.
    fn worth(&self, terms: Terms, cube: Cube) -> f32 {
        let no_double = self.without_doubling(terms, cube);
        if matches!(self.future, Future::Over) || !terms.is_cube_live_for(self.roller, cube) {
            return no_double;
        }
        let taken = self.without_doubling(terms, cube.taken_by(self.roller.opponent()));
        no_double.max(taken.min(terms.worth(self.roller, cube.value())))
    }
}

/// The Jacoby rule is left to the valuation, since a gammon counts again in any line where the cube
/// is turned.
fn counting_gammons(position: &Position) -> Position {
    let mut position = position.without_waiting_double();
    position.terms.has_jacoby_rule = false;
    position
}

/// The play, and White's outputs after it.
fn best_with_dead_cube(net: &mut Net, rolled: &Position) -> (Move, [f32; 5]) {
    let (terms, cube, on_roll) = (rolled.terms, rolled.cube, rolled.on_roll);
    let mut plays = Vec::new();
    Backgammon.moves(rolled, &mut plays);
    if !terms.is_judged_by_score() {
        return net.best(rolled, &plays);
    }
    let outputs = net.outputs_after(rolled, &plays);
    let worth = |outputs: [f32; 5]| {
        let chances = outputs.into();
        Model { terms, chances }.with_dead_cube(on_roll, cube)
    };
    let worths = outputs.iter().map(|&outputs| worth(outputs)).enumerate();
    let best = worths.max_by(|(_, a), (_, b)| a.total_cmp(b));
    let (at, _) = best.expect("a roll always has a play");
    (plays[at], outputs[at])
}

/// What each play is worth to its mover, on the scale of [`Terms::worth`].
pub fn worths(net: &mut Net, rolled: &Position, plays: &[Move]) -> Vec<f32> {
    let outlooks = Outlook::after_each(net, rolled, plays, 0);
    let worth = |next: &Outlook| -next.worth(rolled.terms, rolled.cube);
    outlooks.iter().map(worth).collect()
}

/// Every play, best first. The leading ones are searched `plies` ahead, and so is `wanted`; the
/// rest follow them.
pub fn ranking(
    net: &mut Net,
    rolled: &Position,
    plays: &[Move],
    plies: u32,
    wanted: Option<Move>,
) -> Result<Vec<Rated>> {
    rolled.terms.check_can_be_judged()?;
    let margin = if rolled.is_cubeful() {
        SEARCH_MARGIN
    } else {
        CUBELESS_SEARCH_MARGIN
    };
    let mut ranked = rate(net, rolled, plays, 0);
    sort(&mut ranked);
    let best = ranked[0];
    for (rank, rated) in ranked.iter_mut().enumerate() {
        let is_close = rank < MOST_PLAYS_SEARCHED && best.equity - rated.equity <= margin;
        let is_searched = rank == 0 || is_close && !best.ends_game || Some(rated.play) == wanted;
        if is_searched && plies > 0 {
            stop::check()?;
            *rated = rate(net, rolled, &[rated.play], plies)[0];
        }
    }
    sort(&mut ranked);
    // An estimate above an outright win is the network's error.
    if best.ends_game {
        for rated in &mut ranked {
            rated.equity = rated.equity.min(best.equity);
        }
    }
    Ok(ranked)
}

#[derive(Clone, Copy)]
pub struct Rated {
    pub play: Move,
    pub plies: u32,
    ends_game: bool,
    /// Normalised. Without the cube it is the expected points.
    pub equity: f32,
    /// The mover's.
    pub chances: Chances,
}

fn rate(net: &mut Net, rolled: &Position, plays: &[Move], plies: u32) -> Vec<Rated> {
    let (terms, cube, on_roll) = (rolled.terms, rolled.cube, rolled.on_roll);
    let rated = |(&play, next): (&Move, Outlook)| {
        let chances = next.chances(on_roll);
        let equity = if rolled.is_cubeful() {
            terms.normalise(on_roll, cube, -next.worth(terms, cube))
        } else {
            chances.points()
        };
        Rated {
            play,
            plies,
            ends_game: matches!(next.future, Future::Over),
            equity,
            chances,
        }
    };
    let outlooks = Outlook::after_each(net, rolled, plays, plies);
    plays.iter().zip(outlooks).map(rated).collect()
}

fn sort(plays: &mut [Rated]) {
    plays.sort_by(|a, b| {
        let by_certainty = (b.ends_game, b.plies).cmp(&(a.ends_game, a.plies));
        // The points break ties, as when every play would be doubled out.
        let by_points = b.chances.points().total_cmp(&a.chances.points());
        let by_equity = b.equity.total_cmp(&a.equity);
        by_certainty.then(by_equity).then(by_points)
    });
}
