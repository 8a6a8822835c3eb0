//! `cargo bench`, or `cargo bench --features gpu` to include wgpu. Items are plies unless a
//! benchmark says otherwise.

use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use tdlab::game::backgammon::{Backgammon, Move, Position};
use tdlab::game::{Game, Playable};
use tdlab::learn::{LearnerConfig, Loss, Trainer};
use tdlab::net::{Device, Head, NetworkConfig};
use tdlab::play::{Match, NetPlayer, Player, load_player};

#[cfg(not(feature = "gpu"))]
const DEVICES: [Device; 2] = [Device::Cpu, Device::Ndarray];
#[cfg(feature = "gpu")]
const DEVICES: [Device; 3] = [Device::Cpu, Device::Ndarray, Device::Wgpu];

fn main() {
    divan::main();
}

/// Positions from strong play, with their dice.
fn decisions() -> Vec<Position> {
    Backgammon
        .reference_decisions()
        .iter()
        .map(|decision| decision.state)
        .collect()
}

fn recipe(method: &str, hidden: usize, batch: usize) -> (NetworkConfig, LearnerConfig) {
    let (mut network, mut learner) = (NetworkConfig::default(), LearnerConfig::default());
    (network.hidden, learner.method, learner.batch) = (vec![hidden], method.into(), batch);
    if method == "lambda-return" {
        (network.inputs, network.outputs) = ("mover".into(), Head::Points);
        (learner.lambda, learner.loss) = (0.3, Loss::CrossEntropy);
    }
    learner.alpha = 0.08 / batch as f64;
    (network, learner)
}

fn trainer(
    (network, learner): &(NetworkConfig, LearnerConfig),
    games: u64,
    device: Device,
) -> Trainer<Backgammon> {
    Trainer::new(&Backgammon, network, learner, games, 1, device).expect("the device is there")
}

fn untrained(hidden: usize) -> NetPlayer<Backgammon> {
    let trainer = trainer(&recipe("lambda-return", hidden, 1), 1, Device::Cpu);
    NetPlayer::new(
        &Backgammon,
        &trainer.checkpoint().expect("initial weights are finite"),
    )
}

#[divan::bench]
fn move_generation(bencher: Bencher) {
    let (decisions, mut moves) = (decisions(), Vec::new());
    bencher
        .counter(ItemsCount::new(decisions.len()))
        .bench_local(|| {
            for position in decisions.iter() {
                Backgammon.moves(position, black_box(&mut moves));
            }
        });
}

/// Items are candidate plays.
#[divan::bench(args = [40, 80, 160, 320])]
fn evaluation(bencher: Bencher, hidden: usize) {
    let with_moves = |position| {
        let mut moves = Vec::new();
        Backgammon.moves(&position, &mut moves);
        (position, moves)
    };
    let (decisions, mut net): (Vec<(Position, Vec<Move>)>, _) = (
        decisions().into_iter().map(with_moves).collect(),
        untrained(hidden),
    );
    bencher
        .counter(ItemsCount::new(
            decisions
                .iter()
                .map(|(_, moves)| moves.len())
                .sum::<usize>(),
        ))
        .bench_local(|| {
            for (position, moves) in decisions.iter() {
                black_box(net.scores(position, moves).expect("an mlp has no faults"));
            }
        });
}

/// Items are games.
#[divan::bench(sample_count = 10)]
fn match_against_pubeval(bencher: Bencher) {
    let net = untrained(80);
    let pubeval = load_player(&Backgammon, "pubeval").expect("it is built in");
    bencher
        .counter(ItemsCount::new(200u64))
        .bench_local(|| Match::new(&Backgammon, [&net, &*pubeval]).games(200).play());
}

fn training(bencher: Bencher, method: &str, batch: usize, device: Device) {
    let recipe = recipe(method, 80, batch);
    let games = if device == Device::Cpu {
        1024
    } else {
        batch as u64
    };
    let finish = |trainer: &mut Trainer<Backgammon>| {
        while !trainer.is_finished() {
            trainer.play_wave().unwrap();
        }
        trainer.plies()
    };
    // The same seed plays the same games every time, so one rehearsal counts the plies.
    let plies = finish(&mut trainer(&recipe, games, device));
    bencher
        .counter(ItemsCount::new(plies))
        .with_inputs(|| trainer(&recipe, games, device))
        .bench_local_refs(finish);
}

#[divan::bench(args = DEVICES, consts = [1, 32], sample_count = 3)]
fn traces<const BATCH: usize>(bencher: Bencher, device: Device) {
    training(bencher, "traces", BATCH, device);
}

#[divan::bench(args = DEVICES, consts = [1, 32], sample_count = 3)]
fn lambda_return<const BATCH: usize>(bencher: Bencher, device: Device) {
    training(bencher, "lambda-return", BATCH, device);
}
