//! Writes a live game into the library as it is played.

use std::path::PathBuf;

use tdlab_core::{Error, Result};

use super::LiveGame;
use crate::library::Library;
use crate::scene::Viewable;

/// The most thinking time that a crash can lose.
const CLOCK_SECONDS: f64 = 5.0;

pub struct Autosave {
    folder: PathBuf,
    /// The game's id, once it has a move.
    pub id: Option<i64>,
    /// How many moves, and how much time, the library has.
    saved: (usize, f64),
    /// The same at the latest attempt, so that a failure is reported once and not at every frame.
    tried: (usize, f64),
}

fn progress<G: Viewable>(live: &LiveGame<G>) -> (usize, f64) {
    (live.timeline.moves().len(), live.card.seconds.iter().sum())
}

impl Autosave {
    /// `id` is given for a game that the library already has, as it stands.
    pub fn new<G: Viewable>(folder: PathBuf, id: Option<i64>, live: &LiveGame<G>) -> Self {
        Self {
            folder,
            id,
            saved: progress(live),
            tried: progress(live),
        }
    }

    /// Saves after every move, and now and then in between.
    pub fn follow<G: Viewable>(&mut self, live: &mut LiveGame<G>) -> Result<()> {
        let (moves, seconds) = progress(live);
        let is_due = moves > self.tried.0
            || self.tried == self.saved && seconds > self.tried.1 + CLOCK_SECONDS;
        if is_due { self.save(live) } else { Ok(()) }
    }

    pub fn save<G: Viewable>(&mut self, live: &mut LiveGame<G>) -> Result<()> {
        self.tried = progress(live);
        if self.tried == self.saved {
            return Ok(());
        }
        let mut library = Library::open(&self.folder)?;
        let (known, _) = self.saved;
        let added = live.timeline.written_from(known);
        match self
            .id
            .map(|id| library.extend(id, &live.card, known, &added))
        {
            // If the game was deleted or has gone another way elsewhere, this one goes on as a new
            // game.
            None | Some(Err(Error::Input(_))) => {
                if live.card.details.date.is_empty() {
                    live.card.details.date = library.today()?;
                }
                self.id = Some(library.add(G::NAME, &live.card, &live.timeline.written_from(0))?);
            }
            Some(extended) => extended?,
        }
        self.saved = self.tried;
        Ok(())
    }
}
