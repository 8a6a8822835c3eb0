//! The report as files: its folder, its CSV tables, its JSON and its LaTeX.

mod csv;
mod data;
mod json;
mod latex;
pub mod save;
