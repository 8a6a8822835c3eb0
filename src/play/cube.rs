//! Backgammon's cube decisions for money, from a network's five outputs, with look-ahead.

use super::NetPlayer;
use crate::Result;
use crate::error::refuse;
use crate::game::backgammon::cube::{self, Equities, Owner, Ownership};
use crate::game::backgammon::{Backgammon, Position};
use crate::game::{Game, Turn};
use crate::net::{Head, Outputs};

/// The equities of the side that is about to roll. Each ply averages over the rolls, played as is best without the cube.
pub fn equities(
    net: &mut NetPlayer<Backgammon>,
    position: &Position,
    owner: Owner,
    plies: u32,
) -> Result<Equities> {
    if net.head() != Head::Points {
        refuse!("cube decisions need a network that knows about gammons: `network.outputs = \"points\"`");
    }
    let outputs = net.outputs(position);
    Ok(without_doubling(net, position, outputs, plies).decision(owner))
}

/// The roller's equity for each place of the cube, if it does not double now. `outputs` are `First`'s in `position`.
fn without_doubling(
    net: &mut NetPlayer<Backgammon>,
    position: &Position,
    outputs: Outputs,
    plies: u32,
) -> Ownership {
    let roller = position.on_roll();
    if plies == 0 {
        return cube::janowski(position, Head::Points.reorient(outputs, roller));
    }
    let (mut rolls, mut plays, mut mean) = (Vec::new(), Vec::new(), Ownership::default());
    Backgammon.chances(position, &mut rolls);
    for (roll, ways) in rolls {
        let rolled = Backgammon.after(position, roll);
        Backgammon.moves(&rolled, &mut plays);
        let (play, outputs) = net.best_outputs(&rolled, &plays);
        let next = Backgammon.after(&rolled, play);
        let after = match Backgammon.turn(&next) {
            Turn::Over(points) => Ownership::settled((points * roller.sign()).into()),
            _ => without_doubling(net, &next, outputs, plies - 1).with_best_action().for_opponent(),
        };
        mean.add(ways as f32 / 36.0, after);
    }
    mean
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::load_net;

    /// The mean of what the doubler's and the taker's decisions give away, by GNU Backgammon's 2-ply equities.
    fn mean_loss(plies: u32) -> f32 {
        let mut net = load_net(&Backgammon, "champion").unwrap();
        let loss = |row: &str| {
            let fields: Vec<&str> = row.split('\t').collect();
            let [no_double, take, pass] = [2, 3, 4].map(|field| fields[field].parse::<f32>().unwrap());
            let ours =
                equities(&mut net, &Position::from_id(fields[0]).unwrap(), Owner::Nobody, plies).unwrap();
            let doubled = take.min(pass);
            let doublers = no_double.max(doubled) - if ours.doubles() { doubled } else { no_double };
            doublers + (if ours.takes() { take } else { pass }) - doubled
        };
        include_str!("../../tests/data/cube.tsv").lines().skip(1).map(loss).sum::<f32>() / 800.0
    }

    #[test]
    fn the_champions_cube_decisions_are_close_to_gnubgs() {
        let losses = [0, 1].map(mean_loss);
        assert!(losses[1] < 0.015, "{losses:?}");
    }

    #[test]
    fn a_last_roll_is_doubled_and_taken_by_its_exact_odds() {
        // Two checkers on the 5 and 2 points come off in 19 rolls of 36, and otherwise the opponent wins.
        let (mut net, position) =
            (load_net(&Backgammon, "champion").unwrap(), Position::from_id("AQAAiAAAAAAAAA").unwrap());
        let ours = equities(&mut net, &position, Owner::Nobody, 2).unwrap();
        assert!(
            (ours.no_double - 2.0 / 36.0).abs() < 1e-5 && (ours.double_take - 4.0 / 36.0).abs() < 1e-5,
            "{ours:?}"
        );
        assert!(ours.doubles() && ours.takes());
    }
}
