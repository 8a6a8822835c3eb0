//! Replay and shortlists: the two ways to get more from averaged targets.

use tdlab_core::Sample;

use super::*;
use crate::self_play::Pruning;

/// Two batches of one game are shown to weights that stand still. The window holds only the game's
/// opening step, which the second batch draws once.
#[test]
fn a_replayed_step_is_a_one_step_update_towards_its_stored_target() {
    let mut plain = modern().batch(2).alpha(1.0);
    plain.final_alpha = None;
    let replaying = LearnerConfig {
        replay: 3,
        replay_window: 1,
        ..plain.clone()
    };
    let mut recording = Recording::new(&modern_mlp(12), 1);
    recording.episodes = vec![recording.episodes[0].clone(); 4];
    let rule = plain.rule().unwrap();
    let with = recording.sum_changes(&rule, &replaying, Device::Cpu);
    let without = recording.sum_changes(&rule, &plain, Device::Cpu);

    let (inputs, side) = &recording.episodes[0].positions[0];
    let (next_inputs, next_side) = &recording.episodes[0].positions[1];
    let outputs = |inputs| autodiff_gradient(&recording.weights, inputs, &[0.0; 5]).0;
    let next_value = Head::Points.reorient(outputs(next_inputs), *next_side);
    let target = Head::Points.reorient(next_value, *side);
    let errors = std::array::from_fn(|k| target[k] - outputs(inputs)[k]);
    let (_, expected) = autodiff_gradient(&recording.weights, inputs, &errors);
    assert_close(&with.plus(-1.0, &without), &expected, 1e-2);
}

fn averaged(shortlist: usize) -> LearnerConfig {
    let mut config = modern().targets(Targets::Averaged).batch(8).alpha(0.002);
    config.shortlist = shortlist;
    config
}

#[test]
fn the_number_of_threads_changes_neither_replay_nor_shortlists() {
    let mut config = averaged(2);
    config.replay = 2;
    let weights = |threads| train_on_threads(threads, &modern_mlp(12), &config, 24);
    assert!(weights(1) == weights(3));
}

/// The mean square of the TD errors of the champion's chance of winning, and the mean correction,
/// in each of some batches.
fn noise_with_a_shortlist(shortlist: usize, batches: u64) -> Vec<(f32, f32)> {
    let config = averaged(shortlist);
    let (mut network, mut games) = champion(&Backgammon, &config);
    let state = TrainerState::fresh(network.own_weights(), &config).unwrap();
    let mut pruner = Network::for_play(&state.pruner.unwrap());
    *games.pruning() = Some(Pruning::new(&pruner, shortlist));

    let measure = |number: u64| {
        let (mut squares, mut corrections) = (Sample::default(), Sample::default());
        for game in 100 * number..100 * (number + 1) {
            games.pruning().as_mut().unwrap().weights = Arc::new(pruner.weights.clone());
            let mut previous = None;
            let see = &mut |ply: &Ply, _: &mut Evaluator| {
                for (value, step) in ply.values.iter().zip(&ply.transitions) {
                    if let Some(before) = previous.replace(value[0]) {
                        squares.add(f64::from(value[0] + step.correction[0] - before).powi(2));
                    }
                    corrections.add(step.correction[0].into());
                }
                true
            };
            watch_one_game(&mut *games, &mut network, Stream::from_seed(game), 0.0, see);
            games.pruning().as_mut().unwrap().teach(&mut pruner);
        }
        (squares.mean() as f32, corrections.mean() as f32)
    };
    (0..batches).map(measure).collect()
}

#[test]
fn the_pruning_network_learns_to_take_the_noise_out_and_never_adds_a_bias() {
    let batches = noise_with_a_shortlist(2, 8);
    assert!(batches[7].0 < batches[0].0 / 2.0, "{batches:?}");
    // A roll's luck is about 0.07, so its mean over 5,000 plies is good to 0.001.
    for (_, mean_correction) in &batches {
        assert!(mean_correction.abs() < 0.004, "{batches:?}");
    }
}

#[test]
fn a_shortlist_with_room_for_every_play_changes_nothing() {
    let network = mlp(&[4], "only", Head::Win);
    let change_by = |config| change(train(&RandomWalk, &network, &config, 64, Device::Cpu));
    assert_close(&change_by(averaged(1)), &change_by(averaged(0)), 1e-2);
}
