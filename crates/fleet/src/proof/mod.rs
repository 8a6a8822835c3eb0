//! The proof that the kernel, as this card's driver compiles it, does what `cpu` does.
//!
//! About once in 50,000 plies, rounding tips a near-tie and sends the devices down different games.
//! So a few runs and games may stray.

pub mod exact;
pub mod twins;

use std::ops::Range;

use tdlab_core::sketch::norm;
use tdlab_core::{Result, fault};
use tdlab_games::backgammon::samples::{modern, random_decisions};
use tdlab_learn::TrainerState;
use tdlab_learn::proof::Finding;
use tdlab_net::Activation;
use twins::{Run, Settings, other_endings, train_together};

use crate::Fleet;

const SEEDS: usize = 5;
const MOST_STRAY_SEEDS: usize = 2;
/// Of a run's change to its weights, as a share of that change's norm.
const TOLERANCE: f32 = 2e-3;
/// A run's two games. Each is a round, and the running mean is due between them.
const GAMES: Range<u64> = 127..129;
const MATCH_GAMES: u64 = 200;
const MOST_STRAY_GAMES: u64 = 4;

pub fn findings() -> Result<Vec<Finding>> {
    let on_gpu = |fleet: &Fleet| {
        let differences = [
            ("dice", exact::dice()?),
            ("legal plays", exact::legal_plays(&random_decisions(8))?),
            ("traces", learning(fleet, "traces")?),
            ("λ-returns", learning(fleet, "lambda-return")?),
            ("a match", a_match(fleet)?),
        ];
        let finding = |(subject, difference)| Finding {
            subject,
            difference,
        };
        Ok(differences.map(finding).into())
    };
    Fleet::with(|fleet| fault::catch_on_gpu(|| on_gpu(fleet)))?
}

/// Between them, these take every branch that a setting picks in ranking and learning.
fn recipes() -> [(&'static str, Settings); 3] {
    let mut classic = Settings::default();
    classic.0.hidden = vec![14];
    // More columns than lanes.
    let mut wide = modern(132);
    wide.0.activation = Activation::Relu;
    wide.1.alpha = 0.01;
    let mut exploring = modern(18);
    exploring.0.activation = Activation::Tanh;
    exploring.1.exploration = 0.2;
    exploring.1.random_opening = 2;
    exploring.1.discount = 0.99;
    exploring.1.average = 0.8;
    [("sigmoid", classic), ("ReLU", wide), ("tanh", exploring)]
}

fn learning(fleet: &Fleet, method: &str) -> Result<Option<String>> {
    let mut runs = Vec::new();
    for (_, (network, mut learner)) in recipes() {
        learner.method = method.into();
        for seed in 0..SEEDS as u64 {
            let mut run = Run::new((network.clone(), learner.clone()), GAMES.end, seed)?;
            run.start.games = GAMES.start;
            runs.push(run);
        }
    }
    let mut differences = Vec::new();
    for (run, found) in runs.iter().zip(train_together(fleet, &runs, 1)?) {
        differences.push(difference(&run.start, &found, &run.on_cpu()?));
    }
    for ((units, _), seeds) in recipes().iter().zip(differences.chunks(SEEDS)) {
        let strays: Vec<_> = seeds.iter().flatten().collect();
        if strays.len() > MOST_STRAY_SEEDS {
            let (count, first) = (strays.len(), strays[0]);
            return Ok(Some(format!(
                "{count} of {SEEDS} runs with {units} units differ; {first}"
            )));
        }
    }
    Ok(None)
}

fn difference(
    start: &TrainerState,
    found: &TrainerState,
    expected: &TrainerState,
) -> Option<String> {
    if found.plies != expected.plies {
        let (found, expected) = (found.plies, expected.plies);
        return Some(format!("one took {found} plies, and {expected} on cpu"));
    }
    // An error in either the weights or their running mean shows in the sum.
    let numbers = |state: &TrainerState| {
        let mean = state.average.as_ref().map(|average| &average.mean);
        mean.map_or(state.weights.clone(), |mean| mean.plus(1.0, &state.weights))
    };
    let distance = |other| norm(&numbers(expected).plus(-1.0, &numbers(other)).values);
    let share = distance(found) / distance(start);
    let agrees = share <= TOLERANCE;
    (!agrees).then(|| format!("one's step is off by {:.1}%", 100.0 * share))
}

/// The network has learnt enough for its games to end in all the ways.
fn a_match(fleet: &Fleet) -> Result<Option<String>> {
    let network = Run::new(modern(16), 2000, 1)?.checkpoint_from_cpu()?;
    let others = other_endings(fleet, &network, MATCH_GAMES)?;
    let difference = format!("{others} of {MATCH_GAMES} games against pubeval end otherwise");
    Ok((others > MOST_STRAY_GAMES).then_some(difference))
}
