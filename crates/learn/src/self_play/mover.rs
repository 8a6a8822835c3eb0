//! Rolling the dice and choosing the moves of self-play.

use std::sync::Arc;

use tdlab_core::game::{Encoder, Game, Turn, drop_stalling_moves, list_moves};
use tdlab_net::{Evaluator, Head, MoveValues, Outputs};
use tdlab_play::{AlphaBeta, LuckMeter};

use super::board::Board;
use super::pruning::Pruning;
use super::setup::Setup;
use super::{Ply, Values};
use crate::{LearnerConfig, Targets};

/// Makes the moves on every board of a batch. Each method that takes a board returns whether its
/// game goes on.
pub struct Mover<G: Game> {
    pub game: G,
    pub config: LearnerConfig,
    pub move_values: MoveValues,
    pub pruning: Option<Pruning>,
    pub setup: Setup<G>,
    /// Its decisions in this batch.
    pub opponents_plies: u64,
    encoder: Arc<dyn Encoder<G>>,
    values: Values,
    chances: Vec<(G::Move, u32)>,
    meter: LuckMeter<G>,
}

impl<G: Game> Mover<G> {
    pub fn new(
        game: &G,
        encoder: Arc<dyn Encoder<G>>,
        setup: Setup<G>,
        head: Head,
        config: &LearnerConfig,
        values: Values,
    ) -> Self {
        let mut move_values = MoveValues::new(head);
        move_values.needs_every_value = config.temperature > 0.0;
        Self {
            game: game.clone(),
            config: config.clone(),
            move_values,
            pruning: None,
            setup,
            opponents_plies: 0,
            encoder,
            values,
            chances: Vec::new(),
            meter: LuckMeter::new(head),
        }
    }

    /// Rolls the dice, lists the moves, and adds them to `move_values` if they need values. An
    /// opponent's moves happen on the way, as the dice do.
    pub fn reach_decision(
        &mut self,
        board: &mut Board<G>,
        net: &mut Evaluator,
        ply: &mut Ply,
    ) -> bool {
        let (game, encoder, config) = (&self.game, &*self.encoder, &self.config);
        loop {
            board.length += 1;
            match game.turn(&board.state) {
                Turn::Over(_) => return self.add_to_ply(board, None, None, ply),
                _ if board.length > G::LONGEST_GAME => {
                    let draw = self.move_values.head.targets(0);
                    ply.add_ending(board.number, board.transition, draw);
                    return false;
                }
                Turn::Chance(_) => {
                    let event = game.draw_chance(&board.state, &mut board.dice, &mut self.chances);
                    if config.targets == Targets::Averaged {
                        let choose = |rolls: &mut MoveValues| match &mut self.pruning {
                            Some(pruning) => pruning.choose(net, rolls),
                            None => net.choose(rolls),
                        };
                        let luck = self.meter.luck(game, encoder, choose, &board.state, event);
                        board.transition.shift_target(&Outputs::default(), &luck);
                    }
                    game.apply(&mut board.state, event);
                }
                Turn::Decide(mover) => {
                    list_moves(game, &board.state, &mut board.moves);
                    board.decisions += 1;
                    if board.opponents_side == Some(mover) {
                        let reply = self.setup.opponents_move(board);
                        game.apply(&mut board.state, reply);
                        self.opponents_plies += 1;
                        continue;
                    }
                    drop_stalling_moves(game, &board.state, &mut board.moves);
                    board.mover = mover;
                    board.consider_exploring(config);
                    let is_needed = config.targets != Targets::Leaf
                        && (self.values == Values::AfterEveryMove || board.moves.len() > 1);
                    board.decision = is_needed.then(|| {
                        let (state, exploratory) = (&board.state, board.exploratory_move);
                        self.move_values
                            .add(game, encoder, state, &board.moves, exploratory)
                    });
                    return true;
                }
            }
        }
    }

    /// Makes the move that the network has found best, unless it is time to explore.
    pub fn make_best_move(&mut self, board: &mut Board<G>, ply: &mut Ply) -> bool {
        let (mut chosen, mut value) = (0, None);
        if let Some(decision) = board.decision {
            let value_of = |index| self.move_values.value(decision, index);
            let best = self.move_values.best(decision);
            chosen = match (board.exploratory_move, self.config.temperature) {
                (Some(random), _) => random,
                (None, 0.0) => best,
                (None, temperature) => {
                    self.move_values
                        .draw(decision, temperature, &mut board.dice)
                }
            };
            if chosen != best {
                let transition = &mut board.transition;
                transition.shift_target(&value_of(best), &value_of(chosen));
                transition.is_cut = true;
            }
            value = (self.values == Values::AfterEveryMove).then(|| value_of(chosen));
        }
        self.game.apply(&mut board.state, board.moves[chosen]);
        self.add_to_ply(board, None, value, ply)
    }

    /// TD-Leaf, after Baxter, Tridgell and Weaver: the learner is shown the leaf of the best line.
    pub fn move_by_search(
        &mut self,
        board: &mut Board<G>,
        net: &mut Evaluator,
        ply: &mut Ply,
    ) -> bool {
        let (game, encoder, move_values) = (&self.game, &self.encoder, &mut self.move_values);
        let judge = &mut |state: &G::State, moves: &[G::Move]| {
            move_values.of_moves(game, &**encoder, net, state, moves);
            Ok(move_values.scores())
        };
        let (best, line) = AlphaBeta::new(game, judge, board.mover)
            .best(&board.state, &board.moves, self.config.look_ahead)
            .expect("a network always has an opinion");
        let chosen = board.exploratory_move.unwrap_or(best);
        game.apply(&mut board.state, board.moves[chosen]);

        let leaf_value = move_values.of_state(game, &**encoder, net, &line.leaf);
        if chosen == best && game.turn(&line.leaf).result().is_none() {
            return self.add_to_ply(board, Some(&line.leaf), Some(leaf_value), ply);
        }
        // A finished game has no gradient and a random move no leaf, so the position after the move
        // stands in.
        let value = move_values.of_state(game, &**encoder, net, &board.state);
        board.transition.shift_target(&leaf_value, &value);
        board.transition.is_cut = true;
        self.add_to_ply(board, None, Some(value), ply)
    }

    /// Adds the board's position to the ply, or `stand_in` if there is one.
    #[inline]
    fn add_to_ply(
        &self,
        board: &mut Board<G>,
        stand_in: Option<&G::State>,
        value: Option<Outputs>,
        ply: &mut Ply,
    ) -> bool {
        let Self { game, encoder, .. } = self;
        let transition = std::mem::take(&mut board.transition);
        if let Turn::Over(points) = game.turn(&board.state) {
            let result = self.move_values.head.targets(points);
            ply.add_ending(board.number, transition, result);
            return false;
        }
        let position = stand_in.unwrap_or(&board.state);
        ply.games.push(board.number);
        ply.transitions.push(transition);
        ply.positions
            .push(|inputs| encoder.encode(game, position, inputs));
        ply.viewpoints.push(encoder.viewpoint(game, position));
        ply.values.extend(value);
        true
    }
}
