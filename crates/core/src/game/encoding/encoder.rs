//! The trait that makes network inputs from states.

use crate::game::{Candidate, Candidates, Game, Input, Side, Turn};

/// Turns states into network inputs. It is separate from the rules so that encodings can be
/// compared.
pub trait Encoder<G: Game>: Send + Sync {
    /// How many inputs there are.
    fn inputs(&self) -> usize;
    /// The side whose prospects the network predicts from this state's inputs.
    fn viewpoint(&self, game: &G, state: &G::State) -> Side;
    /// Appends the state's non-zero inputs to `out`, and leaves what is already there.
    fn encode(&self, game: &G, state: &G::State, out: &mut Vec<Input>);

    /// Adds one decision to `out`, with a candidate for each move.
    ///
    /// Override this to give what the moves have in common once, and then only each move's changes:
    /// ranking a move then costs a few row additions.
    fn encode_moves(&self, game: &G, state: &G::State, moves: &[G::Move], out: &mut Candidates) {
        encode_each(self, game, state, moves, out);
    }

    /// Whether tdlab may skip its check of every input, which saves a little time. Say so only of
    /// an encoder that passes `conformance`: an index out of range would then go unnoticed.
    fn is_trusted(&self) -> bool {
        false
    }
}

/// [`Encoder::encode_moves`] the plain way: each position whole.
pub fn encode_each<G: Game>(
    encoder: &(impl Encoder<G> + ?Sized),
    game: &G,
    state: &G::State,
    moves: &[G::Move],
    out: &mut Candidates,
) {
    out.begin_decision(|_| ());
    for &mv in moves {
        let next = game.after(state, mv);
        match game.turn(&next) {
            Turn::Over(points) => out.push(Candidate::Over(points), |_| ()),
            _ => out.push(Candidate::Open(encoder.viewpoint(game, &next)), |inputs| {
                encoder.encode(game, &next, inputs)
            }),
        }
    }
}
