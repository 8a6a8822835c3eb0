//! A wave of games in which the network plays both sides, in lock step.

use std::sync::Arc;

use super::learner::Ply;
use crate::Stream;
use crate::game::{Encoder, Game, Side, Turn, draw};
use crate::net::{Engine, Head};
use crate::play::Appraisal;

/// A game that is still going.
struct Board<G: Game> {
    number: usize,
    state: G::State,
    dice: Stream,
    moves: Vec<G::Move>,
    /// Who is to choose, and which of the appraisal's decisions that is. `None` for a move that needs no appraisal.
    choice: Option<(Side, usize)>,
}

pub(super) struct SelfPlay<G: Game> {
    game: G,
    encoder: Arc<dyn Encoder<G>>,
    head: Head,
    with_values: bool,
    boards: Vec<Board<G>>,
    chances: Vec<(G::Move, u32)>,
    appraisal: Appraisal,
    ply: Ply,
    /// Decisions made so far, forced ones included.
    pub plies: u64,
}

impl<G: Game> SelfPlay<G> {
    pub fn new(game: &G, encoder: Arc<dyn Encoder<G>>, head: Head, with_values: bool) -> Self {
        Self {
            game: game.clone(),
            encoder,
            head,
            with_values,
            boards: Vec::new(),
            chances: Vec::new(),
            appraisal: Appraisal::new(head),
            ply: Ply::default(),
            plies: 0,
        }
    }

    /// Starts one game for each stream of dice.
    pub fn begin_wave(&mut self, dice: impl Iterator<Item = Stream>) {
        let board = |(number, dice)| Board {
            number,
            state: self.game.start(),
            dice,
            moves: Vec::new(),
            choice: None,
        };
        self.boards.clear();
        self.boards.extend(dice.enumerate().map(board));
    }

    /// Makes the best move in every game that is still going; `None` once all have ended.
    pub fn next_ply(&mut self, engine: &mut dyn Engine) -> Option<&Ply> {
        if self.boards.is_empty() {
            return None;
        }
        self.ply.clear();
        self.list_moves();
        if self.appraisal.candidates.decisions() > 0 {
            self.appraisal.evaluate(engine);
        }
        self.make_moves();
        Some(&self.ply)
    }

    fn list_moves(&mut self) {
        let Self { game, ply, chances, appraisal: Appraisal { candidates, .. }, .. } = self;
        candidates.clear();
        self.boards.retain_mut(|board| {
            loop {
                match game.turn(&board.state) {
                    Turn::Chance(_) => {
                        game.chances(&board.state, chances);
                        game.apply(&mut board.state, draw(chances, &mut board.dice));
                    }
                    Turn::Decide(mover) => {
                        game.moves(&board.state, &mut board.moves);
                        board.choice = (self.with_values || board.moves.len() > 1).then(|| {
                            self.encoder.encode_moves(game, &board.state, &board.moves, candidates);
                            (mover, candidates.decisions() - 1)
                        });
                        return true;
                    }
                    Turn::Over(points) => {
                        ply.endings.push((board.number, self.head.targets(points)));
                        return false;
                    }
                }
            }
        });
    }

    fn make_moves(&mut self) {
        let Self { game, ply, appraisal, .. } = self;
        self.plies += self.boards.len() as u64;
        self.boards.retain_mut(|board| {
            let (mut index, mut value) = (0, None);
            if let Some((mover, decision)) = board.choice {
                let candidates = appraisal.candidates.of(decision);
                let best = appraisal.best(candidates.clone(), mover);
                (index, value) = (best - candidates.start, self.with_values.then(|| appraisal.value(best)));
            }
            game.apply(&mut board.state, board.moves[index]);
            if let Turn::Over(points) = game.turn(&board.state) {
                ply.endings.push((board.number, self.head.targets(points)));
                return false;
            }
            ply.games.push(board.number);
            ply.positions.push(|inputs| self.encoder.encode(game, &board.state, inputs));
            ply.viewpoints.push(self.encoder.viewpoint(game, &board.state));
            ply.values.extend(value);
            true
        });
    }
}
