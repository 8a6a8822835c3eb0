//! The fleet runs the same algorithm on the same dice as `cpu`, and no run can tell what else is in
//! it.

use std::sync::atomic::AtomicBool;
use std::sync::mpsc;

use tdlab_games::backgammon::samples::{briefly_trained, modern};
use tdlab_learn::{Loss, Recipe, Schedule, Trainer, TrainerState};
use tdlab_net::reference::assert_close;
use tdlab_net::transfer::TRANSFERS;
use tdlab_net::{Activation, Architecture, Checkpoint, Device, Weights};
use tdlab_play::{NetPlayer, Table, load_player};

use super::dispatcher::Dispatcher;
use super::image::{Image, Work};
use super::job::{Job, Order, TrainingOrder};
use super::round::{FULL_BUDGET, Pace, Round};
use super::*;

#[derive(Clone)]
struct Run {
    network: NetworkConfig,
    learner: LearnerConfig,
    games: u64,
    seed: u64,
    start: Weights,
}

impl Run {
    fn new((network, learner): (NetworkConfig, LearnerConfig), games: u64, seed: u64) -> Self {
        assert!(unmet_needs::<Backgammon>(&network, &learner).is_empty());
        let inputs = network.encoder(&Backgammon).unwrap().inputs();
        let start = Weights::initial(&Architecture::new(&network, inputs).unwrap(), seed);
        Self {
            network,
            learner,
            games,
            seed,
            start,
        }
    }

    fn first_state(&self) -> TrainerState {
        TrainerState::fresh(self.start.clone(), &self.learner).unwrap()
    }

    fn training_from(&self, state: TrainerState) -> Training {
        Training::new(state, &self.learner, self.games, self.seed)
    }

    fn training(&self) -> Training {
        self.training_from(self.first_state())
    }

    fn on_cpu(&self) -> TrainerState {
        let recipe = Recipe {
            game: Backgammon,
            encoder: self.network.encoder(&Backgammon).unwrap(),
            network: self.network.clone(),
            learner: self.learner.clone(),
            total_games: self.games,
            seed: self.seed,
        };
        let mut trainer = Trainer::resume(recipe, Device::Cpu, &self.first_state()).unwrap();
        while !trainer.is_finished() {
            trainer.play_wave().unwrap();
        }
        trainer.state().unwrap()
    }

    #[track_caller]
    fn assert_like_cpu(&self, found: &TrainerState) {
        let expected = self.on_cpu();
        assert_eq!(
            (found.games, found.plies),
            (expected.games, expected.plies),
            "{:?}",
            self.learner
        );
        let change = |weights: &Weights| weights.plus(-1.0, &self.start);
        assert_close(&change(&found.weights), &change(&expected.weights), 1e-3);
        if let Some((found, expected)) = found.average.as_ref().zip(expected.average) {
            assert_close(&change(&found.mean), &change(&expected.mean), 1e-3);
        }
    }
}

fn classic(hidden: usize) -> (NetworkConfig, LearnerConfig) {
    (
        NetworkConfig {
            hidden: vec![hidden],
            ..Default::default()
        },
        LearnerConfig::default(),
    )
}

/// Plays one round to its end.
fn play(trainings: &mut [Training], budget: u32) {
    let mut image = Image::default();
    for training in &*trainings {
        training.load(&mut image);
    }
    let mut round = Round::begin(
        image,
        Pace {
            budget,
            launches: 1,
            adapts: false,
        },
    )
    .unwrap();
    while round.busy_tasks() > 0 {
        round.advance(true).unwrap();
    }
    let image = round.end().unwrap();
    for (training, record) in trainings.iter_mut().zip(&image.records) {
        training.unload(record, &image);
    }
}

/// The last states, with a stop after every so many games.
fn in_a_fleet(runs: &[Run], every: u64, capacity: usize) -> Vec<TrainerState> {
    Fleet::with_capacity(capacity, &AtomicBool::new(false), |fleet| {
        let start = |run: &Run| {
            fleet.train(
                run.training(),
                Stops {
                    every,
                    goal: run.games,
                },
            )
        };
        let tickets: Vec<_> = runs.iter().map(start).collect();
        let last = |(run, ticket): (&Run, Ticket<Update>)| {
            let mut states =
                std::iter::from_fn(|| ticket.wait().unwrap()).map(|report| report.state);
            let last = states.find(|state| state.games == run.games).unwrap();
            assert!(
                ticket.wait().is_err(),
                "waiting for more must not pass for a stop"
            );
            last
        };
        runs.iter().zip(tickets).map(last).collect()
    })
}

const AMPLE: usize = 100 << 20;

/// About once in 50,000 plies, rounding tips a near-tie and sends the devices down different games.
/// So each configuration has two seeds, of which one may stray.
#[test]
fn each_run_changes_its_weights_as_on_cpu() {
    let mut runs = Vec::new();
    for method in ["traces", "lambda-return"] {
        let mut add = |(network, learner): (NetworkConfig, LearnerConfig), games| {
            let recipe = (network, LearnerConfig { method, ..learner });
            runs.extend([1, 2].map(|seed| Run::new(recipe.clone(), games, seed)));
        };
        let (network, learner) = modern(18);
        add(classic(80), 2);
        add(modern(80), 2);
        add(classic(1), 1);
        add(
            (
                NetworkConfig {
                    inputs: "mover".into(),
                    ..classic(7).0
                },
                learner.clone(),
            ),
            3,
        );
        add(
            (
                NetworkConfig {
                    inputs: "tesauro".into(),
                    ..network.clone()
                },
                classic(1).1,
            ),
            3,
        );
        add(
            (
                network.clone(),
                LearnerConfig {
                    lambda: 1.0,
                    discount: 0.97,
                    loss: Loss::Squared,
                    ..learner.clone()
                },
            ),
            2,
        );
        add(
            (
                network.clone(),
                LearnerConfig {
                    lambda: 0.0,
                    random_opening: 6,
                    ..learner.clone()
                },
            ),
            2,
        );
        for activation in [Activation::Relu, Activation::Tanh] {
            add(
                (
                    NetworkConfig {
                        activation,
                        ..network.clone()
                    },
                    learner.clone(),
                ),
                2,
            );
        }
        let scheduled = LearnerConfig {
            schedule: Schedule::Cosine,
            warmup: 2,
            final_lambda: Some(0.9),
            exploration: 0.5,
            final_exploration: Some(0.1),
            ..learner.clone()
        };
        add((network, scheduled), 4);
        for width in [512, layout::MAX_WIDTH] {
            add(
                (
                    classic(width).0,
                    LearnerConfig {
                        alpha: 0.005,
                        exploration: 1.0,
                        ..classic(1).1
                    },
                ),
                1,
            );
        }
    }
    let states = in_a_fleet(&runs, 100, AMPLE);
    let mut strays = 0;
    for (seeds, states) in runs.chunks(2).zip(states.chunks(2)) {
        let stray = (0..2).find(|&at| seeds[at].on_cpu().plies != states[at].plies);
        strays += usize::from(stray.is_some());
        for at in (0..2).filter(|&at| Some(at) != stray) {
            seeds[at].assert_like_cpu(&states[at]);
        }
    }
    assert!(
        strays <= 3,
        "{strays} of {} runs played other games",
        runs.len()
    );
}

/// The mean is sampled after every 64th game. Random plays with λ = 0 keep so many games the same
/// on both devices.
#[test]
fn the_running_mean_is_the_same_as_on_cpu() {
    let (network, learner) = modern(4);
    let learner = LearnerConfig {
        average: 0.8,
        lambda: 0.0,
        exploration: 1.0,
        alpha: 0.01,
        ..learner
    };
    let run = Run::new((network, learner), 130, 1);
    run.assert_like_cpu(&in_a_fleet(std::slice::from_ref(&run), 100, AMPLE)[0]);
}

/// With weights of zero every play ties. If only the opponent's bar counts, all the plays with the
/// most hits tie, and the first of them may be anywhere in the list. With λ-returns that lasts for
/// the whole game.
#[test]
fn exact_ties_go_as_on_cpu() {
    const WIDTH: usize = 8;
    let tied = |seed| {
        let run = Run::new(modern(WIDTH), 1, seed);
        let mut start = Weights::zeros(&run.start.architecture);
        if seed % 2 == 1 {
            let [opposing_bar, first_output] = [194 * WIDTH, 197 * WIDTH];
            start.values[opposing_bar] = 0.3;
            start.values[first_output] = 1.0;
        }
        Run { start, ..run }
    };
    let runs: Vec<Run> = (0..8).map(tied).collect();
    for (run, state) in runs.iter().zip(in_a_fleet(&runs, 1, AMPLE)) {
        run.assert_like_cpu(&state);
    }
}

fn varied_runs() -> Vec<Run> {
    let (network, learner) = modern(12);
    let traces = LearnerConfig {
        method: "traces".into(),
        exploration: 0.1,
        ..learner
    };
    vec![
        Run::new(modern(20), 3, 1),
        Run::new(classic(9), 4, 2),
        Run::new((network, traces), 3, 3),
    ]
}

#[test]
fn a_runs_weights_depend_on_neither_its_company_nor_the_launches_nor_its_stops() {
    let runs = varied_runs();
    let together = in_a_fleet(&runs, 100, AMPLE);
    assert!(in_a_fleet(&runs, 1, AMPLE) == together);
    for (run, expected) in runs.iter().zip(&together) {
        for budget in [1, 1000, FULL_BUDGET] {
            let mut alone = [run.training()];
            play(&mut alone, budget);
            assert!(alone[0].state == *expected, "with a budget of {budget}");
        }
    }
}

#[test]
fn a_fleet_too_large_for_the_device_goes_in_groups() {
    let runs = varied_runs();
    let largest = runs.iter().map(|run| run.training().bytes()).max().unwrap();
    let mut room = round::Room::new(largest);
    assert!(!runs.iter().all(|run| room.admits(&run.training())));
    assert!(in_a_fleet(&runs, 2, largest) == in_a_fleet(&runs, 2, AMPLE));
}

#[test]
fn a_game_that_outgrows_its_history_is_played_again_with_more() {
    let run = Run::new(modern(8), 2, 1);
    let mut cramped = [run.training()];
    cramped[0].history_length = 8;
    while cramped[0].state.games < run.games {
        play(&mut cramped, FULL_BUDGET);
    }
    assert!(cramped[0].history_length >= 64);
    assert!(cramped[0].state == in_a_fleet(&[run], 100, AMPLE)[0]);
}

#[test]
fn a_run_that_diverges_harms_no_other() {
    let mut runs = varied_runs();
    let sound = in_a_fleet(&runs, 100, AMPLE);
    let (network, learner) = modern(8);
    let wild = (
        NetworkConfig {
            activation: Activation::Relu,
            ..network
        },
        LearnerConfig {
            alpha: 1e30,
            ..learner
        },
    );
    runs.insert(1, Run::new(wild, 2, 1));
    let mut states = in_a_fleet(&runs, 100, AMPLE);
    assert!(!states.remove(1).is_finite());
    assert!(states == sound);
}

#[test]
fn round_trips_do_not_grow_with_the_runs_and_a_launch_covers_many_plies() {
    let run = Run::new(modern(80), 2, 1);
    let transfers = |count| {
        let mut trainings: Vec<Training> = (0..count).map(|_| run.training()).collect();
        TRANSFERS.set([0; 2]);
        play(&mut trainings, FULL_BUDGET);
        (TRANSFERS.take(), trainings[0].state.plies)
    };
    let ([uploads, downloads], plies) = transfers(1);
    assert_eq!(transfers(12), ([uploads, downloads], plies));
    // Two downloads end the round, and each of the others follows one launch.
    assert!(
        plies as usize > 40 * (downloads - 2),
        "{plies} plies took {downloads} downloads"
    );
}

#[test]
fn the_dispatcher_sends_all_its_runs_to_the_device_together() {
    let run = Run::new(modern(8), 1, 1);
    let uploads = |count| {
        let (jobs, arrivals) = mpsc::channel();
        let (reports, answers) = mpsc::sync_channel(count);
        for _ in 0..count {
            let order =
                TrainingOrder::new(run.training(), Stops { every: 1, goal: 1 }, reports.clone());
            jobs.send(Job {
                order: Order::Training(Box::new(order)),
                failure: Default::default(),
            })
            .unwrap();
        }
        let stop = AtomicBool::new(false);
        let mut dispatcher = Dispatcher::new(arrivals, AMPLE, &stop);
        TRANSFERS.set([0; 2]);
        dispatcher.take_in();
        dispatcher.serve_a_group();
        assert_eq!(
            answers
                .try_iter()
                .filter(|report| report.state.games == 1)
                .count(),
            count
        );
        TRANSFERS.take()[0]
    };
    assert_eq!(uploads(12), uploads(1));
}

fn assert_evaluates_like_cpu(checkpoint: &Checkpoint<Backgammon>, games: usize) {
    let seed = 0xfeed_0000_0001;
    let evaluation = Evaluation::new(checkpoint.weights.clone(), seed, games as u64);
    let found = Fleet::with(&AtomicBool::new(false), |fleet| {
        fleet.evaluate(evaluation).wait()
    });
    let found = found.unwrap().unwrap().unwrap();

    let (net, pubeval) = (
        NetPlayer::new(&Backgammon, checkpoint),
        load_player(&Backgammon, OPPONENT).unwrap(),
    );
    let mut tables = [
        Table::new(&Backgammon, [&net, &*pubeval]),
        Table::new(&Backgammon, [&*pubeval, &net]),
    ];
    let mut on_cpu = |game: usize| {
        [1, -1][game % 2]
            * tables[game % 2]
                .play(seed, game as u64 / 2, |_, _| ())
                .unwrap()
    };
    let same = (0..games)
        .filter(|&game| on_cpu(game) == i32::from(found[game]))
        .count();
    assert!(
        found.len() == games && 100 * same >= 99 * games,
        "{same} of {games} games end the same"
    );
}

#[test]
fn matches_against_pubeval_end_as_on_cpu() {
    assert_evaluates_like_cpu(briefly_trained(), 400);
    let run = Run::new(classic(20), 3000, 1);
    let classic = Checkpoint {
        encoder: run.network.encoder(&Backgammon).unwrap(),
        weights: run.on_cpu().weights,
        config: run.network,
        games: run.games,
        run_key: None,
        fingerprints: None,
    };
    assert_evaluates_like_cpu(&classic, 200);
}
