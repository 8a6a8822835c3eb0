//! Why a stored run, by its settings, cannot become a planned one. Each reason completes "since …".

use super::planned_run::PlannedRun;
use crate::config::settings::{differing_keys, plain};
use crate::store::metrics::Metrics;
use crate::store::resume::SavedState;
use crate::store::status::State;
use crate::store::stored_run::StoredRun;

/// A reason names at most this many.
const MOST_KEYS: usize = 3;
const OTHER_PARENT: &str = "`start_from` holds other weights now";

/// Compares what the seeds of a configuration share.
pub(crate) fn from_configuration(stored: &StoredRun, run: &PlannedRun) -> Option<String> {
    let (then, now) = (stored.config.training(), run.config.training());
    let parents = stored.status.parent.as_ref().zip(run.parent.as_ref());
    let mut keys = differing_keys(&[&then, &now]);
    // A parent is known by its content.
    keys.retain(|key| key != "start_from" || parents.is_none());
    let (then, now) = (stored.config.reported(), run.config.reported());
    let change = |key: &String| match (plain(then.get(key)), plain(now.get(key))) {
        (then, now) if then == now => format!("`{key}` holds something else now"),
        (then, now) => format!("`{key}` was {then} and is now {now}"),
    };
    let changes: Vec<String> = keys.iter().take(MOST_KEYS).map(change).collect();
    let mut changes = changes.join(", and ");
    if keys.len() > MOST_KEYS {
        changes += ", among other changes";
    }
    if keys.iter().any(|key| key != "games") {
        return Some(changes);
    }
    if !keys.is_empty()
        && let Some(key) = run.config.learner.scheduled_key()
    {
        return Some(format!(
            "{changes}, and `{key}` sets a schedule that makes every game depend on that"
        ));
    }
    let has_other_parent = parents
        .is_some_and(|(then, now)| then.lineage != now.lineage && then.weights != now.weights);
    has_other_parent.then(|| OTHER_PARENT.into())
}

pub(crate) fn from_run(stored: &StoredRun, run: &PlannedRun) -> Option<String> {
    if let Some(reason) = from_configuration(stored, run) {
        return Some(reason);
    }
    let parents = stored.status.parent.as_ref().zip(run.parent.as_ref());
    if parents.is_some_and(|(then, now)| then.weights != now.weights) {
        return Some(OTHER_PARENT.into());
    }
    // The saved state may be large, and matters only to these two.
    if stored.config.games == run.config.games && run.rungs.is_empty() {
        return None;
    }
    // A state that cannot be read is damage, and no difference.
    let saved = SavedState::open(&stored.folder.resume_path()).ok()?;
    let resumes_at = saved.map(|saved| saved.header.progress.games);
    in_length(stored, run, resumes_at).or_else(|| at_rungs(stored, run, resumes_at))
}

fn in_length(stored: &StoredRun, run: &PlannedRun, resumes_at: Option<u64>) -> Option<String> {
    let (then, now) = (stored.config.games, run.config.games);
    // After a kill, the state can be ahead of the status.
    let played = stored.status.progress.games.max(resumes_at.unwrap_or(0));
    let obstacle = if then == now {
        return None;
    } else if played > now {
        "more than that have been played"
    } else if !played.is_multiple_of(run.config.learner.batch as u64) {
        "the last batch was cut short, as `games` was no multiple of `learner.batch`"
    } else if stored.status.state == State::Finished && resumes_at != Some(played) {
        "there is no resume.safetensors from the old end"
    } else {
        return None;
    };
    Some(format!(
        "`games` was {then} and is now {now}, and {obstacle}"
    ))
}

/// A rung that was added after the training had passed it needs a checkpoint there.
fn at_rungs(stored: &StoredRun, run: &PlannedRun, resumes_at: Option<u64>) -> Option<String> {
    let furthest = resumes_at.max(stored.status.finished_after());
    let saved = Metrics::read(&stored.folder.progress_path()).unwrap_or_default();
    let has_row = |rung: u64| stored.metrics.has_row(rung) || saved.has_row(rung);
    let is_missed = |&&rung: &&u64| furthest > Some(rung) && !has_row(rung);
    let missed = run.rungs.iter().find(is_missed)?;
    Some(format!(
        "`confirm.rungs` needs a checkpoint after {missed} games, where none was made"
    ))
}
