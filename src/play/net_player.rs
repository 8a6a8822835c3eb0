//! A trained network as a player.

use std::sync::Arc;

use super::luck::Luck;
use super::player::{Best, Decision, without_stalling};
use super::{LuckMeter, Player};
use crate::game::{Encoder, Game, Oracle, Turn, cube};
use crate::net::{Appraisal, Checkpoint, Head, Network, Outputs};
use crate::{Result, Stream, fault};

/// Plays the move whose resulting position a network likes best. Its scores are expected points.
///
/// It always runs on the processor, so that a checkpoint's strength does not depend on where it was trained.
#[derive(Clone)]
pub struct NetPlayer<G: Game> {
    game: G,
    encoder: Arc<dyn Encoder<G>>,
    network: Network,
    appraisal: Appraisal,
    meter: LuckMeter<G>,
    uses_tables: bool,
}

impl<G: Game> NetPlayer<G> {
    /// A player with a copy of the checkpoint's weights.
    pub fn new(game: &G, checkpoint: &Checkpoint<G>) -> Self {
        Self {
            game: game.clone(),
            encoder: checkpoint.encoder.clone(),
            network: Network::for_play(&checkpoint.weights),
            appraisal: Appraisal::new(checkpoint.config.outputs),
            meter: LuckMeter::new(checkpoint.config.outputs),
            uses_tables: false,
        }
    }

    /// The points that the network expects for `First`, in a state that a move has led to.
    pub fn expected_points(&mut self, state: &G::State) -> Result<f32> {
        let outputs = fault::catch(|| self.outputs(state))?;
        Ok(self.head().points(&outputs))
    }

    /// Has it prefer the game's tables, such as that of bear-offs, to the network.
    pub(crate) fn with_tables(self) -> Self {
        Self { uses_tables: true, ..self }
    }

    fn looked_up(&self, state: &G::State) -> Option<Outputs> {
        let chance = self.uses_tables.then(|| self.game.known_chance(state))??;
        let [won, lost] = [1, -1].map(|points| self.head().targets(points));
        Some(std::array::from_fn(|k| chance * won[k] + (1.0 - chance) * lost[k]))
    }

    /// Evaluates the moves, and gives the best.
    fn appraise(&mut self, state: &G::State, moves: &[G::Move]) -> usize {
        let best =
            self.appraisal.of_moves(&self.game, &*self.encoder, &mut self.network.evaluator(), state, moves);
        if self.looked_up(state).is_none() {
            return best;
        }
        let known: Vec<_> = moves.iter().map(|&mv| self.looked_up(&self.game.after(state, mv))).collect();
        self.appraisal.overrule(|index| known[index])
    }

    /// `First`'s prospects after each move.
    #[cfg(feature = "viewer")]
    pub(crate) fn estimates(&mut self, state: &G::State, moves: &[G::Move]) -> Vec<crate::net::Estimate> {
        self.appraise(state, moves);
        (0..moves.len()).map(|index| self.appraisal.estimate(index, crate::game::Side::First)).collect()
    }

    pub(crate) fn head(&self) -> Head {
        self.appraisal.head
    }

    /// Only such a network can judge the cube or a match's score.
    pub(crate) fn knows_gammons(&self) -> bool {
        self.head() == Head::Points
    }

    /// `First`'s luck in a move or event, at the stake of the moment. Decisions have none.
    pub(crate) fn luck(&mut self, state: &G::State, happened: G::Move) -> Luck {
        if !matches!(self.game.turn(state), Turn::Chance(_)) {
            return Luck::default();
        }
        let choose = |rolls: &mut Appraisal| self.network.evaluator().choose(rolls);
        let luck = self.meter.luck(&self.game, &*self.encoder, choose, state, happened);
        let [lucky, plain] = [luck, Outputs::default()].map(|outputs| self.head().estimate(&outputs));
        let stake = cube::staked(&self.game, state, 1) as f32;
        Luck {
            wins: f64::from(lucky.win - plain.win),
            points: f64::from((lucky.points - plain.points) * stake),
        }
    }
}

impl<G: Game> Oracle<G> for NetPlayer<G> {
    fn outputs(&mut self, state: &G::State) -> Outputs {
        self.looked_up(state).unwrap_or_else(|| {
            self.appraisal.of_state(&self.game, &*self.encoder, &mut self.network.evaluator(), state)
        })
    }

    fn best(&mut self, state: &G::State, moves: &[G::Move]) -> (G::Move, Outputs) {
        let best = self.appraise(state, moves);
        (moves[best], self.appraisal.value(0, best))
    }

    fn outputs_after(&mut self, state: &G::State, moves: &[G::Move]) -> Vec<Outputs> {
        self.appraise(state, moves);
        (0..moves.len()).map(|index| self.appraisal.value(0, index)).collect()
    }
}

impl<G: Game> Player<G> for NetPlayer<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        fault::catch(|| self.appraise(state, moves))?;
        Ok(self.appraisal.scores())
    }

    fn choose(&mut self, state: &G::State, moves: &[G::Move], _: &mut Stream) -> Result<usize> {
        if self.looks_up(state) {
            return fault::catch(|| self.appraise(state, moves));
        }
        without_stalling(&self.game, state, moves, |moves| {
            fault::catch(|| {
                self.appraisal.clear();
                self.appraisal.add(&self.game, &*self.encoder, state, moves, None);
                self.network.evaluator().choose_without_values(&mut self.appraisal);
                self.appraisal.best(0)
            })
        })
    }

    fn best_of_each(&mut self, decisions: &[Decision<G>], bests: &mut Vec<Best>) -> Result<()> {
        bests.clear();
        let best_of = |appraisal: &Appraisal, decision| Best {
            index: appraisal.best(decision),
            score: appraisal.best_score(decision),
        };
        fault::catch(|| {
            if decisions.iter().any(|decision| self.looks_up(&decision.state)) {
                for Decision { state, moves } in decisions {
                    self.appraise(state, moves);
                    bests.push(best_of(&self.appraisal, 0));
                }
                return;
            }
            self.appraisal.clear();
            for Decision { state, moves } in decisions {
                self.appraisal.add(&self.game, &*self.encoder, state, moves, None);
            }
            self.appraisal.evaluate(&mut self.network.evaluator());
            bests.extend((0..decisions.len()).map(|decision| best_of(&self.appraisal, decision)));
        })
    }

    fn looks_up(&self, state: &G::State) -> bool {
        self.looked_up(state).is_some()
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(self.clone())
    }
}
