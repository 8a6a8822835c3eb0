//! Positions and a network for the tests of every crate, and for a GPU's proof.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use tdlab_core::game::{Game, Side, Turn, draw};
use tdlab_core::random::{Purpose, Stream};
use tdlab_learn::{LearnerConfig, Loss, Trainer};
use tdlab_net::{Checkpoint, Device, Head, NetworkConfig};

use super::rules::{Backgammon, Move, Position};

pub fn rolled(id: &str, dice: &str) -> Position {
    let roll = Move::Roll(Side::First, dice.parse().unwrap());
    Backgammon.after(&Position::from_id(id).unwrap(), roll)
}

pub fn plays(position: &Position) -> Vec<Move> {
    let mut plays = Vec::new();
    Backgammon.moves(position, &mut plays);
    plays
}

/// Each position of GNU Backgammon's table, with the IDs of its legal results.
pub fn legal_table() -> impl Iterator<Item = (Position, BTreeSet<String>)> {
    include_str!("data/legal.tsv").lines().skip(1).map(|row| {
        let fields: Vec<_> = row.split('\t').collect();
        let results = fields[2].split_whitespace().map(String::from);
        (rolled(fields[0], fields[1]), results.collect())
    })
}

/// Every decision of some seeded random games.
pub fn random_decisions(games: u64) -> Vec<Position> {
    let (mut decisions, mut chances) = (Vec::new(), Vec::new());
    for number in 0..games {
        let mut position = Backgammon.start();
        let mut stream = Stream::new(7, Purpose::Choices, number);
        while !matches!(Backgammon.turn(&position), Turn::Over(_)) {
            Backgammon.chances(&position, &mut chances);
            Backgammon.apply(&mut position, draw(&chances, &mut stream));
            decisions.push(position);
            let plays = plays(&position);
            Backgammon.apply(&mut position, plays[stream.below(plays.len())]);
        }
    }
    decisions
}

/// The modern recipe.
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

/// A network that just beats pubeval.
pub fn briefly_trained() -> &'static Checkpoint<Backgammon> {
    static TRAINED: LazyLock<Checkpoint<Backgammon>> = LazyLock::new(|| {
        let (network, learner) = modern(40);
        let mut trainer =
            Trainer::new(&Backgammon, &network, &learner, 12_000, 1, Device::Cpu).unwrap();
        while !trainer.is_finished() {
            trainer.play_wave().unwrap();
        }
        trainer.checkpoint().unwrap()
    });
    &TRAINED
}
