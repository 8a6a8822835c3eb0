//! A table with a title and notes, apart from how it is shown.

use std::fmt;

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, presets};

/// The width of the narrowest terminal that is provided for.
const COLUMNS: u16 = 80;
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
    pub(super) fn is_numeric(&self, column: usize) -> bool {
        let is_figure = |cell: &str| {
            !cell
                .trim_end_matches(" s")
                .contains(|c: char| c.is_alphabetic() || c == ' ')
        };
        self.rows.iter().all(|row| is_figure(&row[column]))
    }

    fn drawn(&self) -> comfy_table::Table {
        let mut table = comfy_table::Table::new();
        let cells = |row: &Vec<String>| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>();
        table
            .load_style(presets::UTF8_BORDERS_ONLY)
            .set_header(cells(&self.header));
        table.add_rows(self.rows.iter().map(cells));
        for (_, column) in table
            .column_iter_mut()
            .enumerate()
            .filter(|(number, _)| self.is_numeric(*number))
        {
            column.set_cell_alignment(CellAlignment::Right);
        }
        table
    }

    /// Whether [`Table::narrow`] need break no cell.
    pub(super) fn fits_unbroken(&self) -> bool {
        // Each column has a space before it, and a space or a border after it.
        self.drawn()
            .column_max_content_widths()
            .iter()
            .map(|&width| usize::from(width) + 2)
            .sum::<usize>()
            < COLUMNS.into()
    }

    /// Within 80 columns. Labels are broken into lines if need be, and figures never are.
    pub fn narrow(&self) -> String {
        let mut table = self.drawn();
        for (column, title) in table.column_iter_mut().zip(&self.header) {
            column.set_padding((1, 0));
            if title == "Folder" {
                column.set_delimiter('/');
            }
            if !LABEL_COLUMNS.contains(&title.as_str()) {
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
        }
        table
            .set_content_arrangement(ContentArrangement::Dynamic)
            .set_width(COLUMNS);
        self.around(table)
    }

    /// Without any rows, only the title and the notes.
    pub fn unless_empty(&self) -> String {
        if !self.rows.is_empty() {
            return self.to_string();
        }
        [&self.title]
            .into_iter()
            .chain(&self.notes)
            .map(|text| wrapped(text))
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn around(&self, table: comfy_table::Table) -> String {
        let notes = self.notes.iter().map(|note| format!("\n{}", wrapped(note)));
        format!(
            "{}\n{table}{}",
            wrapped(&self.title),
            notes.collect::<String>()
        )
    }
}

/// Roomy if that fits in 80 columns, and otherwise narrow.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let roomy = self.drawn();
        let fits = roomy
            .lines()
            .next()
            .is_some_and(|border| border.chars().count() <= COLUMNS.into());
        f.write_str(&if fits {
            self.around(roomy)
        } else {
            self.narrow()
        })
    }
}

/// Broken into lines of 80 columns, at spaces only, so that a path can still be copied.
pub fn wrapped(text: &str) -> String {
    let options = textwrap::Options::new(COLUMNS.into())
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&printable(text), options)
}

/// With � for each character that a terminal would obey, or that XML forbids.
pub(super) fn printable(text: &str) -> String {
    let is_unprintable = |c: char| match c {
        '\n' | '\t' => false,
        '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control(),
    };
    text.replace(is_unprintable, "\u{fffd}")
}

/// `1234567` as `1,234,567`.
pub fn thousands(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}
