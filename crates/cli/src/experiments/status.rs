//! `tdlab status`.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::HumanDuration;
use serde_json::{Value, json};
use tdlab_core::Result;
use tdlab_core::stats::Sample;
use tdlab_experiment::Stage;
use tdlab_experiment::overview::{Overview, RunOverview, Standing};
use tdlab_report::{Table, thousands, wrapped};

use crate::terminal::output::Output;
use crate::terminal::paths::runs_meant;

const REFRESH: Duration = Duration::from_secs(2);
const MOST_ROWS: usize = 20;
const MOST_FAILURES: usize = 5;

/// Show how far an experiment has come, from its folder alone
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab status checkpoints/first-try --watch")]
pub struct Args {
    /// An experiment's folder under checkpoints/
    folder: PathBuf,
    /// Show it again every two seconds, until no run is left to train
    #[arg(long)]
    watch: bool,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        loop {
            let overview = Overview::read(&runs_meant(&self.folder)?)?;
            if self.watch {
                output.clear_screen();
            }
            output.print(|| describe(&overview), || text(&overview))?;
            if !self.watch || overview.is_over() {
                return Ok(());
            }
            std::thread::sleep(REFRESH);
        }
    }
}

/// A run that halving has dropped has done all that is asked of it.
fn finished(overview: &Overview) -> usize {
    overview.count(Standing::Finished) + overview.count(Standing::Dropped)
}

fn describe(overview: &Overview) -> Value {
    let run = |run: &RunOverview| {
        json!({
            "label": run.label, "stage": run.stage, "seed": run.seed, "dir": run.folder.to_string_lossy(),
            "status": run.standing, "games": run.games, "goal": run.goal, "score": run.score, "error": run.error,
        })
    };
    json!({
        "planned": overview.runs.len(),
        "finished": finished(overview),
        "running": overview.count(Standing::Running),
        "failed": overview.count(Standing::Failed),
        "waiting": overview.count(Standing::Waiting),
        "dropped": overview.count(Standing::Dropped),
        "later": overview.later_runs,
        "seconds_left": overview.seconds_left(),
        "metric": overview.metric.name,
        "runs": overview.runs.iter().map(run).collect::<Vec<_>>(),
    })
}

fn text(overview: &Overview) -> String {
    let mut configurations: Vec<&[RunOverview]> = overview
        .runs
        .chunk_by(|a, b| a.folder.parent() == b.folder.parent())
        .collect();
    let count =
        |runs: &[RunOverview], standing| runs.iter().filter(|run| run.standing == standing).count();
    // What is going on comes first, then the claims, then the strongest.
    let order = |runs: &[RunOverview]| {
        (
            count(runs, Standing::Running) == 0,
            runs[0].stage == Stage::Tuning,
            count(runs, Standing::Dropped) > 0,
        )
    };
    let strength = |runs: &[RunOverview]| {
        overview
            .latest(runs)
            .map_or(f64::MIN, |score| overview.metric.sign() * score)
    };
    configurations.sort_by(|a, b| {
        order(a)
            .cmp(&order(b))
            .then_with(|| strength(b).total_cmp(&strength(a)))
    });

    let row = |runs: &&[RunOverview]| {
        let name = if runs[0].label.is_empty() {
            "default"
        } else {
            &runs[0].label
        };
        let dropped = count(runs, Standing::Dropped);
        let begun: Sample = runs
            .iter()
            .filter(|run| run.games > 0)
            .map(|run| run.games as f64)
            .collect();
        let stage = if dropped > 0 {
            " (dropped)"
        } else if runs[0].stage == Stage::Tuning {
            " (tuning)"
        } else {
            ""
        };
        vec![
            format!("{name}{stage}"),
            format!(
                "{}/{}",
                count(runs, Standing::Finished) + dropped,
                runs.len()
            ),
            blank_if_none(count(runs, Standing::Running)),
            blank_if_none(count(runs, Standing::Failed)),
            thousands(begun.mean().round() as u64),
            overview
                .latest(runs)
                .map_or(String::new(), |score| overview.metric.show(score)),
        ]
    };
    let header = [
        "Configuration",
        "Finished",
        "Running",
        "Failed",
        "Games",
        "Latest",
    ];
    let title = format!(
        "{}, and games, as means over the seeds that have begun",
        overview.metric.score_title()
    );
    let mut table = Table::new(
        title,
        &header,
        configurations.iter().take(MOST_ROWS).map(row),
    )
    .without_empty_columns();
    if configurations.len() > MOST_ROWS {
        table.notes.push(format!(
            "And {} more configurations; --json lists every run.",
            configurations.len() - MOST_ROWS
        ));
    }
    if overview.runs.iter().any(RunOverview::has_diverged) {
        table
            .notes
            .push(overview.metric.how_diverged_runs_count(&overview.game));
    }
    let failure = |run: &RunOverview| {
        Some(format!(
            "Failed: {}: {}",
            run.folder.display(),
            run.error.as_ref()?
        ))
    };
    table
        .notes
        .extend(overview.runs.iter().filter_map(failure).take(MOST_FAILURES));
    format!("{}\n\n{}", wrapped(&summary(overview)), table.narrow())
}

fn blank_if_none(count: usize) -> String {
    if count > 0 {
        count.to_string()
    } else {
        String::new()
    }
}

fn summary(overview: &Overview) -> String {
    let [running, waiting, failed] = [Standing::Running, Standing::Waiting, Standing::Failed]
        .map(|standing| overview.count(standing));
    let (planned, finished) = (overview.runs.len(), finished(overview));
    let mut summary = format!(
        "Runs: {planned} planned, {finished} finished, {running} running, {waiting} waiting, {failed} failed."
    );
    if overview.later_runs > 0 {
        summary += &format!(" Later steps add up to {} more.", overview.later_runs);
    }
    if !overview.is_over() {
        let pace = match overview.side_by_side() {
            _ if running > 0 => format!("{running} at a time"),
            1 => "one at a time; none is running now".into(),
            fleet => format!("{fleet} at a time in a fleet; none is running now"),
        };
        summary += &match overview
            .seconds_left()
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        {
            Some(left) => format!(" About {} left, {pace}.", HumanDuration(left)),
            None => " The time left is unknown until a run has saved its progress.".into(),
        };
    }
    summary
}
