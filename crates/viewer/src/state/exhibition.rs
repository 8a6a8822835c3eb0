//! The self-play of a run that is still training. Each move is by a checkpoint no more than a
//! moment old.

use tdlab_experiment::RunFolder;
use tdlab_play::Table;

use super::replay::PAUSE_SECONDS;
use super::{Background, Timeline};
use crate::scene::Viewable;

/// How far ahead of what is shown a new checkpoint takes over, so that its moves are ready in time.
/// It doubles whenever they are not.
const LEAD_SECONDS: f32 = 0.5;

/// A checkpoint's way to go on after the first `kept` moves.
struct Continuation<M> {
    games: u64,
    kept: usize,
    moves: Vec<M>,
}

pub struct Exhibition<G: Viewable> {
    folder: RunFolder,
    pub timeline: Timeline<G>,
    /// The games behind the checkpoint that is playing.
    pub games: Option<u64>,
    continuing: Background<Continuation<G::Move>>,
    /// Picks the dice. Each continuation has its own.
    continuations: u64,
    lead_seconds: f32,
    seconds_at_end: f32,
}

impl<G: Viewable> Exhibition<G> {
    pub fn new(game: &G, folder: RunFolder) -> Self {
        Self {
            folder,
            timeline: Timeline::new(game, game.start(), &[]),
            games: None,
            continuing: Background::default(),
            continuations: 0,
            lead_seconds: LEAD_SECONDS,
            seconds_at_end: 0.0,
        }
    }

    /// `newest` is the games behind the run's latest checkpoint.
    pub fn tick(&mut self, seconds: f32, speed: f32, newest: u64) {
        self.timeline.head.tick(seconds * speed);
        // A checkpoint that cannot be read has been replaced, or its run cancelled. The game goes
        // on as it was.
        if let Ok(Some(Continuation { games, kept, moves })) = self.continuing.poll() {
            if self.timeline.branch(kept, &moves) {
                self.games = Some(games);
            } else {
                self.lead_seconds *= 2.0;
            }
        }
        if self.continuing.is_busy() {
            return;
        }
        self.seconds_at_end = if self.timeline.head.is_at_end() {
            self.seconds_at_end + seconds
        } else {
            0.0
        };
        if self.seconds_at_end > PAUSE_SECONDS {
            self.timeline.restart();
            self.seconds_at_end = 0.0;
        }
        if self.games != Some(newest) || self.timeline.moves().is_empty() {
            self.hand_over(newest, self.lead_seconds * speed);
        }
    }

    fn hand_over(&mut self, games: u64, lead_seconds: f32) {
        let kept = self.timeline.head.ahead_by(lead_seconds);
        let game = self.timeline.game.clone();
        let start = self.timeline.state_after(kept).clone();
        let path = self.folder.checkpoint_path(games);
        self.continuations += 1;
        let dice = self.continuations;
        self.continuing = Background::spawn(move || {
            let player = game.load_player(&path.to_string_lossy())?;
            let mut table = Table::new(&game, [&*player; 2]);
            table.start = start;
            table.longest_game = game.facts().longest_game.saturating_sub(kept);
            table.opening = if kept == 0 {
                game.facts().random_opening
            } else {
                0
            };
            let moves = table.record(dice, 0)?;
            Ok(Continuation { games, kept, moves })
        });
    }
}
