//! The configurations, ranked by their scores.

use tdlab_experiment::{Column, Fate, State};

use super::table::{Medium, Table};
use crate::report::Report;
use crate::runs::group::{Group, runs_of};
use crate::wording::{first_few, in_words, only_if, seconds, thousands};

const MOST_SEEDS_SHOWN: u64 = 20;
const HEADER: [&str; 10] = [
    "#",
    "Configuration",
    "Seeds",
    "Diverged",
    "Dead",
    "Mean",
    "95% interval",
    "Tuning",
    "CPU a run",
    "Each seed",
];

impl Report {
    pub(crate) fn final_scores(&self, medium: Medium) -> Table {
        let what = if self.metric.is_mean() {
            "final scores"
        } else {
            "final checkpoints"
        };
        let mut table = score_table(what, &self.groups, &self.metric, medium);
        if self.is_under_way {
            // It knows nothing of the runs that are yet to begin.
            table.notes.retain(|note| !note.starts_with("Runs: "));
        }
        let set_aside = runs_of(&self.set_aside).count();
        if set_aside > 0 {
            table.notes.push(format!(
                "Runs set aside, since they are not in the plan: {set_aside}. `tdlab report --all` \
                 takes them in."
            ));
        }
        let tuned = self.tuned_keys();
        if !self.tuning.is_empty() && !tuned.is_empty() {
            let keys = tuned.join(", ");
            let place = only_if(medium == Medium::Terminal, "; report.html has those runs");
            let note = format!("Tuning chose {keys} on other seeds{place}.");
            table.notes.push(note);
        }
        table
    }
}

/// With the strongest first.
pub fn score_table(what: &str, groups: &[Group], metric: &Column, medium: Medium) -> Table {
    let has_metric =
        metric.opponent().is_some() || groups.iter().any(|group| group.latest(metric).is_some());
    let title = if has_metric {
        format!("{}: {what}", metric.score_title())
    } else {
        "No scores".into()
    };
    let mut table = Table::new(title, &HEADER, []);
    for (rank, group) in (1..).zip(Group::ranking(groups, metric)) {
        let rank = only_if(groups.len() > 1, &format!("{rank}"));
        table.rows.push(row(rank, &groups[group], metric, medium));
    }
    let mut table = medium.fit(table.without_empty_columns());

    let count = |state| groups.iter().map(|group| group.count(state)).sum::<usize>();
    let (finished, unfinished) = (count(State::Finished), count(State::Unfinished));
    let failed = count(State::Diverged) + count(State::Failed);
    let paused = count(State::Paused);
    let paused = only_if(paused > 0, &format!(", {paused} stopped at a rung"));
    table.notes.push(format!(
        "Runs: {finished} finished, {unfinished} unfinished, {failed} failed{paused}."
    ));
    let mut failures = Vec::new();
    for Group { label, runs, .. } in groups {
        for run in runs {
            if let Some(error) = &run.status.error {
                failures.push(format!("Failed: {label}, seed {}: {error}", run.seed));
            }
        }
    }
    table.notes.extend(match medium {
        Medium::Page => failures,
        Medium::Terminal => first_few(failures, "runs failed"),
    });
    table
}

fn row(rank: String, group: &Group, metric: &Column, medium: Medium) -> Vec<String> {
    let scores = group.scores(metric);
    let known = scores.measured.count() + scores.diverged;
    // Those that stop at a rung have come as far as they are asked to.
    let ended = known + group.count(State::Paused) as u64;
    let all = group.runs.len() as u64;
    let fate = match group.fate {
        Some(Fate::Dropped) => "dropped",
        Some(Fate::Picked) => "picked",
        None => "",
    };
    let interval = group
        .bounds(metric)
        .interval_over_runs(&group.final_scores(metric));
    let shows_seeds =
        medium == Medium::Page && known > 1 && scores.measured.count() <= MOST_SEEDS_SHOWN;
    let seeds = group.finished().filter_map(|run| metric.score(run));
    let seeds = Vec::from_iter(seeds.map(|score| metric.show(score)));
    let unless_zero = |count: usize| only_if(count > 0, &count.to_string());
    vec![
        rank,
        group.label.clone(),
        only_if(ended < all, &format!("{ended} of ")) + &all.to_string(),
        unless_zero(group.count(State::Diverged)),
        unless_zero(group.deaths.len()),
        mean_or_state(group, metric),
        interval.map_or(String::new(), |ends| in_words(ends, metric)),
        fate.into(),
        group.own_seconds().map_or(String::new(), seconds),
        only_if(shows_seeds, &seeds.join(" ")),
    ]
}

/// The mean final score, or what there is instead.
fn mean_or_state(group: &Group, metric: &Column) -> String {
    let progress = group.runs.iter().map(|run| run.status.progress.games);
    let reached = thousands(progress.max().unwrap_or(0));
    match group.latest(metric).map(|mean| metric.show(mean)) {
        Some(mean) if group.has_score(metric) => mean,
        Some(mean) if group.count(State::Paused) > 0 => format!("{mean} at {reached}"),
        Some(mean) => format!("{mean} so far"),
        None if group.count(State::Diverged) > 0 => "diverged".into(),
        None if group.failures() == group.runs.len() => "failed".into(),
        None => "none".into(),
    }
}
