//! The trait of a learning rule, and the step that it learns from.

use std::cell::RefCell;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tdlab_net::Gradient;

use crate::{Log, Parameters, RuleState};

/// When a rule is shown the steps of a game.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Order {
    /// Each as it is played, so that the next move is chosen with what has been learnt: the
    /// backward view.
    AsPlayed,
    /// After the game, from the last step to the first: the forward view. With `learner.replay`,
    /// the rule is also shown steps of earlier games, each alone, with its trace at zero and the
    /// next value that it had at the time.
    LastFirst,
}

/// A way to change the weights after one step of a game, in the notation of Sutton and Barto's
/// chapter 12.
///
/// A rule is written for one game and one output. tdlab calls it for every output of every game in
/// a batch, and sums the changes. The implementing struct holds the rule's own settings. Its fields
/// are the keys of `learner.options`, and its [`Default`] gives those that a file leaves out.
/// `Lab::rule` gives it a name, and `docs/extending.md` has an example.
pub trait Rule: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// What it carries from step to step. Each game and each output has its own. It starts a game
    /// at zero, and is set to zero at an exploratory move, so that nothing is passed back across
    /// one.
    type Trace: RuleState;

    /// What it carries from game to game. Each output has its own. It starts the run at zero, and
    /// is saved so that the run resumes exactly.
    type Memory: RuleState;

    /// When it is shown the steps.
    const ORDER: Order = Order::AsPlayed;

    /// Whether it calls [`Step::next_gradient`], which doubles the passes through the network.
    const USES_NEXT_GRADIENT: bool = false;

    /// Learns from one step.
    fn update(
        &self,
        step: &Step,
        trace: &mut Self::Trace,
        memory: &mut Self::Memory,
        weights: &mut Parameters,
    );

    /// Says what is wrong with the options, if anything is. It is asked before any training.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }
}

/// One step of a game, from the position `S_t` to `S_t+1`, for one output. Values are from the
/// first player's side.
pub struct Step<'a> {
    /// α: the step size, as the schedule has it now.
    pub alpha: f32,
    /// λ, likewise.
    pub lambda: f32,
    /// γ: `learner.discount`.
    pub gamma: f32,
    /// `V(S_t)`.
    pub value: f32,
    /// `V(S_t+1)`, or the result if the game has ended.
    pub next_value: f32,
    /// δ: the TD error, `γ·V(S_t+1) − V(S_t)`. Averaged targets and exploratory moves correct it,
    /// and a discount shrinks values towards a draw, so use this and not your own difference.
    pub delta: f32,
    /// Whether the game ends with this step.
    pub is_last: bool,
    /// `∇V(S_t)`. With the cross-entropy loss, it is the gradient of the output's logit.
    pub gradient: Gradient<'a>,
    pub(crate) next_gradient: Option<Gradient<'a>>,
    pub(crate) log: &'a RefCell<Log>,
}

impl<'a> Step<'a> {
    /// `∇V(S_t+1)`, which is zero if the game has ended.
    ///
    /// # Panics
    ///
    /// Unless the rule sets [`Rule::USES_NEXT_GRADIENT`].
    #[inline]
    pub fn next_gradient(&self) -> &Gradient<'a> {
        let gradient = self.next_gradient.as_ref();
        gradient.expect("a rule that calls `next_gradient` must set `USES_NEXT_GRADIENT`")
    }

    /// Notes a measurement. Its mean since the last checkpoint becomes the column `rule/NAME` of
    /// the run's metrics.
    #[inline]
    pub fn log(&self, name: &str, value: f32) {
        self.log.borrow_mut().add(name, value);
    }
}
