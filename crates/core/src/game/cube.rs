//! The doubling cube, for any game that has one. Code that serves every game asks here, and never infers a
//! cube from dice.

use super::{Game, Oracle, Playable};

/// The scores of taking and of passing, for a player that cannot judge a double.
pub const ALWAYS_TAKE: [f32; 2] = [0.0, -1.0];

/// The double that the side about to roll could make, in a game that is played with the cube.
pub fn on_offer<G: Game>(game: &G, state: &G::State, is_in_use: bool) -> Option<G::Move> {
    if is_in_use { game.double(state) } else { None }
}

/// Whether the decision at hand is to take or to pass.
pub fn is_answer<G: Game>(game: &G, state: &G::State) -> bool {
    game.is_doubled(state)
}

/// What so many points are worth at this state's stake.
pub fn staked<G: Game>(game: &G, state: &G::State, points: i8) -> i32 {
    i32::from(points) * game.stake(state)
}

/// A move, and what it is worth to its mover with the cube in play.
#[derive(Clone, Copy, Debug)]
pub struct RankedMove<M> {
    pub mv: M,
    /// Winning the cube's value is 1, and losing it −1.
    pub equity: f32,
    /// The look-ahead behind the equity.
    pub plies: u32,
}

/// What each outcome of a cube decision is worth to the doubler.
#[derive(Clone, Copy, Debug)]
pub struct Equities {
    pub no_double: f32,
    pub taken: f32,
    pub passed: f32,
}

impl Equities {
    pub fn of<G: Playable>(
        game: &G,
        net: &mut dyn Oracle<G>,
        state: &G::State,
        plies: u32,
    ) -> Option<Self> {
        let [no_double, taken, passed] = game.cube_equities(net, state, plies)?;
        Some(Self {
            no_double,
            taken,
            passed,
        })
    }

    pub fn should_double(self) -> bool {
        // A double that must be passed is a sure point. Playing on has to be worth more by more than a rounding error.
        const ROUNDING: f32 = 1e-4;
        let cashes = self.taken > self.passed + ROUNDING && self.no_double < self.passed + ROUNDING;
        cashes || self.taken.min(self.passed) > self.no_double
    }

    /// The scores of taking and of passing, for the side that was doubled.
    pub fn answers(self) -> [f32; 2] {
        [-self.taken, -self.passed]
    }
}
