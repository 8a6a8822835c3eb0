//! Sparse network inputs, and the trait that makes them from states.

use super::{Candidate, Candidates, Game, Side, Turn, members};

/// One non-zero input, or a change to one.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Input {
    /// Which input, below [`Encoder::inputs`].
    pub index: u32,
    /// Its value. Entries with the same index add up.
    pub value: f32,
}

impl Input {
    /// An input that is simply on.
    #[inline]
    pub fn on(index: usize) -> Self {
        Self::new(index, 1.0)
    }

    /// An input with any value.
    #[inline]
    pub fn new(index: usize, value: f32) -> Self {
        Self {
            index: index as u32,
            value,
        }
    }
}

/// Appends what turns the inputs that are on in `before` into those in `after`. Bit 0 is input
/// `first`.
#[inline]
pub fn switch<T: Into<u128>>(first: usize, before: T, after: T, out: &mut Vec<Input>) {
    let after = after.into();
    let change =
        |bit: usize| Input::new(first + bit, if after >> bit & 1 == 1 { 1.0 } else { -1.0 });
    out.extend(members(before.into() ^ after).map(change));
}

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
