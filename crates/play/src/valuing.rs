//! What a network makes of any state, although it has learnt only those that moves lead to.

use tdlab_core::game::{Chance, Game, Oracle, Turn, listed};
use tdlab_net::{Estimate, Head};

use crate::{NetPlayer, further_rolls};

/// `First`'s prospects, with no search. In a game with dice, a decision is worth its best move.
///
/// The chance of a win is NaN where the network has learnt only the points, and they do not tell it.
pub fn estimate<G: Game>(game: &G, net: &mut NetPlayer<G>, state: &G::State) -> Estimate {
    let outputs = match game.turn(state) {
        Turn::Over(result) => {
            // A network that ignores gammons counts one as a plain win here too.
            let points = net.head().estimate(&net.outputs(state)).points;
            let win = Estimate::of_result(result).win;
            return Estimate { win, points };
        }
        Turn::Decide(_) if G::CHANCE == Chance::Throughout => {
            net.best(state, &listed(game, state)).1
        }
        _ => net.outputs(state),
    };
    let Estimate { win, points } = net.head().estimate(&outputs);
    let win = if net.head() == Head::Linear && G::MAX_POINTS > 1 {
        f32::NAN
    } else {
        win.clamp(0.0, 1.0)
    };
    Estimate { win, points }
}

/// No move leads to the start. If chance opens the game, it is worth the mean over the openings.
pub fn estimate_of_start<G: Game>(game: &G, net: &mut NetPlayer<G>) -> Estimate {
    let mut mean = Estimate::default();
    for (state, probability) in further_rolls::outcomes(game, game.start(), 0, 1.0) {
        let own = estimate(game, net, &state);
        mean.win += probability * own.win;
        mean.points += probability * own.points;
    }
    mean
}
