//! `[until]`: add seeds in rounds, and stop once every comparison is settled.

use serde::{Deserialize, Serialize};
use tdlab_core::error::Invalid;
use toml::Value;

use super::keys::{as_count, read_metric};
use super::settings::Settings;

pub const DEFAULT_ROUND: i64 = 3;
/// With fewer seeds than this there is no interval to look at.
pub const FEWEST_SEEDS: usize = 2;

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
        let round = entries.remove("round").unwrap_or(DEFAULT_ROUND.into());
        let Some(round @ 1..) = as_count(round) else {
            let problem = "must be a whole number of seeds, from 1";
            return Err(Invalid::new("until.round", problem));
        };
        let margin = match entries.remove("margin") {
            None => None,
            Some(Value::Integer(margin @ 1..)) => Some(margin as f64),
            Some(Value::Float(margin)) if margin.is_finite() && margin > 0.0 => Some(margin),
            Some(_) => {
                let problem = "must be a difference above 0, such as 0.01";
                return Err(Invalid::new("until.margin", problem));
            }
        };
        Ok(Some(Self {
            round: round as usize,
            margin,
            metric: read_metric("until", &entries)?,
        }))
    }

    /// The numbers of seeds at which the scores are looked at. The last is `most`.
    pub(crate) fn looks(&self, most: usize) -> Vec<usize> {
        let mut looks: Vec<usize> = (self.round..most).step_by(self.round).collect();
        looks.retain(|&seeds| seeds >= FEWEST_SEEDS);
        looks.push(most);
        looks
    }
}
