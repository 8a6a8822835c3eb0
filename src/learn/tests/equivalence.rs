//! With the weights frozen, the backward and forward views are one algorithm.

use super::recording::{Recording, defined_return};
use super::*;
use crate::game::{Candidates, Positions};

/// Takes each step on a copy, and adds up the steps while its own weights stay put.
struct Frozen {
    engine: CpuEngine,
    summed: Weights,
}

impl Frozen {
    fn try_out(&mut self, step: impl FnOnce(&mut CpuEngine)) {
        let mut copy = self.engine.clone();
        step(&mut copy);
        self.summed =
            self.summed.plus(1.0, &copy.snapshot().weights.plus(-1.0, &self.engine.snapshot().weights));
    }
}

impl Engine for Frozen {
    fn evaluate(&mut self, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        self.engine.evaluate(candidates, outputs);
    }
    fn forward(&mut self, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        self.engine.forward(positions, outputs);
    }
    fn add_gradient(&mut self, positions: Positions<'_>, seeds: &[Outputs]) {
        self.engine.add_gradient(positions, seeds);
    }
    fn step(&mut self, alpha: f32) {
        self.try_out(|copy| copy.step(alpha));
    }
    fn step_at(&mut self, position: Positions<'_>, seed: Outputs, alpha: f32) {
        self.try_out(|copy| copy.step_at(position, seed, alpha));
    }
    fn reset_traces(&mut self, games: usize) {
        self.engine.reset_traces(games);
    }
    fn update_traces(&mut self, decay: f32, positions: Positions<'_>, games: &[usize], seeds: &[Outputs]) {
        self.engine.update_traces(decay, positions, games, seeds);
    }
    fn step_along_traces(&mut self, errors: &[Outputs], alpha: f32) {
        self.try_out(|copy| copy.step_along_traces(errors, alpha));
    }
    fn preferred_positions(&self) -> usize {
        self.engine.preferred_positions()
    }
    fn snapshot(&self) -> Snapshot {
        Snapshot { weights: self.summed.clone(), adam: None }
    }
}

/// Holds both learners' summed updates to each other, and to autodiff's towards `target`.
fn check(lambda: f64, target: impl Fn(&[Outputs]) -> Outputs) {
    for (inputs, outputs, loss, batch) in [
        ("tesauro", Head::Win, Loss::Squared, 1),
        ("mover", Head::Points, Loss::CrossEntropy, 1),
        ("mover", Head::Points, Loss::Squared, 3),
        ("mover", Head::Equity, Loss::Squared, 2),
    ] {
        let network =
            NetworkConfig { hidden: vec![20], inputs: inputs.into(), outputs, ..Default::default() };
        let recording = Recording::new(&network, batch);
        let [backward, forward] = [Method::Traces, Method::LambdaReturn].map(|method| {
            let config = LearnerConfig { method, lambda, loss, batch, alpha: 1.0, ..Default::default() };
            let engine = CpuEngine::new(&recording.start(&config));
            recording.teach(&config, &mut Frozen { engine, summed: recording.weights.clone() })
        });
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
fn traces_do_not_outlive_their_game() {
    let (recording, config) =
        (Recording::new(&NetworkConfig::default(), 1), LearnerConfig { lambda: 1.0, ..Default::default() });
    let mut used = CpuEngine::new(&recording.start(&config));
    recording.teach(&config, &mut used);
    let mut unused = CpuEngine::new(&used.snapshot());
    assert_eq!(recording.teach(&config, &mut used), recording.teach(&config, &mut unused));
}
