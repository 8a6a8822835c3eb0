//! The fleet runs the same algorithm on the same dice as `cpu`, and no run can tell what else is in
//! it.

use std::sync::{Arc, mpsc};

use tdlab_games::backgammon::Backgammon;
use tdlab_games::backgammon::samples::{briefly_trained, modern};
use tdlab_learn::{Encoded, LearnerConfig, Loss, Recipe, Schedule, TrainerState, Training};
use tdlab_net::reference::assert_close;
use tdlab_net::transfer::TRANSFERS;
use tdlab_net::{Activation, Architecture, Checkpoint, Device, NetworkConfig, Weights};
use tdlab_play::{NetPlayer, Table, load_player};

use super::dispatcher::Dispatcher;
use super::image::{Image, Work};
use super::job::{Job, Order, TrainingOrder};
use super::layout::MAX_WIDTH;
use super::round::{FULL_BUDGET, Pace, Room, Round};
use super::{Fleet, FleetRun, OPPONENT, PubevalMatch, Stops, unmet_needs};

type Settings = (NetworkConfig, LearnerConfig);

/// Bytes enough for every fleet here.
const AMPLE: usize = 100 << 20;

struct Run {
    network: NetworkConfig,
    learner: LearnerConfig,
    games: u64,
    seed: u64,
    start: Weights,
}

impl Run {
    fn new((network, learner): Settings, games: u64, seed: u64) -> Self {
        let inputs = network.encoder(&Backgammon).unwrap().inputs();
        let start = Weights::initial(&Architecture::new(&network, inputs).unwrap(), seed);
        assert!(unmet_needs("backgammon", &network, &start.architecture, &learner).is_empty());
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

    fn training(&self) -> FleetRun {
        FleetRun::new(self.first_state(), &self.learner, self.games, self.seed)
    }

    fn recipe(&self) -> Recipe {
        let game = Arc::new(Encoded::new(&Backgammon, &self.network).unwrap());
        Recipe::new(game, &self.network, &self.learner, self.games, self.seed).unwrap()
    }

    fn on_cpu(&self) -> TrainerState {
        let mut training =
            Training::resume(self.recipe(), Device::Cpu, &self.first_state()).unwrap();
        while !training.is_finished() {
            training.play_batch(None).unwrap();
        }
        training.state().unwrap()
    }

    #[track_caller]
    fn assert_like_cpu(&self, found: &TrainerState) {
        let expected = self.on_cpu();
        let length = |state: &TrainerState| (state.games, state.plies);
        assert_eq!(length(found), length(&expected), "{:?}", self.learner);
        let change = |weights: &Weights| weights.plus(-1.0, &self.start);
        assert_close(&change(&found.weights), &change(&expected.weights), 1e-3);
        if let Some((found, expected)) = found.average.as_ref().zip(expected.average) {
            assert_close(&change(&found.mean), &change(&expected.mean), 1e-3);
        }
    }
}

fn classic(hidden: usize) -> Settings {
    let (mut network, learner) = Settings::default();
    network.hidden = vec![hidden];
    (network, learner)
}

/// Plays one round to its end.
fn play(trainings: &mut [FleetRun], budget: u32) {
    let mut image = Image::default();
    for training in &*trainings {
        training.load(&mut image);
    }
    let pace = Pace {
        budget,
        launches: 1,
        adapts: false,
    };
    let mut round = Round::begin(image, pace).unwrap();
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
    Fleet::with_capacity(capacity, |fleet| {
        let mut tickets = Vec::new();
        for run in runs {
            let goal = run.games;
            tickets.push(fleet.train(run.training(), Stops { every, goal }));
        }
        let mut states = Vec::new();
        for (run, ticket) in runs.iter().zip(tickets) {
            let mut updates = std::iter::from_fn(|| ticket.wait().unwrap());
            let last = updates.find(|update| update.state.games == run.games);
            states.push(last.unwrap().state);
            assert!(ticket.wait().is_err(), "the end must not pass for a stop");
        }
        states
    })
}

/// About once in 50,000 plies, rounding tips a near-tie and sends the devices down different games.
/// So each configuration has two seeds, of which one may stray.
#[test]
fn each_run_changes_its_weights_as_on_cpu() {
    type Change = fn(&mut NetworkConfig, &mut LearnerConfig);
    let mut runs = Vec::new();
    let mut add = |(mut network, mut learner): Settings, games, change: Change| {
        change(&mut network, &mut learner);
        for method in ["traces", "lambda-return"] {
            learner.method = method.into();
            runs.extend(
                [1, 2].map(|seed| Run::new((network.clone(), learner.clone()), games, seed)),
            );
        }
    };
    add(classic(80), 2, |_, _| ());
    add(modern(80), 2, |_, _| ());
    add(classic(1), 1, |_, _| ());
    add(classic(7), 3, |network, learner| {
        network.inputs = "mover".into();
        *learner = modern(7).1;
    });
    add(modern(18), 3, |network, learner| {
        network.inputs = "tesauro".into();
        *learner = LearnerConfig::default();
    });
    add(modern(18), 2, |_, learner| {
        learner.lambda = 1.0;
        learner.discount = 0.97;
        learner.loss = Loss::Squared;
    });
    add(modern(18), 2, |_, learner| {
        learner.lambda = 0.0;
        learner.random_opening = 6;
    });
    add(modern(18), 2, |net, _| net.activation = Activation::Relu);
    add(modern(18), 2, |net, _| net.activation = Activation::Tanh);
    add(modern(18), 4, |_, learner| {
        learner.schedule = Schedule::Cosine;
        learner.warmup = 2;
        learner.final_lambda = Some(0.9);
        learner.exploration = 0.5;
        learner.final_exploration = Some(0.1);
    });
    for width in [512, MAX_WIDTH] {
        add(classic(width), 1, |_, learner| {
            learner.alpha = 0.005;
            learner.exploration = 1.0;
        });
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
    let all = runs.len();
    assert!(strays <= 3, "{strays} of {all} runs played other games");
}

/// The mean is sampled after every 64th game. Random plays with λ = 0 keep so many games the same
/// on both devices.
#[test]
fn the_running_mean_is_the_same_as_on_cpu() {
    let (network, mut learner) = modern(4);
    learner.average = 0.8;
    learner.lambda = 0.0;
    learner.exploration = 1.0;
    learner.alpha = 0.01;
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
            let opposing_bar = 194 * WIDTH;
            let first_output = 197 * WIDTH;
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
    let (network, mut traces) = modern(12);
    traces.method = "traces".into();
    traces.exploration = 0.1;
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
    let mut room = Room::new(largest);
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
    let (mut network, mut wild) = modern(8);
    network.activation = Activation::Relu;
    wild.alpha = 1e30;
    runs.insert(1, Run::new((network, wild), 2, 1));
    let mut states = in_a_fleet(&runs, 100, AMPLE);
    assert!(!states.remove(1).is_finite());
    assert!(states == sound);
}

#[test]
fn round_trips_do_not_grow_with_the_runs_and_a_launch_covers_many_plies() {
    let run = Run::new(modern(80), 2, 1);
    let transfers = |count| {
        let mut trainings: Vec<FleetRun> = (0..count).map(|_| run.training()).collect();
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
        let (updates, answers) = mpsc::sync_channel(count);
        for _ in 0..count {
            let stops = Stops { every: 1, goal: 1 };
            let order = TrainingOrder::new(run.training(), stops, updates.clone());
            let order = Order::Train(Box::new(order));
            let failure = Arc::default();
            jobs.send(Job { order, failure }).unwrap();
        }
        let mut dispatcher = Dispatcher::new(arrivals, AMPLE);
        TRANSFERS.set([0; 2]);
        dispatcher.take_in();
        dispatcher.serve_a_group();
        let finished = answers.try_iter().filter(|update| update.state.games == 1);
        assert_eq!(finished.count(), count);
        TRANSFERS.take()[0]
    };
    assert_eq!(uploads(12), uploads(1));
}

fn assert_evaluates_like_cpu(checkpoint: &Checkpoint<Backgammon>, games: usize) {
    let seed = 0xfeed_0000_0001;
    let on_gpu = PubevalMatch::new(checkpoint.saved.weights.clone(), seed, games as u64);
    let found = Fleet::with(|fleet| fleet.evaluate(on_gpu).wait());
    let found = found.unwrap().unwrap().unwrap();

    let net = NetPlayer::new(&Backgammon, checkpoint);
    let pubeval = load_player(&Backgammon, OPPONENT).unwrap();
    let mut tables = [
        Table::new(&Backgammon, [&net, &*pubeval]),
        Table::new(&Backgammon, [&*pubeval, &net]),
    ];
    let mut same = 0;
    for (game, &points) in found.iter().enumerate() {
        let seat = game % 2;
        let of_first = tables[seat]
            .play(seed, game as u64 / 2, &mut |_, _| ())
            .unwrap();
        same += usize::from([1, -1][seat] * of_first == i32::from(points));
    }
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
        saved: run.recipe().checkpoint(run.on_cpu()),
    };
    assert_evaluates_like_cpu(&classic, 200);
}
