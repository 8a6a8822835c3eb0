//! Rules that value positions under weights of their own.

use serde::{Deserialize, Serialize};

use super::*;

/// It fails unless a copy of the weights, made afresh at each step, gives the step's own values.
#[derive(Default, Serialize, Deserialize)]
struct Copying<const IS_FORWARD: bool>;

impl<const IS_FORWARD: bool> Rule for Copying<IS_FORWARD> {
    type Trace = ();
    type Memory = (Vector, Vector);
    const ORDER: Order = if IS_FORWARD {
        Order::LastFirst
    } else {
        Order::AsPlayed
    };
    const USES_KEPT_WEIGHTS: bool = true;

    fn update(
        &self,
        step: &Step,
        _: &mut (),
        (copy, zeros): &mut Self::Memory,
        weights: &mut Parameters,
    ) {
        copy.copy_from(weights);
        copy.scale(0.5);
        copy.add_scaled(0.5, &**weights);
        assert!((step.value_under(copy) - step.value).abs() < 1e-5);
        assert_eq!(step.value_under(zeros), 0.5);
        assert!((step.next_value_under(copy) - step.next_value).abs() < 1e-4);
        let of_zeros = if step.is_last { step.next_value } else { 0.5 };
        assert_eq!(step.next_value_under(zeros), of_zeros);
        weights.add_scaled(step.alpha * step.delta, &step.gradient);
    }
}

#[test]
fn kept_weights_value_both_ends_of_a_step_in_either_order_and_in_replay() {
    let recording = Recording::new(&modern_mlp(5), 4);
    let mut replaying = by("lambda-return").lambda(0.0).batch(2);
    replaying.replay = 2;
    replaying.replay_window = 50;
    for device in [Device::Cpu, Device::Ndarray] {
        for (rule, config) in [
            (
                RuleKind::of::<Copying<false>>("copying"),
                classic().lambda(0.0).batch(2),
            ),
            (
                RuleKind::of::<Copying<true>>("copying"),
                by("lambda-return").lambda(0.0).batch(2),
            ),
        ] {
            let expected = recording.sum_changes(&config.rule().unwrap(), &config, device);
            assert_close(
                &recording.sum_changes(&rule, &config, device),
                &expected,
                1e-5,
            );
        }
        let rule = RuleKind::of::<Copying<true>>("copying");
        let replayed = recording.sum_changes(&rule, &replaying, device);
        assert_ne!(
            replayed,
            recording.sum_changes(&rule, &by("lambda-return").batch(2), device)
        );
    }
}
