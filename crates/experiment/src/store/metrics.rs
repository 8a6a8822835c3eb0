//! A run's measurements, one row for each checkpoint.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The first columns, which come from the training and not from the checkpoint.
pub(crate) const COUNTERS: [&str; 4] = ["games", "plies", "train_seconds", "cpu_seconds"];

/// The columns of the settings that may move during a run.
pub(crate) const RATES: [&str; 3] = ["alpha", "lambda", "exploration"];

/// How far a run has come, and what that took.
#[derive(Clone, Copy, PartialEq, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    pub games: u64,
    pub plies: u64,
    /// Elapsed, less evaluation and saving. In a fleet those overlap the training, and nothing is
    /// taken off.
    pub train_seconds: f64,
    /// The processor's time over the same spans; elapsed time for a GPU, and in a fleet the run's
    /// share of that.
    pub cpu_seconds: f64,
}

impl Progress {
    /// Moves on to these totals, which took this much more time.
    pub(crate) fn add(&mut self, games: u64, plies: u64, elapsed: Duration, cost: Duration) {
        self.games = games;
        self.plies = plies;
        self.train_seconds += elapsed.as_secs_f64();
        self.cpu_seconds += cost.as_secs_f64();
    }
}

/// The first column is `games`, in rising order. `None` is an empty cell: something not measured at
/// that point.
#[derive(Clone, PartialEq, Debug)]
pub struct Metrics {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Option<f64>>>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            columns: COUNTERS.map(String::from).into(),
            rows: Vec::new(),
        }
    }
}

pub(crate) fn games_of(row: &[Option<f64>]) -> u64 {
    row[0].unwrap_or_default() as u64
}

impl Metrics {
    fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column == name)
    }

    fn place(&self, games: u64) -> Result<usize, usize> {
        self.rows.binary_search_by_key(&games, |row| games_of(row))
    }

    /// The checkpoints that have a row.
    pub fn games(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.rows.iter().map(|row| games_of(row))
    }

    /// The newest of them.
    pub fn newest(&self) -> Option<u64> {
        self.games().next_back()
    }

    pub fn has_row(&self, games: u64) -> bool {
        self.place(games).is_ok()
    }

    /// A column's value at one checkpoint.
    pub fn get(&self, games: u64, name: &str) -> Option<f64> {
        self.rows[self.place(games).ok()?][self.column(name)?]
    }

    /// Adds the row or the column if it is new.
    pub(crate) fn set(&mut self, games: u64, name: &str, value: f64) {
        let column = self.column(name).unwrap_or_else(|| {
            self.columns.push(name.into());
            for row in &mut self.rows {
                row.push(None);
            }
            self.columns.len() - 1
        });
        let row = self.place(games).unwrap_or_else(|place| {
            self.rows.insert(place, vec![None; self.columns.len()]);
            self.rows[place][0] = Some(games as f64);
            place
        });
        self.rows[row][column] = Some(value);
    }

    pub(crate) fn set_counters(&mut self, progress: Progress) {
        let rounded = |seconds: f64| (seconds * 1e3).round() / 1e3;
        let games = progress.games;
        self.set(games, "plies", progress.plies as f64);
        self.set(games, "train_seconds", rounded(progress.train_seconds));
        self.set(games, "cpu_seconds", rounded(progress.cpu_seconds));
    }

    pub(crate) fn counters(&self, games: u64) -> Option<Progress> {
        Some(Progress {
            games,
            plies: self.get(games, "plies")? as u64,
            train_seconds: self.get(games, "train_seconds")?,
            cpu_seconds: self.get(games, "cpu_seconds")?,
        })
    }

    /// These columns alone, in this order.
    pub(crate) fn only(&self, columns: Vec<String>) -> Self {
        let places: Vec<Option<usize>> = columns.iter().map(|name| self.column(name)).collect();
        let cells = |row: &Vec<Option<f64>>| places.iter().map(|&place| row[place?]).collect();
        let rows = self.rows.iter().map(cells).collect();
        Self { columns, rows }
    }

    /// Puts these columns first, in this order. Others stay if they hold anything.
    pub(crate) fn arrange(&mut self, mut columns: Vec<String>) {
        for (place, name) in self.columns.iter().enumerate() {
            if !columns.contains(name) && self.rows.iter().any(|row| row[place].is_some()) {
                columns.push(name.clone());
            }
        }
        *self = self.only(columns);
    }

    /// Empties a column, but for the checkpoints that `keep` names. Returns whether any value was
    /// lost.
    pub fn empty_unless(&mut self, name: &str, keep: impl Fn(u64) -> bool) -> bool {
        let Some(column) = self.column(name) else {
            return false;
        };
        let doomed = self.rows.iter_mut().filter(|row| !keep(games_of(row)));
        doomed.filter_map(|row| row[column].take()).count() > 0
    }

    /// Drops the rows that a run wrote after the state that it resumes from.
    pub(crate) fn truncate(&mut self, games: u64) {
        self.rows.retain(|row| games_of(row) <= games);
    }

    /// The points of one column against another, where both were measured.
    pub fn curve(&self, x: &str, y: &str) -> Vec<(f64, f64)> {
        let (x, y) = (self.column(x), self.column(y));
        let point = |row: &Vec<Option<f64>>| Some((row[x?]?, row[y?]?));
        self.rows.iter().filter_map(point).collect()
    }

    /// A column's value at the newest checkpoint.
    pub fn last(&self, name: &str) -> Option<f64> {
        self.rows.last()?[self.column(name)?]
    }
}
