//! `[search]`: settings drawn at random from ranges.

use serde::Deserialize;
use tdlab_core::error::{Invalid, within};
use tdlab_core::random::{Purpose, Stream};
use toml::Value;

use super::keys::{as_count, hint_if_top_level, is_count};
use super::settings::Settings;
use super::sweep::{Axis, MAX_RUNS, check_swept_key};

#[derive(Deserialize, Default, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Scale {
    #[default]
    Linear,
    Log,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    min: f64,
    max: f64,
    #[serde(default)]
    scale: Scale,
}

impl Range {
    fn read(key: &str, mut value: Value) -> Result<Self, Invalid> {
        check_swept_key(key)?;
        let example = "needs a range such as { min = 0.01, max = 1, scale = \"log\" }";
        if !value.is_table() {
            let problem = format!("is searched, so it {example}{}", hint_if_top_level(key));
            return Err(Invalid::new(key, problem));
        }
        if let Some(Value::String(scale)) = value.get_mut("scale") {
            *scale = scale.trim().to_lowercase();
        }
        let range = Self::deserialize(value)
            .map_err(|cause| Invalid::new(key, format!("{example}: {}", cause.message())))?;
        let problem = if !(range.min < range.max && (range.max - range.min).is_finite()) {
            "needs a finite range with `min` below `max`"
        } else if range.scale == Scale::Log && range.min <= 0.0 {
            "has a log range, so its `min` must be above 0"
        } else if is_count(key) && (range.min.fract() != 0.0 || range.max.fract() != 0.0) {
            "is a whole number, so its `min` and `max` must be too"
        } else {
            return Ok(range);
        };
        Err(Invalid::new(key, problem))
    }

    /// The number that lies `fraction` of the way from `min` to `end`.
    fn towards(&self, end: f64, fraction: f64) -> f64 {
        match self.scale {
            Scale::Linear => self.min + fraction * (end - self.min),
            Scale::Log => self.min * (end / self.min).powf(fraction),
        }
    }

    /// Each whole number has the stretch from itself to the next, `max` too.
    fn whole_number(&self, fraction: f64) -> i64 {
        self.towards(self.max + 1.0, fraction).floor().min(self.max) as i64
    }

    /// Four digits keep folder names short, and the same on every platform. A narrow range, such as
    /// 0.999 to 0.9999, gets as many more as its ends have in common.
    fn real_number(&self, fraction: f64) -> f64 {
        let decimals = 3 + (self.max.abs() / (self.max - self.min)).log10() as usize;
        let text = format!("{:.decimals$e}", self.towards(self.max, fraction));
        let rounded: f64 = text.parse().expect("a number reads back");
        rounded.clamp(self.min, self.max)
    }
}

/// Each key of each sample has a stream of its own. So more samples, or another key, leave the rest
/// as they were.
pub fn search_axis(mut entries: Settings) -> Result<Axis, Invalid> {
    let mut count = |key: &str| {
        let not_whole = || Invalid::new(&format!("search.{key}"), "must be a whole number");
        let read = |value| as_count(value).ok_or_else(not_whole);
        entries.remove(key).map(read).transpose()
    };
    let (samples, seed) = (count("samples")?, count("seed")?.unwrap_or(1));
    let Some(samples) = samples else {
        let problem = "needs `samples`, the number of configurations to draw";
        return Err(Invalid::new("search", problem));
    };
    within("search.samples", samples, 1..=MAX_RUNS as u64)?;
    if entries.is_empty() {
        return Err(Invalid::new("search", "needs a range for at least one key"));
    }
    let mut axis = vec![Settings::new(); samples as usize];
    for (key, range) in entries {
        let range = Range::read(&key, range)?;
        let is_count = is_count(&key);
        let checksum = crc32c::crc32c(key.as_bytes());
        let seed_of_key = Stream::derive_seed(seed, Purpose::Search, checksum.into());
        for (number, sample) in (0..).zip(&mut axis) {
            let fraction = Stream::new(seed_of_key, Purpose::Search, number).fraction();
            let value = if is_count {
                range.whole_number(fraction).into()
            } else {
                range.real_number(fraction).into()
            };
            sample.insert(key.clone(), value);
        }
    }
    Ok(axis)
}

#[cfg(test)]
mod tests {
    use std::ops::RangeInclusive;

    use super::*;

    /// Each of `bins` holds its share of the draws, to within four standard deviations.
    #[track_caller]
    fn assert_even(key: &str, range: &str, bins: RangeInclusive<i64>, bin_of: fn(&Value) -> i64) {
        let text = format!("samples = 10_000\n'{key}' = {range}");
        let axis = search_axis(text.parse().unwrap()).unwrap();
        let draws: Vec<i64> = axis.iter().map(|sample| bin_of(&sample[key])).collect();
        assert!(draws.iter().all(|draw| bins.contains(draw)));
        let expected = draws.len() as f64 / bins.clone().count() as f64;
        for bin in bins {
            let count = draws.iter().filter(|&&draw| draw == bin).count();
            let excess = (count as f64 - expected).abs();
            assert!(excess < 4.0 * expected.sqrt(), "{bin} came {count} times");
        }
    }

    #[test]
    fn the_ends_of_a_range_of_whole_numbers_are_as_likely_as_the_rest() {
        let width = |width: &Value| width.as_integer().unwrap();
        assert_even("network.hidden", "{ min = 3, max = 6 }", 3..=6, width);
    }

    #[test]
    fn on_a_log_scale_each_doubling_is_as_likely_as_the_next() {
        let range = "{ min = 1, max = 15, scale = 'LOG' }";
        let doublings = |batch: &Value| batch.as_integer().unwrap().ilog2().into();
        assert_even("learner.batch", range, 0..=3, doublings);
    }

    #[test]
    fn a_narrow_range_is_not_rounded_to_its_ends() {
        let range = "{ min = 0.9999, max = 1 }";
        assert_even("learner.discount", range, 0..=3, |discount| {
            (((discount.as_float().unwrap() - 0.9999) * 40_000.0) as i64).min(3)
        });
    }
}
