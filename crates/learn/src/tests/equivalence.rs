//! With the weights frozen, the backward and forward views are one algorithm.

use super::*;

/// The summed updates of traces and of λ-returns.
fn both_views(recording: &Recording, config: &LearnerConfig) -> [Weights; 2] {
    ["traces", "lambda-return"].map(|method| {
        let config = config.clone().method(method).alpha(1.0);
        recording.sum_changes(&config.rule().unwrap(), &config, Device::Cpu)
    })
}

/// Holds both rules' summed updates to each other, and to autodiff's towards `target`.
fn check(lambda: f64, target: impl Fn(&[Outputs]) -> Outputs) {
    for (inputs, outputs, loss, batch) in [
        ("tesauro", Head::Win, Loss::Squared, 1),
        ("mover", Head::Points, Loss::CrossEntropy, 1),
        ("mover", Head::Points, Loss::Squared, 3),
        ("mover", Head::Equity, Loss::Squared, 2),
        ("mover", Head::Linear, Loss::Squared, 1),
    ] {
        let recording = Recording::new(&mlp(&[20], inputs, outputs), batch);
        let config = classic().lambda(lambda).loss(loss).batch(batch);
        let [backward, forward] = both_views(&recording, &config);
        assert_close(&backward, &forward, 1e-3);
        assert_close(&backward, &recording.autodiff_update(loss, &target), 1e-3);
    }
}

#[test]
fn summed_trace_updates_equal_the_lambda_return_updates() {
    check(0.7, defined_return(0.7));
}

#[test]
fn lambda_0_is_one_step_td() {
    check(0.0, |later| later[0]);
}

#[test]
fn lambda_1_is_monte_carlo() {
    check(1.0, |later| later[later.len() - 1]);
}

#[test]
fn a_discount_shrinks_each_later_value_by_its_distance() {
    let recording = Recording::new(&mlp(&[20], "tesauro", Head::Equity), 2);
    let mut config = classic().batch(2);
    config.discount = 0.9;
    let expected = recording.autodiff_update(config.loss, |later| {
        let shrink = |(n, value): (i32, &Outputs)| value.map(|v| v * 0.9f32.powi(n));
        let shrunk: Vec<_> = (1..).zip(later).map(shrink).collect();
        defined_return(0.7)(&shrunk)
    });
    for update in both_views(&recording, &config).iter() {
        assert_close(update, &expected, 1e-3);
    }
}

#[test]
fn the_views_agree_on_cuts_and_corrections() {
    let network = modern_mlp(20);
    let mut config = classic().batch(3);
    config.discount = 0.98;
    let [backward, forward] = both_views(&Recording::new(&network, 3).with_exploration(), &config);
    assert_close(&backward, &forward, 1e-3);
}

#[test]
fn cutting_at_every_move_is_one_step_td() {
    let mut recording = Recording::new(&NetworkConfig::default(), 1);
    for transition in recording.episodes[0].transitions.iter_mut() {
        transition.is_cut = true;
    }
    let expected = recording.autodiff_update(Loss::Squared, |later| later[0]);
    for update in both_views(&recording, &Default::default()).iter() {
        assert_close(update, &expected, 1e-3);
    }
}

#[test]
fn traces_do_not_outlive_their_game() {
    let recording = Recording::new(&NetworkConfig::default(), 3);
    let expected = recording.autodiff_update(Loss::Squared, |later| later[later.len() - 1]);
    for update in both_views(&recording, &classic().lambda(1.0)) {
        assert_close(&update, &expected, 1e-3);
    }
}
