//! What the library knows of a game, apart from its moves.

use tdlab_core::game::{Details, Notes};

/// The name of a seat that a person takes.
pub const HUMAN: &str = "human";

/// What it takes to carry a game on.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct Setup {
    /// [`HUMAN`], or a player's name.
    pub players: [String; 2],
    pub seed: u64,
    /// Whether a side may move before chance acts. The column is `has_cube`.
    pub allows_offers: bool,
}

#[derive(Clone, PartialEq, Debug, Default)]
pub struct Card {
    pub details: Details,
    pub setup: Setup,
    /// The time that each side has used.
    pub seconds: [f64; 2],
    /// `First`'s points, unless the game is unfinished.
    pub result: Option<i32>,
    pub notes: Notes,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Saved {
    pub id: i64,
    pub game: String,
    pub card: Card,
    /// Moves and events.
    pub length: u32,
}

/// Seconds as a clock shows them.
pub fn clock(seconds: f64) -> String {
    match seconds as u64 {
        whole @ ..3600 => format!("{}:{:02}", whole / 60, whole % 60),
        whole => format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60),
    }
}
