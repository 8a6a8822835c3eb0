//! The commands that are backgammon's alone.

pub mod advice;
pub mod analyse;
pub mod analysis_report;
pub mod hint;
