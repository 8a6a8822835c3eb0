//! `pick`, which goes by a 16-bit copy where that is quicker, held to `choose`, which never does.

use super::*;
use crate::game::{Encoder, Turn, list_moves};

/// Decisions from random games of backgammon, eight to an appraisal. Both sides move, and some plays end the game.
fn appraisals(head: Head, encoding: Encoding) -> Vec<Appraisal> {
    let (mut stream, mut moves) = (Stream::from_seed(3), Vec::new());
    let mut all = vec![Appraisal::new(head)];
    for _ in 0..4 {
        let mut state = Backgammon.start();
        while Backgammon.turn(&state).result().is_none() {
            if let Turn::Chance(_) = Backgammon.turn(&state) {
                let roll = Backgammon.draw_chance(&state, &mut stream, &mut Vec::new());
                Backgammon.apply(&mut state, roll);
                continue;
            }
            list_moves(&Backgammon, &state, &mut moves);
            if all[all.len() - 1].decisions.len() == 8 {
                all.push(Appraisal::new(head));
            }
            let exploratory_move = (stream.below(10) == 0).then(|| stream.below(moves.len()));
            all.last_mut().unwrap().add(&Backgammon, &encoding, &state, &moves, exploratory_move);
            Backgammon.apply(&mut state, moves[stream.below(moves.len())]);
        }
    }
    all
}

/// With AVX2 where the processor has it, since no other instruction set uses the copy.
fn network(weights: &Weights) -> (Network, bool) {
    let level = levels().into_iter().find(|&level| cpu::instruction_set(level) == "AVX2");
    let pass = KernelPass::new(&weights.architecture.shape, level.unwrap_or(Level::new()));
    (Network::with_pass(weights, Box::new(pass)), level.is_some())
}

/// Weights as large as a trained network's.
fn weights(inputs: usize, width: usize, head: Head, seed: u64) -> Weights {
    let initial = Weights::initial(&mlp(inputs, &[width], Activation::Sigmoid, head), seed);
    initial.plus(9.0, &initial)
}

/// Checks that both find the same moves, and says whether `pick` left any coarse outputs.
#[track_caller]
fn check_picks(network: &mut Network, appraisals: &[Appraisal]) -> bool {
    let mut is_coarse = false;
    for appraisal in appraisals {
        let (mut chosen, mut picked) = (appraisal.clone(), appraisal.clone());
        network.evaluator().choose(&mut chosen);
        network.evaluator().pick(&mut picked);
        for (number, decision) in chosen.decisions.iter().enumerate() {
            assert_eq!(picked.best(number), decision.best);
            if let Some(exploratory_move) = decision.exploratory_move {
                for index in [decision.best, exploratory_move] {
                    let pairs = picked.value(number, index).into_iter().zip(chosen.value(number, index));
                    assert!(pairs.take(chosen.head.outputs()).all(|(a, b)| a == b));
                }
            }
        }
        for (coarse, fine) in picked.outputs.iter().zip(&chosen.outputs) {
            for k in 0..chosen.head.outputs() {
                assert!((coarse[k] - fine[k]).abs() < 0.02, "{coarse:?} for {fine:?}");
                is_coarse |= coarse[k] != fine[k];
            }
        }
    }
    is_coarse
}

#[test]
fn every_head_and_width_picks_what_it_would_choose() {
    // The widths take every size of tile, with and without padding.
    for (width, head, encoding) in [
        (80, Head::Points, Encoding::Mover),
        (105, Head::Points, Encoding::Tesauro),
        (64, Head::Win, Encoding::Tesauro),
        (7, Head::Equity, Encoding::Mover),
        (160, Head::Linear, Encoding::Mover),
    ] {
        let (mut network, has_avx2) = network(&weights(encoding.inputs(), width, head, 1));
        assert_eq!(check_picks(&mut network, &appraisals(head, encoding)), has_avx2, "{width} units");
    }
}

#[test]
fn moves_that_differ_by_less_than_the_rounding_are_told_apart() {
    let mut weights = weights(196, 80, Head::Points, 1);
    for weight in &mut weights.values[..196 * 80] {
        *weight *= 1e-4;
    }
    check_picks(&mut network(&weights).0, &appraisals(Head::Points, Encoding::Mover));
}

#[test]
fn the_copy_follows_the_weights() {
    let appraisals = appraisals(Head::Points, Encoding::Mover);
    let (mut network, has_avx2) = network(&weights(196, 80, Head::Points, 1));
    check_picks(&mut network, &appraisals);
    let step = network.pass.to_vector(&weights(196, 80, Head::Points, 2));
    network.weights.add(&step);
    assert_eq!(check_picks(&mut network, &appraisals), has_avx2);
}

#[test]
fn weights_that_do_not_fit_in_16_bits_are_not_copied() {
    let appraisals = appraisals(Head::Points, Encoding::Mover);
    for (place, misfit) in [(3, 16.0), (3, -40.0), (3, f32::INFINITY), (3, f32::NAN), (197 * 80, f32::NAN)] {
        let mut weights = weights(196, 80, Head::Points, 1);
        weights.values[place] = misfit;
        let mut network = network(&weights).0;
        for appraisal in &appraisals {
            let (mut chosen, mut picked) = (appraisal.clone(), appraisal.clone());
            network.evaluator().choose(&mut chosen);
            network.evaluator().pick(&mut picked);
            let bits = |outputs: &[Outputs]| bytemuck::cast_slice::<_, u32>(outputs).to_vec();
            assert!(bits(&picked.outputs) == bits(&chosen.outputs), "{misfit} at {place}");
        }
    }
}

#[test]
fn large_inputs_and_long_changes_are_not_ranked_coarsely() {
    let (mut network, has_avx2) = network(&weights(INPUTS, 80, Head::Points, 1));
    let mut stream = Stream::from_seed(4);
    for (value, changes, fits) in [(-1.0, 16, true), (1.5, 4, false), (0.5, 17, false)] {
        let mut appraisal = Appraisal::new(Head::Points);
        appraisal.decisions.push(appraisal::Decision { mover: Side::First, exploratory_move: None, best: 0 });
        appraisal.candidates.begin_decision(|shared| shared.push(Input::new(0, 3.0)));
        for _ in 0..20 {
            let input = |_| Input::new(stream.below(INPUTS), value);
            appraisal
                .candidates
                .push(Candidate::Open(Side::First), |row| row.extend((0..changes).map(input)));
        }
        assert_eq!(check_picks(&mut network, &[appraisal]), fits && has_avx2, "{changes} of {value}");
    }
}
