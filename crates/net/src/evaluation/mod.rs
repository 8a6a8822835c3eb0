//! Running a network: what a device must do, and how moves are valued with it.

pub mod evaluator;
pub mod move_values;
pub mod pass;
