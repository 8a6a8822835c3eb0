//! Watching recorded and fresh games, one after another.

use tdlab_core::Result;

use super::{Background, Reel, RunEntry, Showing};
use crate::scene::Viewable;

/// How long a game's result stays up before the next game starts by itself.
pub(super) const PAUSE_SECONDS: f32 = 3.0;

pub struct Replay<G: Viewable> {
    judge: Option<String>,
    pub showing: Showing,
    pub reel: Reel<G>,
    loading: Background<Reel<G>>,
    /// Whether `showing` has changed again since the loading began.
    is_outdated: bool,
    seconds_at_end: f32,
}

impl<G: Viewable> Replay<G> {
    /// Loads the first game on the calling thread, and starts it.
    pub fn open(game: &G, showing: Showing, judge: Option<String>) -> Result<Self> {
        let mut reel = Reel::load(game, &showing, judge.as_deref())?;
        reel.timeline.head.play();
        Ok(Self {
            judge,
            showing,
            reel,
            loading: Background::default(),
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
        let game = self.reel.timeline.game.clone();
        let (showing, judge) = (self.showing.clone(), self.judge.clone());
        self.loading = Background::spawn(move || Reel::load(&game, &showing, judge.as_deref()));
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_busy()
    }

    pub fn next_game(&mut self) {
        if let Some(number) = self.showing.number_mut() {
            *number = number.wrapping_add(1);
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
        let cursors = self.showing.cursors();
        cursors.iter().any(|cursor| cursor.is_behind())
    }

    pub fn tick(&mut self, seconds: f32) -> Result<()> {
        let head = &mut self.reel.timeline.head;
        let was_playing = head.is_playing();
        head.tick(seconds);
        // Only a game that has played to its end leads on to the next: one that was wound there
        // stays.
        if head.is_at_end() && (was_playing || self.seconds_at_end > 0.0) {
            self.seconds_at_end += seconds;
        } else {
            self.seconds_at_end = 0.0;
        }
        let has_rested = self.seconds_at_end > PAUSE_SECONDS;
        if has_rested && (self.reel.is_fresh || self.is_behind()) && !self.is_loading() {
            self.seconds_at_end = 0.0;
            self.next_game();
        }
        match self.loading.poll().transpose() {
            Some(_) if self.is_outdated => self.reload(),
            Some(reel) => {
                self.reel = reel?;
                self.reel.timeline.head.play();
            }
            None => {}
        }
        Ok(())
    }
}
