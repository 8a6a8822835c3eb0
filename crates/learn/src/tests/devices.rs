//! Every device learns the same. The tests compare changes in the weights, since the weights
//! themselves are mostly the initial ones.

use super::recording::{Changes, Recording, defined_return};
use super::*;

fn agrees_with_cpu_and_autodiff(device: Device) {
    let (classic, modern) = (<(NetworkConfig, LearnerConfig)>::default(), modern(24));
    let deep = NetworkConfig {
        hidden: vec![40, 17, 8],
        activation: Activation::Relu,
        ..modern.0.clone()
    };
    let adam = |method: &str| LearnerConfig {
        method: method.into(),
        optimiser: Optimiser::Adam,
        alpha: 1e-3,
        weight_decay: 0.02,
        batch: 2,
        ..modern.1.clone()
    };
    for (network, config) in [
        (&classic.0, classic.1.clone()),
        (&modern.0, modern.1.clone()),
        (
            &modern.0,
            LearnerConfig {
                method: "traces".into(),
                batch: 3,
                alpha: 0.02,
                ..modern.1.clone()
            },
        ),
        (
            &classic.0,
            LearnerConfig {
                method: "true-online".into(),
                ..classic.1.clone()
            },
        ),
        (
            &classic.0,
            LearnerConfig {
                method: "tdc".into(),
                batch: 2,
                ..classic.1.clone()
            },
        ),
        (&classic.0, adam("traces")),
        (&deep, adam("lambda-return")),
        (
            &deep,
            LearnerConfig {
                optimiser: Optimiser::Muon,
                revive: true,
                ..adam("lambda-return")
            },
        ),
    ] {
        let recording = Recording::new(network, config.batch).with_exploration();
        let [ours, cpu] =
            [device, Device::Cpu].map(|device| recording.teach(&config, device, Changes::Applied));
        // Adam divides by the size of the gradient, which magnifies the rounding of tiny ones.
        assert_close(
            &ours,
            &cpu,
            if config.optimiser == Optimiser::Sgd {
                1e-3
            } else {
                5e-2
            },
        );
    }

    let config = LearnerConfig {
        batch: 9,
        alpha: 1.0,
        final_alpha: None,
        ..modern.1
    };
    let recording = Recording::new(&deep, config.batch);
    let expected = recording.autodiff_update(config.loss, defined_return(0.3));
    for device in [device, Device::Cpu] {
        assert_close(
            &recording.teach(&config, device, Changes::Applied),
            &expected,
            1e-3,
        );
    }
}

/// How far one batch of self-play moves the weights, on a device and on `cpu`.
fn changes_in_a_batch<G: Playable>(
    game: &G,
    network: &NetworkConfig,
    learner: &LearnerConfig,
    device: Device,
) -> [Weights; 2] {
    [device, Device::Cpu].map(|device| {
        let mut trainer =
            Trainer::new(game, network, learner, learner.batch as u64, 1, device).unwrap();
        let before = trainer.checkpoint().unwrap().saved.weights;
        trainer.play_wave().unwrap();
        trainer
            .checkpoint()
            .unwrap()
            .saved
            .weights
            .plus(-1.0, &before)
    })
}

/// A near-tie could send the devices down different games, but these few have none.
fn trains_like_cpu_by_self_play(device: Device) {
    let classic = <(NetworkConfig, LearnerConfig)>::default();
    let with_tanh = (
        NetworkConfig {
            activation: Activation::Tanh,
            ..classic.0.clone()
        },
        classic.1.clone(),
    );
    // On `cpu` the classic recipe takes V(S_t+1) from the rough sigmoid that ranks the moves. A
    // tanh has no rough form.
    for ((network, learner), tolerance) in [(classic, 3e-3), (with_tanh, 1e-3), (modern(16), 1e-3)]
    {
        let [ours, cpu] = changes_in_a_batch(
            &Backgammon,
            &network,
            &LearnerConfig {
                batch: 2,
                ..learner
            },
            device,
        );
        assert_close(&ours, &cpu, tolerance);
    }
}

fn searches_like_cpu(device: Device) {
    let network = Checkpoint::champion(&Ultimate).unwrap().saved.config;
    let learner = LearnerConfig {
        method: "lambda-return".into(),
        targets: Targets::Leaf,
        alpha: 0.05,
        exploration: 0.1,
        ..Default::default()
    };
    let [ours, cpu] = changes_in_a_batch(&Ultimate, &network, &learner, device);
    assert_close(&ours, &cpu, 1e-3);
}

#[test]
fn ndarray_agrees_on_recorded_games() {
    agrees_with_cpu_and_autodiff(Device::Ndarray);
}

#[test]
fn ndarray_trains() {
    trains_like_cpu_by_self_play(Device::Ndarray);
}

#[test]
fn ndarray_learns_through_search() {
    searches_like_cpu(Device::Ndarray);
}

#[cfg(feature = "gpu")]
mod wgpu {
    use tdlab_core::game::Game;

    use super::*;

    #[test]
    fn agrees_on_recorded_games() {
        agrees_with_cpu_and_autodiff(Device::Wgpu);
    }

    #[test]
    fn trains() {
        trains_like_cpu_by_self_play(Device::Wgpu);
    }

    #[test]
    fn learns_through_search() {
        searches_like_cpu(Device::Wgpu);
    }

    #[test]
    fn trains_another_model_by_every_rule_as_ndarray_does() {
        let network = NetworkConfig {
            model: "residual".into(),
            hidden: vec![8],
            ..Default::default()
        };
        let recording = Recording::new(&network, 1);
        for rule in RuleKind::all() {
            let mut config = LearnerConfig {
                alpha: 0.02,
                ..Default::default()
            };
            config.method = rule.name.into();
            let [ours, expected] = [Device::Wgpu, Device::Ndarray]
                .map(|device| recording.teach(&config, device, Changes::Applied));
            assert_close(&ours, &expected, 2e-3);
        }
    }

    /// The network is wide enough for the decisions to need several chunks.
    #[test]
    fn chooses_as_cpu_does() {
        for outputs in [Head::Points, Head::Win, Head::Equity, Head::Linear] {
            let network = NetworkConfig {
                hidden: vec![4096],
                outputs,
                ..modern(1).0
            };
            let weights = Weights::initial(&Architecture::new(&network, 196).unwrap(), 1);
            let encoder = network.encoder(&Backgammon).unwrap();
            let (mut moves, mut move_values) = (Vec::new(), MoveValues::new(outputs));
            let count = if outputs == Head::Points { 250 } else { 20 };
            for decision in &Backgammon.reference_decisions()[..count] {
                Backgammon.moves(&decision.state, &mut moves);
                move_values.add(&Backgammon, &*encoder, &decision.state, &moves, Some(1));
            }
            let mut expected = move_values.clone();
            expected.evaluate(&mut Network::for_play(&weights).evaluator());
            Network::new(&weights, Device::Wgpu)
                .unwrap()
                .evaluator()
                .choose(&mut move_values);
            for at in 0..count {
                for (ours, theirs) in [(move_values.best(at), expected.best(at)), (1, 1)] {
                    let gap = outputs.points(&move_values.value(at, ours))
                        - outputs.points(&expected.value(at, theirs));
                    assert!(gap.abs() < 1e-3);
                }
            }
        }
    }

    #[test]
    fn makes_one_transfer_each_way_for_a_step() {
        use tdlab_net::transfer::TRANSFERS;

        use crate::self_play::{Games, Ply, SelfPlay, Values};
        let (config, learner) = modern(16);
        let weights = Weights::initial(&Architecture::new(&config, 196).unwrap(), 1);
        let mut network = Network::new(&weights, Device::Wgpu).unwrap();
        let encoder = config.encoder(&Backgammon).unwrap();
        let mut wave = SelfPlay::new(
            &Backgammon,
            encoder,
            config.outputs,
            &learner,
            Values::NotNeeded,
        );
        wave.begin((0..256).map(tdlab_core::Stream::from_seed));
        // The first step also sends the weights.
        wave.next_ply(&mut network.evaluator(), &mut Ply::default());
        for _ in 0..10 {
            TRANSFERS.set([0; 2]);
            wave.next_ply(&mut network.evaluator(), &mut Ply::default());
            assert_eq!(TRANSFERS.take(), [1, 1]);
        }
    }

    /// Every move is random and λ is 0, so that no near-tie among so many games can change what is
    /// learnt.
    #[test]
    fn trains_a_wide_batch_on_several_threads() {
        let (network, learner) = modern(8);
        let learner = LearnerConfig {
            batch: 512,
            alpha: 1e-4,
            lambda: 0.0,
            exploration: 1.0,
            ..learner
        };
        let [ours, cpu] = changes_in_a_batch(&Backgammon, &network, &learner, Device::Wgpu);
        assert_close(&ours, &cpu, 1e-2);
    }
}
