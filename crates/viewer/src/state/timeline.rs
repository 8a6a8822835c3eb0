//! A game's moves, and a playhead that runs through them in either direction.

use tdlab_core::game::{Side, Turn};

use crate::scene::{Shot, Viewable};

/// Stepping back is a correction, and nobody wants to wait for it.
const REWIND_SPEED: f64 = 3.0;

pub struct Timeline<G: Viewable> {
    game: G,
    moves: Vec<G::Move>,
    /// The state before each move, and the last.
    states: Vec<G::State>,
    /// For each decision, its place in `moves` and who made it. A turn is a decision and the chance
    /// before it.
    turns: Vec<(usize, Side)>,
    /// In moves: 2.5 is halfway through the third.
    playhead: f64,
    goal: usize,
    /// Whether it has been stopped just before a decision, to show what could be done there.
    is_poised: bool,
}

impl<G: Viewable> Timeline<G> {
    pub fn new(game: &G, moves: &[G::Move]) -> Self {
        Self::from_state(game, game.start(), moves)
    }

    pub fn from_state(game: &G, start: G::State, moves: &[G::Move]) -> Self {
        let mut timeline = Self {
            game: game.clone(),
            moves: Vec::new(),
            states: vec![start],
            turns: Vec::new(),
            playhead: 0.0,
            goal: 0,
            is_poised: false,
        };
        for &mv in moves.iter() {
            timeline.push(mv);
        }
        timeline
    }

    pub fn push(&mut self, mv: G::Move) {
        if let Turn::Decide(side) = self.game.turn(self.last_state()) {
            self.turns.push((self.moves.len(), side));
        }
        self.states.push(self.game.after(self.last_state(), mv));
        self.moves.push(mv);
    }

    /// How many moves have been shown, or are being, after `seconds` more of play. Also the state
    /// that they lead to.
    pub fn ahead_by(&self, seconds: f32) -> (usize, &G::State) {
        let (mut count, mut left) = (self.playhead.ceil() as usize, seconds);
        while count < self.moves.len() && left > 0.0 {
            left -= self.game.seconds(&self.states[count], self.moves[count]);
            count += 1;
        }
        (count, &self.states[count])
    }

    /// Puts `rest` in place of all but the first `kept` moves, unless some of those have been shown
    /// by now.
    pub fn branch(&mut self, kept: usize, rest: &[G::Move]) -> bool {
        let is_in_time = self.playhead <= kept as f64;
        if is_in_time {
            let moves = [&self.moves[..kept], rest].concat();
            *self = Self {
                playhead: self.playhead,
                ..Self::from_state(&self.game, self.states[0].clone(), &moves)
            };
            self.play();
        }
        is_in_time
    }

    pub fn moves(&self) -> &[G::Move] {
        &self.moves
    }

    /// The moves and events after the first `known`, in the game's notation.
    pub fn written_from(&self, known: usize) -> Vec<String> {
        self.states
            .iter()
            .zip(&self.moves)
            .skip(known)
            .map(|(state, &mv)| self.game.write_move(state, mv))
            .collect()
    }

    pub fn last_state(&self) -> &G::State {
        &self.states[self.moves.len()]
    }

    pub fn turns(&self) -> usize {
        self.turns.len()
    }

    /// Turn `number`, from 1: who decided, in what state, and what.
    pub fn turn(&self, number: usize) -> (Side, &G::State, G::Move) {
        let (at, side) = self.turns[number - 1];
        (side, &self.states[at], self.moves[at])
    }

    pub fn caption(&self, number: usize) -> String {
        let (_, state, mv) = self.turn(number);
        self.game.caption(state, mv)
    }

    /// The turn whose decision it has been stopped just before.
    pub fn poised_turn(&self) -> Option<usize> {
        self.is_poised
            .then(|| self.turns.partition_point(|&(at, _)| at <= self.goal))
    }

    /// The turn that is about to be shown, is being or has just been; 0 before the first.
    pub fn current_turn(&self) -> usize {
        if let Some(turn) = self.poised_turn() {
            return turn;
        }
        let over = self
            .turns
            .partition_point(|&(at, _)| ((at + 1) as f64) < self.playhead);
        if self.playhead > 0.0 {
            (over + 1).min(self.turns())
        } else {
            0
        }
    }

    fn end_of_turn(&self, number: usize) -> usize {
        match number {
            0 => 0,
            _ => self
                .turns
                .get(number - 1)
                .map_or(self.moves.len(), |(at, _)| at + 1),
        }
    }

    fn head_for(&mut self, goal: usize) {
        (self.goal, self.is_poised) = (goal, false);
    }

    pub fn play(&mut self) {
        self.head_for(self.moves.len());
    }

    /// Stops once the move under way is over.
    pub fn pause(&mut self) {
        self.goal = self.playhead.ceil() as usize;
    }

    pub fn is_playing(&self) -> bool {
        self.goal == self.moves.len() && !self.is_at_end()
    }

    pub fn is_at_end(&self) -> bool {
        self.playhead == self.moves.len() as f64
    }

    /// Jumps to the end of a turn, and stops.
    pub fn seek(&mut self, turn: usize) {
        self.head_for(self.end_of_turn(turn));
        self.playhead = self.goal as f64;
    }

    /// Jumps to just before a turn's decision, and stops.
    pub fn seek_before(&mut self, turn: usize) {
        self.goal = self.turns[turn - 1].0;
        (self.playhead, self.is_poised) = (self.goal as f64, true);
    }

    /// Shows the rest of this turn, or the next. Asking again before that is over skips ahead.
    pub fn step_forward(&mut self) {
        if self.playhead != self.goal as f64 {
            self.seek(self.current_turn());
        }
        let over = self.turns.partition_point(|&(at, _)| at < self.goal);
        self.head_for(self.end_of_turn(over + 1));
    }

    pub fn step_back(&mut self) {
        self.playhead = self.playhead.min(self.goal as f64);
        self.head_for(self.end_of_turn(self.current_turn().saturating_sub(1)));
    }

    /// Returns the seconds that are left over once the goal is reached.
    pub fn tick(&mut self, seconds: f32) -> f32 {
        let mut left = f64::from(seconds);
        while left > 0.0 && self.playhead != self.goal as f64 {
            let forwards = self.playhead < self.goal as f64;
            let at = if forwards {
                self.playhead.floor()
            } else {
                self.playhead.ceil() - 1.0
            };
            let length = f64::from(
                self.game
                    .seconds(&self.states[at as usize], self.moves[at as usize]),
            );
            let (boundary, length) = if forwards {
                (at + 1.0, length)
            } else {
                (at, length / REWIND_SPEED)
            };
            let needed = (boundary - self.playhead).abs() * length;
            self.playhead = if needed <= left {
                boundary
            } else {
                self.playhead + (boundary - self.playhead) * left / needed
            };
            left -= needed;
        }
        left.max(0.0) as f32
    }

    /// The state that the finished moves have led to.
    pub fn shown_state(&self) -> &G::State {
        &self.states[self.playhead as usize]
    }

    /// A move that has just finished stays in view, with its dice, until the next begins.
    pub fn shot(&self) -> Shot<G> {
        let at = (self.playhead.ceil() as usize).saturating_sub(1);
        let action =
            (self.playhead > 0.0).then(|| (self.moves[at], (self.playhead - at as f64) as f32));
        Shot::of(self.states[at].clone(), action)
    }

    /// The result once it is on the board, or anything remarkable about the move in view.
    pub fn announcement(&self) -> Option<String> {
        if let Turn::Over(points) = self.game.turn(self.shown_state()) {
            return Some(self.game.verdict(self.shown_state(), points));
        }
        let Shot { state, action, .. } = self.shot();
        self.game.announcement(&state, action?.0)
    }
}
