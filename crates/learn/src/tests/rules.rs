//! `true-online` and `tdc` against their definitions, and the members of [`Rule`] that no built-in
//! rule uses.

use serde::{Deserialize, Serialize};
use tdlab_core::game::Side;

use super::*;

fn dot(a: &Weights, b: &Weights) -> f32 {
    a.values.iter().zip(&b.values).map(|(a, b)| a * b).sum()
}

/// One of `First`'s outputs and its gradient, by Burn's autodiff.
fn value_and_gradient(w: &Weights, episode: &Episode, t: usize, output: usize) -> (f32, Weights) {
    let Some((inputs, viewpoint)) = episode.positions.get(t) else {
        return (episode.result[output], Weights::zeros(&w.architecture));
    };
    let head = w.architecture.shape.head;
    let own = autodiff_gradient(w, inputs, &[0.0; 5]).0;
    // Second's win is First's loss, by any number of points.
    let (logit, sign) = match (viewpoint, output) {
        (Side::First, _) => (output, 1.0),
        (Side::Second, 0) => (0, -1.0),
        (Side::Second, _) => ((output + 1) % 4 + 1, 1.0),
    };
    let mut output_gradient = [0.0; 5];
    output_gradient[logit] = sign * head.slope(own[logit]);
    let (_, gradient) = autodiff_gradient(w, inputs, &output_gradient);
    (head.reorient(own, *viewpoint)[output], gradient)
}

/// Sutton and Barto's section 12.4: after each step, the game so far is learnt again from its first
/// weights, towards λ-returns that are cut off at that step.
#[test]
fn with_a_linear_value_true_online_is_the_online_lambda_return_algorithm() {
    let network = mlp(&[], "mover", Head::Linear);
    let (alpha, lambda) = (0.01, 0.8);
    let recording = Recording::new(&network, 2);
    let mut weights = recording.weights.clone();
    for episode in &recording.episodes {
        let steps = episode.positions.len();
        let features: Vec<Weights> = (0..steps)
            .map(|t| value_and_gradient(&weights, episode, t, 0).1)
            .collect();
        let first_weights = weights.clone();
        // `later[t]` is the value of `S_t+1`, by the weights that the algorithm had on reaching it.
        let mut later: Vec<Outputs> = Vec::new();
        for horizon in 1..=steps {
            let next = features.get(horizon);
            later.push(next.map_or(episode.result, |x| [dot(&weights, x); 5]));
            weights = first_weights.clone();
            for (t, x) in features[..horizon].iter().enumerate() {
                let error = defined_return(lambda)(&later[t..])[0] - dot(&weights, x);
                weights = weights.plus(alpha * error, x);
            }
        }
    }
    let expected = weights.plus(-1.0, &recording.weights);
    let config = |method: &str| by(method).alpha(alpha.into()).lambda(lambda.into());
    for device in [Device::Cpu, Device::Ndarray] {
        let found = recording.teach(&config("true-online"), device);
        assert_close(&found, &expected, 1e-4);
    }
    // Plain traces must not pass.
    let plain = recording.teach(&config("traces"), Device::Cpu);
    let error = plain.plus(-1.0, &expected);
    assert!(dot(&error, &error) > 1e-4 * dot(&expected, &expected));
}

#[test]
fn tdc_follows_its_equations_for_each_output_from_game_to_game() {
    let (alpha, beta, lambda) = (0.3, 0.5, 0.4);
    let recording = Recording::new(&modern_mlp(5), 2);
    let zeros = Weights::zeros(&recording.weights.architecture);
    let (mut w, mut v) = (recording.weights.clone(), vec![zeros.clone(); 5]);
    for episode in &recording.episodes {
        let mut e = vec![zeros.clone(); 5];
        for t in 0..episode.positions.len() {
            let before = w.clone();
            for (k, (e, v)) in e.iter_mut().zip(&mut v).enumerate() {
                let (value, g) = value_and_gradient(&before, episode, t, k);
                let (next_value, next_g) = value_and_gradient(&before, episode, t + 1, k);
                let delta = next_value - value;
                *e = g.plus(lambda, e);
                w = w.plus(alpha * delta, e);
                w = w.plus(-alpha * (1.0 - lambda) * dot(e, v), &next_g);
                *v = v.plus(beta * delta, e).plus(-beta * dot(v, &g), &g);
            }
        }
    }
    let mut config = by("tdc").alpha(alpha.into()).lambda(lambda.into());
    config.options.set("beta", beta);
    let expected = w.plus(-1.0, &recording.weights);
    for device in [Device::Cpu, Device::Ndarray] {
        assert_close(&recording.teach(&config, device), &expected, 1e-3);
    }
}

#[test]
fn tdc_is_plain_traces_without_its_second_step_size_or_at_lambda_1() {
    let recording = Recording::new(&modern_mlp(9), 4).with_exploration();
    for (lambda, beta) in [(0.5, 0.0), (1.0, 0.1)] {
        let traces = classic().lambda(lambda).batch(2);
        let mut tdc = traces.clone().method("tdc");
        tdc.options.set("beta", beta);
        let expected = recording.teach(&traces, Device::Cpu);
        assert_close(&recording.teach(&tdc, Device::Cpu), &expected, 1e-5);
    }
}

/// One-step updates that read the weights and both gradients, and shrink the weights.
#[derive(Default, Serialize, Deserialize)]
struct Inquisitive<const IS_LAST_FIRST: bool>;

impl<const IS_LAST_FIRST: bool> Rule for Inquisitive<IS_LAST_FIRST> {
    type Trace = ();
    type Memory = ();
    const ORDER: Order = if IS_LAST_FIRST {
        Order::LastFirst
    } else {
        Order::AsPlayed
    };
    const USES_NEXT_GRADIENT: bool = true;

    fn update(&self, step: &Step, _: &mut (), _: &mut (), weights: &mut Parameters) {
        weights.add_scaled(step.delta / step.gradient.norm(), &step.gradient);
        weights.add_scaled(weights.dot(&step.gradient), step.next_gradient());
        weights.scale(0.99);
    }
}

#[test]
fn a_rule_can_read_its_gradients_and_the_weights_in_either_order() {
    let recording = Recording::new(&modern_mlp(5), 2);
    let w = &recording.weights;
    let mut expected = Weights::zeros(&w.architecture);
    for episode in &recording.episodes {
        for (t, k) in (0..episode.positions.len()).flat_map(|t| (0..5).map(move |k| (t, k))) {
            let (value, g) = value_and_gradient(w, episode, t, k);
            let (next_value, next_g) = value_and_gradient(w, episode, t + 1, k);
            expected = expected
                .plus((next_value - value) / dot(&g, &g).sqrt(), &g)
                .plus(dot(w, &g), &next_g)
                .plus(-0.01, w);
        }
    }
    for rule in [
        RuleKind::of::<Inquisitive<false>>("as-played"),
        RuleKind::of::<Inquisitive<true>>("last-first"),
    ] {
        for (device, batch) in [(Device::Cpu, 1), (Device::Cpu, 2), (Device::Ndarray, 2)] {
            let found = recording.sum_changes(&rule, &classic().batch(batch), device);
            assert_close(&found, &expected, 1e-3);
        }
    }
}
