//! A table with a title and notes, apart from how it is shown.

use std::fmt;

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, presets};

use crate::wording::{COLUMNS, printable, wrapped};

/// A terminal shows at most this many rows of a table.
pub const TERMINAL_ROWS: usize = 12;
/// The titles of the columns that hold users' text, which can be of any length.
const LABEL_COLUMNS: [&str; 8] = [
    "Configuration",
    "Settings",
    "Folder",
    "Player",
    "Play",
    "Played",
    "Best",
    "Detail",
];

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
        Self {
            title: title.into(),
            header,
            rows: rows.into_iter().collect(),
            notes: Vec::new(),
        }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Drops the columns in which no row says anything.
    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.rows.iter().all(|row| row[column].is_empty()) {
                for row in self.rows.iter_mut().chain([&mut self.header]) {
                    row.remove(column);
                }
            }
        }
        self
    }

    /// Drops the column with this title, and all after it.
    pub fn up_to_column(mut self, title: &str) -> Self {
        let kept = self.header.iter().take_while(|own| *own != title).count();
        for row in self.rows.iter_mut().chain([&mut self.header]) {
            row.truncate(kept);
        }
        self
    }

    /// Whether a column holds single figures, which line up on the right.
    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        let is_wordy = |c: char| c.is_alphabetic() || c == ' ';
        let is_figure = |cell: &str| !cell.trim_end_matches(" s").contains(is_wordy);
        self.rows.iter().all(|row| is_figure(&row[column]))
    }

    fn drawn(&self) -> comfy_table::Table {
        self.drawn_with(&printable)
    }

    fn drawn_with(&self, show: &dyn Fn(&str) -> String) -> comfy_table::Table {
        let mut table = comfy_table::Table::new();
        let cells = |row: &Vec<String>| row.iter().map(|cell| show(cell)).collect::<Vec<_>>();
        table.load_style(presets::UTF8_BORDERS_ONLY);
        table.set_header(cells(&self.header));
        table.add_rows(self.rows.iter().map(cells));
        for (number, column) in table.column_iter_mut().enumerate() {
            if self.is_numeric(number) {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table
    }

    /// Whether [`Table::narrow`] need break no cell.
    pub(crate) fn fits_unbroken(&self) -> bool {
        // Each column has a space before it, and a space or a border after it.
        let widths = self.drawn().column_max_content_widths();
        let padded = widths.iter().map(|&width| usize::from(width) + 2);
        padded.sum::<usize>() < COLUMNS.into()
    }

    /// Within 80 columns. Labels are broken into lines if need be, and figures never are.
    pub fn narrow(&self) -> String {
        // A line that is broken at a delimiter loses it, so a path is broken just after its
        // slashes.
        const BREAK: char = '\u{200b}';
        let mut table = self.drawn_with(&|cell| printable(cell).replace('/', &format!("/{BREAK}")));
        for (column, title) in table.column_iter_mut().zip(&self.header) {
            column.set_padding((1, 0));
            if title == "Folder" {
                column.set_delimiter(BREAK);
            }
            if !LABEL_COLUMNS.contains(&title.as_str()) {
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
        }
        table.set_content_arrangement(ContentArrangement::Dynamic);
        table.set_width(COLUMNS);
        self.around(table).replace(BREAK, "")
    }

    /// Without any rows, only the title and the notes.
    pub fn unless_empty(&self) -> String {
        if !self.rows.is_empty() {
            return self.to_string();
        }
        wrapped(&self.title) + &self.notes_below()
    }

    fn around(&self, table: comfy_table::Table) -> String {
        format!("{}\n{table}{}", wrapped(&self.title), self.notes_below())
    }

    fn notes_below(&self) -> String {
        let lines = self.notes.iter().map(|note| format!("\n{}", wrapped(note)));
        lines.collect()
    }
}

/// Roomy if that fits in 80 columns, and otherwise narrow.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let roomy = self.drawn();
        let border = roomy.lines().next();
        if border.is_some_and(|border| border.chars().count() <= COLUMNS.into()) {
            f.write_str(&self.around(roomy))
        } else {
            f.write_str(&self.narrow())
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    /// 80 columns, and a screenful.
    Terminal,
    Page,
}

impl Medium {
    /// Cuts a long table short, and says so.
    pub fn fit(self, mut table: Table) -> Table {
        if self == Self::Terminal && table.rows.len() > TERMINAL_ROWS {
            let rest = table.rows.drain(TERMINAL_ROWS - 2..).count();
            let note = format!("The other {rest} rows are in report.html.");
            table.notes.insert(0, note);
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_is_broken_into_lines_keeps_every_slash() {
        let path = format!("checkpoints/{}/{}/seed-2", "a".repeat(35), "b".repeat(35));
        let text = Table::new("Runs", &["Folder"], [vec![path.clone()]]).narrow();
        let rows = text
            .lines()
            .skip_while(|line| !line.contains("checkpoints"));
        let pieces: Vec<&str> = rows
            .map(|line| line.trim_matches(|c: char| !c.is_ascii_graphic()))
            .collect();
        assert!(!text.contains(&path) && pieces.concat() == path, "{text}");
    }
}
