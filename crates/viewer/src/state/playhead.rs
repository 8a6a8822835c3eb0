//! A place in a game, which runs through its moves in either direction.

use tdlab_core::game::Side;

/// Stepping back is a correction, and nobody wants to wait for it.
const REWIND_SPEED: f64 = 3.0;

#[derive(Default)]
pub struct Playhead {
    /// How long each move takes to show.
    seconds: Vec<f32>,
    /// For each decision, its place among the moves and who made it. A turn is a decision and the
    /// chance before it.
    turns: Vec<(usize, Side)>,
    /// In moves: 2.5 is halfway through the third.
    pub(super) place: f64,
    goal: usize,
    /// Whether it has been stopped just before a decision, to show what could be done there.
    is_poised: bool,
}

impl Playhead {
    /// Adds a side's decision, or else a chance event.
    pub(super) fn push(&mut self, seconds: f32, decider: Option<Side>) {
        if let Some(side) = decider {
            self.turns.push((self.seconds.len(), side));
        }
        self.seconds.push(seconds);
    }

    /// How many moves have been shown, or are being, after `seconds` more of play.
    pub fn ahead_by(&self, mut seconds: f32) -> usize {
        let mut count = self.place.ceil() as usize;
        while count < self.seconds.len() && seconds > 0.0 {
            seconds -= self.seconds[count];
            count += 1;
        }
        count
    }

    pub fn turns(&self) -> usize {
        self.turns.len()
    }

    /// The decision of a turn, counted from 1: its place among the moves, and who made it.
    pub fn decision(&self, turn: usize) -> (usize, Side) {
        self.turns[turn - 1]
    }

    /// The turn whose decision it has been stopped just before.
    pub fn poised_turn(&self) -> Option<usize> {
        self.is_poised
            .then(|| self.turns.partition_point(|&(at, _)| at <= self.goal))
    }

    /// The turn that is about to be shown, is being or has just been; 0 before the first.
    pub fn current_turn(&self) -> usize {
        let is_over = |&(at, _): &(usize, Side)| ((at + 1) as f64) < self.place;
        match self.poised_turn() {
            Some(turn) => turn,
            None if self.place > 0.0 => (self.turns.partition_point(is_over) + 1).min(self.turns()),
            None => 0,
        }
    }

    fn head_for_end_of(&mut self, turn: usize) {
        self.is_poised = false;
        self.goal = match turn {
            0 => 0,
            _ if turn > self.turns() => self.seconds.len(),
            _ => self.decision(turn).0 + 1,
        };
    }

    pub fn play(&mut self) {
        self.head_for_end_of(usize::MAX);
    }

    /// Stops once the move under way is over.
    pub fn pause(&mut self) {
        self.goal = self.place.ceil() as usize;
    }

    /// Play or pause; at the end, start again.
    pub fn toggle(&mut self) {
        if self.is_at_end() {
            self.seek(0);
        }
        if self.is_playing() {
            self.pause()
        } else {
            self.play()
        }
    }

    pub fn is_playing(&self) -> bool {
        self.goal == self.seconds.len() && !self.is_at_end()
    }

    pub fn is_at_end(&self) -> bool {
        self.place == self.seconds.len() as f64
    }

    /// Jumps to the end of a turn, and stops.
    pub fn seek(&mut self, turn: usize) {
        self.head_for_end_of(turn);
        self.place = self.goal as f64;
    }

    /// Jumps to just before a turn's decision, and stops.
    pub fn seek_before(&mut self, turn: usize) {
        self.goal = self.decision(turn).0;
        self.place = self.goal as f64;
        self.is_poised = true;
    }

    /// Shows the rest of this turn, or the next. Asking again before that is over skips ahead.
    pub fn step_forward(&mut self) {
        if self.place != self.goal as f64 {
            self.seek(self.current_turn());
        }
        let over = self.turns.partition_point(|&(at, _)| at < self.goal);
        self.head_for_end_of(over + 1);
    }

    pub fn step_back(&mut self) {
        self.place = self.place.min(self.goal as f64);
        self.head_for_end_of(self.current_turn().saturating_sub(1));
    }

    /// Returns the seconds that are left over once the goal is reached.
    pub fn tick(&mut self, seconds: f32) -> f32 {
        let mut left = f64::from(seconds);
        while left > 0.0 && self.place != self.goal as f64 {
            let (boundary, length) = if self.place < self.goal as f64 {
                let at = self.place.floor();
                (at + 1.0, f64::from(self.seconds[at as usize]))
            } else {
                let at = self.place.ceil() - 1.0;
                (at, f64::from(self.seconds[at as usize]) / REWIND_SPEED)
            };
            let needed = (boundary - self.place).abs() * length;
            if needed <= left {
                self.place = boundary;
            } else {
                self.place += (boundary - self.place) * left / needed;
            }
            left -= needed;
        }
        left.max(0.0) as f32
    }
}
