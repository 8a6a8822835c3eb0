//! `choose_without_values`, which goes by a 16-bit copy where that is quicker, held to `choose`, which never does.

use super::*;
use crate::game::Encoder;
use crate::game::backgammon::tests::{plays, random_decisions};

/// Decisions from random games of backgammon, two to an appraisal. Both sides move, and some plays end the game.
fn appraisals(head: Head, encoding: Encoding) -> Vec<Appraisal> {
    let (mut stream, mut all) = (Stream::from_seed(3), Vec::new());
    for positions in random_decisions(12).chunks(2) {
        let mut appraisal = Appraisal::new(head);
        for position in positions {
            let moves = plays(position);
            let exploratory_move = (stream.below(10) == 0).then(|| stream.below(moves.len()));
            appraisal.add(&Backgammon, &encoding, position, &moves, exploratory_move);
        }
        all.push(appraisal);
    }
    all
}

/// With AVX2 where the processor has it, since no other instruction set uses the copy.
fn network(weights: &Weights) -> (Network, bool) {
    let level = levels().into_iter().find(|&level| cpu::instruction_set(level) == "AVX2");
    let pass = KernelPass::new(&weights.architecture.shape, level.unwrap_or(Level::new()));
    (Network::with_pass(weights, Box::new(pass)), level.is_some())
}

/// Random weights within ±1.
fn weights(inputs: usize, width: usize, head: Head, seed: u64) -> Weights {
    let initial = Weights::initial(&mlp(inputs, &[width], Activation::Sigmoid, head), seed);
    initial.plus(9.0, &initial)
}

/// The modern recipe after 500,000 games. Its largest weights are about 20.
fn trained(configuration: &str) -> Weights {
    let run = format!("checkpoints/published/width-study/{configuration}/seed-101");
    Checkpoint::load(&Backgammon, run).unwrap().weights
}

/// Checks that both find the same moves but for a rare near-tie, and gives the share of decisions that coarse outputs settled.
#[track_caller]
fn coarse_share(network: &mut Network, appraisals: &[Appraisal]) -> f64 {
    let (mut settled, mut tipped, mut decisions) = (0, 0, 0);
    for appraisal in appraisals {
        let (mut fine, mut coarse) = (appraisal.clone(), appraisal.clone());
        network.evaluator().choose(&mut fine);
        network.evaluator().choose_without_values(&mut coarse);
        for (number, decision) in fine.decisions.iter().enumerate() {
            if coarse.best(number) != decision.best {
                let worths: Vec<f32> = fine.worths(number, |outputs| fine.head.points(outputs)).collect();
                let loss = worths[decision.best] - worths[coarse.best(number)];
                assert!(loss < 1e-3, "{loss}");
                tipped += 1;
            }
            let is_fine = |index: usize| {
                let candidate = fine.candidates.of(number).start + index;
                (0..fine.head.outputs())
                    .all(|k| coarse.outputs[candidate][k].to_bits() == fine.outputs[candidate][k].to_bits())
            };
            if let Some(exploratory_move) = decision.exploratory_move {
                assert!(is_fine(decision.best) && is_fine(exploratory_move));
            } else {
                decisions += 1;
                settled += u32::from(!is_fine(decision.best));
            }
        }
    }
    assert!(tipped <= decisions / 500, "{tipped} of {decisions}");
    f64::from(settled) / f64::from(decisions)
}

/// Holds a network to `choose`, and checks that the copy settles more than this share of the decisions.
#[track_caller]
fn check(weights: &Weights, encoding: Encoding, least_share: f64) {
    let (mut network, has_avx2) = network(weights);
    let share = coarse_share(&mut network, &appraisals(weights.architecture.shape.head, encoding));
    assert!(if has_avx2 { share > least_share } else { share == 0.0 }, "{share}");
}

#[test]
fn a_trained_networks_copy_settles_most_decisions() {
    for configuration in ["hidden=80,games=500000,alpha=0.16", "hidden=160,games=500000,alpha=0.32"] {
        check(&trained(configuration), Encoding::Mover, 0.75);
    }
}

#[test]
fn every_head_and_width_finds_the_same_moves() {
    // The widths take every size of tile, with and without padding.
    for (width, head, encoding) in [
        (105, Head::Points, Encoding::Tesauro),
        (64, Head::Win, Encoding::Tesauro),
        (7, Head::Equity, Encoding::Mover),
        (160, Head::Linear, Encoding::Mover),
    ] {
        check(&weights(encoding.inputs(), width, head, 1), encoding, 0.8);
    }
}

#[test]
fn moves_that_differ_by_about_as_much_as_the_rounding_are_told_apart() {
    let mut weights = weights(196, 80, Head::Points, 1);
    for weight in &mut weights.values[..196 * 80] {
        *weight *= 0.002;
    }
    check(&weights, Encoding::Mover, 0.1);
}

#[test]
fn the_copy_follows_the_weights() {
    let appraisals = appraisals(Head::Points, Encoding::Mover);
    let (mut network, has_avx2) = network(&weights(196, 80, Head::Points, 1));
    coarse_share(&mut network, &appraisals);
    let step = network.pass.to_vector(&weights(196, 80, Head::Points, 2));
    network.weights.add(&step);
    assert_eq!(coarse_share(&mut network, &appraisals) > 0.8, has_avx2);
}

#[test]
fn weights_that_do_not_fit_in_16_bits_are_not_copied() {
    let appraisals = appraisals(Head::Points, Encoding::Mover);
    for (place, misfit) in [(3, 32.0), (3, -40.0), (3, f32::INFINITY), (3, f32::NAN), (197 * 80, f32::NAN)] {
        let mut weights = weights(196, 80, Head::Points, 1);
        weights.values[place] = misfit;
        assert_eq!(coarse_share(&mut network(&weights).0, &appraisals), 0.0, "{misfit} at {place}");
    }
}

/// One decision, with a move that changes nothing and a move that makes these changes.
fn two_moves(shared: Input, changes: &[Input]) -> [Appraisal; 1] {
    let mut appraisal = Appraisal::new(Head::Win);
    appraisal.decisions.push(appraisal::Decision { mover: Side::First, exploratory_move: None, best: 0 });
    appraisal.candidates.begin_decision(|inputs| inputs.push(shared));
    appraisal.candidates.push(Candidate::Open(Side::First), |_| ());
    appraisal.candidates.push(Candidate::Open(Side::First), |inputs| inputs.extend(changes));
    [appraisal]
}

#[test]
fn inputs_and_sums_that_are_out_of_range_are_ranked_in_32_bits() {
    // The one unit's sum is 15 times the one input, and the logit is the unit.
    let mut weights = Weights::zeros(&mlp(1, &[1], Activation::Sigmoid, Head::Win));
    weights.values.copy_from_slice(&[15.0, 0.0, 1.0, 0.0]);
    let (mut network, has_avx2) = network(&weights);
    for (shared, changes, is_in_range) in [
        (0.0, &[0.1][..], true),
        (0.0, &[0.01; 32], true),
        (0.0, &[0.01; 33], false),
        (0.0, &[1.1, -1.0], false),
        // This overflows on the way, and comes back.
        (0.0, &[1.0, 1.0, 1.0, -1.0, -1.0, -0.9], true),
        // These take a sum that was cut off at ±32 back to where the sigmoid is steep.
        (3.0, &[-1.0, -1.0, -0.9], false),
        (-3.0, &[1.0, 1.0, 0.9], false),
    ] {
        let inputs: Vec<Input> = changes.iter().map(|&value| Input::new(0, value)).collect();
        let share = coarse_share(&mut network, &two_moves(Input::new(0, shared), &inputs));
        assert_eq!(share == 1.0, is_in_range && has_avx2, "{shared} and {changes:?}");
    }
}
