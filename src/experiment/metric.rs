//! What the columns of a run's metrics mean.

use super::{Config, StoredRun};
use crate::Result;
use crate::error::refuse;
use crate::game::Traits;
use crate::net::Head;
use crate::stats::Bounds;

/// A column of the metrics that can be plotted and compared.
#[derive(Clone, PartialEq, Debug)]
pub struct Metric {
    pub name: String,
}

impl Metric {
    pub const REFERENCE_ERROR: &str = "reference_error";
    pub const DIAGNOSTICS: [&str; 3] = ["td_error", "saturated_units", "game_length"];

    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into() }
    }

    pub fn win_rate(opponent: &str) -> Self {
        Self::new(format!("win_rate/{}", opponent.trim_end()))
    }

    pub fn score(opponent: &str) -> Self {
        Self::new(format!("score/{}", opponent.trim_end()))
    }

    pub fn points(opponent: &str) -> Self {
        Self::new(format!("points/{}", opponent.trim_end()))
    }

    /// The measures of strength that all these configurations will end with, the default first.
    pub fn planned(configs: &[&Config]) -> Vec<Self> {
        let plays = |config: &Config, opponent: &String| {
            let evaluation = &config.evaluation;
            evaluation.opponents.contains(opponent) && evaluation.final_games.unwrap_or(evaluation.games) > 0
        };
        let opponents = configs.iter().take(1).flat_map(|config| &config.evaluation.opponents);
        Self::strengths(
            configs,
            opponents.filter(|opponent| configs.iter().all(|config| plays(config, opponent))),
        )
    }

    /// The same for runs that exist, which may have met more opponents than their settings name.
    pub fn shared(runs: &[&StoredRun]) -> Vec<Self> {
        let plays = |run: &StoredRun, name: &str| {
            run.status.measures.against(name).is_some_and(|opponent| opponent.final_games > 0)
        };
        let opponents = runs.iter().take(1).flat_map(|run| &run.status.measures.opponents);
        let shared =
            opponents.map(|opponent| &opponent.name).filter(|name| runs.iter().all(|run| plays(run, name)));
        Self::strengths(&runs.iter().map(|run| &run.config).collect::<Vec<_>>(), shared)
    }

    /// Points come first, or wins if any of the networks ignores gammons, or the score in a game with draws.
    fn strengths<'a>(configs: &[&Config], opponents: impl Iterator<Item = &'a String>) -> Vec<Self> {
        let game = configs.first().and_then(|config| Traits::of(&config.game).ok());
        let measures = match &game {
            Some(game) if game.has_draws => [Self::score, Self::win_rate],
            _ if configs.iter().any(|config| config.network.outputs == Head::Win) => {
                [Self::win_rate, Self::points]
            }
            _ => [Self::points, Self::win_rate],
        };
        let mut strengths: Vec<_> =
            opponents.flat_map(|opponent| measures.map(|measure| measure(opponent))).collect();
        if game.is_some_and(|game| (game.has_reference_decisions)()) {
            strengths.push(Self::new(Self::REFERENCE_ERROR));
        }
        strengths
    }

    /// The one of `strengths` called `name`, which may leave out the opponent, or else the first.
    pub fn choose(name: Option<&str>, strengths: &[Self]) -> Result<Self> {
        let Some(name) = name else { return Ok(Self::first_of(strengths)) };
        let Some(metric) = strengths.iter().find(|metric| metric.name == name || metric.kind() == name)
        else {
            let names: Vec<_> = strengths.iter().map(|metric| metric.name.as_str()).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            refuse!(
                "`{name}` is not a metric of all these runs; they have: {names}. `tdlab evaluate` adds an opponent"
            );
        };
        Ok(metric.clone())
    }

    /// With no strengths at all there must still be a metric to name, though it has no values.
    pub fn first_of(strengths: &[Self]) -> Self {
        strengths.first().cloned().unwrap_or_else(|| Self::new(Self::REFERENCE_ERROR))
    }

    /// Its name without the opponent.
    pub fn kind(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }

    pub fn opponent(&self) -> Option<&str> {
        self.name.split_once('/').map(|(_, opponent)| opponent)
    }

    /// +1 if more is better, −1 if less is.
    pub fn sign(&self) -> f64 {
        if self.name == Self::REFERENCE_ERROR { -1.0 } else { 1.0 }
    }

    /// Whether it is a share, which people read as a percentage.
    pub fn is_share(&self) -> bool {
        matches!(self.kind(), "win_rate" | "score" | "saturated_units")
    }

    /// What it can be in this game.
    pub fn bounds(&self, game: &str) -> Bounds {
        match self.kind() {
            _ if self.is_share() => Bounds::SHARE,
            "points" => {
                Bounds::either_side_of_zero(Traits::of(game).map_or(f64::MAX, |game| game.max_points.into()))
            }
            _ => Bounds { least: 0.0, most: f64::INFINITY },
        }
    }

    pub fn title(&self) -> String {
        let against = self.opponent().map_or(String::new(), |opponent| format!(" against {opponent}"));
        match self.kind() {
            "win_rate" => format!("Wins{against}"),
            "score" => format!("Score{against}"),
            "points" => format!("Points a game{against}"),
            Self::REFERENCE_ERROR => "Error on the reference decisions".into(),
            "td_error" => "TD error (root mean square, points)".into(),
            "saturated_units" => "Saturated hidden units".into(),
            "game_length" => "Plies a self-play game".into(),
            _ => self.name.clone(),
        }
    }

    pub fn show(&self, value: f64) -> String {
        if self.kind() == "points" {
            self.show_change(value)
        } else {
            self.show_change(value).replace('+', "")
        }
    }

    /// With its sign.
    pub fn show_change(&self, value: f64) -> String {
        match self.kind() {
            _ if self.is_share() => format!("{:+.2}%", 100.0 * value),
            "points" | "td_error" => format!("{value:+.3}"),
            _ => format!("{value:+.2}"),
        }
    }
}
