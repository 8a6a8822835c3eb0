//! How much memory a trainer needs. The figures are estimates that err on the high side.

use tdlab_core::Result;
use tdlab_core::game::Input;
use tdlab_net::{Architecture, Device};

use crate::self_play::Transition;
use crate::self_play::encoded_game::GameSizes;
use crate::state::past;
use crate::state::replay::{MOST_INPUTS, StepTarget};
use crate::{Opponent, Order, Recipe};

const MOST_SUB_BATCHES: f64 = 64.0;
/// Self-play's games are taken to be this many times as long as random ones. A few untrained
/// networks drag them out far longer, so the learner also looks for room as it stores them.
const DRAWN_OUT: f64 = 2.0;
/// The games of a smaller batch take too little memory to be worth measuring.
const WIDE_BATCH: f64 = 64.0;

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// One number for each parameter.
    pub vector: f64,
    /// The vectors of a [`TrainerState`](crate::TrainerState): the weights, their mean, past ones, the
    /// optimiser's state and the rule's memory.
    pub state: f64,
    /// The steps of a full replay window, end to end.
    pub replay: f64,
    /// All that a trainer holds during a batch, its own state and replay window included.
    pub trainer: f64,
    /// As much of that as is the unused room of lists.
    pub spare: f64,
    /// What a trainer would hold with a batch of two and no replay.
    pub narrow_trainer: f64,
}

impl Footprint {
    pub fn of(recipe: &Recipe, device: Device) -> Result<Self> {
        let architecture = &*recipe.architecture;
        let config = &recipe.learner;
        let rule = config.rule()?;
        let outputs = architecture.shape.outputs as f64;
        let games = recipe.total_games.min(config.batch as u64) as f64;
        let position_bytes = architecture
            .position_bytes()
            .filter(|_| device == Device::Cpu);
        let has_kernels = position_bytes.is_some();
        let vector = architecture.vector_bytes() as f64;

        let optimiser = config.optimiser()?;
        let moments = optimiser.vectors as f64;
        // Work on whole matrices, as in Muon, holds copies of them.
        let optimisers_scratch = if optimiser.needs_inner_layers {
            5.0
        } else {
            0.0
        };
        let means = if config.average > 0.0 { 1.0 } else { 0.0 };
        let pasts = f64::from(config.opponent() == Opponent::Past);
        let kept = means + moments + pasts * past::KEPT as f64;
        let state = vector * (1.0 + kept + outputs * rule.memory_vectors as f64);

        // A worker has its changes, and a pool with zeros and a gradient. Its pass keeps the
        // weights transposed, or as Burn's tensors with their gradients. A past opponent has a
        // copy for each worker.
        let worker = vector * (pasts + if has_kernels { 4.0 } else { 8.0 });
        let traces = vector * outputs * rule.trace_vectors as f64;
        let units = position_bytes.unwrap_or(0) as f64;
        let sizes = if games >= WIDE_BATCH || config.replay > 0 {
            recipe.game.sizes()
        } else {
            GameSizes::default()
        };
        let length = DRAWN_OUT * sizes.length;
        // Lists that grow by doubling, and so may have twice the room that they use.
        let mut lists = 0.0;
        let learning = match rule.order {
            Order::AsPlayed => {
                // Autodiff writes out each gradient, where the kernels keep only its factors.
                let gradients = if has_kernels {
                    units * (1.0 + outputs)
                } else {
                    vector * outputs
                };
                let ends_of_a_step = if rule.uses_next_gradient { 2.0 } else { 1.0 };
                worker + games * (traces + ends_of_a_step * gradients)
            }
            Order::LastFirst => {
                let sub_batches = most_sub_batches(games, architecture, has_kernels);
                lists += games * length * (sizes.position + size_of::<Transition>() as f64);
                sub_batches * (worker + traces)
            }
        };
        let boards = games * recipe.game.board_bytes() as f64;
        lists += games * (sizes.decision + 2.0 * sizes.position);

        let mut replay = 0.0;
        if config.replay > 0 {
            let step = sizes.position + size_of::<StepTarget>() as f64;
            let most_steps = (MOST_INPUTS * size_of::<Input>()) as f64 / sizes.position;
            let steps = (config.replay_window as f64)
                .min(recipe.total_games as f64 * length)
                .min(most_steps);
            replay = steps * step;
            lists += replay + games * length * step;
        }
        let trainer = state + vector * optimisers_scratch + learning + boards + 2.0 * lists;
        let narrow_trainer = state + vector * optimisers_scratch + worker + 2.0 * traces;
        Ok(Self {
            vector,
            state,
            replay,
            trainer,
            spare: lists,
            narrow_trainer,
        })
    }
}

/// Into how many sub-batches, each with a worker, a pass divides a batch at most.
fn most_sub_batches(games: f64, architecture: &Architecture, has_kernels: bool) -> f64 {
    let sub_batches = if has_kernels {
        (games / 4.0).min(f64::from(1 << 26) / architecture.parameters() as f64)
    } else {
        games / 16.0
    };
    sub_batches.floor().clamp(1.0, MOST_SUB_BATCHES)
}
