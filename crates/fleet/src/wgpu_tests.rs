//! The fleet runs the same algorithm on the same dice as `cpu`, and no run can tell what else is in
//! it.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use tdlab_games::backgammon::samples::{briefly_trained, modern};
use tdlab_learn::{LearnerConfig, Loss, Schedule, Stops, TrainerState};
use tdlab_net::reference::assert_close;
use tdlab_net::transfer::TRANSFERS;
use tdlab_net::{Activation, NetworkConfig, Weights};

use super::dispatcher::Dispatcher;
use super::image::{Image, Work};
use super::job::{Job, Order, TrainingOrder};
use super::layout::MAX_WIDTH;
use super::pace::{Pace, SOFTWARE_BUDGET};
use super::proof::twins::{Run, Settings, other_endings, train_together};
use super::round::{Ended, Room, Round};
use super::{Fleet, FleetRun, Update, unmet_needs};

/// Bytes enough for every fleet here.
const AMPLE: usize = 100 << 20;

fn run(settings: Settings, games: u64, seed: u64) -> Run {
    let run = Run::new(settings, games, seed).unwrap();
    let it = &run.recipe;
    assert!(unmet_needs("backgammon", &it.network, &it.architecture, &it.learner).is_empty());
    run
}

#[track_caller]
fn assert_like_cpu(run: &Run, found: &TrainerState) {
    let expected = run.on_cpu().unwrap();
    let length = |state: &TrainerState| (state.games, state.plies);
    assert_eq!(length(found), length(&expected), "{:?}", run.recipe.learner);
    let change = |weights: &Weights| weights.plus(-1.0, &run.start.weights);
    assert_close(&change(&found.weights), &change(&expected.weights), 1e-3);
    if let Some((found, expected)) = found.average.as_ref().zip(expected.average) {
        assert_close(&change(&found.mean), &change(&expected.mean), 1e-3);
    }
}

fn state_after(run: &Run, update: &Update) -> TrainerState {
    let mut state = run.start.clone();
    update.apply_to(&mut state);
    state
}

fn classic(hidden: usize) -> Settings {
    let (mut network, learner) = Settings::default();
    network.hidden = vec![hidden];
    (network, learner)
}

/// Plays one round to its end.
fn play(trainings: &mut [FleetRun], budget: u32) -> Vec<Update> {
    let mut image = Image::default();
    for training in &*trainings {
        training.load(&mut image);
    }
    let mut round = Round::begin(image, None, Pace::between(budget, budget)).unwrap();
    while round.busy_tasks() > 0 {
        round.advance(true).unwrap();
    }
    let Ended {
        records, unread, ..
    } = round.end().unwrap();
    let results = unread.wait(&records).unwrap();
    let unload = |(training, record): (&mut FleetRun, _)| {
        training.follow(record);
        training.unload(record, &results, Duration::ZERO)
    };
    trainings.iter_mut().zip(&records).map(unload).collect()
}

fn in_a_fleet(runs: &[Run], every: u64, capacity: usize) -> Vec<TrainerState> {
    Fleet::with_capacity(capacity, |fleet| train_together(fleet, runs, every))
        .unwrap()
        .unwrap()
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
            runs.extend([1, 2].map(|seed| run((network.clone(), learner.clone()), games, seed)));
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
        let stray = (0..2).find(|&at| seeds[at].on_cpu().unwrap().plies != states[at].plies);
        strays += usize::from(stray.is_some());
        for at in (0..2).filter(|&at| Some(at) != stray) {
            assert_like_cpu(&seeds[at], &states[at]);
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
    let run = run((network, learner), 130, 1);
    assert_like_cpu(&run, &in_a_fleet(std::slice::from_ref(&run), 100, AMPLE)[0]);
}

/// With weights of zero every play ties. If only the opponent's bar counts, all the plays with the
/// most hits tie, and the first of them may be anywhere in the list. With λ-returns that lasts for
/// the whole game.
#[test]
fn exact_ties_go_as_on_cpu() {
    const WIDTH: usize = 8;
    let tied = |seed| {
        let mut run = run(modern(WIDTH), 1, seed);
        let start = &mut run.start.weights;
        start.values.fill(0.0);
        if seed % 2 == 1 {
            let opposing_bar = 194 * WIDTH;
            let first_output = 197 * WIDTH;
            start.values[opposing_bar] = 0.3;
            start.values[first_output] = 1.0;
        }
        run
    };
    let runs: Vec<Run> = (0..8).map(tied).collect();
    for (run, state) in runs.iter().zip(in_a_fleet(&runs, 1, AMPLE)) {
        assert_like_cpu(run, &state);
    }
}

fn varied_runs() -> Vec<Run> {
    let (network, mut traces) = modern(12);
    traces.method = "traces".into();
    traces.exploration = 0.1;
    vec![
        run(modern(20), 3, 1),
        run(classic(9), 4, 2),
        run((network, traces), 3, 3),
    ]
}

#[test]
fn a_runs_weights_depend_on_neither_its_company_nor_the_launches_nor_its_stops() {
    let runs = varied_runs();
    let together = in_a_fleet(&runs, 100, AMPLE);
    assert!(in_a_fleet(&runs, 1, AMPLE) == together);
    for (run, expected) in runs.iter().zip(&together) {
        for budget in [1, 1000, SOFTWARE_BUDGET] {
            let alone = play(&mut [run.for_a_fleet()], budget);
            assert!(
                state_after(run, &alone[0]) == *expected,
                "with a budget of {budget}"
            );
        }
    }
}

#[test]
fn a_fleet_too_large_for_the_device_goes_in_groups() {
    let runs = varied_runs();
    let largest = runs
        .iter()
        .map(|run| run.for_a_fleet().bytes())
        .max()
        .unwrap();
    let mut room = Room::new(largest);
    assert!(!runs.iter().all(|run| room.admits(&run.for_a_fleet())));
    assert!(in_a_fleet(&runs, 2, largest) == in_a_fleet(&runs, 2, AMPLE));
}

#[test]
fn a_game_that_outgrows_its_history_is_played_again_with_more() {
    let run = run(modern(8), 2, 1);
    let mut cramped = [run.for_a_fleet()];
    cramped[0].history_length = 8;
    let mut updates = std::iter::repeat_with(|| play(&mut cramped, SOFTWARE_BUDGET).remove(0));
    let last = updates.find(|update| update.games == 2).unwrap();
    assert!(cramped[0].history_length >= 64);
    assert!(state_after(&run, &last) == in_a_fleet(&[run], 100, AMPLE)[0]);
}

#[test]
fn a_run_that_diverges_harms_no_other() {
    let mut runs = varied_runs();
    let sound = in_a_fleet(&runs, 100, AMPLE);
    let (mut network, mut wild) = modern(8);
    network.activation = Activation::Relu;
    wild.alpha = 1e30;
    runs.insert(1, run((network, wild), 2, 1));
    let mut states = in_a_fleet(&runs, 100, AMPLE);
    assert!(!states.remove(1).is_finite());
    assert!(states == sound);
}

#[test]
fn round_trips_do_not_grow_with_the_runs_and_a_launch_covers_many_plies() {
    let run = run(modern(80), 2, 1);
    let transfers = |count| {
        let mut trainings: Vec<FleetRun> = (0..count).map(|_| run.for_a_fleet()).collect();
        TRANSFERS.set([0; 2]);
        let updates = play(&mut trainings, SOFTWARE_BUDGET);
        (TRANSFERS.take(), state_after(&run, &updates[0]).plies)
    };
    let ([uploads, downloads], plies) = transfers(1);
    assert_eq!(transfers(12), ([uploads, downloads], plies));
    // Two downloads end the round, and one launch is queued in vain. Each of the others has a
    // download.
    assert!(
        plies as usize > 40 * (downloads - 3),
        "{plies} plies took {downloads} downloads"
    );
}

#[test]
fn the_dispatcher_sends_all_its_runs_to_the_device_together() {
    let run = run(modern(8), 1, 1);
    let uploads = |count| {
        let (jobs, arrivals) = mpsc::channel();
        let (updates, answers) = mpsc::sync_channel(count);
        for _ in 0..count {
            let stops = Stops::evenly(1, 1);
            let order = TrainingOrder::new(run.for_a_fleet(), stops, updates.clone());
            let order = Order::Train(Box::new(order));
            jobs.send(Job::new(order, Arc::default())).unwrap();
        }
        let mut dispatcher = Dispatcher::new(arrivals, AMPLE).unwrap();
        TRANSFERS.set([0; 2]);
        dispatcher.take_in();
        dispatcher.serve_a_group();
        dispatcher.read_back(&mut []);
        let finished = answers.try_iter().filter(|update| update.games == 1);
        assert_eq!(finished.count(), count);
        TRANSFERS.take()[0]
    };
    assert_eq!(uploads(12), uploads(1));
}

#[test]
fn a_round_begins_before_the_last_is_read_back_and_every_stop_is_told() {
    // With traces no game outgrows its history, so each takes one round.
    let run = run(classic(8), 4, 1);
    let (jobs, arrivals) = mpsc::channel();
    let (updates, answers) = mpsc::sync_channel(1);
    let order = TrainingOrder::new(run.for_a_fleet(), Stops::evenly(1, 4), updates);
    let job = Job::new(Order::Train(Box::new(order)), Arc::default());
    jobs.send(job).unwrap();
    let mut dispatcher = Dispatcher::new(arrivals, AMPLE).unwrap();
    dispatcher.take_in();
    dispatcher.serve_a_group();
    assert!(answers.try_recv().is_err());

    // Nobody reads the updates during these, so two of them have to be kept.
    dispatcher.serve_a_group();
    dispatcher.serve_a_group();
    dispatcher.read_back(&mut []);
    for games in 1..=3 {
        assert_eq!(answers.try_recv().unwrap().games, games);
        dispatcher.take_in();
    }
    dispatcher.serve_a_group();
    dispatcher.read_back(&mut []);
    let last = state_after(&run, &answers.try_recv().unwrap());
    assert!(last == in_a_fleet(&[run], 100, AMPLE)[0]);
}

#[test]
fn the_end_of_a_training_does_not_pass_for_a_stop() {
    let training = run(modern(8), 1, 1).for_a_fleet();
    Fleet::with_capacity(AMPLE, |fleet| {
        let ticket = fleet.train(training, Stops::evenly(1, 1));
        assert!(ticket.wait().unwrap().is_some() && ticket.wait().is_err());
    })
    .unwrap();
}

#[test]
fn matches_against_pubeval_end_as_on_cpu() {
    let classic = run(classic(20), 3000, 1).checkpoint_from_cpu().unwrap();
    for (network, games) in [(briefly_trained(), 400), (&classic, 200)] {
        let others = Fleet::with(|fleet| other_endings(fleet, network, games));
        let others = others.unwrap().unwrap();
        assert!(100 * others <= games, "{others} of {games} end otherwise");
    }
}
