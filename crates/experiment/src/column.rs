//! What the columns of a run's metrics mean, and how their values are shown.

use tdlab_any_game::metric::{Better, Scoring};
use tdlab_any_game::{Description, MetricKind};
use tdlab_core::stats::{Bounds, RunScore};
use tdlab_games::GameKind;

use super::{Config, Metrics, State, StoredRun};

/// Before the name of what a rule logs.
const RULE_PREFIX: &str = "rule/";
const NOT_NEGATIVE: Bounds = Bounds {
    least: 0.0,
    most: f64::INFINITY,
};

#[derive(Clone, PartialEq, Debug)]
pub enum Quantity {
    /// The share of a match's games that were won.
    Wins,
    /// The same with a draw as a half.
    Score,
    /// Points a game.
    Points,
    Other(Description),
}

/// A column of the metrics that can be plotted and compared.
#[derive(Clone, PartialEq, Debug)]
pub struct Column {
    pub name: String,
    pub quantity: Quantity,
    opponent: Option<String>,
}

impl Quantity {
    pub fn name(&self) -> &str {
        match self {
            Self::Wins => "win_rate",
            Self::Score => "score",
            Self::Points => "points",
            Self::Other(description) => &description.name,
        }
    }

    /// Its column for the matches against one opponent.
    pub fn against(self, opponent: &str) -> Column {
        let opponent = opponent.trim_end();
        Column {
            name: format!("{}/{opponent}", self.name()),
            quantity: self,
            opponent: Some(opponent.into()),
        }
    }
}

impl From<Quantity> for Column {
    fn from(quantity: Quantity) -> Self {
        Self {
            name: quantity.name().into(),
            quantity,
            opponent: None,
        }
    }
}

impl From<Description> for Column {
    fn from(description: Description) -> Self {
        Quantity::Other(description).into()
    }
}

/// A column that is shown, and decides nothing.
fn informative(name: &str, title: &str, decimals: usize) -> Description {
    Description {
        name: name.into(),
        title: title.into(),
        unit: "",
        better: Better::Higher,
        scoring: Scoring::Last,
        bounds: NOT_NEGATIVE,
        decimals,
        is_share: false,
    }
}

impl Column {
    pub const TD_ERROR: &str = "td_error";
    pub const SATURATED_UNITS: &str = "saturated_units";
    pub const GAME_LENGTH: &str = "game_length";

    /// The signs of a network's health.
    pub fn diagnostics() -> [Self; 3] {
        let saturation = informative(Self::SATURATED_UNITS, "Saturated hidden units", 2);
        [
            informative(Self::TD_ERROR, "TD error (root mean square, points)", 3).into(),
            Description {
                bounds: Bounds::SHARE,
                is_share: true,
                ..saturation
            }
            .into(),
            informative(Self::GAME_LENGTH, "Plies a self-play game", 2).into(),
        ]
    }

    /// The column of what a rule logs under this name.
    pub fn logged(name: &str) -> Self {
        let description = informative(
            &format!("{RULE_PREFIX}{name}"),
            &format!("The rule's {name}"),
            4,
        );
        Description {
            bounds: Bounds::either_side_of_zero(f64::INFINITY),
            ..description
        }
        .into()
    }

    /// The columns that a run's rule has logged.
    pub fn logged_in(metrics: &Metrics) -> impl Iterator<Item = Self> {
        metrics
            .columns
            .iter()
            .filter_map(|name| name.strip_prefix(RULE_PREFIX))
            .map(Self::logged)
    }

    /// With no strengths at all there must still be a metric to name, though it has no values.
    pub fn first_of(strengths: &[Self]) -> Self {
        strengths
            .first()
            .cloned()
            .unwrap_or_else(|| Description::of_reference_error().into())
    }

    pub fn opponent(&self) -> Option<&str> {
        self.opponent.as_deref()
    }

    pub fn description(&self) -> Option<&Description> {
        match &self.quantity {
            Quantity::Other(description) => Some(description),
            _ => None,
        }
    }

    /// Whether a run is scored by its mean over the trained checkpoints.
    pub fn is_mean(&self) -> bool {
        self.description()
            .is_some_and(|description| description.scoring == Scoring::Mean)
    }

    /// The score of a run that has trained for so many games.
    ///
    /// A mean is over that checkpoint and the earlier ones that `evaluation.every` calls for, and
    /// needs them all. It leaves out any others, such as the end of a run that was later extended,
    /// so it depends on the settings alone.
    pub fn score_at(&self, config: &Config, metrics: &Metrics, games: u64) -> Option<f64> {
        let value = metrics.get(games, &self.name)?;
        if !self.is_mean() {
            return Some(value);
        }
        let mut values = vec![value];
        for earlier in config
            .regular_checkpoints()
            .take_while(|&earlier| earlier < games)
        {
            values.push(metrics.get(earlier, &self.name)?);
        }
        Some(values.iter().sum::<f64>() / values.len() as f64)
    }

    /// The score of a run as far as it has come.
    pub fn score(&self, run: &StoredRun) -> Option<f64> {
        self.score_at(&run.config, &run.metrics, run.metrics.games().next_back()?)
    }

    /// What a run has come to, for a comparison of configurations.
    pub fn final_score(&self, run: &StoredRun) -> RunScore {
        match run.status.state {
            State::Finished => self
                .score(run)
                .map_or(RunScore::Unknown, RunScore::Measured),
            State::Diverged if self.is_strength() => RunScore::Diverged,
            _ => RunScore::Unknown,
        }
    }

    /// The same, with the newest score of a run that is under way.
    pub fn score_so_far(&self, run: &StoredRun) -> RunScore {
        match run.status.state {
            State::Unfinished | State::Paused => self
                .score(run)
                .map_or(RunScore::Unknown, RunScore::Measured),
            _ => self.final_score(run),
        }
    }

    /// The diagnostics and what a rule logs are not, and have no bad end.
    pub fn is_strength(&self) -> bool {
        let diagnostics = [Self::TD_ERROR, Self::SATURATED_UNITS, Self::GAME_LENGTH];
        !self.name.starts_with(RULE_PREFIX) && !diagnostics.contains(&&*self.name)
    }

    /// What a diverged run counts as in this game, if the metric has a worst value.
    pub fn worst(&self, game: &str) -> Option<f64> {
        self.bounds(game).worst(self.sign())
    }

    /// The same in a sentence.
    pub fn how_diverged_runs_count(&self, game: &str) -> String {
        match self.worst(game) {
            Some(worst) => {
                format!(
                    "A diverged run counts as {}, the worst score that is possible.",
                    self.show(worst)
                )
            }
            None => format!(
                "{} has no worst value, so a configuration with a diverged run has no score, and ranks last.",
                self.name
            ),
        }
    }

    /// +1 if more is better, −1 if less is.
    pub fn sign(&self) -> f64 {
        if self
            .description()
            .is_some_and(|description| description.better == Better::Lower)
        {
            -1.0
        } else {
            1.0
        }
    }

    /// Whether it is a share, which people read as a percentage.
    pub fn is_share(&self) -> bool {
        match &self.quantity {
            Quantity::Wins | Quantity::Score => true,
            Quantity::Points => false,
            Quantity::Other(description) => description.is_share,
        }
    }

    /// What it can be in this game.
    pub fn bounds(&self, game: &str) -> Bounds {
        match &self.quantity {
            Quantity::Wins | Quantity::Score => Bounds::SHARE,
            Quantity::Points => Bounds::either_side_of_zero(
                GameKind::named(game).map_or(f64::MAX, |game| game.facts.max_points.into()),
            ),
            Quantity::Other(description) => description.bounds,
        }
    }

    /// Of one checkpoint's value.
    pub fn title(&self) -> String {
        let against = self
            .opponent()
            .map_or(String::new(), |opponent| format!(" against {opponent}"));
        match &self.quantity {
            Quantity::Wins => format!("Wins{against}"),
            Quantity::Score => format!("Score{against}"),
            Quantity::Points => format!("Points a game{against}"),
            Quantity::Other(description) => description.title.clone(),
        }
    }

    /// Of a run's score.
    pub fn score_title(&self) -> String {
        self.title()
            + if self.is_mean() {
                ", mean over the run"
            } else {
                ""
            }
    }

    pub fn decimals(&self) -> usize {
        match &self.quantity {
            Quantity::Wins | Quantity::Score => 2,
            Quantity::Points => 3,
            Quantity::Other(description) => description.decimals,
        }
    }

    pub fn show(&self, value: f64) -> String {
        if self.quantity == Quantity::Points {
            self.show_change(value)
        } else {
            self.show_change(value).replace('+', "")
        }
    }

    /// With its sign.
    pub fn show_change(&self, value: f64) -> String {
        let decimals = self.decimals();
        if self.is_share() {
            format!("{:+.decimals$}%", 100.0 * value)
        } else {
            format!("{value:+.decimals$}")
        }
    }
}

/// The metrics of the game of this name. An unknown game has none.
pub(crate) fn metrics_of(game: &str) -> Vec<MetricKind> {
    GameKind::named(game)
        .map(|game| game.metrics())
        .unwrap_or_default()
}
