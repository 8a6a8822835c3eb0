//! `[confirm]`: pick the best settings on some seeds, then run them on fresh ones.

use std::path::Path;

use toml::Value;

use super::config::check_key;
use super::settings::{Settings, label, plain};
use super::sweep::{self, Axis, read_seeds};
use super::{Config, Experiment, Metric, PlannedRun, Stage, State};
use crate::error::Invalid;
use crate::game::Playable;
use crate::stats::Sample;
use crate::{Error, Result};

/// The second stage of a tuned experiment.
#[derive(Clone)]
pub(super) struct Confirm {
    /// The keys whose best values are taken from the first stage.
    pub tune: Vec<String>,
    pub metric: Option<String>,
    pub seeds: Vec<u64>,
    /// What all the winners are run with instead, such as more games.
    pub set: Settings,
    /// Each winner is run with each of these.
    pub variations: Vec<Settings>,
}

/// The second stage, with what the user should know about how it was chosen.
pub struct Confirmation {
    pub runs: Vec<PlannedRun>,
    pub notes: Vec<String>,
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
                format!("must be fresh, but {seed} is also a tuning seed"),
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
        Ok(Some(Self { tune, metric, seeds, set, variations: sweep::combine(axes)? }))
    }

    /// The variations' numbers, grouped by the settings that are not tuned. Each group has one winner.
    fn contests(&self, variations: &[Settings]) -> Vec<Vec<usize>> {
        let mut contests: Vec<(String, Vec<usize>)> = Vec::new();
        for (number, variation) in variations.iter().enumerate() {
            let mut fixed: Vec<String> =
                variation.keys().filter(|key| !self.tune.contains(key)).cloned().collect();
            fixed.sort();
            let name = label(variation, &fixed);
            match contests.iter_mut().find(|(known, _)| *known == name) {
                Some((_, members)) => members.push(number),
                None => contests.push((name, vec![number])),
            }
        }
        contests.into_iter().map(|(_, members)| members).collect()
    }

    fn reruns(&self, winner: &Settings) -> impl Iterator<Item = Settings> {
        self.variations.iter().map(|more| winner.clone().into_iter().chain(more.clone()).collect())
    }
}

impl Experiment {
    /// How many runs follow the tuning. The number is known before the winners are.
    pub fn confirming_runs(&self) -> usize {
        let count = |confirm: &Confirm| {
            confirm.contests(&self.variations).len() * confirm.variations.len() * confirm.seeds.len()
        };
        self.confirm.as_ref().map_or(0, count)
    }

    fn second_stage(&self, confirm: &Confirm) -> Self {
        let mut stage = self.clone();
        stage.base.extend(confirm.set.clone());
        stage
    }

    fn tuning_metric(&self, confirm: &Confirm) -> Result<Metric> {
        let configs: Vec<Config> =
            self.variations.iter().map(|variation| self.config(variation)).collect::<Result<_>>()?;
        Metric::choose(confirm.metric.as_deref(), &configs.iter().collect::<Vec<_>>())
            .map_err(|cause| self.blame(Invalid::new("confirm.metric", format!("cannot be used: {cause}"))))
    }

    /// Finds now the faults that would otherwise show only after hours of tuning.
    pub(super) fn check_confirmation<G: Playable>(&self, game: &G, out: &Path) -> Result<()> {
        let Some(confirm) = &self.confirm else { return Ok(()) };
        self.tuning_metric(confirm)?;
        let stand_ins =
            confirm.contests(&self.variations).into_iter().map(|members| &self.variations[members[0]]);
        let reruns: Vec<_> = stand_ins.flat_map(|variation| confirm.reruns(variation)).collect();
        self.second_stage(confirm).runs(game, out, Stage::Final, &reruns, &[], 0).map(drop)
    }

    /// Picks the winners of `tuning`, which is this experiment's plan. A configuration with a diverged run loses.
    pub fn confirmation<G: Playable>(
        &self,
        game: &G,
        out: &Path,
        tuning: &[PlannedRun],
    ) -> Result<Confirmation> {
        let Some(confirm) = &self.confirm else {
            return Ok(Confirmation { runs: Vec::new(), notes: Vec::new() });
        };
        let metric = self.tuning_metric(confirm)?;
        let mut scores: Vec<Option<Sample>> = vec![Some(Sample::default()); self.variations.len()];
        for run in tuning {
            let score = &mut scores[run.index % self.variations.len()];
            match run
                .folder
                .read()
                .ok()
                .map(|stored| (stored.status.state, stored.metrics.last(&metric.name)))
            {
                Some((State::Finished, Some(value))) => score.iter_mut().for_each(|sample| sample.add(value)),
                Some((State::Diverged, _)) => *score = None,
                _ => {
                    return Err(Error::Failed(format!(
                        "no winner can be picked until run {} ({}) has finished",
                        run.index,
                        run.title()
                    )));
                }
            }
        }

        let (mut reruns, mut notes) = (Vec::new(), Vec::new());
        for members in confirm.contests(&self.variations) {
            let scored =
                members.iter().filter_map(|&member| Some((&self.variations[member], scores[member]?.mean())));
            let Some((winner, score)) =
                scored.max_by(|a, b| (metric.sign() * a.1).total_cmp(&(metric.sign() * b.1)))
            else {
                return Err(Error::Failed(format!(
                    "every rival of {} diverged in tuning, as it did",
                    tuning[members[0]].label
                )));
            };
            let name = label(winner, &winner.keys().cloned().collect::<Vec<_>>());
            notes.push(format!(
                "Tuning picked {name} ({} {}).",
                metric.title().to_lowercase(),
                metric.show(score)
            ));
            for key in &confirm.tune {
                let number = |settings: &Settings| plain(settings.get(key)).parse::<f64>().ok();
                let tried: Vec<f64> =
                    members.iter().filter_map(|&member| number(&self.variations[member])).collect();
                if number(winner)
                    .is_some_and(|best| tried.iter().all(|&v| v <= best) || tried.iter().all(|&v| v >= best))
                {
                    notes.push(format!(
                        "  Its `{key}` is at the edge of the values tried, so a better one may lie beyond."
                    ));
                }
            }
            reruns.extend(confirm.reruns(winner));
        }
        Ok(Confirmation {
            runs: self.second_stage(confirm).runs(
                game,
                out,
                Stage::Final,
                &reruns,
                &confirm.seeds,
                tuning.len(),
            )?,
            notes,
        })
    }
}

fn as_list(value: Value) -> Value {
    if value.is_array() { value } else { Value::Array(vec![value]) }
}
