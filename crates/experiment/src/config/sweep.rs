//! Varying settings: grids and listed variants. They multiply with each other, and with a random
//! search.

use std::collections::HashSet;

use tdlab_core::error::Invalid;
use toml::{Table, Value};

use super::keys::{as_count, check_key, hint_if_top_level, tidy};
use super::labels::{LABEL, Labels};
use super::settings::{
    OPTION_TABLES, Settings, flatten, flatten_but, merged, set_once, take_table,
};

/// The most runs in an experiment.
pub const MAX_RUNS: usize = 10_000;

/// Alternatives, of which each configuration takes one.
pub type Axis = Vec<Settings>;

pub fn check_swept_key(key: &str) -> Result<(), Invalid> {
    let shared = ["name", "game", "seeds", "evaluation.head_to_head"];
    if shared.contains(&key) || key.starts_with("output.") {
        let hint = hint_if_top_level(key);
        let problem = format!("belongs to the whole experiment and cannot be swept{hint}");
        return Err(Invalid::new(key, problem));
    }
    check_key(key, &[])
}

/// The axes of a `[sweep]` table.
pub fn grid(entries: Settings) -> Result<Vec<Axis>, Invalid> {
    let axis = |(key, values): (String, Value)| grid_axis(&key, values);
    entries.into_iter().map(axis).collect()
}

fn grid_axis(key: &str, values: Value) -> Result<Axis, Invalid> {
    check_swept_key(key)?;
    let Some(values) = values.as_array().filter(|values| !values.is_empty()) else {
        let hint = hint_if_top_level(key);
        let problem = format!("is swept, so it needs a list of values, such as [80, 160]{hint}");
        return Err(Invalid::new(key, problem));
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

/// `[[variants]]`, each of which may have a label, and a `sweep` table of its own.
pub fn variants_axis(variants: Value, labels: &mut Labels) -> Result<Axis, Invalid> {
    let are_tables = |list: &&Vec<Value>| !list.is_empty() && list.iter().all(Value::is_table);
    let Some(variants) = variants.as_array().filter(are_tables) else {
        let problem = "must be one or more [[variants]] tables";
        return Err(Invalid::new("variants", problem));
    };
    let mut axis = Axis::new();
    for variant in variants.iter().filter_map(Value::as_table) {
        let mut fixed = set_once(flatten(variant.clone()))?;
        let label = fixed.remove(LABEL);
        let swept = grid(take_table(&mut fixed, "sweep."))?;
        let mut swept_keys = swept.iter().flat_map(|axis| axis[0].keys());
        if let Some(key) = swept_keys.find(|&key| fixed.contains_key(key)) {
            let problem = "is both set and swept in one of the [[variants]]";
            return Err(Invalid::new(key, problem));
        }
        let mut axes = Vec::new();
        for (key, value) in &fixed {
            axes.push(grid_axis(key, vec![value.clone()].into())?);
        }
        axes.extend(swept);
        let made = combine(&axes)?;
        labels.add(label, &fixed, &made)?;
        axis.extend(made);
        check_size(axis.len() as f64)?;
    }
    Ok(axis)
}

fn check_size(configurations: f64) -> Result<(), Invalid> {
    if configurations > MAX_RUNS as f64 {
        let problem = format!("makes more than the limit of {MAX_RUNS} runs");
        return Err(Invalid::new("sweep", problem));
    }
    Ok(())
}

/// Every way to take one alternative from each axis. Repeats are dropped.
pub fn combine(axes: &[Axis]) -> Result<Vec<Settings>, Invalid> {
    check_size(axes.iter().map(|axis| axis.len() as f64).product())?;
    let mut combinations = vec![Settings::new()];
    for axis in axes {
        for key in axis.iter().flat_map(Settings::keys) {
            if combinations.iter().any(|earlier| earlier.contains_key(key)) {
                let problem = "is varied in more than one of [sweep], [[variants]] and [search]";
                return Err(Invalid::new(key, problem));
            }
        }
        let mut seen = HashSet::new();
        let mut distinct = axis.clone();
        distinct.retain(|settings| seen.insert(settings.to_string()));
        for earlier in std::mem::take(&mut combinations) {
            combinations.extend(distinct.iter().map(|more| merged(&earlier, more)));
        }
    }
    Ok(combinations)
}

/// Flat keys, except that each of `[search]`'s ranges stays one value.
pub fn flatten_but_ranges(table: Table) -> Vec<(String, Value)> {
    let is_range = |table: &Table| table.contains_key("min") || table.contains_key("max");
    let mut entries = Vec::new();
    for (key, value) in flatten_but(table, is_range) {
        // An option may be called `min` or `max` too.
        let holds_options = OPTION_TABLES.iter().any(|table| key.ends_with(table));
        match value {
            Value::Table(options) if holds_options && !options.is_empty() => {
                for (name, value) in options {
                    entries.push((format!("{key}.{name}"), value));
                }
            }
            value => entries.push((key, value)),
        }
    }
    entries
}

/// A list, or a count that stands for the seeds from 1.
pub fn read_seeds(key: &str, value: Value) -> Result<Vec<u64>, Invalid> {
    let seeds: Option<Vec<u64>> = match value {
        Value::Array(list) => list.into_iter().map(as_count).collect(),
        count => as_count(count).map(|count| (1..=count).take(MAX_RUNS + 1).collect()),
    };
    let Some(seeds) = seeds.filter(|seeds| (1..=MAX_RUNS).contains(&seeds.len())) else {
        let problem = format!(
            "must be a count from 1 to {MAX_RUNS}, or a list of so many seeds, such as [1, 2, 3]"
        );
        return Err(Invalid::new(key, problem));
    };
    let mut seen = HashSet::new();
    match seeds.iter().find(|&&seed| !seen.insert(seed)) {
        Some(seed) => Err(Invalid::new(key, format!("lists {seed} twice"))),
        None => Ok(seeds),
    }
}
