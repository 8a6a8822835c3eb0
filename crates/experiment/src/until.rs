//! `[until]`: add seeds in rounds, and stop once every comparison is settled.

use serde::{Deserialize, Serialize};
use tdlab_core::Result;
use tdlab_core::error::Invalid;
use toml::Value;

use super::keys::whole_numbers;
use super::plan::Configuration;
use super::settings::Settings;
use super::{Column, Experiment};

pub(super) const DEFAULT_ROUND: i64 = 3;
/// With fewer seeds than this there is no interval to look at.
const FEWEST_SEEDS: usize = 2;

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Until {
    /// Seeds added between two looks.
    pub round: usize,
    /// A difference that is surely smaller than this is settled too.
    pub margin: Option<f64>,
    pub metric: Option<String>,
}

impl Until {
    pub(super) fn read(mut entries: Settings) -> Result<Option<Self>, Invalid> {
        if entries.is_empty() {
            return Ok(None);
        }
        let round = whole_numbers(entries.remove("round").unwrap_or(DEFAULT_ROUND.into()))
            .try_into()
            .ok();
        let round = round.filter(|&round| round > 0).ok_or_else(|| {
            Invalid::new("until.round", "must be a whole number of seeds, from 1")
        })?;
        let margin = entries.remove("margin").map(|margin| {
            let margin = margin
                .try_into()
                .ok()
                .filter(|margin: &f64| margin.is_finite() && *margin > 0.0);
            margin.ok_or_else(|| {
                Invalid::new("until.margin", "must be a difference above 0, such as 0.01")
            })
        });
        let metric = entries.remove("metric").map(Value::try_into).transpose();
        let metric = metric
            .map_err(|_| Invalid::new("until.metric", "must be a metric's name in quotes"))?;
        Ok(Some(Self {
            round,
            margin: margin.transpose()?,
            metric,
        }))
    }

    /// The numbers of seeds at which the scores are looked at. The last is `most`.
    pub(super) fn looks(&self, most: usize) -> Vec<usize> {
        (self.round..most)
            .step_by(self.round)
            .filter(|&seeds| seeds >= FEWEST_SEEDS)
            .chain([most])
            .collect()
    }
}

impl Experiment {
    /// The seeds that claims rest on, in the order in which they are used.
    pub(super) fn final_seeds(&self) -> &[u64] {
        self.confirm
            .as_ref()
            .map_or(&self.seeds, |confirm| &confirm.seeds)
    }

    pub(super) fn stopping_metric(&self, finalists: &[Configuration]) -> Result<Column> {
        self.deciding_metric(
            "until.metric",
            self.until
                .as_ref()
                .and_then(|until| until.metric.as_deref()),
            finalists,
        )
    }

    pub(super) fn check_until(&self, finalists: &[Configuration]) -> Result<()> {
        let Some(until) = &self.until else {
            return Ok(());
        };
        let refuse = |key, problem: &str| Err(self.blame(Invalid::new(key, problem)));
        if finalists.len() < 2 {
            return refuse("until", "needs two or more configurations to compare");
        }
        if self.final_seeds().len() < FEWEST_SEEDS {
            let key = if self.confirm.is_some() {
                "confirm.seeds"
            } else {
                "seeds"
            };
            return refuse(
                "until",
                &format!("draws on `{key}`, which must be the most that it may use, such as 20"),
            );
        }
        let metric = self.stopping_metric(finalists)?;
        if until
            .margin
            .is_some_and(|margin| margin >= metric.bounds(&self.game).width())
        {
            return refuse(
                "until.margin",
                &format!(
                    "is more than {} can differ by; write one percent as 0.01",
                    metric.name
                ),
            );
        }
        Ok(())
    }
}
