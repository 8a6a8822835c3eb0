//! A game's moves and states, and the place in them that is shown.

use tdlab_core::game::{Chance, Side, Turn, listed};

use super::Playhead;
use crate::scene::{Shot, Viewable};

pub struct Timeline<G: Viewable> {
    pub game: G,
    moves: Vec<G::Move>,
    /// The state before each move, and the last.
    states: Vec<G::State>,
    pub head: Playhead,
    pub offers: Vec<Offer>,
}

/// A move that a side has made before chance could act, such as a double. It belongs to the turn
/// that follows.
pub struct Offer {
    pub turn: usize,
    pub side: Side,
    pub caption: String,
}

/// How the sides stand on the board.
pub struct Standings {
    pub sides: [&'static str; 2],
    pub texts: [String; 2],
    /// Of any series.
    pub score: Option<String>,
    pub active: Option<Side>,
}

impl<G: Viewable> Timeline<G> {
    pub fn new(game: &G, start: G::State, moves: &[G::Move]) -> Self {
        let mut timeline = Self {
            game: game.clone(),
            moves: Vec::new(),
            states: vec![start],
            head: Playhead::default(),
            offers: Vec::new(),
        };
        for &mv in moves {
            timeline.push(mv);
        }
        timeline
    }

    /// Starts another game.
    pub fn restart(&mut self) {
        *self = Self::new(&self.game, self.game.start(), &[]);
    }

    pub fn push(&mut self, mv: G::Move) {
        let state = &self.states[self.moves.len()];
        let decider = match self.game.turn(state) {
            Turn::Decide(side) => Some(side),
            Turn::Chance(side) if !listed(&self.game, state).contains(&mv) => {
                let (turn, caption) = (self.head.turns() + 1, self.game.caption(state, mv));
                self.offers.push(Offer {
                    turn,
                    side,
                    caption,
                });
                None
            }
            Turn::Chance(_) | Turn::Over(_) => None,
        };
        let (seconds, next) = (self.game.seconds(state, mv), self.game.after(state, mv));
        self.head.push(seconds, decider);
        self.states.push(next);
        self.moves.push(mv);
    }

    /// Keeps only the first moves, and shows where they lead.
    pub fn truncate(&mut self, kept: usize) {
        *self = Self::new(&self.game, self.states[0].clone(), &self.moves[..kept]);
        self.head.seek(usize::MAX);
    }

    /// Puts `rest` in place of all but the first `kept` moves, unless some of those have been shown
    /// by now.
    pub fn branch(&mut self, kept: usize, rest: &[G::Move]) -> bool {
        let place = self.head.place;
        let is_in_time = place <= kept as f64;
        if is_in_time {
            let moves = [&self.moves[..kept], rest].concat();
            *self = Self::new(&self.game, self.states[0].clone(), &moves);
            self.head.place = place;
            self.head.play();
        }
        is_in_time
    }

    pub fn moves(&self) -> &[G::Move] {
        &self.moves
    }

    /// The moves and events after the first `known`, in the game's notation.
    pub fn written_from(&self, known: usize) -> Vec<String> {
        let write = |at: usize| self.game.write_move(&self.states[at], self.moves[at]);
        (known..self.moves.len()).map(write).collect()
    }

    pub fn state_after(&self, moves: usize) -> &G::State {
        &self.states[moves]
    }

    pub fn last_state(&self) -> &G::State {
        self.state_after(self.moves.len())
    }

    /// The state that the finished moves have led to.
    pub fn shown_state(&self) -> &G::State {
        self.state_after(self.head.place as usize)
    }

    /// Turn `number`, from 1: in what state a side decided, and what.
    pub fn turn(&self, number: usize) -> (&G::State, G::Move) {
        let (at, _) = self.head.decision(number);
        (&self.states[at], self.moves[at])
    }

    /// By its place among those that a turn had.
    pub fn legal_move(&self, turn: usize, index: usize) -> G::Move {
        let mut moves = Vec::new();
        self.game.moves(self.turn(turn).0, &mut moves);
        moves[index]
    }

    pub fn caption(&self, number: usize) -> String {
        let (state, mv) = self.turn(number);
        let (at, _) = self.head.decision(number);
        self.events_before(at) + &self.game.caption(state, mv)
    }

    /// Such as `(3) `: what chance has done just before a move, if the game does not show it.
    pub fn events_before(&self, end: usize) -> String {
        let is_event = |&at: &usize| matches!(self.game.turn(&self.states[at]), Turn::Chance(_));
        let first = (0..end).rev().take_while(is_event).last();
        let Some(first) = first.filter(|_| !G::SHOWS_CHANCE) else {
            return String::new();
        };
        let write = |at: usize| self.game.write_move(&self.states[at], self.moves[at]);
        format!("({}) ", Vec::from_iter((first..end).map(write)).join(", "))
    }

    /// A move that has just finished stays in view, with its dice, until the next begins.
    pub fn shot(&self) -> Shot<G> {
        let place = self.head.place;
        let at = (place.ceil() as usize).saturating_sub(1);
        let action = (place > 0.0).then(|| (self.moves[at], (place - at as f64) as f32));
        Shot::of(self.states[at].clone(), action)
    }

    /// The active side is the one whose turn it is in `in_view`. An opening roll is nobody's.
    pub fn standings(&self, in_view: &G::State) -> Standings {
        let has_begun =
            self.head.current_turn() > 0 || self.game.facts().chance != Chance::Throughout;
        Standings {
            sides: self.game.facts().sides,
            texts: Side::BOTH.map(|side| self.game.standing(self.shown_state(), side)),
            score: self.game.score(self.shown_state()),
            active: self.game.turn(in_view).side().filter(|_| has_begun),
        }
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
