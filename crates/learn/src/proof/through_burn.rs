//! The proof for a run that goes through Burn.
//!
//! Its dice, rules, learner and matches stay on the processor. The GPU chooses the moves, and gives
//! the gradients that learners ask for. Burn picks its kernels by a model's operations and sizes,
//! so this uses the run's own network.

use tdlab_core::game::InputRows;
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::sketch::norm;
use tdlab_core::{Result, fault};
use tdlab_net::{Device, Network, Outputs, Weights};

use super::{Finding, Proof};
use crate::self_play::{Ply, Values};
use crate::{LearnerConfig, Recipe};

/// As many games as in a batch are played side by side, within these limits.
const LEAST_GAMES: usize = 8;
const MOST_GAMES: usize = 256;
const PLIES: usize = 24;
/// Stands for the length of a game, in sizing a batch's matrix.
const POSITIONS_A_GAME: usize = 64;
/// The largest change to a first weight. Layers that start as zeros would hide any fault.
const FIRST_STEP: f32 = 0.02;
/// In points.
const VALUE_TOLERANCE: f32 = 1e-3;
/// A tensor's gradient may be off by this share of its norm, plus the next share of the whole norm.
const OWN_TOLERANCE: f32 = 1e-2;
const COMMON_TOLERANCE: f32 = 1e-5;

impl Recipe {
    pub fn proof_through_burn(&self) -> Proof<'_> {
        let (game, batch) = (self.game.facts().name, self.learner.batch);
        Proof {
            path: "through Burn",
            settings: format!("{game}, batches of {batch}, {:?}", self.network),
            work: Box::new(|| fault::catch(|| self.compare_twice())),
        }
    }

    /// Rounding can tip a ReLU over, which changes a gradient by far more than rounding. A real
    /// difference shows from other weights too.
    fn compare_twice(&self) -> Result<Vec<Finding>> {
        let mut findings = self.compare(0)?;
        if findings.iter().any(|it| it.difference.is_some()) {
            for (first, again) in findings.iter_mut().zip(self.compare(1)?) {
                first.difference = first.difference.take().and(again.difference);
            }
        }
        Ok(findings)
    }

    fn compare(&self, seed: u64) -> Result<Vec<Finding>> {
        let first = Weights::initial(&self.architecture, seed);
        let mut cpu = Network::for_play(&first);
        let (positions, _) = self.play(&mut cpu, None);
        let step = gradient(&mut cpu, &positions, positions.len());
        let largest = step.values.iter().fold(1e-9f32, |a, b| a.max(b.abs()));
        let weights = first.plus(FIRST_STEP / largest, &step);

        let mut cpu = Network::for_play(&weights);
        let mut gpu = Network::new(&weights, Device::Wgpu)?;
        let (positions, gap) = self.play(&mut cpu, Some(&mut gpu));
        let mut findings = vec![Finding {
            subject: "choice of moves",
            difference: (gap > VALUE_TOLERANCE).then(|| format!("a value is off by {gap:.2e}")),
        }];
        let batch = self.learner.batch.saturating_mul(POSITIONS_A_GAME);
        let batch = batch.min(gpu.pass.preferred_positions());
        for (subject, rows) in [
            ("gradient for traces", 1),
            ("gradient for λ-returns", batch),
        ] {
            let [found, expected] = [&mut gpu, &mut cpu].map(|it| gradient(it, &positions, rows));
            findings.push(Finding {
                subject,
                difference: difference(&found, &expected),
            });
        }
        Ok(findings)
    }

    /// Plays the start of some games on `cpu`. Gives their positions, and how far the GPU's choices
    /// ever were from those.
    fn play(&self, cpu: &mut Network, mut gpu: Option<&mut Network>) -> (InputRows, f32) {
        let (head, plain) = (self.network.outputs, LearnerConfig::default());
        let mut games = self.game.self_play(head, &plain, Values::AfterEveryMove);
        let count = self.learner.batch.clamp(LEAST_GAMES, MOST_GAMES) as u64;
        let mut dice = (0..count).map(|game| Stream::new(0, Purpose::Fingerprint, game));
        games.begin(&mut dice, 0.25, None);
        let (mut positions, mut gap) = (InputRows::default(), 0.0f32);
        for _ in 0..PLIES {
            if games.are_over() {
                break;
            }
            let (cpu, ply) = (&mut cpu.evaluator(), &mut Ply::default());
            let moves = games.roll_and_list_moves(cpu, ply);
            let mut on_gpu = moves.clone();
            cpu.choose(moves);
            if let Some(gpu) = &mut gpu {
                gpu.evaluator().choose(&mut on_gpu);
                gap = gap.max(on_gpu.gap_to(moves));
            }
            games.make_moves(cpu, ply);
            for inputs in ply.positions.all().iter() {
                positions.push(|row| row.extend(inputs));
            }
        }
        (positions, gap)
    }
}

/// The sum over so many of the positions, taken in turn, each with an output gradient of its own.
fn gradient(network: &mut Network, positions: &InputRows, count: usize) -> Weights {
    let mut stream = Stream::from_seed(0);
    let mut sum = network.weights.zeros_like();
    let all: Vec<_> = positions.all().iter().collect();
    let taken: Vec<_> = all.iter().rev().cycle().take(count).collect();
    for chunk in taken.chunks(network.pass.preferred_positions()) {
        let (mut rows, mut factors) = (InputRows::default(), Vec::new());
        for inputs in chunk {
            rows.push(|row| row.extend(**inputs));
            let mut own = Outputs::default();
            own[..network.architecture.shape.outputs].fill_with(|| stream.fraction() as f32 - 0.4);
            factors.push(own);
        }
        network.forward(&rows);
        let Network { weights, pass, .. } = network;
        pass.backward(weights, rows.all(), &factors, &mut sum);
    }
    network.to_weights(&sum)
}

fn difference(found: &Weights, expected: &Weights) -> Option<String> {
    let errors = found.plus(-1.0, expected);
    let whole = norm(&expected.values);
    expected.architecture.places().find_map(|(tensor, place)| {
        let error = norm(&errors.values[place.clone()]);
        let size = norm(&expected.values[place]);
        let agrees = error <= OWN_TOLERANCE * size + COMMON_TOLERANCE * whole;
        let name = &tensor.name;
        (!agrees).then(|| format!("`{name}` is off by {error:.2e} in {size:.2e}"))
    })
}
