//! Every device learns the same. The tests compare changes in the weights, since the weights
//! themselves are mostly the initial ones.

use super::*;

fn agrees_with_cpu_and_autodiff(device: Device) {
    let (usual, shallow) = (NetworkConfig::default(), modern_mlp(24));
    let mut deep = mlp(&[40, 17, 8], "mover", Head::Points);
    deep.activation = Activation::Relu;
    let mut adam = modern().optimised_by("adam").alpha(1e-3).batch(2);
    adam.weight_decay = 0.02;
    let mut muon = adam.clone().optimised_by("muon");
    muon.revive = true;
    for (network, config, tolerance) in [
        (&usual, classic(), 1e-3),
        (&shallow, modern(), 1e-3),
        (
            &shallow,
            modern().method("traces").batch(3).alpha(0.02),
            1e-3,
        ),
        (&usual, by("true-online"), 1e-3),
        (&usual, by("tdc").batch(2), 1e-3),
        // Adam divides by the size of the gradient, which magnifies the rounding of tiny ones.
        (&usual, adam.clone().method("traces"), 5e-2),
        (&deep, adam, 5e-2),
        (&deep, muon, 5e-2),
    ] {
        let recording = Recording::new(network, config.batch).with_exploration();
        let cpu = recording.teach(&config, Device::Cpu);
        assert_close(&recording.teach(&config, device), &cpu, tolerance);
    }

    let mut config = modern().batch(9).alpha(1.0);
    config.final_alpha = None;
    let recording = Recording::new(&deep, config.batch);
    let expected = recording.autodiff_update(config.loss, defined_return(0.3));
    for device in [device, Device::Cpu] {
        assert_close(&recording.teach(&config, device), &expected, 1e-3);
    }
}

/// One batch of self-play must move the weights as it does on `cpu`.
#[track_caller]
fn check_one_batch<G: Playable>(
    game: &G,
    network: &NetworkConfig,
    learner: &LearnerConfig,
    device: Device,
    tolerance: f32,
) {
    let change_on = |device| change(train(game, network, learner, learner.batch as u64, device));
    assert_close(&change_on(device), &change_on(Device::Cpu), tolerance);
}

/// A near-tie could send the devices down different games, but these few have none.
fn trains_like_cpu_by_self_play(device: Device) {
    let with_tanh = NetworkConfig {
        activation: Activation::Tanh,
        ..Default::default()
    };
    // On `cpu` the classic recipe takes V(S_t+1) from the rough sigmoid that ranks the moves. A
    // tanh has no rough form.
    for (network, learner, tolerance) in [
        (NetworkConfig::default(), classic(), 3e-3),
        (with_tanh, classic(), 1e-3),
        (modern_mlp(16), modern(), 1e-3),
    ] {
        check_one_batch(&Backgammon, &network, &learner.batch(2), device, tolerance);
    }
}

fn searches_like_cpu(device: Device) {
    let network = Checkpoint::champion(&Ultimate).unwrap().saved.config;
    let mut learner = by("lambda-return").targets(Targets::Leaf).alpha(0.05);
    learner.exploration = 0.1;
    check_one_batch(&Ultimate, &network, &learner, device, 1e-3);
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
    use tdlab_core::registry::Kind;
    use tdlab_net::transfer::TRANSFERS;

    use super::*;
    use crate::self_play::{Watcher, play_and_learn};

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
        let mut network = mlp(&[8], "tesauro", Head::Win);
        network.model = "residual".into();
        let recording = Recording::new(&network, 1);
        for rule in RuleKind::all() {
            let config = by(rule.name).alpha(0.02);
            let expected = recording.teach(&config, Device::Ndarray);
            assert_close(&recording.teach(&config, Device::Wgpu), &expected, 2e-3);
        }
    }

    /// The network is wide enough for the decisions to need several chunks.
    #[test]
    fn chooses_as_cpu_does() {
        for outputs in [Head::Points, Head::Win, Head::Equity, Head::Linear] {
            let network = mlp(&[4096], "mover", outputs);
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
            let mut on_gpu = Network::new(&weights, Device::Wgpu).unwrap();
            on_gpu.evaluator().choose(&mut move_values);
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
        let config = modern_mlp(16);
        let weights = Weights::initial(&Architecture::new(&config, 196).unwrap(), 1);
        let mut network = Network::new(&weights, Device::Wgpu).unwrap();
        let game = Encoded::new(&Backgammon, &config).unwrap();
        let mut games = game.self_play(config.outputs, &modern(), Values::NotNeeded);
        games.begin(&mut (0..256).map(Stream::from_seed), 0.0, None);
        let mut transfers = Vec::new();
        let see = |_: &Ply, _: &mut Evaluator| {
            transfers.push(TRANSFERS.take());
            transfers.len() <= 10
        };
        let (network, ply) = (network.evaluator(), &mut Ply::default());
        play_and_learn(&mut *games, &mut Watcher { network, see }, ply);
        // The first step also sends the weights.
        assert_eq!(transfers[1..], [[1, 1]; 10]);
    }

    /// Every move is random and λ is 0, so that no near-tie among so many games can change what is
    /// learnt.
    #[test]
    fn trains_a_wide_batch_on_several_threads() {
        let mut learner = modern().batch(512).alpha(1e-4).lambda(0.0);
        learner.exploration = 1.0;
        check_one_batch(&Backgammon, &modern_mlp(8), &learner, Device::Wgpu, 1e-2);
    }
}
