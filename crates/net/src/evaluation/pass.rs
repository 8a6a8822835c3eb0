//! What a device does for a network. Nothing here knows of games or of TD(λ).

use tdlab_core::fault::Part;
use tdlab_core::game::{Candidates, Positions};

use crate::kernels::blocks::floats;
use crate::{MoveValues, Outputs, Vector};

/// With weights beyond this, NaN is put down to a run that has diverged and not to its model.
const LARGEST_SOUND_WEIGHT: f32 = 1e3;

/// One thread's way through a network on one device, with its working memory. The weights are given
/// at every call.
///
/// An *output gradient* weights the logits `z`, and stands for `∇(output_gradient · z)`.
pub trait Pass: Send + Sync {
    /// Replaces `outputs` with those of every candidate.
    fn evaluate(&mut self, weights: &Vector, candidates: &Candidates, outputs: &mut Vec<Outputs>);

    /// Finds the best move of each decision. A device may keep the other moves' outputs to itself.
    fn choose(&mut self, weights: &Vector, move_values: &mut MoveValues);

    /// Replaces `outputs` with those of every position, and keeps what one backward pass needs.
    fn forward(&mut self, weights: &Vector, positions: Positions<'_>, outputs: &mut Vec<Outputs>);

    /// Adds to `sum` the gradient of each position of the latest [`Pass::forward`].
    fn backward(
        &mut self,
        weights: &Vector,
        positions: Positions<'_>,
        output_gradients: &[Outputs],
        sum: &mut Vector,
    );

    /// The same for one position, whose output gradient `step` is added straight to the weights.
    fn backward_into_weights(&mut self, weights: &mut Vector, position: Positions, step: &Outputs);

    /// Replaces `outputs` with those of every position, and keeps the gradient of each of their
    /// logits. Those stay right when the weights move.
    fn differentiate(&mut self, weights: &Vector, positions: Positions, outputs: &mut Vec<Outputs>);

    /// Adds `factor` times a gradient of the latest [`Pass::differentiate`] to `target`.
    fn add_logit_gradient(&mut self, at: LogitAt<'_>, factor: f32, target: &mut Vector);

    /// The share of the first activation's units that pass almost no gradient at these positions.
    fn saturated_share(&mut self, _weights: &Vector, _positions: Positions<'_>) -> Option<f64> {
        None
    }

    /// The last hidden layer's activations at each position of the latest [`Pass::forward`].
    fn features(&self) -> Option<Vec<Vec<f32>>> {
        None
    }

    /// How many positions it likes to have in one [`Pass::forward`].
    fn preferred_positions(&self) -> usize;

    /// Into how many sub-batches, for as many threads, this many games are divided. The machine has
    /// no say in it, since the order of a sum decides its rounding.
    fn sub_batches(&self, games: usize) -> usize;

    /// Another of its kind, for another thread.
    fn fork(&self) -> Box<dyn Pass>;
}

/// One logit of one position.
#[derive(Clone, Copy)]
pub struct LogitAt<'a> {
    /// The position's number among those that were differentiated.
    pub position: usize,
    /// That position alone.
    pub inputs: Positions<'a>,
    pub logit: usize,
}

/// Blames the model for NaN or infinity among `numbers`, unless the run has diverged.
#[inline]
pub fn check_finite(numbers: &[f32], what: &str, weights: &Vector, model: Part) {
    // NaN is below nothing. With no early exit, the compiler can use vector instructions.
    let are_all_below =
        |numbers: &[f32], bound| numbers.iter().fold(true, |all, x| all & (x.abs() < bound));
    if !are_all_below(numbers, f32::INFINITY)
        && are_all_below(floats(&weights.blocks), LARGEST_SOUND_WEIGHT)
    {
        model.fail(format!("gave {what} that is NaN or infinite"));
    }
}
