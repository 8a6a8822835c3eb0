//! Varying settings: grids and listed variants. They multiply with each other, and with a random
//! search.

use std::collections::HashSet;

use tdlab_core::error::Invalid;
use toml::{Table, Value};

use super::keys::{OPTION_TABLES, check_key, hint_if_top_level, tidy, whole_numbers};
use super::settings::{Settings, flatten, set_once, take_table};

/// The most runs in an experiment.
pub const MAX_RUNS: usize = 10_000;

/// Alternatives, of which each configuration takes one.
pub type Axis = Vec<Settings>;

pub fn check_swept_key(key: &str) -> Result<(), Invalid> {
    if ["name", "game", "seeds", "evaluation.head_to_head"].contains(&key)
        || key.starts_with("output.")
    {
        let problem = format!(
            "belongs to the whole experiment and cannot be swept{}",
            hint_if_top_level(key)
        );
        return Err(Invalid::new(key, problem));
    }
    check_key(key, &[])
}

/// The axes of a `[sweep]` table.
pub fn grid(entries: Settings) -> Result<Vec<Axis>, Invalid> {
    entries
        .into_iter()
        .map(|(key, values)| grid_axis(&key, values))
        .collect()
}

fn grid_axis(key: &str, values: Value) -> Result<Axis, Invalid> {
    check_swept_key(key)?;
    let Some(values) = values.as_array().filter(|values| !values.is_empty()) else {
        let hint = hint_if_top_level(key);
        return Err(Invalid::new(
            key,
            format!("is swept, so it needs a list of values, such as [80, 160]{hint}"),
        ));
    };
    let (mut axis, mut seen) = (Axis::new(), HashSet::new());
    for value in values {
        let value = tidy(key, value.clone());
        if !seen.insert(value.to_string()) {
            return Err(Invalid::new(key, format!("is swept over {value} twice")));
        }
        axis.push(Settings::from_iter([(key.into(), value)]));
    }
    Ok(axis)
}

/// `[[variants]]`, each of which may have a `sweep` table of its own.
pub fn variants_axis(variants: Value) -> Result<Axis, Invalid> {
    let variants: Option<Vec<Table>> = variants
        .try_into()
        .ok()
        .filter(|list: &Vec<Table>| !list.is_empty());
    let variants = variants
        .ok_or_else(|| Invalid::new("variants", "must be one or more [[variants]] tables"))?;
    let mut axis = Axis::new();
    for variant in variants {
        let mut fixed = set_once(flatten(variant, &|_| false))?;
        let swept = grid(take_table(&mut fixed, "sweep."))?;
        if let Some(key) = swept
            .iter()
            .flatten()
            .flat_map(Settings::keys)
            .find(|&key| fixed.contains_key(key))
        {
            return Err(Invalid::new(
                key,
                "is both set and swept in one of the [[variants]]",
            ));
        }
        let fixed = grid(
            fixed
                .into_iter()
                .map(|(key, value)| (key, vec![value].into()))
                .collect(),
        )?;
        axis.extend(combine(&[fixed, swept].concat())?);
        check_size(axis.len() as f64)?;
    }
    Ok(axis)
}

fn check_size(configurations: f64) -> Result<(), Invalid> {
    if configurations > MAX_RUNS as f64 {
        return Err(Invalid::new(
            "sweep",
            format!("makes more than the limit of {MAX_RUNS} runs"),
        ));
    }
    Ok(())
}

/// Every way to take one alternative from each axis. Repeats are dropped.
pub fn combine(axes: &[Axis]) -> Result<Vec<Settings>, Invalid> {
    check_size(axes.iter().map(|axis| axis.len() as f64).product())?;
    let mut combinations = vec![Settings::new()];
    for axis in axes {
        let is_taken = |key: &&String| {
            combinations
                .iter()
                .any(|earlier| earlier.contains_key(*key))
        };
        if let Some(key) = axis.iter().flat_map(Settings::keys).find(is_taken) {
            return Err(Invalid::new(
                key,
                "is varied in more than one of [sweep], [[variants]] and [search]",
            ));
        }
        let mut seen = HashSet::new();
        let distinct: Vec<_> = axis
            .iter()
            .filter(|settings| seen.insert(settings.to_string()))
            .collect();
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
                if !options.is_empty()
                    && OPTION_TABLES.iter().any(|table| key.ends_with(table)) =>
            {
                entries.extend(
                    options
                        .into_iter()
                        .map(|(name, value)| (format!("{key}.{name}"), value)),
                );
            }
            value => entries.push((key, value)),
        }
    }
    entries
}

/// A list, or a count that stands for the seeds from 1.
pub fn read_seeds(key: &str, value: Value) -> Result<Vec<u64>, Invalid> {
    let seeds: Option<Vec<u64>> = match whole_numbers(value) {
        Value::Integer(count) => {
            (count <= MAX_RUNS as i64).then(|| (1..=count.max(0) as u64).collect())
        }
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
