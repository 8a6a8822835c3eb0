//! Which columns some runs can be compared by, and which of those decides.

use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_games::GameKind;
use tdlab_net::Head;

use super::column::Quantity;
use super::{Column, Config, State, StoredRun};

impl Column {
    /// The measures of strength that all these configurations will end with, the default first.
    pub fn planned(configs: &[&Config]) -> Vec<Self> {
        let plays = |config: &Config, opponent: &String| {
            let evaluation = &config.evaluation;
            evaluation.opponents.contains(opponent)
                && evaluation.final_games.unwrap_or(evaluation.games) > 0
        };
        let opponents = configs
            .iter()
            .take(1)
            .flat_map(|config| &config.evaluation.opponents);
        strengths(
            configs,
            opponents.filter(|opponent| configs.iter().all(|config| plays(config, opponent))),
        )
    }

    /// The same for runs that exist, which may have met more opponents than their settings name.
    pub fn shared(runs: &[&StoredRun]) -> Vec<Self> {
        let plays = |run: &StoredRun, name: &str| {
            run.status
                .measures
                .against(name)
                .is_some_and(|opponent| opponent.final_games > 0)
        };
        // A diverged run counts against its configuration whoever it has met.
        let mut players = runs.to_vec();
        if runs.iter().any(|run| run.status.state != State::Diverged) {
            players.retain(|run| run.status.state != State::Diverged);
        }
        let opponents = players
            .iter()
            .take(1)
            .flat_map(|run| &run.status.measures.opponents);
        let shared = opponents
            .map(|opponent| &opponent.name)
            .filter(|name| players.iter().all(|run| plays(run, name)));
        strengths(
            &runs.iter().map(|run| &run.config).collect::<Vec<_>>(),
            shared,
        )
    }

    /// The one of `strengths` called `name`, which may leave out the opponent, or else the first.
    pub fn choose(name: Option<&str>, strengths: &[Self]) -> Result<Self> {
        let Some(name) = name else {
            return Ok(Self::first_of(strengths));
        };
        let is_named = |metric: &&Self| {
            metric.name.eq_ignore_ascii_case(name)
                || metric.quantity.name().eq_ignore_ascii_case(name)
        };
        // Two opponents' paths may differ in nothing but case.
        let exact = strengths.iter().find(|metric| metric.name == name);
        let Some(metric) = exact.or_else(|| strengths.iter().find(is_named)) else {
            let names: Vec<_> = strengths
                .iter()
                .map(|metric| metric.name.as_str())
                .collect();
            let names = if names.is_empty() {
                "none".into()
            } else {
                names.join(", ")
            };
            refuse!(
                "`{name}` is not a metric of all these runs; they have: {names}. `tdlab evaluate` adds an opponent"
            );
        };
        Ok(metric.clone())
    }
}

/// A lab's default metric comes first. Then come points, or wins if any of the networks ignores
/// gammons, or the score in a game with draws.
fn strengths<'a>(configs: &[&Config], opponents: impl Iterator<Item = &'a String>) -> Vec<Column> {
    let Some(game) = configs
        .first()
        .and_then(|config| GameKind::named(&config.game).ok())
    else {
        return Vec::new();
    };
    let results = if game.facts.has_draws {
        [Quantity::Score, Quantity::Wins]
    } else if configs
        .iter()
        .any(|config| config.network.outputs == Head::Win)
    {
        [Quantity::Wins, Quantity::Points]
    } else {
        [Quantity::Points, Quantity::Wins]
    };
    let mut strengths: Vec<Column> = opponents
        .flat_map(|opponent| results.clone().map(|result| result.against(opponent)))
        .collect();
    for metric in game.metrics() {
        let place = if metric.is_default {
            0
        } else {
            strengths.len()
        };
        strengths.insert(place, metric.description.into());
    }
    strengths
}
