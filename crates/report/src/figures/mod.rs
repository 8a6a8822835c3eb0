//! The report's figures, drawn with plotters.

mod by_setting;
pub mod choice;
mod curves;
pub mod figure;
mod heat_map;
mod seeds;
mod style;
