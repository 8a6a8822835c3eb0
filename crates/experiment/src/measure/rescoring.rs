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

use super::column::{Column, Quantity};
use super::measurer::Measurer;
use crate::store::folder::RunFolder;
use crate::store::lock;
use crate::store::measures::{Measures, Opponent};
use crate::store::metrics::{COUNTERS, Metrics, Progress, RATES};
use crate::store::stored_run::StoredRun;
use crate::store::tensorboard::EventLog;

/// The most measuring that a kill can lose.
const SAVE_EVERY: Duration = Duration::from_secs(30);

/// What one stored checkpoint has yet to be measured by.
pub(crate) struct Unmeasured<'a> {
    games: u64,
    opponents: Vec<&'a Opponent>,
    /// Any of the diagnostics and the metrics, which are measured together.
    lacks_own_measures: bool,
}

/// An unknown game has none.
fn metric_names(game: &str) -> Vec<String> {
    let metrics = GameKind::named(game).map_or(Vec::new(), |game| game.metrics());
    metrics.into_iter().map(|it| it.description.name).collect()
}

/// The stored checkpoints that lack something, the newest first.
pub(crate) fn unmeasured<'a>(
    run: &StoredRun,
    opponents: &'a [Opponent],
    checkpoints: &[u64],
) -> Vec<Unmeasured<'a>> {
    let mut own = metric_names(&run.config.game);
    if run.status.measures.diagnostic_games > 0 {
        own.push(Column::TD_ERROR.into());
    }
    let mut all = Vec::new();
    for &games in checkpoints.iter().rev() {
        let lacks = |column: &String| run.metrics.get(games, column).is_none();
        let is_unplayed = |opponent: &&Opponent| {
            let [wins, points, _] = opponent.columns();
            opponent.games_at(games) > 0 && (lacks(&wins) || lacks(&points))
        };
        let opponents: Vec<&Opponent> = opponents.iter().filter(is_unplayed).collect();
        let lacks_own_measures = own.iter().any(lacks);
        if run.metrics.has_row(games) && (lacks_own_measures || !opponents.is_empty()) {
            all.push(Unmeasured {
                games,
                opponents,
                lacks_own_measures,
            });
        }
    }
    all
}

/// The columns of the settings that move, with their values after so many games.
fn rates(run: &StoredRun, games: u64) -> Vec<(&'static str, f64)> {
    let learner = &run.config.learner;
    let rates = learner.rates(games, run.config.games);
    let [alpha, lambda, exploration] = RATES;
    let mut columns = vec![(alpha, rates.alpha)];
    if learner.final_lambda.is_some() {
        columns.push((lambda, rates.lambda));
    }
    if learner.final_exploration.is_some() {
        columns.push((exploration, rates.exploration));
    }
    columns
}

/// Starts a checkpoint's row with what is known from the training.
pub(crate) fn add_row(run: &mut StoredRun, progress: Progress) {
    run.metrics.set_counters(progress);
    for (name, rate) in rates(run, progress.games) {
        run.metrics
            .set(progress.games, name, (rate * 1e12).round() / 1e12);
    }
}

/// For each opponent, a fingerprint of the game's random opening and, if the player is
/// hand-written, of its code.
fn match_fingerprints(game: &GameKind, measures: &Measures) -> BTreeMap<String, Sketch> {
    let mut fingerprints = BTreeMap::new();
    for Opponent { name, .. } in &measures.opponents {
        let mut numbers = game.habits(name);
        numbers.push(game.facts.random_opening as f32);
        fingerprints.insert(name.clone(), Sketch::of(&numbers, 1e-6));
    }
    fingerprints
}

/// The opponents whose matches would now be played otherwise than the run's were.
pub(crate) fn changed_matches(game: &GameKind, run: &StoredRun) -> Vec<String> {
    if run.status.matches.is_empty() {
        return Vec::new();
    }
    let mut changed = disagreeing(run, &match_fingerprints(game, &run.status.measures));
    // A program that lacks a lab's player cannot tell.
    changed.retain(|name| game.player(name).is_ok());
    changed
}

fn disagreeing(run: &StoredRun, now: &BTreeMap<String, Sketch>) -> Vec<String> {
    let then = &run.status.matches;
    let differs = |name: &&String| {
        then.get(*name)
            .is_some_and(|it| !it.agrees_with(&now[*name]))
    };
    now.keys().filter(differs).cloned().collect()
}

/// Saves the metrics, and then the status that says how they were made.
fn save(run: &mut StoredRun) -> Result<()> {
    run.status.key = Some(run.key());
    run.save_metrics()?;
    run.save_status()
}

/// Empties the columns of these metrics and opponents, so that they are measured again.
pub(crate) fn forget(run: &mut StoredRun, names: &[String]) -> Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    let status = &mut run.status;
    run.folder.keep_earlier(&status.measures, &run.metrics)?;
    for name in names {
        let columns = match (status.matches.remove(name), status.measures.against(name)) {
            (Some(_), Some(opponent)) => opponent.all_columns(),
            _ => vec![name.clone()],
        };
        for column in columns {
            run.metrics.empty_unless(&column, |_| false);
        }
    }
    save(run)
}

/// Saves the run as `wanted` would have it, with the cells emptied that were made in another way.
pub(crate) fn adopt(game: &GameKind, run: &mut StoredRun, wanted: &Measures) -> Result<()> {
    let mut fingerprints = match_fingerprints(game, &run.status.measures);
    forget(run, &disagreeing(run, &fingerprints))?;
    if run.status.measures != *wanted {
        let (measures, metrics) = (run.status.measures.clone(), run.metrics.clone());
        if change_measures(&mut run.status.measures, wanted, &mut run.metrics) {
            run.folder.keep_earlier(&measures, &metrics)?;
        }
        fingerprints = match_fingerprints(game, &run.status.measures);
    }
    let mut columns: Vec<String> = COUNTERS.map(String::from).into();
    columns.extend(rates(run, 0).into_iter().map(|(name, _)| name.into()));
    for opponent in &run.status.measures.opponents {
        columns.extend(opponent.result_columns(game));
    }
    columns.extend(metric_names(game.facts.name));
    columns.extend(Column::diagnostics().map(|column| column.name));
    run.metrics.arrange(columns);
    run.status.matches = fingerprints;
    save(run)
}

/// Makes `measures` into `wanted`, and empties the cells that were made in another way. Other
/// opponents stay, unless the look-ahead changes. Returns whether any value was lost.
fn change_measures(measures: &mut Measures, wanted: &Measures, metrics: &mut Metrics) -> bool {
    let before = std::mem::replace(measures, wanted.clone());
    let is_same_player = before.look_ahead == wanted.look_ahead;
    let mut has_lost = false;
    for old in &before.opponents {
        let new = wanted.against(&old.name);
        let still_holds = |trained| {
            let is_same_match = |new: &Opponent| {
                new.fingerprint == old.fingerprint && new.games_at(trained) == old.games_at(trained)
            };
            is_same_player && new.is_none_or(is_same_match)
        };
        for column in old.all_columns() {
            has_lost |= metrics.empty_unless(&column, still_holds);
        }
        if is_same_player && new.is_none() {
            measures.opponents.push(old.clone());
        }
    }
    let are_same_games = before.diagnostic_games == wanted.diagnostic_games;
    for column in Column::diagnostics() {
        has_lost |= metrics.empty_unless(&column.name, |_| are_same_games);
    }
    // Any metric may use the look-ahead, even one that this program lacks. Only what the training
    // wrote is sure.
    if !is_same_player {
        let logged: Vec<String> = Column::logged_in(metrics).map(|it| it.name).collect();
        for name in metrics.columns.clone() {
            let is_from_training =
                COUNTERS.contains(&&*name) || RATES.contains(&&*name) || logged.contains(&name);
            has_lost |= metrics.empty_unless(&name, |_| is_from_training);
        }
    }
    has_lost
}

/// Fills what empty cells it can before it is stopped, and saves that.
///
/// `title` is the run's name in its recorded games, which are made again with the diagnostics.
/// `None` leaves both alone.
pub(crate) fn fill(
    game: &GameKind,
    run: &mut StoredRun,
    waiting: &[Unmeasured],
    title: Option<&str>,
) -> Result<()> {
    let mut saved_at = Instant::now();
    for missing in waiting.iter().take_while(|_| !stop::is_requested()) {
        if let Err(error) = fill_one(game, run, missing, title) {
            run.save_metrics().ok();
            return Err(error);
        }
        if saved_at.elapsed() > SAVE_EVERY {
            run.save_metrics()?;
            saved_at = Instant::now();
        }
    }
    run.save_metrics()
}

fn fill_one(
    game: &GameKind,
    run: &mut StoredRun,
    missing: &Unmeasured,
    title: Option<&str>,
) -> Result<()> {
    let games = missing.games;
    let path = run.folder.checkpoint_path(games);
    let checkpoint = game.load_network(&path)?;
    let is_another_runs = checkpoint.run_key.is_some() && checkpoint.run_key != run.status.key;
    if is_another_runs || checkpoint.games != games || checkpoint.config != run.config.network {
        let problem = "damaged: this is not the checkpoint that the run saved there";
        return Err(Error::in_file(&path, problem));
    }
    let measurer = Measurer::new(game, run, &checkpoint);
    let mut cells = Vec::new();
    for opponent in &missing.opponents {
        cells.extend(stop::unless_stopped(measurer.play(opponent))?.unwrap_or_default());
    }
    if let Some(title) = title.filter(|_| missing.lacks_own_measures)
        && stop::unless_stopped(measurer.record_games(title))?.is_some()
    {
        cells.extend(stop::unless_stopped(measurer.without_opponent())?.unwrap_or_default());
    }
    for (name, value) in cells {
        // The diagnostics and metrics are measured together, but a stored value is never replaced.
        if run.metrics.get(games, &name).is_none() {
            run.metrics.set(games, &name, value);
        }
    }
    Ok(())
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
    let mut run = folder.read_to_change()?;
    // Nothing is changed for a run that this program cannot play.
    game.load_network(&run_files::newest_in_run(&folder.path)?)?;
    let evaluation = &run.config.evaluation;
    let given_or = |own: u64, otherwise: u64| {
        request
            .games
            .unwrap_or(if own > 0 { own } else { otherwise })
    };
    let final_games = given_or(evaluation.games_at_end(), game.facts.match_games);
    let mut opponent = Opponent {
        name: request.opponent.into(),
        fingerprint: game.player_fingerprint(request.opponent)?,
        games: given_or(evaluation.games, final_games),
        final_games,
        final_at: Vec::new(),
    };
    let mut wanted = run.status.measures.clone();
    let known = wanted
        .opponents
        .iter_mut()
        .find(|it| it.name == opponent.name);
    if request.is_last_only {
        opponent.games = known.as_ref().map_or(0, |known| known.games);
    }
    // Any rungs keep their longer matches.
    let mut final_at = known.as_ref().map_or(Vec::new(), |it| it.final_at.clone());
    final_at.extend(run.metrics.newest().filter(|it| !final_at.contains(it)));
    opponent.final_at = final_at;
    match known {
        Some(known) => *known = opponent.clone(),
        None => wanted.opponents.push(opponent.clone()),
    }
    adopt(game, &mut run, &wanted)?;
    let opponents = [opponent];
    let waiting = unmeasured(&run, &opponents, &folder.checkpoints()?);
    fill(game, &mut run, &waiting, None)?;
    if run.config.output.tensorboard {
        EventLog::open(&folder.path, &run.metrics)?;
    }
    Ok(run)
}

/// The names of the columns that every run has, which no metric may take.
pub fn reserved_columns() -> Vec<String> {
    let mut names: Vec<String> = COUNTERS.map(String::from).into();
    names.extend(RATES.map(String::from));
    names.extend([Quantity::Wins, Quantity::Points, Quantity::Score].map(|it| it.name().into()));
    names.extend(Column::diagnostics().map(|column| column.name));
    names.push(Column::first_of(&[]).name);
    names
}
