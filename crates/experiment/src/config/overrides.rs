//! `--set KEY=VALUE`.

use tdlab_core::Result;
use tdlab_core::error::refuse;
use toml::{Table, Value};

use super::keys::is_text;
use super::labels::LABEL;
use super::settings::{Settings, flatten};
use super::sweep::flatten_but_ranges;

/// Far more than any setting has. Anything deeper is left as text, which its key then refuses.
const MAX_NESTING: usize = 8;

/// Applies the assignments to a file's entries, and returns their keys. Of two for one key, the
/// later holds.
pub fn apply(assignments: &[String], entries: &mut Settings) -> Result<Vec<String>> {
    let mut overrides = Settings::new();
    for assignment in assignments {
        let Some((key, text)) = assignment.split_once('=') else {
            refuse!("--set takes KEY=VALUE, such as learner.lambda=0.5, not `{assignment}`");
        };
        let key = read_key(key);
        let value = read_value(&key, text, 0);
        overrides.extend(flatten_but_ranges(Table::from_iter([(key, value)])));
    }
    // Beside a key, `confirm.set` and `confirm.sweep` have a meaning: they hold after the tuning.
    let mut of_first_stage = overrides.clone();
    of_first_stage.retain(|key, _| !key.starts_with("confirm."));
    for key in overrides.keys() {
        if stop_varying(&mut of_first_stage, key) {
            refuse!("--set: `{key}` is both set and varied; leave one of them out");
        }
        stop_varying(entries, key);
    }
    let mut keys = Vec::new();
    for (key, value) in overrides {
        let (table, field) = key.rsplit_once('.').unwrap_or_default();
        // Such as `search.learner.alpha.max`.
        if table.starts_with("search.")
            && let Some(Value::Table(range)) = entries.get_mut(table)
        {
            range.insert(field.into(), value);
            keys.push(table.into());
        } else {
            entries.insert(key.clone(), value);
            keys.push(key);
        }
    }
    Ok(keys)
}

fn read_key(text: &str) -> String {
    text.trim().replace(['"', '\''], "")
}

/// Reads TOML as it is typed in a shell, which takes the quotes away. So the key says what a bare
/// word is: `1_1` is text for `name`, and a number for `games`.
fn read_value(key: &str, text: &str, nesting: usize) -> Value {
    let text = text.trim();
    let items_between = |open: char, close: char| {
        let inside = text.strip_prefix(open)?.strip_suffix(close)?;
        (key != "name" && nesting < MAX_NESTING).then(|| split_at_commas(inside))
    };
    if let Some(items) = items_between('[', ']') {
        let read_item = |item| read_value(key, item, nesting + 1);
        return Value::Array(items.into_iter().map(read_item).collect());
    }
    let read_entry = |item: &str| {
        let (name, text) = item.split_once('=')?;
        let name = read_key(name);
        let value = read_value(&format!("{key}.{name}"), text, nesting + 1);
        Some((name, value))
    };
    if let Some(items) = items_between('{', '}')
        && let Some(table) = items.into_iter().map(read_entry).collect()
    {
        return Value::Table(table);
    }
    match text.parse() {
        Ok(Value::String(quoted)) => quoted.into(),
        _ if is_text(key) => text.into(),
        Ok(number @ (Value::Integer(_) | Value::Float(_))) => number,
        _ => read_loosely(text),
    }
}

/// What TOML is too strict for, such as `True`, `007` and `.05`.
fn read_loosely(text: &str) -> Value {
    if let Ok(truth) = text.to_lowercase().parse::<bool>() {
        return truth.into();
    }
    let digits = text.replace('_', "");
    if let Ok(whole) = digits.parse() {
        return Value::Integer(whole);
    }
    digits.parse().map_or_else(|_| text.into(), Value::Float)
}

/// Splits at the commas that are not within brackets or quotes. The last item may have one after
/// it.
fn split_at_commas(text: &str) -> Vec<&str> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    let (mut quote, mut is_escaped) = (None, false);
    let mut previous = ',';
    for (at, character) in text.char_indices() {
        match (quote, character) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some('"'), '\\') => is_escaped = true,
            (Some(open), _) if character == open => quote = None,
            // Within a bare word it is an apostrophe.
            (None, '"' | '\'') if ",=.[{".contains(previous) => quote = Some(character),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth -= 1,
            (None, ',') if depth == 0 => {
                items.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
        if !character.is_whitespace() {
            previous = character;
        }
    }
    items.extend(Some(&text[start..]).filter(|last| !last.trim().is_empty()));
    items
}

/// An override must hold in every run, so it takes the place of any sweep over its key. Returns
/// whether there was one.
fn stop_varying(entries: &mut Settings, key: &str) -> bool {
    let was_searched = entries.contains_key(&format!("search.{key}"));
    let mut was_varied = false;
    for table in ["sweep", "search", "confirm.sweep", "confirm.set"] {
        was_varied |= entries.remove(&format!("{table}.{key}")).is_some();
    }
    let is_range = |(key, value): (&String, &Value)| key.starts_with("search.") && value.is_table();
    if was_searched && !entries.iter().any(is_range) {
        entries.retain(|key, _| !key.starts_with("search."));
    }
    let Some(Value::Array(variants)) = entries.get_mut("variants") else {
        return was_varied;
    };
    for variant in variants.iter_mut().filter_map(Value::as_table_mut) {
        let own = flatten(variant.clone());
        let is_key = |(own, _): &(String, Value)| own.trim_start_matches("sweep.") == key;
        if own.iter().any(is_key) {
            // Its label would no longer be true of it.
            let stays = |entry: &(String, Value)| !is_key(entry) && entry.0 != LABEL;
            *variant = own.into_iter().filter(stays).collect();
            was_varied = true;
        }
    }
    was_varied
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{assert_refused_with, labels, load, plan};

    #[test]
    fn what_is_typed_equals_the_toml_that_was_meant() {
        // Each key, its value as it is typed, and the same in TOML.
        for (key, typed, meant) in [
            ("name", "2_0", "'2_0'"),
            ("name", "1e3", "'1e3'"),
            ("name", "True", "'True'"),
            ("name", "[b]", "'[b]'"),
            ("name", "'a b'", "'a b'"),
            ("start_from", "0x10", "'0x10'"),
            ("games", "2_0", "20"),
            ("games", "020", "20"),
            ("learner.lambda", ".25", "0.25"),
            ("learner.lambda", "1.", "1.0"),
            ("learner.revive", "FALSE", "false"),
            ("learner.options.beta", ".5E-1", "0.05"),
            ("until.margin", ".01", "0.01"),
            ("confirm.set.start_from", "1.50", "'1.50'"),
            (
                "confirm.sweep.learner.revive",
                "[True, false,]",
                "[true, false]",
            ),
            ("sweep.network.hidden", "[[],[08,4],2]", "[[], [8, 4], 2]"),
            (
                "sweep.start_from",
                "[1_1,bob's,\"a\\\",b\"]",
                "['1_1', \"bob's\", 'a\",b']",
            ),
            (
                "sweep.evaluation.opponents",
                "[[a,07],[b]]",
                "[['a', '07'], ['b']]",
            ),
            (
                "search.games",
                "{min=1., max=9, scale=Log}",
                "{ min = 1.0, max = 9, scale = 'Log' }",
            ),
            (
                "variants",
                "[{start_from=1,games=1}]",
                "[{ start_from = '1', games = 1 }]",
            ),
        ] {
            let mut entries = Settings::new();
            apply(&[format!("{key}={typed}")], &mut entries).unwrap();
            assert_eq!(entries, format!("'{key}' = {meant}").parse().unwrap());
        }
        assert_refused_with("", &["learner.alpha=0,05"], "expected a number");
        let deep = format!("seeds={}{}", "[".repeat(50_000), "]".repeat(50_000));
        assert_refused_with("", &[&deep], "`seeds`");
    }

    #[test]
    fn a_name_without_quotes_keeps_its_spelling_in_a_file_too() {
        for (text, name) in [("name = 3_10 # third", "3_10"), ("name = 0.10", "0.10")] {
            assert_eq!(plan(text, &[]).unwrap()[0].experiment, name);
        }
    }

    #[test]
    fn two_overrides_mean_the_same_in_either_order() {
        let mut rivals = ["learner.lambda=0.1", "sweep.learner.lambda=[0.2,0.3]"];
        let mut stages = ["games=70", "confirm.set.games=90"];
        let tuning = "sweep.learner.alpha=[1,2] confirm.tune=learner.alpha confirm.seeds=[5]";
        for _ in 0..2 {
            assert_refused_with("", &rivals, "`learner.lambda` is both set and varied");
            let experiment = load(&format!("{} {tuning}", stages.join(" ")));
            assert_eq!(experiment.base["games"], 70.into());
            assert_eq!(experiment.confirm.unwrap().set["games"], 90.into());
            rivals.reverse();
            stages.reverse();
        }
    }

    #[test]
    fn changing_one_searched_key_leaves_the_draws_of_the_others() {
        let text = "[search]\nsamples = 5\nlearner.discount = { min = 0, max = 1 }\n\
                    learner.lambda = { min = 0, max = 1 }";
        let draws = |overrides: &[&str]| -> Vec<(f64, f64)> {
            let runs = plan(text, overrides).unwrap();
            let learners = runs.iter().map(|run| &run.config.learner);
            learners.map(|it| (it.discount, it.lambda)).collect()
        };
        let usual = draws(&[]);
        assert!(usual.iter().all(|(discount, lambda)| discount != lambda));
        let fixed: Vec<_> = usual.iter().map(|&(_, lambda)| (0.5, lambda)).collect();
        assert_eq!(draws(&["learner.discount=0.5"]), fixed);
        assert_eq!(draws(&["search.learner.alpha={min=1,max=2}"]), usual);
        for (narrow, usual) in draws(&["search.learner.discount.max=.5"]).iter().zip(usual) {
            assert!((narrow.0 - usual.0 / 2.0).abs() < 1e-4 && narrow.1 == usual.1);
        }
        let neither = ["learner.discount=1", "learner.lambda=1"];
        assert_eq!(labels(text, &neither), [""]);
    }
}
