//! The games that this program has, as far as they can be known without their types.

use std::sync::Arc;

use super::StoredRun;
use super::head_to_head::{self, Lead};
use super::metric_kind::{METRICS, MetricKind};
use super::settings::{Settings, flatten};
use crate::Result;
use crate::error::Invalid;
use crate::game::Playable;
use crate::metric::ReferenceError;
use crate::registry::{Named, Registry};

type PlayLead = dyn Fn([&StoredRun; 2], u64, &dyn Fn() -> bool) -> Result<Option<Lead>> + Send + Sync;

#[derive(Clone)]
pub struct GameKind {
    pub name: &'static str,
    pub has_draws: bool,
    pub max_points: u8,
    pub file_extension: Option<&'static str>,
    /// These two are put off until they are needed, since every command starts by listing all the games.
    defaults: Arc<dyn Fn() -> Result<Settings, Invalid> + Send + Sync>,
    own_metric: Arc<dyn Fn() -> Option<MetricKind> + Send + Sync>,
    /// [`head_to_head::lead`] for this game.
    pub lead: Arc<PlayLead>,
}

/// A [`Lab`](crate::Lab) adds them all. The unit tests have none, and get the games of a new one.
#[cfg(not(test))]
pub static GAMES: Registry<GameKind> = Registry::new(Vec::new);
#[cfg(test)]
pub static GAMES: Registry<GameKind> = Registry::new(|| crate::Lab::new().game_kinds());

impl GameKind {
    pub fn of<G: Playable>(game: &G) -> Self {
        let [for_defaults, for_metric, for_lead] = [game.clone(), game.clone(), game.clone()];
        Self {
            name: G::NAME,
            has_draws: G::HAS_DRAWS,
            max_points: G::MAX_POINTS,
            file_extension: G::FILE_EXTENSION,
            defaults: Arc::new(move || default_settings(&for_defaults)),
            own_metric: Arc::new(move || {
                (!for_metric.reference_decisions().is_empty()).then(|| MetricKind::of::<G, _>(ReferenceError))
            }),
            lead: Arc::new(move |runs, games, go_on| head_to_head::lead(&for_lead, runs, games, go_on)),
        }
    }

    pub fn named(name: &str) -> Result<Self, Invalid> {
        GAMES.find("game", "game", name)
    }

    pub(super) fn defaults(&self) -> Result<Settings, Invalid> {
        (self.defaults)()
    }

    /// Its own, and then the lab's.
    pub fn metrics(&self) -> Vec<MetricKind> {
        let added = METRICS.all().into_iter().filter(|metric| metric.game == self.name);
        (self.own_metric)().into_iter().chain(added).collect()
    }

    /// The same by the game's name. An unknown game has none.
    pub fn metrics_of(name: &str) -> Vec<MetricKind> {
        Self::named(name).map(|game| game.metrics()).unwrap_or_default()
    }
}

impl Named for GameKind {
    fn name(&self) -> &str {
        self.name
    }
}

/// What a game puts in place of the classic recipe's settings.
pub(super) fn default_settings<G: Playable>(game: &G) -> Result<Settings, Invalid> {
    let inputs = game.encoders().first().map_or("", |&(name, _)| name);
    let opponent = game.baselines().first().map_or("random", |baseline| baseline.name);
    let mut settings = Settings::from_iter([
        ("game".into(), G::NAME.into()),
        ("network.inputs".into(), inputs.into()),
        ("evaluation.opponents".into(), vec![opponent].into()),
    ]);
    let unusable = |cause: &dyn std::fmt::Display| {
        Invalid::new("game", format!("is `{}`, whose `DEFAULTS` cannot be used: {cause}", G::NAME))
    };
    let own = G::DEFAULTS.parse().map_err(|cause: toml::de::Error| unusable(&cause))?;
    for (key, value) in flatten(own, &|_| false) {
        super::keys::check_key(&key, &[]).map_err(|invalid| unusable(&crate::Error::from(invalid)))?;
        settings.insert(key, value);
    }
    Ok(settings)
}
