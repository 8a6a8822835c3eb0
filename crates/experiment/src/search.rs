//! `[search]`: settings drawn at random from ranges.

use serde::Deserialize;
use tdlab_core::error::{Invalid, within};
use tdlab_core::random::{Purpose, Stream};
use toml::Value;

use super::keys::{hint_if_top_level, is_count, whole_numbers};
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
            return Err(Invalid::new(
                key,
                format!("is searched, so it {example}{}", hint_if_top_level(key)),
            ));
        }
        if let Some(Value::String(scale)) = value.get_mut("scale") {
            *scale = scale.trim().to_lowercase();
        }
        let range: Self = value
            .try_into()
            .map_err(|e| Invalid::new(key, format!("{example}: {}", e.message())))?;
        if !(range.min < range.max && (range.max - range.min).is_finite()) {
            return Err(Invalid::new(
                key,
                "needs a finite range with `min` below `max`",
            ));
        }
        if range.scale == Scale::Log && range.min <= 0.0 {
            return Err(Invalid::new(
                key,
                "has a log range, so its `min` must be above 0",
            ));
        }
        if is_count(key) && (range.min.fract() != 0.0 || range.max.fract() != 0.0) {
            return Err(Invalid::new(
                key,
                "is a whole number, so its `min` and `max` must be too",
            ));
        }
        Ok(range)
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
        let common_digits = (self.max.abs() / (self.max - self.min)).log10() as usize;
        let text = format!(
            "{:.*e}",
            3 + common_digits,
            self.towards(self.max, fraction)
        );
        text.parse::<f64>()
            .expect("a number reads back")
            .clamp(self.min, self.max)
    }
}

/// Each key of each sample has a stream of its own. So more samples, or another key, leave the rest
/// as they were.
pub fn search_axis(mut entries: Settings) -> Result<Axis, Invalid> {
    let mut count = |key: &str| {
        let given = entries
            .remove(key)
            .map(|value| whole_numbers(value).try_into::<u64>())
            .transpose();
        given.map_err(|_| Invalid::new(&format!("search.{key}"), "must be a whole number"))
    };
    let (samples, seed) = (count("samples")?, count("seed")?.unwrap_or(1));
    let samples = samples.ok_or_else(|| {
        Invalid::new(
            "search",
            "needs `samples`, the number of configurations to draw",
        )
    })?;
    within("search.samples", samples, 1..=MAX_RUNS as u64)?;
    if entries.is_empty() {
        return Err(Invalid::new("search", "needs a range for at least one key"));
    }
    let mut axis = vec![Settings::new(); samples as usize];
    for (key, range) in entries {
        let range = Range::read(&key, range)?;
        let is_count = is_count(&key);
        let seed_of_key =
            Stream::derive_seed(seed, Purpose::Search, crc32c::crc32c(key.as_bytes()).into());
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
    use super::*;

    fn draws(key: &str, range: &str) -> Vec<Value> {
        let entries = format!("samples = 10_000\n'{key}' = {range}")
            .parse()
            .unwrap();
        search_axis(entries)
            .unwrap()
            .into_iter()
            .map(|sample| sample[key].clone())
            .collect()
    }

    /// Each of `values` holds its share of the draws, to within four standard deviations.
    #[track_caller]
    fn assert_even(draws: Vec<i64>, values: std::ops::RangeInclusive<i64>) {
        assert!(draws.iter().all(|draw| values.contains(draw)));
        let expected = draws.len() as f64 / values.clone().count() as f64;
        for value in values {
            let count = draws.iter().filter(|&&draw| draw == value).count();
            assert!(
                (count as f64 - expected).abs() < 4.0 * expected.sqrt(),
                "{value} came {count} times"
            );
        }
    }

    #[test]
    fn the_ends_of_a_range_of_whole_numbers_are_as_likely_as_the_rest() {
        let widths = draws("network.hidden", "{ min = 3, max = 6 }");
        assert_even(
            widths
                .iter()
                .map(|width| width.as_integer().unwrap())
                .collect(),
            3..=6,
        );
    }

    #[test]
    fn on_a_log_scale_each_doubling_is_as_likely_as_the_next() {
        let batches = draws("learner.batch", "{ min = 1, max = 15, scale = 'LOG' }");
        assert_even(
            batches
                .iter()
                .map(|batch| batch.as_integer().unwrap().ilog2().into())
                .collect(),
            0..=3,
        );
    }

    #[test]
    fn a_narrow_range_is_not_rounded_to_its_ends() {
        let discounts = draws("learner.discount", "{ min = 0.9999, max = 1 }");
        let quarter =
            |discount: &Value| ((discount.as_float().unwrap() - 0.9999) * 40_000.0) as i64;
        assert_even(
            discounts
                .iter()
                .map(|discount| quarter(discount).min(3))
                .collect(),
            0..=3,
        );
    }
}
