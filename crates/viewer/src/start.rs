//! What the viewer starts with.

use std::path::PathBuf;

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
    /// Which game of the file is shown, from 1.
    pub number: Option<u64>,
    /// Picks the dice of new games.
    pub seed: Option<u64>,
    /// Whether the camera looks straight down.
    pub top: bool,
    /// The game of the library to carry on.
    pub resume: Option<i64>,
    /// The dice are then fixed, a replay starts some way in, and nothing goes into the library.
    pub is_for_picture: bool,
}

impl Start {
    pub(crate) fn seed(&self) -> u64 {
        let clock = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        match self.seed {
            Some(seed) => seed,
            None if self.is_for_picture => 1,
            None => clock.as_nanos() as u64,
        }
    }

    pub(crate) fn screen(&self) -> Screen {
        let has_seats = self.white.is_some() || self.black.is_some();
        match self.screen {
            Some(screen) => screen,
            None if self.path.is_none() || has_seats || self.length.is_some() => Screen::Play,
            None => Screen::Replay,
        }
    }
}
