//! Measuring a checkpoint. The dice depend on the run's seed and the checkpoint's games, and train nothing.

use std::sync::atomic::{AtomicBool, Ordering};

use super::measures::Opponent;
use super::{Metric, StoredRun};
use crate::game::{Playable, Transcript};
use crate::learn::diagnostics::diagnose;
use crate::net::Checkpoint;
use crate::play::{
    Match, NetPlayer, Player, Table, grading::reference_error, load_player, looking_ahead, names, record,
};
use crate::random::{Purpose, Stream};
use crate::{Error, Result};

/// Named numbers, for one row of the metrics.
pub(super) type Cells = Vec<(String, f64)>;

/// One checkpoint of one run.
pub(super) struct Measurer<'a, G: Playable> {
    pub game: &'a G,
    pub run: &'a StoredRun,
    pub checkpoint: &'a Checkpoint<G>,
}

fn rounded(cells: impl IntoIterator<Item = (String, f64)>) -> Cells {
    cells.into_iter().map(|(name, value)| (name, (value * 1e6).round() / 1e6)).collect()
}

impl<G: Playable> Measurer<'_, G> {
    fn player(&self) -> Box<dyn Player<G>> {
        looking_ahead(
            self.game,
            NetPlayer::new(self.game, self.checkpoint),
            self.run.status.measures.look_ahead,
        )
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
        let players = [self.player(), load_player(self.game, &opponent.name)?];
        if names::fingerprint(self.game, &opponent.name)? != opponent.fingerprint {
            let name = &opponent.name;
            return Err(Error::Failed(format!(
                "the opponent `{name}` has changed; the same command measures the run again"
            )));
        }
        let result = Match::new(self.game, [&*players[0], &*players[1]])
            .games(games)
            .seed(self.dice())
            .in_parallel()
            .play_while(|_| !stop.load(Ordering::Relaxed))?;
        let means = [result.raw.wins, result.raw.points, result.raw.score].map(|sample| sample.mean());
        let cells = opponent.columns().into_iter().zip(means).take(if G::HAS_DRAWS { 3 } else { 2 });
        Ok((result.games >= games).then(|| rounded(cells)))
    }

    /// The measurements that need no opponent.
    pub fn without_opponent(&self) -> Result<Cells> {
        let config = &self.run.config;
        let mut learner = config.learner.clone();
        learner.exploration = learner.rates(self.checkpoint.games(), config.games).exploration;
        let health = diagnose(self.game, self.checkpoint, &learner, self.dice());
        let diagnostics = Metric::DIAGNOSTICS.into_iter().zip([
            health.td_error,
            health.saturated_units,
            health.game_length,
        ]);
        let error =
            reference_error(self.game, &mut *self.player())?.map(|error| (Metric::REFERENCE_ERROR, error));
        Ok(rounded(error.into_iter().chain(diagnostics).map(|(name, value)| (name.to_owned(), value))))
    }

    /// Saves its self-play games. Every checkpoint of a run gets the same dice, so that they can be compared.
    pub fn record_games(&self, title: &str) -> Result<()> {
        let (net, games) = (self.player(), self.checkpoint.games());
        let mut table = Table::new(self.game, [&*net; 2]);
        let name = format!("{title} after {games} games");
        for number in 1..=self.run.config.output.recorded_games {
            let moves = table.record(Stream::derive_seed(self.run.seed, Purpose::Showcase, 0), number)?;
            let transcript = Transcript::new([name.clone(), name.clone()], moves);
            record::save(self.game, &transcript, &self.run.folder.record_path(games, number))?;
        }
        Ok(())
    }
}
