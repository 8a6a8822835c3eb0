//! Fingerprints must pass over rounding, and notice a small change.

use super::*;

/// The recipe, and its state after some training.
fn trained(network: &NetworkConfig, learner: &LearnerConfig) -> (Recipe, TrainerState) {
    let game = Arc::new(Encoded::new(&Backgammon, network).unwrap());
    let recipe = Recipe::new(game, network, learner, 40, 1).unwrap();
    let mut training =
        Training::resume(recipe.clone(), Device::Cpu, &recipe.first_state().unwrap()).unwrap();
    while !training.is_finished() {
        training.play_batch(None).unwrap();
    }
    (recipe, training.state().unwrap())
}

fn recipes() -> Vec<(Recipe, TrainerState)> {
    let usual = NetworkConfig::default();
    let mut deep = mlp(&[32, 16], "tesauro", Head::Points);
    deep.activation = Activation::Relu;
    let forward = by("lambda-return").loss(Loss::CrossEntropy);
    let adam = |config: LearnerConfig| config.optimised_by("adam");
    let batched = adam(forward.clone()).batch(8).alpha(0.003);
    let exploring = LearnerConfig {
        final_alpha: Some(0.0),
        average: 0.5,
        exploration: 0.1,
        ..forward
    };
    let mut replaying = batched.clone().optimised_by("muon");
    replaying.replay = 2;
    vec![
        trained(&usual, &classic()),
        trained(&usual, &exploring),
        trained(&usual, &adam(classic()).alpha(0.001)),
        trained(&deep, &batched),
        trained(&deep, &replaying.targets(Targets::Averaged)),
    ]
}

#[test]
fn another_device_or_a_last_bit_is_no_change_and_a_percent_is_one() {
    for (recipe, state) in recipes() {
        let (network, learner) = (&recipe.network, &recipe.learner);
        let (behaviour, lesson) = (
            recipe.behaviour(Device::Cpu).unwrap(),
            recipe.lesson(&state),
        );
        let changed_parts = |factor: f64, device| {
            let mut edited = recipe.clone();
            edited.learner.alpha *= factor;
            let now = edited.behaviour(device).unwrap();
            let early = behaviour.changed_part(&now, "backgammon", network, learner);
            let late = lesson.changed_part(&edited.lesson(&state), network, learner);
            [early, late]
        };
        let blamed = changed_parts(1.0 + 2e-7, Device::Ndarray);
        assert_eq!(blamed, [None, None], "{learner:?}");
        for part in changed_parts(1.01, Device::Cpu) {
            assert!(part.unwrap_or_default().contains("the rule"), "{learner:?}");
        }
    }
}
