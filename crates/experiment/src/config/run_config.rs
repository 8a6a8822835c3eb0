//! Everything that describes one run but its seed: the keys, their defaults and their limits.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use tdlab_core::error::{Invalid, within};
use tdlab_core::game::max_plies;
use tdlab_core::registry::Kind;
use tdlab_games::GameKind;
use tdlab_learn::{LearnerConfig, Recipe, Spacing, Stops};
use tdlab_net::{ModelKind, NetworkConfig};
use toml::Table;

use super::settings::{OPTION_TABLES, Settings, flatten, nest};

const MAX_GAMES: u64 = 9_999_999_999;
pub const MAX_EVALUATION_GAMES: u64 = 100_000_000;
const MAX_CHECKPOINTS: u64 = 1_000_000;
const MAX_RECORDS: u64 = 100;
const MAX_DIAGNOSTIC_GAMES: u64 = 100_000;
pub const USUAL_DIAGNOSTIC_GAMES: u64 = 100;

/// The classic recipe, before any game's own defaults.
pub static CLASSIC: LazyLock<Settings> = LazyLock::new(|| Config::default().settings());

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
    /// The plan finds these, and a run's status stores them.
    #[serde(skip)]
    pub contents: Contents,
}

/// For each key that names something which can change behind its name, such as a file: what that
/// holds. A run is known by this, and not by the name.
pub type Contents = BTreeMap<String, String>;

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EvaluationConfig {
    /// Games between points on the curve, and between checkpoints.
    pub every: u64,
    #[serde(default)]
    pub spacing: Spacing,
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
        let game = GameKind::usual();
        Self {
            game: game.facts.name.into(),
            games: 100_000,
            start_from: None,
            network: NetworkConfig::default(),
            learner: LearnerConfig::default(),
            evaluation: EvaluationConfig {
                every: 10_000,
                spacing: Spacing::Even,
                games: 2_000,
                final_games: None,
                opponents: vec![usual_opponent(&game).into()],
                look_ahead: 0,
                head_to_head: 0,
                diagnostic_games: USUAL_DIAGNOSTIC_GAMES,
            },
            output: OutputConfig {
                keep_checkpoints: None,
                recorded_games: 3,
                tensorboard: false,
            },
            contents: Contents::new(),
        }
    }
}

pub fn usual_opponent(game: &GameKind) -> &'static str {
    game.first_baseline().unwrap_or("random")
}

impl Config {
    /// Every key that has a value.
    pub fn settings(&self) -> Settings {
        let table = Table::try_from(self).expect("what was read from TOML can be written as TOML");
        flatten(table).into_iter().collect()
    }

    /// The inverse of [`Config::settings`].
    pub(super) fn from_all_settings(settings: &Settings) -> Result<Self, Invalid> {
        serde_path_to_error::deserialize(nest(settings)).map_err(|error| {
            let path = error.path().to_string();
            let key = path.split('[').next().unwrap_or_default();
            let reason = error.inner().message();
            let reason = reason
                .replace("unknown variant", "unknown choice")
                .replace("u64", "a whole number, not below 0")
                .replace("usize", "a whole number, not below 0")
                .replace("f64", "a number");
            Invalid::new(key, format!("is wrong: {reason}"))
        })
    }

    /// After how many games `evaluation.every` calls for checkpoints, without end. A batch is never
    /// split for one.
    pub fn regular_checkpoints(&self) -> impl Iterator<Item = u64> {
        let stops = self.evaluation.stops(u64::MAX);
        let batch = self.learner.batch.max(1) as u64;
        let next = move |&games: &u64| stops.after(games).checked_next_multiple_of(batch);
        std::iter::successors(Some(0), next).skip(1)
    }

    /// Whether a finished run could carry on as if it had always been longer.
    pub(crate) fn can_be_extended(&self) -> bool {
        self.learner.scheduled_key().is_none()
            && self.games.is_multiple_of(self.learner.batch as u64)
    }

    /// Checks the values, and fills in the defaults of its parts' options. Files
    /// that the values name are not opened here.
    pub fn checked(self, game: &GameKind) -> Result<Self, Invalid> {
        within("games", self.games, 1..=MAX_GAMES)?;
        self.recipe(game, 0)?.architecture.check_gradient()?;
        self.learner.check_warmup(self.games)?;
        self.evaluation.check(game, self.games)?;
        let kept = self.output.keep_checkpoints.unwrap_or(1);
        within("output.keep_checkpoints", kept, 1..=MAX_CHECKPOINTS)?;
        let recorded = self.output.recorded_games;
        within("output.recorded_games", recorded, 0..=MAX_RECORDS)?;
        self.with_all_options()
    }

    pub(crate) fn recipe(&self, game: &GameKind, seed: u64) -> Result<Recipe, Invalid> {
        let game = game.encoded(&self.network)?;
        Recipe::new(game, &self.network, &self.learner, self.games, seed)
    }

    /// Fills in the defaults of the options of the model, the rule and the optimiser.
    pub(crate) fn with_all_options(mut self) -> Result<Self, Invalid> {
        let model = ModelKind::find("network.model", &self.network.model)?;
        self.network.options = model.configure(&self.network.options)?.options;
        let rule = self.learner.rule()?;
        self.learner.options = rule.configure(&self.learner.options)?.options;
        let optimiser = self.learner.optimiser()?;
        self.learner.optimiser_options = optimiser
            .configure(&self.learner.optimiser_options)?
            .options;
        let options = [
            &self.network.options,
            &self.learner.options,
            &self.learner.optimiser_options,
        ];
        for (table, options) in OPTION_TABLES.into_iter().zip(options) {
            let unsavable =
                |cause| Invalid::new(table, format!("cannot be saved as TOML: {cause}"));
            Table::try_from(options).map_err(unsavable)?;
        }
        Ok(self)
    }
}

impl EvaluationConfig {
    pub(crate) fn stops(&self, goal: u64) -> Stops {
        Stops {
            every: self.every.max(1),
            spacing: self.spacing,
            goal,
        }
    }

    /// Games against each opponent at the last point.
    pub fn games_at_end(&self) -> u64 {
        self.final_games.unwrap_or(self.games)
    }

    fn check(&self, game: &GameKind, trained_games: u64) -> Result<(), Invalid> {
        let check = |key, value, range| within(&format!("evaluation.{key}"), value, range);
        let (diagnostic_games, most_plies) = (self.diagnostic_games, max_plies(game.facts.chance));
        check(
            "diagnostic_games",
            diagnostic_games,
            0..=MAX_DIAGNOSTIC_GAMES,
        )?;
        let least_apart = match self.spacing {
            Spacing::Even => trained_games.div_ceil(MAX_CHECKPOINTS),
            Spacing::Log => 1,
        };
        check("every", self.every, least_apart..=MAX_GAMES)?;
        check("look_ahead", self.look_ahead.into(), 0..=most_plies.into())?;
        check("games", self.games, 0..=MAX_EVALUATION_GAMES)?;
        check("final_games", self.games_at_end(), 0..=MAX_EVALUATION_GAMES)?;
        check("head_to_head", self.head_to_head, 0..=MAX_EVALUATION_GAMES)?;
        for (place, name) in self.opponents.iter().enumerate() {
            if self.opponents[..place].contains(name) {
                let problem = format!("lists `{name}` twice");
                return Err(Invalid::new("evaluation.opponents", problem));
            }
        }
        Ok(())
    }
}
