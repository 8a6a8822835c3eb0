//! Traced programs, held to the modules that they come from.

use tdlab_core::game::{Candidate, Candidates, Side};
use tdlab_core::registry::Registry;

use super::random_module::{ACTIVATIONS, LAYERS, RandomModule};
use super::*;

fn weights_of(layers: &[usize], activations: &[usize], seed: u64) -> Weights {
    let mut registry = Registry::default();
    registry.add(ModelKind::of::<RandomModule>("random"));
    registry.install();
    let mut config = config(&[], Activation::Relu, Head::Points);
    config.model = "random".into();
    config.options.set("layers", layers);
    config.options.set("activations", activations);
    config.options.set("seed", seed);
    first_weights(&config, INPUTS, seed)
}

/// What every pass gives: outputs, and then gradients.
fn results(mut network: Network, positions: usize) -> [Vec<f32>; 5] {
    let mut stream = Stream::from_seed(1);
    let rows = random_positions(&mut stream, positions);
    let draw = |_| std::array::from_fn(|_| stream.fraction() as f32 - 0.4);
    let output_gradients: Vec<Outputs> = (0..positions).map(draw).collect();
    let Network { weights, pass, .. } = &mut network;

    let (mut candidates, mut ranked, mut outputs) = (Candidates::default(), Vec::new(), Vec::new());
    candidates.begin_decision(|shared| shared.extend(rows.row(0)));
    for inputs in rows.all().iter() {
        candidates.push(Candidate::Open(Side::First), |changes| {
            changes.extend(&inputs[..5])
        });
    }
    pass.evaluate(weights, &candidates, &mut ranked);

    let [mut together, mut apart] = [weights.zeros_like(), weights.zeros_like()];
    pass.forward(weights, rows.all(), &mut outputs);
    pass.backward(weights, rows.all(), &output_gradients, &mut together);
    pass.differentiate(weights, rows.slice(0..2), &mut Vec::new());
    pass.add_logit_gradient(logit_at(&rows, 1, 3), -0.7, &mut apart);
    let mut moved = weights.clone();
    pass.forward(&moved, rows.slice(0..1), &mut Vec::new());
    pass.backward_into_weights(&mut moved, rows.slice(0..1), &output_gradients[0]);
    moved.add_scaled(-1.0, weights);

    // A copy has only the rows that a pass has noted.
    let [together, apart, moved] = [together, apart, moved].map(|vector| {
        let mut copy = vector.zeros_like();
        copy.copy_from(&vector);
        assert!(
            copy.blocks
                .iter()
                .map(|it| it.0)
                .eq(vector.blocks.iter().map(|it| it.0))
        );
        let numbers = kernels::blocks::floats(&copy.blocks);
        let unpadded = copy
            .layout
            .unpadded
            .iter()
            .flat_map(|span| &numbers[span.clone()]);
        let nonzero = |numbers: &[f32]| numbers.iter().filter(|&&number| number != 0.0).count();
        let unpadded: Vec<f32> = unpadded.copied().collect();
        assert_eq!(
            nonzero(&unpadded),
            nonzero(numbers),
            "the padding must stay zero"
        );
        unpadded
    });
    [ranked.concat(), outputs.concat(), together, apart, moved]
}

#[track_caller]
fn assert_traced_like_ndarray(weights: &Weights, positions: usize) {
    let architecture = &weights.architecture;
    assert_eq!(architecture.obstacle(), None, "{architecture:?}");
    let expected = results(Network::new(weights, Device::Ndarray).unwrap(), positions);
    for level in levels() {
        let network = Network::on_processor(weights, level);
        assert_eq!(&network.own_weights(), weights);
        for (at, (found, expected)) in results(network, positions)
            .iter()
            .zip(&expected)
            .enumerate()
        {
            let size = expected.iter().fold(0.0, |size, it| it.abs().max(size));
            for (found, expected) in found.iter().zip(expected) {
                assert!(
                    (found - expected).abs() <= 2e-4 * size + 1e-6,
                    "{found} for {expected} of {size}, in result {at} of {architecture:?}"
                );
            }
        }
    }
}

#[test]
fn every_layer_and_activation_matches_autodiff_on_the_inputs_and_further_in() {
    for layer in 0..LAYERS {
        for seed in 0..3 {
            let activation = (layer + 7 * seed) % ACTIVATIONS;
            let positions = [2, 5, 41][seed];
            assert_traced_like_ndarray(
                &weights_of(&[layer], &[activation], seed as u64),
                positions,
            );
            assert_traced_like_ndarray(
                &weights_of(&[0, layer], &[2, activation], seed as u64),
                positions,
            );
        }
    }
}

#[test]
fn random_modules_match_autodiff() {
    let mut stream = Stream::from_seed(1);
    for seed in 0..100 {
        let depth = 1 + stream.below(3);
        let layers: Vec<usize> = (0..depth).map(|_| stream.below(LAYERS)).collect();
        let activations: Vec<usize> = (0..depth).map(|_| stream.below(ACTIVATIONS)).collect();
        assert_traced_like_ndarray(
            &weights_of(&layers, &activations, seed),
            2 + stream.below(20),
        );
    }
}

/// A sequence of Burn's operations that is no longer recognised would only be slow, and so go
/// unseen.
#[test]
fn the_usual_layers_and_activations_are_one_step_each() {
    let steps = |layers: &[usize], activations: &[usize]| {
        let architecture = weights_of(layers, activations, 1).architecture;
        architecture.program().unwrap().steps.len()
    };
    for in_place in [1, 2, 3, 4, 7, 8, 22, 23] {
        assert_eq!(
            [steps(&[0], &[in_place]), steps(&[1], &[in_place])],
            [2, 2],
            "{in_place}"
        );
    }
    for apart in [5, 6, 10, 11, 15] {
        assert_eq!(steps(&[0], &[apart]), 3, "{apart}");
    }
    for normalisation in [3, 4] {
        assert_eq!(steps(&[0, normalisation], &[0, 4]), 4, "{normalisation}");
    }
}

#[test]
fn what_is_not_covered_is_named_and_takes_ndarray() {
    let causes = [
        (100, "`CumSum`"),
        (101, "`detach`"),
        (102, "`Matmul`"),
        (103, "`into_data`"),
        (106, "`detach`"),
    ];
    for (layer, cause) in causes {
        let weights = weights_of(&[layer], &[1], 1);
        let architecture = &weights.architecture;
        let obstacle = architecture.obstacle().unwrap();
        assert!(obstacle.contains(cause), "{obstacle}");
        assert_eq!(Device::Cpu.for_network(architecture), Device::Ndarray);
        let on = |device| results(Network::new(&weights, device).unwrap(), 3);
        assert_eq!(on(Device::Cpu), on(Device::Ndarray));
    }
}

/// When a later Burn passes the check, the refusal can go.
#[test]
fn a_model_whose_gradient_burn_gets_wrong_is_not_trained() {
    let architecture = weights_of(&[104], &[1], 1).architecture;
    assert!(
        architecture
            .obstacle()
            .unwrap()
            .contains("another gradient")
    );
    assert!(architecture.check_gradient().is_err());
    assert!(
        weights_of(&[105], &[1], 1)
            .architecture
            .check_gradient()
            .is_err()
    );
    assert!(
        weights_of(&[0, 17], &[1, 1], 1)
            .architecture
            .check_gradient()
            .is_ok()
    );
}

#[test]
fn an_infinite_slope_that_a_relu_masks_is_no_fault() {
    assert_eq!(weights_of(&[0], &[24], 1).architecture.obstacle(), None);
}

/// Burn's numbers here are exactly 0 and 1, and the inputs of games often land on such edges.
#[test]
fn arithmetic_before_a_comparison_rounds_as_in_burn() {
    use crate::kernels::function::Function;
    use crate::tracing::graph::{Graph, Op};

    let through = |x: f32, functions: &[Function]| {
        let mut graph = Graph::default();
        let inputs = graph.add(Op::Inputs, 1);
        let mut node = functions
            .iter()
            .fold(inputs, |node, &it| graph.map(it, node));
        let mut steps = Vec::new();
        while let Op::Map(function, input) = graph.ops[node] {
            steps.insert(0, function);
            node = input;
        }
        steps
            .iter()
            .fold(x, |x, function| function.of_each(&[x])[0])
    };
    let affine = Function::affine;
    assert_eq!(through(0.2, &[affine(1.0, -0.2), affine(5.0, 0.0)]), 0.0);
    assert_eq!(through(0.2, &[affine(5.0, 0.0), affine(1.0, -1.0)]), 0.0);
    assert_eq!(through(41.0, &[Function::Quotient(41.0)]), 1.0);
}
