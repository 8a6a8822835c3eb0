//! The numbers of every curve, for the page's script.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tdlab_core::game::hexadecimal;
use tdlab_experiment::{Column, Fate, Quantity, short_key, shown};

use super::checkpoints::Watchable;
use super::replays::{command, rounded};
use crate::figures::choice::UNFAIR_IN_TIME;
use crate::report::Report;
use crate::runs::curve::{Point, thinned};
use crate::runs::group::{Group, how_diverged_runs_count, rungs_of, values_of};
use crate::sorting::unique;

/// About so many numbers fit in a page. Curves that have more are thinned.
const MOST_NUMBERS: usize = 400_000;
const POINTS: std::ops::RangeInclusive<usize> = 12..=500;

/// To seven digits, which is more than any table shows.
fn short(number: f64) -> Value {
    format!("{number:.6e}")
        .parse()
        .map_or(Value::Null, |it: f64| it.into())
}

impl Report {
    /// `runs` are those of each listed group.
    pub(super) fn numbers(&self, runs: Vec<Vec<Watchable>>) -> Value {
        let mut metrics = self.measures();
        metrics.retain(|metric| self.listed_groups().any(|it| !it.curve(metric).is_empty()));
        let lines: usize = self.listed_groups().map(|group| group.runs.len() + 6).sum();
        let most_points = MOST_NUMBERS / (lines * (metrics.len() + 2));
        let most_points = most_points.clamp(*POINTS.start(), *POINTS.end());

        let keys = unique(
            [&self.groups, &self.tuning]
                .map(|it| Group::differences(it))
                .concat(),
        );
        let mut ranks = self.ranks();
        ranks.resize(self.groups.len() + self.tuning.len(), 0);
        for (rank, group) in (1..).zip(Group::ranking(&self.tuning, &self.metric)) {
            ranks[self.groups.len() + group] = rank;
        }
        let curve = |((group, runs), rank): ((&Group, Vec<_>), usize)| {
            let settings = keys
                .iter()
                .map(|key| (short_key(key), shown(group.settings.get(key))));
            let sent = checkpoints_sent(group, most_points);
            let means = metrics.iter().map(|metric| {
                let mut points = group.curve(metric);
                if points.len() > most_points {
                    points.retain(|point| sent.contains(&(point.games as u64)));
                }
                Value::from_iter(points.iter().map(point))
            });
            json!({
                "label": group.label, "rank": rank, "isTuning": group.is_tuning(),
                "isDropped": group.fate == Some(Fate::Dropped),
                "colour": hexadecimal(group.look.colour),
                "dash": group.look.dash.map(|dash| [dash.on, dash.off]),
                "settings": Value::from_iter(settings), "means": Value::from_iter(means),
                "runs": Value::from_iter(runs.iter().map(|it| seed(it, &metrics, &sent))),
            })
        };
        let curves = self.listed_groups().zip(runs).zip(ranks).map(curve);
        let key = |key: &String| {
            let values = values_of(self.listed_groups(), Some(key));
            let values = Vec::from_iter(values.iter().map(|value| shown(value.as_ref())));
            json!({ "name": short_key(key), "values": values })
        };
        json!({
            "metrics": Vec::from_iter(metrics.iter().map(|metric| self.describe(metric))),
            "metric": self.metric.name,
            "keys": Vec::from_iter(keys.iter().map(key)),
            "rungs": rungs_of(self.tuning_groups().unwrap_or_default()),
            "hasTimes": !self.listed_groups().any(Group::was_in_a_fleet) && !self.has_unequal_parents(),
            "isLogarithmic": self.groups.iter().any(Group::has_log_spacing),
            "timeNote": self.has_schedules().then_some(UNFAIR_IN_TIME),
            "curves": Vec::from_iter(curves),
        })
    }

    fn describe(&self, metric: &Column) -> Value {
        let bounds = self.groups[0].bounds(metric);
        let note = |groups: &[Group]| how_diverged_runs_count(groups, metric);
        json!({
            "name": metric.name, "title": metric.title(), "decimals": metric.decimals(),
            "isShare": metric.is_share(), "isSigned": metric.quantity == Quantity::Points,
            "least": bounds.least.max(f64::MIN), "most": bounds.most.min(f64::MAX),
            "note": note(&self.groups).or(note(&self.tuning)).filter(|_| metric.is_strength()),
        })
    }
}

/// They are the same for all the seeds and their mean, so that a click on any finds the others.
fn checkpoints_sent(group: &Group, most_points: usize) -> BTreeSet<u64> {
    let each = || group.runs.iter().map(|run| run.metrics.games());
    let all = Vec::from_iter(BTreeSet::from_iter(each().flatten()));
    let ends = each().filter_map(|mut games| games.next_back());
    thinned(all, most_points).into_iter().chain(ends).collect()
}

/// Its games, its CPU seconds, its mean, the two ends of its band, and its count of seeds.
fn point(point: &Point) -> Value {
    let ends = point.band.map(|band| [band.0, band.1].map(short));
    let [low, high] = ends.unwrap_or_default();
    let (games, seconds) = (point.games as u64, rounded(point.cpu_seconds, 3));
    json!([
        games,
        seconds,
        short(point.scores.mean()),
        low,
        high,
        point.scores.count()
    ])
}

fn seed(seed: &Watchable, metrics: &[Column], sent: &BTreeSet<u64>) -> Value {
    let Watchable { run, kept, replays } = seed;
    let games = Vec::from_iter(run.metrics.games().filter(|games| sent.contains(games)));
    let column = |name: &str| {
        Value::from_iter(
            games
                .iter()
                .map(|&games| run.metrics.get(games, name).map(short)),
        )
    };
    let is_kept = |games: &&u64| kept.binary_search(games).is_ok();
    json!({
        "seed": run.seed.to_string(), "games": games, "seconds": column("cpu_seconds"),
        "values": Value::from_iter(metrics.iter().map(|metric| column(&metric.name))),
        "kept": Vec::from_iter(games.iter().filter(is_kept)), "replays": Vec::from_iter(replays),
        "show": command(&["show".into(), run.folder.path.to_string_lossy().into()]),
    })
}
