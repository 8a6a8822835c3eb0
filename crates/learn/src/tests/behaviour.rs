//! Fingerprints must pass over rounding, and notice a small change.

use super::*;
use crate::Recipe;

/// The recipe, and its state after some training.
fn trained(network: NetworkConfig, learner: LearnerConfig) -> (Recipe, TrainerState) {
    let game = Arc::new(Encoded::new(&Backgammon, &network).unwrap());
    let recipe = Recipe::new(game, &network, &learner, 40, 1).unwrap();
    let mut training =
        Training::resume(recipe.clone(), Device::Cpu, &recipe.first_state().unwrap()).unwrap();
    while !training.is_finished() {
        training.play_batch(None).unwrap();
    }
    (recipe, training.state().unwrap())
}

fn recipes() -> Vec<(Recipe, TrainerState)> {
    let (usual, classic) = (NetworkConfig::default(), LearnerConfig::default());
    let deep = NetworkConfig {
        hidden: vec![32, 16],
        activation: Activation::Relu,
        outputs: Head::Points,
        ..usual.clone()
    };
    let modern = LearnerConfig {
        method: "lambda-return".into(),
        loss: Loss::CrossEntropy,
        ..classic.clone()
    };
    let batched = LearnerConfig {
        batch: 8,
        alpha: 0.003,
        optimiser: Optimiser::Adam,
        ..modern.clone()
    };
    vec![
        trained(usual.clone(), classic.clone()),
        trained(
            usual.clone(),
            LearnerConfig {
                final_alpha: Some(0.0),
                average: 0.5,
                exploration: 0.1,
                ..modern
            },
        ),
        trained(
            usual,
            LearnerConfig {
                optimiser: Optimiser::Adam,
                alpha: 0.001,
                ..classic
            },
        ),
        trained(deep.clone(), batched.clone()),
        trained(
            deep,
            LearnerConfig {
                optimiser: Optimiser::Muon,
                replay: 2,
                targets: Targets::Averaged,
                ..batched
            },
        ),
    ]
}

#[test]
fn another_device_or_a_last_bit_is_no_change_and_a_percent_is_one() {
    for (recipe, state) in recipes() {
        let changed_part = |alpha: f64, device| {
            let mut edited = recipe.clone();
            edited.learner.alpha *= alpha;
            let [then, now] = [(&recipe, Device::Cpu), (&edited, device)]
                .map(|(it, device)| it.behaviour(device).unwrap());
            let early = then.changed_part(&now, "backgammon", &recipe.network, &recipe.learner);
            let [then, now] = [&recipe, &edited].map(|it| it.lesson(&state));
            [
                early,
                then.changed_part(&now, &recipe.network, &recipe.learner),
            ]
        };
        assert_eq!(
            changed_part(1.0 + 2e-7, Device::Ndarray),
            [None, None],
            "{:?}",
            recipe.learner
        );
        let blamed = changed_part(1.01, Device::Cpu);
        assert!(
            blamed
                .iter()
                .all(|part| part.as_ref().is_some_and(|part| part.contains("the rule"))),
            "{:?}",
            recipe.learner
        );
    }
}
