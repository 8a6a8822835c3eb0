//! Everything that describes one run but its seed: the keys, their defaults and their limits.

use std::path::PathBuf;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::parent::Parent;
use super::settings::{Settings, flatten, nest, plain};
use crate::error::{Invalid, within};
use crate::files;
use crate::game::{GAMES, Playable, Traits};
use crate::learn::{LearnerConfig, Schedule};
use crate::net::NetworkConfig;
use crate::play::names::max_plies;

const MAX_GAMES: u64 = 9_999_999_999;
pub const MAX_EVALUATION_GAMES: u64 = 100_000_000;
const MAX_CHECKPOINTS: u64 = 1_000_000;
const MAX_RECORDS: u64 = 100;

/// Keys whose values are one of a few words, in any letter case.
const CHOICES: [&str; 9] = [
    "game",
    "network.activation",
    "network.inputs",
    "network.outputs",
    "learner.method",
    "learner.loss",
    "learner.optimiser",
    "learner.targets",
    "learner.schedule",
];

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub game: String,
    pub games: u64,
    /// A checkpoint or run folder whose weights replace the random initial ones, or a configuration's folder, in
    /// which each seed has its own.
    pub start_from: Option<PathBuf>,
    pub network: NetworkConfig,
    pub learner: LearnerConfig,
    pub evaluation: EvaluationConfig,
    pub output: OutputConfig,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EvaluationConfig {
    /// Games between points on the curve, and between checkpoints.
    pub every: u64,
    /// Games against each opponent at each point.
    pub games: u64,
    /// The same for the last point, which is the run's score; `None` means `games`.
    pub final_games: Option<u64>,
    pub opponents: Vec<String>,
    /// The plies that the network looks ahead in these games.
    pub look_ahead: u32,
    /// Games between the last checkpoints of two configurations, seed against seed.
    pub head_to_head: u64,
}

/// What is kept on disk. None of it changes a result, so it may change while a run is under way.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OutputConfig {
    /// How many checkpoints to keep, spread over the run; `None` keeps all.
    pub keep_checkpoints: Option<u64>,
    /// Self-play games recorded with each checkpoint.
    pub recorded_games: u64,
    pub tensorboard: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            game: "backgammon".into(),
            games: 100_000,
            start_from: None,
            network: NetworkConfig::default(),
            learner: LearnerConfig::default(),
            evaluation: EvaluationConfig {
                every: 10_000,
                games: 2_000,
                final_games: None,
                opponents: vec!["pubeval".into()],
                look_ahead: 0,
                head_to_head: 0,
            },
            output: OutputConfig { keep_checkpoints: None, recorded_games: 3, tensorboard: false },
        }
    }
}

/// Every key, with a value of the right type.
static EXAMPLES: LazyLock<Settings> = LazyLock::new(|| {
    let mut config = Config { start_from: Some(PathBuf::new()), ..Config::default() };
    config.learner.final_alpha = Some(0.0);
    config.learner.final_lambda = Some(0.0);
    config.learner.final_exploration = Some(0.0);
    config.evaluation.final_games = Some(0);
    config.output.keep_checkpoints = Some(0);
    config.settings()
});

/// Refuses a key that is neither a run's nor one of `also_known`, and names the nearest that is.
pub(super) fn check_key(key: &str, also_known: &[&str]) -> Result<(), Invalid> {
    let known = || EXAMPLES.keys().map(String::as_str).chain(also_known.iter().copied());
    if known().any(|known| known == key) {
        return Ok(());
    }
    // A right name in a wrong table is as likely as a slip of the finger.
    let typed: String = key.to_lowercase().chars().take(100).collect();
    let leaf = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let likeness = |known: &&str| {
        let whole = strsim::normalized_damerau_levenshtein(&typed, known);
        whole + 2.0 * strsim::jaro_winkler(&leaf(&typed), &leaf(known))
    };
    let nearest = known().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
    Err(Invalid::new(key, format!("is not a known key; did you mean `{nearest}`?")))
}

/// Reads a value as it was meant: `1e5` as a count, `1` as a real number, `Sigmoid` as a choice, one name as a list.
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
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e18 => Value::Integer(number as i64),
        Value::Array(items) => Value::Array(items.into_iter().map(whole_numbers).collect()),
        value => value,
    }
}

pub(super) fn is_count(key: &str) -> bool {
    EXAMPLES.get(key).is_some_and(Value::is_integer)
}

impl Config {
    /// A game's own defaults.
    pub fn for_game(name: &str) -> Self {
        Self::from_settings(&Settings::from_iter([("game".into(), name.into())]))
            .expect("the defaults are sound")
    }

    /// The defaults of the game that `settings` name, overridden by them. Their keys have been checked.
    pub(super) fn from_settings(settings: &Settings) -> Result<Self, Invalid> {
        let mut all = Self::default().settings();
        let game = settings.get("game").and_then(Value::as_str).map(|name| {
            Traits::of(name).map_err(|_| {
                Invalid::new(
                    "game",
                    format!("is `{name}`, an unknown game; the games are: {}", GAMES.join(", ")),
                )
            })
        });
        let defaults =
            game.transpose()?.map_or("", |game| game.defaults).parse().expect("a game's defaults are TOML");
        all.extend(flatten(defaults, &|_| false));
        all.extend(settings.iter().map(|(key, value)| (key.clone(), tidy(key, value.clone()))));
        serde_path_to_error::deserialize(nest(&all)).map_err(|error| {
            let key = error.path().to_string();
            let reason = error.inner().message().replace("unknown variant", "unknown choice");
            let reason = ["u64", "usize"]
                .iter()
                .fold(reason, |reason, name| reason.replace(name, "a whole number, not below 0"));
            Invalid::new(
                key.split('[').next().unwrap_or_default(),
                format!("is wrong: {}", reason.replace("f64", "a number")),
            )
        })
    }

    /// Every key that has a value.
    pub fn settings(&self) -> Settings {
        let table =
            Table::try_from(self).expect("a configuration that was read from TOML can be written as TOML");
        flatten(table, &|_| false).into_iter().collect()
    }

    /// The settings that decide a run's results. A default that follows another key is left out when it does.
    pub fn reported(&self) -> Settings {
        let (mut config, learner) = (self.clone(), &self.learner);
        config.learner.final_alpha.take_if(|last| *last == learner.alpha);
        config.learner.final_lambda.take_if(|last| *last == learner.lambda);
        config.learner.final_exploration.take_if(|last| *last == learner.exploration);
        config.evaluation.final_games.take_if(|games| *games == self.evaluation.games);
        config.settings().into_iter().filter(|(key, _)| !key.starts_with("output.")).collect()
    }

    /// Those of them that decide the weights.
    pub fn training(&self) -> Settings {
        self.reported().into_iter().filter(|(key, _)| !key.starts_with("evaluation.")).collect()
    }

    /// Stands for all that decides a run's weights after any number of games. Folders store it, so it must stay the
    /// same in later releases: a key that is added counts only when it is set to something new.
    pub(super) fn run_key(&self, seed: u64, parent: Option<&Parent>) -> String {
        let mut settings = self.training();
        settings.retain(|key, _| match key {
            "start_from" => false,
            "games" => self.learner.scheduled_key().is_some(),
            "learner.schedule" => {
                self.learner.scheduled_key().is_some() && self.learner.schedule != Schedule::Linear
            }
            "learner.average" => self.learner.average > 0.0,
            _ => true,
        });
        let mut lines: Vec<String> =
            settings.iter().map(|(key, value)| format!("{key}={}\n", plain(Some(value)))).collect();
        lines.sort();
        lines.push(format!("seed={seed}\n"));
        lines.extend(parent.map(|parent| parent.weights.clone()));
        files::fingerprint(lines)
    }

    /// Whether a finished run could carry on as if it had always been longer.
    pub(super) fn can_be_extended(&self) -> bool {
        self.learner.scheduled_key().is_none() && self.games.is_multiple_of(self.learner.batch as u64)
    }

    /// Checks the values. Files that they name are not opened here.
    pub(super) fn check<G: Playable>(&self, game: &G) -> Result<(), Invalid> {
        let Self { evaluation, output, .. } = self;
        within("games", self.games, 1..=MAX_GAMES)?;
        self.network.check()?;
        self.learner.check::<G>(&self.network.shape(self.network.encoder(game)?.inputs()))?;
        within("evaluation.every", evaluation.every, self.games.div_ceil(MAX_CHECKPOINTS)..=MAX_GAMES)?;
        within("evaluation.look_ahead", evaluation.look_ahead, 0..=max_plies::<G>())?;
        within("evaluation.games", evaluation.games, 0..=MAX_EVALUATION_GAMES)?;
        within("evaluation.final_games", evaluation.final_games.unwrap_or(0), 0..=MAX_EVALUATION_GAMES)?;
        within("evaluation.head_to_head", evaluation.head_to_head, 0..=MAX_EVALUATION_GAMES)?;
        if let Some((_, twice)) = evaluation
            .opponents
            .iter()
            .enumerate()
            .find(|(i, name)| evaluation.opponents[..*i].contains(name))
        {
            return Err(Invalid::new("evaluation.opponents", format!("lists `{twice}` twice")));
        }
        within("output.keep_checkpoints", output.keep_checkpoints.unwrap_or(1), 1..=MAX_CHECKPOINTS)?;
        within("output.recorded_games", output.recorded_games, 0..=MAX_RECORDS)
    }
}
