//! The games of self-play: what the loop asks of them, for a game of any type.

use std::time::{Duration, Instant};

use tdlab_core::game::Game;
use tdlab_core::{Stream, stop};
use tdlab_net::{Evaluator, MoveValues};

use super::board::Board;
use super::main_loop::Games;
use super::mover::Mover;
use super::ply::Ply;
use super::pruning::Pruning;
use crate::config::Targets;

/// Most batches end well within this, and are then not lost to a stop.
const TIME_TO_END_AFTER_A_STOP: Duration = Duration::from_millis(500);
/// The clock is slow beside a ply of a single game, so it is read once in so many.
const PLIES_BETWEEN_LOOKS_AT_THE_CLOCK: u64 = 64;

type Dice<'a> = &'a mut dyn Iterator<Item = Stream>;

/// A [`LockStep`] with its game's type erased.
pub trait SelfPlay: Games {
    /// Starts one game for each stream of dice. The `deadline` is for timing alone: games that
    /// outlast it are called drawn.
    fn begin(&mut self, dice: Dice, exploration: f64, deadline: Option<Instant>);

    /// Decisions made since then, with forced ones and an opponent's.
    fn plies(&self) -> u64;

    /// Whether a stop has had the games called drawn. What was learnt from them must be thrown
    /// away.
    fn is_abandoned(&self) -> bool;

    /// What shortlists the plays by which luck is measured, if anything does.
    fn pruning(&mut self) -> &mut Option<Pruning>;
}

pub struct LockStep<G: Game> {
    mover: Mover<G>,
    /// Of the games that are still going.
    boards: Vec<Board<G>>,
    count: usize,
    plies: u64,
    deadline: Option<Instant>,
    is_abandoned: bool,
}

impl<G: Game> LockStep<G> {
    pub fn new(mover: Mover<G>) -> Self {
        Self {
            mover,
            boards: Vec::new(),
            count: 0,
            plies: 0,
            deadline: None,
            is_abandoned: false,
        }
    }

    fn is_late(&self) -> bool {
        let Some(deadline) = self.deadline else {
            return false;
        };
        let is_time_to_look = self.boards.len() > 1
            || (self.plies + 1).is_multiple_of(PLIES_BETWEEN_LOOKS_AT_THE_CLOCK);
        is_time_to_look && self.plies > 0 && Instant::now() > deadline
    }

    fn call_all_drawn(&mut self, ply: &mut Ply) {
        let result = self.mover.move_values.head.targets(0);
        for board in self.boards.drain(..) {
            ply.add_ending(board.number, board.transition, result);
        }
    }
}

impl<G: Game> Games for LockStep<G> {
    fn count(&self) -> usize {
        self.count
    }

    fn are_over(&self) -> bool {
        self.boards.is_empty()
    }

    fn roll_and_list_moves(&mut self, network: &mut Evaluator, ply: &mut Ply) -> &mut MoveValues {
        self.is_abandoned = stop::has_waited(TIME_TO_END_AFTER_A_STOP);
        if self.is_abandoned || self.is_late() {
            self.call_all_drawn(ply);
        }
        let Self { mover, boards, .. } = self;
        mover.move_values.clear();
        boards.retain_mut(|board| mover.reach_decision(board, network, ply));
        self.plies += boards.len() as u64;
        &mut mover.move_values
    }

    fn make_moves(&mut self, network: &mut Evaluator, ply: &mut Ply) {
        let Self { mover, boards, .. } = self;
        if mover.config.targets == Targets::Leaf {
            boards.retain_mut(|board| mover.move_by_search(board, network, ply));
        } else {
            boards.retain_mut(|board| mover.make_best_move(board, ply));
        }
    }
}

impl<G: Game> SelfPlay for LockStep<G> {
    fn begin(&mut self, dice: Dice, exploration: f64, deadline: Option<Instant>) {
        self.boards.clear();
        let Mover {
            game,
            config,
            setup,
            ..
        } = &self.mover;
        for (number, dice) in dice.enumerate() {
            let mut board = Board::new(game, number, dice, config);
            setup.prepare(game, &mut board);
            self.boards.push(board);
        }
        self.count = self.boards.len();
        self.plies = 0;
        self.mover.opponents_plies = 0;
        self.deadline = deadline;
        self.mover.config.exploration = exploration;
    }

    fn plies(&self) -> u64 {
        self.plies + self.mover.opponents_plies
    }

    fn is_abandoned(&self) -> bool {
        self.is_abandoned
    }

    fn pruning(&mut self) -> &mut Option<Pruning> {
        &mut self.mover.pruning
    }
}
