//! Replay and shortlists: the two ways to get more from averaged targets.

use super::recording::{Changes, Recording};
use super::*;

/// Two batches of one game are shown to weights that stand still. The window holds only the game's opening step, which
/// the second batch draws once.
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
        pool.install(|| train(&recipe, 24, Device::Cpu).weights)
    });
    assert!(one == three);
}

/// The mean square of the TD errors of the champion's chance of winning, and the mean correction, in each of some batches.
fn noise_with_a_shortlist(shortlist: usize, waves: u64) -> Vec<(f32, f32)> {
    use self_play::{Games, Ply, SelfPlay, Values};
    let Checkpoint {
        weights, encoder, ..
    } = Checkpoint::champion(&Backgammon).unwrap();
    let config = averaged(shortlist).1;
    let first_pruner = TrainerState::fresh(weights.clone(), &config)
        .unwrap()
        .pruner
        .unwrap();
    let (mut network, mut pruner) = (
        Network::for_play(&weights),
        Network::for_play(&first_pruner),
    );
    let mut wave = SelfPlay::new(
        &Backgammon,
        encoder,
        Head::Points,
        &config,
        Values::AfterEveryMove,
    );
    let mut ply = Ply::default();
    let measure = |number: u64| {
        let (mut squares, mut corrections) =
            (tdlab_core::Sample::default(), tdlab_core::Sample::default());
        for game in 100 * number..100 * (number + 1) {
            wave.use_pruner(&pruner, Arc::new(pruner.weights.clone()));
            wave.begin([tdlab_core::Stream::from_seed(game)].into_iter());
            let mut previous = None;
            while wave.next_ply(&mut network.evaluator(), &mut ply) {
                let (Some(value), Some(step)) = (ply.values.first(), ply.transitions.first())
                else {
                    break;
                };
                if let Some(before) = previous.replace(value[0]) {
                    squares.add(f64::from(value[0] + step.correction[0] - before).powi(2));
                }
                corrections.add(step.correction[0].into());
            }
            wave.teach_pruner(&mut pruner);
        }
        (squares.mean() as f32, corrections.mean() as f32)
    };
    (0..waves).map(measure).collect()
}

#[test]
fn the_pruner_learns_to_take_the_noise_out_and_never_adds_a_bias() {
    let waves = noise_with_a_shortlist(2, 8);
    assert!(waves[7].0 < waves[0].0 / 2.0, "{waves:?}");
    // A roll's luck is about 0.07, so its mean over 5,000 plies is good to 0.001.
    assert!(
        waves
            .iter()
            .all(|(_, mean_correction)| mean_correction.abs() < 0.004),
        "{waves:?}"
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
        let mut trainer = Trainer::with_encoder(
            &RandomWalk,
            Arc::new(OneHot),
            (&network, &config),
            64,
            1,
            Device::Cpu,
        )
        .unwrap();
        let start = trainer.checkpoint().unwrap().weights;
        while !trainer.is_finished() {
            trainer.play_wave();
        }
        trainer.checkpoint().unwrap().weights.plus(-1.0, &start)
    });
    assert_close(&with, &without, 1e-2);
}
