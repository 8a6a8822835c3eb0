//! What a device does for the learners: arithmetic, with no knowledge of games or of TD(λ).

use super::{Appraisal, Outputs, Weights};
use crate::game::{Candidates, Positions};

/// The passes through a network that leave its weights alone.
///
/// A *seed* weights the output layer's logits `z`, and stands for the gradient `∇(seed · z)`. Calls that take
/// seeds refer to the positions of the latest [`Evaluator::forward`], and the weights must not have moved since.
pub(crate) trait Evaluator: Send {
    /// Replaces `outputs` with those of every candidate.
    fn evaluate(&mut self, candidates: &Candidates, outputs: &mut Vec<Outputs>);

    /// Finds the best move of each decision. A device may keep the other moves' outputs to itself.
    fn choose(&mut self, appraisal: &mut Appraisal) {
        appraisal.evaluate(self);
    }

    /// Replaces `outputs` with those of every position, and keeps what their gradients need.
    fn forward(&mut self, positions: Positions<'_>, outputs: &mut Vec<Outputs>);

    /// Adds each position's seeded gradient to the direction of the next [`Engine::step`].
    fn add_gradient(&mut self, positions: Positions<'_>, seeds: &[Outputs]);

    /// How many positions this device likes to have in one [`Evaluator::forward`].
    fn preferred_positions(&self) -> usize;
}

/// A network on a device.
pub(crate) trait Engine: Evaluator {
    /// Into how many parts to divide this many games, for [`Engine::share_out`]. The machine has no say in it, since
    /// the order of a sum decides its rounding.
    fn parts(&self, _games: usize) -> usize {
        1
    }

    /// Calls `work` once for each part, on several threads if it can, and sums the parts' directions in order.
    fn share_out(&mut self, parts: usize, work: &(dyn Fn(usize, &mut dyn Evaluator) + Sync));

    /// Has the optimiser move the weights along the summed direction, which it then forgets.
    fn step(&mut self, alpha: f32);

    /// One position's [`Evaluator::add_gradient`] and [`Engine::step`], which a device may fuse.
    fn step_at(&mut self, position: Positions<'_>, seed: Outputs, alpha: f32) {
        self.add_gradient(position, &[seed]);
        self.step(alpha);
    }

    /// Starts a zero trace for each output of each of `games` games.
    fn reset_traces(&mut self, games: usize);

    /// Sets one game's traces to zero.
    fn cut_traces(&mut self, game: usize);

    /// `e ← decay · e + ∇(seed · z)`. Position `i` belongs to game `games[i]` and has a seed for each of that
    /// game's traces. Games that are not listed have ended, and lose their traces.
    fn update_traces(&mut self, decay: f32, positions: Positions<'_>, games: &[usize], seeds: &[Outputs]);

    /// Steps along `Σ error · e`, over the traces of the latest [`Engine::update_traces`]. `errors` is indexed
    /// by game.
    fn step_along_traces(&mut self, errors: &[Outputs], alpha: f32);

    fn snapshot(&self) -> Snapshot;
}

/// All that an engine needs in order to carry on between two waves of games.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Snapshot {
    pub weights: Weights,
    /// `None` for plain gradient steps.
    pub adam: Option<Adam<Weights>>,
}

/// Adam with decoupled weight decay, its moments held as `M`:
/// `w ← w + α · (m̂ / (√v̂ + ε) − decay · w)`.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Adam<M> {
    pub weight_decay: f32,
    pub steps: u64,
    /// The running means of the direction and of its square.
    pub moments: [M; 2],
}

pub(super) const BETAS: [f32; 2] = [0.9, 0.998];
pub(super) const EPSILON: f32 = 1e-8;

impl<M> Adam<M> {
    /// Counts a step, and gives the factors that undo the two moments' bias towards zero.
    pub(super) fn advance(&mut self) -> [f32; 2] {
        self.steps += 1;
        BETAS.map(|beta| (1.0 - f64::from(beta).powf(self.steps as f64)).recip() as f32)
    }

    pub(super) fn convert<N>(&self, convert: impl Fn(&M) -> N) -> Adam<N> {
        Adam {
            weight_decay: self.weight_decay,
            steps: self.steps,
            moments: self.moments.each_ref().map(convert),
        }
    }
}
