//! Which columns some runs can be compared by, and which of those decides.

use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_games::GameKind;
use tdlab_net::Head;

use super::column::{Column, Quantity};
use crate::config::run_config::Config;
use crate::store::renaming::stored_name;
use crate::store::status::State;
use crate::store::stored_run::StoredRun;

impl Column {
    /// The measures of strength that all these configurations will end with, the default first.
    pub fn planned(configs: &[&Config]) -> Vec<Self> {
        let Some(first) = configs.first() else {
            return Vec::new();
        };
        let mut opponents: Vec<&String> = first.evaluation.opponents.iter().collect();
        for Config { evaluation, .. } in configs {
            opponents
                .retain(|it| evaluation.opponents.contains(it) && evaluation.games_at_end() > 0);
        }
        strengths(configs, &opponents)
    }

    /// The same for runs that exist, which may have met more opponents than their settings name.
    pub fn shared(runs: &[&StoredRun]) -> Vec<Self> {
        // A diverged run counts against its configuration whoever it has met.
        let mut players = runs.to_vec();
        if runs.iter().any(|run| run.status.state != State::Diverged) {
            players.retain(|run| run.status.state != State::Diverged);
        }
        let Some(first) = players.first().map(|run| &run.status.measures) else {
            return Vec::new();
        };
        let mut opponents: Vec<&String> = first.opponents.iter().map(|it| &it.name).collect();
        for measures in players.iter().map(|run| &run.status.measures) {
            opponents.retain(|name| measures.against(name).is_some_and(|it| it.final_games > 0));
        }
        let configs: Vec<&Config> = runs.iter().map(|run| &run.config).collect();
        strengths(&configs, &opponents)
    }

    /// The one of `strengths` called `name`, which may leave out the opponent, or else the first.
    pub fn choose(name: Option<&str>, strengths: &[Self]) -> Result<Self> {
        let Some(name) = name else {
            return Ok(Self::first_of(strengths));
        };
        let is_named = |metric: &&Self| {
            metric.name.eq_ignore_ascii_case(name)
                || stored_name(&metric.name).eq_ignore_ascii_case(name)
                || metric.quantity.name().eq_ignore_ascii_case(name)
        };
        // Two opponents' paths may differ in nothing but case.
        let exact = strengths.iter().find(|metric| metric.name == name);
        if let Some(metric) = exact.or_else(|| strengths.iter().find(is_named)) {
            return Ok(metric.clone());
        }
        let mut names: Vec<&str> = strengths.iter().map(|metric| &*metric.name).collect();
        if names.is_empty() {
            names.push("none");
        }
        refuse!(
            "`{name}` is not a metric of all these runs; they have: {}. `tdlab evaluate` adds an \
             opponent",
            names.join(", ")
        );
    }
}

/// A lab's default metric comes first. Then come points, or wins if any of the networks predicts
/// only who wins, or the score in a game with draws.
fn strengths(configs: &[&Config], opponents: &[&String]) -> Vec<Column> {
    let Ok(game) = GameKind::named(&configs[0].game) else {
        return Vec::new();
    };
    let results = if game.facts.has_draws {
        [Quantity::Score, Quantity::Wins]
    } else if configs.iter().any(|it| it.network.outputs == Head::Win) {
        [Quantity::Wins, Quantity::Points]
    } else {
        [Quantity::Points, Quantity::Wins]
    };
    let mut strengths = Vec::new();
    for opponent in opponents {
        strengths.extend(results.clone().map(|result| result.against(opponent)));
    }
    for metric in game.metrics() {
        if metric.is_default {
            strengths.insert(0, metric.description.into());
        } else {
            strengths.push(metric.description.into());
        }
    }
    strengths
}
