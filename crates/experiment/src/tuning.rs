//! `[confirm]`: pick the best settings on some seeds, then run them on fresh ones.

use std::collections::HashMap;

use tdlab_core::Result;
use tdlab_core::error::Invalid;
use toml::Value;

use super::keys::{check_key, whole_numbers};
use super::plan::Configuration;
use super::settings::{Settings, by_values, differing_keys, label, plain};
use super::sweep::{Axis, read_seeds};
use super::{Column, Config, Experiment, sweep};

const DEFAULT_KEEP: f64 = 1.0 / 3.0;
const MAX_RUNGS: usize = 20;
/// Means that are closer than this differ only by the rounding of their sums.
const ROUNDING: f64 = 1e-12;
const MOST_TIED_NAMED: usize = 6;
/// Keys that can go no lower than 0 and no higher than 1, so that nothing lies beyond those edges
/// of a grid.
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
    /// Successive halving: after these games, only the best share `keep` of each contest carries
    /// on.
    pub rungs: Vec<u64>,
    keep: f64,
    /// The numbers of the sweep's configurations, grouped by the settings that are not tuned. Each
    /// has one winner.
    pub contests: Vec<Vec<usize>>,
}

/// What a step of the tuning has decided, as numbers of the sweep's configurations.
pub(super) struct Choice {
    /// The best of each contest, in order.
    pub survivors: Vec<usize>,
    pub ties: Vec<Tie>,
}

/// Settings with the same score, of which only some could carry on.
pub(super) struct Tie {
    /// Smaller values come first.
    pub members: Vec<usize>,
    /// How many of the first were kept.
    kept: usize,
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
            entries
                .remove(key)
                .ok_or_else(|| Invalid::new("confirm", format!("needs `{key}`")))
        };
        let seeds = read_seeds("confirm.seeds", required("seeds")?)?;
        if let Some(seed) = seeds.iter().find(|seed| tuning_seeds.contains(seed)) {
            return Err(Invalid::new(
                "confirm.seeds",
                format!(
                    "must be fresh, but {seed} is also a tuning seed; list others, such as [101, 102, 103]"
                ),
            ));
        }
        let tune: Vec<String> = (as_list(required("tune")?)
            .try_into()
            .ok()
            .filter(|keys: &Vec<String>| !keys.is_empty()))
        .ok_or_else(|| {
            Invalid::new(
                "confirm.tune",
                "must list keys, such as [\"learner.alpha\"]",
            )
        })?;
        for key in &tune {
            check_key(key, &[])?;
            if !tuned.iter().any(|variation| variation.contains_key(key)) {
                return Err(Invalid::new(
                    "confirm.tune",
                    format!("names `{key}`, which nothing varies"),
                ));
            }
        }
        let metric = entries.remove("metric").map(Value::try_into).transpose();
        let metric = metric
            .map_err(|_| Invalid::new("confirm.metric", "must be a metric's name in quotes"))?;
        let (rungs, keep) = read_halving(entries.remove("rungs"), entries.remove("keep"))?;
        if !rungs.is_empty() && tune.iter().any(|key| key == "games") {
            let problem =
                "cannot choose among values of `games`, which are all the same run up to a rung";
            return Err(Invalid::new("confirm.rungs", problem));
        }
        check_overrides(&set, axes, tuned)?;
        let contests = contests(tuned, &tune);
        let (tuned_keys, others): (Vec<String>, Vec<String>) =
            differing_keys(&tuned.iter().collect::<Vec<_>>())
                .into_iter()
                .partition(|key| tune.contains(key));
        if !tuned_keys.is_empty() && contests.len() == tuned.len() {
            let problem = format!(
                "has nothing to choose among, since no two settings differ only in the keys that it names; \
                 give those more values, or tune `{}` too",
                others.join("` and `")
            );
            return Err(Invalid::new("confirm.tune", problem));
        }
        Ok(Some(Self {
            tune,
            metric,
            seeds,
            set,
            variations: sweep::combine(axes)?,
            rungs,
            keep,
            contests,
        }))
    }

    /// How many settings of a contest among so many are left after each rung, and then at the end:
    /// one.
    pub fn survivors(&self, entrants: usize) -> Vec<usize> {
        // A share such as 0.1 of 30 must not be rounded up for its last bit.
        let after_rung =
            |&left: &usize| Some(((left as f64 * self.keep - 1e-9).ceil() as usize).max(1));
        std::iter::successors(Some(entrants), after_rung)
            .skip(1)
            .take(self.rungs.len())
            .chain([1])
            .collect()
    }

    /// The rungs, each at the end of a batch.
    pub fn rungs_for(&self, config: &Config) -> Result<Vec<u64>, Invalid> {
        if let Some(key) = config
            .learner
            .scheduled_key()
            .filter(|_| !self.rungs.is_empty())
        {
            let problem = format!(
                "cannot judge a run part of the way through the schedule that `{key}` sets: that is unfair to it. \
                 Set `learner.schedule = \"constant\"`, and `learner.average = 0.1` to read the runs at any time"
            );
            return Err(Invalid::new("confirm.rungs", problem));
        }
        let warmup = config.learner.warmup;
        if let Some(first) = self.rungs.first().filter(|&&first| first < warmup) {
            let problem = format!(
                "would judge a run after {first} games, before its `learner.warmup` of {warmup} is over"
            );
            return Err(Invalid::new("confirm.rungs", problem));
        }
        let rungs: Vec<u64> = self
            .rungs
            .iter()
            .map(|rung| rung.next_multiple_of(config.learner.batch as u64))
            .collect();
        if rungs.last().is_some_and(|&last| last >= config.games) {
            let problem = format!(
                "must all come before a run's last batch, and `games` is {}",
                config.games
            );
            return Err(Invalid::new("confirm.rungs", problem));
        }
        Ok(rungs)
    }

    /// What a winner is run with on the fresh seeds.
    pub fn reruns(&self, winner: &Settings) -> impl Iterator<Item = Settings> {
        self.variations
            .iter()
            .map(|more| winner.clone().into_iter().chain(more.clone()).collect())
    }

    /// Configurations like those that will be confirmed, for the checks that come before the
    /// winners are known.
    pub fn possible_finalists(&self, variations: &[Settings]) -> Vec<Settings> {
        self.contests
            .iter()
            .flat_map(|members| self.reruns(&variations[members[0]]))
            .collect()
    }

    /// Chooses after the tuning step `step`. `strengths` has the settings that are still in and
    /// have not diverged, and more is better. It is an error if a contest has none; that gives its
    /// first member.
    pub fn choose(
        &self,
        step: usize,
        variations: &[Settings],
        strengths: &HashMap<usize, f64>,
    ) -> Result<Choice, usize> {
        let mut choice = Choice {
            survivors: Vec::new(),
            ties: Vec::new(),
        };
        for members in &self.contests {
            let mut ranked: Vec<usize> = members
                .iter()
                .copied()
                .filter(|member| strengths.contains_key(member))
                .collect();
            if ranked.is_empty() {
                return Err(members[0]);
            }
            ranked.sort_by(|a, b| strengths[b].total_cmp(&strengths[a]));
            let places = self.survivors(members.len())[step].min(ranked.len());

            // Those that score the same as the last to get a place share the places that the better
            // ones leave.
            let cut = strengths[&ranked[places - 1]];
            let is_tied =
                |member: &usize| (strengths[member] - cut).abs() <= ROUNDING * (1.0 + cut.abs());
            let mut tied: Vec<usize> = ranked.iter().copied().filter(is_tied).collect();
            tied.sort_by(|&a, &b| by_values(&variations[a], &variations[b]));
            ranked.truncate(places);
            ranked.retain(|member| !is_tied(member));
            let kept = places - ranked.len();
            ranked.extend(&tied[..kept]);
            if tied.len() > kept {
                choice.ties.push(Tie {
                    members: tied,
                    kept,
                });
            }
            ranked.sort_unstable();
            choice.survivors.extend(ranked);
        }
        Ok(choice)
    }

    /// Says which settings tied after the tuning step `step`. `score` is theirs, with the metric's
    /// name.
    pub fn tie_warning(
        &self,
        step: usize,
        variations: &[Settings],
        tie: &Tie,
        score: &str,
    ) -> String {
        let names = |members: &[usize]| {
            let named = members
                .iter()
                .take(MOST_TIED_NAMED)
                .map(|&member| whole_label(&variations[member]));
            let unnamed = members.len().saturating_sub(MOST_TIED_NAMED);
            named
                .chain((unnamed > 0).then(|| format!("and {unnamed} more")))
                .collect::<Vec<_>>()
                .join("; ")
        };
        let when = self
            .rungs
            .get(step)
            .map_or("At its end".into(), |games| format!("After {games} games"));
        let (kept, dropped) = tie.members.split_at(tie.kept);
        format!(
            "{when}, tuning found {} settings tied at {score}. It kept the smallest values ({}) over the others ({}). \
             More seeds, more `evaluation.final_games` or a stronger opponent may tell them apart.",
            tie.members.len(),
            names(kept),
            names(dropped)
        )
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
                let is_highest = tried().all(|value| value <= best)
                    && !(best == 1.0 && SHARES.contains(&key.as_str()));
                if is_lowest || is_highest {
                    warnings.push(format!(
                        "Tuning picked {}, whose `{key}` is at the edge of the values tried, so a better one may lie \
                         beyond. Extend the grid, and run the experiment again.",
                        whole_label(settings)
                    ));
                }
            }
        }
        warnings
    }
}

fn whole_label(settings: &Settings) -> String {
    label(settings, &settings.keys().cloned().collect::<Vec<_>>())
}

/// Refuses a key of `confirm.set` or `confirm.sweep` that would undo another, or be undone by one.
fn check_overrides(set: &Settings, axes: &[Axis], tuned: &[Settings]) -> Result<(), Invalid> {
    let swept: Vec<&String> = axes.iter().flat_map(|axis| axis[0].keys()).collect();
    let of_set = set.keys().map(|key| ("confirm.set", key));
    for (table, key) in of_set.chain(swept.iter().map(|&key| ("confirm.sweep", key))) {
        let problem = if tuned.iter().any(|variation| variation.contains_key(key)) {
            "is also varied by the tuning, whose winners keep their own values; set it in only one of the two"
        } else if set.contains_key(key) && swept.contains(&key) {
            "is in both `confirm.set` and `confirm.sweep`; leave one of them out"
        } else if key == "game" {
            "cannot be set, since the game belongs to the whole experiment"
        } else {
            continue;
        };
        return Err(Invalid::new(&format!("{table}.{key}"), problem));
    }
    Ok(())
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
    let rungs = whole_numbers(as_list(rungs))
        .try_into()
        .ok()
        .filter(rises)
        .ok_or_else(|| {
            Invalid::new(
                "confirm.rungs",
                format!(
                    "must list up to {MAX_RUNGS} rising numbers of games, such as [10_000, 30_000]"
                ),
            )
        })?;
    let keep = keep
        .map_or(Some(DEFAULT_KEEP), |keep| keep.as_float())
        .filter(|&keep| keep > 0.0 && keep < 1.0);
    Ok((
        rungs,
        keep.ok_or_else(|| {
            Invalid::new(
                "confirm.keep",
                "must be a share above 0 and below 1, such as 0.5",
            )
        })?,
    ))
}

pub(super) fn contests(variations: &[Settings], tuned_keys: &[String]) -> Vec<Vec<usize>> {
    let (mut contests, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (number, variation) in variations.iter().enumerate() {
        let mut fixed: Vec<String> = variation
            .keys()
            .filter(|key| !tuned_keys.contains(key))
            .cloned()
            .collect();
        fixed.sort();
        let place = *places
            .entry(label(variation, &fixed))
            .or_insert(contests.len());
        contests.resize_with(contests.len().max(place + 1), Vec::new);
        contests[place].push(number);
    }
    contests
}

impl Experiment {
    /// The most runs that follow the tuning. The number is known before the winners are.
    pub fn confirming_runs(&self) -> usize {
        self.confirm.as_ref().map_or(0, |confirm| {
            confirm.contests.len() * confirm.variations.len() * confirm.seeds.len()
        })
    }

    pub(super) fn tuning_metric(&self, tuned: &[Configuration]) -> Result<Column> {
        self.deciding_metric(
            "confirm.metric",
            self.confirm
                .as_ref()
                .and_then(|confirm| confirm.metric.as_deref()),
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
        let strengths = Column::planned(
            &configurations
                .iter()
                .map(|each| &each.config)
                .collect::<Vec<_>>(),
        );
        let unusable = |cause: &dyn std::fmt::Display| {
            self.blame(Invalid::new(key, format!("cannot be used: {cause}")))
        };
        if strengths.is_empty() {
            return Err(unusable(
                &"the runs end with no games against an opponent that they share",
            ));
        }
        Column::choose(name, &strengths).map_err(|cause| unusable(&cause))
    }
}

fn as_list(value: Value) -> Value {
    if value.is_array() {
        value
    } else {
        Value::Array(vec![value])
    }
}
