//! What the columns of a run's metrics mean, and how their values are shown.

use tdlab_any_game::Description;
use tdlab_any_game::metric::{Better, Scoring};
use tdlab_core::stats::{Bounds, RunScore, signed};
use tdlab_games::GameKind;

use crate::config::run_config::Config;
use crate::store::measures::Opponent;
use crate::store::metrics::Metrics;
use crate::store::status::State;
use crate::store::stored_run::StoredRun;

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

impl Opponent {
    /// Its wins, points and score.
    pub fn columns(&self) -> [String; 3] {
        [Quantity::Wins, Quantity::Points, Quantity::Score].map(|it| it.against(&self.name).name)
    }

    /// Those that every match of this game fills.
    pub(crate) fn result_columns(&self, game: &GameKind) -> Vec<String> {
        self.columns()[..if game.facts.has_draws { 3 } else { 2 }].into()
    }

    /// It holds 1 for a match that a GPU played, and is empty for one that the processor played.
    pub(crate) fn device_column(&self) -> String {
        format!("on_gpu/{}", self.name.trim_end())
    }

    pub(crate) fn all_columns(&self) -> Vec<String> {
        [&self.columns()[..], &[self.device_column()]].concat()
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
    pub const WEIGHT_NORM: &str = "weight_norm";
    pub const EFFECTIVE_RANK: &str = "effective_rank";

    /// Three signs of a network's health, and two of what it has learnt.
    pub fn diagnostics() -> [Self; 5] {
        let mut saturation = informative(Self::SATURATED_UNITS, "Saturated hidden units", 2);
        saturation.bounds = Bounds::SHARE;
        saturation.is_share = true;
        [
            informative(Self::TD_ERROR, "TD error (root mean square, points)", 3).into(),
            saturation.into(),
            informative(Self::GAME_LENGTH, "Plies a self-play game", 2).into(),
            informative(Self::WEIGHT_NORM, "Norm of the weights", 2).into(),
            informative(Self::EFFECTIVE_RANK, "Effective rank of the features", 1).into(),
        ]
    }

    /// The column of what a rule logs under this name.
    pub fn logged(name: &str) -> Self {
        let title = format!("The rule's {name}");
        let mut description = informative(&format!("{RULE_PREFIX}{name}"), &title, 4);
        description.bounds = Bounds::either_side_of_zero(f64::INFINITY);
        description.into()
    }

    /// The columns that a run's rule has logged.
    pub fn logged_in(metrics: &Metrics) -> impl Iterator<Item = Self> {
        let names = metrics.columns.iter();
        names.filter_map(|name| name.strip_prefix(RULE_PREFIX).map(Self::logged))
    }

    /// With no strengths at all there must still be a metric to name, though it has no values.
    pub fn first_of(strengths: &[Self]) -> Self {
        let first = strengths.first().cloned();
        first.unwrap_or_else(|| Description::of_reference_error().into())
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
        matches!(&self.quantity, Quantity::Other(it) if it.scoring == Scoring::Mean)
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
        for earlier in config.regular_checkpoints().take_while(|&it| it < games) {
            values.push(metrics.get(earlier, &self.name)?);
        }
        Some(values.iter().sum::<f64>() / values.len() as f64)
    }

    /// The score of a run as far as it has come.
    pub fn score(&self, run: &StoredRun) -> Option<f64> {
        self.score_at(&run.config, &run.metrics, run.metrics.newest()?)
    }

    /// What a run has come to, for a comparison of configurations.
    pub fn final_score(&self, run: &StoredRun) -> RunScore {
        match run.status.state {
            State::Finished => self.measured(run),
            State::Diverged if self.is_strength() => RunScore::Diverged,
            _ => RunScore::Unknown,
        }
    }

    /// The same, with the newest score of a run that is under way.
    pub fn score_so_far(&self, run: &StoredRun) -> RunScore {
        match run.status.state {
            State::Unfinished | State::Paused => self.measured(run),
            _ => self.final_score(run),
        }
    }

    fn measured(&self, run: &StoredRun) -> RunScore {
        self.score(run)
            .map_or(RunScore::Unknown, RunScore::Measured)
    }

    /// The diagnostics and what a rule logs are not, and have no bad end.
    pub fn is_strength(&self) -> bool {
        if self.opponent.is_some() {
            return true;
        }
        !self.name.starts_with(RULE_PREFIX) && !Self::diagnostics().contains(self)
    }

    /// What a diverged run counts as in this game, if the metric has a worst value.
    pub fn worst(&self, game: &str) -> Option<f64> {
        self.bounds(game).worst(self.sign())
    }

    /// The same in a sentence.
    pub fn how_diverged_runs_count(&self, game: &str) -> String {
        let Some(worst) = self.worst(game).map(|worst| self.show(worst)) else {
            return format!(
                "{} has no worst value, so a configuration with a diverged run has no score, and \
                 ranks last.",
                self.name
            );
        };
        format!("A diverged run counts as {worst}, the worst score that is possible.")
    }

    /// +1 if more is better, −1 if less is.
    pub fn sign(&self) -> f64 {
        match self.description() {
            Some(description) if description.better == Better::Lower => -1.0,
            _ => 1.0,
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
        let against = self.opponent().map(|name| format!(" against {name}"));
        let against = against.unwrap_or_default();
        match &self.quantity {
            Quantity::Wins => format!("Wins{against}"),
            Quantity::Score => format!("Score{against}"),
            Quantity::Points => format!("Points a game{against}"),
            Quantity::Other(description) => description.title.clone(),
        }
    }

    /// Of a run's score.
    pub fn score_title(&self) -> String {
        if self.is_mean() {
            return self.title() + ", mean over the run";
        }
        self.title()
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
            signed(100.0 * value, decimals) + "%"
        } else {
            signed(value, decimals)
        }
    }
}
