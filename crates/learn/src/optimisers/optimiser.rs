//! The trait of an optimiser, and the update that it is asked for.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tdlab_net::{Place, Vector};

use crate::RuleState;

/// A way to turn the changes that a rule asks for into a step of the weights.
///
/// tdlab sums those changes and divides them by α, which gives the *gradient*. It points the way
/// that the weights should go, so there is no minus sign. The optimiser makes a direction `d` of
/// it, and then `w ← w + α·(d − weight_decay·w)`.
///
/// The implementing struct holds the optimiser's own settings. Its fields are the keys of
/// `learner.optimiser_options`, and its [`Default`] gives those that a file leaves out.
/// `Lab::optimiser` gives it a name, and `docs/extending.md` has an example.
pub trait Optimiser: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// What it carries from update to update. It starts the run at zero, and is saved so that the
    /// run resumes exactly.
    type State: RuleState;

    /// Whether the direction is always the gradient itself. Changes then go straight into the
    /// weights, which is far quicker.
    const IS_PLAIN: bool = false;

    /// Whether a network without [`Update::inner_layers`] is refused.
    const NEEDS_INNER_LAYERS: bool = false;

    /// Whether its state is the running means of the gradient and of its square, in that order.
    /// `learner.revive` needs those.
    const KEEPS_MOMENTS: bool = false;

    /// Replaces the gradient with the direction.
    fn direction(&self, update: &Update, gradient: &mut Vector, state: &mut Self::State);

    /// Says what is wrong with the options, if anything is. It is asked before any training.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }
}

/// What an [`Optimiser`] may want to know of one update of the weights.
#[non_exhaustive]
pub struct Update<'a> {
    /// Its number in the run, from 1.
    pub number: u64,
    /// α: the step size, as the schedule has it now.
    pub alpha: f32,
    /// The weights before it.
    pub weights: &'a Vector,
    /// The network's matrices of weights, but for the first and the last in the module's order. See
    /// [`Vector::matrix`].
    pub inner_layers: &'a [Place],
    /// The first of its matrices, if it has any.
    pub first_layer: Option<Place>,
}
