//! Everything that describes one run but its seed: the keys, their defaults and their limits.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tdlab_core::error::{Invalid, within};
use tdlab_core::files;
use tdlab_core::game::max_plies;
use tdlab_core::registry::Kind;
use tdlab_games::GameKind;
use tdlab_learn::{LearnerConfig, Recipe, Schedule};
use tdlab_net::{ModelKind, NetworkConfig};
use toml::{Table, Value};

use super::defaults::default_settings;
use super::keys::{OPTION_TABLES, tidy};
use super::parent::Parent;
use super::settings::{Settings, flatten, nest, plain};

const MAX_GAMES: u64 = 9_999_999_999;
pub const MAX_EVALUATION_GAMES: u64 = 100_000_000;
const MAX_CHECKPOINTS: u64 = 1_000_000;
const MAX_RECORDS: u64 = 100;
const MAX_DIAGNOSTIC_GAMES: u64 = 100_000;
pub(super) const USUAL_DIAGNOSTIC_GAMES: u64 = 100;

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub game: String,
    pub games: u64,
    /// A checkpoint or run folder whose weights replace the random initial ones, or a
    /// configuration's folder, in which each seed has its own.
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
    /// Self-play games at each point, from which the signs of the network's health are taken.
    pub diagnostic_games: u64,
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
                diagnostic_games: USUAL_DIAGNOSTIC_GAMES,
            },
            output: OutputConfig {
                keep_checkpoints: None,
                recorded_games: 3,
                tensorboard: false,
            },
        }
    }
}

impl Config {
    /// A game's own defaults.
    pub fn defaults_of(game: &GameKind) -> Result<Self, Invalid> {
        Self::with_defaults(default_settings(game)?, &Settings::new())
    }

    /// The defaults of the game that `settings` name, overridden by them. Their keys have been
    /// checked.
    pub(super) fn from_settings(settings: &Settings) -> Result<Self, Invalid> {
        let named = settings.get("game").map(|name| tidy("game", name.clone()));
        let usual = Self::default().game;
        let game = GameKind::named(named.as_ref().and_then(Value::as_str).unwrap_or(&usual))?;
        Self::with_defaults(default_settings(&game)?, settings)
    }

    fn with_defaults(mut defaults: Settings, settings: &Settings) -> Result<Self, Invalid> {
        // A game's default options are those of its default model or rule, and would be unknown to
        // another.
        for (choice, table) in ["network.model", "learner.method"]
            .into_iter()
            .zip(OPTION_TABLES)
        {
            let chosen =
                |settings: &Settings| settings.get(choice).map(|name| tidy(choice, name.clone()));
            if chosen(settings).is_some() && chosen(settings) != chosen(&defaults) {
                defaults.retain(|key, _| !key.starts_with(table));
            }
        }
        let mut all = Self::default().settings();
        all.extend(
            defaults
                .iter()
                .chain(settings)
                .map(|(key, value)| (key.clone(), tidy(key, value.clone()))),
        );
        serde_path_to_error::deserialize(nest(&all)).map_err(|error| {
            let key = error.path().to_string();
            let reason = error
                .inner()
                .message()
                .replace("unknown variant", "unknown choice");
            let reason = ["u64", "usize"].iter().fold(reason, |reason, name| {
                reason.replace(name, "a whole number, not below 0")
            });
            Invalid::new(
                key.split('[').next().unwrap_or_default(),
                format!("is wrong: {}", reason.replace("f64", "a number")),
            )
        })
    }

    /// Every key that has a value.
    pub fn settings(&self) -> Settings {
        let table = Table::try_from(self)
            .expect("a configuration that was read from TOML can be written as TOML");

        flatten(table, &|_| false).into_iter().collect()
    }

    /// The settings that decide a run's results. A default that follows another key is left out
    /// when it does, and so are the last values of a constant schedule.
    pub fn reported(&self) -> Settings {
        let (mut config, learner) = (self.clone(), &self.learner);
        let is_constant = learner.schedule == Schedule::Constant;
        config
            .learner
            .final_alpha
            .take_if(|last| is_constant || *last == learner.alpha);
        config
            .learner
            .final_lambda
            .take_if(|last| is_constant || *last == learner.lambda);
        config
            .learner
            .final_exploration
            .take_if(|last| is_constant || *last == learner.exploration);
        config
            .evaluation
            .final_games
            .take_if(|games| *games == self.evaluation.games);
        config
            .settings()
            .into_iter()
            .filter(|(key, _)| !key.starts_with("output."))
            .collect()
    }

    /// Those of them that decide the weights. A constant schedule is the usual one with no last
    /// values.
    pub fn training(&self) -> Settings {
        let mut settings = self.reported();
        settings.retain(|key, _| !key.starts_with("evaluation."));
        if self.learner.schedule == Schedule::Constant {
            settings.insert("learner.schedule".into(), "linear".into());
        }
        settings
    }

    /// Stands for all that decides a run's weights after any number of games. Folders store it, so
    /// it must stay the same in later releases: a key that is added counts only when it is set to
    /// something new.
    pub(super) fn run_key(&self, seed: u64, parent: Option<&Parent>) -> String {
        let mut settings = self.training();
        settings.retain(|key, _| match key {
            "start_from" => false,
            "games" => self.learner.scheduled_key().is_some(),
            "learner.schedule" => {
                self.learner.scheduled_key().is_some() && self.learner.schedule != Schedule::Linear
            }
            "network.model" => !self.network.has_usual_model(),
            "learner.average" => self.learner.average > 0.0,
            "learner.revive" => self.learner.revive,
            "learner.replay" | "learner.replay_window" => self.learner.replay > 0,
            "learner.shortlist" => self.learner.shortlist > 0,
            _ => true,
        });
        let mut lines: Vec<String> = settings
            .iter()
            .map(|(key, value)| format!("{key}={}\n", plain(Some(value))))
            .collect();
        lines.sort();
        lines.push(format!("seed={seed}\n"));
        lines.extend(parent.map(|parent| parent.weights.clone()));
        files::fingerprint(lines)
    }

    /// After how many games `evaluation.every` calls for checkpoints, without end. A batch is never
    /// split for one.
    pub fn regular_checkpoints(&self) -> impl Iterator<Item = u64> {
        let every = self.evaluation.every.max(1);
        let batch = self.learner.batch.max(1) as u64;
        let next = move |games: &u64| {
            (games / every + 1)
                .checked_mul(every)?
                .checked_next_multiple_of(batch)
        };
        std::iter::successors(Some(0), next).skip(1)
    }

    /// Whether a finished run could carry on as if it had always been longer.
    pub(super) fn can_be_extended(&self) -> bool {
        self.learner.scheduled_key().is_none()
            && self.games.is_multiple_of(self.learner.batch as u64)
    }

    /// Checks the values, and fills in the defaults of the model's and the rule's options. Files
    /// that the values name are not opened here.
    pub fn checked(self, game: &GameKind) -> Result<Self, Invalid> {
        within("games", self.games, 1..=MAX_GAMES)?;
        self.recipe(game, 0)?;
        self.learner.check_warmup(self.games)?;
        self.check_measuring(game)?;
        self.with_all_options()
    }

    pub(super) fn recipe(&self, game: &GameKind, seed: u64) -> Result<Recipe, Invalid> {
        Recipe::new(
            game.encoded(&self.network)?,
            &self.network,
            &self.learner,
            self.games,
            seed,
        )
    }

    /// Fills in the defaults of the model's and the rule's options.
    pub(super) fn with_all_options(mut self) -> Result<Self, Invalid> {
        let model = ModelKind::find("network.model", &self.network.model)?;
        self.network.options = model.configure(&self.network.options)?.options;
        self.learner.options = self
            .learner
            .rule()?
            .configure(&self.learner.options)?
            .options;
        for (table, options) in OPTION_TABLES
            .into_iter()
            .zip([&self.network.options, &self.learner.options])
        {
            Table::try_from(options).map_err(|cause| {
                Invalid::new(table, format!("cannot be saved as TOML: {cause}"))
            })?;
        }
        Ok(self)
    }

    fn check_measuring(&self, game: &GameKind) -> Result<(), Invalid> {
        let Self {
            evaluation, output, ..
        } = self;
        within(
            "evaluation.diagnostic_games",
            evaluation.diagnostic_games,
            0..=MAX_DIAGNOSTIC_GAMES,
        )?;
        within(
            "evaluation.every",
            evaluation.every,
            self.games.div_ceil(MAX_CHECKPOINTS)..=MAX_GAMES,
        )?;
        within(
            "evaluation.look_ahead",
            evaluation.look_ahead,
            0..=max_plies(game.facts.chance),
        )?;
        within(
            "evaluation.games",
            evaluation.games,
            0..=MAX_EVALUATION_GAMES,
        )?;
        within(
            "evaluation.final_games",
            evaluation.final_games.unwrap_or(0),
            0..=MAX_EVALUATION_GAMES,
        )?;
        within(
            "evaluation.head_to_head",
            evaluation.head_to_head,
            0..=MAX_EVALUATION_GAMES,
        )?;
        if let Some((_, twice)) = evaluation
            .opponents
            .iter()
            .enumerate()
            .find(|(i, name)| evaluation.opponents[..*i].contains(name))
        {
            return Err(Invalid::new(
                "evaluation.opponents",
                format!("lists `{twice}` twice"),
            ));
        }
        within(
            "output.keep_checkpoints",
            output.keep_checkpoints.unwrap_or(1),
            1..=MAX_CHECKPOINTS,
        )?;
        within(
            "output.recorded_games",
            output.recorded_games,
            0..=MAX_RECORDS,
        )
    }
}
