//! A batch of games in which the network plays both sides, in lock step.

mod board;
mod mover;
mod ply;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub(super) use board::Board;
use mover::Mover;
pub(super) use ply::{Ending, Games, Ply, Transition, Values};
use tdlab_core::game::{Encoder, Game};
use tdlab_core::{Stream, stop};
use tdlab_net::{Evaluator, Head, Network, Vector};

use super::pruner::Pruning;
use super::{LearnerConfig, Targets};

/// Most batches end well within this, and are then not lost to a signal.
const TIME_TO_END_AFTER_A_SIGNAL: Duration = Duration::from_millis(500);

pub(super) struct SelfPlay<G: Game> {
    mover: Mover<G>,
    boards: Vec<Board<G>>,
    games: usize,
    /// Decisions made in this batch, forced ones included.
    pub plies: u64,
    /// For timing alone: when the games still going are called drawn.
    pub deadline: Option<Instant>,
    /// Whether a signal has had them called drawn. What was learnt from them must then be thrown away.
    pub is_abandoned: bool,
}

impl<G: Game> SelfPlay<G> {
    pub fn new(
        game: &G,
        encoder: Arc<dyn Encoder<G>>,
        head: Head,
        config: &LearnerConfig,
        values: Values,
    ) -> Self {
        Self {
            mover: Mover::new(game, encoder, head, config, values),
            boards: Vec::new(),
            games: 0,
            plies: 0,
            deadline: None,
            is_abandoned: false,
        }
    }

    /// Sets the share of moves that are made at random from now on.
    pub fn explore(&mut self, share: f64) {
        self.mover.config.exploration = share;
    }

    /// Has the pruning network, with these weights, shortlist the plays by which luck is measured from now on.
    pub fn use_pruner(&mut self, pruner: &Network, weights: Arc<Vector>) {
        let length = self.mover.config.shortlist;
        self.mover
            .pruning
            .get_or_insert_with(|| Pruning::new(pruner, length))
            .weights = weights;
    }

    /// Has the pruning network learn from the plays that it has listed since this was last called.
    pub fn teach_pruner(&mut self, pruner: &mut Network) {
        if let Some(pruning) = &mut self.mover.pruning {
            pruning.teach(pruner);
        }
    }

    /// Starts one game for each stream of dice.
    pub fn begin(&mut self, dice: impl Iterator<Item = Stream>) {
        self.boards.clear();
        self.boards.extend(
            dice.enumerate()
                .map(|(number, dice)| Board::new(&self.mover.game, number, dice)),
        );
        self.games = self.boards.len();
        self.plies = 0;
    }
}

impl<G: Game> Games for SelfPlay<G> {
    fn games(&self) -> usize {
        self.games
    }

    fn next_ply(&mut self, net: &mut Evaluator, ply: &mut Ply) -> bool {
        let Self { mover, boards, .. } = self;
        if boards.is_empty() {
            return false;
        }
        ply.clear();
        // The clock is slow beside a ply of a single game, so it is read at every 64th.
        let is_time_to_look = boards.len() > 1 || self.plies % 64 == 63;
        self.is_abandoned = stop::has_waited(TIME_TO_END_AFTER_A_SIGNAL);
        let is_late = |deadline| is_time_to_look && self.plies > 0 && Instant::now() > deadline;
        if self.is_abandoned || self.deadline.is_some_and(is_late) {
            let result = mover.move_values.head.targets(0);
            let drawn = |board: Board<G>| Ending {
                game: board.number,
                transition: board.transition,
                result,
            };
            ply.endings.extend(boards.drain(..).map(drawn));
            return true;
        }
        mover.move_values.clear();
        boards.retain_mut(|board| mover.reach_decision(board, net, ply));
        self.plies += boards.len() as u64;
        if mover.config.targets == Targets::Leaf {
            boards.retain_mut(|board| mover.move_by_search(board, net, ply));
        } else {
            mover.value_moves(net);
            boards.retain_mut(|board| mover.make_best_move(board, ply));
        }
        true
    }
}
