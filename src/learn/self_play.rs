//! A wave of games in which the network plays both sides, in lock step.

use std::sync::Arc;

use super::learner::{Ply, Transition, Wave};
use super::{LearnerConfig, Targets, td};
use crate::Stream;
use crate::game::{Encoder, Game, Side, Turn};
use crate::net::{Appraisal, Evaluator, Head, Outputs};
use crate::play::{AlphaBeta, LuckMeter};

/// A game that is still going.
struct Board<G: Game> {
    number: usize,
    state: G::State,
    dice: Stream,
    decisions: u32,
    mover: Side,
    moves: Vec<G::Move>,
    /// The move to make whatever the network says, if it is time to explore.
    detour: Option<usize>,
    /// Which of the appraisal's decisions this is. `None` for a move that needs no appraisal.
    appraised: Option<usize>,
    /// What has happened since the last move.
    transition: Transition,
}

impl<G: Game> Board<G> {
    #[inline]
    fn consider_exploring(&mut self, config: &LearnerConfig) {
        self.decisions += 1;
        let is_due = self.decisions <= config.random_opening
            || (config.exploration > 0.0 && self.dice.fraction() < config.exploration);
        self.detour = is_due.then(|| self.dice.below(self.moves.len()));
    }

    /// Has the previous position learn from `wanted`, though the next one is worth `actual`.
    fn correct(&mut self, wanted: &Outputs, actual: &Outputs) {
        let (so_far, change) = (self.transition.correction, td::td_error(actual, wanted));
        self.transition.correction = std::array::from_fn(|k| so_far[k] + change[k]);
    }
}

/// What all the games share.
struct Player<G: Game> {
    game: G,
    encoder: Arc<dyn Encoder<G>>,
    config: LearnerConfig,
    with_values: bool,
    chances: Vec<(G::Move, u32)>,
    appraisal: Appraisal,
    meter: LuckMeter<G>,
    ply: Ply,
}

pub(super) struct SelfPlay<G: Game> {
    player: Player<G>,
    boards: Vec<Board<G>>,
    games: usize,
    /// Decisions made in this wave, forced ones included.
    pub plies: u64,
}

impl<G: Game> SelfPlay<G> {
    pub fn new(
        game: &G,
        encoder: Arc<dyn Encoder<G>>,
        head: Head,
        config: &LearnerConfig,
        with_values: bool,
    ) -> Self {
        let player = Player {
            game: game.clone(),
            encoder,
            config: config.clone(),
            with_values,
            chances: Vec::new(),
            appraisal: Appraisal::new(head),
            meter: LuckMeter::new(head),
            ply: Ply::default(),
        };
        Self { player, boards: Vec::new(), games: 0, plies: 0 }
    }

    /// Sets the share of moves that are made at random from now on.
    pub fn explore(&mut self, share: f64) {
        self.player.config.exploration = share;
    }

    /// Starts one game for each stream of dice.
    pub fn begin_wave(&mut self, dice: impl Iterator<Item = Stream>) {
        let board = |(number, dice)| Board {
            number,
            state: self.player.game.start(),
            dice,
            decisions: 0,
            mover: Side::First,
            moves: Vec::new(),
            detour: None,
            appraised: None,
            transition: Transition::default(),
        };
        self.boards.clear();
        self.boards.extend(dice.enumerate().map(board));
        (self.games, self.plies) = (self.boards.len(), 0);
    }
}

impl<G: Game> Wave for SelfPlay<G> {
    fn games(&self) -> usize {
        self.games
    }

    fn next_ply(&mut self, net: &mut dyn Evaluator) -> Option<&Ply> {
        let Self { player, boards, .. } = self;
        if boards.is_empty() {
            return None;
        }
        player.ply.clear();
        player.appraisal.clear();
        boards.retain_mut(|board| player.reach_decision(board, net));
        self.plies += boards.len() as u64;
        if player.config.targets == Targets::Leaf {
            boards.retain_mut(|board| player.move_by_search(board, net));
        } else {
            if !player.appraisal.is_empty() {
                net.choose(&mut player.appraisal);
            }
            boards.retain_mut(|board| player.move_by_appraisal(board));
        }
        Some(&player.ply)
    }
}

/// Each method returns whether the board's game goes on.
impl<G: Game> Player<G> {
    /// Rolls the dice and lists the moves.
    fn reach_decision(&mut self, board: &mut Board<G>, net: &mut dyn Evaluator) -> bool {
        let Self { game, encoder, config, appraisal, .. } = self;
        loop {
            match game.turn(&board.state) {
                Turn::Chance(_) => {
                    let event = game.draw_chance(&board.state, &mut board.dice, &mut self.chances);
                    if config.targets == Targets::Averaged {
                        let luck = self.meter.luck((game, &**encoder), net, &board.state, event);
                        board.correct(&Outputs::default(), &luck);
                    }
                    game.apply(&mut board.state, event);
                }
                Turn::Decide(mover) => {
                    game.moves(&board.state, &mut board.moves);
                    let is_needed =
                        config.targets != Targets::Leaf && (self.with_values || board.moves.len() > 1);
                    board.mover = mover;
                    board.consider_exploring(config);
                    board.appraised = is_needed
                        .then(|| appraisal.add((game, &**encoder), &board.state, &board.moves, board.detour));
                    return true;
                }
                Turn::Over(_) => return self.report(board, None, None),
            }
        }
    }

    fn move_by_appraisal(&mut self, board: &mut Board<G>) -> bool {
        let (appraisal, mut chosen) = (&self.appraisal, 0);
        if let Some(decision) = board.appraised {
            let best = appraisal.best(decision);
            chosen = board.detour.unwrap_or(best);
            if chosen != best {
                board.correct(&appraisal.value(decision, best), &appraisal.value(decision, chosen));
                board.transition.is_cut = true;
            }
        }
        self.game.apply(&mut board.state, board.moves[chosen]);
        let value =
            board.appraised.filter(|_| self.with_values).map(|decision| appraisal.value(decision, chosen));
        self.report(board, None, value)
    }

    /// TD-Leaf, after Baxter, Tridgell and Weaver: the learner is shown the leaf of the best line.
    fn move_by_search(&mut self, board: &mut Board<G>, net: &mut dyn Evaluator) -> bool {
        let Self { game, appraisal, config, .. } = self;
        let rules = (&*game, &*self.encoder);
        let judge = &mut |state: &G::State, moves: &[G::Move]| {
            appraisal.of_moves(rules, net, state, moves);
            Ok(appraisal.scores())
        };
        let (best, line) = (AlphaBeta { game, judge, side: board.mover })
            .best(&board.state, &board.moves, config.look_ahead)
            .expect("a network always has an opinion");
        let detour = board.detour.filter(|&index| index != best);
        game.apply(&mut board.state, board.moves[detour.unwrap_or(best)]);

        let leaf_value = appraisal.of_state(rules, net, &line.leaf);
        let goes_on = |state| game.turn(state).result().is_none();
        if detour.is_none() && goes_on(&line.leaf) {
            return self.report(board, Some(&line.leaf), Some(leaf_value));
        }
        // A finished game has no gradient and a random move no leaf, so the position after the move stands in.
        let value = appraisal.of_state(rules, net, &board.state);
        board.correct(&leaf_value, &value);
        board.transition.is_cut = true;
        self.report(board, None, Some(value))
    }

    /// Adds the board's position to the ply, or `stand_in` if there is one.
    #[inline]
    fn report(&mut self, board: &mut Board<G>, stand_in: Option<&G::State>, value: Option<Outputs>) -> bool {
        let Self { game, encoder, ply, .. } = self;
        let transition = std::mem::take(&mut board.transition);
        if let Turn::Over(points) = game.turn(&board.state) {
            ply.endings.push((board.number, transition, self.appraisal.head.targets(points)));
            return false;
        }
        let position = stand_in.unwrap_or(&board.state);
        ply.games.push(board.number);
        ply.transitions.push(transition);
        ply.positions.push(|inputs| encoder.encode(game, position, inputs));
        ply.viewpoints.push(encoder.viewpoint(game, position));
        ply.values.extend(value);
        true
    }
}
