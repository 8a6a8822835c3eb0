//! The tensors and the first weights of the built-in models.

use super::*;

#[test]
fn an_mlps_tensors_are_its_modules() {
    let weights = first_weights(&NetworkConfig::default(), 198, 1);
    let mlp = &weights.architecture;
    let of_module = autodiff::examine(&mlp.model, &mlp.shape, mlp.kind.part());
    assert_eq!((&mlp.tensors, mlp.parameters()), (&of_module, 16_001));
    assert!(weights.values.iter().all(|weight| weight.abs() <= 0.1));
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
