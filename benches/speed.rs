//! `cargo bench`, or `cargo bench --features gpu` to include wgpu. Items are plies unless a
//! benchmark says otherwise.

use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use tdlab::game::backgammon::{Backgammon, Position};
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
    let decisions = Backgammon.reference_decisions();
    decisions.iter().map(|decision| decision.state).collect()
}

fn trainer(
    method: &str,
    hidden: usize,
    batch: usize,
    games: u64,
    device: Device,
) -> Trainer<Backgammon> {
    let mut network = NetworkConfig {
        hidden: vec![hidden],
        ..Default::default()
    };
    let mut learner = LearnerConfig {
        method: method.into(),
        batch,
        alpha: 0.08 / batch as f64,
        ..Default::default()
    };
    if method == "lambda-return" {
        network.inputs = "mover".into();
        network.outputs = Head::Points;
        learner.lambda = 0.3;
        learner.loss = Loss::CrossEntropy;
    }
    Trainer::new(&Backgammon, &network, &learner, games, 1, device).expect("the device is there")
}

fn untrained(hidden: usize) -> NetPlayer<Backgammon> {
    let trainer = trainer("lambda-return", hidden, 1, 1, Device::Cpu);
    let checkpoint = trainer.checkpoint().expect("initial weights are finite");
    NetPlayer::new(&Backgammon, &checkpoint)
}

#[divan::bench]
fn move_generation(bencher: Bencher) {
    let (decisions, mut moves) = (decisions(), Vec::new());
    let positions = ItemsCount::new(decisions.len());
    bencher.counter(positions).bench_local(|| {
        for position in decisions.iter() {
            Backgammon.moves(position, black_box(&mut moves));
        }
    });
}

/// Items are candidate plays.
#[divan::bench(args = [40, 80, 160, 320])]
fn evaluation(bencher: Bencher, hidden: usize) {
    let (mut with_moves, mut plays) = (Vec::new(), 0);
    for position in decisions() {
        let mut moves = Vec::new();
        Backgammon.moves(&position, &mut moves);
        plays += moves.len();
        with_moves.push((position, moves));
    }
    let mut net = untrained(hidden);
    bencher.counter(ItemsCount::new(plays)).bench_local(|| {
        for (position, moves) in &with_moves {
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
    let games = if device == Device::Cpu { 1024 } else { batch };
    let fresh = || trainer(method, 80, batch, games as u64, device);
    let finish = |trainer: &mut Trainer<Backgammon>| {
        while !trainer.is_finished() {
            trainer.play_wave().unwrap();
        }
        trainer.plies()
    };
    // The same seed plays the same games every time, so one rehearsal counts the plies.
    let plies = finish(&mut fresh());
    bencher
        .counter(ItemsCount::new(plies))
        .with_inputs(fresh)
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
