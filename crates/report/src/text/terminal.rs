//! The report for a terminal of 80 columns.

use crate::report::Report;
use crate::tables::table::{Medium, Table};
use crate::wording::wrapped;

impl Report {
    /// The answer, the warnings and the tables behind them.
    pub fn text(&self) -> String {
        let mut paragraphs = vec![wrapped(&self.answer())];
        paragraphs.extend(self.finding().as_deref().map(wrapped));
        for warning in &self.warnings {
            paragraphs.push(wrapped(&format!("Warning: {warning}")));
        }
        let mut tables = self.main_tables(Medium::Terminal);
        tables.extend(self.unlabelled_differences(Medium::Terminal));
        paragraphs.extend(tables.iter().map(Table::narrow));
        let settings = self.fixed_settings_in_brief();
        paragraphs.push(wrapped(&format!("Fixed settings: {settings}.")));
        paragraphs.extend(self.builds().iter().map(|build| wrapped(build)));
        paragraphs.join("\n\n")
    }
}
