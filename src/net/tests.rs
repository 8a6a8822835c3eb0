//! Each device's arithmetic, held to Burn's autodiff.

use fearless_simd::Level;

use super::*;
use crate::game::backgammon::{Backgammon, Encoding, tests::rolled};
use crate::game::{Candidate, Candidates, Game, Input, InputRows, Side};
use crate::random::{Purpose, Stream};

const INPUTS: usize = 70;

impl Weights {
    pub(crate) fn plus(&self, factor: f32, other: &Self) -> Self {
        let add = |(a, b): (&Vec<f32>, &Vec<f32>)| a.iter().zip(b).map(|(a, b)| a + factor * b).collect();
        Self { shape: self.shape.clone(), layers: self.layers.iter().zip(&other.layers).map(add).collect() }
    }
}

/// In every layer, no difference exceeds `tolerance` times the largest expected number, which must not be zero.
#[track_caller]
pub(crate) fn assert_close(found: &Weights, expected: &Weights, tolerance: f32) {
    let largest = |layer: &[f32]| layer.iter().map(|value| value.abs()).max_by(f32::total_cmp).unwrap();
    for (errors, layer) in found.plus(-1.0, expected).layers.iter().zip(&expected.layers) {
        let (error, size) = (largest(errors), largest(layer));
        assert!(error < tolerance * size, "off by {error} of {size} in {:?}", expected.shape);
    }
}

fn matches_autodiff(new_engine: impl Fn(&Snapshot) -> Box<dyn Engine>) {
    let mut stream = Stream::new(1, Purpose::Search, 0);
    // The widths take every size of tile, with and without padding.
    for (hidden, activation, head) in [
        (vec![80], Activation::Sigmoid, Head::Win),
        (vec![1], Activation::Sigmoid, Head::Equity),
        (vec![105], Activation::Sigmoid, Head::Points),
        (vec![23, 9], Activation::Sigmoid, Head::Points),
        (vec![160, 37, 16], Activation::Relu, Head::Points),
    ] {
        let weights = Weights::initial(&Shape { inputs: INPUTS, hidden, activation, head }, 2);
        let (mut rows, mut seeds) = (InputRows::default(), Vec::<Outputs>::new());
        for _ in 0..3 {
            let input =
                |_| Input { index: stream.below(INPUTS) as u32, value: 2.0 * stream.fraction() as f32 };
            rows.push(|inputs| inputs.extend((0..20).map(input)));
            seeds.push(std::array::from_fn(|_| stream.fraction() as f32 - 0.4));
        }
        let (outputs, gradients): (Vec<_>, Vec<_>) = rows
            .all()
            .iter()
            .zip(&seeds)
            .map(|(inputs, seed)| autodiff_gradient(&weights, inputs, seed))
            .unzip();
        let assert_outputs = |found: &[Outputs]| {
            assert_eq!(found.len(), outputs.len());
            for (found, expected) in found.iter().zip(&outputs) {
                assert!(
                    (0..head.outputs()).all(|k| (found[k] - expected[k]).abs() < 1e-5),
                    "{found:?} for {expected:?}"
                );
            }
        };
        let (mut engine, mut found) =
            (new_engine(&Snapshot { weights: weights.clone(), adam: None }), Vec::new());

        let mut candidates = Candidates::default();
        for inputs in rows.all().iter() {
            candidates.begin_decision(|shared| shared.extend(&inputs[..15]));
            candidates.push(Candidate::Open(Side::First), |changes| changes.extend(&inputs[15..]));
        }
        engine.evaluate(&candidates, &mut found);
        assert_outputs(&found);

        engine.forward(rows.all(), &mut found);
        assert_outputs(&found);
        engine.add_gradient(rows.all(), &seeds);
        engine.step(1.0);
        let summed =
            gradients.iter().fold(Weights::zeros(&weights.shape), |sum, gradient| sum.plus(1.0, gradient));
        assert_close(&engine.snapshot().weights.plus(-1.0, &weights), &summed, 1e-4);
    }
}

#[test]
fn cpu_matches_autodiff_with_every_instruction_set_here() {
    let mut levels = vec![Level::new(), Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [Level::new().as_avx2().map(Level::Avx2), Level::new().as_sse4_2().map(Level::Sse4_2)]
            .into_iter()
            .flatten(),
    );
    levels
        .drain(..)
        .for_each(|level| matches_autodiff(|snapshot| Box::new(CpuEngine::with_level(snapshot, level))));
}

#[test]
fn ranking_with_the_rough_sigmoid_stays_near_the_precise_outputs() {
    let (position, mut plays) = (rolled("4HPwATDgc/ABMA", "22"), Vec::new());
    Backgammon.moves(&position, &mut plays);
    // 105 units take two tiles, and leave padding.
    for head in [Head::Win, Head::Points] {
        let shape = Shape { inputs: 196, hidden: vec![105], activation: Activation::Sigmoid, head };
        let mut engine = CpuEngine::new(&Snapshot { weights: Weights::initial(&shape, 1), adam: None });
        let mut appraisal = Appraisal::new(head);
        appraisal.of_moves((&Backgammon, &Encoding::Mover), &mut engine, &position, &plays);
        let precise = std::mem::take(&mut appraisal.outputs);
        engine.choose(&mut appraisal);
        assert_eq!((precise.len(), appraisal.outputs.len()), (plays.len(), plays.len()));
        for (rough, precise) in appraisal.outputs.as_flattened().iter().zip(precise.as_flattened()) {
            assert!((rough - precise).abs() < 1e-4, "{rough} for {precise}");
        }
    }
}

#[test]
fn ndarray_matches_autodiff() {
    matches_autodiff(|snapshot| Device::Ndarray.engine(snapshot).unwrap());
}

#[cfg(feature = "gpu")]
#[test]
fn wgpu_matches_autodiff() {
    matches_autodiff(|snapshot| Device::Wgpu.engine(snapshot).unwrap());
}

#[test]
fn adams_first_step_is_the_step_size_along_the_gradients_sign() {
    let weights = Weights::initial(
        &Shape { inputs: 3, hidden: vec![4], activation: Activation::Sigmoid, head: Head::Win },
        1,
    );
    let (inputs, seed, mut rows) = ([Input { index: 1, value: 1.0 }], [1.0; 5], InputRows::default());
    rows.push(|out| out.extend(inputs));
    let mut signs = autodiff_gradient(&weights, &inputs, &seed).1;
    signs.layers.iter_mut().flatten().filter(|g| **g != 0.0).for_each(|g| *g = g.signum());
    let adam =
        Adam { weight_decay: 0.5, steps: 0, moments: [(); 2].map(|()| Weights::zeros(&weights.shape)) };
    let mut engine = CpuEngine::new(&Snapshot { weights: weights.clone(), adam: Some(adam) });
    engine.forward(rows.all(), &mut Vec::new());
    engine.step_at(rows.all(), seed, 0.1);
    assert_close(&engine.snapshot().weights, &weights.plus(0.1, &signs.plus(-0.5, &weights)), 1e-4);
}
