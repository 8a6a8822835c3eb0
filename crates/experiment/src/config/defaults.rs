//! A configuration in three layers: the classic recipe, its game's own defaults, and its settings.

use tdlab_core::Error;
use tdlab_core::error::Invalid;
use tdlab_games::GameKind;

use super::keys::{check_key, tidy};
use super::run_config::{CLASSIC, Config, usual_opponent};
use super::settings::{OPTION_TABLES, OWNERS, Settings, flatten};

impl Config {
    /// A game's own defaults.
    pub fn defaults_of(game: &GameKind) -> Result<Self, Invalid> {
        Self::of_game(game, &Settings::new())
    }

    /// The defaults of the game that `settings` name, overridden by them. Their keys have been
    /// checked.
    pub(super) fn from_settings(settings: &Settings) -> Result<Self, Invalid> {
        let game = match settings.get("game").map(|name| tidy("game", name.clone())) {
            Some(toml::Value::String(name)) => GameKind::named(&name)?,
            _ => GameKind::usual(),
        };
        Self::of_game(&game, settings)
    }

    fn of_game(game: &GameKind, settings: &Settings) -> Result<Self, Invalid> {
        let mut defaults = default_settings(game)?;
        // A game's default options are those of its default model, rule or optimiser, and would be
        // unknown to another.
        for (owner, table) in OWNERS.into_iter().zip(OPTION_TABLES) {
            let chosen = |among: &Settings| Some(tidy(owner, among.get(owner)?.clone()));
            if chosen(settings).is_some() && chosen(settings) != chosen(&defaults) {
                defaults.retain(|key, _| !key.starts_with(table));
            }
        }
        let mut all = CLASSIC.clone();
        for (key, value) in defaults.iter().chain(settings) {
            all.insert(key.clone(), tidy(key, value.clone()));
        }
        Self::from_all_settings(&all)
    }
}

/// What a game puts in place of the classic recipe's settings.
fn default_settings(game: &GameKind) -> Result<Settings, Invalid> {
    let name = game.facts.name;
    let encoders = game.own_encoder_names();
    let inputs = encoders.first().copied().unwrap_or_default();
    let opponents = vec![usual_opponent(game)];
    let mut settings = Settings::new();
    settings.insert("game".into(), name.into());
    settings.insert("network.inputs".into(), inputs.into());
    settings.insert("evaluation.opponents".into(), opponents.into());
    let unusable = |cause: &dyn std::fmt::Display| {
        let problem = format!("is `{name}`, whose `DEFAULTS` cannot be used: {cause}");
        Invalid::new("game", problem)
    };
    let own = game.facts.defaults.parse::<Settings>();
    for (key, value) in flatten(own.map_err(|cause| unusable(&cause))?) {
        check_key(&key, &[]).map_err(|invalid| unusable(&Error::from(invalid)))?;
        settings.insert(key, value);
    }
    Ok(settings)
}
