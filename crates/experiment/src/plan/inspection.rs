//! Whether a folder can become the run that is planned for it. What can be repaired exactly is, and
//! the rest is refused by name. Nothing here writes.

use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};
use tdlab_net::run_files;

use super::difference;
use super::planned_run::{PlannedRun, Work};
use crate::measure::rescoring;
use crate::store::lock;
use crate::store::metrics::Metrics;
use crate::store::resume::{Header, SavedState};
use crate::store::status::State;
use crate::store::stored_run::StoredRun;

/// A run that has begun, with any lost rows of its metrics restored to their counters.
pub(crate) struct Inspected {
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

/// What a run needs whose folder was found like this.
pub fn work_for(run: &PlannedRun, found: Option<&Inspected>) -> Work {
    let Some(found) = found.filter(|found| found.is_up_to_date) else {
        return Work::Training;
    };
    let output = &run.config.output;
    // A kill may have left things behind that change no result.
    let is_untidy = found.stored.is_stuck_at(run.pause_at) || !run.folder.litter().is_empty();
    if output.keep_checkpoints.is_some() || output.tensorboard || is_untidy {
        Work::Chores
    } else {
        Work::Nothing
    }
}

/// `None` if the run has not begun. The caller holds the folder's lock.
pub(crate) fn inspect(run: &PlannedRun) -> Result<Option<Inspected>> {
    let folder = &run.folder;
    if !folder.has_run()? {
        return Ok(None);
    }
    let path = folder.path.display();
    let advice = format!("Restore it, or delete {path} to train that run again.");
    let with_advice = |cause: Error| Error::Input(format!("{cause}\n{advice}"));
    let mut stored = read(run).map_err(with_advice)?;
    if let Some(reason) = difference::from_run(&stored, run) {
        refuse!("{path} holds another run than the planned one, since {reason}");
    }
    let resumes_at = check_resume_state(&stored, run).map_err(with_advice)?;
    let checkpoints = folder.checkpoints()?;
    let has_lost_checkpoint =
        check_newest_checkpoint(&stored, &checkpoints, resumes_at).map_err(with_advice)?;
    let has_lost_rows = restore_rows(&mut stored, &checkpoints, resumes_at).map_err(with_advice)?;

    let status = &stored.status;
    let is_trained = match run.pause_at {
        Some(rung) => {
            status.state != State::Failed
                && status.progress.games >= rung
                && stored.metrics.has_row(rung)
        }
        None => status.state == State::Finished && stored.config.games == run.config.games,
    };
    let losses = [
        ("config.toml", !folder.has_config()),
        ("metrics.csv", has_lost_rows),
        ("its last checkpoint", has_lost_checkpoint),
    ];
    let lost = losses.into_iter().filter(|&(_, is_lost)| is_lost);
    let repairs: Vec<&str> = lost.map(|(file, _)| file).collect();
    // Releases have written the same parents' lineage in other ways, and reports group runs by it.
    let mut parents = status.parent.iter().zip(&run.parent);
    let is_up_to_date = is_trained
        && parents.all(|(then, now)| then.lineage == now.lineage)
        && repairs.is_empty()
        && status.stage == run.stage
        && stored.config.reported() == run.config.reported()
        && status.measures.include(&run.measures)
        && rescoring::unmeasured(&stored, &run.measures.opponents, &checkpoints).is_empty();
    Ok(Some(Inspected {
        stored,
        is_trained,
        is_up_to_date,
        repairs,
    }))
}

/// The same without the lock. A run that another process is writing may look damaged for an
/// instant, and then counts as not begun.
pub(crate) fn inspect_unlocked(run: &PlannedRun) -> Result<Option<Inspected>> {
    match inspect(run) {
        Err(_) if lock::is_held(&run.folder.path) => Ok(None),
        Err(error) => inspect(run).map_err(|_| error),
        found => found,
    }
}

/// What lies in the run's folder, whichever run that is.
pub(crate) fn read(run: &PlannedRun) -> Result<StoredRun> {
    let folder = &run.folder;
    let stored = if folder.has_config() {
        folder.read_as_it_is()?
    } else {
        let mut stored = folder.read_with(run.experiment.clone(), run.config.clone(), run.seed)?;
        if stored.status.key != Some(run.key()) {
            let problem =
                "config.toml is missing, and nothing shows that this is the run asked for";
            return Err(Error::in_file(&folder.path, problem));
        }
        stored.config.games = stored.status.finished_after().unwrap_or(run.config.games);
        stored
    };
    stored.check_agreement()?;
    Ok(stored)
}

/// Gives the games after which the state was saved, if there is one.
fn check_resume_state(stored: &StoredRun, run: &PlannedRun) -> Result<Option<u64>> {
    let (path, status) = (stored.folder.resume_path(), &stored.status);
    let Some(Header { progress, key, .. }) = SavedState::open(&path)?.map(|it| it.header) else {
        return Ok(None);
    };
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
        let problem = "damaged: this is the state of another run";
        return Err(Error::in_file(&path, problem));
    }
    Ok(Some(progress.games))
}

/// Says whether it is missing and can be written again.
fn check_newest_checkpoint(
    stored: &StoredRun,
    checkpoints: &[u64],
    resumes_at: Option<u64>,
) -> Result<bool> {
    let Some(games) = stored.newest_on_record() else {
        return Ok(false);
    };
    let path = stored.folder.checkpoint_path(games);
    let can_be_written = resumes_at == Some(games);
    if !checkpoints.contains(&games) {
        if !can_be_written && stored.status.state == State::Finished {
            let problem = "the run's last checkpoint is missing";
            return Err(Error::in_file(&path, problem));
        }
        return Ok(can_be_written);
    }
    let noted = stored.status.checkpoint.as_ref();
    let advice = "Once that file is deleted, `tdlab run` writes it again.";
    match run_files::check_weights(&path, noted.filter(|noted| noted.games == games)) {
        Ok(()) => Ok(false),
        Err(damage) if can_be_written => refuse!("{damage}\n{advice}"),
        Err(damage) => refuse!("{damage}"),
    }
}

/// Puts back the counters of rows that the metrics have lost, so that their checkpoints are
/// measured again. Says whether there were any.
fn restore_rows(
    stored: &mut StoredRun,
    checkpoints: &[u64],
    resumes_at: Option<u64>,
) -> Result<bool> {
    // Rows after the saved state are made again by the training.
    let Some(saved_games) = stored.status.finished_after().or(resumes_at) else {
        return Ok(false);
    };
    let mut counters = Metrics::read(&stored.folder.progress_path()).unwrap_or_default();
    // A checkpoint from just before a kill may have no row, but a folder with no other record must
    // trust them.
    let is_unrecorded = counters.rows.is_empty();
    if stored.status.state == State::Finished {
        counters.set_counters(stored.status.progress);
    }
    let mut lost: Vec<u64> = counters.games().collect();
    if is_unrecorded {
        lost.extend(checkpoints);
    }
    lost.extend(stored.newest_on_record());
    lost.retain(|&games| games <= saved_games && !stored.metrics.has_row(games));
    for &games in &lost {
        let can_be_measured =
            checkpoints.binary_search(&games).is_ok() || resumes_at == Some(games);
        let Some(progress) = counters.counters(games).filter(|_| can_be_measured) else {
            let problem = format!(
                "damaged: its row for {games} games is missing, and cannot be made again exactly"
            );
            return Err(Error::in_file(&stored.folder.metrics_path(), problem));
        };
        rescoring::add_row(stored, progress);
    }
    Ok(!lost.is_empty())
}
