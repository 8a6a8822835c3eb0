//! What a game is to the rest of tdlab: its rules, its network inputs, its notation and its baselines.
//!
//! Games have two players, zero sum, perfect information and a reward only at the end.

pub mod backgammon;
mod encoder;
#[cfg(test)]
pub(crate) mod random_walk;

use std::sync::Arc;

pub use encoder::{Candidate, Candidates, Encoder, Input};
pub(crate) use encoder::{InputRows, Positions};

use crate::{Result, Stream};

/// One of the two seats.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Hash)]
pub enum Side {
    /// The side whose points [`Turn::Over`] counts: White in backgammon.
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

/// The rules. The implementing value holds rule options; `State` is one position.
pub trait Game: Clone + Send + Sync + 'static {
    /// Everything that decides how the game can go on.
    type State: Clone + Send + Sync;
    /// A player's decision or a chance event.
    type Move: Copy + Eq + Send + Sync;
    /// The largest possible win.
    const MAX_POINTS: u8 = 1;

    /// The state before anything has happened.
    fn start(&self) -> Self::State;
    /// What happens next.
    fn turn(&self, state: &Self::State) -> Turn;
    /// Replaces `out` with the legal moves: never none at [`Turn::Decide`], and in a reproducible order.
    fn moves(&self, state: &Self::State, out: &mut Vec<Self::Move>);
    /// Replaces `out` with the events of a [`Turn::Chance`] and their positive weights.
    fn chances(&self, _state: &Self::State, out: &mut Vec<(Self::Move, u32)>) {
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
}

/// A hand-written player.
pub struct Baseline<G: Game> {
    /// What users call it.
    pub name: &'static str,
    /// Scores a move for the side that makes it. The highest score is played.
    pub score: fn(&G, &G::State, G::Move) -> f32,
    /// How many plies it looks ahead unless its name has a suffix `@N`.
    pub plies: u32,
}

/// Another program, running, that plays the game. Dropping it ends the program.
pub trait Program<G: Game>: Send {
    /// The program's move, which must be one of `moves`.
    fn choose(&mut self, state: &G::State, moves: &[G::Move]) -> Result<G::Move>;
}

/// Starts a [`Program`] that looks this many plies ahead.
pub type Launcher<G> = fn(u32) -> Result<Box<dyn Program<G>>>;

/// A game from a file in the game's customary format.
pub struct ImportedGame<G: Game> {
    /// `First`'s name and `Second`'s.
    pub players: [String; 2],
    /// The moves and events from the start, as far as they are legal.
    pub moves: Vec<G::Move>,
    /// Where and why the game stops being readable, if it does.
    pub problem: Option<String>,
}

/// A decision whose moves a strong player has graded.
pub struct ReferenceDecision<G: Game> {
    /// The state, with a side to decide.
    pub state: G::State,
    /// The points that each move gives away, in the order of [`Game::moves`].
    pub losses: Vec<f32>,
}

/// What experiment files, game records and the command line need beyond the rules.
pub trait Playable: Game {
    /// The value of `game` in experiment files and checkpoints.
    const NAME: &'static str;
    /// What people call the two sides.
    const SIDES: [&'static str; 2];

    /// The input encodings, under their names for `network.inputs`.
    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)>;
    /// The hand-written players, by name.
    fn baselines(&self) -> Vec<Baseline<Self>>;
    /// A legal move or event as people write it.
    fn write_move(&self, state: &Self::State, mv: Self::Move) -> String;
    /// The legal move or event that `text` describes.
    fn read_move(&self, state: &Self::State, text: &str) -> Result<Self::Move>;

    /// An exam with no dice in it, if the game has one.
    fn reference_decisions(&self) -> &[ReferenceDecision<Self>] {
        &[]
    }

    /// The checkpoint file of the player `champion`, if the game has one built in.
    fn champion(&self) -> Option<&'static [u8]> {
        None
    }

    /// Other programs that can play, by name.
    fn programs(&self) -> Vec<(&'static str, Launcher<Self>)> {
        Vec::new()
    }

    /// The games in a file of the game's customary format; none if the text is not in it.
    fn import(&self, _text: &str) -> Vec<ImportedGame<Self>> {
        Vec::new()
    }
}

/// Draws one of the weighted events that [`Game::chances`] listed.
pub(crate) fn draw<M: Copy>(chances: &[(M, u32)], stream: &mut Stream) -> M {
    let total: u32 = chances.iter().map(|&(_, weight)| weight).sum();
    let ticket = stream.below(total as usize) as u32;
    // Counting instead of searching leaves the processor no branch to mispredict.
    let mut reach = 0;
    let passed = chances.iter().filter(|(_, weight)| {
        reach += weight;
        reach <= ticket
    });
    chances[passed.count()].0
}

/// Evaluates `$body` with `$game` bound to the game called `$name`: the one list of the games.
macro_rules! with_game {
    ($name:expr, $game:ident => $body:expr) => {
        match $name.trim().to_lowercase().as_str() {
            "backgammon" => {
                let $game = $crate::game::backgammon::Backgammon;
                $body
            }
            other => Err($crate::Error::Input(format!("unknown game `{other}`; the games are: backgammon"))),
        }
    };
}
pub(crate) use with_game;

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
