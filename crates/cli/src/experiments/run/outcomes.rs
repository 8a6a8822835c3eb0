//! Telling where each run stands.

use serde_json::{Value, json};
use tdlab_core::{Error, Result, stop};
use tdlab_experiment::{Experiment, Outcome, Stage, State};
use tdlab_report::{Table, thousands};

use crate::terminal::driven::is_driven;
use crate::terminal::output::{Output, say};

const MOST_ROWS: usize = 40;

/// What `--dry-run` shows.
pub fn list(experiment: &Experiment, outcomes: &[Outcome], output: Output) -> Result<()> {
    let mut table = table(outcomes);
    let steps = experiment.steps();
    let (tuning, rounds) = steps.split_at(steps.partition_point(|it| it.stage == Stage::Tuning));
    let mut note = |first: usize, end: usize, purpose: &str| {
        let note = format!("Then runs {first} to {} {purpose}.", end - 1);
        table.notes.push(note);
    };
    for step in tuning.iter().skip(1) {
        let purpose = "carry on the settings that pass the next rung";
        note(step.indices.start, step.indices.end, purpose);
    }
    if let (Some(tuning), Some(last)) = (tuning.last(), rounds.last()) {
        let purpose = "confirm the winners on fresh seeds";
        note(tuning.indices.end, last.indices.end, purpose);
    }
    if rounds.len() > 1 {
        table.notes.push(format!(
            "[until] adds the seeds in up to {} rounds, so the later ones may not be needed.",
            rounds.len()
        ));
    }
    let confirming = experiment.confirming_runs();
    let json = || json!({ "runs": describe(outcomes), "confirming_runs": confirming });
    output.print(json, || table)
}

/// An error unless every run is done.
pub fn verdict(outcomes: &[Outcome]) -> Result<()> {
    stop::check()?;
    let errors = outcomes
        .iter()
        .filter_map(|it| Some((&it.run, it.status.error.as_ref()?)));
    let errors: Vec<_> = errors.collect();
    let (count, mut reasons) = (errors.len(), String::new());
    // A lost GPU fails a thousand runs for one reason.
    for alike in errors.chunk_by(|a, b| a.1 == b.1) {
        let (first, error) = alike[0];
        let others = match alike.len() - 1 {
            0 => String::new(),
            more => format!(", and {} more", thousands(more as u64)),
        };
        reasons += &format!("\n  {}{others}: {error}", first.title());
    }
    // A run that another process holds has an error to tell, but has not failed.
    let failed = outcomes.iter().filter(|it| it.status.has_failed()).count();
    let what = match count {
        0 => return Ok(()),
        _ if count == failed => "failed",
        _ => "could not be done",
    };
    let problem = format!("{count} of {} runs {what}:{reasons}", outcomes.len());
    // A script that has its answer should not be made to catch an exception for it.
    let diverged = outcomes
        .iter()
        .filter(|it| it.status.state == State::Diverged);
    if is_driven() && diverged.count() == count {
        say(format!("warning: {problem}"));
        return Ok(());
    }
    Err(Error::Failed(problem))
}

fn status(outcome: &Outcome) -> &'static str {
    match outcome.status.state {
        State::Finished => "finished",
        State::Paused => "paused",
        State::Diverged | State::Failed => "failed",
        State::Unfinished if outcome.status.provenance.is_empty() => "new",
        State::Unfinished => "unfinished",
    }
}

pub fn describe(outcomes: &[Outcome]) -> Vec<Value> {
    outcomes.iter().map(describe_one).collect()
}

fn describe_one(outcome: &Outcome) -> Value {
    let (run, progress, status) = (&outcome.run, outcome.status.progress, status(outcome));
    let checkpoint = outcome.newest_checkpoint().filter(|_| status != "new");
    json!({
        "index": run.index,
        "label": run.label,
        "seed": run.seed,
        "stage": run.stage,
        "dir": run.folder.path.to_string_lossy(),
        "checkpoint": checkpoint.map(|path| path.display().to_string()),
        "status": status,
        "error": outcome.status.error,
        "games": progress.games,
        "plies": progress.plies,
        "train_seconds": progress.train_seconds,
        "cpu_seconds": progress.cpu_seconds,
    })
}

fn table(outcomes: &[Outcome]) -> Table {
    let row = |outcome: &Outcome| {
        let (run, played) = (&outcome.run, outcome.status.progress.games);
        let games = format!("{} of {}", thousands(played), thousands(run.config.games));
        let folder = run.folder.path.display().to_string();
        vec![run.index.to_string(), status(outcome).into(), games, folder]
    };
    let header = ["Index", "Status", "Games", "Folder"];
    Table::new("Runs", &header, outcomes.iter().map(row))
}

/// For the end of a command, where a whole sweep's rows would bury the last message.
pub fn short_table(outcomes: &[Outcome]) -> Table {
    if outcomes.len() <= MOST_ROWS {
        return table(outcomes);
    }
    let more = thousands((outcomes.len() - MOST_ROWS) as u64);
    table(&outcomes[..MOST_ROWS]).note(format!("There are {more} more; --dry-run lists them all."))
}
