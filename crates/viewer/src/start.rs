//! What the viewer starts with, and how it starts on another game.

use std::path::PathBuf;
use std::rc::Rc;

use tdlab_core::Result;

use super::window::AnyApp;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    Replay,
    Play,
    Train,
    Library,
}

#[derive(Default)]
pub struct Start {
    /// A checkpoint, a run's or an experiment's folder, a file of games, or a position's ID.
    pub path: Option<PathBuf>,
    /// A second network, to compare with the first.
    pub rival: Option<PathBuf>,
    pub screen: Option<Screen>,
    /// Who plays the first side, and who the second.
    pub white: Option<String>,
    pub black: Option<String>,
    /// The points that win a match, if one is to be played.
    pub length: Option<u8>,
    /// Who gives hints and judges replays.
    pub player: Option<String>,
    /// The turn at which the replay is paused.
    pub turn: Option<usize>,
    /// Picks the dice of new games.
    pub seed: Option<u64>,
    /// Whether the camera looks straight down.
    pub top: bool,
    /// The game of the library to carry on.
    pub resume: Option<i64>,
    /// The dice are then fixed, a replay starts some way in, and nothing goes into the library.
    pub is_for_picture: bool,
}

/// A game that has a scene.
#[derive(Clone)]
pub struct Opener {
    pub name: &'static str,
    pub open: Rc<Open>,
}

type Open = dyn Fn(Start) -> Result<Box<dyn AnyApp>>;
