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
    /// How many moves the library has, and how many of those a takeback must leave there.
    known: usize,
    inherited: usize,
    /// How many of the game's changes, and how much time, the library has.
    saved: (u64, f64),
    /// The same at the latest attempt, so that a failure is reported once and not at every frame.
    tried: (u64, f64),
}

fn progress<G: Viewable>(live: &LiveGame<G>) -> (u64, f64) {
    (live.changes, live.card.seconds.iter().sum())
}

impl Autosave {
    /// `id` is given for a game that the library already has, as it stands.
    pub fn new<G: Viewable>(folder: PathBuf, id: Option<i64>, live: &LiveGame<G>) -> Self {
        Self {
            folder,
            id,
            known: live.timeline.moves().len(),
            inherited: live.timeline.moves().len(),
            saved: progress(live),
            tried: progress(live),
        }
    }

    /// Saves after every move, and now and then in between.
    pub fn follow<G: Viewable>(&mut self, live: &mut LiveGame<G>) -> Result<()> {
        let (changes, seconds) = progress(live);
        let is_due = changes > self.tried.0
            || self.tried == self.saved && seconds > self.tried.1 + CLOCK_SECONDS;
        if is_due { self.save(live) } else { Ok(()) }
    }

    pub fn save<G: Viewable>(&mut self, live: &mut LiveGame<G>) -> Result<()> {
        self.tried = progress(live);
        if self.tried == self.saved {
            return Ok(());
        }
        let mut library = Library::open(&self.folder)?;
        let kept = live
            .taken_back_to
            .map_or(self.known, |it| it.min(self.known));
        // A finished game stays, as does what an import or an earlier sitting has stored, and this
        // becomes a game of its own.
        if kept < self.inherited {
            (self.id, self.inherited) = (None, 0);
        }
        let added = live.timeline.written_from(kept);
        let is_empty = live.timeline.moves().is_empty();
        match self
            .id
            .map(|id| library.extend(id, &live.card, self.known, kept, &added))
        {
            None | Some(Err(Error::Input(_))) if is_empty => self.id = None,
            // If the game was deleted or has gone another way elsewhere, this one goes on as a new
            // game.
            None | Some(Err(Error::Input(_))) => {
                if live.card.details.date.is_empty() {
                    live.card.details.date = library.today()?;
                }
                self.id = Some(library.add(
                    live.game.facts().name,
                    &live.card,
                    &live.timeline.written_from(0),
                )?);
            }
            Some(extended) => extended?,
        }
        if let Some(id) = self.id.take_if(|_| is_empty) {
            library.delete(id)?;
        }
        (self.saved, self.known) = (self.tried, live.timeline.moves().len());
        if live.game.turn(live.state()).result().is_some() {
            self.inherited = self.known;
        }
        live.taken_back_to = None;
        Ok(())
    }
}
