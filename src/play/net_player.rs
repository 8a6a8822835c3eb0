//! A trained network as a player.

use std::sync::Arc;

use super::{LuckMeter, Player};
use crate::game::{Encoder, Game, Oracle, Turn};
use crate::net::{Appraisal, Checkpoint, CpuEngine, Head, Outputs, Snapshot};
use crate::{Result, Stream};

/// Plays the move whose resulting position a network likes best. Its scores are expected points.
///
/// It always runs on the `cpu` kernels, so that a checkpoint's strength does not depend on where it was trained.
#[derive(Clone)]
pub struct NetPlayer<G: Game> {
    game: G,
    encoder: Arc<dyn Encoder<G>>,
    engine: CpuEngine,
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
            engine: CpuEngine::new(&Snapshot { weights: checkpoint.weights.clone(), adam: None }),
            appraisal: Appraisal::new(checkpoint.config.outputs),
            meter: LuckMeter::new(checkpoint.config.outputs),
            uses_tables: false,
        }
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
        let best = self.appraisal.of_moves((&self.game, &*self.encoder), &mut self.engine, state, moves);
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

    /// `First`'s luck in a move or event, in wins and in points, at the stake of the moment. Decisions have none.
    pub(crate) fn luck(&mut self, state: &G::State, happened: G::Move) -> [f64; 2] {
        if !matches!(self.game.turn(state), Turn::Chance(_)) {
            return [0.0; 2];
        }
        let luck = self.meter.luck((&self.game, &*self.encoder), &mut self.engine, state, happened);
        let [lucky, plain] = [luck, Outputs::default()].map(|outputs| self.head().estimate(&outputs));
        [lucky.win - plain.win, (lucky.points - plain.points) * self.game.stake(state) as f32].map(f64::from)
    }
}

impl<G: Game> Oracle<G> for NetPlayer<G> {
    fn outputs(&mut self, state: &G::State) -> Outputs {
        self.looked_up(state)
            .unwrap_or_else(|| self.appraisal.of_state((&self.game, &*self.encoder), &mut self.engine, state))
    }

    fn best(&mut self, state: &G::State, moves: &[G::Move]) -> (G::Move, Outputs) {
        let best = self.appraise(state, moves);
        (moves[best], self.appraisal.value(0, best))
    }
}

impl<G: Game> Player<G> for NetPlayer<G> {
    fn scores(&mut self, state: &G::State, moves: &[G::Move]) -> Result<Vec<f32>> {
        self.appraise(state, moves);
        Ok(self.appraisal.scores())
    }

    fn choose(&mut self, state: &G::State, moves: &[G::Move], _: &mut Stream) -> Result<usize> {
        Ok(self.appraise(state, moves))
    }

    fn fork(&self) -> Box<dyn Player<G>> {
        Box::new(self.clone())
    }
}
