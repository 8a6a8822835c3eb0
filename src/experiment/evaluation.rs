//! Measuring a checkpoint. The dice depend on the run's seed and the checkpoint's games, and train nothing.

use std::sync::atomic::{AtomicBool, Ordering};

use super::folder::Progress;
use super::metrics::Row;
use super::{Metric, PlannedRun};
use crate::Result;
use crate::game::{Playable, Transcript};
use crate::learn::{diagnostics::diagnose, step_size};
use crate::net::Checkpoint;
use crate::play::{Match, NetPlayer, Table, grading::reference_error, load_player, looking_ahead, record};
use crate::random::{Purpose, Stream};

/// The checkpoint's row of metrics, or `None` if `stop` was set before it was whole.
pub fn measure<G: Playable>(
    game: &G,
    run: &PlannedRun,
    checkpoint: &Checkpoint<G>,
    progress: Progress,
    stop: &AtomicBool,
) -> Result<Option<Row>> {
    let (config, evaluation) = (&run.config, &run.config.evaluation);
    let mut net = looking_ahead(game, NetPlayer::new(game, checkpoint), evaluation.look_ahead);
    let milliseconds = |seconds: f64| (seconds * 1e3).round() / 1e3;
    let mut row: Row = [
        ("games", progress.games as f64),
        ("plies", progress.plies as f64),
        ("train_seconds", milliseconds(progress.train_seconds)),
        ("cpu_seconds", milliseconds(progress.cpu_seconds)),
        ("alpha", (step_size(&config.learner, progress.games, config.games) * 1e12).round() / 1e12),
    ]
    .map(|(name, value)| (name.to_owned(), Some(value)))
    .into();
    let mut note =
        |name: String, value: Option<f64>| row.push((name, value.map(|value| (value * 1e6).round() / 1e6)));

    let seed = Stream::derive_seed(run.seed, Purpose::Evaluation, progress.games);
    let games = evaluation.final_games.filter(|_| progress.games == config.games).unwrap_or(evaluation.games);
    for name in &evaluation.opponents {
        let opponent = load_player(game, name)?;
        let result = Match::new(game, [&*net, &*opponent])
            .games(games)
            .seed(seed)
            .in_parallel()
            .play_while(|_| !stop.load(Ordering::Relaxed))?;
        if result.games < games {
            return Ok(None);
        }
        note(Metric::win_rate(name).name, (games > 0).then(|| result.raw.wins.mean()));
        note(Metric::points(name).name, (games > 0).then(|| result.raw.points.mean()));
        if G::HAS_DRAWS {
            note(Metric::score(name).name, (games > 0).then(|| result.raw.score.mean()));
        }
    }
    if let Some(error) = reference_error(game, &mut *net)? {
        note(Metric::REFERENCE_ERROR.into(), Some(error));
    }
    let health = diagnose(game, checkpoint, &config.learner, seed);
    for (name, value) in
        Metric::DIAGNOSTICS.into_iter().zip([health.td_error, health.saturated_units, health.game_length])
    {
        note(name.into(), Some(value));
    }
    Ok(Some(row))
}

/// Saves the checkpoint's self-play games. Every checkpoint of a run gets the same dice, so that they can be compared.
pub fn record_games<G: Playable>(game: &G, run: &PlannedRun, checkpoint: &Checkpoint<G>) -> Result<()> {
    let net = looking_ahead(game, NetPlayer::new(game, checkpoint), run.config.evaluation.look_ahead);
    let mut table = Table::new(game, [&*net; 2]);
    let name = format!("{} after {} games", run.title(), checkpoint.games());
    for number in 1..=run.config.output.recorded_games {
        let moves = table.record(Stream::derive_seed(run.seed, Purpose::Showcase, 0), number)?;
        let path = run.folder.record_path(checkpoint.games(), number);
        record::save(game, &Transcript::new([name.clone(), name.clone()], moves), &path)?;
    }
    Ok(())
}
