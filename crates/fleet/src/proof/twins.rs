//! One run or one match, played both in a fleet and on `cpu`.

use std::sync::Arc;

use tdlab_core::{Error, Result};
use tdlab_games::backgammon::Backgammon;
use tdlab_learn::{Encoded, LearnerConfig, Recipe, Stops, TrainerState, Training};
use tdlab_net::{Checkpoint, Device, NetworkConfig};
use tdlab_play::{NetPlayer, Table, load_player};

use crate::{Fleet, FleetRun, OPPONENT, PubevalMatch};

pub type Settings = (NetworkConfig, LearnerConfig);

pub struct Run {
    pub recipe: Recipe,
    pub start: TrainerState,
}

impl Run {
    pub fn new((network, learner): Settings, games: u64, seed: u64) -> Result<Self> {
        let game = Arc::new(Encoded::new(&Backgammon, &network)?);
        let recipe = Recipe::new(game, &network, &learner, games, seed)?;
        let start = recipe.first_state()?;
        Ok(Self { recipe, start })
    }

    pub fn for_a_fleet(&self) -> FleetRun {
        let recipe = &self.recipe;
        FleetRun::new(
            &self.start,
            &recipe.learner,
            recipe.total_games,
            recipe.seed,
        )
    }

    pub fn on_cpu(&self) -> Result<TrainerState> {
        let mut training = Training::resume(self.recipe.clone(), Device::Cpu, &self.start)?;
        while !training.is_finished() {
            training.play_batch(None)?;
        }
        training.state()
    }

    pub fn checkpoint_from_cpu(&self) -> Result<Checkpoint<Backgammon>> {
        Ok(Checkpoint {
            encoder: self.recipe.network.encoder(&Backgammon)?,
            saved: self.recipe.checkpoint(self.on_cpu()?),
        })
    }
}

/// The runs' last states, with a stop after every so many games.
pub fn train_together(fleet: &Fleet, runs: &[Run], every: u64) -> Result<Vec<TrainerState>> {
    let mut tickets = Vec::new();
    for run in runs {
        let goal = run.recipe.total_games;
        tickets.push(fleet.train(run.for_a_fleet(), Stops::evenly(every, goal)));
    }
    let mut states = Vec::new();
    for (run, ticket) in runs.iter().zip(tickets) {
        let mut state = run.start.clone();
        while state.games < run.recipe.total_games {
            let update = ticket.wait()?.ok_or_else(Error::stopped)?;
            update.apply_to(&mut state);
        }
        states.push(state);
    }
    Ok(states)
}

/// How many games of a match against pubeval end otherwise than on `cpu`.
pub fn other_endings(fleet: &Fleet, network: &Checkpoint<Backgammon>, games: u64) -> Result<u64> {
    const SEED: u64 = 0xfeed_0000_0001;
    let on_gpu = PubevalMatch::new(&network.saved.weights, SEED, games);
    let found = fleet.evaluate(on_gpu).wait()?.ok_or_else(Error::stopped)?;

    let net = NetPlayer::new(&Backgammon, network);
    let pubeval = load_player(&Backgammon, OPPONENT)?;
    let mut tables = [
        Table::new(&Backgammon, [&net, &*pubeval]),
        Table::new(&Backgammon, [&*pubeval, &net]),
    ];
    let mut same = 0;
    for (game, points) in found.into_iter().enumerate() {
        let seat = game % 2;
        let of_first = tables[seat].play(SEED, game as u64 / 2, &mut |_, _| ())?;
        same += u64::from([1, -1][seat] * of_first == i32::from(points));
    }
    Ok(games - same)
}
