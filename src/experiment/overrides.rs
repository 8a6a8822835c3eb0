//! `--set KEY=VALUE`.

use toml::{Table, Value};

use super::settings::{Settings, flatten};
use super::sweep::flatten_but_ranges;
use crate::Result;
use crate::error::refuse;

/// The value is TOML or, failing that, bare words: `a=points` and `a=[pubeval,random]` need no quotes.
pub fn read_override(assignment: &str) -> Result<Vec<(String, Value)>> {
    let Some((key, text)) = assignment.split_once('=') else {
        refuse!("--set takes KEY=VALUE, such as learner.lambda=0.5, not `{assignment}`");
    };
    let read = |text: &str| text.trim().parse().unwrap_or_else(|_| Value::from(text.trim()));
    let value = match (read(text), text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))) {
        (Value::String(_), Some(items)) => Value::Array(items.split(',').map(read).collect()),
        (value, _) => value,
    };
    Ok(flatten_but_ranges(Table::from_iter([(key.trim().replace(['"', '\''], ""), value)])))
}

/// An override must hold in every run, so it takes the place of any sweep over its key.
pub fn stop_varying(entries: &mut Settings, key: &str) {
    let was_searched = entries.contains_key(&format!("search.{key}"));
    for table in ["sweep", "search", "confirm.sweep", "confirm.set"] {
        entries.remove(&format!("{table}.{key}"));
    }
    let was_last_range =
        was_searched && !entries.iter().any(|(key, value)| key.starts_with("search.") && value.is_table());
    entries.retain(|key, _| !(was_last_range && key.starts_with("search.")));
    for variant in entries.get_mut("variants").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Value::Table(table) = variant {
            *table = flatten(std::mem::take(table), &|_| false)
                .into_iter()
                .filter(|(own, _)| own.trim_start_matches("sweep.") != key)
                .collect();
        }
    }
}
