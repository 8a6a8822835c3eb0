//! Each device's outputs and gradients.

use tdlab_core::game::{Candidate, Candidates, Game, Side};
use tdlab_games::backgammon::samples::rolled;
use tdlab_games::backgammon::{Backgammon, Encoding};

use super::*;
use crate::Activation::{Relu, Sigmoid, Tanh};

/// From a position and an output gradient to the outputs and the gradient.
type Reference<'a> = &'a dyn Fn(&[Input], &Outputs) -> (Outputs, Weights);

/// Holds every pass of a network to the outputs and gradients that `reference` gives.
#[track_caller]
fn check_passes(mut network: Network, reference: Reference, positions: usize, tolerance: f32) {
    let mut stream = Stream::from_seed(1);
    let rows = random_positions(&mut stream, positions);
    let (mut output_gradients, mut outputs) = (Vec::new(), Vec::new());
    let mut summed = Weights::zeros(&network.architecture);
    for inputs in rows.all().iter() {
        let output_gradient: Outputs = std::array::from_fn(|_| stream.fraction() as f32 - 0.4);
        let (expected, gradient) = reference(inputs, &output_gradient);
        output_gradients.push(output_gradient);
        outputs.push(expected);
        summed = summed.plus(1.0, &gradient);
    }
    let count = network.architecture.shape.outputs;
    let assert_outputs = |found: &[Outputs]| {
        assert_eq!(found.len(), outputs.len());
        for (found, expected) in found.iter().zip(&outputs) {
            let is_close = |k: usize| (found[k] - expected[k]).abs() < 1e-5;
            assert!((0..count).all(is_close), "{found:?} for {expected:?}");
        }
    };
    let Network { weights, pass, .. } = &mut network;
    let mut found = Vec::new();

    let mut candidates = Candidates::default();
    for inputs in rows.all().iter() {
        let (shared, changes) = inputs.split_at(15);
        candidates.begin_decision(|out| out.extend(shared));
        candidates.push(Candidate::Open(Side::First), |out| out.extend(changes));
    }
    pass.evaluate(weights, &candidates, &mut found);
    assert_outputs(&found);

    let mut in_one_pass = weights.zeros_like();
    pass.forward(weights, rows.all(), &mut found);
    assert_outputs(&found);
    pass.backward(weights, rows.all(), &output_gradients, &mut in_one_pass);

    let mut one_by_one = weights.zeros_like();
    pass.differentiate(weights, rows.all(), &mut found);
    assert_outputs(&found);
    for (position, output_gradient) in output_gradients.iter().enumerate() {
        for (logit, &factor) in output_gradient[..count].iter().enumerate() {
            pass.add_logit_gradient(logit_at(&rows, position, logit), factor, &mut one_by_one);
        }
    }
    assert_close(&network.to_weights(&in_one_pass), &summed, tolerance);
    assert_close(&network.to_weights(&one_by_one), &summed, tolerance);
}

#[track_caller]
fn check_mlp(network: Network, weights: &Weights, positions: usize) {
    assert_eq!(&network.own_weights(), weights);
    assert_eq!(weights.architecture.obstacle(), None);
    let reference: Reference = &|inputs, factors| autodiff_gradient(weights, inputs, factors);
    check_passes(network, reference, positions, 1e-4);
}

fn matches_autodiff(new_network: &dyn Fn(&Weights) -> Network) {
    for (config, positions) in [
        // The widths take every size of tile, with and without padding.
        (config(&[80], Sigmoid, Head::Win), 3),
        (config(&[1], Sigmoid, Head::Equity), 3),
        (config(&[105], Sigmoid, Head::Points), 3),
        (config(&[23, 9], Sigmoid, Head::Points), 3),
        (config(&[160, 37, 16], Relu, Head::Points), 3),
        (config(&[70, 37, 5], Tanh, Head::Linear), 3),
        (config(&[], Sigmoid, Head::Points), 3),
        (config(&[], Tanh, Head::Linear), 3),
        // These counts take every size of group, and the backward pass by matrices in one round and
        // in two.
        (config(&[128, 192, 90], Relu, Head::Points), 41),
        (config(&[130, 120], Relu, Head::Win), 19),
        (config(&[23, 9], Sigmoid, Head::Points), 16),
        (config(&[40, 50], Tanh, Head::Linear), 1),
    ] {
        let weights = first_weights(&config, INPUTS, 2);
        check_mlp(new_network(&weights), &weights, positions);
    }
}

/// Central differences of the network's own outputs, which need no autodiff.
fn residual_matches_differences(device: Device) {
    let mut config = config(&[6], Tanh, Head::Linear);
    config.model = "residual".into();
    let weights = first_weights(&config, INPUTS, 1);
    let output = |weights: &Weights, inputs: &[Input]| {
        let (mut net, mut outputs) = (Network::for_play(weights), Vec::new());
        let mut candidates = Candidates::default();
        candidates.begin_decision(|shared| shared.extend(inputs));
        candidates.push(Candidate::Open(Side::First), |_| ());
        net.pass.evaluate(&net.weights, &candidates, &mut outputs);
        outputs[0]
    };
    let reference: Reference = &|inputs, output_gradient| {
        let shifted_output = |at: usize, shift: f32| {
            let mut shifted = weights.clone();
            shifted.values[at] += shift;
            output(&shifted, inputs)[0]
        };
        let mut gradient = weights.clone();
        for (at, derivative) in gradient.values.iter_mut().enumerate() {
            let rise = shifted_output(at, 4e-3) - shifted_output(at, -4e-3);
            *derivative = output_gradient[0] * rise / 8e-3;
        }
        (output(&weights, inputs), gradient)
    };
    check_passes(Network::new(&weights, device).unwrap(), reference, 3, 5e-3);
}

#[test]
fn cpu_matches_autodiff_with_every_instruction_set_here() {
    for level in levels() {
        matches_autodiff(&|weights| Network::on_processor(weights, level));
    }
    residual_matches_differences(Device::Cpu);
}

#[test]
fn ndarray_matches_autodiff() {
    matches_autodiff(&|weights| Network::new(weights, Device::Ndarray).unwrap());
    residual_matches_differences(Device::Ndarray);
}

#[cfg(feature = "gpu")]
#[test]
fn wgpu_matches_autodiff() {
    matches_autodiff(&|weights| Network::new(weights, Device::Wgpu).unwrap());
    residual_matches_differences(Device::Wgpu);
}

#[test]
fn a_tanh_at_zero_passes_its_gradient() {
    let mut weights = first_weights(&config(&[3, 3], Tanh, Head::Linear), INPUTS, 1);
    weights.values[..(INPUTS + 1) * 3].fill(0.0);
    check_mlp(Network::for_play(&weights), &weights, 3);
}

#[test]
fn ranking_with_the_rough_sigmoid_stays_near_the_precise_outputs() {
    let (position, mut plays) = (rolled("4HPwATDgc/ABMA", "22"), Vec::new());
    Backgammon.moves(&position, &mut plays);
    // 105 units take two tiles, and leave padding.
    for head in [Head::Win, Head::Points] {
        let mut network = Network::for_play(&first_weights(&config(&[105], Sigmoid, head), 196, 1));
        let net = &mut network.evaluator();
        let mut move_values = MoveValues::new(head);
        move_values.of_moves(&Backgammon, &Encoding::Mover, net, &position, &plays);
        let precise = std::mem::take(&mut move_values.outputs);
        net.choose(&mut move_values);
        let rough = move_values.outputs;
        assert_eq!((precise.len(), rough.len()), (plays.len(), plays.len()));
        for (rough, precise) in rough.as_flattened().iter().zip(precise.as_flattened()) {
            assert!((rough - precise).abs() < 1e-4, "{rough} for {precise}");
        }
    }
}
