//! The keys of a run's settings: which there are, and how their values are read. All of that is
//! found from [`Config`] itself, so a new key needs no line here.

use std::sync::LazyLock;

use tdlab_core::Options;
use tdlab_core::error::Invalid;
use tdlab_core::registry::Kind;
use tdlab_learn::{OptimiserKind, RuleKind};
use tdlab_net::ModelKind;
use toml::Value;

use super::labels::LABEL;
use super::run_config::{CLASSIC, Config};
use super::settings::{OPTION_TABLES, Settings, flatten, is_option};

const TOP_LEVEL: [&str; 5] = ["name", "game", "games", "seeds", "start_from"];
const ABOVE_THE_TABLES: &str = "goes at the top of a file, above the first [table]";

/// The tables whose keys are those of a run. One may stand inside an earlier one.
const VARYING_TABLES: [&str; 5] = [
    "variants.",
    "confirm.set.",
    "confirm.sweep.",
    "sweep.",
    "search.",
];

/// Their text is kept as it is typed. Any other key that holds one text is a choice among a few
/// words, in any letter case.
const PATHS: [&str; 3] = ["start_from", "learner.opponent", "learner.starts"];

/// Every key, with a value of the right type.
static EXAMPLES: LazyLock<Settings> = LazyLock::new(|| {
    // TOML has no way to write a key that is unset, but JSON lists it.
    let json = serde_json::to_string(&Config::default()).expect("the defaults serialise");
    let all = serde_json::from_str(&json.replace(":null", ":false")).expect("no null is left");
    let mut examples = Settings::new();
    for (key, _) in flatten(all) {
        let default = CLASSIC.get(&key).cloned();
        examples.insert(key.clone(), default.unwrap_or_else(|| accepted_value(&key)));
    }
    examples
});

/// Tries a value of each type on a key that has no default.
fn accepted_value(key: &str) -> Value {
    let is_accepted = |value: &Value| {
        let mut settings = CLASSIC.clone();
        settings.insert(key.into(), value.clone());
        Config::from_all_settings(&settings).is_ok()
    };
    let values = [0.5.into(), 0.into(), false.into(), Value::Array(vec![])];
    values.into_iter().find(is_accepted).unwrap_or("".into())
}

/// Refuses a key that is neither a run's nor one of `also_known`, and names the nearest that is.
pub fn check_key(key: &str, also_known: &[&str]) -> Result<(), Invalid> {
    let mut known: Vec<&str> = EXAMPLES.keys().map(String::as_str).collect();
    known.extend(also_known);
    if known.contains(&key) || is_option(key) {
        return Ok(());
    }
    if OPTION_TABLES.contains(&key) {
        let problem = format!("is a table; set an option in it as `{key}.NAME`");
        return Err(Invalid::new(key, problem));
    }
    if leaf(key).eq_ignore_ascii_case(LABEL) {
        let problem = "is not a known key here; `label` names one of the [[variants]]";
        return Err(Invalid::new(key, problem));
    }
    // TOML puts every key in the table above it, so a right key may have been typed too far down.
    let typed: String = key.to_lowercase().chars().take(100).collect();
    let is_known = |rest: &str| known.contains(&of_a_run(rest)) || is_option(of_a_run(rest));
    let mut endings = typed.match_indices('.').map(|(dot, _)| &typed[dot + 1..]);
    let misplaced = endings.find(|rest| is_known(rest) && !is_known(&typed));
    let option = with_table_of_options(&typed);
    let meant = misplaced
        .or(option.as_deref())
        .unwrap_or_else(|| nearest(&typed, &known));
    let mut problem = format!("is not a known key; did you mean `{meant}`?");
    if misplaced.is_some() || TOP_LEVEL.contains(&meant) && typed.contains('.') {
        problem += &format!(" That {ABOVE_THE_TABLES}");
    }
    Err(Invalid::new(key, problem))
}

/// The option that was meant, if the key's table is one of options but for a slip.
fn with_table_of_options(typed: &str) -> Option<String> {
    let (table, name) = typed.rsplit_once('.')?;
    let is_near = |known: &&str| strsim::damerau_levenshtein(table, known) <= 2;
    Some(format!(
        "{}.{name}",
        OPTION_TABLES.into_iter().find(is_near)?
    ))
}

/// A right name in a wrong table is as likely as a slip of the finger.
fn nearest<'a>(typed: &str, known: &[&'a str]) -> &'a str {
    let table = |key| str::rsplit_once(key, '.').map(|(table, _)| table);
    let likeness = |known: &'a str| {
        let is_top = TOP_LEVEL.contains(&known);
        let compared = if is_top { leaf(typed) } else { typed };
        let whole = strsim::normalized_damerau_levenshtein(compared, known);
        let same_table = 0.25 * f64::from(table(typed) == table(known));
        whole + same_table + 2.0 * strsim::jaro_winkler(leaf(typed), leaf(known))
    };
    let best = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    best.expect("there are keys")
}

/// A key without its tables.
fn leaf(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or_default()
}

/// The end of a message about a key that was found in a table: where it goes, if it is a top-level
/// one.
pub fn hint_if_top_level(key: &str) -> String {
    if TOP_LEVEL.contains(&key) {
        format!(". For all runs, `{key}` {ABOVE_THE_TABLES}")
    } else {
        String::new()
    }
}

/// The run's key that a key such as `sweep.learner.alpha` varies. Any other stays as it is.
fn of_a_run(mut key: &str) -> &str {
    for table in VARYING_TABLES {
        key = key.strip_prefix(table).unwrap_or(key);
    }
    key
}

/// Reads a value as it was meant: `1e5` as a count, `1` as a real number, `Sigmoid` as a choice,
/// one name as a list.
pub fn tidy(key: &str, value: Value) -> Value {
    match (EXAMPLES.get(key), value) {
        (Some(Value::Integer(_)), value) => whole_numbers(value),
        (Some(Value::Float(_)), Value::Integer(number)) => Value::Float(number as f64),
        (Some(Value::Array(_)), Value::String(text)) => vec![text].into(),
        (Some(Value::String(_)), Value::String(text)) if !PATHS.contains(&key) => {
            text.trim().to_lowercase().replace('_', "-").into()
        }
        (_, value) => value,
    }
}

fn whole_numbers(value: Value) -> Value {
    match value {
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e18 => {
            Value::Integer(number as i64)
        }
        Value::Array(items) => Value::Array(items.into_iter().map(whole_numbers).collect()),
        value => value,
    }
}

/// A whole number that is not below 0, however it was written.
pub fn as_count(value: Value) -> Option<u64> {
    whole_numbers(value).as_integer()?.try_into().ok()
}

/// The name under `metric` in the entries of one of a file's tables.
pub fn read_metric(table: &str, entries: &Settings) -> Result<Option<String>, Invalid> {
    let problem = "must be a metric's name in quotes";
    match entries.get("metric") {
        None => Ok(None),
        Some(Value::String(name)) => Ok(Some(name.clone())),
        Some(_) => Err(Invalid::new(&format!("{table}.metric"), problem)),
    }
}

pub fn is_count(key: &str) -> bool {
    has_type(key, Value::is_integer)
}

/// Whether a key holds text, or a list of texts, wherever in a file it stands.
pub fn is_text(key: &str) -> bool {
    let holds_text = |example: &Value| example.get(0).unwrap_or(example).is_str();
    [
        "name",
        "confirm.tune",
        "confirm.metric",
        "until.metric",
        "variants.label",
    ]
    .contains(&key)
        || has_type(of_a_run(key), holds_text)
}

fn has_type(key: &str, is_of_type: fn(&Value) -> bool) -> bool {
    if !is_option(key) {
        return EXAMPLES.get(key).is_some_and(is_of_type);
    }
    // Which part the option belongs to is not yet known, so all that have it must agree.
    let none = Options::default();
    let default_in = |options: Options| Value::try_from(options.get(leaf(key))?).ok();
    let of_model = |model: &ModelKind| default_in(model.configure(&none).ok()?.options);
    let of_rule = |rule: &RuleKind| default_in(rule.configure(&none).ok()?.options);
    let of_optimiser = |it: &OptimiserKind| default_in(it.configure(&none).ok()?.options);
    let defaults: Vec<Value> = if key.starts_with("network.") {
        ModelKind::all().iter().filter_map(of_model).collect()
    } else if key.starts_with("learner.options.") {
        RuleKind::all().iter().filter_map(of_rule).collect()
    } else {
        OptimiserKind::all()
            .iter()
            .filter_map(of_optimiser)
            .collect()
    };
    !defaults.is_empty() && defaults.iter().all(is_of_type)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_without_a_default_are_found_with_their_types() {
        assert_eq!(tidy("learner.final_alpha", 1.into()), 1.0.into());
        assert_eq!(tidy("evaluation.final_games", 1e3.into()), 1000.into());
        assert_eq!(tidy("start_from", "My_Run".into()), "My_Run".into());
        assert!(is_text("start_from") && is_count("output.keep_checkpoints"));
    }
}
