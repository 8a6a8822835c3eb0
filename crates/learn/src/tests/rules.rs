//! `true-online` and `tdc` against their definitions, and the parts of [`Rule`] that no built-in
//! rule uses.

use serde::{Deserialize, Serialize};
use tdlab_core::game::Side;

use super::recording::{Changes, Episode, Recording, defined_return};
use super::*;

fn dot(a: &Weights, b: &Weights) -> f32 {
    a.values.iter().zip(&b.values).map(|(a, b)| a * b).sum()
}

/// One of `First`'s outputs and its gradient, by Burn's autodiff.
fn value_and_gradient(
    weights: &Weights,
    episode: &Episode,
    time: usize,
    output: usize,
) -> (f32, Weights) {
    let Some((inputs, viewpoint)) = episode.positions.get(time) else {
        return (
            episode.result[output],
            Weights::zeros(&weights.architecture),
        );
    };
    let head = weights.architecture.shape.head;
    let own = autodiff_gradient(weights, inputs, &[0.0; 5]).0;
    // Second's win is First's loss, and its gammons are First's lost ones.
    let (logit, sign) = match (viewpoint, output) {
        (Side::First, _) => (output, 1.0),
        (Side::Second, 0) => (0, -1.0),
        (Side::Second, _) => ((output + 1) % 4 + 1, 1.0),
    };
    let mut output_gradient = [0.0; 5];
    output_gradient[logit] = sign * head.slope(own[logit]);
    (
        head.reorient(own, *viewpoint)[output],
        autodiff_gradient(weights, inputs, &output_gradient).1,
    )
}

/// Sutton and Barto's section 12.4: after each step, the game so far is learnt again from its first
/// weights, towards λ-returns that are cut off at that step.
#[test]
fn with_a_linear_value_true_online_is_the_online_lambda_return_algorithm() {
    let network = NetworkConfig {
        hidden: vec![],
        outputs: Head::Linear,
        ..modern(1).0
    };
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
            later.push(
                features
                    .get(horizon)
                    .map_or(episode.result, |x| [dot(&weights, x); 5]),
            );
            weights = first_weights.clone();
            for (t, x) in features[..horizon].iter().enumerate() {
                weights = weights.plus(
                    alpha * (defined_return(lambda)(&later[t..])[0] - dot(&weights, x)),
                    x,
                );
            }
        }
    }
    let expected = weights.plus(-1.0, &recording.weights);
    let config = |method: &str| LearnerConfig {
        method: method.into(),
        alpha: alpha.into(),
        lambda: lambda.into(),
        ..Default::default()
    };
    for device in [Device::Cpu, Device::Ndarray] {
        assert_close(
            &recording.teach(&config("true-online"), device, Changes::Applied),
            &expected,
            1e-4,
        );
    }
    let plain_error = recording
        .teach(&config("traces"), Device::Cpu, Changes::Applied)
        .plus(-1.0, &expected);
    assert!(
        dot(&plain_error, &plain_error) > 1e-4 * dot(&expected, &expected),
        "plain traces must not pass"
    );
}

#[test]
fn tdc_follows_its_equations_for_each_output_from_game_to_game() {
    let (alpha, beta, lambda) = (0.3, 0.5, 0.4);
    let recording = Recording::new(&modern(5).0, 2);
    let zeros = Weights::zeros(&recording.weights.architecture);
    let (mut w, mut v) = (recording.weights.clone(), vec![zeros.clone(); 5]);
    for episode in &recording.episodes {
        let mut e = vec![zeros.clone(); 5];
        for t in 0..episode.positions.len() {
            let before = w.clone();
            for (k, (e, v)) in e.iter_mut().zip(&mut v).enumerate() {
                let [(value, g), (next_value, next_g)] =
                    [t, t + 1].map(|t| value_and_gradient(&before, episode, t, k));
                let delta = next_value - value;
                *e = g.plus(lambda, e);
                w = w
                    .plus(alpha * delta, e)
                    .plus(-alpha * (1.0 - lambda) * dot(e, v), &next_g);
                *v = v.plus(beta * delta, e).plus(-beta * dot(v, &g), &g);
            }
        }
    }
    let mut config = LearnerConfig {
        method: "tdc".into(),
        alpha: alpha.into(),
        lambda: lambda.into(),
        ..Default::default()
    };
    config.options.set("beta", beta);
    for device in [Device::Cpu, Device::Ndarray] {
        assert_close(
            &recording.teach(&config, device, Changes::Applied),
            &w.plus(-1.0, &recording.weights),
            1e-3,
        );
    }
}

#[test]
fn tdc_is_plain_traces_without_its_second_step_size_or_at_lambda_1() {
    let recording = Recording::new(&modern(9).0, 4).with_exploration();
    for (lambda, beta) in [(0.5, 0.0), (1.0, 0.1)] {
        let traces = LearnerConfig {
            lambda,
            batch: 2,
            ..Default::default()
        };
        let mut tdc = LearnerConfig {
            method: "tdc".into(),
            ..traces.clone()
        };
        tdc.options.set("beta", beta);
        let [found, expected] =
            [tdc, traces].map(|config| recording.teach(&config, Device::Cpu, Changes::Applied));
        assert_close(&found, &expected, 1e-5);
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
    let recording = Recording::new(&modern(5).0, 2);
    let w = &recording.weights;
    let mut expected = Weights::zeros(&w.architecture);
    for episode in &recording.episodes {
        for (t, k) in (0..episode.positions.len()).flat_map(|t| (0..5).map(move |k| (t, k))) {
            let [(value, g), (next_value, next_g)] =
                [t, t + 1].map(|t| value_and_gradient(w, episode, t, k));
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
            let config = LearnerConfig {
                batch,
                ..Default::default()
            };
            assert_close(
                &recording.teach_rule(&rule, &config, device, Changes::Summed),
                &expected,
                1e-3,
            );
        }
    }
}
