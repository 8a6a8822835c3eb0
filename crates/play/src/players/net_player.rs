//! A trained network as a player.

use std::sync::Arc;

use tdlab_core::game::{Best, Decision, Encoder, Game, Oracle, OwnedOracle, Player, Turn};
use tdlab_core::{Result, Stream, fault};
use tdlab_net::{Checkpoint, Head, MoveValues, Network, Outputs};

use super::choosing::without_stalling;
use crate::luck::{Luck, LuckMeter};

/// Plays the move whose resulting position a network likes best. Its scores are expected points.
///
/// It always runs on the processor, so that a checkpoint's strength does not depend on where it was
/// trained.
#[derive(Clone)]
pub struct NetPlayer<G: Game> {
    game: G,
    encoder: Arc<dyn Encoder<G>>,
    network: Network,
    move_values: MoveValues,
    meter: LuckMeter<G>,
    uses_tables: bool,
}

impl<G: Game> NetPlayer<G> {
    /// A player with a copy of the checkpoint's weights.
    pub fn new(game: &G, checkpoint: &Checkpoint<G>) -> Self {
        Self {
            game: game.clone(),
            encoder: checkpoint.encoder.clone(),
            network: Network::for_play(&checkpoint.saved.weights),
            move_values: MoveValues::new(checkpoint.config().outputs),
            meter: LuckMeter::new(checkpoint.config().outputs),
            uses_tables: false,
        }
    }

    /// The points that the network expects for `First`, in a state that a move has led to.
    pub fn expected_points(&mut self, state: &G::State) -> Result<f32> {
        let outputs = fault::catch(|| Ok(self.outputs(state)))?;
        Ok(self.head().points(&outputs))
    }

    /// Has it prefer the game's endgame tables to the network.
    pub(crate) fn with_tables(mut self) -> Self {
        self.uses_tables = true;
        self
    }

    fn looked_up(&self, state: &G::State) -> Option<Outputs> {
        if !self.uses_tables {
            return None;
        }
        let chance = self.game.known_chance(state)?;
        let (won, lost) = (self.head().targets(1), self.head().targets(-1));
        let mix = |k: usize| chance * won[k] + (1.0 - chance) * lost[k];
        Some(std::array::from_fn(mix))
    }

    /// Evaluates the moves, and gives the best.
    fn value_moves(&mut self, state: &G::State, moves: &[G::Move]) -> usize {
        let (game, encoder, values) = (&self.game, &*self.encoder, &mut self.move_values);
        let best = values.of_moves(game, encoder, &mut self.network.evaluator(), state, moves);
        if !self.looks_up(state) {
            return best;
        }
        let look_up = |&mv| self.looked_up(&self.game.after(state, mv));
        let known: Vec<_> = moves.iter().map(look_up).collect();
        self.move_values.overrule(|index| known[index])
    }

    #[doc(hidden)]
    pub fn head(&self) -> Head {
        self.move_values.head
    }

    /// Whether it has the five outputs of an [`Oracle`].
    #[doc(hidden)]
    pub fn has_five_outputs(&self) -> bool {
        self.head() == Head::Points
    }

    /// `First`'s luck in a move or event, in [`Game::points`]. Decisions have none.
    #[doc(hidden)]
    pub fn luck(&mut self, state: &G::State, happened: G::Move) -> Luck {
        if !matches!(self.game.turn(state), Turn::Chance(_)) {
            return Luck::default();
        }
        let choose = |rolls: &mut MoveValues| self.network.evaluator().choose(rolls);
        let (game, encoder) = (&self.game, &*self.encoder);
        let luck = self.meter.luck(game, encoder, choose, state, happened);
        let lucky = self.head().estimate(&luck);
        let plain = self.head().estimate(&Outputs::default());
        let stake = self.game.points(state, 1) as f32;
        Luck {
            wins: f64::from(lucky.win - plain.win),
            points: f64::from((lucky.points - plain.points) * stake),
        }
    }
}

impl<G: Game> Oracle<G> for NetPlayer<G> {
    fn outputs(&mut self, state: &G::State) -> Outputs {
        if let Some(known) = self.looked_up(state) {
            return known;
        }
        let (game, encoder, values) = (&self.game, &*self.encoder, &mut self.move_values);
        values.of_state(game, encoder, &mut self.network.evaluator(), state)
    }

    fn best(&mut self, state: &G::State, moves: &[G::Move]) -> (G::Move, Outputs) {
        let best = self.value_moves(state, moves);
        (moves[best], self.move_values.value(0, best))
    }

    fn outputs_after(&mut self, state: &G::State, moves: &[G::Move]) -> Vec<Outputs> {
        self.value_moves(state, moves);
        let outputs = |index| self.move_values.value(0, index);
        (0..moves.len()).map(outputs).collect()
    }
}

impl<G: Game> OwnedOracle<G> for NetPlayer<G> {
    fn fork(&self) -> Box<dyn OwnedOracle<G>> {
        Box::new(self.clone())
    }
}

impl<G: Game> Player<G> for NetPlayer<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        fault::catch(|| Ok(self.value_moves(state, moves)))?;
        Ok(self.move_values.scores())
    }

    fn choose(&mut self, state: &G::State, moves: &[G::Move], _: &mut Stream) -> Result<usize> {
        if self.looks_up(state) {
            return fault::catch(|| Ok(self.value_moves(state, moves)));
        }
        let (game, values) = (&self.game, &mut self.move_values);
        without_stalling(game, state, moves, |moves| {
            fault::catch(|| {
                values.clear();
                values.add(game, &*self.encoder, state, moves, None);
                self.network.evaluator().choose(values);
                Ok(values.best(0))
            })
        })
    }

    fn best_of_each(&mut self, decisions: &[Decision<G>], bests: &mut Vec<Best>) -> Result<()> {
        bests.clear();
        let best_of = |move_values: &MoveValues, decision| Best {
            index: move_values.best(decision),
            score: move_values.best_score(decision),
        };
        fault::catch(|| {
            if decisions.iter().any(|each| self.looks_up(&each.state)) {
                for Decision { state, moves } in decisions {
                    self.value_moves(state, moves);
                    bests.push(best_of(&self.move_values, 0));
                }
                return Ok(());
            }
            let values = &mut self.move_values;
            values.clear();
            for Decision { state, moves } in decisions {
                values.add(&self.game, &*self.encoder, state, moves, None);
            }
            values.evaluate(&mut self.network.evaluator());
            bests.extend((0..decisions.len()).map(|decision| best_of(values, decision)));
            Ok(())
        })
    }

    fn looks_up(&self, state: &G::State) -> bool {
        self.looked_up(state).is_some()
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(self.clone())
    }
}
