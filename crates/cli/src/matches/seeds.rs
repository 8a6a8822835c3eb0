//! `tdlab match` with a configuration's folder on either side: a match for each seed, and the run
//! as the unit.

use std::path::Path;

use serde_json::{Value, json};
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::stats;
use tdlab_experiment::head_to_head::{dice, pair_up};
use tdlab_experiment::{PlanRecord, RunFolder, State, StoredRun};
use tdlab_play::names::split_suffix;
use tdlab_play::{MatchResult, Score};
use tdlab_report::{Group, Table};

use super::intervals::{Estimate, Ranges};
use super::result::{json_over_runs, span};
use super::warnings::Warnings;

/// A match to be played.
pub struct Fixture {
    pub players: [String; 2],
    /// `None` on the side of a single player.
    seeds: [Option<u64>; 2],
    pub dice: u64,
}

impl Fixture {
    /// One for each seed, or just one if both names are single players.
    pub fn all(names: &[String; 2], seed: u64, warnings: &mut Warnings) -> Result<Vec<Self>> {
        let first = finished_runs(&names[0], warnings)?;
        let second = finished_runs(&names[1], warnings)?;
        let pairs: Vec<[Option<&StoredRun>; 2]> = match (&first, &second) {
            (None, None) => vec![[None, None]],
            (Some(runs), None) => runs.iter().map(|run| [Some(run), None]).collect(),
            (None, Some(runs)) => runs.iter().map(|run| [None, Some(run)]).collect(),
            (Some(first), Some(second)) => {
                let unpaired = first.len().abs_diff(second.len());
                if unpaired > 0 {
                    let warning = "Runs that had no partner, and did not play";
                    warnings.add(format!("{warning}: {unpaired}."));
                }
                let pairs = pair_up(&Vec::from_iter(first), &Vec::from_iter(second));
                pairs.into_iter().map(|pair| pair.map(Some)).collect()
            }
        };
        let ancestor =
            |run: Option<&StoredRun>| run?.status.parent.as_ref()?.common_ancestor.clone();
        if ancestor(pairs[0][0]) != ancestor(pairs[0][1]) {
            let warning = "The seeds of one side all continue one checkpoint, so this is a result \
                           for that checkpoint, and not for the settings that trained it.";
            warnings.add(warning.into());
        }
        let fixture = |runs: [Option<&StoredRun>; 2]| {
            let seeds = runs.map(|run| run.map(|run| run.seed));
            let dice = match seeds {
                [None, None] => seed,
                _ => dice(seeds.map(Option::unwrap_or_default), seed),
            };
            Self {
                players: [player(&names[0], runs[0]), player(&names[1], runs[1])],
                seeds,
                dice,
            }
        };
        Ok(pairs.into_iter().map(fixture).collect())
    }

    pub fn is_of_seeds(&self) -> bool {
        self.seeds != [None, None]
    }
}

/// The name of one of a configuration's runs, with the look-ahead that the user's `name` has.
fn player(name: &str, run: Option<&StoredRun>) -> String {
    match (run, split_suffix(name.trim()).1) {
        (None, _) => name.into(),
        (Some(run), None) => run.folder.path.display().to_string(),
        (Some(run), Some(plies)) => format!("{}@{plies}", run.folder.path.display()),
    }
}

/// Those of the configuration that a player's name stands for, if it stands for one.
pub fn finished_runs(name: &str, warnings: &mut Warnings) -> Result<Option<Vec<StoredRun>>> {
    let folder = split_suffix(name.trim()).0;
    let seeds = PlanRecord::seeds_in(Path::new(folder))?;
    let runs: Vec<StoredRun> = seeds.iter().map(RunFolder::read).collect::<Result<_>>()?;
    let found = runs.len();
    let mut groups = Group::all(runs);
    if groups.len() > 1 {
        refuse!("{folder}: its runs are not all of one configuration and length");
    }
    let Some(Group { mut runs, .. }) = groups.pop() else {
        return Ok(None);
    };
    let states = runs.iter().map(|run| &run.status.state);
    let diverged = states.filter(|&state| *state == State::Diverged).count();
    if diverged > 0 {
        refuse!(
            "{folder}: {diverged} of its {found} runs diverged, and a match of the others alone \
             would flatter it; name a single run's folder to play that"
        );
    }
    runs.retain(|run| run.status.state == State::Finished);
    if runs.is_empty() {
        refuse!("{folder}: none of its runs has finished");
    }
    let left_out = found - runs.len();
    if left_out > 0 {
        warnings.add(format!(
            "Runs left out as unfinished or failed: {left_out} of those in {folder}."
        ));
    }
    Ok(Some(runs))
}

fn as_played(results: &[MatchResult], ranges: Ranges) -> Estimate {
    let scores: Vec<Score> = results.iter().map(|result| result.raw).collect();
    ranges.over_runs(&scores)
}

fn luck_adjusted(results: &[MatchResult], ranges: Ranges) -> Option<Estimate> {
    let scores: Option<Vec<Score>> = results.iter().map(|result| result.luck_adjusted).collect();
    Some(ranges.over_runs(&scores?))
}

pub fn json(
    [a, b]: [&str; 2],
    fixtures: &[Fixture],
    results: &[MatchResult],
    ranges: Ranges,
) -> Value {
    let pair = |(fixture, result): (&Fixture, &MatchResult)| {
        json!({
            "a": fixture.players[0], "b": fixture.players[1], "seeds": fixture.seeds,
            "games": result.games, "repeats": result.repeats, "win_rate": result.raw.wins.mean(),
            "score": result.raw.score.mean(), "points_per_game": result.raw.points.mean(),
        })
    };
    let mut json = json_over_runs([a, b], results, ranges);
    json["pairs"] = fixtures.iter().zip(results).map(pair).collect();
    if let Some(estimate) = luck_adjusted(results, ranges) {
        json["luck_adjusted"] = estimate.json();
    }
    json
}

pub fn table(
    title: String,
    fixtures: &[Fixture],
    results: &[MatchResult],
    ranges: Ranges,
) -> Table {
    let has_draws = ranges.has_draws;
    let percent = |share: f64| format!("{:.2}%", 100.0 * share);
    let signed = |points: f64| stats::signed(points, 3);
    let row = |name: String, of: Score| {
        let share = if has_draws { of.score } else { of.wins };
        vec![name, percent(share.mean()), signed(of.points.mean())]
    };
    let mut rows = Vec::new();
    for (fixture, result) in fixtures.iter().zip(results) {
        let seeds: Vec<String> = fixture.seeds.iter().flatten().map(u64::to_string).collect();
        rows.push(row(seeds.join(" against "), result.raw));
    }
    let mut means = vec![("mean", as_played(results, ranges))];
    means.extend(luck_adjusted(results, ranges).map(|mean| ("luck-adjusted mean", mean)));
    for (name, mean) in means {
        rows.push(row(name.into(), mean.of));
        let share = if has_draws { mean.score } else { mean.wins };
        if share.is_some() && mean.points.is_some() {
            let (share, points) = (span(share, percent), span(mean.points, signed));
            rows.push(vec!["95% interval".into(), share, points]);
        }
    }
    let share = if has_draws { "Score" } else { "Wins" };
    Table::new(title, &["Seeds", share, "Points a game"], rows).note(
        "The intervals are over the runs, each of which plays once, so they allow for the luck of \
         training.",
    )
}
