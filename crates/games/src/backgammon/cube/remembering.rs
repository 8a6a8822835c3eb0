//! Lets a second search of a position reuse the evaluations of the first.

use std::collections::HashMap;

use tdlab_core::game::{Oracle, Side};

use super::Chances;
use crate::backgammon::rules::{Backgammon, Checkers, Dice, Move, Position};

/// A network that evaluates the plays of each roll only once, whatever the score that they are
/// wanted for.
pub struct Remembering<'a> {
    net: &'a mut dyn Oracle<Backgammon>,
    known: HashMap<Roll, Vec<[f32; 5]>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Roll {
    sides: [Checkers; 2],
    roller: Side,
    dice: Option<Dice>,
}

impl<'a> Remembering<'a> {
    pub fn new(net: &'a mut dyn Oracle<Backgammon>) -> Self {
        let known = HashMap::new();
        Self { net, known }
    }
}

impl Oracle<Backgammon> for Remembering<'_> {
    fn outputs(&mut self, position: &Position) -> [f32; 5] {
        self.net.outputs(position)
    }

    fn best(&mut self, rolled: &Position, plays: &[Move]) -> (Move, [f32; 5]) {
        let points = |outputs: [f32; 5]| Chances::from(outputs).of(rolled.on_roll).points();
        let rated = plays.iter().copied().zip(self.outputs_after(rolled, plays));
        let best = rated.min_by(|(_, a), (_, b)| points(*b).total_cmp(&points(*a)));
        best.expect("a roll always has a play")
    }

    /// A search asks about all the plays of a roll, or about one of them.
    fn outputs_after(&mut self, rolled: &Position, plays: &[Move]) -> Vec<[f32; 5]> {
        if plays.len() == 1 {
            return self.net.outputs_after(rolled, plays);
        }
        let roll = Roll {
            sides: rolled.sides,
            roller: rolled.on_roll,
            dice: rolled.dice(),
        };
        let evaluate = || self.net.outputs_after(rolled, plays);
        self.known.entry(roll).or_insert_with(evaluate).clone()
    }
}
