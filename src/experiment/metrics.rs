//! A run's measurements, one row for each checkpoint, and what the columns mean.

use std::path::Path;

use super::Config;
use crate::error::refuse;
use crate::game::Traits;
use crate::net::Head;
use crate::{Error, Result, files};

/// Named numbers. `None` is an empty cell: something that was not measured at that point.
pub type Row = Vec<(String, Option<f64>)>;

#[derive(Clone, Default, PartialEq, Debug)]
pub struct Metrics {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Option<f64>>>,
}

impl Metrics {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path, 64)?;
        let damaged = |cause: csv::Error| Error::in_file(path, format!("damaged: {cause}"));
        let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(text.as_bytes());
        let columns: Vec<String> = reader.headers().map_err(damaged)?.iter().map(String::from).collect();
        if columns.first().is_none_or(|first| first != "games") {
            return Err(Error::in_file(path, "damaged: its first column is not `games`"));
        }
        let mut rows: Vec<Vec<Option<f64>>> =
            reader.deserialize().collect::<Result<_, _>>().map_err(damaged)?;
        rows.retain(|row| row[0].is_some());
        if !rows.iter().flatten().flatten().all(|value| value.is_finite()) {
            return Err(Error::in_file(path, "damaged: it holds NaN or infinity"));
        }
        Ok(Self { columns, rows })
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        let cells = |row: &Vec<Option<f64>>| {
            row.iter().map(|cell| cell.map(|n| n.to_string()).unwrap_or_default()).collect()
        };
        files::save_csv(path, [self.columns.clone()].into_iter().chain(self.rows.iter().map(cells)))
    }

    /// Appends a row. Columns that are new, as after an upgrade, are empty in the earlier rows.
    pub(super) fn push(&mut self, row: Row) {
        let mut cells = vec![None; self.columns.len()];
        for (name, value) in row {
            match self.columns.iter().position(|column| *column == name) {
                Some(at) => cells[at] = value,
                None => {
                    self.columns.push(name);
                    self.rows.iter_mut().for_each(|earlier| earlier.push(None));
                    cells.push(value);
                }
            }
        }
        self.rows.push(cells);
    }

    /// Drops the rows that a run wrote after the state that it resumes from.
    pub(super) fn truncate(&mut self, games: u64) {
        self.rows.retain(|row| row[0].is_some_and(|at| at <= games as f64));
    }

    /// The points of one column against another, where both were measured.
    pub fn curve(&self, x: &str, y: &str) -> Vec<(f64, f64)> {
        let [x, y] = [x, y].map(|name| self.columns.iter().position(|column| column == name));
        self.rows.iter().filter_map(|row| Some((row[x?]?, row[y?]?))).collect()
    }

    /// A column's value at the newest checkpoint.
    pub fn last(&self, name: &str) -> Option<f64> {
        self.rows.last()?[self.columns.iter().position(|column| column == name)?]
    }
}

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
        Self::new(format!("win_rate/{opponent}"))
    }

    pub fn score(opponent: &str) -> Self {
        Self::new(format!("score/{opponent}"))
    }

    pub fn points(opponent: &str) -> Self {
        Self::new(format!("points/{opponent}"))
    }

    /// The measures of strength that all these configurations end with, the default first. That is points against
    /// the first opponent, or wins if any of the networks ignores gammons, or the score in a game with draws.
    pub fn strengths(configs: &[&Config]) -> Vec<Self> {
        let plays = |config: &Config, opponent: &String| {
            let evaluation = &config.evaluation;
            evaluation.opponents.contains(opponent) && evaluation.final_games.unwrap_or(evaluation.games) > 0
        };
        let by_wins = configs.iter().any(|config| config.network.outputs == Head::Win);
        let opponents = configs.iter().take(1).flat_map(|config| &config.evaluation.opponents);
        let shared = opponents.filter(|opponent| configs.iter().all(|config| plays(config, opponent)));
        let game = configs.first().and_then(|config| Traits::of(&config.game).ok());
        let measures = match &game {
            Some(game) if game.has_draws => [Self::score, Self::win_rate],
            _ if by_wins => [Self::win_rate, Self::points],
            _ => [Self::points, Self::win_rate],
        };
        let mut strengths: Vec<_> =
            shared.flat_map(|opponent| measures.map(|measure| measure(opponent))).collect();
        // With no opponent in common there must still be a metric to name, though it may be empty.
        if strengths.is_empty() || game.is_some_and(|game| (game.has_reference_decisions)()) {
            strengths.push(Self::new(Self::REFERENCE_ERROR));
        }
        strengths
    }

    /// The measure of strength called `name`, which may leave out the opponent, or else the default.
    pub fn choose(name: Option<&str>, configs: &[&Config]) -> Result<Self> {
        let strengths = Self::strengths(configs);
        let is_meant = |metric: &&Self| name.is_none_or(|name| metric.name == name || metric.kind() == name);
        let Some(metric) = strengths.iter().find(is_meant) else {
            let names: Vec<_> = strengths.iter().map(|metric| metric.name.as_str()).collect();
            refuse!(
                "`{}` is not a metric of all these runs; they have: {}",
                name.unwrap_or_default(),
                names.join(", ")
            );
        };
        Ok(metric.clone())
    }

    fn kind(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }

    /// +1 if more is better, −1 if less is.
    pub fn sign(&self) -> f64 {
        if self.name == Self::REFERENCE_ERROR { -1.0 } else { 1.0 }
    }

    /// Whether it is a share, which people read as a percentage.
    pub fn is_share(&self) -> bool {
        matches!(self.kind(), "win_rate" | "score" | "saturated_units")
    }

    pub fn title(&self) -> String {
        let opponent = self.name.split_once('/').map_or("", |(_, opponent)| opponent);
        match self.kind() {
            "win_rate" => format!("Wins against {opponent}"),
            "score" => format!("Score against {opponent}"),
            "points" => format!("Points a game against {opponent}"),
            Self::REFERENCE_ERROR => "Error on the reference decisions".into(),
            "td_error" => "TD error (root mean square, points)".into(),
            "saturated_units" => "Saturated hidden units".into(),
            "game_length" => "Plies a self-play game".into(),
            _ => self.name.clone(),
        }
    }

    /// An interval's end that lies past what a share can be is shown at the limit.
    pub fn show(&self, value: f64) -> String {
        let value = if self.is_share() { value.clamp(0.0, 1.0) } else { value };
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
