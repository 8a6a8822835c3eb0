//! Whether a folder can become the run that is planned for it. What can be repaired exactly is, and
//! the rest is refused by name. Nothing here writes.

use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};
use tdlab_net::run_files;

use super::{Metrics, PlannedRun, State, StoredRun, difference, lock, rescoring, resume};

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
    /// Whether a kill has left anything behind that changes no result.
    pub fn is_untidy(&self, run: &PlannedRun) -> bool {
        self.stored.is_stuck_at_rung(run) || !run.folder.litter().is_empty()
    }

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
    if let Some(reason) = difference::from_run(&stored, run) {
        refuse!(
            "{} holds another run than the planned one, since {reason}",
            folder.path.display()
        );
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
    let repairs: Vec<&str> = losses
        .into_iter()
        .filter(|&(_, is_lost)| is_lost)
        .map(|(file, _)| file)
        .collect();
    let is_up_to_date = is_trained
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
pub(super) fn inspect_unlocked(run: &PlannedRun) -> Result<Option<Inspected>> {
    inspect(run).or_else(|error| {
        if lock::is_held(&run.folder.path) {
            Ok(None)
        } else {
            inspect(run).map_err(|_| error)
        }
    })
}

/// What lies in the run's folder, whichever run that is.
pub(super) fn read(run: &PlannedRun) -> Result<StoredRun> {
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

/// Gives the games after which the state was saved, if there is one.
fn check_resume_state(stored: &StoredRun, run: &PlannedRun) -> Result<Option<u64>> {
    let (path, status) = (stored.folder.resume_path(), &stored.status);
    let Some(resume::Header { progress, key, .. }) = resume::header(&path)? else {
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
        return Err(Error::in_file(
            &path,
            "damaged: this is the state of another run",
        ));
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
    if !checkpoints.contains(&games) {
        let can_be_written = resumes_at == Some(games);
        if !can_be_written && stored.status.state == State::Finished {
            return Err(Error::in_file(
                &path,
                "the run's last checkpoint is missing",
            ));
        }
        return Ok(can_be_written);
    }
    let advice = if resumes_at == Some(games) {
        "\nOnce that file is deleted, `tdlab run` writes it again."
    } else {
        ""
    };
    let own = stored
        .status
        .checkpoint
        .as_ref()
        .filter(|own| own.games == games);
    run_files::check_weights(&path, own)
        .map_err(|damage| Error::Input(format!("{damage}{advice}")))?;
    Ok(false)
}

/// Puts back the counters of rows that the metrics have lost, so that their checkpoints are
/// measured again. Says whether there were any.
fn restore_rows(
    stored: &mut StoredRun,
    checkpoints: &[u64],
    resumes_at: Option<u64>,
) -> Result<bool> {
    let is_finished = stored.status.state == State::Finished;
    // Rows after the saved state are made again by the training.
    let Some(saved_games) = is_finished
        .then_some(stored.status.progress.games)
        .or(resumes_at)
    else {
        return Ok(false);
    };
    let mut counters = Metrics::read(&stored.folder.progress_path()).unwrap_or_default();
    // A checkpoint from just before a kill may have no row, but a folder with no other record must
    // trust them.
    let unrecorded = if counters.rows.is_empty() {
        checkpoints
    } else {
        &[]
    };
    if is_finished {
        counters.set_counters(stored.status.progress);
    }
    let expected = counters
        .games()
        .chain(unrecorded.iter().copied())
        .chain(stored.newest_on_record());
    let lost: Vec<u64> = expected
        .filter(|&games| games <= saved_games && !stored.metrics.has_row(games))
        .collect();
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
