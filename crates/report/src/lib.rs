//! From run folders to answers: comparisons, tables, figures and one HTML page.
//!
//! `runs` finds the runs that count, and `verdicts` compares them. `judging` makes a [`Report`] of
//! the two, which `text`, `tables`, `figures` and `export` then show.

mod export;
mod figures;
mod judging;
mod options;
mod report;
mod runs;
mod sorting;
mod tables;
#[cfg(test)]
mod tests;
mod text;
mod verdicts;
mod wording;

pub use figures::figure::png;
pub use options::ReportOptions;
pub use report::Report;
pub use runs::group::Group;
pub use tables::table::Table;
pub use verdicts::head_to_head::Watcher;
pub use wording::{thousands, wrapped};
