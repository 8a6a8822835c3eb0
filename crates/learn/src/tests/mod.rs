//! That the rules learn. The submodules show that they compute the right thing.

mod behaviour;
mod devices;
mod equivalence;
mod random_walk;
mod recording;
mod replay;
mod rules;

use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock};

use tdlab_core::game::Playable;
use tdlab_core::random::{Purpose, Stream};
use tdlab_games::backgammon::Backgammon;
use tdlab_games::ultimate::Ultimate;
use tdlab_net::reference::{assert_close, autodiff_gradient};
use tdlab_net::*;
use tdlab_play::{Match, NetPlayer, load_player};

use super::*;
use crate::self_play::{LockStep, Ply, SelfPlay, Settings, Values, Watcher, play_and_learn};
use crate::tests::random_walk::{RandomWalk, Walker};

pub fn modern(hidden: usize) -> (NetworkConfig, LearnerConfig) {
    let network = NetworkConfig {
        hidden: vec![hidden],
        inputs: "mover".into(),
        outputs: Head::Points,
        ..Default::default()
    };
    let learner = LearnerConfig {
        method: "lambda-return".into(),
        lambda: 0.3,
        loss: Loss::CrossEntropy,
        alpha: 0.08,
        final_alpha: Some(0.004),
        ..Default::default()
    };
    (network, learner)
}

fn train(
    (network, learner): &(NetworkConfig, LearnerConfig),
    games: u64,
    device: Device,
) -> Checkpoint<Backgammon> {
    let mut trainer = Trainer::new(&Backgammon, network, learner, games, 1, device).unwrap();
    while !trainer.is_finished() {
        trainer.play_wave().unwrap();
    }
    trainer.checkpoint().unwrap()
}

/// The modern recipe after 12,000 games.
pub fn briefly_trained() -> &'static Checkpoint<Backgammon> {
    static TRAINED: LazyLock<Checkpoint<Backgammon>> =
        LazyLock::new(|| train(&modern(40), 12_000, Device::Cpu));
    &TRAINED
}

fn wins_against(opponent: &str, checkpoint: &Checkpoint<Backgammon>) -> f64 {
    let net = NetPlayer::new(&Backgammon, checkpoint);
    let opponent = load_player(&Backgammon, opponent).unwrap();
    Match::new(&Backgammon, [&net, &*opponent])
        .games(2000)
        .play()
        .unwrap()
        .raw
        .wins
        .mean()
}

#[test]
fn the_modern_recipe_learns() {
    let wins = wins_against("pubeval", briefly_trained());
    assert!(wins > 0.5, "{wins}");
}

#[test]
fn the_classic_recipe_learns() {
    let wins = wins_against("pubeval", &train(&Default::default(), 20_000, Device::Cpu));
    assert!(wins > 0.38, "{wins}");
}

#[test]
fn the_number_of_threads_changes_nothing() {
    for (model, batch, games) in [("mlp", 23, 300), ("residual", 48, 96)] {
        let (mut network, mut learner) = modern(12);
        network.model = model.into();
        (learner.batch, learner.alpha) = (batch, 0.0003);
        let recipe = (network, learner);
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| train(&recipe, games, Device::Cpu).saved.weights)
        });
        assert!(one == two && one == five, "{model}");
    }
}

/// Shows `see` each ply of one game, in which the weights stand still.
fn watch(
    games: &mut dyn SelfPlay,
    network: &mut Network,
    dice: Stream,
    exploration: f64,
    mut see: impl FnMut(&Ply),
) {
    games.begin(
        &mut std::iter::once(dice),
        Settings {
            exploration,
            deadline: None,
        },
    );
    let see = |ply: &Ply, _: &mut Evaluator| {
        see(ply);
        ControlFlow::Continue(())
    };
    let mut watcher = Watcher {
        network: network.evaluator(),
        see,
    };
    play_and_learn(games, &mut watcher, &mut Ply::default());
}

/// Each move of a game that the champion plays against itself, with the value after it.
fn transitions<G: Playable>(
    game: &G,
    config: &LearnerConfig,
) -> Vec<(self_play::Transition, Outputs)> {
    let Checkpoint { saved, encoder } = Checkpoint::champion(game).unwrap();
    let mut games = LockStep::new(
        game,
        encoder,
        saved.config.outputs,
        config,
        Values::AfterEveryMove,
    );
    let mut network = Network::for_play(&saved.weights);
    let dice = Stream::new(1, Purpose::TrainingDice, 0);
    let mut all = Vec::new();
    watch(&mut games, &mut network, dice, config.exploration, |ply| {
        all.extend(
            ply.transitions
                .iter()
                .copied()
                .zip(ply.values.iter().copied()),
        );
    });
    all
}

#[test]
fn averaged_targets_take_the_dice_out_of_the_td_error() {
    let squared_errors = |targets| {
        let steps = transitions(
            &Backgammon,
            &LearnerConfig {
                targets,
                ..Default::default()
            },
        );
        steps
            .windows(2)
            .map(|pair| (pair[1].1[0] + pair[1].0.correction[0] - pair[0].1[0]).powi(2))
            .sum::<f32>()
    };
    assert!(squared_errors(Targets::Averaged) < squared_errors(Targets::Sampled) / 20.0);
}

#[test]
fn a_random_move_cuts_the_trace_and_its_harm_is_undone() {
    for targets in [Targets::Sampled, Targets::Leaf] {
        let steps = transitions(
            &Ultimate,
            &LearnerConfig {
                targets,
                exploration: 0.5,
                ..Default::default()
            },
        );
        assert!(
            steps.iter().any(|(step, _)| step.is_cut) && steps.iter().any(|(step, _)| !step.is_cut)
        );
        for (ply, (step, _)) in steps.iter().enumerate() {
            let for_the_mover = step.correction[0] * if ply % 2 == 0 { 1.0 } else { -1.0 };
            assert!(if step.is_cut {
                for_the_mover > -1e-6
            } else {
                for_the_mover == 0.0
            });
        }
    }
}

#[test]
fn every_rule_finds_the_values_of_a_random_walk() {
    for (method, loss, batch, head, optimiser, alpha) in [
        ("traces", Loss::Squared, 1, Head::Win, Optimiser::Sgd, 0.5),
        (
            "traces",
            Loss::CrossEntropy,
            4,
            Head::Points,
            Optimiser::Sgd,
            0.1,
        ),
        (
            "lambda-return",
            Loss::CrossEntropy,
            1,
            Head::Win,
            Optimiser::Sgd,
            0.1,
        ),
        (
            "lambda-return",
            Loss::Squared,
            8,
            Head::Equity,
            Optimiser::Adam,
            0.01,
        ),
        (
            "true-online",
            Loss::Squared,
            1,
            Head::Linear,
            Optimiser::Sgd,
            0.03,
        ),
        ("tdc", Loss::Squared, 2, Head::Win, Optimiser::Sgd, 0.5),
    ] {
        let network = NetworkConfig {
            hidden: vec![12],
            outputs: head,
            ..Default::default()
        };
        let config = LearnerConfig {
            method: method.into(),
            loss,
            batch,
            optimiser,
            alpha,
            final_alpha: Some(0.0),
            ..Default::default()
        };
        let mut trainer = Trainer::new(
            &RandomWalk,
            &NetworkConfig {
                inputs: "only".into(),
                ..network
            },
            &config,
            60_000,
            1,
            Device::Cpu,
        )
        .unwrap();
        while !trainer.is_finished() {
            trainer.play_wave().unwrap();
        }
        let mut player = NetPlayer::new(&RandomWalk, &trainer.checkpoint().unwrap());
        for square in 1..=5 {
            let chance = (player
                .expected_points(&Walker { square, step: None })
                .unwrap()
                + 1.0)
                / 2.0;
            assert!(
                (chance - f32::from(square) / 6.0).abs() < 0.03,
                "{config:?}: square {square} is {chance}"
            );
        }
    }
}
