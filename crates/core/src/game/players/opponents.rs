//! The players that a game brings with it: hand-written ones, and other programs.

use crate::Result;
use crate::game::{Game, Side};

/// How a [`Baseline`] gets from its scores to a move.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Pick {
    /// The first move with the top score.
    FirstBest,
    /// Any move with the top score, at random.
    AnyBest,
    /// Any move, as often as its score says.
    InProportion,
}

type Shortcut<G> = fn(&G, &<G as Game>::State, &[<G as Game>::Move]) -> usize;

/// A hand-written player.
#[derive(Clone)]
#[must_use]
pub struct Baseline<G: Game> {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub score: fn(&G, &G::State, G::Move) -> f32,
    #[doc(hidden)]
    pub pick: Pick,
    /// A quicker way to the first move with the top score.
    #[doc(hidden)]
    pub shortcut: Option<Shortcut<G>>,
    #[doc(hidden)]
    pub plies: Option<u32>,
    #[doc(hidden)]
    pub handicap: Option<fn(Side) -> G::Move>,
}

impl<G: Game> Baseline<G> {
    /// A player that users call `name`. It scores each move for the side that makes it, and plays
    /// the first best.
    pub fn new(name: &'static str, score: fn(&G, &G::State, G::Move) -> f32) -> Self {
        Self {
            name,
            score,
            pick: Pick::FirstBest,
            shortcut: None,
            plies: None,
            handicap: None,
        }
    }

    /// Changes how it picks.
    pub fn picking(self, pick: Pick) -> Self {
        Self { pick, ..self }
    }

    /// Says that its scores value the positions after the moves, so that it can look ahead: by
    /// `plies`, unless its name has a suffix `@N`. The scores must lie between a loss and a win,
    /// unless the game has dice and no roll can end it.
    pub fn searching(self, plies: u32) -> Self {
        let plies = Some(plies);
        Self { plies, ..self }
    }

    /// Has it make an unlisted move before each game, which weakens its side.
    pub fn handicapped(self, handicap: fn(Side) -> G::Move) -> Self {
        let handicap = Some(handicap);
        Self { handicap, ..self }
    }
}

/// A player with a life of its own, such as another program. Dropping it ends it.
pub trait Program<G: Game>: Send {
    /// Its move, which must be one of `moves`.
    fn choose(&mut self, state: &G::State, moves: &[G::Move]) -> Result<G::Move>;

    /// An unlisted move that it makes when chance is about to act on its turn, if the rules let it.
    fn before_chance(&mut self, _state: &G::State) -> Result<Option<G::Move>> {
        Ok(None)
    }

    /// Whether it learns from [`Program::review`], so that its games must be played one after
    /// another.
    fn remembers(&self) -> bool {
        false
    }

    /// Shows it a whole game that it has just played.
    fn review(&mut self, _moves: &[G::Move]) {}
}

/// What a user has added to a program's name, as in `NAME:ARGUMENT@PLIES`.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// What follows the colon.
    pub argument: Option<String>,
    /// How far it is to look ahead.
    pub plies: Option<u32>,
}

/// Starts a [`Program`].
pub type Launcher<G> = fn(&Launch) -> Result<Box<dyn Program<G>>>;
