//! Watching recorded and fresh games, one after another.

use tdlab_core::Result;

use super::{Judges, Reel, RunEntry, Showing, Task};
use crate::scene::Viewable;

/// How long a game's result stays up before the next game starts by itself.
pub(super) const PAUSE_SECONDS: f32 = 3.0;

pub struct Replay<G: Viewable> {
    game: G,
    judges: Judges,
    pub showing: Showing,
    pub reel: Reel<G>,
    loading: Task<Reel<G>>,
    /// Whether `showing` has changed again since the loading began.
    is_outdated: bool,
    seconds_at_end: f32,
}

impl<G: Viewable> Replay<G> {
    /// Loads the first game on the calling thread, and starts it.
    pub fn open(game: &G, showing: Showing, judges: Judges) -> Result<Self> {
        let mut reel = Reel::load(game, &showing, &judges)?;
        reel.timeline.play();
        Ok(Self {
            game: game.clone(),
            judges,
            showing,
            reel,
            loading: Task::default(),
            is_outdated: false,
            seconds_at_end: 0.0,
        })
    }

    /// Loads what `showing` has been changed to, in the background.
    pub fn reload(&mut self) {
        self.is_outdated = self.is_loading();
        if self.is_outdated {
            return;
        }
        for cursor in self.showing.cursors() {
            cursor.catch_up();
        }
        let game = self.game.clone();
        let showing = self.showing.clone();
        let judges = self.judges.clone();
        self.loading = Task::spawn(move || Reel::load(&game, &showing, &judges));
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_busy()
    }

    pub fn next_game(&mut self) {
        if let Some(game) = self.showing.game_mut() {
            *game = game.wrapping_add(1);
            self.reload();
        }
    }

    /// Takes note of what runs have added. Their new checkpoints play from the next game on.
    pub fn refresh(&mut self, runs: &[RunEntry]) {
        for cursor in self.showing.cursors() {
            cursor.refresh(runs);
        }
    }

    /// Whether a run that is being followed has a newer checkpoint.
    pub fn is_behind(&mut self) -> bool {
        self.showing
            .cursors()
            .iter()
            .any(|cursor| cursor.is_behind())
    }

    /// Play or pause; at the end, start again.
    pub fn toggle(&mut self) {
        let timeline = &mut self.reel.timeline;
        if timeline.is_at_end() {
            timeline.seek(0);
        }
        if timeline.is_playing() {
            timeline.pause()
        } else {
            timeline.play()
        }
    }

    pub fn tick(&mut self, seconds: f32) -> Result<()> {
        let was_playing = self.reel.timeline.is_playing();
        self.reel.timeline.tick(seconds);
        // Only a game that has played to its end leads on to the next: one that was wound there
        // stays.
        let is_resting =
            self.reel.timeline.is_at_end() && (was_playing || self.seconds_at_end > 0.0);
        self.seconds_at_end = if is_resting {
            self.seconds_at_end + seconds
        } else {
            0.0
        };
        if self.seconds_at_end > PAUSE_SECONDS
            && (self.reel.is_fresh || self.is_behind())
            && !self.loading.is_busy()
        {
            self.seconds_at_end = 0.0;
            self.next_game();
        }
        match self.loading.poll() {
            Some(_) if self.is_outdated => self.reload(),
            Some(reel) => {
                self.reel = reel?;
                self.reel.timeline.play();
            }
            None => {}
        }
        Ok(())
    }
}
