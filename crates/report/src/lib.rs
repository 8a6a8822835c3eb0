//! From run folders to answers: comparisons, tables, figures and one HTML page.
//!
//! `runs` finds the runs that count, and `verdicts` compares them. `judging` makes a [`Report`] of
//! the two, which `text`, `tables`, `figures`, `page` and `export` then show.

mod export;
mod figures;
mod judging;
mod options;
mod page;
mod report;
mod runs;
mod sorting;
mod tables;
#[cfg(test)]
mod tests;
mod text;
mod verdicts;
mod wording;

pub use export::save::{PAGE, PAPER};
pub use figures::axes::{reach, round_ticks, short, span};
pub use figures::cross_table::{CrossCell, CrossTable};
pub use figures::figure::png;
pub use options::ReportOptions;
pub use page::html::{is_reloading, waiting_page};
pub use page::replays::{Replays, Source, games_of};
pub use report::Report;
pub use runs::curve::{Point, without_untrained};
pub use runs::group::Group;
pub use runs::looks::{COLOURS, Look};
pub use runs::typical::{Seed, most_typical_first};
pub use tables::table::Table;
pub use verdicts::head_to_head::Watcher;
pub use wording::{thousands, wrapped};
