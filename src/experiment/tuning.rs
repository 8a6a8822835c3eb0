//! `[confirm]`: pick the best settings on some seeds, then run them on fresh ones.

use std::collections::HashMap;

use toml::Value;

use super::keys::{check_key, whole_numbers};
use super::plan::Configuration;
use super::settings::{Settings, label, plain};
use super::sweep::{self, Axis, read_seeds};
use super::{Column, Config, Experiment};
use crate::Result;
use crate::error::Invalid;

const DEFAULT_KEEP: f64 = 1.0 / 3.0;
const MAX_RUNGS: usize = 20;
/// Keys that can go no lower than 0 and no higher than 1, so that nothing lies beyond those edges of a grid.
const SHARES: [&str; 7] = [
    "learner.lambda",
    "learner.final_lambda",
    "learner.exploration",
    "learner.final_exploration",
    "learner.discount",
    "learner.average",
    "learner.weight_decay",
];

/// The second stage of a tuned experiment, and how the first one chooses.
#[derive(Clone, Debug)]
pub(super) struct Confirm {
    /// The keys whose best values are taken from the first stage.
    pub tune: Vec<String>,
    pub metric: Option<String>,
    pub seeds: Vec<u64>,
    /// What all the winners are run with instead, such as more games.
    pub set: Settings,
    /// Each winner is run with each of these.
    pub variations: Vec<Settings>,
    /// Successive halving: after these games, only the best share `keep` of each contest carries on.
    pub rungs: Vec<u64>,
    keep: f64,
    /// The numbers of the sweep's configurations, grouped by the settings that are not tuned. Each has one winner.
    pub contests: Vec<Vec<usize>>,
}

impl Confirm {
    pub fn read(
        mut entries: Settings,
        set: Settings,
        axes: &[Axis],
        tuning_seeds: &[u64],
        tuned: &[Settings],
    ) -> Result<Option<Self>, Invalid> {
        if entries.is_empty() && set.is_empty() && axes.is_empty() {
            return Ok(None);
        }
        let mut required =
            |key: &str| entries.remove(key).ok_or_else(|| Invalid::new("confirm", format!("needs `{key}`")));
        let seeds = read_seeds("confirm.seeds", required("seeds")?)?;
        if let Some(seed) = seeds.iter().find(|seed| tuning_seeds.contains(seed)) {
            return Err(Invalid::new(
                "confirm.seeds",
                format!(
                    "must be fresh, but {seed} is also a tuning seed; list others, such as [101, 102, 103]"
                ),
            ));
        }
        let tune: Vec<String> =
            (as_list(required("tune")?).try_into().ok().filter(|keys: &Vec<String>| !keys.is_empty()))
                .ok_or_else(|| Invalid::new("confirm.tune", "must list keys, such as [\"learner.alpha\"]"))?;
        for key in &tune {
            check_key(key, &[])?;
            if !tuned.iter().any(|variation| variation.contains_key(key)) {
                return Err(Invalid::new("confirm.tune", format!("names `{key}`, which nothing varies")));
            }
        }
        let metric = entries.remove("metric").map(Value::try_into).transpose();
        let metric =
            metric.map_err(|_| Invalid::new("confirm.metric", "must be a metric's name in quotes"))?;
        let (rungs, keep) = read_halving(entries.remove("rungs"), entries.remove("keep"))?;
        let contests = contests(tuned, &tune);
        Ok(Some(Self { tune, metric, seeds, set, variations: sweep::combine(axes)?, rungs, keep, contests }))
    }

    /// How many settings of a contest among so many are left after each rung, and then at the end: one.
    pub fn survivors(&self, entrants: usize) -> Vec<usize> {
        // A share such as 0.1 of 30 must not be rounded up for its last bit.
        let after_rung = |&left: &usize| Some(((left as f64 * self.keep - 1e-9).ceil() as usize).max(1));
        std::iter::successors(Some(entrants), after_rung).skip(1).take(self.rungs.len()).chain([1]).collect()
    }

    /// The rungs, each at the end of a wave.
    pub fn rungs_for(&self, config: &Config) -> Result<Vec<u64>, Invalid> {
        if let Some(key) = config.learner.scheduled_key().filter(|_| !self.rungs.is_empty()) {
            let problem = format!(
                "cannot judge a run part of the way through the schedule that `{key}` sets: that is unfair to it. \
                 Keep the setting constant, and set `learner.average = 0.1` to read the runs at any time"
            );
            return Err(Invalid::new("confirm.rungs", problem));
        }
        let rungs: Vec<u64> =
            self.rungs.iter().map(|rung| rung.next_multiple_of(config.learner.batch as u64)).collect();
        if rungs.last().is_some_and(|&last| last >= config.games) {
            let problem = format!("must all come before a run's last wave, and `games` is {}", config.games);
            return Err(Invalid::new("confirm.rungs", problem));
        }
        Ok(rungs)
    }

    /// What a winner is run with on the fresh seeds.
    pub fn reruns(&self, winner: &Settings) -> impl Iterator<Item = Settings> {
        self.variations.iter().map(|more| winner.clone().into_iter().chain(more.clone()).collect())
    }

    /// Configurations like those that will be confirmed, for the checks that come before the winners are known.
    pub fn possible_finalists(&self, variations: &[Settings]) -> Vec<Settings> {
        self.contests.iter().flat_map(|members| self.reruns(&variations[members[0]])).collect()
    }

    /// The best of each contest after the tuning step `step`, in order. `strengths` has the settings that are still
    /// in and have not diverged, and more is better. It is an error if a contest has none; that gives its first member.
    pub fn choose(&self, step: usize, strengths: &HashMap<usize, f64>) -> Result<Vec<usize>, usize> {
        let mut chosen = Vec::new();
        for members in &self.contests {
            let mut ranked: Vec<usize> =
                members.iter().copied().filter(|member| strengths.contains_key(member)).collect();
            if ranked.is_empty() {
                return Err(members[0]);
            }
            ranked.sort_by(|a, b| strengths[b].total_cmp(&strengths[a]));
            ranked.truncate(self.survivors(members.len())[step]);
            ranked.sort_unstable();
            chosen.extend(ranked);
        }
        Ok(chosen)
    }

    /// A warning for each winner whose tuned value is the least or the greatest of its contest.
    pub fn edge_warnings(&self, variations: &[Settings], winners: &[usize]) -> Vec<String> {
        let mut warnings = Vec::new();
        for (members, &winner) in self.contests.iter().zip(winners) {
            let settings = &variations[winner];
            for key in &self.tune {
                let number = |member: usize| plain(variations[member].get(key)).parse::<f64>().ok();
                let Some(best) = number(winner) else { continue };
                let tried = || members.iter().filter_map(|&member| number(member));
                let is_lowest = tried().all(|value| value >= best) && best != 0.0;
                let is_highest =
                    tried().all(|value| value <= best) && !(best == 1.0 && SHARES.contains(&key.as_str()));
                if is_lowest || is_highest {
                    warnings.push(format!(
                        "Tuning picked {}, whose `{key}` is at the edge of the values tried, so a better one may lie \
                         beyond. Extend the grid, and run the experiment again.",
                        label(settings, &settings.keys().cloned().collect::<Vec<_>>())
                    ));
                }
            }
        }
        warnings
    }
}

fn read_halving(rungs: Option<Value>, keep: Option<Value>) -> Result<(Vec<u64>, f64), Invalid> {
    let Some(rungs) = rungs else {
        return keep.map_or(Ok((Vec::new(), DEFAULT_KEEP)), |_| {
            Err(Invalid::new("confirm.keep", "needs `confirm.rungs`"))
        });
    };
    let rises = |rungs: &Vec<u64>| {
        rungs.len() <= MAX_RUNGS && !rungs.contains(&0) && rungs.is_sorted_by(|a, b| a < b)
    };
    let rungs = whole_numbers(as_list(rungs)).try_into().ok().filter(rises).ok_or_else(|| {
        Invalid::new(
            "confirm.rungs",
            format!("must list up to {MAX_RUNGS} rising numbers of games, such as [10_000, 30_000]"),
        )
    })?;
    let keep =
        keep.map_or(Some(DEFAULT_KEEP), |keep| keep.as_float()).filter(|&keep| keep > 0.0 && keep < 1.0);
    Ok((
        rungs,
        keep.ok_or_else(|| Invalid::new("confirm.keep", "must be a share above 0 and below 1, such as 0.5"))?,
    ))
}

fn contests(variations: &[Settings], tuned_keys: &[String]) -> Vec<Vec<usize>> {
    let (mut contests, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (number, variation) in variations.iter().enumerate() {
        let mut fixed: Vec<String> =
            variation.keys().filter(|key| !tuned_keys.contains(key)).cloned().collect();
        fixed.sort();
        let place = *places.entry(label(variation, &fixed)).or_insert(contests.len());
        contests.resize_with(contests.len().max(place + 1), Vec::new);
        contests[place].push(number);
    }
    contests
}

impl Experiment {
    /// The most runs that follow the tuning. The number is known before the winners are.
    pub fn confirming_runs(&self) -> usize {
        self.confirm
            .as_ref()
            .map_or(0, |confirm| confirm.contests.len() * confirm.variations.len() * confirm.seeds.len())
    }

    pub(super) fn tuning_metric(&self, tuned: &[Configuration]) -> Result<Column> {
        self.deciding_metric(
            "confirm.metric",
            self.confirm.as_ref().and_then(|confirm| confirm.metric.as_deref()),
            tuned,
        )
    }

    /// The metric that `key` names, or the default, which all these configurations must end with.
    pub(super) fn deciding_metric(
        &self,
        key: &str,
        name: Option<&str>,
        configurations: &[Configuration],
    ) -> Result<Column> {
        let strengths = Column::planned(&configurations.iter().map(|each| &each.config).collect::<Vec<_>>());
        let unusable =
            |cause: &dyn std::fmt::Display| self.blame(Invalid::new(key, format!("cannot be used: {cause}")));
        if strengths.is_empty() {
            return Err(unusable(&"the runs end with no games against an opponent that they share"));
        }
        Column::choose(name, &strengths).map_err(|cause| unusable(&cause))
    }
}

fn as_list(value: Value) -> Value {
    if value.is_array() { value } else { Value::Array(vec![value]) }
}
