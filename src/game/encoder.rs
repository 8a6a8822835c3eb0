//! Sparse network inputs, and the trait that makes them from states.

use std::ops::Range;

use super::{Game, Side, Turn, members};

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
        Self { index: index as u32, value }
    }
}

/// Appends what turns the inputs that are on in `before` into those in `after`. Bit 0 is input `first`.
#[inline]
pub(crate) fn switch<T: Into<u128>>(first: usize, before: T, after: T, out: &mut Vec<Input>) {
    let after = after.into();
    let change = |bit: usize| Input::new(first + bit, if after >> bit & 1 == 1 { 1.0 } else { -1.0 });
    out.extend(members(before.into() ^ after).map(change));
}

/// Turns states into network inputs. It is separate from the rules so that encodings can be compared.
pub trait Encoder<G: Game>: Send + Sync {
    /// How many inputs there are.
    fn inputs(&self) -> usize;
    /// The side whose prospects the network predicts from this state's inputs.
    fn viewpoint(&self, game: &G, state: &G::State) -> Side;
    /// Appends the state's non-zero inputs to `out`.
    fn encode(&self, game: &G, state: &G::State, out: &mut Vec<Input>);

    /// Adds one decision to `out`, with a candidate for each move.
    ///
    /// Override this to give what the moves have in common once, and then only each move's changes: ranking
    /// a move then costs a few row additions.
    fn encode_moves(&self, game: &G, state: &G::State, moves: &[G::Move], out: &mut Candidates) {
        encode_each(self, game, state, moves, out);
    }
}

/// [`Encoder::encode_moves`] the plain way: each position whole.
pub(crate) fn encode_each<G: Game>(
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

/// Where a move leads.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Candidate {
    /// The game goes on, and the inputs are from this side's viewpoint.
    Open(Side),
    /// The game ends with these points for `First`. The network's opinion is not used.
    Over(i8),
}

/// The moves of one or more decisions, encoded for ranking.
#[derive(Clone, Default, Debug)]
pub struct Candidates {
    pub(crate) shared: InputRows,
    pub(crate) changes: InputRows,
    pub(crate) kinds: Vec<Candidate>,
    firsts: Vec<usize>,
}

impl Candidates {
    /// Starts a decision. `shared` appends the inputs that all its candidates start from.
    #[inline]
    pub fn begin_decision(&mut self, shared: impl FnOnce(&mut Vec<Input>)) {
        self.firsts.push(self.kinds.len());
        self.shared.push(shared);
    }

    /// Adds a candidate to the latest decision. `changes` appends what it adds to the shared inputs.
    #[inline]
    pub fn push(&mut self, kind: Candidate, changes: impl FnOnce(&mut Vec<Input>)) {
        self.kinds.push(kind);
        self.changes.push(changes);
    }

    pub(crate) fn clear(&mut self) {
        self.shared.clear();
        self.changes.clear();
        self.kinds.clear();
        self.firsts.clear();
    }

    /// The numbers of one decision's candidates.
    #[inline]
    pub(crate) fn of(&self, decision: usize) -> Range<usize> {
        self.firsts[decision]..self.firsts.get(decision + 1).copied().unwrap_or(self.kinds.len())
    }
}

/// Lists of inputs, stored end to end.
#[derive(Clone, Debug)]
pub(crate) struct InputRows {
    inputs: Vec<Input>,
    /// Row `i` is `inputs[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<usize>,
}

impl Default for InputRows {
    fn default() -> Self {
        Self { inputs: Vec::new(), bounds: vec![0] }
    }
}

impl InputRows {
    #[inline]
    pub fn push(&mut self, fill: impl FnOnce(&mut Vec<Input>)) {
        fill(&mut self.inputs);
        self.bounds.push(self.inputs.len());
    }

    pub fn clear(&mut self) {
        self.inputs.clear();
        self.bounds.truncate(1);
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[Input] {
        &self.inputs[self.bounds[row]..self.bounds[row + 1]]
    }

    #[inline]
    pub fn slice(&self, rows: Range<usize>) -> Positions<'_> {
        Positions { inputs: &self.inputs, bounds: &self.bounds[rows.start..=rows.end] }
    }

    pub fn all(&self) -> Positions<'_> {
        self.slice(0..self.len())
    }
}

/// Consecutive rows of an [`InputRows`].
#[derive(Clone, Copy)]
pub(crate) struct Positions<'a> {
    inputs: &'a [Input],
    bounds: &'a [usize],
}

impl<'a> Positions<'a> {
    pub fn len(self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = &'a [Input]> {
        self.bounds.windows(2).map(move |bounds| &self.inputs[bounds[0]..bounds[1]])
    }
}
