//! How much a roll helped, with the cube and the score.

use tdlab_core::game::{Game, Oracle};

use super::outlook;
use crate::backgammon::rules::{Backgammon, Move, Position};

/// White's luck in a roll: its worth after the best play, less the mean of that over all the rolls.
/// The scale is that of `Terms::worth`. The luck averages zero however poor the network
/// is.
pub fn of_roll(net: &mut dyn Oracle<Backgammon>, position: &Position, happened: Move) -> f32 {
    let (mut rolls, mut plays) = (Vec::new(), Vec::new());
    Backgammon.chances(position, &mut rolls);
    let total: u32 = rolls.iter().map(|&(_, ways)| ways).sum();
    let mut luck = 0.0;
    for (roll, ways) in rolls {
        let rolled = Backgammon.after(position, roll);
        Backgammon.moves(&rolled, &mut plays);
        let worths = outlook::worths(net, &rolled, &plays);
        let best = worths.into_iter().fold(f32::NEG_INFINITY, f32::max);
        let surprise = f32::from(roll == happened) - ways as f32 / total as f32;
        luck += surprise * best * f32::from(rolled.on_roll.sign());
    }
    luck
}
