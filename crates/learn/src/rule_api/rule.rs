//! The trait of a learning rule, and the step that it learns from.

use std::cell::RefCell;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tdlab_net::{Gradient, Vector};

use super::valuer::{EncodedPosition, Valuer};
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

    /// Whether it calls [`Step::value_under`] or [`Step::next_value_under`].
    const USES_KEPT_WEIGHTS: bool = false;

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
    pub(crate) ends: Option<Ends<'a>>,
    pub(crate) output: usize,
}

/// The two positions of a step, for a rule that uses kept weights.
#[derive(Clone, Copy)]
pub(crate) struct Ends<'a> {
    pub from: EncodedPosition<'a>,
    /// `None` if the game has ended.
    pub to: Option<EncodedPosition<'a>>,
    pub valuer: &'a RefCell<Valuer>,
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

    /// `V(S_t)` under other weights, such as a target network that the rule keeps in its
    /// [`Rule::Memory`]. It costs one pass through the network.
    ///
    /// # Panics
    ///
    /// Unless the rule sets [`Rule::USES_KEPT_WEIGHTS`].
    pub fn value_under(&self, weights: &Vector) -> f32 {
        let Ends { from, valuer, .. } = self.ends();
        valuer.borrow_mut().value(from, weights)[self.output]
    }

    /// The same for `V(S_t+1)`, or the result if the game has ended. The TD error with that target
    /// is `delta + gamma * (next_value_under(weights) - next_value)`.
    pub fn next_value_under(&self, weights: &Vector) -> f32 {
        let Ends { to, valuer, .. } = self.ends();
        to.map_or(self.next_value, |to| {
            valuer.borrow_mut().value(to, weights)[self.output]
        })
    }

    fn ends(&self) -> Ends<'a> {
        self.ends
            .expect("a rule that values positions under kept weights must set `USES_KEPT_WEIGHTS`")
    }

    /// Notes a measurement. Its mean since the last checkpoint becomes the column `rule/NAME` of
    /// the run's metrics.
    #[inline]
    pub fn log(&self, name: &str, value: f32) {
        self.log.borrow_mut().add(name, value);
    }
}
