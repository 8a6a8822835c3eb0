//! The tensors and the first weights of the built-in models.

use super::*;

#[test]
fn an_mlp_is_traced_to_its_dense_layers() {
    let weights = first_weights(&config(&[80, 9], Activation::Tanh, Head::Win), 198, 1);
    let expected = DenseLayers {
        hidden: vec![80, 9],
        activation: Activation::Tanh,
        tensors: vec![[0, 1], [2, 3], [4, 5]],
    };
    assert_eq!(weights.architecture.dense_layers(), Some(&expected));
}

#[test]
fn an_mlps_first_weights_are_those_of_its_seeds_stream() {
    let weights = first_weights(&NetworkConfig::default(), 198, 1);
    let mut stream = Stream::new(1, tdlab_core::random::Purpose::InitialWeights, 0);
    let drawn = (0..16_000).map(|_| (0.1 * (2.0 * stream.fraction() - 1.0)) as f32);
    assert_eq!(weights.values, drawn.chain([0.0]).collect::<Vec<_>>());
}

#[test]
fn a_modules_initial_weights_depend_on_the_seed_alone() {
    let config = NetworkConfig {
        model: "residual".into(),
        ..Default::default()
    };
    let initial = |seed| first_weights(&config, INPUTS, seed);
    let at_once = std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3, 4, 5, 6, 7].map(|seed| scope.spawn(move || initial(seed)));
        threads.map(|thread| thread.join().unwrap())
    });
    assert!(at_once[..] == (0..8).map(initial).collect::<Vec<_>>() && at_once[0] != at_once[1]);
}
