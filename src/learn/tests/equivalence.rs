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

impl Evaluator for Frozen {
    fn evaluate(&mut self, candidates: &Candidates, outputs: &mut Vec<Outputs>) {
        self.engine.evaluate(candidates, outputs);
    }
    fn forward(&mut self, positions: Positions<'_>, outputs: &mut Vec<Outputs>) {
        self.engine.forward(positions, outputs);
    }
    fn add_gradient(&mut self, positions: Positions<'_>, seeds: &[Outputs]) {
        self.engine.add_gradient(positions, seeds);
    }
    fn preferred_positions(&self) -> usize {
        self.engine.preferred_positions()
    }
}

impl Engine for Frozen {
    fn share_out(&mut self, parts: usize, work: &(dyn Fn(usize, &mut dyn Evaluator) + Sync)) {
        self.engine.share_out(parts, work);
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
    fn cut_traces(&mut self, game: usize) {
        self.engine.cut_traces(game);
    }
    fn snapshot(&self) -> Snapshot {
        Snapshot { weights: self.summed.clone(), adam: None }
    }
}

/// The summed updates of traces and of λ-returns.
fn both_views(recording: &Recording, config: &LearnerConfig) -> [Weights; 2] {
    [Method::Traces, Method::LambdaReturn].map(|method| {
        let config = LearnerConfig { method, alpha: 1.0, ..config.clone() };
        let engine = CpuEngine::new(&recording.start(&config));
        recording.teach(&config, &mut Frozen { engine, summed: recording.weights.clone() })
    })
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
        let config = LearnerConfig { lambda, loss, batch, ..Default::default() };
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
    let network = NetworkConfig { hidden: vec![20], outputs: Head::Equity, ..Default::default() };
    let (recording, config) =
        (Recording::new(&network, 2), LearnerConfig { discount: 0.9, batch: 2, ..Default::default() });
    let expected = recording.autodiff_update(config.loss, |later| {
        let shrunk: Vec<_> = (1..).zip(later).map(|(n, value)| value.map(|v| v * 0.9f32.powi(n))).collect();
        defined_return(0.7)(&shrunk)
    });
    both_views(&recording, &config).iter().for_each(|update| assert_close(update, &expected, 1e-3));
}

#[test]
fn the_views_agree_on_cuts_and_corrections() {
    let (network, config) = (modern(20).0, LearnerConfig { discount: 0.98, batch: 3, ..Default::default() });
    let [backward, forward] = both_views(&Recording::new(&network, 3).with_detours(), &config);
    assert_close(&backward, &forward, 1e-3);
}

#[test]
fn cutting_at_every_move_is_one_step_td() {
    let mut recording = Recording::new(&NetworkConfig::default(), 1);
    recording.episodes[0].transitions.iter_mut().for_each(|transition| transition.is_cut = true);
    let expected = recording.autodiff_update(Loss::Squared, |later| later[0]);
    both_views(&recording, &Default::default())
        .iter()
        .for_each(|update| assert_close(update, &expected, 1e-3));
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
