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
            "label": run.label, "stage": run.stage, "seed": run.seed,
            "dir": run.folder.to_string_lossy(), "status": run.standing, "games": run.games,
            "goal": run.goal, "score": run.score, "error": run.error,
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
    let are_seeds = |a: &RunOverview, b: &RunOverview| a.folder.parent() == b.folder.parent();
    let mut configurations: Vec<&[RunOverview]> = overview.runs.chunk_by(are_seeds).collect();
    // What is going on comes first, then the claims, then the strongest.
    let order = |runs: &[RunOverview]| {
        let is_idle = Standing::Running.count_in(runs) == 0;
        let is_dropped = Standing::Dropped.count_in(runs) > 0;
        (is_idle, runs[0].stage == Stage::Tuning, is_dropped)
    };
    let sign = overview.metric.sign();
    let strength = |runs: &[RunOverview]| overview.latest(runs).map_or(f64::MIN, |it| sign * it);
    configurations.sort_by(|a, b| {
        let by_strength = || strength(b).total_cmp(&strength(a));
        order(a).cmp(&order(b)).then_with(by_strength)
    });

    let header = [
        "Configuration",
        "Finished",
        "Running",
        "Failed",
        "Games",
        "Latest",
    ];
    let metric = &overview.metric;
    let title = metric.score_title() + ", and games, as means over the seeds that have begun";
    let more = configurations.len().saturating_sub(MOST_ROWS);
    configurations.truncate(MOST_ROWS);
    let rows = configurations.iter().map(|runs| row(overview, runs));
    let mut table = Table::new(title, &header, rows).without_empty_columns();
    let notes = &mut table.notes;
    if more > 0 {
        notes.push(format!(
            "And {more} more configurations; --json lists every run."
        ));
    }
    if overview.runs.iter().any(RunOverview::has_diverged) {
        notes.push(metric.how_diverged_runs_count(&overview.game));
    }
    let failure = |run: &RunOverview| {
        let error = run.error.as_ref()?;
        Some(format!("Failed: {}: {error}", run.folder.display()))
    };
    notes.extend(overview.runs.iter().filter_map(failure).take(MOST_FAILURES));
    format!("{}\n\n{}", wrapped(&summary(overview)), table.narrow())
}

/// Of one configuration's seeds.
fn row(overview: &Overview, runs: &[RunOverview]) -> Vec<String> {
    let mut name = runs[0].label.clone();
    if name.is_empty() {
        name += "default";
    }
    let dropped = Standing::Dropped.count_in(runs);
    if dropped > 0 {
        name += " (dropped)";
    } else if runs[0].stage == Stage::Tuning {
        name += " (tuning)";
    }
    let finished = Standing::Finished.count_in(runs) + dropped;
    let begun = runs.iter().filter(|run| run.games > 0);
    let games: Sample = begun.map(|run| run.games as f64).collect();
    let latest = overview.latest(runs);
    vec![
        name,
        format!("{finished}/{}", runs.len()),
        blank_if_none(Standing::Running.count_in(runs)),
        blank_if_none(Standing::Failed.count_in(runs)),
        thousands(games.mean().round() as u64),
        latest.map_or(String::new(), |score| overview.metric.show(score)),
    ]
}

fn blank_if_none(count: usize) -> String {
    match count {
        0 => String::new(),
        _ => count.to_string(),
    }
}

fn summary(overview: &Overview) -> String {
    let running = overview.count(Standing::Running);
    let waiting = overview.count(Standing::Waiting);
    let failed = overview.count(Standing::Failed);
    let (planned, finished) = (overview.runs.len(), finished(overview));
    let mut summary = format!(
        "Runs: {planned} planned, {finished} finished, {running} running, {waiting} waiting, \
         {failed} failed."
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
        let left = overview.seconds_left();
        summary += &match left.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
            Some(left) => format!(" About {} left, {pace}.", HumanDuration(left)),
            None => " The time left is unknown until a run has saved its progress.".into(),
        };
    }
    summary
}
