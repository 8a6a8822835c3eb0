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

/// The check against autodiff allows for rounding, which must never cost a built-in model its
/// kernels.
#[test]
fn built_in_models_of_every_shape_pass_their_check() {
    let mut stream = Stream::from_seed(1);
    for _ in 0..150 {
        let depth = stream.below(9);
        let hidden: Vec<usize> = (0..depth)
            .map(|_| [1, 2, 5, 20, 80, 200][stream.below(6)])
            .collect();
        let activation = [Activation::Sigmoid, Activation::Relu, Activation::Tanh][stream.below(3)];
        let mut config = config(
            &hidden,
            activation,
            [Head::Win, Head::Points][stream.below(2)],
        );
        if stream.below(4) == 0 {
            config.model = "residual".into();
            config.hidden = vec![2 + stream.below(100)];
            config.options.set("blocks", depth);
        }
        let architecture = Architecture::new(&config, [1, 11, 198, 792][stream.below(4)]).unwrap();
        assert_eq!(architecture.obstacle(), None, "{architecture:?}");
    }
}
