//! How much memory a trainer needs. The figures are estimates that err on the high side.

use tdlab_core::game::{Candidates, Game, Input, Turn, list_moves};
use tdlab_core::{Result, Stream, fault};
use tdlab_net::{Architecture, Device, Outputs};

use super::replay::{MOST_INPUTS, StepTarget};
use super::self_play::{Board, Transition};
use super::{Optimiser, Order, Recipe};

/// The kernels pad each row of weights to a multiple of this many numbers.
const ROW_PADDING: usize = 16;
const MOST_PARTS: f64 = 64.0;
/// Self-play's games are taken to be this many times as long as random ones. A few untrained networks drag them out far
/// longer, so the learner also looks for room as it stores them.
const DRAWN_OUT: f64 = 2.0;
/// The games of a smaller batch take too little memory to be worth measuring.
const WIDE_BATCH: f64 = 64.0;

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// One number for each parameter.
    pub vector: f64,
    /// The vectors of a [`TrainerState`](super::TrainerState): the weights, their mean, Adam's moments and the rule's
    /// memory.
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
    pub fn of<G: Game>(
        recipe: &Recipe<G>,
        architecture: &Architecture,
        device: Device,
    ) -> Result<Self> {
        let config = &recipe.learner;
        let rule = config.rule()?;
        let outputs = architecture.shape.outputs as f64;
        let games = recipe.total_games.min(config.batch as u64) as f64;
        let has_kernels = device == Device::Cpu && architecture.kind.has_kernels;
        let vector = vector_bytes(architecture);

        let (moments, optimisers_scratch) = match config.optimiser {
            Optimiser::Sgd => (0.0, 0.0),
            Optimiser::Adam => (2.0, 0.0),
            Optimiser::Muon => (2.0, 5.0),
        };
        let means = if config.average > 0.0 { 1.0 } else { 0.0 };
        let state = vector * (1.0 + means + moments + outputs * rule.memory_vectors as f64);

        // A worker has its changes, and a pool with zeros and a gradient. Its pass keeps the weights transposed, or as
        // Burn's tensors with their gradients.
        let worker = vector * if has_kernels { 4.0 } else { 8.0 };
        let traces = vector * outputs * rule.trace_vectors as f64;
        let units = (size_of::<f32>() * architecture.shape.hidden.iter().sum::<usize>()) as f64;
        let sizes = if games >= WIDE_BATCH || config.replay > 0 {
            GameSizes::of(recipe)?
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
                let parts = most_parts(games, architecture, has_kernels);
                lists += games * length * (sizes.position + size_of::<Transition>() as f64);
                parts * (worker + traces)
            }
        };
        let boards = games * size_of::<Board<G>>() as f64;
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

fn vector_bytes(architecture: &Architecture) -> f64 {
    let mut numbers = architecture.parameters();
    if architecture.kind.has_kernels {
        let shape = &architecture.shape;
        // The last layer's few outputs are padded only if no hidden layer comes before them.
        for &(fan_in, fan_out) in shape.layers().iter().take(shape.hidden.len().max(1)) {
            numbers += (fan_in + 1) * (fan_out.next_multiple_of(ROW_PADDING) - fan_out);
        }
    }
    (size_of::<f32>() * numbers) as f64
}

/// Into how many parts, each with a worker, a pass divides a batch at most.
fn most_parts(games: f64, architecture: &Architecture, has_kernels: bool) -> f64 {
    let parts = if has_kernels {
        (games / 4.0).min(f64::from(1 << 26) / architecture.parameters() as f64)
    } else {
        games / 16.0
    };
    parts.floor().clamp(1.0, MOST_PARTS)
}

/// Means over a few random games.
#[derive(Default)]
struct GameSizes {
    /// Decisions in a game.
    length: f64,
    /// The bytes of one encoded position.
    position: f64,
    /// The bytes of one decision's moves, encoded and valued.
    decision: f64,
}

impl GameSizes {
    fn of<G: Game>(Recipe { game, encoder, .. }: &Recipe<G>) -> Result<Self> {
        const GAMES: usize = 4;
        let mut stream = Stream::from_seed(0);
        let (mut moves, mut chances, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
        let mut candidates = Candidates::default();
        let (mut decisions, mut position_bytes, mut decision_bytes) = (0, 0, 0);
        let mut play = || {
            let mut state = game.start();
            for _ in 0..G::LONGEST_GAME {
                match game.turn(&state) {
                    Turn::Over(_) => break,
                    Turn::Chance(_) => {
                        let event = game.draw_chance(&state, &mut stream, &mut chances);
                        game.apply(&mut state, event);
                    }
                    Turn::Decide(_) => {
                        list_moves(game, &state, &mut moves);
                        candidates.clear();
                        encoder.encode_moves(game, &state, &moves, &mut candidates);
                        let rows = [&candidates.shared, &candidates.changes];
                        decision_bytes += rows
                            .map(|rows| size_of_val(rows.all().end_to_end()))
                            .iter()
                            .sum::<usize>();
                        decision_bytes += moves.len() * size_of::<(G::Move, usize, Outputs)>();

                        game.apply(&mut state, moves[stream.below(moves.len())]);
                        inputs.clear();
                        if game.turn(&state).result().is_none() {
                            encoder.encode(game, &state, &mut inputs);
                        }
                        position_bytes += size_of_val(&inputs[..]) + size_of::<usize>();
                        decisions += 1;
                    }
                }
            }
        };
        fault::catch(|| (0..GAMES).for_each(|_| play()))?;
        let mean = |bytes: usize| bytes as f64 / decisions.max(1) as f64;
        Ok(Self {
            length: decisions as f64 / GAMES as f64,
            position: mean(position_bytes),
            decision: mean(decision_bytes),
        })
    }
}
