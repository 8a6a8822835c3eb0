//! Every device learns the same from whole recorded games.

use super::recording::{Recording, defined_return};
use super::*;

fn agrees_with_cpu_and_autodiff(device: Device) {
    let (classic, modern) = (<(NetworkConfig, LearnerConfig)>::default(), modern(24));
    let deep = NetworkConfig { hidden: vec![40, 17, 8], activation: Activation::Relu, ..modern.0.clone() };
    let adam = |method| LearnerConfig {
        method,
        optimiser: Optimiser::Adam,
        alpha: 1e-3,
        weight_decay: 0.02,
        batch: 2,
        ..modern.1.clone()
    };
    for (network, config) in [
        (&classic.0, classic.1.clone()),
        (&modern.0, modern.1.clone()),
        (&modern.0, LearnerConfig { method: Method::Traces, batch: 3, alpha: 0.02, ..modern.1.clone() }),
        (&modern.0, adam(Method::Traces)),
        (&deep, adam(Method::LambdaReturn)),
    ] {
        let recording = Recording::new(network, config.batch).with_detours();
        let [ours, cpu] = [device, Device::Cpu].map(|device| {
            let mut engine = device.engine(&recording.start(&config)).unwrap();
            recording.teach(&config, &mut *engine)
        });
        // Adam divides by the size of the gradient, which magnifies the rounding of tiny ones.
        assert_close(&ours, &cpu, if config.optimiser == Optimiser::Adam { 5e-2 } else { 1e-3 });
    }

    let config = LearnerConfig { batch: 9, alpha: 1.0, final_alpha: None, ..modern.1 };
    let recording = Recording::new(&deep, config.batch);
    let expected = recording.autodiff_update(config.loss, defined_return(0.3));
    for device in [device, Device::Cpu] {
        assert_close(
            &recording.teach(&config, &mut *device.engine(&recording.start(&config)).unwrap()),
            &expected,
            1e-3,
        );
    }
}

/// A near-tie could send the devices down different games, but these few have none.
fn trains_like_cpu_by_self_play(device: Device) {
    for mut recipe in [Default::default(), modern(16)] {
        recipe.1.batch = 2;
        assert_close(&train(&recipe, 2, device).weights, &train(&recipe, 2, Device::Cpu).weights, 1e-3);
    }
}

#[test]
fn ndarray_agrees_on_recorded_games() {
    agrees_with_cpu_and_autodiff(Device::Ndarray);
}

#[test]
fn ndarray_trains() {
    trains_like_cpu_by_self_play(Device::Ndarray);
}

#[cfg(feature = "gpu")]
#[test]
fn wgpu_agrees_on_recorded_games() {
    agrees_with_cpu_and_autodiff(Device::Wgpu);
}

#[cfg(feature = "gpu")]
#[test]
fn wgpu_trains() {
    trains_like_cpu_by_self_play(Device::Wgpu);
}

/// The network is wide enough for the decisions to need several chunks.
#[cfg(feature = "gpu")]
#[test]
fn wgpu_chooses_as_cpu_does() {
    use crate::game::Game;
    let network = NetworkConfig { hidden: vec![4096], ..modern(1).0 };
    for outputs in [Head::Points, Head::Win, Head::Equity] {
        let weights = Weights::initial(&NetworkConfig { outputs, ..network.clone() }.shape(196), 1);
        let (encoder, mut moves, mut appraisal) =
            (network.encoder(&Backgammon).unwrap(), Vec::new(), Appraisal::new(outputs));
        for decision in &Backgammon.reference_decisions()[..if outputs == Head::Points { 250 } else { 20 }] {
            Backgammon.moves(&decision.state, &mut moves);
            appraisal.add((&Backgammon, &*encoder), &decision.state, &moves, Some(1));
        }
        let (snapshot, mut expected) = (Snapshot { weights, adam: None }, appraisal.clone());
        expected.evaluate(&mut CpuEngine::new(&snapshot));
        Device::Wgpu.engine(&snapshot).unwrap().choose(&mut appraisal);
        for at in 0..if outputs == Head::Points { 250 } else { 20 } {
            for (ours, theirs) in [(appraisal.best(at), expected.best(at)), (1, 1)] {
                assert!(
                    (outputs.points(&appraisal.value(at, ours))
                        - outputs.points(&expected.value(at, theirs)))
                    .abs()
                        < 1e-3
                );
            }
        }
    }
}

#[cfg(feature = "gpu")]
#[test]
fn wgpu_makes_one_transfer_each_way_for_a_step() {
    use super::super::{learner::Wave, self_play::SelfPlay};
    let (network, config) = modern(16);
    let snapshot = Snapshot { weights: Weights::initial(&network.shape(196), 1), adam: None };
    let mut engine = Device::Wgpu.engine(&snapshot).unwrap();
    let mut wave =
        SelfPlay::new(&Backgammon, network.encoder(&Backgammon).unwrap(), network.outputs, &config, false);
    wave.begin_wave(
        (0..256).map(|number| crate::Stream::new(1, crate::random::Purpose::TrainingDice, number)),
    );
    for _ in 0..10 {
        TRANSFERS.set([0; 2]);
        wave.next_ply(&mut *engine).unwrap();
        assert_eq!(TRANSFERS.take(), [1, 1]);
    }
}

#[cfg(feature = "gpu")]
#[test]
fn wgpu_trains_a_wide_batch_on_several_threads() {
    let mut recipe = modern(8);
    (recipe.1.batch, recipe.1.alpha) = (512, 1e-4);
    let start = Weights::initial(&recipe.0.shape(196), 1);
    let [ours, cpu] =
        [Device::Wgpu, Device::Cpu].map(|device| train(&recipe, 512, device).weights.plus(-1.0, &start));
    // A few of so many games turn on a near-tie.
    assert_close(&ours, &cpu, 0.3);
}

fn searches_like_cpu(device: Device) {
    let config = crate::experiment::Config::for_game("ultimate");
    let learner = LearnerConfig {
        targets: Targets::Leaf,
        batch: 1,
        optimiser: Optimiser::Sgd,
        alpha: 0.05,
        ..config.learner
    };
    let [ours, cpu] = [device, Device::Cpu].map(|device| {
        let mut trainer = Trainer::new(&Ultimate, &config.network, &learner, 1, 1, device).unwrap();
        trainer.play_wave();
        trainer.checkpoint().unwrap().weights
    });
    assert_close(&ours, &cpu, 1e-3);
}

#[test]
fn ndarray_learns_through_search() {
    searches_like_cpu(Device::Ndarray);
}

#[cfg(feature = "gpu")]
#[test]
fn wgpu_learns_through_search() {
    searches_like_cpu(Device::Wgpu);
}
