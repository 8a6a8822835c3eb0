//! Measuring a checkpoint. The dice depend on the run's seed and the checkpoint's games, and train
//! nothing.

use tdlab_any_game::{AnyPlayer, MatchRules, MetricKind};
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::{Error, Result, stop};
use tdlab_games::GameKind;
use tdlab_learn::diagnostics::diagnose;
use tdlab_net::SavedNetwork;
use tdlab_play::MatchResult;

use super::column::Column;
use crate::store::measures::Opponent;
use crate::store::stored_run::StoredRun;

/// Named numbers, for one row of the metrics.
pub(crate) type Cells = Vec<(String, f64)>;

/// One checkpoint of one run. A measurement that a stop cuts short is an error.
pub(crate) struct Measurer<'a> {
    game: &'a GameKind,
    run: &'a StoredRun,
    checkpoint: &'a SavedNetwork,
}

fn to_six_decimals(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

/// For a value of unknown size. It keeps a file readable, and loses nothing that an `f32` knew.
pub(crate) fn to_nine_digits(value: f64) -> f64 {
    format!("{value:.8e}").parse().expect("a number reads back")
}

impl<'a> Measurer<'a> {
    pub fn new(game: &'a GameKind, run: &'a StoredRun, checkpoint: &'a SavedNetwork) -> Self {
        Self {
            game,
            run,
            checkpoint,
        }
    }

    fn look_ahead(&self) -> u32 {
        self.run.status.measures.look_ahead
    }

    fn player(&self) -> Result<AnyPlayer> {
        self.game.network_player(self.checkpoint, self.look_ahead())
    }

    pub fn dice(&self) -> u64 {
        Stream::derive_seed(self.run.seed, Purpose::Evaluation, self.checkpoint.games)
    }

    pub fn play(&self, opponent: &Opponent) -> Result<Cells> {
        let (name, games) = (&opponent.name, opponent.games_at(self.checkpoint.games));
        if games == 0 {
            return Ok(Cells::new());
        }
        let other = self.game.player(name)?;
        let players = [&self.player()?, &other];
        if self.game.player_fingerprint(name)? != opponent.fingerprint {
            return Err(Error::Failed(format!(
                "the opponent `{name}` has changed; the same command measures the run again"
            )));
        }
        let mut rules = MatchRules::new(games, self.dice());
        rules.is_for_means_alone = true;
        let game = self.game;
        let result = game.play(players, rules, &mut |_| !stop::is_requested())?;
        if result.played() < games {
            return Err(Error::stopped());
        }
        Ok(self.cells(opponent, &result))
    }

    pub fn cells(&self, opponent: &Opponent, result: &MatchResult) -> Cells {
        let samples = [result.raw.wins, result.raw.points, result.raw.score];
        let means = samples.map(|sample| to_six_decimals(sample.mean()));
        let columns = opponent.result_columns(self.game);
        columns.into_iter().zip(means).collect()
    }

    /// The measurements that need no opponent.
    pub fn without_opponent(&self) -> Result<Cells> {
        let mut cells = self.diagnostics()?;
        for metric in self.game.metrics() {
            cells.push((metric.description.name.clone(), self.metric(&metric)?));
            // A metric may have made a number of games that were cut short.
            stop::check()?;
        }
        Ok(cells)
    }

    pub fn metric(&self, metric: &MetricKind) -> Result<f64> {
        let (dice, plies) = (self.dice(), self.look_ahead());
        let value = self.game.measure(metric, self.checkpoint, dice, plies)?;
        Ok(to_nine_digits(value))
    }

    fn diagnostics(&self) -> Result<Cells> {
        let (config, games) = (&self.run.config, self.run.status.measures.diagnostic_games);
        if games == 0 {
            return Ok(Cells::new());
        }
        let mut learner = config.learner.clone();
        let rates = learner.rates(self.checkpoint.games, config.games);
        learner.exploration = rates.exploration;
        let encoded = self.game.encoded(&config.network)?;
        let health = diagnose(&*encoded, self.checkpoint, &learner, games, self.dice())?;
        let values = [
            (Column::TD_ERROR, Some(health.td_error)),
            (Column::SATURATED_UNITS, health.saturated_units),
            (Column::GAME_LENGTH, Some(health.game_length)),
            (Column::WEIGHT_NORM, Some(health.weight_norm)),
            (Column::EFFECTIVE_RANK, health.effective_rank),
        ];
        let cell =
            |(name, value): (&str, Option<f64>)| Some((name.into(), to_six_decimals(value?)));
        Ok(values.into_iter().filter_map(cell).collect())
    }

    /// Saves its self-play games. Every checkpoint of a run gets the same dice, so that they can be
    /// compared.
    pub fn record_games(&self, title: &str) -> Result<()> {
        let (player, games) = (self.player()?, self.checkpoint.games);
        let dice = Stream::derive_seed(self.run.seed, Purpose::Showcase, 0);
        let name = format!("{title} after {games} games");
        for number in 1..=self.run.config.output.recorded_games {
            let record = self.game.record([&player; 2], &name, dice, number)?;
            record.save(&self.run.folder.record_path(games, number))?;
        }
        Ok(())
    }
}
