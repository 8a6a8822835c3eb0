//! Random operations on two vectors, beside the same on plain numbers.

use super::*;

#[test]
fn a_vectors_sparsity_and_common_factor_cannot_be_seen() {
    let networks: [(_, &[usize]); 3] = [
        (Device::Cpu, &[19, 3]),
        (Device::Cpu, &[]),
        (Device::Ndarray, &[19, 3]),
    ];
    for (device, hidden) in networks {
        let weights = first_weights(&config(hidden, Activation::Tanh, Head::Win), INPUTS, 1);
        let network = Network::new(&weights, device).unwrap();
        let mut pass = network.pass;
        let mut stream = Stream::from_seed(2);
        let rows = random_positions(&mut stream, 3);
        pass.differentiate(&network.weights, rows.all(), &mut Vec::new());
        let gradients = [0, 1, 2].map(|at| autodiff_gradient(&weights, rows.row(at), &[1.0; 5]).1);
        let mut vectors = [network.weights.zeros_like(), network.weights.zeros_like()];
        let zeros = Weights::zeros(&weights.architecture);
        let mut plain = [zeros.clone(), zeros];
        for _ in 0..2000 {
            if stream.below(2) == 0 {
                vectors.reverse();
                plain.reverse();
            }
            let ([vector, other], [numbers, others]) = (&mut vectors, &mut plain);
            let factor = 1.6 * stream.fraction() as f32 - 0.8;
            match stream.below(23) {
                0..8 => {
                    vector.scale(factor);
                    *numbers = numbers.plus(factor - 1.0, numbers);
                }
                8..12 => {
                    vector.add_scaled(factor, other);
                    *numbers = numbers.plus(factor, others);
                }
                12..18 => {
                    let position = stream.below(3);
                    pass.add_logit_gradient(logit_at(&rows, position, 0), factor, vector);
                    *numbers = numbers.plus(factor, &gradients[position]);
                }
                18 => {
                    vector.combine(other, |a, b| a.max(b) + 0.01);
                    for (a, &b) in numbers.values.iter_mut().zip(&others.values) {
                        *a = a.max(b) + 0.01;
                    }
                }
                19 | 20 => {
                    other.for_each_nonzero(&mut *vector, |b, a| *a += (b * *a).sin() + b.sin());
                    for (a, &b) in numbers.values.iter_mut().zip(&others.values) {
                        *a += (b * *a).sin() + b.sin();
                    }
                }
                _ => {
                    vector.scale(0.0);
                    numbers.values.fill(0.0);
                }
            }
            let sum = |term: fn(f32, f32) -> f32| {
                let pairs = numbers.values.iter().zip(&others.values);
                pairs.map(|(&a, &b)| term(a, b)).sum::<f32>()
            };
            for (found, expected) in [
                (vector.dot(other), sum(|a, b| a * b)),
                (vector.l1_norm(), sum(|a, _| a.abs())),
                (vector.norm(), sum(|a, _| a * a).sqrt()),
            ] {
                let tolerance = 1e-4 * (1.0 + expected.abs());
                assert!(
                    (found - expected).abs() < tolerance,
                    "{found} for {expected}"
                );
            }
        }
    }
}
