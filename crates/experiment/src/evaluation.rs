//! Measuring a checkpoint. The dice depend on the run's seed and the checkpoint's games, and train nothing.

use std::sync::atomic::{AtomicBool, Ordering};

use tdlab_any_game::metric::Subject;
use tdlab_core::game::{Playable, Transcript};
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::stop::unless_stopped;
use tdlab_core::{Error, Result, stop};
use tdlab_fleet::Evaluation;
use tdlab_learn::diagnostics::diagnose;
use tdlab_net::Checkpoint;
use tdlab_play::{Match, MatchResult, Player, Table, load_player, names, record};

use super::measures::Opponent;
use super::run::Equipment;
use super::{Column, GameKind, MetricKind, PlannedRun, StoredRun};

/// Named numbers, for one row of the metrics.
pub(super) type Cells = Vec<(String, f64)>;

/// One checkpoint of one run.
pub(super) struct Measurer<'a, G: Playable> {
    pub game: &'a G,
    pub run: &'a StoredRun,
    pub checkpoint: &'a Checkpoint<G>,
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

impl<G: Playable> Measurer<'_, G> {
    fn subject(&self) -> Subject<'_, G> {
        let look_ahead = self.run.status.measures.look_ahead;
        Subject {
            game: self.game,
            checkpoint: self.checkpoint,
            seed: self.dice(),
            look_ahead,
        }
    }

    fn player(&self) -> Box<dyn Player<G>> {
        self.subject().player()
    }

    fn dice(&self) -> u64 {
        Stream::derive_seed(self.run.seed, Purpose::Evaluation, self.checkpoint.games())
    }

    /// The result of its match, or `None` if `stop` was set before that was whole.
    pub fn play(&self, opponent: &Opponent, stop: &AtomicBool) -> Result<Option<Cells>> {
        let games = opponent.games_at(self.checkpoint.games());
        if games == 0 {
            return Ok(Some(Cells::new()));
        }
        let Some(other) = unless_stopped(load_player(self.game, &opponent.name))? else {
            return Ok(None);
        };
        let players = [self.player(), other];
        if names::fingerprint(self.game, &opponent.name)? != opponent.fingerprint {
            let name = &opponent.name;
            return Err(Error::Failed(format!(
                "the opponent `{name}` has changed; the same command measures the run again"
            )));
        }
        let result = Match::new(self.game, [&*players[0], &*players[1]])
            .games(games)
            .seed(self.dice())
            .for_means_alone()
            .in_parallel()
            .play_while(|_| !stop.load(Ordering::Relaxed));
        let whole = unless_stopped(result)?.filter(|result| result.played() >= games);
        Ok(whole.map(|result| Self::cells(opponent, &result)))
    }

    fn cells(opponent: &Opponent, result: &MatchResult) -> Cells {
        let means =
            [result.raw.wins, result.raw.points, result.raw.score].map(|sample| sample.mean());
        rounded(
            opponent
                .columns()
                .into_iter()
                .zip(means)
                .take(if G::HAS_DRAWS { 3 } else { 2 }),
        )
    }

    /// Every measurement, and the recorded games. `None` if it was stopped before they were whole.
    ///
    /// A fleet plays what matches it can, while the processor does the rest.
    pub fn all(&self, plan: &PlannedRun, equipment: &Equipment) -> Result<Option<Cells>> {
        let (mut on_gpu, mut on_processor) = (Vec::new(), Vec::new());
        for opponent in &plan.measures.opponents {
            let games = opponent.games_at(self.checkpoint.games());
            match equipment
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
                let Some(result) = self.play(opponent, equipment.stop)? else {
                    return Ok(None);
                };
                cells.extend(result);
            }
            // In a fleet, this may have waited long for its thread.
            if equipment.fleet.is_some() && equipment.stop.load(Ordering::Relaxed) {
                return Ok(None);
            }
            Ok(unless_stopped(self.without_opponent())?.map(|own| [cells, own].concat()))
        };
        let Some(mut cells) = equipment.pool.install(processors_part)? else {
            return Ok(None);
        };
        for (opponent, ticket) in on_gpu {
            let Some(points) = ticket.wait()? else {
                return Ok(None);
            };
            cells.extend(Self::cells(opponent, &MatchResult::of_games(&points)));
            cells.push((opponent.device_column(), 1.0));
        }
        Ok(unless_stopped(self.record_games(&plan.title()))?.map(|()| cells))
    }

    /// The measurements that need no opponent.
    pub fn without_opponent(&self) -> Result<Cells> {
        let mut cells = self.diagnostics()?;
        for metric in GameKind::metrics_of(G::NAME) {
            cells.push((metric.description.name.clone(), self.metric(&metric)?));
            // A metric may have made a number of games that were cut short.
            stop::check()?;
        }
        Ok(cells)
    }

    pub fn metric(&self, metric: &MetricKind) -> Result<f64> {
        metric.measure(&self.subject()).map(to_nine_digits)
    }

    fn diagnostics(&self) -> Result<Cells> {
        let (config, games) = (&self.run.config, self.run.status.measures.diagnostic_games);
        if games == 0 {
            return Ok(Cells::new());
        }
        let mut learner = config.learner.clone();
        learner.exploration = learner
            .rates(self.checkpoint.games(), config.games)
            .exploration;
        let health = diagnose(self.game, self.checkpoint, &learner, games, self.dice())?;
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

    /// Saves its self-play games. Every checkpoint of a run gets the same dice, so that they can be compared.
    pub fn record_games(&self, title: &str) -> Result<()> {
        let (net, games) = (self.player(), self.checkpoint.games());
        let mut table = Table::new(self.game, [&*net; 2]);
        let name = format!("{title} after {games} games");
        for number in 1..=self.run.config.output.recorded_games {
            let moves = table.record(
                Stream::derive_seed(self.run.seed, Purpose::Showcase, 0),
                number,
            )?;
            let transcript = Transcript::new([name.clone(), name.clone()], moves);
            record::save(
                self.game,
                &transcript,
                &self.run.folder.record_path(games, number),
            )?;
        }
        Ok(())
    }
}
