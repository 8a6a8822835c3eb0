//! A run's measurements, one row for each checkpoint.

use super::status::Progress;

/// The first columns, which come from the training and not from the checkpoint.
pub(super) const COUNTERS: [&str; 4] = ["games", "plies", "train_seconds", "cpu_seconds"];

/// The columns of the settings that may move during a run.
pub(super) const RATES: [&str; 3] = ["alpha", "lambda", "exploration"];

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

pub(super) fn games_of(row: &[Option<f64>]) -> u64 {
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

    pub fn has_row(&self, games: u64) -> bool {
        self.place(games).is_ok()
    }

    /// A column's value at one checkpoint.
    pub fn get(&self, games: u64, name: &str) -> Option<f64> {
        self.rows[self.place(games).ok()?][self.column(name)?]
    }

    /// Adds the row or the column if it is new.
    pub(super) fn set(&mut self, games: u64, name: &str, value: f64) {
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

    pub(super) fn set_counters(&mut self, progress: Progress) {
        let milliseconds = |seconds: f64| (seconds * 1e3).round() / 1e3;
        self.set(progress.games, "plies", progress.plies as f64);
        self.set(
            progress.games,
            "train_seconds",
            milliseconds(progress.train_seconds),
        );
        self.set(
            progress.games,
            "cpu_seconds",
            milliseconds(progress.cpu_seconds),
        );
    }

    pub(super) fn counters(&self, games: u64) -> Option<Progress> {
        Some(Progress {
            games,
            plies: self.get(games, "plies")? as u64,
            train_seconds: self.get(games, "train_seconds")?,
            cpu_seconds: self.get(games, "cpu_seconds")?,
        })
    }

    /// These columns alone, in this order.
    pub(super) fn only(&self, columns: Vec<String>) -> Self {
        let places: Vec<Option<usize>> = columns.iter().map(|name| self.column(name)).collect();
        let rows = self
            .rows
            .iter()
            .map(|row| places.iter().map(|&place| row[place?]).collect());
        Self {
            columns,
            rows: rows.collect(),
        }
    }

    /// Puts these columns first, in this order. Others stay if they hold anything.
    pub(super) fn arrange(&mut self, mut columns: Vec<String>) {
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
    pub(super) fn truncate(&mut self, games: u64) {
        self.rows.retain(|row| games_of(row) <= games);
    }

    /// The points of one column against another, where both were measured.
    pub fn curve(&self, x: &str, y: &str) -> Vec<(f64, f64)> {
        let [x, y] = [x, y].map(|name| self.column(name));
        self.rows
            .iter()
            .filter_map(|row| Some((row[x?]?, row[y?]?)))
            .collect()
    }

    /// A column's value at the newest checkpoint.
    pub fn last(&self, name: &str) -> Option<f64> {
        self.rows.last()?[self.column(name)?]
    }
}
