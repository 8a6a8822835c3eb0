//! Measuring stored checkpoints after the training: for a changed `[evaluation]`, a repair, or
//! `tdlab evaluate`.
//!
//! Cells that no longer hold are emptied first and filled one by one, so a stop at any moment
//! leaves no stale value.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tdlab_core::sketch::Sketch;
use tdlab_core::{Error, Result, stop};
use tdlab_games::GameKind;
use tdlab_net::run_files;
use tdlab_play::names;

use super::column::metrics_of;
use super::evaluation::Measurer;
use super::measures::{Measures, Opponent};
use super::metrics::{COUNTERS, RATES};
use super::status::Progress;
use super::tensorboard::EventLog;
use super::{Column, Quantity, RunFolder, StoredRun, lock};

/// The most measuring that a kill can lose.
const SAVE_EVERY: Duration = Duration::from_secs(30);

/// What one stored checkpoint has yet to be measured by.
pub(super) struct Unmeasured<'a> {
    games: u64,
    opponents: Vec<&'a Opponent>,
    /// Any of the diagnostics and the metrics, which are measured together.
    lacks_own_measures: bool,
}

fn metric_names(game: &str) -> Vec<String> {
    metrics_of(game)
        .into_iter()
        .map(|metric| metric.description.name)
        .collect()
}

/// The stored checkpoints that lack something, the newest first.
pub(super) fn unmeasured<'a>(
    run: &StoredRun,
    opponents: &'a [Opponent],
    checkpoints: &[u64],
) -> Vec<Unmeasured<'a>> {
    let mut own: Vec<String> = metric_names(&run.config.game);
    own.extend((run.status.measures.diagnostic_games > 0).then(|| Column::TD_ERROR.into()));
    let missing = |&games: &u64| {
        let lacks = |column: &str| run.metrics.get(games, column).is_none();
        let is_unplayed = |opponent: &&Opponent| {
            let [wins, points, _] = opponent.columns();
            opponent.games_at(games) > 0 && (lacks(&wins) || lacks(&points))
        };
        let opponents = opponents.iter().filter(is_unplayed).collect();
        Unmeasured {
            games,
            opponents,
            lacks_own_measures: own.iter().any(|name| lacks(name)),
        }
    };
    let with_rows = checkpoints
        .iter()
        .rev()
        .filter(|&&games| run.metrics.has_row(games));
    with_rows
        .map(missing)
        .filter(|missing| missing.lacks_own_measures || !missing.opponents.is_empty())
        .collect()
}

/// The columns of the settings that move, with their values after so many games.
fn rates(run: &StoredRun, games: u64) -> Vec<(&'static str, f64)> {
    let learner = &run.config.learner;
    let rates = learner.rates(games, run.config.games);
    let [alpha, lambda, exploration] = RATES;
    let mut columns = vec![(alpha, rates.alpha)];
    columns.extend(learner.final_lambda.map(|_| (lambda, rates.lambda)));
    columns.extend(
        learner
            .final_exploration
            .map(|_| (exploration, rates.exploration)),
    );
    columns
}

/// Starts a checkpoint's row with what is known from the training.
pub(super) fn add_row(run: &mut StoredRun, progress: Progress) {
    run.metrics.set_counters(progress);
    for (name, rate) in rates(run, progress.games) {
        run.metrics
            .set(progress.games, name, (rate * 1e12).round() / 1e12);
    }
}

/// For each opponent, a fingerprint of the game's random opening and, if the player is
/// hand-written, of its code.
fn match_fingerprints(game: &GameKind, measures: &Measures) -> BTreeMap<String, Sketch> {
    let fingerprint = |opponent: &Opponent| {
        let bare = names::split_suffix(opponent.name.trim()).0;
        let mut numbers = game.habits_of(bare);
        numbers.push(game.facts.random_opening as f32);
        (opponent.name.clone(), Sketch::of(&numbers, 1e-6))
    };
    measures.opponents.iter().map(fingerprint).collect()
}

/// The opponents whose matches would now be played otherwise than the run's were.
pub(super) fn changed_matches(game: &GameKind, run: &StoredRun) -> Vec<String> {
    let then = &run.status.matches;
    let mut now = if then.is_empty() {
        BTreeMap::new()
    } else {
        match_fingerprints(game, &run.status.measures)
    };
    now.retain(|name, now| then.get(name).is_some_and(|then| !then.agrees_with(now)));
    now.into_keys().collect()
}

/// Empties the columns of these metrics and opponents, so that they are measured again.
pub(super) fn forget(run: &mut StoredRun, names: &[String]) -> Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    run.folder
        .keep_earlier(&run.status.measures, &run.metrics)?;
    for name in names {
        let columns = match run
            .status
            .matches
            .remove(name)
            .and(run.status.measures.against(name))
        {
            Some(opponent) => [&opponent.columns()[..], &[opponent.device_column()]].concat(),
            None => vec![name.clone()],
        };
        for column in columns {
            run.metrics.empty_unless(&column, |_| false);
        }
    }
    run.status.key = Some(run.config.run_key(run.seed, run.status.parent.as_ref()));
    run.save_metrics()?;
    run.save_status()
}

/// Saves the metrics as `wanted` would have them, with the cells emptied that were made in another
/// way, and then the status that says so.
pub(super) fn adopt(game: &GameKind, run: &mut StoredRun, wanted: &Measures) -> Result<()> {
    forget(run, &changed_matches(game, run))?;
    if run.status.measures != *wanted {
        let (measures, metrics) = (run.status.measures.clone(), run.metrics.clone());
        if run.status.measures.change_to(wanted, &mut run.metrics) {
            run.folder.keep_earlier(&measures, &metrics)?;
        }
    }
    let mut columns: Vec<String> = COUNTERS.map(String::from).into();
    columns.extend(rates(run, 0).into_iter().map(|(name, _)| name.into()));
    for opponent in &run.status.measures.opponents {
        columns.extend(
            opponent
                .columns()
                .into_iter()
                .take(if game.facts.has_draws { 3 } else { 2 }),
        );
    }
    columns.extend(metric_names(game.facts.name));
    columns.extend(Column::diagnostics().map(|column| column.name));
    run.metrics.arrange(columns);
    run.status.matches = match_fingerprints(game, &run.status.measures);
    run.status.key = Some(run.config.run_key(run.seed, run.status.parent.as_ref()));
    run.save_metrics()?;
    run.save_status()
}

/// Fills the empty cells of stored checkpoints.
pub(super) struct Rescorer<'a> {
    pub game: &'a GameKind,
    /// The run's name in its recorded games, which are made again with the diagnostics. `None`
    /// leaves both alone.
    pub title: Option<String>,
}

impl Rescorer<'_> {
    /// Fills what it can before it is stopped, and saves that.
    pub fn fill(&self, run: &mut StoredRun, opponents: &[Opponent]) -> Result<()> {
        let waiting = unmeasured(run, opponents, &run.folder.checkpoints()?);
        if waiting.is_empty() {
            return Ok(());
        }
        let mut saved_at = Instant::now();
        let filled = waiting
            .iter()
            .take_while(|_| !stop::is_requested())
            .try_for_each(|missing| {
                self.fill_one(run, missing)?;
                if saved_at.elapsed() > SAVE_EVERY {
                    run.save_metrics()?;
                    saved_at = Instant::now();
                }
                Ok(())
            });
        filled.and(run.save_metrics())
    }

    fn fill_one(&self, run: &mut StoredRun, missing: &Unmeasured) -> Result<()> {
        let path = run.folder.checkpoint_path(missing.games);
        let checkpoint = self.game.load_network(&path)?;
        let is_another_runs = checkpoint.run_key.is_some() && checkpoint.run_key != run.status.key;
        if is_another_runs
            || checkpoint.games != missing.games
            || checkpoint.config != run.config.network
        {
            return Err(Error::in_file(
                &path,
                "damaged: this is not the checkpoint that the run saved there",
            ));
        }
        let measurer = Measurer {
            game: self.game,
            run,
            checkpoint: &checkpoint,
        };
        let mut cells = Vec::new();
        for opponent in &missing.opponents {
            cells.extend(measurer.play(opponent)?.into_iter().flatten());
        }
        if let Some(title) = self.title.as_ref().filter(|_| missing.lacks_own_measures) {
            let own = measurer
                .record_games(title)
                .and_then(|()| measurer.without_opponent());
            cells.extend(tdlab_core::stop::unless_stopped(own)?.into_iter().flatten());
        }
        for (name, value) in cells {
            // The diagnostics and metrics are measured together, but a stored value is never
            // replaced.
            if run.metrics.get(missing.games, &name).is_none() {
                run.metrics.set(missing.games, &name, value);
            }
        }
        Ok(())
    }
}

/// What `tdlab evaluate` asks for.
pub struct Request<'a> {
    pub opponent: &'a str,
    /// `None` plays as many as the run's own evaluation does.
    pub games: Option<u64>,
    pub is_last_only: bool,
}

/// Scores a run's stored checkpoints against one more opponent, and adds that to its metrics.
pub fn evaluate(game: &GameKind, folder: &RunFolder, request: &Request) -> Result<StoredRun> {
    let _lock = lock::take(&folder.path)?;
    let mut run = folder.read()?;
    // Nothing is changed for a run that this program cannot play.
    game.load_network(&run_files::newest_in_run(&folder.path)?)?;
    let evaluation = &run.config.evaluation;
    let own_final_games = evaluation.final_games.unwrap_or(evaluation.games);
    let final_games = request
        .games
        .or(Some(own_final_games).filter(|&games| games > 0))
        .unwrap_or(game.facts.match_games);
    let games = request
        .games
        .or(Some(evaluation.games).filter(|&games| games > 0))
        .unwrap_or(final_games);

    let mut wanted = run.status.measures.clone();
    let known = wanted
        .opponents
        .iter()
        .position(|opponent| opponent.name == request.opponent);
    let earlier_games = known.map_or(0, |place| wanted.opponents[place].games);
    // Any rungs keep their longer matches.
    let mut final_at = known.map_or(Vec::new(), |place| wanted.opponents[place].final_at.clone());
    let newest = run
        .metrics
        .games()
        .next_back()
        .filter(|games| !final_at.contains(games));
    final_at.extend(newest);
    let opponent = Opponent {
        name: request.opponent.into(),
        fingerprint: game.player_fingerprint(request.opponent)?,
        games: if request.is_last_only {
            earlier_games
        } else {
            games
        },
        final_games,
        final_at,
    };
    match known {
        Some(place) => wanted.opponents[place] = opponent.clone(),
        None => wanted.opponents.push(opponent.clone()),
    }
    adopt(game, &mut run, &wanted)?;
    Rescorer { game, title: None }.fill(&mut run, &[opponent])?;
    if run.config.output.tensorboard {
        EventLog::open(&folder.path, &run.metrics)?;
    }
    Ok(run)
}

/// The names of the columns that every run has, which no metric may take.
pub fn reserved_columns() -> Vec<String> {
    let results = [Quantity::Wins, Quantity::Points, Quantity::Score].map(Column::from);
    let measured = results
        .into_iter()
        .chain(Column::diagnostics())
        .map(|column| column.name);
    let reference_error = Column::first_of(&[]).name;
    COUNTERS
        .into_iter()
        .chain(RATES)
        .map(String::from)
        .chain(measured)
        .chain([reference_error])
        .collect()
}
