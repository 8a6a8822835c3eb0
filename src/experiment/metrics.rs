//! A run's measurements, one row for each checkpoint, and their CSV file.

use std::path::Path;

use super::status::Progress;
use crate::{Error, Result, files};

/// Room for the most checkpoints that a run may have, against dozens of opponents.
const MAX_MIB: u64 = 4096;
/// The first columns, which come from the training and not from the checkpoint.
pub(super) const COUNTERS: [&str; 4] = ["games", "plies", "train_seconds", "cpu_seconds"];

/// The first column is `games`, in rising order. `None` is an empty cell: something not measured at that point.
#[derive(Clone, PartialEq, Debug)]
pub struct Metrics {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Option<f64>>>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self { columns: COUNTERS.map(String::from).into(), rows: Vec::new() }
    }
}

fn cells(row: &[Option<f64>]) -> Vec<String> {
    row.iter().map(|cell| cell.map(|number| number.to_string()).unwrap_or_default()).collect()
}

fn games_of(row: &[Option<f64>]) -> u64 {
    row[0].unwrap_or_default() as u64
}

impl Metrics {
    /// A file that is missing has no rows. One that ends in the middle of a line, as while a row is being added,
    /// gives what is whole.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = if path.exists() { files::read_text(path, MAX_MIB)? } else { String::new() };
        let (whole, last_line) = text.split_at(text.rfind(['\n', '\r']).map_or(0, |end| end + 1));
        if whole.is_empty() && (last_line.starts_with("games") || "games".starts_with(last_line)) {
            return Ok(Self::default());
        }
        let damaged = |cause: &dyn std::fmt::Display| Error::in_file(path, format!("damaged: {cause}"));
        let reader = |text| csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(str::as_bytes(text));
        let columns: Vec<String> =
            reader(whole).headers().map_err(|cause| damaged(&cause))?.iter().map(String::from).collect();
        if columns.first().is_none_or(|first| first != "games") {
            return Err(damaged(&"its first column is not `games`"));
        }
        let is_only_its_last_cell_in_doubt = last_line.matches(',').count() + 1 == columns.len();
        let sure =
            last_line.rfind(',').filter(|_| is_only_its_last_cell_in_doubt).map_or(0, |comma| comma + 1);
        let mut rows: Vec<Vec<Option<f64>>> = (reader(&text[..whole.len() + sure]).deserialize())
            .collect::<Result<_, _>>()
            .map_err(|cause| damaged(&cause))?;
        rows.retain(|row| row[0].is_some());
        if !rows.iter().flatten().flatten().all(|value| value.is_finite()) {
            return Err(damaged(&"it holds NaN or infinity"));
        }
        rows.sort_by_key(|row| games_of(row));
        if let Some(twice) = rows.windows(2).find(|pair| games_of(&pair[0]) == games_of(&pair[1])) {
            return Err(damaged(&format!("it has two rows for {} games", games_of(&twice[0]))));
        }
        Ok(Self { columns, rows })
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        files::save_csv(
            path,
            [self.columns.clone()].into_iter().chain(self.rows.iter().map(|row| cells(row))),
        )
    }

    /// Adds the newest row to a file that has all the others.
    pub(super) fn append_newest(&self, path: &Path) -> Result<()> {
        files::append(path, &files::csv_lines(self.rows.last().map(|row| cells(row))))
    }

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
            self.rows.iter_mut().for_each(|row| row.push(None));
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
        self.set(progress.games, "train_seconds", milliseconds(progress.train_seconds));
        self.set(progress.games, "cpu_seconds", milliseconds(progress.cpu_seconds));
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
        let rows = self.rows.iter().map(|row| places.iter().map(|&place| row[place?]).collect());
        Self { columns, rows: rows.collect() }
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

    /// Empties a column, but for the checkpoints that `keep` names. Returns whether any value was lost.
    pub fn empty_unless(&mut self, name: &str, keep: impl Fn(u64) -> bool) -> bool {
        let Some(column) = self.column(name) else { return false };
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
        self.rows.iter().filter_map(|row| Some((row[x?]?, row[y?]?))).collect()
    }

    /// A column's value at the newest checkpoint.
    pub fn last(&self, name: &str) -> Option<f64> {
        self.rows.last()?[self.column(name)?]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_cut_anywhere_gives_no_number_that_it_did_not_hold() {
        let text = "games,plies,points/pubeval\n0,0,-2.25\n100,5678,0.375\n";
        let file = tempfile::NamedTempFile::new().unwrap();
        let read = |length: usize| {
            std::fs::write(&file, &text[..length]).unwrap();
            Metrics::read(file.path()).unwrap()
        };
        let whole = read(text.len());
        for cut in (0..text.len()).map(read) {
            for (games, column) in
                cut.games().flat_map(|games| cut.columns.iter().map(move |name| (games, name)))
            {
                assert!(cut.get(games, column).is_none_or(|value| Some(value) == whole.get(games, column)));
            }
        }
        assert_eq!(read(text.len() - 1).get(100, "plies"), Some(5678.0));
    }

    #[test]
    fn the_most_checkpoints_that_a_run_may_have_read_back() {
        let mut metrics = Metrics::default();
        metrics.arrange(["games", "a", "b", "c", "d"].map(String::from).into());
        let row = |games| [Some(f64::from(games))].into_iter().chain([Some(1.0 / 3.0); 4]).collect();
        metrics.rows = (0..=1_000_000).map(row).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        metrics.save(file.path()).unwrap();
        assert!(file.path().metadata().unwrap().len() > 64 << 20);
        assert!(Metrics::read(file.path()).unwrap() == metrics);
    }
}
