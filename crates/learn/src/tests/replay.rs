//! Replay and shortlists: the two ways to get more from averaged targets.

use super::recording::{Changes, Recording};
use super::*;
use crate::pruner::Pruning;

/// Two batches of one game are shown to weights that stand still. The window holds only the game's
/// opening step, which the second batch draws once.
#[test]
fn a_replayed_step_is_a_one_step_update_towards_its_stored_target() {
    let (network, learner) = modern(12);
    let plain = LearnerConfig {
        batch: 2,
        alpha: 1.0,
        final_alpha: None,
        ..learner
    };
    let replaying = LearnerConfig {
        replay: 3,
        replay_window: 1,
        ..plain.clone()
    };
    let mut recording = Recording::new(&network, 1);
    recording.episodes = vec![recording.episodes[0].clone(); 4];
    let [with, without] =
        [replaying, plain].map(|config| recording.teach(&config, Device::Cpu, Changes::Summed));

    let [(inputs, side), (next_inputs, next_side), ..] = &recording.episodes[0].positions[..]
    else {
        panic!()
    };
    let outputs = |inputs| autodiff_gradient(&recording.weights, inputs, &[0.0; 5]).0;
    let target = Head::Points.reorient(
        Head::Points.reorient(outputs(next_inputs), *next_side),
        *side,
    );
    let errors = std::array::from_fn(|k| target[k] - outputs(inputs)[k]);
    assert_close(
        &with.plus(-1.0, &without),
        &autodiff_gradient(&recording.weights, inputs, &errors).1,
        1e-2,
    );
}

fn averaged(shortlist: usize) -> (NetworkConfig, LearnerConfig) {
    let (network, learner) = modern(12);
    (
        network,
        LearnerConfig {
            targets: Targets::Averaged,
            shortlist,
            batch: 8,
            alpha: 0.002,
            ..learner
        },
    )
}

#[test]
fn the_number_of_threads_changes_neither_replay_nor_shortlists() {
    let mut recipe = averaged(2);
    recipe.1.replay = 2;
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| train(&recipe, 24, Device::Cpu).saved.weights)
    });
    assert!(one == three);
}

/// The mean square of the TD errors of the champion's chance of winning, and the mean correction,
/// in each of some batches.
fn noise_with_a_shortlist(shortlist: usize, batches: u64) -> Vec<(f32, f32)> {
    let Checkpoint { saved, encoder } = Checkpoint::champion(&Backgammon).unwrap();
    let weights = saved.weights;
    let config = averaged(shortlist).1;
    let first_pruner = TrainerState::fresh(weights.clone(), &config)
        .unwrap()
        .pruner
        .unwrap();
    let (mut network, mut pruner) = (
        Network::for_play(&weights),
        Network::for_play(&first_pruner),
    );
    let mut games = LockStep::new(
        &Backgammon,
        encoder,
        Head::Points,
        &config,
        Values::AfterEveryMove,
    );

    let measure = |number: u64| {
        let (mut squares, mut corrections) =
            (tdlab_core::Sample::default(), tdlab_core::Sample::default());
        for game in 100 * number..100 * (number + 1) {
            let pruning = games
                .pruning()
                .get_or_insert_with(|| Pruning::new(&pruner, shortlist));
            pruning.weights = Arc::new(pruner.weights.clone());
            let mut previous = None;
            watch(
                &mut games,
                &mut network,
                Stream::from_seed(game),
                0.0,
                |ply| {
                    let (Some(value), Some(step)) = (ply.values.first(), ply.transitions.first())
                    else {
                        return;
                    };
                    if let Some(before) = previous.replace(value[0]) {
                        squares.add(f64::from(value[0] + step.correction[0] - before).powi(2));
                    }
                    corrections.add(step.correction[0].into());
                },
            );
            games.pruning().as_mut().unwrap().teach(&mut pruner);
        }
        (squares.mean() as f32, corrections.mean() as f32)
    };
    (0..batches).map(measure).collect()
}

#[test]
fn the_pruner_learns_to_take_the_noise_out_and_never_adds_a_bias() {
    let batches = noise_with_a_shortlist(2, 8);
    assert!(batches[7].0 < batches[0].0 / 2.0, "{batches:?}");
    // A roll's luck is about 0.07, so its mean over 5,000 plies is good to 0.001.
    assert!(
        batches
            .iter()
            .all(|(_, mean_correction)| mean_correction.abs() < 0.004),
        "{batches:?}"
    );
}

#[test]
fn a_shortlist_with_room_for_every_play_changes_nothing() {
    let [with, without] = [1, 0].map(|shortlist| {
        let network = NetworkConfig {
            hidden: vec![4],
            ..Default::default()
        };
        let config = averaged(shortlist).1;
        let mut trainer = Trainer::new(
            &RandomWalk,
            &NetworkConfig {
                inputs: "only".into(),
                ..network
            },
            &config,
            64,
            1,
            Device::Cpu,
        )
        .unwrap();
        let start = trainer.checkpoint().unwrap().saved.weights;
        while !trainer.is_finished() {
            trainer.play_wave().unwrap();
        }
        trainer
            .checkpoint()
            .unwrap()
            .saved
            .weights
            .plus(-1.0, &start)
    });
    assert_close(&with, &without, 1e-2);
}
