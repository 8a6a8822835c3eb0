//! The three ways to vary settings: a grid, listed variants and random search. They multiply together.

use std::collections::HashSet;

use serde::Deserialize;
use toml::{Table, Value};

use super::keys::{OPTION_TABLES, check_key, is_count, tidy, whole_numbers};
use super::settings::{Settings, flatten, take_table};
use crate::error::{Invalid, within};
use crate::random::{Purpose, Stream};

/// The most runs in an experiment.
pub const MAX_RUNS: usize = 10_000;

/// Alternatives, of which each configuration takes one.
pub type Axis = Vec<Settings>;

fn check_swept_key(key: &str) -> Result<(), Invalid> {
    if ["name", "game", "seeds"].contains(&key) || key.starts_with("output.") {
        return Err(Invalid::new(key, "belongs to the whole experiment and cannot be swept"));
    }
    check_key(key, &[])
}

/// The axes of a `[sweep]` table.
pub fn grid(entries: Settings) -> Result<Vec<Axis>, Invalid> {
    entries.into_iter().map(|(key, values)| grid_axis(&key, values)).collect()
}

fn grid_axis(key: &str, values: Value) -> Result<Axis, Invalid> {
    check_swept_key(key)?;
    match values {
        Value::Array(values) if !values.is_empty() => Ok(values
            .into_iter()
            .map(|value| Settings::from_iter([(key.into(), tidy(key, value))]))
            .collect()),
        _ => Err(Invalid::new(key, "is swept, so it needs a list of values, such as [80, 160]")),
    }
}

/// `[[variants]]`, each of which may have a `sweep` table of its own.
pub fn variants_axis(variants: Value) -> Result<Axis, Invalid> {
    let variants: Option<Vec<Table>> = variants.try_into().ok().filter(|list: &Vec<Table>| !list.is_empty());
    let variants =
        variants.ok_or_else(|| Invalid::new("variants", "must be one or more [[variants]] tables"))?;
    let mut axis = Axis::new();
    for variant in variants {
        let mut fixed: Settings = flatten(variant, &|_| false).into_iter().collect();
        let swept = grid(take_table(&mut fixed, "sweep."))?;
        let fixed = grid(fixed.into_iter().map(|(key, value)| (key, vec![value].into())).collect())?;
        axis.extend(combine(&[fixed, swept].concat())?);
        check_size(axis.len() as f64)?;
    }
    Ok(axis)
}

fn check_size(configurations: f64) -> Result<(), Invalid> {
    if configurations > MAX_RUNS as f64 {
        return Err(Invalid::new("sweep", format!("makes more than the limit of {MAX_RUNS} runs")));
    }
    Ok(())
}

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
    fn read(key: &str, value: Value) -> Result<Self, Invalid> {
        let example = "needs a range such as { min = 0.01, max = 1, scale = \"log\" }";
        let range: Self =
            value.try_into().map_err(|e| Invalid::new(key, format!("{example}: {}", e.message())))?;
        if !(range.min < range.max && (range.max - range.min).is_finite()) {
            return Err(Invalid::new(key, "needs a finite range with `min` below `max`"));
        }
        if range.scale == Scale::Log && range.min <= 0.0 {
            return Err(Invalid::new(key, "has a log range, so its `min` must be above 0"));
        }
        Ok(range)
    }

    fn sample(&self, key: &str, fraction: f64) -> Value {
        let value = match self.scale {
            Scale::Linear => self.min + fraction * (self.max - self.min),
            Scale::Log => self.min * (self.max / self.min).powf(fraction),
        };
        if is_count(key) {
            return Value::Integer(value.round() as i64);
        }
        // Four digits keep folder names short, and the same on every platform.
        let rounded: f64 = format!("{value:.3e}").parse().expect("a number reads back");
        Value::Float(rounded.clamp(self.min, self.max))
    }
}

/// `[search]`. Each sample has a stream of its own, so asking for more leaves the earlier ones as they were.
pub fn search_axis(mut entries: Settings) -> Result<Axis, Invalid> {
    let mut count = |key: &str| {
        let given = entries.remove(key).map(|value| whole_numbers(value).try_into::<u64>()).transpose();
        given.map_err(|_| Invalid::new(&format!("search.{key}"), "must be a whole number"))
    };
    let (samples, seed) = (count("samples")?, count("seed")?.unwrap_or(1));
    let samples = samples
        .ok_or_else(|| Invalid::new("search", "needs `samples`, the number of configurations to draw"))?;
    within("search.samples", samples, 1..=MAX_RUNS as u64)?;
    let read = |(key, value): (String, Value)| {
        Ok((check_swept_key(&key).and_then(|()| Range::read(&key, value))?, key))
    };
    let mut ranges: Vec<(Range, String)> = entries.into_iter().map(read).collect::<Result<_, Invalid>>()?;
    if ranges.is_empty() {
        return Err(Invalid::new("search", "needs a range for at least one key"));
    }
    ranges.sort_by(|a, b| a.1.cmp(&b.1));
    let draw = |number| {
        let mut stream = Stream::new(seed, Purpose::Search, number);
        ranges.iter().map(|(range, key)| (key.clone(), range.sample(key, stream.fraction()))).collect()
    };
    Ok((0..samples).map(draw).collect())
}

/// Every way to take one alternative from each axis. Repeats are dropped.
pub fn combine(axes: &[Axis]) -> Result<Vec<Settings>, Invalid> {
    check_size(axes.iter().map(|axis| axis.len() as f64).product())?;
    let mut combinations = vec![Settings::new()];
    for axis in axes {
        let is_taken = |key: &&String| combinations.iter().any(|earlier| earlier.contains_key(*key));
        if let Some(key) = axis.iter().flat_map(Settings::keys).find(is_taken) {
            return Err(Invalid::new(
                key,
                "is varied in more than one of [sweep], [[variants]] and [search]",
            ));
        }
        let mut seen = HashSet::new();
        let distinct: Vec<_> = axis.iter().filter(|settings| seen.insert(settings.to_string())).collect();
        let extend = |earlier: &Settings| {
            distinct
                .iter()
                .map(|&more| earlier.clone().into_iter().chain(more.clone()).collect())
                .collect::<Vec<_>>()
        };
        combinations = combinations.iter().flat_map(extend).collect();
    }
    Ok(combinations)
}

/// Flat keys, except that each of `[search]`'s ranges stays one value.
pub fn flatten_but_ranges(table: Table) -> Vec<(String, Value)> {
    let is_range = |table: &Table| table.contains_key("min") || table.contains_key("max");
    let mut entries = Vec::new();
    for (key, value) in flatten(table, &is_range) {
        match value {
            // An option may be called `min` or `max` too.
            Value::Table(options)
                if !options.is_empty() && OPTION_TABLES.iter().any(|table| key.ends_with(table)) =>
            {
                entries.extend(options.into_iter().map(|(name, value)| (format!("{key}.{name}"), value)));
            }
            value => entries.push((key, value)),
        }
    }
    entries
}

/// A list, or a count that stands for the seeds from 1.
pub fn read_seeds(key: &str, value: Value) -> Result<Vec<u64>, Invalid> {
    let seeds: Option<Vec<u64>> = match whole_numbers(value) {
        Value::Integer(count) => (count <= MAX_RUNS as i64).then(|| (1..=count.max(0) as u64).collect()),
        list => list.try_into().ok(),
    };
    let seeds = seeds.filter(|seeds| (1..=MAX_RUNS).contains(&seeds.len())).ok_or_else(|| {
        Invalid::new(
            key,
            format!("must be a count from 1 to {MAX_RUNS}, or a list of so many seeds, such as [1, 2, 3]"),
        )
    })?;
    let mut seen = HashSet::new();
    match seeds.iter().find(|&seed| !seen.insert(seed)) {
        Some(seed) => Err(Invalid::new(key, format!("lists {seed} twice"))),
        None => Ok(seeds),
    }
}
