//! Each device's arithmetic, held to Burn's autodiff on a network that is written out here afresh.

mod optimisers;

use std::sync::Arc;

use fearless_simd::Level;
use tdlab_core::Stream;
use tdlab_core::game::{Candidate, Candidates, Game, Input, InputRows, Side};
use tdlab_games::backgammon::samples::rolled;
use tdlab_games::backgammon::{Backgammon, Encoding};

use super::cpu::KernelPass;
use super::*;
use crate::reference::{assert_close, autodiff_gradient};

const INPUTS: usize = 70;

fn mlp(
    inputs: usize,
    hidden: &[usize],
    activation: Activation,
    outputs: Head,
) -> Arc<Architecture> {
    let config = NetworkConfig {
        hidden: hidden.into(),
        activation,
        outputs,
        ..Default::default()
    };
    Architecture::new(&config, inputs).unwrap()
}

fn random_positions(stream: &mut Stream, count: usize) -> InputRows {
    let mut rows = InputRows::default();
    for _ in 0..count {
        let input = |_| Input::new(stream.below(INPUTS), 3.0 * stream.fraction() as f32 - 1.0);
        rows.push(|inputs| inputs.extend((0..20).map(input)));
    }
    rows
}

/// Holds every pass of a network to the outputs and gradients that `reference` gives.
#[track_caller]
fn check_passes(
    mut network: Network,
    reference: impl Fn(&[Input], &Outputs) -> (Outputs, Weights),
    positions: usize,
    tolerance: f32,
) {
    let mut stream = Stream::from_seed(1);
    let rows = random_positions(&mut stream, positions);
    let output_gradients: Vec<Outputs> = (0..positions)
        .map(|_| std::array::from_fn(|_| stream.fraction() as f32 - 0.4))
        .collect();
    let (outputs, gradients): (Vec<_>, Vec<_>) = rows
        .all()
        .iter()
        .zip(&output_gradients)
        .map(|(inputs, weighting)| reference(inputs, weighting))
        .unzip();
    let count = network.architecture.shape.outputs;
    let assert_outputs = |found: &[Outputs]| {
        assert_eq!(found.len(), outputs.len());
        for (found, expected) in found.iter().zip(&outputs) {
            assert!(
                (0..count).all(|k| (found[k] - expected[k]).abs() < 1e-5),
                "{found:?} for {expected:?}"
            );
        }
    };
    let summed = gradients
        .into_iter()
        .reduce(|sum, gradient| sum.plus(1.0, &gradient))
        .unwrap();
    let Network { weights, pass, .. } = &mut network;
    let mut found = Vec::new();

    let mut candidates = Candidates::default();
    for inputs in rows.all().iter() {
        candidates.begin_decision(|shared| shared.extend(&inputs[..15]));
        candidates.push(Candidate::Open(Side::First), |changes| {
            changes.extend(&inputs[15..])
        });
    }
    pass.evaluate(weights, &candidates, &mut found);
    assert_outputs(&found);

    let mut in_one_pass = weights.zeros_like();
    pass.forward(weights, rows.all(), &mut found);
    assert_outputs(&found);
    pass.backward(weights, rows.all(), &output_gradients, &mut in_one_pass);

    let mut logit_by_logit = weights.zeros_like();
    pass.differentiate(weights, rows.all(), &mut found);
    assert_outputs(&found);
    for (position, output_gradient) in output_gradients.iter().enumerate() {
        for (logit, &factor) in output_gradient[..count].iter().enumerate() {
            pass.add_logit_gradient(
                LogitAt {
                    position,
                    inputs: rows.row(position),
                    logit,
                },
                factor,
                &mut logit_by_logit,
            );
        }
    }
    assert_close(&network.to_weights(&in_one_pass), &summed, tolerance);
    assert_close(&network.to_weights(&logit_by_logit), &summed, tolerance);
}

fn matches_autodiff(new_network: impl Fn(&Weights) -> Network) {
    // The widths take every size of tile, with and without padding.
    for architecture in [
        mlp(INPUTS, &[80], Activation::Sigmoid, Head::Win),
        mlp(INPUTS, &[1], Activation::Sigmoid, Head::Equity),
        mlp(INPUTS, &[105], Activation::Sigmoid, Head::Points),
        mlp(INPUTS, &[23, 9], Activation::Sigmoid, Head::Points),
        mlp(INPUTS, &[160, 37, 16], Activation::Relu, Head::Points),
        mlp(INPUTS, &[70, 37, 5], Activation::Tanh, Head::Linear),
        mlp(INPUTS, &[], Activation::Sigmoid, Head::Points),
        mlp(INPUTS, &[], Activation::Tanh, Head::Linear),
    ] {
        let weights = Weights::initial(&architecture, 2);
        let network = new_network(&weights);
        assert_eq!(network.to_weights(&network.weights), weights);
        check_passes(
            network,
            |inputs, weighting| autodiff_gradient(&weights, inputs, weighting),
            3,
            1e-4,
        );
    }
    // These counts take every size of group, and the backward pass by matrices in one part and in
    // two.
    for (architecture, positions) in [
        (
            mlp(INPUTS, &[128, 192, 90], Activation::Relu, Head::Points),
            41,
        ),
        (mlp(INPUTS, &[130, 120], Activation::Relu, Head::Win), 19),
        (mlp(INPUTS, &[23, 9], Activation::Sigmoid, Head::Points), 16),
        (mlp(INPUTS, &[40, 50], Activation::Tanh, Head::Linear), 1),
    ] {
        let weights = Weights::initial(&architecture, 2);
        let reference =
            |inputs: &[Input], weighting: &Outputs| autodiff_gradient(&weights, inputs, weighting);
        check_passes(new_network(&weights), reference, positions, 1e-4);
    }
}

/// Central differences of the network's own outputs, which need no autodiff.
fn residual_matches_differences(device: Device) {
    let mut config = NetworkConfig {
        hidden: vec![6],
        activation: Activation::Tanh,
        outputs: Head::Linear,
        ..Default::default()
    };
    config.model = "residual".into();
    let weights = Weights::initial(&Architecture::new(&config, INPUTS).unwrap(), 1);
    let output = |weights: &Weights, inputs: &[Input]| {
        let mut network = Network::for_play(weights);
        let mut candidates = Candidates::default();
        let mut outputs = Vec::new();
        candidates.begin_decision(|shared| shared.extend(inputs));
        candidates.push(Candidate::Open(Side::First), |_| ());
        network
            .pass
            .evaluate(&network.weights, &candidates, &mut outputs);
        outputs[0]
    };
    let reference = |inputs: &[Input], output_gradient: &Outputs| {
        let derivative = |at: usize| {
            let [above, below] = [4e-3, -4e-3].map(|shift| {
                let mut shifted = weights.clone();
                shifted.values[at] += shift;
                output(&shifted, inputs)[0]
            });
            output_gradient[0] * (above - below) / 8e-3
        };
        let values = (0..weights.values.len()).map(derivative).collect();
        (
            output(&weights, inputs),
            Weights {
                values,
                ..weights.clone()
            },
        )
    };
    check_passes(Network::new(&weights, device).unwrap(), reference, 3, 5e-3);
}

/// Every instruction set that this processor has.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let older = [
        best.as_avx2().map(Level::Avx2),
        best.as_sse4_2().map(Level::Sse4_2),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let older = [None];
    older
        .into_iter()
        .flatten()
        .chain([best, Level::baseline()])
        .collect()
}

#[test]
fn cpu_matches_autodiff_with_every_instruction_set_here() {
    for level in levels() {
        matches_autodiff(|weights| {
            Network::with_pass(
                weights,
                Box::new(KernelPass::new(&weights.architecture.shape, level)),
            )
        });
    }
}

#[test]
fn ndarray_matches_autodiff() {
    matches_autodiff(|weights| Network::new(weights, Device::Ndarray).unwrap());
    residual_matches_differences(Device::Ndarray);
}

#[cfg(feature = "gpu")]
#[test]
fn wgpu_matches_autodiff() {
    matches_autodiff(|weights| Network::new(weights, Device::Wgpu).unwrap());
    residual_matches_differences(Device::Wgpu);
}

#[test]
fn a_tanh_at_zero_passes_its_gradient() {
    let mut weights = Weights::initial(&mlp(INPUTS, &[3, 3], Activation::Tanh, Head::Linear), 1);
    weights.values[..(INPUTS + 1) * 3].fill(0.0);
    check_passes(
        Network::for_play(&weights),
        |inputs, weighting| autodiff_gradient(&weights, inputs, weighting),
        3,
        1e-4,
    );
}

#[test]
fn an_mlps_tensors_are_its_modules() {
    let architecture = Architecture::new(&NetworkConfig::default(), 198).unwrap();
    let of_module = autodiff::examine(
        &architecture.model,
        &architecture.shape,
        architecture.kind.part(),
    );
    assert_eq!(
        (&architecture.tensors, architecture.parameters()),
        (&of_module, 16_001)
    );
    assert!(
        Weights::initial(&architecture, 1)
            .values
            .iter()
            .all(|weight| weight.abs() <= 0.1)
    );
}

#[test]
fn a_modules_initial_weights_depend_on_the_seed_alone() {
    let config = NetworkConfig {
        model: "residual".into(),
        ..Default::default()
    };
    let initial = |seed| Weights::initial(&Architecture::new(&config, INPUTS).unwrap(), seed);
    let at_once: Vec<Weights> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..8)
            .map(|seed| scope.spawn(move || initial(seed)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    });
    assert!(at_once == (0..8).map(initial).collect::<Vec<_>>() && at_once[0] != at_once[1]);
}

#[test]
fn ranking_with_the_rough_sigmoid_stays_near_the_precise_outputs() {
    let (position, mut plays) = (rolled("4HPwATDgc/ABMA", "22"), Vec::new());
    Backgammon.moves(&position, &mut plays);
    // 105 units take two tiles, and leave padding.
    for head in [Head::Win, Head::Points] {
        let mut network = Network::for_play(&Weights::initial(
            &mlp(196, &[105], Activation::Sigmoid, head),
            1,
        ));
        let mut move_values = MoveValues::new(head);
        move_values.of_moves(
            &Backgammon,
            &Encoding::Mover,
            &mut network.evaluator(),
            &position,
            &plays,
        );
        let precise = std::mem::take(&mut move_values.outputs);
        network.evaluator().choose(&mut move_values);
        assert_eq!(
            (precise.len(), move_values.outputs.len()),
            (plays.len(), plays.len())
        );
        for (rough, precise) in move_values
            .outputs
            .as_flattened()
            .iter()
            .zip(precise.as_flattened())
        {
            assert!((rough - precise).abs() < 1e-4, "{rough} for {precise}");
        }
    }
}

/// Random operations on two vectors, beside the same on plain numbers.
#[test]
fn a_vectors_sparsity_and_common_factor_cannot_be_seen() {
    for device in [Device::Cpu, Device::Ndarray] {
        let weights = Weights::initial(&mlp(INPUTS, &[19, 3], Activation::Tanh, Head::Win), 1);
        let mut network = Network::new(&weights, device).unwrap();
        let mut stream = Stream::from_seed(2);
        let rows = random_positions(&mut stream, 3);
        network
            .pass
            .differentiate(&network.weights, rows.all(), &mut Vec::new());
        let gradients: Vec<_> = rows
            .all()
            .iter()
            .map(|inputs| autodiff_gradient(&weights, inputs, &[1.0; 5]).1)
            .collect();
        let mut vectors = [network.weights.zeros_like(), network.weights.zeros_like()];
        let mut plain = [
            Weights::zeros(&weights.architecture),
            Weights::zeros(&weights.architecture),
        ];
        for _ in 0..2000 {
            if stream.below(2) == 0 {
                vectors.reverse();
                plain.reverse();
            }
            let ([vector, other], [numbers, others]) = (&mut vectors, &mut plain);
            let factor = 1.6 * stream.fraction() as f32 - 0.8;
            match stream.below(21) {
                0..8 => {
                    vector.scale(factor);
                    *numbers = numbers.plus(factor - 1.0, numbers);
                }
                8..12 => {
                    vector.add_scaled(factor, other);
                    *numbers = numbers.plus(factor, others);
                }
                12..18 => {
                    let position = stream.below(3);
                    network.pass.add_logit_gradient(
                        LogitAt {
                            position,
                            inputs: rows.row(position),
                            logit: 0,
                        },
                        factor,
                        vector,
                    );
                    *numbers = numbers.plus(factor, &gradients[position]);
                }
                18 => {
                    vector.combine(other, |a, b| a.max(b) + 0.01);
                    numbers.values = numbers
                        .values
                        .iter()
                        .zip(&others.values)
                        .map(|(a, b)| a.max(*b) + 0.01)
                        .collect();
                }
                _ => {
                    vector.scale(0.0);
                    numbers.values.fill(0.0);
                }
            }
            let sum = |term: fn(f32, f32) -> f32| {
                numbers
                    .values
                    .iter()
                    .zip(&others.values)
                    .map(|(&a, &b)| term(a, b))
                    .sum::<f32>()
            };
            let found = [vector.dot(other), vector.l1_norm(), vector.norm()];
            let expected = [
                sum(|a, b| a * b),
                sum(|a, _| a.abs()),
                sum(|a, _| a * a).sqrt(),
            ];
            assert!(
                found
                    .iter()
                    .zip(expected)
                    .all(|(a, b)| (a - b).abs() < 1e-4 * (1.0 + b.abs())),
                "{found:?} for {expected:?}"
            );
        }
    }
}
