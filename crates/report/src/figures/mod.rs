//! The report's figures, drawn with plotters.

pub mod axes;
mod by_setting;
pub mod choice;
pub mod cross_table;
mod curves;
pub mod figure;
mod heat_map;
mod seeds;
mod style;
mod tuning;
