//! The keys of a run's settings: which there are, and how their values are read.

use std::path::PathBuf;
use std::sync::LazyLock;

use tdlab_core::Options;
use tdlab_core::error::Invalid;
use tdlab_core::registry::Kind;
use tdlab_learn::RuleKind;
use tdlab_net::ModelKind;
use toml::Value;

use super::{Config, Settings};

/// The tables whose keys belong to the model and to the rule, which check them.
pub(super) const OPTION_TABLES: [&str; 2] = ["network.options", "learner.options"];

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

/// Keys whose values are one of a few words, in any letter case.
const CHOICES: [&str; 10] = [
    "game",
    "network.activation",
    "network.inputs",
    "network.model",
    "network.outputs",
    "learner.method",
    "learner.loss",
    "learner.optimiser",
    "learner.targets",
    "learner.schedule",
];

/// Every key, with a value of the right type.
static EXAMPLES: LazyLock<Settings> = LazyLock::new(|| {
    let mut config = Config {
        start_from: Some(PathBuf::new()),
        ..Config::default()
    };
    config.learner.final_alpha = Some(0.0);
    config.learner.final_lambda = Some(0.0);
    config.learner.final_exploration = Some(0.0);
    config.evaluation.final_games = Some(0);
    config.output.keep_checkpoints = Some(0);
    config.settings()
});

/// Refuses a key that is neither a run's nor one of `also_known`, and names the nearest that is.
pub(super) fn check_key(key: &str, also_known: &[&str]) -> Result<(), Invalid> {
    let known = || {
        EXAMPLES
            .keys()
            .map(String::as_str)
            .chain(also_known.iter().copied())
    };
    if known().any(|known| known == key) || is_option(key) {
        return Ok(());
    }
    if OPTION_TABLES.contains(&key) {
        return Err(Invalid::new(
            key,
            format!("is a table; set an option in it as `{key}.NAME`"),
        ));
    }
    // TOML puts every key in the table above it, so a right key may have been typed too far down.
    let typed: String = key.to_lowercase().chars().take(100).collect();
    let is_known =
        |rest: &str| known().any(|known| known == of_a_run(rest)) || is_option(of_a_run(rest));
    let mut endings = typed.match_indices('.').map(|(dot, _)| &typed[dot + 1..]);
    let meant = endings
        .find(|rest| is_known(rest))
        .filter(|_| !is_known(&typed));
    if let Some(meant) = meant {
        let problem =
            format!("is not a known key; did you mean `{meant}`? That {ABOVE_THE_TABLES}");
        return Err(Invalid::new(key, problem));
    }
    // A right name in a wrong table is as likely as a slip of the finger.
    let leaf = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let table = |key: &str| key.rsplit_once('.').map(|(table, _)| table.to_owned());
    let likeness = |known: &&str| {
        let compared = if TOP_LEVEL.contains(known) {
            leaf(&typed)
        } else {
            typed.clone()
        };
        let whole = strsim::normalized_damerau_levenshtein(&compared, known);
        let same_table = if table(&typed) == table(known) {
            0.25
        } else {
            0.0
        };
        whole + same_table + 2.0 * strsim::jaro_winkler(&leaf(&typed), &leaf(known))
    };
    let nearest = known()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .unwrap_or_default();
    let mut problem = format!("is not a known key; did you mean `{nearest}`?");
    if TOP_LEVEL.contains(&nearest) && typed.contains('.') {
        problem += &format!(" That {ABOVE_THE_TABLES}");
    }
    Err(Invalid::new(key, problem))
}

/// The end of a message about a key that was found in a table: where it goes, if it is a top-level
/// one.
pub(super) fn hint_if_top_level(key: &str) -> String {
    if TOP_LEVEL.contains(&key) {
        format!(". For all runs, `{key}` {ABOVE_THE_TABLES}")
    } else {
        String::new()
    }
}

/// The run's key that a key such as `sweep.learner.alpha` varies. Any other stays as it is.
fn of_a_run(key: &str) -> &str {
    VARYING_TABLES
        .iter()
        .fold(key, |key, table| key.strip_prefix(table).unwrap_or(key))
}

/// Reads a value as it was meant: `1e5` as a count, `1` as a real number, `Sigmoid` as a choice,
/// one name as a list.
pub(super) fn tidy(key: &str, value: Value) -> Value {
    match (EXAMPLES.get(key), value) {
        (Some(Value::Integer(_)), value) => whole_numbers(value),
        (Some(Value::Float(_)), Value::Integer(number)) => Value::Float(number as f64),
        (Some(Value::Array(_)), Value::String(text)) => vec![text].into(),
        (_, Value::String(text)) if CHOICES.contains(&key) => {
            text.trim().to_lowercase().replace('_', "-").into()
        }
        (_, value) => value,
    }
}

pub(super) fn whole_numbers(value: Value) -> Value {
    match value {
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e18 => {
            Value::Integer(number as i64)
        }
        Value::Array(items) => Value::Array(items.into_iter().map(whole_numbers).collect()),
        value => value,
    }
}

pub(super) fn is_count(key: &str) -> bool {
    has_type(key, Value::is_integer)
}

/// Whether a key holds text, or a list of texts, wherever in a file it stands.
pub(super) fn is_text(key: &str) -> bool {
    let holds_text = |example: &Value| example.get(0).unwrap_or(example).is_str();
    ["name", "confirm.tune", "confirm.metric", "until.metric"].contains(&key)
        || has_type(of_a_run(key), holds_text)
}

fn has_type(key: &str, is_of_type: impl Fn(&Value) -> bool) -> bool {
    if !is_option(key) {
        return EXAMPLES.get(key).is_some_and(is_of_type);
    }
    // Which model or rule the option belongs to is not yet known, so all that have it must agree.
    let none = Options::default();
    let of_models = ModelKind::all()
        .into_iter()
        .filter_map(|model| Some(model.configure(&none).ok()?.options));
    let of_rules = RuleKind::all()
        .into_iter()
        .filter_map(|rule| Some(rule.configure(&none).ok()?.options));
    let all: Vec<Options> = if key.starts_with(OPTION_TABLES[0]) {
        of_models.collect()
    } else {
        of_rules.collect()
    };
    let name = key.rsplit('.').next().unwrap_or_default();
    let defaults: Vec<Value> = all
        .iter()
        .filter_map(|options| Value::try_from(options.get(name)?).ok())
        .collect();
    !defaults.is_empty() && defaults.iter().all(is_of_type)
}

pub fn is_option(key: &str) -> bool {
    key.rsplit_once('.')
        .is_some_and(|(table, _)| OPTION_TABLES.contains(&table))
}
