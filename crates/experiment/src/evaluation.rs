//! Measuring a checkpoint. The dice depend on the run's seed and the checkpoint's games, and train
//! nothing.

use tdlab_any_game::{AnyPlayer, MatchRules, MetricKind};
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::stop::unless_stopped;
use tdlab_core::{Error, Result, stop};
use tdlab_fleet::Evaluation;
use tdlab_games::GameKind;
use tdlab_learn::diagnostics::diagnose;
use tdlab_net::SavedNetwork;
use tdlab_play::MatchResult;

use super::measures::Opponent;
use super::run::Resources;
use super::{Column, PlannedRun, StoredRun};

/// Named numbers, for one row of the metrics.
pub(super) type Cells = Vec<(String, f64)>;

/// One checkpoint of one run.
pub(super) struct Measurer<'a> {
    pub game: &'a GameKind,
    pub run: &'a StoredRun,
    pub checkpoint: &'a SavedNetwork,
}

fn rounded(cells: impl IntoIterator<Item = (String, f64)>) -> Cells {
    cells
        .into_iter()
        .map(|(name, value)| (name, (value * 1e6).round() / 1e6))
        .collect()
}

/// For a value of unknown size. It keeps a file readable, and loses nothing that an `f32` knew.
pub(super) fn to_nine_digits(value: f64) -> f64 {
    format!("{value:.8e}").parse().expect("a number reads back")
}

impl Measurer<'_> {
    fn look_ahead(&self) -> u32 {
        self.run.status.measures.look_ahead
    }

    fn player(&self) -> Result<AnyPlayer> {
        self.game.network_player(self.checkpoint, self.look_ahead())
    }

    fn dice(&self) -> u64 {
        Stream::derive_seed(self.run.seed, Purpose::Evaluation, self.checkpoint.games)
    }

    /// The result of its match, or `None` if a stop came before that was whole.
    pub fn play(&self, opponent: &Opponent) -> Result<Option<Cells>> {
        let games = opponent.games_at(self.checkpoint.games);
        if games == 0 {
            return Ok(Some(Cells::new()));
        }
        let Some(other) = unless_stopped(self.game.player(&opponent.name))? else {
            return Ok(None);
        };
        let players = [self.player()?, other];
        if self.game.player_fingerprint(&opponent.name)? != opponent.fingerprint {
            let name = &opponent.name;
            return Err(Error::Failed(format!(
                "the opponent `{name}` has changed; the same command measures the run again"
            )));
        }
        let rules = MatchRules {
            is_for_means_alone: true,
            ..MatchRules::new(games, self.dice())
        };
        let result = self
            .game
            .play(players.each_ref(), rules, &mut |_| !stop::is_requested());
        let whole = unless_stopped(result)?.filter(|result| result.played() >= games);
        Ok(whole.map(|result| self.cells(opponent, &result)))
    }

    fn cells(&self, opponent: &Opponent, result: &MatchResult) -> Cells {
        let means =
            [result.raw.wins, result.raw.points, result.raw.score].map(|sample| sample.mean());
        rounded(
            opponent
                .columns()
                .into_iter()
                .zip(means)
                .take(if self.game.facts.has_draws { 3 } else { 2 }),
        )
    }

    /// Every measurement, and the recorded games. `None` if it was stopped before they were whole.
    ///
    /// A fleet plays what matches it can, while the processor does the rest.
    pub fn all(&self, plan: &PlannedRun, resources: &Resources) -> Result<Option<Cells>> {
        let (mut on_gpu, mut on_processor) = (Vec::new(), Vec::new());
        for opponent in &plan.measures.opponents {
            let games = opponent.games_at(self.checkpoint.games);
            match resources
                .fleet
                .filter(|_| games > 0 && plan.measures.suit_a_fleet(opponent))
            {
                Some(fleet) => {
                    let evaluation =
                        Evaluation::new(self.checkpoint.weights.clone(), self.dice(), games);
                    on_gpu.push((opponent, fleet.evaluate(evaluation)));
                }
                None => on_processor.push(opponent),
            }
        }
        let processors_part = || -> Result<Option<Cells>> {
            let mut cells = Vec::new();
            for opponent in on_processor {
                let Some(result) = self.play(opponent)? else {
                    return Ok(None);
                };
                cells.extend(result);
            }
            // In a fleet, this may have waited long for its thread.
            if resources.fleet.is_some() && stop::is_requested() {
                return Ok(None);
            }
            Ok(unless_stopped(self.without_opponent())?.map(|own| [cells, own].concat()))
        };
        let Some(mut cells) = resources.pool.install(processors_part)? else {
            return Ok(None);
        };
        for (opponent, ticket) in on_gpu {
            let Some(points) = ticket.wait()? else {
                return Ok(None);
            };
            cells.extend(self.cells(opponent, &MatchResult::of_games(&points)));
            cells.push((opponent.device_column(), 1.0));
        }
        Ok(unless_stopped(self.record_games(&plan.title()))?.map(|()| cells))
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
        self.game
            .measure(metric, self.checkpoint, self.dice(), self.look_ahead())
            .map(to_nine_digits)
    }

    fn diagnostics(&self) -> Result<Cells> {
        let (config, games) = (&self.run.config, self.run.status.measures.diagnostic_games);
        if games == 0 {
            return Ok(Cells::new());
        }
        let mut learner = config.learner.clone();
        learner.exploration = learner
            .rates(self.checkpoint.games, config.games)
            .exploration;
        let health = diagnose(
            &*self.game.encoded(&config.network)?,
            self.checkpoint,
            &learner,
            games,
            self.dice(),
        )?;
        let values = [
            (Column::TD_ERROR, Some(health.td_error)),
            (Column::SATURATED_UNITS, health.saturated_units),
            (Column::GAME_LENGTH, Some(health.game_length)),
        ];
        Ok(rounded(
            values
                .into_iter()
                .filter_map(|(name, value)| Some((name.into(), value?))),
        ))
    }

    /// Saves its self-play games. Every checkpoint of a run gets the same dice, so that they can be
    /// compared.
    pub fn record_games(&self, title: &str) -> Result<()> {
        let (player, games) = (self.player()?, self.checkpoint.games);
        let dice = Stream::derive_seed(self.run.seed, Purpose::Showcase, 0);
        let name = format!("{title} after {games} games");
        for number in 1..=self.run.config.output.recorded_games {
            let record = self.game.record(&player, &name, dice, number)?;
            record.save(&self.run.folder.record_path(games, number))?;
        }
        Ok(())
    }
}
