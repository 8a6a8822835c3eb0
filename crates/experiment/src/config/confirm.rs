//! `[confirm]`: pick the best settings on some seeds, then run them on fresh ones.

use std::collections::HashMap;

use tdlab_core::error::Invalid;
use toml::Value;

use super::keys::{as_count, check_key, read_metric};
use super::run_config::Config;
use super::settings::{Settings, differing_keys, merged, whole_label};
use super::sweep::{Axis, combine, read_seeds};

const DEFAULT_KEEP: f64 = 1.0 / 3.0;
const MAX_RUNGS: usize = 20;

/// The second stage of a tuned experiment, and how the first one chooses.
#[derive(Clone, Debug)]
pub struct Confirm {
    /// The keys whose best values are taken from the first stage.
    pub tune: Vec<String>,
    pub metric: Option<String>,
    pub seeds: Vec<u64>,
    /// What all the winners are run with instead, such as more games.
    pub set: Settings,
    /// Each winner is run with each of these.
    pub variations: Vec<Settings>,
    /// Successive halving: after these games, only the best share `keep` of each contest carries
    /// on.
    pub rungs: Vec<u64>,
    keep: f64,
    /// The numbers of the sweep's configurations, grouped by the settings that are not tuned. Each
    /// has one winner.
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
        let mut required = |key: &str| {
            let missing = Invalid::new("confirm", format!("needs `{key}`"));
            entries.remove(key).ok_or(missing)
        };
        let seeds = read_seeds("confirm.seeds", required("seeds")?)?;
        if let Some(seed) = seeds.iter().find(|seed| tuning_seeds.contains(seed)) {
            let problem = format!(
                "must be fresh, but {seed} is also a tuning seed; list others, such as \
                 [101, 102, 103]"
            );
            return Err(Invalid::new("confirm.seeds", problem));
        }
        let tune = read_tune(required("tune")?, tuned)?;
        let metric = read_metric("confirm", &entries)?;
        let (rungs, keep) = read_halving(entries.remove("rungs"), entries.remove("keep"))?;
        if !rungs.is_empty() && tune.iter().any(|key| key == "games") {
            let problem =
                "cannot choose among values of `games`, which are all the same run up to a rung";
            return Err(Invalid::new("confirm.rungs", problem));
        }
        check_overrides(&set, axes, tuned)?;
        let contests = contests(tuned, &tune);
        let mut varied = differing_keys(&tuned.iter().collect::<Vec<_>>());
        if contests.len() == tuned.len() && varied.iter().any(|key| tune.contains(key)) {
            varied.retain(|key| !tune.contains(key));
            let problem = format!(
                "has nothing to choose among, since no two settings differ only in the keys that \
                 it names; give those more values, or tune `{}` too",
                varied.join("` and `")
            );
            return Err(Invalid::new("confirm.tune", problem));
        }
        Ok(Some(Self {
            tune,
            metric,
            seeds,
            set,
            variations: combine(axes)?,
            rungs,
            keep,
            contests,
        }))
    }

    /// How many of a contest's entrants are left after the tuning step `step`. After the last it is
    /// one.
    pub fn places(&self, entrants: usize, step: usize) -> usize {
        if step == self.rungs.len() {
            return 1;
        }
        let mut left = entrants;
        for _ in 0..=step {
            // A share such as 0.1 of 30 must not be rounded up for its last bit.
            left = ((left as f64 * self.keep - 1e-9).ceil() as usize).max(1);
        }
        left
    }

    /// The rungs, each at the end of a batch.
    pub fn rungs_for(&self, config: &Config) -> Result<Vec<u64>, Invalid> {
        let whole_batches = |rung: &u64| rung.next_multiple_of(config.learner.batch as u64);
        let rungs: Vec<u64> = self.rungs.iter().map(whole_batches).collect();
        let (Some(&first), Some(&last)) = (self.rungs.first(), rungs.last()) else {
            return Ok(rungs);
        };
        let (games, warmup) = (config.games, config.learner.warmup);
        let problem = if let Some(key) = config.learner.scheduled_key() {
            format!(
                "cannot judge a run part of the way through the schedule that `{key}` sets: that \
                 is unfair to it. Set `learner.schedule = \"constant\"`, and \
                 `learner.average = 0.1` to read the runs at any time"
            )
        } else if first < warmup {
            format!(
                "would judge a run after {first} games, before its `learner.warmup` of {warmup} is \
                 over"
            )
        } else if last >= games {
            format!("must all come before a run's last batch, and `games` is {games}")
        } else {
            return Ok(rungs);
        };
        Err(Invalid::new("confirm.rungs", problem))
    }

    /// What a winner is run with on the fresh seeds.
    pub fn reruns(&self, winner: &Settings) -> Vec<Settings> {
        let rerun = |more| merged(winner, more);
        self.variations.iter().map(rerun).collect()
    }

    /// Configurations like those that will be confirmed, for the checks that come before the
    /// winners are known.
    pub fn possible_finalists(&self, variations: &[Settings]) -> Vec<Settings> {
        let of_first = |members: &Vec<usize>| self.reruns(&variations[members[0]]);
        self.contests.iter().flat_map(of_first).collect()
    }
}

pub fn contests(variations: &[Settings], tuned_keys: &[String]) -> Vec<Vec<usize>> {
    let mut contests: Vec<Vec<usize>> = Vec::new();
    let mut places = HashMap::new();
    for (number, variation) in variations.iter().enumerate() {
        let mut fixed = variation.clone();
        fixed.retain(|key, _| tuned_keys.iter().all(|tuned| tuned != key));
        let place = *places.entry(whole_label(&fixed)).or_insert(contests.len());
        if place == contests.len() {
            contests.push(Vec::new());
        }
        contests[place].push(number);
    }
    contests
}

fn is_varied(key: &str, variations: &[Settings]) -> bool {
    variations.iter().any(|own| own.contains_key(key))
}

fn read_tune(value: Value, tuned: &[Settings]) -> Result<Vec<String>, Invalid> {
    let text = |key: &Value| key.as_str().map(String::from);
    let keys: Option<Vec<String>> = as_list(value).iter().map(text).collect();
    let Some(keys) = keys.filter(|keys| !keys.is_empty()) else {
        let problem = "must list keys, such as [\"learner.alpha\"]";
        return Err(Invalid::new("confirm.tune", problem));
    };
    for key in &keys {
        check_key(key, &[])?;
        if !is_varied(key, tuned) {
            let problem = format!("names `{key}`, which nothing varies");
            return Err(Invalid::new("confirm.tune", problem));
        }
    }
    Ok(keys)
}

/// Refuses a key of `confirm.set` or `confirm.sweep` that would undo another, or be undone by one.
fn check_overrides(set: &Settings, axes: &[Axis], tuned: &[Settings]) -> Result<(), Invalid> {
    let swept: Vec<&String> = axes.iter().flat_map(|axis| axis[0].keys()).collect();
    for key in set.keys().chain(swept.iter().copied()) {
        let is_set = set.contains_key(key);
        let problem = if is_varied(key, tuned) {
            "is also varied by the tuning, whose winners keep their own values; set it in only one \
             of the two"
        } else if is_set && swept.contains(&key) {
            "is in both `confirm.set` and `confirm.sweep`; leave one of them out"
        } else if key == "game" {
            "cannot be set, since the game belongs to the whole experiment"
        } else {
            continue;
        };
        let table = if is_set { "set" } else { "sweep" };
        return Err(Invalid::new(&format!("confirm.{table}.{key}"), problem));
    }
    Ok(())
}

fn read_halving(rungs: Option<Value>, keep: Option<Value>) -> Result<(Vec<u64>, f64), Invalid> {
    if rungs.is_none() && keep.is_some() {
        return Err(Invalid::new("confirm.keep", "needs `confirm.rungs`"));
    }
    let listed = rungs.map_or(Vec::new(), as_list);
    let rungs: Option<Vec<u64>> = listed.into_iter().map(as_count).collect();
    let rises = |rungs: &Vec<u64>| {
        rungs.len() <= MAX_RUNGS && !rungs.contains(&0) && rungs.is_sorted_by(|a, b| a < b)
    };
    let Some(rungs) = rungs.filter(rises) else {
        let problem = format!(
            "must list up to {MAX_RUNGS} rising numbers of games, such as [10_000, 30_000]"
        );
        return Err(Invalid::new("confirm.rungs", problem));
    };
    let problem = "must be a share above 0 and below 1, such as 0.5";
    match keep.unwrap_or(DEFAULT_KEEP.into()) {
        Value::Float(keep) if keep > 0.0 && keep < 1.0 => Ok((rungs, keep)),
        _ => Err(Invalid::new("confirm.keep", problem)),
    }
}

fn as_list(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        value => vec![value],
    }
}
