//! A table with a title and notes, apart from how it is shown.

use std::fmt;

use comfy_table::{CellAlignment, presets};

#[derive(Default)]
pub struct Table {
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

impl Table {
    pub fn new(
        title: impl Into<String>,
        header: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.iter().map(|&name| name.into()).collect();
        Self { title: title.into(), header, rows: rows.into_iter().collect(), notes: Vec::new() }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Drops the columns in which no row says anything.
    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.rows.iter().all(|row| row[column].is_empty()) {
                self.rows.iter_mut().chain([&mut self.header]).for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// Whether a column holds single figures, which line up on the right.
    pub(super) fn is_numeric(&self, column: usize) -> bool {
        let is_figure =
            |cell: &str| !cell.trim_end_matches(" s").contains(|c: char| c.is_alphabetic() || c == ' ');
        self.rows.iter().all(|row| is_figure(&row[column]))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::UTF8_BORDERS_ONLY).set_header(&self.header).add_rows(&self.rows);
        for (_, column) in table.column_iter_mut().enumerate().filter(|(number, _)| self.is_numeric(*number))
        {
            column.set_cell_alignment(CellAlignment::Right);
        }
        write!(f, "{}\n{table}", self.title)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

/// `1234567` as `1,234,567`.
pub fn thousands(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}
