//! Exams with no dice in them: a game's reference decisions, and its reference values.

use tdlab_core::game::{Oracle, Playable, Player, ReferenceValue, Side};
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::{Result, fault};
use tdlab_net::Estimate;

use crate::NetPlayer;

/// A player's mean loss on the game's reference decisions, in thousandths of a point.
pub fn reference_error<G: Playable>(game: &G, player: &mut dyn Player<G>) -> Result<f64> {
    let decisions = game.reference_decisions();
    let mut moves = Vec::new();
    let mut stream = Stream::new(0, Purpose::Choices, 0);
    let mut lost = 0.0;
    for decision in decisions {
        game.moves(&decision.state, &mut moves);
        lost += f64::from(decision.losses[player.choose(&decision.state, &moves, &mut stream)?]);
    }
    Ok(1000.0 * lost / decisions.len() as f64)
}

/// The prospects of the side whose turn it is, in one of the game's reference positions.
pub struct Valuation {
    pub by_network: Estimate,
    pub reference: Estimate,
}

pub fn valuations<G: Playable>(game: &G, net: &mut NetPlayer<G>) -> Result<Vec<Valuation>> {
    let value = |known: &ReferenceValue<G>| {
        let (state, win, points) = (&known.state, known.win, known.points);
        let mover = game.turn(state).side().unwrap_or(Side::First);
        Valuation {
            by_network: net.head().estimate(&net.outputs(state)).for_side(mover),
            reference: Estimate { win, points }.for_side(mover),
        }
    };
    fault::catch(|| Ok(game.reference_values().iter().map(value).collect()))
}

/// How far a network's expected points are from the reference values, on average and in
/// thousandths of a point.
pub fn value_error<G: Playable>(game: &G, net: &mut NetPlayer<G>) -> Result<f64> {
    let all = valuations(game, net)?;
    let error = |it: &Valuation| f64::from(it.by_network.points - it.reference.points).abs();
    Ok(1000.0 * all.iter().map(error).sum::<f64>() / all.len() as f64)
}
