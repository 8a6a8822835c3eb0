//! Configuration as a flat map from dotted keys, the form in which it is overridden, swept and
//! compared.

use std::cmp::Ordering;
use std::collections::HashSet;

use tdlab_core::error::Invalid;
use toml::{Table, Value};

/// Values under keys such as `learner.alpha`, in the order in which they were given.
pub type Settings = Table;

/// The tables whose keys belong to the model, the rule and the optimiser, which check them.
pub const OPTION_TABLES: [&str; 3] = [
    "network.options",
    "learner.options",
    "learner.optimiser_options",
];

/// The keys that choose those parts.
pub const OWNERS: [&str; 3] = ["network.model", "learner.method", "learner.optimiser"];

/// The key that tells apart runs of the same settings that different code has trained.
pub const CODE: &str = "code";

pub fn is_option(key: &str) -> bool {
    owner_of(key).is_some()
}

/// For an option, the key that chooses the part that it belongs to.
pub fn owner_of(key: &str) -> Option<&'static str> {
    let (table, _) = key.rsplit_once('.')?;
    Some(OWNERS[OPTION_TABLES.iter().position(|&known| known == table)?])
}

/// Nested tables, dotted keys and quoted dotted keys all give the same flat keys.
pub fn flatten(table: Table) -> Vec<(String, Value)> {
    flatten_but(table, |_| false)
}

/// `is_leaf` names the tables that are values in their own right.
pub fn flatten_but(table: Table, is_leaf: fn(&Table) -> bool) -> Vec<(String, Value)> {
    let mut entries = Vec::new();
    for (key, value) in table {
        match value {
            Value::Table(inner) if !is_leaf(&inner) && !inner.is_empty() => {
                for (rest, value) in flatten_but(inner, is_leaf) {
                    entries.push((format!("{key}.{rest}"), value));
                }
            }
            value => entries.push((key, value)),
        }
    }
    entries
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
    let Some((section, rest)) = key.split_once('.') else {
        table.insert(key.into(), value.clone());
        return;
    };
    if let Value::Table(inner) = table.entry(section).or_insert(Table::new().into()) {
        insert_nested(inner, rest, value);
    }
}

/// Both together. Where they share a key, `over` holds.
pub fn merged(under: &Settings, over: &Settings) -> Settings {
    let mut settings = under.clone();
    settings.extend(over.clone());
    settings
}

/// Removes the entries under `prefix`, and returns them without it.
pub fn take_table(entries: &mut Settings, prefix: &str) -> Settings {
    let mut taken = Settings::new();
    for (key, value) in &*entries {
        if let Some(rest) = key.strip_prefix(prefix) {
            taken.insert(rest.into(), value.clone());
        }
    }
    entries.retain(|key, _| !key.starts_with(prefix));
    taken
}

/// The keys whose values are not the same in all of `all`.
pub fn differing_keys(all: &[&Settings]) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut differing = Vec::new();
    for key in all.iter().flat_map(|settings| settings.keys()) {
        if seen.insert(key) && all.iter().any(|other| other.get(key) != all[0].get(key)) {
            differing.push(key.clone());
        }
    }
    differing
}

/// Sorts some numbers of variations into an order that does not depend on how a file lists things:
/// by the keys alphabetically, smaller values first.
pub fn sort_by_values(numbers: &mut [usize], variations: &[Settings]) {
    numbers.sort_by(|&a, &b| by_values(&variations[a], &variations[b]));
}

fn by_values(a: &Settings, b: &Settings) -> Ordering {
    let mut keys: Vec<&String> = a.keys().chain(b.keys()).collect();
    keys.sort();
    by_keys(keys, a, b)
}

/// By the first of the keys in which they differ.
pub fn by_keys<'a>(
    keys: impl IntoIterator<Item = &'a String>,
    a: &Settings,
    b: &Settings,
) -> Ordering {
    let mut orders = keys.into_iter().map(|key| compare(a.get(key), b.get(key)));
    orders
        .find(|order| order.is_ne())
        .unwrap_or(Ordering::Equal)
}

/// Numbers by size, lists by their numbers, and text alphabetically.
pub fn compare(a: Option<&Value>, b: Option<&Value>) -> Ordering {
    let numbers = |value: Option<&Value>| value.map_or(Vec::new(), numbers_in);
    let by_size = numbers(a).partial_cmp(&numbers(b));
    by_size
        .unwrap_or(Ordering::Equal)
        .then_with(|| plain(a).cmp(&plain(b)))
}

/// NaN has no place in an order, and is left out.
fn numbers_in(value: &Value) -> Vec<f64> {
    match value {
        Value::Integer(number) => vec![*number as f64],
        Value::Float(number) if !number.is_nan() => vec![*number],
        Value::Array(items) => items.iter().flat_map(numbers_in).collect(),
        _ => Vec::new(),
    }
}

/// A value as a person would write it in a sentence.
pub fn shown(value: Option<&Value>) -> String {
    match value.and_then(Value::as_array) {
        Some(items) if items.is_empty() => "none".into(),
        _ => plain(value),
    }
}

/// The same as runs' keys and folders' names have it, which must never change.
pub fn plain(value: Option<&Value>) -> String {
    let is_short = |number: f64| number == 0.0 || (1e-6..1e9).contains(&number.abs());
    match value {
        None => "unset".into(),
        Some(Value::String(text)) => text.clone(),
        Some(Value::Float(number)) if is_short(*number) => number.to_string(),
        Some(Value::Float(number)) => format!("{number:e}"),
        Some(Value::Array(items)) => {
            let items: Vec<String> = items.iter().map(|item| plain(Some(item))).collect();
            items.join("-")
        }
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
    label_with(settings, keys, shown)
}

pub fn label_with(
    settings: &Settings,
    keys: &[String],
    write: fn(Option<&Value>) -> String,
) -> String {
    let mut keys: Vec<&String> = keys.iter().collect();
    // An option belongs to one model or rule, and means nothing for the others. Likewise only some
    // runs need a `code`.
    keys.retain(|key| settings.contains_key(*key) || !(is_option(key) || *key == CODE));
    keys.sort();
    let (mut keys, others): (Vec<_>, Vec<_>) = keys
        .into_iter()
        .partition(|key| key.starts_with("network."));
    keys.extend(others);
    let entry = |key: &String| format!("{}={}", short_key(key), write(settings.get(key)));
    keys.into_iter().map(entry).collect::<Vec<_>>().join(", ")
}

/// The label of all their keys.
pub fn whole_label(settings: &Settings) -> String {
    label(settings, &settings.keys().cloned().collect::<Vec<_>>())
}
