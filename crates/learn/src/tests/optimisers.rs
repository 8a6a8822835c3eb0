//! Adam, Muon and the revival of units, held to their equations.

use std::f64::consts::PI;

use super::*;
use crate::optimisers::stepper::Stepper;

/// The equations are those of Loshchilov and Hutter's AdamW, in `f64`.
#[test]
fn adam_follows_its_equations_for_many_steps() {
    for (options, [beta1, beta2, epsilon]) in [(false, [0.9, 0.998, 1e-8]), (true, [0.5, 0.9, 3.0])]
    {
        let mut config = classic().optimised_by("adam");
        config.weight_decay = 0.5;
        for (name, value) in [("beta1", beta1), ("beta2", beta2), ("epsilon", epsilon)] {
            if options {
                config.optimiser_options.set(name, value);
            }
        }
        let Trial {
            mut network,
            mut stepper,
        } = Trial::new(&[4], &config, Device::Cpu);
        let start = network.own_weights();
        let without_moments = |&weight: &f32| [f64::from(weight), 0.0, 0.0];
        let mut expected: Vec<[f64; 3]> = start.values.iter().map(without_moments).collect();
        let mut stream = Stream::from_seed(1);
        for step in 1..=300 {
            let draw = |_| (stream.fraction() - 0.4) as f32 * step as f32;
            let values: Vec<f32> = (0..expected.len()).map(draw).collect();
            for ([w, m, v], &g) in expected.iter_mut().zip(&values) {
                *m = beta1 * *m + (1.0 - beta1) * f64::from(g);
                *v = beta2 * *v + (1.0 - beta2) * f64::from(g).powi(2);
                let m_hat = *m / (1.0 - f64::powi(beta1, step));
                let v_hat = *v / (1.0 - f64::powi(beta2, step));
                *w += 0.01 * (m_hat / (v_hat.sqrt() + epsilon) - 0.5 * *w);
            }
            let mut gradient = network.to_vector(&Weights::new(&start.architecture, values));
            stepper.step(&mut network.weights, &mut gradient, 0.01);
        }
        let expected = expected.iter().map(|&[w, ..]| w as f32).collect();
        let expected = Weights::new(&start.architecture, expected).plus(-1.0, &start);
        assert_close(&network.own_weights().plus(-1.0, &start), &expected, 1e-4);
    }
}

/// An optimiser, and a network on which to try it.
struct Trial {
    network: Network,
    stepper: Stepper,
}

impl Trial {
    fn new(hidden: &[usize], config: &LearnerConfig, device: Device) -> Self {
        let mut network = mlp(hidden, "", Head::Win);
        network.activation = Activation::Relu;
        let weights = Weights::initial(&Architecture::new(&network, 3).unwrap(), 1);
        let network = Network::new(&weights, device).unwrap();
        let state = TrainerState::fresh(weights, config).unwrap().optimiser;
        let optimiser = config
            .optimiser()
            .unwrap()
            .configure(&config.optimiser_options);
        let stepper = (optimiser.unwrap().new_stepper)(config, &network, &state);
        Self { network, stepper }
    }

    /// The direction of the next step, whose gradient is 1 but for the named tensor.
    fn step(&mut self, name: &str, gradient: &[f64]) -> (Vec<f32>, Weights) {
        let Self { network, stepper } = self;
        let architecture = &network.architecture;
        let mut places = architecture.places();
        let (_, place) = places.find(|(tensor, _)| tensor.name == name).unwrap();
        let mut values = vec![1.0; architecture.parameters()];
        values.splice(place.clone(), gradient.iter().map(|&number| number as f32));
        let mut sum = network.to_vector(&Weights::new(architecture, values));
        stepper.find_direction(&network.weights, &mut sum, 1.0);
        let mut all = network.to_weights(&sum);
        (all.values.drain(place).collect(), all)
    }
}

/// The gradients share their singular vectors, which are those of the cosine transform. Muon must
/// keep those, and put each singular value through its polynomial.
#[test]
fn muon_acts_on_the_singular_values_of_the_momentum() {
    let basis = |size: usize, k: usize, at: usize| {
        (2.0 / size as f64).sqrt() * (PI * (k + 1) as f64 * (at as f64 + 0.5) / size as f64).cos()
    };
    let settings = classic().optimised_by("muon");
    for (device, rows, columns) in [
        (Device::Cpu, 130, 37),
        (Device::Cpu, 9, 100),
        (Device::Ndarray, 20, 7),
    ] {
        let matrix = |singular: [f64; 4]| -> Vec<f64> {
            let term = |k: usize, row, column| {
                singular[k] * basis(rows, k, row) * basis(columns, k, column)
            };
            let entry = |at: usize| (0..4).map(|k| term(k, at / columns, at % columns)).sum();
            (0..rows * columns).map(entry).collect()
        };
        let mut trial = Trial::new(&[rows, columns], &settings, device);
        let mut mean = [0.0; 4];
        for gradient in [
            [9.0, 3.0, 1.0, 0.2],
            [-1.0, 5.0, 0.5, 0.1],
            [2.0, -8.0, 0.0, 0.3],
        ] {
            mean = std::array::from_fn(|k| 0.9 * mean[k] + 0.1 * gradient[k]);
            let momentum: [f64; 4] = std::array::from_fn(|k| 0.9 * mean[k] + 0.1 * gradient[k]);
            let length = momentum.iter().map(|x| x * x).sum::<f64>().sqrt();
            let iterate = |x: f64, _| 3.4445 * x - 4.775 * x.powi(3) + 2.0315 * x.powi(5);
            let scale = 0.2 * (rows.max(columns) as f64).sqrt();
            let expected = matrix(momentum.map(|x| scale * (0..5).fold(x / length, iterate)));

            let (found, others) = trial.step("layers.1.weight", &matrix(gradient));
            for (&found, expected) in found.iter().zip(expected) {
                assert!((f64::from(found) - expected).abs() < 1e-3);
            }
            // Adam's step for a steady gradient is 1.
            assert!(others.values.iter().all(|step| (step - 1.0).abs() < 1e-4));
        }
    }
}

/// The gradient's rows are orthogonal, so their lengths are its singular values.
#[test]
fn muon_handles_the_first_layer_only_if_asked() {
    let gradient = [[3.0, 0.0, 0.0], [0.0, 0.0, -4.0], [0.0; 3]].concat();
    let iterate = |x: f32, _| 3.4445 * x - 4.775 * x.powi(3) + 2.0315 * x.powi(5);
    let by_muon = [0.6, -0.8].map(|x| 0.2 * 3f32.sqrt() * (0..5).fold(x, iterate));
    for (is_asked, expected) in [(true, by_muon), (false, [1.0, -1.0])] {
        let mut settings = classic().optimised_by("muon");
        settings.optimiser_options.set("first_layer", is_asked);
        let mut trial = Trial::new(&[3, 2], &settings, Device::Cpu);
        let (found, _) = trial.step("layers.0.weight", &gradient);
        for (found, expected) in [found[0], found[5]].into_iter().zip(expected) {
            assert!((found - expected).abs() < 1e-4, "{found} for {expected}");
        }
    }
}

#[test]
fn only_a_unit_that_has_long_been_silent_is_revived() {
    let mut settings = classic().optimised_by("adam");
    settings.revive = true;
    for device in [Device::Cpu, Device::Ndarray] {
        for name in ["layers.0.bias", "layers.1.bias"] {
            let mut trial = Trial::new(&[2, 2], &settings, device);
            trial.step(name, &[-1.0, -1.0]);
            let steps: Vec<_> = (0..60).map(|_| trial.step(name, &[0.0, -1.0]).0).collect();
            assert!(steps[..20].iter().all(|step| step[0] < 0.0), "{steps:?}");
            assert_eq!(steps[59][0], 1.0, "{steps:?}");
            assert!(steps.iter().all(|step| step[1] < 0.0));
        }
    }
}
