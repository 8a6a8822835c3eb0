//! Whether a folder can become the run that is planned for it. What can be repaired exactly is, and the rest is refused
//! by name. Nothing here writes.

use std::collections::HashSet;

use super::settings::{differing_keys, plain};
use super::{Metrics, PlannedRun, RunFolder, State, StoredRun, lock, rescoring, resume};
use crate::error::refuse;
use crate::net::checkpoint;
use crate::{Error, Result};

/// A run that has begun, with any lost rows of its metrics restored to their counters.
pub(super) struct Inspected {
    pub stored: StoredRun,
    /// Whether it has been trained as far as is planned.
    pub is_trained: bool,
    /// Whether, besides, every file is there and every measurement is made as planned.
    pub is_up_to_date: bool,
    /// The files that are lost and can be made again.
    pub repairs: Vec<&'static str>,
}

impl Inspected {
    /// Whether no more can come of it. A run that has diverged would only do so again.
    pub fn is_done(&self) -> bool {
        self.is_up_to_date || self.stored.status.state == State::Diverged && !self.is_trained
    }
}

/// `None` if the run has not begun. The caller holds the folder's lock.
pub(super) fn inspect(run: &PlannedRun) -> Result<Option<Inspected>> {
    let folder = &run.folder;
    if !folder.has_run()? {
        return Ok(None);
    }
    let with_advice = |cause: Error| {
        Error::Input(format!(
            "{cause}\nRestore it, or delete {} to train that run again.",
            folder.path.display()
        ))
    };
    let mut stored = read(run).map_err(with_advice)?;
    check_same_training(&stored, run)?;
    let resumes_at = check_resume_state(&stored, run).map_err(with_advice)?;
    check_length(&stored, run, resumes_at)?;
    let checkpoints = folder.checkpoints()?;
    let has_lost_checkpoint =
        check_newest_checkpoint(&stored, &checkpoints, resumes_at).map_err(with_advice)?;
    let has_lost_rows = restore_rows(&mut stored, &checkpoints, resumes_at).map_err(with_advice)?;
    check_rung(&stored, run, resumes_at)?;

    let status = &stored.status;
    let is_trained = match run.pause_at {
        Some(rung) => {
            status.state != State::Failed && status.progress.games >= rung && stored.metrics.has_row(rung)
        }
        None => status.state == State::Finished && stored.config.games == run.config.games,
    };
    let losses = [
        ("config.toml", !folder.has_config()),
        ("metrics.csv", has_lost_rows),
        ("its last checkpoint", has_lost_checkpoint),
    ];
    let repairs: Vec<&str> =
        losses.into_iter().filter(|&(_, is_lost)| is_lost).map(|(file, _)| file).collect();
    let is_up_to_date = is_trained
        && repairs.is_empty()
        && stored.config.reported() == run.config.reported()
        && status.measures.include(&run.measures)
        && rescoring::unmeasured(&stored, &run.measures.opponents, &checkpoints).is_empty();
    Ok(Some(Inspected { stored, is_trained, is_up_to_date, repairs }))
}

/// The same without the lock. A run that another process is writing may look damaged for an instant, and then counts
/// as not begun.
pub(super) fn inspect_unlocked(run: &PlannedRun) -> Result<Option<Inspected>> {
    inspect(run).or_else(|error| {
        if lock::is_held(&run.folder.path) { Ok(None) } else { inspect(run).map_err(|_| error) }
    })
}

/// Refuses to add seeds to a folder whose other seeds are of another configuration. They all agree with each other,
/// so one of them is enough.
pub(super) fn check_other_seeds(runs: &[PlannedRun]) -> Result<()> {
    let mut checked = HashSet::new();
    for run in runs {
        let configuration = run.folder.path.parent().filter(|&configuration| checked.insert(configuration));
        if let Some(Ok(other)) =
            configuration.and_then(RunFolder::any_seed_in).map(|other| other.read_as_it_is())
        {
            check_same_configuration(&other, run)?;
        }
    }
    Ok(())
}

fn read(run: &PlannedRun) -> Result<StoredRun> {
    let folder = &run.folder;
    let stored = if folder.has_config() {
        folder.read_as_it_is()?
    } else {
        let mut stored = folder.read_with(run.experiment.clone(), run.config.clone(), run.seed)?;
        if stored.status.key != Some(run.key()) {
            refuse!(
                "{}: config.toml is missing, and nothing shows that this is the run asked for",
                folder.path.display()
            );
        }
        if stored.status.state == State::Finished {
            stored.config.games = stored.status.progress.games;
        }
        stored
    };
    stored.check_agreement()?;
    Ok(stored)
}

fn another_configuration(stored: &StoredRun, changes: &str) -> Error {
    Error::Input(format!(
        "{} holds a run of another configuration:{changes}\nUse another name (--set name=NEW) or another --out.",
        stored.folder.path.display()
    ))
}

fn another_parent(stored: &StoredRun, run: &PlannedRun) -> Error {
    let path = plain(run.config.training().get("start_from"));
    another_configuration(
        stored,
        &format!("\n  start_from: {path} does not hold the weights that it started from"),
    )
}

/// Compares what the seeds of a configuration share.
fn check_same_configuration(stored: &StoredRun, run: &PlannedRun) -> Result<()> {
    let (there, now) = (stored.config.training(), run.config.training());
    let parents = stored.status.parent.as_ref().zip(run.parent.as_ref());
    let mut keys = differing_keys(&[&there, &now]);
    keys.retain(|key| key != "start_from" || parents.is_none());
    if keys.iter().any(|key| key != "games") {
        let describe =
            |key: &String| format!("\n  {key}: {} there, {} now", plain(there.get(key)), plain(now.get(key)));
        return Err(another_configuration(stored, &keys.iter().map(describe).collect::<String>()));
    }
    if let Some(key) = run.config.learner.scheduled_key().filter(|_| !keys.is_empty()) {
        let reason =
            format!("`{key}` sets a schedule over the whole run, so every game depends on its length");
        return Err(another_length(stored, run, &reason));
    }
    match parents {
        Some((there, now)) if there.lineage != now.lineage && there.weights != now.weights => {
            Err(another_parent(stored, run))
        }
        _ => Ok(()),
    }
}

fn check_same_training(stored: &StoredRun, run: &PlannedRun) -> Result<()> {
    check_same_configuration(stored, run)?;
    match stored.status.parent.as_ref().zip(run.parent.as_ref()) {
        Some((there, now)) if there.weights != now.weights => Err(another_parent(stored, run)),
        _ => Ok(()),
    }
}

fn another_length(stored: &StoredRun, run: &PlannedRun, reason: &str) -> Error {
    let (path, there, now) = (&stored.folder.path, stored.config.games, run.config.games);
    Error::Input(format!(
        "{} holds a run of another length:\n  games: {there} there, {now} now\nIt cannot become that run exactly: {reason}.\n\
         Use another name (--set name=NEW). To train on from these weights, also set `start_from` to {}.",
        path.display(),
        path.parent().unwrap_or(path).display(),
    ))
}

fn check_length(stored: &StoredRun, run: &PlannedRun, resumes_at: Option<u64>) -> Result<()> {
    // After a kill, the state can be ahead of the status.
    let played = stored.status.progress.games.max(resumes_at.unwrap_or(0));
    let has_its_state = stored.status.state != State::Finished || resumes_at == Some(played);
    let refuse = |reason| Err(another_length(stored, run, reason));
    if stored.config.games == run.config.games {
        Ok(())
    } else if played > run.config.games {
        refuse("it has played more games than that already")
    } else if !played.is_multiple_of(run.config.learner.batch as u64) {
        refuse("its last wave was cut short, since `games` was not a multiple of `learner.batch`")
    } else if has_its_state {
        Ok(())
    } else if stored.status.format == 1 {
        refuse("it is an older folder, which did not keep its state once it had finished")
    } else {
        refuse("it has no resume.safetensors from its end, as in an older folder")
    }
}

/// Gives the games after which the state was saved, if there is one.
fn check_resume_state(stored: &StoredRun, run: &PlannedRun) -> Result<Option<u64>> {
    let (path, status) = (stored.folder.resume_path(), &stored.status);
    let Some(resume::Header { progress, key, .. }) = resume::header(&path)? else { return Ok(None) };
    let is_its_own = match key {
        Some(key) => key == run.key(),
        // Two seeds hardly ever play the same number of plies.
        None => match stored.metrics.counters(progress.games) {
            _ if progress.games == status.progress.games => progress.plies == status.progress.plies,
            Some(row) => progress.plies == row.plies,
            None => status.has_failed() && progress.games < status.progress.games,
        },
    };
    if !is_its_own {
        return Err(Error::in_file(&path, "damaged: this is the state of another run"));
    }
    Ok(Some(progress.games))
}

/// Says whether it is missing and can be written again.
fn check_newest_checkpoint(stored: &StoredRun, checkpoints: &[u64], resumes_at: Option<u64>) -> Result<bool> {
    let Some(games) = stored.newest_on_record() else { return Ok(false) };
    let path = stored.folder.checkpoint_path(games);
    if !checkpoints.contains(&games) {
        let can_be_written = resumes_at == Some(games);
        if !can_be_written && stored.status.state == State::Finished {
            return Err(Error::in_file(&path, "the run's last checkpoint is missing"));
        }
        return Ok(can_be_written);
    }
    let advice = if resumes_at == Some(games) {
        "\nOnce that file is deleted, `tdlab run` writes it again."
    } else {
        ""
    };
    let own = stored.status.checkpoint.as_ref().filter(|own| own.games == games);
    checkpoint::check_weights(&path, own).map_err(|damage| Error::Input(format!("{damage}{advice}")))?;
    Ok(false)
}

/// Puts back the counters of rows that the metrics have lost, so that their checkpoints are measured again. Says
/// whether there were any.
fn restore_rows(stored: &mut StoredRun, checkpoints: &[u64], resumes_at: Option<u64>) -> Result<bool> {
    let is_finished = stored.status.state == State::Finished;
    // Rows after the saved state are made again by the training.
    let Some(saved_games) = is_finished.then_some(stored.status.progress.games).or(resumes_at) else {
        return Ok(false);
    };
    let mut counters = Metrics::read(&stored.folder.progress_path()).unwrap_or_default();
    // A checkpoint from just before a kill may have no row, but a folder with no other record must trust them.
    let unrecorded = if counters.rows.is_empty() { checkpoints } else { &[] };
    if is_finished {
        counters.set_counters(stored.status.progress);
    }
    let expected = counters.games().chain(unrecorded.iter().copied()).chain(stored.newest_on_record());
    let lost: Vec<u64> =
        expected.filter(|&games| games <= saved_games && !stored.metrics.has_row(games)).collect();
    for &games in &lost {
        let can_be_measured = checkpoints.binary_search(&games).is_ok() || resumes_at == Some(games);
        let Some(progress) = counters.counters(games).filter(|_| can_be_measured) else {
            let problem =
                format!("damaged: its row for {games} games is missing, and cannot be made again exactly");
            return Err(Error::in_file(&stored.folder.metrics_path(), problem));
        };
        rescoring::add_row(stored, progress);
    }
    Ok(!lost.is_empty())
}

/// A rung that was added after the training had passed it needs a checkpoint there.
fn check_rung(stored: &StoredRun, run: &PlannedRun, resumes_at: Option<u64>) -> Result<()> {
    let is_finished = stored.status.state == State::Finished;
    let has_passed = |&rung: &u64| is_finished || resumes_at > Some(rung);
    if let Some(rung) = run.pause_at.filter(has_passed).filter(|&rung| !stored.metrics.has_row(rung)) {
        refuse!(
            "{} has trained past {rung} games with no checkpoint there, so `confirm.rungs` cannot judge it; \
             choose rungs that it has, or another name",
            stored.folder.path.display()
        );
    }
    Ok(())
}
