//! `metrics.csv`: reading it, however it was cut short, and writing it.

use std::path::Path;

use tdlab_core::{Error, Result, files};

use super::metrics::{Metrics, games_of};

/// Room for the most checkpoints that a run may have, against dozens of opponents.
const MAX_MIB: u64 = 4096;

fn cells(row: &[Option<f64>]) -> Vec<String> {
    let text = |cell: &Option<f64>| cell.map_or(String::new(), |number| number.to_string());
    row.iter().map(text).collect()
}

impl Metrics {
    /// A file that is missing has no rows. One that ends in the middle of a line, as while a row is
    /// being added, gives what is whole.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = files::read_text(path, MAX_MIB)?;
        let (whole, last_line) = text.split_at(text.rfind(['\n', '\r']).map_or(0, |end| end + 1));
        if whole.is_empty() && (last_line.starts_with("games") || "games".starts_with(last_line)) {
            return Ok(Self::default());
        }
        let damaged =
            |cause: &dyn std::fmt::Display| Error::in_file(path, format!("damaged: {cause}"));
        let mut csv = csv::ReaderBuilder::new();
        csv.trim(csv::Trim::All);
        let mut reader = csv.from_reader(whole.as_bytes());
        let header = reader.headers().map_err(|cause| damaged(&cause))?;
        let columns: Vec<String> = header.iter().map(String::from).collect();
        if columns.first().is_none_or(|first| first != "games") {
            return Err(damaged(&"its first column is not `games`"));
        }
        let is_only_its_last_cell_in_doubt = last_line.matches(',').count() + 1 == columns.len();
        let sure = match last_line.rfind(',') {
            Some(comma) if is_only_its_last_cell_in_doubt => &text[..=whole.len() + comma],
            _ => whole,
        };
        let mut rows: Vec<Vec<Option<f64>>> = Vec::new();
        for row in csv.from_reader(sure.as_bytes()).deserialize() {
            rows.push(row.map_err(|cause| damaged(&cause))?);
        }
        rows.retain(|row| row[0].is_some());
        if !rows.iter().flatten().flatten().all(|it| it.is_finite()) {
            return Err(damaged(&"it holds NaN or infinity"));
        }
        rows.sort_by_key(|row| games_of(row));
        for pair in rows.windows(2) {
            let games = games_of(&pair[0]);
            if games == games_of(&pair[1]) {
                return Err(damaged(&format!("it has two rows for {games} games")));
            }
        }
        Ok(Self { columns, rows })
    }

    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let rows = self.rows.iter().map(|row| cells(row));
        files::save_csv(path, [self.columns.clone()].into_iter().chain(rows))
    }

    /// Adds the newest row to a file that has all the others.
    pub(crate) fn append_newest(&self, path: &Path) -> Result<()> {
        let newest = self.rows.last().map(|row| cells(row));
        files::append(path, &files::csv_lines(newest))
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
            for games in cut.games() {
                for column in &cut.columns {
                    let value = cut.get(games, column);
                    assert!(value.is_none() || value == whole.get(games, column));
                }
            }
        }
        assert_eq!(read(text.len() - 1).get(100, "plies"), Some(5678.0));
    }

    #[test]
    fn the_most_checkpoints_that_a_run_may_have_read_back() {
        let mut metrics = Metrics::default();
        metrics.arrange(["games", "a", "b", "c", "d"].map(String::from).into());
        let third = Some(1.0 / 3.0);
        let row = |games: u32| vec![Some(games.into()), third, third, third, third];
        metrics.rows = (0..=1_000_000).map(row).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        metrics.save(file.path()).unwrap();
        assert!(file.path().metadata().unwrap().len() > 64 << 20);
        assert!(Metrics::read(file.path()).unwrap() == metrics);
    }
}
