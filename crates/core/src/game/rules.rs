//! The rules of a game, and the words that they are written in.

use crate::Stream;

/// One of the two seats.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Hash)]
pub enum Side {
    /// The side whose points [`Turn::Over`] counts: White in chess.
    First,
    /// Its opponent.
    Second,
}

impl Side {
    /// Both sides, in the order of [`Side::index`].
    pub const BOTH: [Self; 2] = [Self::First, Self::Second];

    /// The other side.
    #[must_use]
    pub fn opponent(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }

    /// 0 or 1, for arrays with an entry for each side.
    pub fn index(self) -> usize {
        self as usize
    }

    /// What turns `First`'s points into this side's, and back.
    pub fn sign(self) -> i8 {
        match self {
            Self::First => 1,
            Self::Second => -1,
        }
    }
}

/// What happens next in a state.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Turn {
    /// This side picks one of [`Game::moves`].
    Decide(Side),
    /// One of [`Game::chances`] happens; the state is seen from this side.
    Chance(Side),
    /// The game has ended with these points for `First`: negative for a loss, 0 for a draw.
    Over(i8),
}

impl Turn {
    /// The side that decides or rolls, unless the game is over.
    pub fn side(self) -> Option<Side> {
        match self {
            Self::Decide(side) | Self::Chance(side) => Some(side),
            Self::Over(_) => None,
        }
    }

    /// `First`'s points, if the game is over.
    pub fn result(self) -> Option<i8> {
        match self {
            Self::Over(points) => Some(points),
            _ => None,
        }
    }
}

/// When a game has [`Turn::Chance`] states.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Chance {
    /// Never.
    Never,
    /// Only to pick one of a few equally likely starts. A match takes them in turn.
    AtTheStart,
    /// Between the decisions.
    Throughout,
}

/// The rules. The implementing value holds rule options; `State` is one position.
pub trait Game: Clone + Send + Sync + 'static {
    /// Everything that decides how the game can go on.
    type State: Clone + Send + Sync;
    /// A player's decision or a chance event.
    type Move: Copy + Eq + Send + Sync;
    /// The largest possible win.
    const MAX_POINTS: u8 = 1;
    /// When chance acts, which decides how the game is searched and how its matches are dealt.
    const CHANCE: Chance = Chance::Never;
    /// Whether [`Game::forcing_moves`] ever lists any.
    const HAS_FORCING_MOVES: bool = false;
    /// Whether a player that looks two or more plies ahead, through dice, may cut corners. Say so
    /// only if, as in backgammon, a move's score seldom jumps from one ply to the next, and a `Move`
    /// ranks much the same whichever reply the opponent has just made.
    const SELECTIVE_SEARCH: bool = false;
    /// How many decisions a match makes at random before the players take over, so that its games
    /// differ.
    const RANDOM_OPENING: u32 = 0;
    /// After this many moves and events, matches and self-play call a game drawn. Rules that random
    /// play always ends may still let two stubborn players go on for ever, as Pig does if neither
    /// ever holds.
    const LONGEST_GAME: usize = 100_000;

    /// The state before anything has happened.
    fn start(&self) -> Self::State;
    /// What happens next.
    fn turn(&self, state: &Self::State) -> Turn;
    /// Replaces `out` with the legal moves: never none at [`Turn::Decide`], and in a reproducible
    /// order.
    fn moves(&self, state: &Self::State, out: &mut Vec<Self::Move>);
    /// Replaces `out` with the events of a [`Turn::Chance`] and their positive weights.
    fn chances(&self, _state: &Self::State, out: &mut Vec<(Self::Move, u32)>) {
        out.clear();
    }
    /// Draws one of [`Game::chances`], with `scratch` as working memory. A game may do that more
    /// quickly, but must give the same event for the same stream.
    fn draw_chance(
        &self,
        state: &Self::State,
        stream: &mut Stream,
        scratch: &mut Vec<(Self::Move, u32)>,
    ) -> Self::Move {
        self.chances(state, scratch);
        draw(scratch, stream)
    }
    /// Replaces `out` with the legal moves that upset a position's value, such as captures. A
    /// search follows them past its horizon, so no endless sequence of them may exist.
    fn forcing_moves(&self, _state: &Self::State, out: &mut Vec<Self::Move>) {
        out.clear();
    }
    /// Plays a listed move or event, without checking it.
    fn apply(&self, state: &mut Self::State, mv: Self::Move);

    /// The state that a listed move or event leads to.
    fn after(&self, state: &Self::State, mv: Self::Move) -> Self::State {
        let mut next = state.clone();
        self.apply(&mut next, mv);
        next
    }

    /// Whether a legal move only goes round in circles. Two networks would do that until the game
    /// was drawn, so a network makes another move if it has one.
    fn stalls(&self, _state: &Self::State, _mv: Self::Move) -> bool {
        false
    }

    /// `First`'s chance of winning, where a table knows it and the game can only end by one point.
    fn known_chance(&self, _state: &Self::State) -> Option<f32> {
        None
    }

    /// What a result in this state counts for in a match or a record, if the players can raise
    /// that. Learning goes by the result itself.
    fn points(&self, _state: &Self::State, result: i8) -> i32 {
        result.into()
    }
}

/// Replaces `out` with the moves of a decision, and refuses a game that lists none.
#[inline]
pub fn list_moves<G: Game>(game: &G, state: &G::State, out: &mut Vec<G::Move>) {
    game.moves(state, out);
    assert!(
        !out.is_empty(),
        "`Game::moves` listed no move, though a side is to decide"
    );
}

/// Removes the moves that [stall](Game::stalls), unless all do.
#[inline]
pub fn drop_stalling_moves<G: Game>(game: &G, state: &G::State, moves: &mut Vec<G::Move>) {
    let stalls = |mv: &G::Move| game.stalls(state, *mv);
    if !moves.iter().all(stalls) {
        moves.retain(|mv| !stalls(mv));
    }
}

/// Of the events that [`Game::chances`] listed.
#[inline]
pub fn total_weight<M>(chances: &[(M, u32)]) -> u32 {
    chances.iter().map(|&(_, weight)| weight).sum()
}

/// Draws one of the weighted events that [`Game::chances`] listed.
pub fn draw<M: Copy>(chances: &[(M, u32)], stream: &mut Stream) -> M {
    let ticket = stream.below(total_weight(chances) as usize) as u32;
    // Counting instead of searching leaves the processor no branch to mispredict.
    let mut reach = 0;
    let passed = chances.iter().filter(|(_, weight)| {
        reach += weight;
        reach <= ticket
    });
    chances[passed.count()].0
}

/// The members of a bit set, lowest first.
#[inline]
pub fn members(set: impl Into<u128>) -> impl Iterator<Item = usize> {
    let mut set = set.into();
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        member
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Purpose;

    #[test]
    fn events_are_drawn_in_proportion_to_their_weights() {
        let mut stream = Stream::new(1, Purpose::TrainingDice, 0);
        let mut counts = [0.0f64; 3];
        for _ in 0..60_000 {
            counts[draw(&[(0, 1), (1, 3), (2, 2)], &mut stream)] += 1.0;
        }
        for (count, expected) in counts.into_iter().zip([10_000.0, 30_000.0, 20_000.0]) {
            assert!((count - expected).abs() < 400.0, "{counts:?}");
        }
    }
}
