//! The games that this program has, as far as they can be known without their types.

use std::sync::Arc;

use tdlab_any_game::metric::ReferenceError;
use tdlab_core::Result;
use tdlab_core::error::Invalid;
use tdlab_core::game::{Chance, Playable};
use tdlab_core::registry::{Named, Registry};

use super::code::Code;
use super::head_to_head::Lead;
use super::metric_kind::{METRICS, MetricKind};
use super::settings::{Settings, flatten};
use super::{Column, Death, StoredRun, code, head_to_head, rescoring};

type PlayLead =
    dyn Fn([&StoredRun; 2], u64, &dyn Fn() -> bool) -> Result<Option<Lead>> + Send + Sync;

type FindDeath = dyn Fn(&StoredRun) -> Option<Death> + Send + Sync;
type Examine = dyn Fn(&[&StoredRun]) -> Code + Send + Sync;
type HasChanged = dyn Fn(&StoredRun, &Column) -> bool + Send + Sync;

#[derive(Clone)]
pub struct GameKind {
    pub name: &'static str,
    pub has_draws: bool,
    pub max_points: u8,
    pub chance: Chance,
    pub has_forcing_moves: bool,
    pub file_extension: Option<&'static str>,
    /// These two are put off until they are needed, since every command starts by listing all the games.
    defaults: Arc<dyn Fn() -> Result<Settings, Invalid> + Send + Sync>,
    own_metric: Arc<dyn Fn() -> Option<MetricKind> + Send + Sync>,
    /// [`head_to_head::lead`] for this game.
    pub lead: Arc<PlayLead>,
    /// [`Death::of`] for this game.
    pub death: Arc<FindDeath>,
    /// [`code::examine`] for this game.
    pub examine: Arc<Examine>,
    /// Whether the metric or the hand-written opponent behind one of a run's columns has changed.
    pub has_changed: Arc<HasChanged>,
}

/// A [`Lab`](tdlab::Lab) adds them all. The unit tests have none, and get the games of a new one.

pub static GAMES: Registry<GameKind> = Registry::new(|| {
    use tdlab_games::*;
    vec![
        GameKind::of(&backgammon::Backgammon),
        GameKind::of(&ultimate::Ultimate),
        GameKind::of(&pentagame::Pentagame),
        GameKind::of(&chess::Chess),
        GameKind::of(&pong::Pong::default()),
    ]
});

impl GameKind {
    pub fn of<G: Playable>(game: &G) -> Self {
        let [
            for_defaults,
            for_metric,
            for_lead,
            for_runs,
            for_columns,
            for_death,
        ] = std::array::from_fn(|_| game.clone());
        Self {
            name: G::NAME,
            has_draws: G::HAS_DRAWS,
            max_points: G::MAX_POINTS,
            chance: G::CHANCE,
            has_forcing_moves: G::HAS_FORCING_MOVES,
            file_extension: G::FILE_EXTENSION,
            defaults: Arc::new(move || default_settings(&for_defaults)),
            own_metric: Arc::new(move || {
                (!for_metric.reference_decisions().is_empty()).then(|| {
                    let mut metric = MetricKind::of::<G, _>(ReferenceError);
                    metric.is_built_in = true;
                    metric
                })
            }),
            death: Arc::new(move |run| Death::of(&for_death, run)),
            lead: Arc::new(move |runs, games, go_on| {
                head_to_head::lead(&for_lead, runs, games, go_on)
            }),
            examine: Arc::new(move |runs| code::examine(&for_runs, runs, None)),
            has_changed: Arc::new(move |run, column| match column.opponent() {
                Some(opponent) => rescoring::changed_matches(&for_columns, run)
                    .iter()
                    .any(|name| name == opponent),
                None => !code::changed_metrics(&for_columns, run, &|name| name == column.name)
                    .is_empty(),
            }),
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
        let added = METRICS
            .all()
            .into_iter()
            .filter(|metric| metric.game == self.name);
        (self.own_metric)().into_iter().chain(added).collect()
    }

    /// The same by the game's name. An unknown game has none.
    pub fn metrics_of(name: &str) -> Vec<MetricKind> {
        Self::named(name)
            .map(|game| game.metrics())
            .unwrap_or_default()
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
    let opponent = game
        .baselines()
        .first()
        .map_or("random", |baseline| baseline.name);
    let mut settings = Settings::from_iter([
        ("game".into(), G::NAME.into()),
        ("network.inputs".into(), inputs.into()),
        ("evaluation.opponents".into(), vec![opponent].into()),
    ]);
    let unusable = |cause: &dyn std::fmt::Display| {
        Invalid::new(
            "game",
            format!("is `{}`, whose `DEFAULTS` cannot be used: {cause}", G::NAME),
        )
    };
    let own = G::DEFAULTS
        .parse()
        .map_err(|cause: toml::de::Error| unusable(&cause))?;
    for (key, value) in flatten(own, &|_| false) {
        super::keys::check_key(&key, &[])
            .map_err(|invalid| unusable(&tdlab_core::Error::from(invalid)))?;
        settings.insert(key, value);
    }
    Ok(settings)
}
