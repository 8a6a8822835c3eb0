//! Configuration as a flat map from dotted keys, the form in which it is overridden, swept and
//! compared.

use std::cmp::Ordering;
use std::collections::HashSet;

use tdlab_core::error::Invalid;
use toml::{Table, Value};

use super::{CODE, is_option};

/// Values under keys such as `learner.alpha`, in the order in which they were given.
pub type Settings = Table;

/// Nested tables, dotted keys and quoted dotted keys all give the same flat keys. `is_leaf` names
/// the tables that are values in their own right.
pub fn flatten(table: Table, is_leaf: &dyn Fn(&Table) -> bool) -> Vec<(String, Value)> {
    let entries = |(key, value): (String, Value)| match value {
        Value::Table(inner) if !is_leaf(&inner) && !inner.is_empty() => flatten(inner, is_leaf)
            .into_iter()
            .map(|(rest, value)| (format!("{key}.{rest}"), value))
            .collect(),
        value => vec![(key, value)],
    };
    table.into_iter().flat_map(entries).collect()
}

/// Collects flat keys, of which none may come twice. TOML allows `a.b` beside `"a.b"`.
pub fn set_once(entries: Vec<(String, Value)>) -> Result<Settings, Invalid> {
    let mut settings = Settings::new();
    for (key, value) in entries {
        if settings.insert(key.clone(), value).is_some() {
            return Err(Invalid::new(&key, "is set twice"));
        }
    }
    Ok(settings)
}

/// The inverse of [`flatten`].
pub fn nest(settings: &Settings) -> Table {
    let mut table = Table::new();
    for (key, value) in settings {
        insert_nested(&mut table, key, value);
    }
    table
}

fn insert_nested(table: &mut Table, key: &str, value: &Value) {
    match key.split_once('.') {
        Some((section, rest)) => {
            if let Value::Table(inner) = table.entry(section).or_insert(Table::new().into()) {
                insert_nested(inner, rest, value);
            }
        }
        None => drop(table.insert(key.into(), value.clone())),
    }
}

/// The keys whose values are not the same in all of `all`.
pub fn differing_keys(all: &[&Settings]) -> Vec<String> {
    let mut seen = HashSet::new();
    let keys = all
        .iter()
        .flat_map(|settings| settings.keys())
        .filter(|&key| seen.insert(key));
    keys.filter(|&key| {
        all.iter()
            .any(|settings| settings.get(key) != all[0].get(key))
    })
    .cloned()
    .collect()
}

/// An order that does not depend on how a file lists things: by the keys alphabetically, smaller
/// values first.
pub fn by_values(a: &Settings, b: &Settings) -> Ordering {
    let mut keys: Vec<&String> = a.keys().chain(b.keys()).collect();
    keys.sort();
    let compare = |key: &String| {
        let [a, b] = [a.get(key), b.get(key)];
        let by_size = numbers_in(a)
            .partial_cmp(&numbers_in(b))
            .unwrap_or(Ordering::Equal);
        by_size.then_with(|| plain(a).cmp(&plain(b)))
    };
    keys.into_iter()
        .map(compare)
        .find(|order| order.is_ne())
        .unwrap_or(Ordering::Equal)
}

/// NaN has no place in an order, and is left out.
fn numbers_in(value: Option<&Value>) -> Vec<f64> {
    match value {
        Some(Value::Integer(number)) => vec![*number as f64],
        Some(Value::Float(number)) if !number.is_nan() => vec![*number],
        Some(Value::Array(items)) => items
            .iter()
            .flat_map(|item| numbers_in(Some(item)))
            .collect(),
        _ => Vec::new(),
    }
}

/// A value as a person would write it in a sentence.
pub fn plain(value: Option<&Value>) -> String {
    match value {
        None => "unset".into(),
        Some(Value::String(text)) => text.clone(),
        Some(Value::Float(number))
            if number.abs() < 1e9 && (number.abs() >= 1e-6 || *number == 0.0) =>
        {
            number.to_string()
        }
        Some(Value::Float(number)) => format!("{number:e}"),
        Some(Value::Array(items)) => items
            .iter()
            .map(|item| plain(Some(item)))
            .collect::<Vec<_>>()
            .join("-"),
        Some(Value::Datetime(date)) => date.to_string(),
        Some(other) => other.to_string(),
    }
}

/// A key as labels write it. Those of the evaluation stay whole, since `evaluation.games` would be
/// mistaken for `games`.
pub fn short_key(key: &str) -> &str {
    key.strip_prefix("network.")
        .or(key.strip_prefix("learner."))
        .unwrap_or(key)
}

/// A short name for some of the settings, such as `hidden=80, alpha=0.1`. The network's keys come
/// first and the rest alphabetically, whatever their order in a file, because folders are named by
/// it.
pub fn label(settings: &Settings, keys: &[String]) -> String {
    let mut keys = keys.to_vec();
    keys.sort_by_key(|key| (!key.starts_with("network."), key.clone()));
    let part = |key: &String| format!("{}={}", short_key(key), plain(settings.get(key)));
    // An option belongs to one model or rule, and means nothing for the others. Likewise only some
    // runs need a `code`.
    keys.iter()
        .filter(|key| settings.contains_key(*key) || !(is_option(key) || *key == CODE))
        .map(part)
        .collect::<Vec<_>>()
        .join(", ")
}

/// Removes the entries under `prefix`, and returns them without it.
pub fn take_table(entries: &mut Settings, prefix: &str) -> Settings {
    let inside = entries
        .iter()
        .filter_map(|(key, value)| Some((key.strip_prefix(prefix)?.to_owned(), value.clone())));
    let taken = inside.collect();
    entries.retain(|key, _| !key.starts_with(prefix));
    taken
}
